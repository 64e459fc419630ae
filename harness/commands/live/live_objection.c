#include "live_objection.h"

#include "live_advice.h"

/* After this many collections, a process has shown how much garbage its threshold lets wait. */
#define SETTLED_COLLECTIONS 3

bool live_printed_otherwise(const live_evidence *evidence, const GArray *kept) {
    bool differs = false;
    for (guint i = 0; i < kept->len; i++)
        differs |= output_compare(evidence->habit,
                                  &g_array_index(kept, live_kept_run, i).printed) != OUTPUT_SAME;
    return differs && !evidence->is_server && output_habit_is_exact(evidence->habit);
}

/* A server's log may differ in much, and its load checks the answers. */
static bool did_other_work(const live_evidence *evidence, const live_kept_run *run) {
    return evidence->is_server
               ? output_shows_work_undone(evidence->habit, &run->printed,
                                          run->cpu_ns / live_usual(evidence->samples, METRIC_TIME))
               : output_compare(evidence->habit, &run->printed) == OUTPUT_OTHER;
}

static bool lets_garbage_grow(const live_evidence *evidence, const char *arm) {
    const results_run *run = evidence->samples;
    double freed = live_median(run, arm, METRIC_GC_FREED);
    double waiting = live_usual(run, METRIC_GC_FREED) - freed;
    double collections = live_median(run, arm, METRIC_GC_COLLECTIONS);
    /* Start-up alone can make many collections, which find nothing. */
    if (freed >= waiting &&
        collections >= SETTLED_COLLECTIONS * MAX(evidence->survey->working_pythons, 1))
        return false;
    const char *peak = live_peak_metric(run);
    double growth = live_median(run, arm, peak) / live_usual(run, peak);
    return isnan(waiting) || waiting >= LIVE_MUCH_GARBAGE || (waiting > 0 && isnan(growth)) ||
           (waiting > 0 && growth > LIVE_LARGE_COST && live_is_worth_noting(run, arm, peak));
}

const char *live_objection(const live_evidence *evidence, const deployment *self,
                           const GArray *kept) {
    const char *freeze = arm_spec_setting(&self->spec, ARM_GC_FREEZE);
    bool freezes_at_exit = g_strcmp0(freeze, WITNESS_FREEZE_AT_EXIT) == 0, has_frozen = false;
    for (guint i = 0; i < kept->len; i++) {
        if (did_other_work(evidence, &g_array_index(kept, live_kept_run, i)))
            return "the program printed something else than under the default, so it may not "
                   "have done its work";
        has_frozen |= g_array_index(kept, live_kept_run, i).has_frozen;
    }
    if (freezes_at_exit && evidence->is_server)
        return "it changes only a server's shutdown";
    if (freeze != NULL && evidence->survey->finalisers_write)
        return "the program's finalisers write at exit, as when a file is left open, and a freeze "
               "would lose that";
    if (freeze != NULL && !has_frozen)
        return freezes_at_exit ? "the program runs no atexit functions, so nothing was frozen"
                               : "Python never forks here, so nothing was frozen";
    double factor = live_threshold_factor(self, evidence->survey);
    if (factor == 0)
        return "with the collector off, garbage grows without bound";
    if (factor > 1 && lets_garbage_grow(evidence, self->name))
        return "garbage was still piling up at the end, so a longer run would hold more memory "
               "than this one shows";
    return NULL;
}
