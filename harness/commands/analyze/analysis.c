#include "analysis.h"

#include "analysis_json.h"

/* Among processes that are fine, the largest leads. */
static bool outweighs(const diagnosis *a, const diagnosis *b) {
    return a->weight_bytes != b->weight_bytes ? a->weight_bytes > b->weight_bytes
                                              : a->peak.recorded > b->peak.recorded;
}

static bool add_process(analysis *self, const measure_plan *whole, guint index, results_run *run,
                        GError **error) {
    const job *work = whole->jobs->pdata[index];
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_ptr_array_add(jobs, (gpointer)work);
    measure_plan plan = *whole;
    plan.jobs = jobs;
    plan.kinds = PASS_MEMORY;
    g_autoptr(census) process = census_take(
        work->input, CENSUS_TWICE | (whole->jobs->len > 1 ? CENSUS_INHERITED_APART : 0), error);
    diagnosis found;
    if (process == NULL || !diagnose(&plan, process, run, &found, error))
        return false;
    if ((found.findings & FREE_MEMORY_FINDINGS) && self->remedies.tried == NULL &&
        !remedies_try(&self->remedies, &plan, process, &found, run, error))
        return false;
    holders_add(&self->holders, &process->holders);
    self->findings |= found.findings;
    json_object_array_add(self->processes, analysis_process_to_json(work->input, process, &found));
    if (index == 0 || outweighs(&found, &self->leading)) {
        self->leader = index;
        self->leading = found;
        g_clear_pointer(&self->timeline, g_array_unref);
        self->timeline = g_array_ref(process->timeline);
    }
    return true;
}

bool analysis_make(analysis *self, const measure_plan *plan, results_run *run, GError **error) {
    *self = (analysis){.processes = json_object_new_array()};
    holders_init(&self->holders);
    for (guint i = 0; i < plan->jobs->len; i++)
        if (!add_process(self, plan, i, run, error))
            return false;
    return true;
}

void analysis_clear(analysis *self) {
    holders_clear(&self->holders);
    json_object_put(self->processes);
    g_clear_pointer(&self->timeline, g_array_unref);
    remedies_clear(&self->remedies);
}
