#include "live_replay.h"

#include "deployment_collector.h"
#include "live_rows.h"
#include "measure.h"
#include "trace_summary.h"

/* A replay must not enjoy the parts of a preset that a stock interpreter cannot take. */
#define STOCK_POOLS ":arena_size=1M:purge_pools_ms=never"

static arm *arm_to_replay(const deployment *self, GError **error) {
    g_autofree char *spec =
        g_strconcat(self->base->name, self->sets_arenas ? STOCK_POOLS : "", NULL);
    arm *replayed = arm_prepare(self->base->install, spec, self->site->extras, error);
    if (replayed != NULL)
        replayed->name[strlen(self->base->name)] = '\0';
    return replayed;
}

bool live_replay(const live_plan *plan, const GPtrArray *jobs, bool paced, results_run *run,
                 GError **error) {
    g_autoptr(GPtrArray) arms = g_ptr_array_new_with_free_func((GDestroyNotify)arm_free);
    for (guint i = 0; i < plan->arms->len; i++) {
        const deployment *self = plan->arms->pdata[i];
        if (self->base == NULL || collector_is_tuned(&self->spec) ||
            !live_has_samples(run, self->name) || !arm_runs(self->base, jobs->pdata[0]))
            continue;
        arm *replayed = arm_to_replay(self, error);
        if (replayed == NULL)
            return false;
        g_ptr_array_add(arms, replayed);
    }
    if (arms->len == 0)
        return true;
    const job *trace = jobs->pdata[0];
    json_object *summary = trace_summarise(trace->input, error);
    if (summary == NULL)
        return false;
    results_set_section(run, "traces", json_object_new_object());
    json_object_object_add(results_section(run, "traces"), trace->name, summary);
    measure_plan replay = measure_defaults(false);
    replay.arms = arms;
    replay.jobs = jobs;
    replay.own_rounds = MIN(replay.own_rounds, plan->rounds);
    replay.options.paced = paced;
    /* A paced replay lasts as long as the program, and says nothing meanwhile. */
    replay.options.timeout_s += 2 * live_median(run, live_default(run), METRIC_WALL_TIME) / 1e9;
    results_set_context(run, "paced", paced ? "yes" : NULL);
    return measure_run(&replay, run, error);
}
