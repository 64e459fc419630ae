/* Why one recorded process holds the memory that it does. */
#pragma once

#include "census.h"
#include "measure.h"

typedef enum {
    VERDICT_GROWTH,
    VERDICT_CYCLES,
    VERDICT_FRAGMENTATION,
    VERDICT_RETAINED,
    VERDICT_FINE,
    VERDICT_UNEXPLAINED,
    VERDICT_COUNT,
} memory_verdict;

#define FREE_MEMORY_FINDINGS (1u << VERDICT_FRAGMENTATION | 1u << VERDICT_RETAINED)

/* What the trace lacks the evidence for. */
typedef enum {
    GAP_NONE,
    /* Memory that is in no block. */
    GAP_MEMORY,
    /* Why memory is free, since the program's allocator did otherwise than the replay's. */
    GAP_ALLOCATOR,
    /* Whether live bytes are a leak, imports or dead cycles. */
    GAP_PHASES,
    GAP_COUNT,
} evidence_gap;

/* The names in the JSON. That of GAP_NONE is NULL. */
const char *memory_verdict_name(memory_verdict verdict);
const char *evidence_gap_name(evidence_gap gap);

/* The RSS at one moment, in bytes. */
typedef struct memory_account {
    /* NAN if the trace has none. */
    double recorded;
    /* Start-up and mapped files; the program's own anonymous mappings; the reference's replay. */
    double outside, mapped, replayed;
} memory_account;

typedef struct diagnosis {
    memory_verdict verdict;
    /* Each of the first four verdicts that applies, as a bit. */
    unsigned findings;
    evidence_gap gap;
    /* For telling which of several processes matters most. */
    double weight_bytes;
    memory_account peak, end;
    /* At the end: the replay's live blocks, and the real RSS that is in none. */
    double held_bytes, free_bytes;
    /* The free memory that live blocks pin, and the rest. NAN if the replay cannot tell. */
    double pinned_bytes, retained_bytes;
    /* The peak RSS beyond the most live bytes, and whether that is what was retained. */
    double peak_excess_bytes;
    bool is_about_peak;
} diagnosis;

/* Replays the plan's one job on its one arm. Adds the row to `run`, and the pinned bytes to
 * `process`. */
bool diagnose(const measure_plan *plan, census *process, results_run *run, diagnosis *self,
              GError **error);
