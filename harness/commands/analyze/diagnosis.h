/* Why a recorded program holds the memory that it does at its end. */
#pragma once

#include "holdings.h"
#include "measure_request.h"

typedef enum {
    VERDICT_GROWTH,
    VERDICT_FRAGMENTATION,
    VERDICT_RETAINED,
    VERDICT_FINE,
    VERDICT_UNEXPLAINED,
    VERDICT_COUNT,
} memory_verdict;

/* The name in the JSON. */
const char *memory_verdict_name(memory_verdict verdict);

/* The RSS at one moment, in bytes. */
typedef struct memory_account {
    /* NAN if the trace has none. */
    double recorded;
    /* Start-up and mapped files; the program's own anonymous mappings; the reference's replay. */
    double outside, mapped, replayed;
} memory_account;

/* An arm whose replay was tried as a way to give free memory back. Its RSS is a prediction. */
typedef struct remedy {
    char *arm;
    /* The variables that give a real interpreter this arm, quoted for a shell. */
    char *environment;
    double end_bytes, peak_bytes, returned_bytes;
} remedy;

typedef struct diagnosis {
    memory_verdict verdict;
    /* Each of the first three verdicts that applies, as a bit. */
    unsigned findings;
    memory_account peak, end;
    /* The replay's RSS at the end: live blocks, free memory that they pin, and other free memory.
     */
    double held_bytes, pinned_bytes, retained_bytes;
    double grown_bytes;
    /* The peak RSS beyond the most live bytes, and whether that is what was retained. */
    double peak_excess_bytes;
    bool is_about_peak;
    /* Of remedy; `advised` is one of them, or NULL. */
    GArray *remedies;
    const remedy *advised;
} diagnosis;

void diagnosis_clear(diagnosis *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(diagnosis, diagnosis_clear)

/* Replays the request's one job on its one arm, and on others if they may help. Adds their rows to
 * `run` and the pinned bytes to `program`. */
bool diagnose(measure_request *request, holdings *program, results_run *run, diagnosis *self,
              GError **error);
