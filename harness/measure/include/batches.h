/* Cuts a plan into contests for the scheduler, and decides how many rounds each deserves. */
#pragma once

#include "measure.h"
#include "schedule.h"

/* A contest's subject: jobs that share a process, under one kind of pass. Its contenders are the
 * plan's arms by number, and then the control. */
typedef struct batch {
    pass_kind kind;
    /* A slice of the plan's jobs. */
    const job *const *jobs;
    guint job_count;
    char *label;
} batch;

/* An array of contest that owns their batches. */
GArray *batches_of(const measure_plan *plan);

/* Adds rounds, worth at most `spare_s`, to the timed contests whose intervals are widest. */
void batches_extend(const schedule *order, const measure_plan *plan, const results_run *run,
                    double spare_s);

/* Ends every contest of a workload with its own process. Returns whether any lost a round. */
bool batches_cut(const schedule *order, guint rounds_done);
