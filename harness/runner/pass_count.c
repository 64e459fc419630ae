/* Counts what one pass does, in the same warmed state as a timed pass. */
#include "host.h"
#include "passes.h"

#include <fnmatch.h>

static double total_of(const sample *self, const char *pattern, bool *found) {
    double total = 0;
    *found = false;
    for (size_t i = 0; i < self->metric_count; i++) {
        if (fnmatch(pattern, self->metrics[i].name, 0) == 0) {
            total += self->metrics[i].value;
            *found = true;
        }
    }
    return total;
}

static bool count_pass(sample *self) {
    sample_accept_metrics(self);
    host_count_start(self->context.env);
    bool succeeded = sample_run(self, 1);
    host_count_stop(self->context.env, self);

    bool found;
    double calls = total_of(self, "allocator_calls", &found);
    sample_set(self, calls / (double)self->context.operations, "allocator_calls_per_op");
    /* This takes in the freelists that a workload models, beside the core's own. */
    double hits = total_of(self, "freelist.*.hits", &found);
    if (found)
        sample_set(self, hits, "freelist_hits");
    return succeeded;
}

bool pass_count(sample *self) {
    host_enable_counting();
    if (!sample_open(self))
        return false;
    bool succeeded = sample_setup(self) && sample_warm_up(self) && count_pass(self);
    sample_teardown(self);
    sample_close(self);
    return succeeded;
}
