/* Runs one runner process and reads what it measured. */
#pragma once

#include "arms.h"
#include "jobs.h"

#include <stdbool.h>

typedef enum {
    PASS_TIME = 1 << 0,
    PASS_MEMORY = 1 << 1,
    PASS_COUNT = 1 << 2,
    /* Where the memory is. */
    PASS_BREAKDOWN = 1 << 3,
    PASS_LATENCY = 1 << 4,
    /* Untimed passes, for a tool that wraps the runner. */
    PASS_FIXED = 1 << 5,
    /* The free memory that each block pins at the end of a replay. No plan makes this pass. */
    PASS_PINNED = 1 << 6,
} pass_kind;

/* "time", "memory" and so on. */
const char *pass_name(pass_kind kind);

typedef struct pass_options {
    double scale;
    guint64 seed;
    guint hash_seed;
    /* PASS_TIME: the least time that Google Benchmark spends on a sample. */
    double min_time_ms;
    /* PASS_TIME: waits for orders; see turn_protocol.h. */
    bool in_turns;
    /* PASS_MEMORY: also reads RSS after this much light use following the last free. */
    guint settle_ms;
    bool paced;
    /* A runner that finishes no workload for this long is killed. */
    double timeout_s;

    /* PASS_FIXED: set-up, this many passes, teardown. With `seconds`, a warm-up pass and then as
     * many passes as fit. The metric "passes" counts them, and "cpu_ns", "minor_faults" and
     * "major_faults" cover just those passes. */
    guint passes;
    double seconds;
    /* PASS_FIXED: forks a child that exits at once, just before and just after the passes, so that
     * a tool writes its totals so far. The metrics "checkpoint_before_pid" and
     * "checkpoint_after_pid" name the children. */
    bool checkpoints;
    /* PASS_FIXED: the FIFOs of perf's --control. Events are enabled only while the clock runs. */
    const char *perf_control, *perf_ack;

    /* PASS_PINNED: the file that gets the pinned bytes, as a uint32_t for each slot of the trace.
     */
    const char *output;

    /* A command to put before the runner's, such as valgrind. The arm's environment is applied
     * to the wrapper too. May be NULL. */
    const char *const *wrapper;
} pass_options;

/* Scale 1, seed 1, hash seed 0. */
pass_options pass_defaults(void);

typedef struct pass_metric {
    char *name;
    double value;
} pass_metric;

typedef struct pass_point {
    double elapsed_ms, rss_bytes;
} pass_point;

typedef struct pass_sample {
    const job *job;
    /* Why this job failed, or NULL. When set, nothing below is. */
    char *error;
    bool bad_input;
    /* A program whose output varies has none. */
    bool lacks_checksum;
    guint64 operations, checksum;
    GArray *metrics;
    GArray *timeline;
} pass_sample;

/* NAN when the sample has no such metric. */
double pass_sample_metric(const pass_sample *sample, const char *name);

/* Whether the arm's runner has this job's workload; real CPython lacks some. A whole program needs
 * an interpreter, and settings that a stock one can take. */
bool arm_runs(const arm *self, const job *work);

/* Whether two arms give the same counts, so that one count serves both. */
bool arms_count_alike(const arm *a, const arm *b);

/* Runs the jobs, which must share their input if they have one, in one process. Returns a
 * pass_sample for each, in order; a crash or a hang fails the job that it hit, and the rest go
 * on in a new process. Returns NULL only when interrupted. */
GPtrArray *pass_run(pass_kind kind, const arm *self, const job *const *jobs, guint count,
                    const pass_options *options, GError **error);
