/* Times a workload. CPU time leaves out what a busy machine takes away from the process. */
#include "gbench_shim.h"
#include "passes.h"

static void pause_clock(wl_context *context) {
    (void)context;
    gbench_pause();
}

static void resume_clock(wl_context *context) {
    (void)context;
    gbench_resume();
}

static bool run_batch(void *self, uint64_t passes) {
    return sample_run(self, passes);
}

static bool time_passes(sample *self) {
    unsigned flags = self->context.workload->flags;
    gbench_request request = {.batch = run_batch,
                              .argument = self,
                              .min_time_s = self->options->min_time_ms / 1e3,
                              .once = flags & WL_COLD,
                              .threaded = flags & WL_THREADED};
    gbench_timing timing;
    if (!gbench_measure(&request, &timing))
        return sample_fail(self, "Google Benchmark reported no timing");
    double operations = (double)self->context.operations;
    double pass_ns = request.threaded ? timing.wall_ns_per_pass : timing.cpu_ns_per_pass;
    sample_set(self, pass_ns / operations, "ns_per_op");
    sample_set(self, timing.wall_ns_per_pass / operations, "wall_ns_per_op");
    return true;
}

bool pass_time(sample *self) {
    self->hooks.pause = pause_clock;
    self->hooks.resume = resume_clock;
    if (!sample_open(self))
        return false;
    bool succeeded = sample_setup(self) && sample_warm_up(self) && time_passes(self);
    sample_teardown(self);
    sample_close(self);
    return succeeded;
}
