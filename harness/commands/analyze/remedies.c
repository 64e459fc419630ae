#include "remedies.h"

#include "cures.h"
#include "deployment.h"
#include "metric.h"
#include "prediction.h"
#include "trace_summary.h"

#include <math.h>

/* A remedy must return this share of the free memory at issue, and of what the best one does. */
#define LEAST_RETURNED_SHARE 0.5
#define NEARLY_BEST 0.85

static void remedy_clear(gpointer item) {
    g_free(((remedy *)item)->arm);
    g_free(((remedy *)item)->environment);
}

void remedies_clear(remedies *self) {
    g_clear_pointer(&self->tried, g_array_unref);
}

/* No timer counts, since the replay does not keep the program's pace. */
static GPtrArray *prepare_candidates(const installation *install, const census *process,
                                     results_run *run) {
    GPtrArray *arms = g_ptr_array_new_with_free_func((GDestroyNotify)arm_free);
    g_auto(GStrv) names = cures_for_free_memory(
        &(cure_subject){.has_pymalloc = true, .has_threads = process->threads > 1});
    for (char **name = names; *name != NULL; name++) {
        g_autoptr(GError) missing = NULL;
        arm *candidate = arm_prepare(install, *name, NULL, &missing);
        if (candidate == NULL) {
            results_add_note(run, "`%s` was not tried: %s.", *name, missing->message);
            continue;
        }
        arm_store(candidate, run);
        g_ptr_array_add(arms, candidate);
    }
    return arms;
}

static void advise(remedies *self, const diagnosis *found) {
    const remedy *each = (const remedy *)self->tried->data;
    double best = 0;
    for (guint i = 0; i < self->tried->len; i++)
        best = fmax(best, each[i].returned_bytes);
    double at_issue = found->is_about_peak ? found->peak_excess_bytes
                                           : fmax(found->pinned_bytes, found->retained_bytes);
    double enough = fmax(NEARLY_BEST * best, LEAST_RETURNED_SHARE * at_issue);
    for (guint i = 0; self->advised == NULL && i < self->tried->len; i++)
        if (each[i].returned_bytes >= enough)
            self->advised = &each[i];
}

bool remedies_try(remedies *self, const measure_plan *plan, const census *process,
                  const diagnosis *found, results_run *run, GError **error) {
    const job *work = plan->jobs->pdata[0];
    g_autoptr(GPtrArray) arms =
        prepare_candidates(((const arm *)plan->arms->pdata[0])->install, process, run);
    measure_plan trial = *plan;
    trial.arms = arms;
    /* The verdict does not depend on these arms, so one that fails is only left out. */
    g_autoptr(GError) failure = NULL;
    if (arms->len > 0 && !measure_run(&trial, run, &failure) && !run->complete) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    trace_summary_add(process, work->name, run);
    const results_row *reference = results_find_row(run, work->name, RESULTS_REFERENCE_ARM);
    const char *judged = found->is_about_peak ? METRIC_PEAK_RSS : METRIC_AFTER_FREE_RSS;
    self->tried = g_array_new(FALSE, FALSE, sizeof(remedy));
    g_array_set_clear_func(self->tried, remedy_clear);
    for (guint i = 0; i < arms->len; i++) {
        const arm *each = arms->pdata[i];
        const results_row *row = results_find_row(run, work->name, each->name);
        if (isnan(estimate_median(row, METRIC_AFTER_FREE_RSS))) {
            results_add_warning(run, "The replay on `%s` failed, so that setting was not checked.",
                                each->name);
            continue;
        }
        remedy made = {.arm = g_strdup(each->name),
                       .environment = deployment_line_of(each),
                       .end_bytes = predict_rss_bytes(run, row, reference, METRIC_AFTER_FREE_RSS),
                       .peak_bytes = predict_rss_bytes(run, row, reference, METRIC_PEAK_RSS),
                       .returned_bytes = predict_rss_bytes(run, reference, reference, judged) -
                                         predict_rss_bytes(run, row, reference, judged)};
        g_array_append_val(self->tried, made);
    }
    advise(self, found);
    return true;
}
