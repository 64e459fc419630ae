/* Runs the real program under every arm, by the rules of measurement. */
#pragma once

#include "live_arm.h"
#include "live_program.h"
#include "model.h"

typedef struct live_plan {
    /* Of live_arm. The first is the default. */
    const GPtrArray *arms;
    live_program *program;
    guint rounds;
    /* What a good run of the program exits with. */
    int exit_status;
    /* Also counts allocator calls, in untimed runs. */
    gboolean counts_calls;
} live_plan;

/* New results that describe the machine and the arms, with no samples. */
results_run *live_describe(const live_plan *plan);

/* Starts the interpreter under each arm, and stops it before the program's first line. An arm that
 * fails its proof is marked as missing in `run`. Fails if that is the default, or the command is no
 * CPython that we can look into. */
gboolean live_prove(const live_plan *plan, results_run *run, GError **error);

/* How many times live_measure will run the program. */
guint live_run_count(const live_plan *plan, const results_run *run);

/* One untimed run, whose output is kept, and then the rounds. An arm under which the
 * program fails gets an error in its row, and the others go on. Fails when interrupted, or if the
 * program fails under the default; `run` keeps every finished sample. */
gboolean live_measure(const live_plan *plan, results_run *run, GError **error);
