#include "gate_settling.h"

#include "metric.h"
#include "resources.h"
#include "schedule.h"

#include <math.h>

enum { MOST_AT_ONCE = 24 };

static bool settle_one(void *options, const heat *now, GError **error) {
    settling *one = (settling *)now->contest->subject + now->order[0];
    g_autoptr(GPtrArray) samples = pass_run(PASS_MEMORY, one->arm, &one->job, 1, options, error);
    if (samples == NULL)
        return false;
    const pass_sample *sample = samples->pdata[0];
    one->error = g_strdup(sample->error);
    one->settled_bytes =
        sample->error == NULL ? pass_sample_metric(sample, METRIC_SETTLED_RSS) : NAN;
    return true;
}

bool gate_settle(settling *all, guint count, const pass_options *options, double footprint_bytes,
                 GError **error) {
    pass_options waiting = *options;
    waiting.settle_ms = GATE_SETTLE_MS;
    contest together = {
        .label = "settling", .subject = all, .arms = count, .rounds = 1, .may_overlap = true};
    schedule order = {&together, 1,
                      .lanes =
                          (guint)fmin(resources_free_memory() / 2 / footprint_bytes, MOST_AT_ONCE)};
    return schedule_run(&order, &(executor){.self = &waiting, .run = settle_one}, error);
}
