#include "same_cells.h"

#include "estimate.h"
#include "metric.h"

#include <math.h>

/* A hit saves some nanoseconds, so this few cannot show in operations that take one or more. */
#define FEW_HITS_PER_OPERATION 0.001
/* A cold pass must make the objects that it then reuses. */
#define FIRST_OBJECTS_BYTES 512

static bool is_switch_of_freelists(const char *setting) {
    return g_str_equal(setting, "freelists=off");
}

static bool has_usual_objects(const arm *self) {
    for (guint i = 0; i < self->core_settings->len; i++)
        if (!is_switch_of_freelists(self->core_settings->pdata[i]))
            return false;
    return self->spec.variables->len == 0;
}

/* Work that only reads its inputs feels where an allocator has put them, so it is not enough to
 * make no calls: the freelists must serve every operation. */
static bool never_meets_allocator(const results_row *row) {
    return estimate_median(row, "freelist_hits") >= (double)row->operations &&
           estimate_median(row, "bytes_requested") <= FIRST_OBJECTS_BYTES;
}

static bool counts_are_alike(const arm *a, const arm *b, const job *work, const results_run *run) {
    const results_row *row = results_find_row(run, work->name, a->name);
    double calls = estimate_median(row, METRIC_CALLS);
    const results_row *other = results_find_row(run, work->name, b->name);
    double others = estimate_median(other, METRIC_CALLS);
    if (isnan(calls + others) || a->runner->python != b->runner->python || !has_usual_objects(a) ||
        !has_usual_objects(b))
        return false;
    if (arm_spec_same_but(&a->spec, &b->spec, "freelists"))
        return fabs(calls - others) <= FEW_HITS_PER_OPERATION * (double)row->operations;
    return never_meets_allocator(row) && never_meets_allocator(other) && !work->workload->threaded;
}

static bool is_timed(const arm *self, const job *work, const results_run *run) {
    const results_row *row = results_find_row(run, work->name, self->name);
    return arm_runs(self, work) && (row == NULL || (row->error == NULL && row->same_as == NULL));
}

/* Arms are taken in order from the reference on, and each may rest only on one before it. */
void same_cells_mark(const measure_plan *plan, guint reference, const program_runs *programs,
                     results_run *run) {
    guint count = plan->arms->len;
    for (guint j = 0; j < plan->jobs->len; j++) {
        const job *work = plan->jobs->pdata[j];
        for (guint late = 1; late < count; late++) {
            guint a = (reference + late) % count;
            const arm *self = plan->arms->pdata[a];
            for (guint early = 0; self->is_unasked && early < late && is_timed(self, work, run);
                 early++) {
                guint b = (reference + early) % count;
                const arm *other = plan->arms->pdata[b];
                if (is_timed(other, work, run) &&
                    (work->workload->is_program ? program_runs_alike(programs, a, b)
                                                : counts_are_alike(self, other, work, run)))
                    results_set_text(&results_add_row(run, work->name, self->name)->same_as,
                                     other->name);
            }
        }
    }
}
