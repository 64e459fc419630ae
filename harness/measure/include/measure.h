/* Measures jobs on arms under the rules of measurement, into a results model. */
#pragma once

#include "model.h"
#include "pass.h"

typedef struct measure_plan {
    /* Arrays of arm and of job. The arms may come from different installations. */
    const GPtrArray *arms, *jobs;
    /* Which passes to make: a mask of pass_kind, without PASS_FIXED. */
    unsigned kinds;
    /* Timed rounds, for workloads that share a process and for those that have their own. */
    guint shared_rounds, own_rounds;
    guint memory_rounds;
    /* Unless 0: workloads with their own process get only the rounds that fit in this time, and
     * at least three. */
    double budget_s;
    pass_options options;
    /* Shows no progress. Failures are still printed. */
    gboolean silent;
} measure_plan;

/* Time, memory and counts, with the rounds and sizes of a full or a --quick run. */
measure_plan measure_defaults(gboolean quick);

/* New results that describe this machine, the build, the arms and the jobs, with no samples. */
results_run *measure_describe(const measure_plan *plan);

/* Just the facts of this machine and build, for results that no plan made. */
void measure_describe_machine(const installation *install, results_run *run);

/* Adds the plan's samples to `run`, arms shuffled within each round. A failed row or a checksum
 * that differs is recorded in its row and the rest goes on; the call then ends in an error, as it
 * does when interrupted. Either way `run` keeps every finished sample. */
gboolean measure_run(const measure_plan *plan, results_run *run, GError **error);
