/* Runs the real program under every arm, by the rules of measurement. */
#pragma once

#include "live_arm.h"
#include "live_program.h"
#include "model.h"

typedef struct live_plan {
    const deployment_site *site;
    /* Of deployment: those that the user named, and after live_measure all, the default first. */
    GPtrArray *arms;
    bool adds_usual_arms;
    live_program *program;
    /* Without `rounds_named`, a screened run may get fewer. */
    guint rounds;
    bool rounds_named;
    /* On the steady clock; INFINITY without a budget. */
    double deadline_s;
    bool interleaves;
} live_plan;

/* One untimed run, which shows what the program is and whose output goes to `out`, and then the
 * rounds. An arm under which the program fails gets an error in its row, and the others go on.
 * Fails when interrupted, or if the program fails under the default or under a named arm; `run`
 * keeps every finished sample. */
bool live_measure(const live_plan *plan, results_run *run, output_folder *out, GError **error);
