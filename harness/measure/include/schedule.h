/* The order of a plan's processes. Within a round the arms of one batch of jobs run back to
 * back, in shuffled order, so that a slow stretch of the machine hits a pair alike. */
#pragma once

#include "measure.h"

/* Jobs that share a process, under one kind of pass. */
typedef struct batch {
    pass_kind kind;
    /* A slice of the plan's jobs. */
    const job *const *jobs;
    guint job_count;
    /* Its processes time nothing, and are small enough to run side by side. */
    gboolean may_overlap;
    /* For the time left. */
    guint steps_left, steps_done;
    double guess_s, spent_s;
} batch;

typedef struct step {
    batch *batch;
    const arm *arm;
    guint round;
} step;

typedef struct schedule {
    GPtrArray *batches;
    GArray *steps;
} schedule;

schedule *schedule_new(const measure_plan *plan);
void schedule_free(schedule *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(schedule, schedule_free)

/* How many steps, from this one on, may run side by side. They are of one batch. */
guint schedule_overlapping(const schedule *self, guint first);
void schedule_finish_steps(const step *done, guint count, double seconds);
/* The share of the whole time that has passed, by the steps so far. */
double schedule_done(const schedule *self);

/* Before step `next`: if it opens a round past the third, and the run would then take longer than
 * the budget, drops the steps left of every workload with its own process. True if it dropped any.
 */
gboolean schedule_fit(schedule *self, guint next, double budget_s);

/* Whether two arms give the same counts, so that one count serves both. */
gboolean arms_count_alike(const arm *a, const arm *b);
