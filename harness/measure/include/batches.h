/* Cuts a plan into contests for the scheduler. */
#pragma once

#include "measure.h"
#include "schedule.h"

/* A contest's subject: jobs that share a process, under one kind of pass. Its arms are the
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
