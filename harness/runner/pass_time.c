/* Times a workload, by itself or in turns with other runners. CPU time leaves out what a busy
 * machine takes away from the process. */
#include "gbench_shim.h"
#include "kernel_usage.h"
#include "own_code.h"
#include "passes.h"
#include "turn_protocol.h"

#include <errno.h>
#include <math.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct timer {
    sample *sample;
    turn_order plan;
    uint64_t turns_taken;
    /* Over the trials of the latest timing. */
    kernel_usage usage;
    uint64_t passes;
    bool in_trial;
} timer;

static bool has_flag(const timer *self, wl_flag flag) {
    return self->sample->context.workload->flags & flag;
}

/* A small workload's trial is short enough to feel a system call just before it. */
static void start_usage(timer *self) {
    if (self->in_trial && has_flag(self, WL_OWN_PROCESS))
        kernel_usage_start(&self->usage);
}

static void pause_clock(wl_context *context) {
    gbench_pause();
    kernel_usage_stop(&((timer *)context->runner)->usage);
}

static void resume_clock(wl_context *context) {
    start_usage(context->runner);
    gbench_resume();
}

static bool begin_trial(void *argument) {
    timer *self = argument;
    self->in_trial = true;
    start_usage(self);
    return true;
}

static bool run_batch(void *self, uint64_t passes) {
    return sample_run(((timer *)self)->sample, passes);
}

static void end_trial(void *argument, uint64_t passes) {
    timer *self = argument;
    kernel_usage_stop(&self->usage);
    self->in_trial = false;
    self->passes += passes;
}

static bool take_timings(timer *self, gbench_request request, gbench_timing *timings) {
    request.before = request.before != NULL ? request.before : begin_trial;
    request.batch = run_batch;
    request.after = end_trial;
    request.argument = self;
    request.min_time_s = self->sample->options->min_time_ms / 1e3;
    request.threaded = has_flag(self, WL_THREADED);
    self->usage = (kernel_usage){0};
    self->passes = 0;
    return gbench_measure(&request, timings) ||
           sample_fail(self->sample, "Google Benchmark reported no timing");
}

static void report_usage(const timer *self) {
    if (!has_flag(self, WL_OWN_PROCESS))
        return;
    sample_set(self->sample, self->usage.minor_faults / (double)self->passes, "minor_faults");
    if (!isnan(kernel_usage_share(&self->usage)))
        sample_set(self->sample, kernel_usage_share(&self->usage), "kernel_share");
}

static bool time_alone(timer *self) {
    gbench_timing timing;
    if (!sample_warm_up(self->sample) ||
        !take_timings(self, (gbench_request){.passes = has_flag(self, WL_COLD), .repetitions = 1},
                      &timing))
        return false;
    double operations = (double)self->sample->context.operations;
    double pass_ns = has_flag(self, WL_THREADED) ? timing.wall_ns_per_pass : timing.cpu_ns_per_pass;
    sample_set(self->sample, pass_ns / operations, "ns_per_op");
    sample_set(self->sample, timing.wall_ns_per_pass / operations, "wall_ns_per_op");
    return true;
}

static turn_order await_order(void) {
    turn_order order;
    ssize_t length;
    while ((length = read(TURN_CHANNEL_FD, &order, sizeof order)) < 0 && errno == EINTR)
        continue;
    /* objbench is gone, and with it whoever would read a result. */
    if (length != sizeof order)
        _exit(3);
    return order;
}

static void reply(const gbench_timing *timings, size_t count) {
    turn_reply answer = {.passes = count > 0 ? timings->passes : 1};
    for (size_t i = 0; i < count; i++) {
        answer.cpu_ns[i] = timings[i].cpu_ns_per_pass;
        answer.wall_ns[i] = timings[i].wall_ns_per_pass;
    }
    send(TURN_CHANNEL_FD, &answer, sizeof answer, MSG_NOSIGNAL);
}

/* The warm-up pass is timed too, which spares a long workload any further calibration. */
static bool calibrate(timer *self, gbench_timing *timing) {
    *timing = (gbench_timing){.passes = 1};
    if (has_flag(self, WL_COLD))
        return true;
    if (!take_timings(self, (gbench_request){.passes = 1, .repetitions = 1}, timing))
        return false;
    return timing->cpu_ns_per_pass > 8e6 * self->sample->options->min_time_ms ||
           take_timings(self, (gbench_request){.repetitions = 1}, timing);
}

/* The others have had the caches and the branch predictors since this runner's last turn. */
static bool await_turn(void *argument) {
    timer *self = argument;
    reply(NULL, 0);
    await_order();
    return sample_run(self->sample, turn_warm_passes(&self->plan, self->turns_taken++)) &&
           begin_trial(self);
}

static bool time_in_turns(timer *self) {
    gbench_timing timings[MOST_TURNS];
    if (!calibrate(self, timings))
        return false;
    reply(timings, 1);
    self->plan = await_order();
    gbench_request turns = {
        .before = await_turn, .passes = self->plan.passes, .repetitions = (int)self->plan.turns};
    if (!take_timings(self, turns, timings))
        return false;
    reply(timings, self->plan.turns);
    await_order();
    return true;
}

static bool time_with(sample *self, bool (*method)(timer *)) {
    static bool has_own_code;
    if (!has_own_code)
        own_code_take();
    has_own_code = true;
    if (!sample_open(self))
        return false;
    timer clock = {.sample = self};
    self->context.runner = &clock;
    self->hooks.pause = pause_clock;
    self->hooks.resume = resume_clock;
    /* What set-up says of the work, such as keys that it left out, belongs beside its time. */
    sample_accept_metrics(self);
    bool succeeded = sample_setup(self);
    self->hooks.metric = NULL;
    succeeded = succeeded && method(&clock);
    if (succeeded)
        report_usage(&clock);
    /* Freeing a large heap can take longer than timing it, and the memory pass tries that. */
    self->abandoned =
        succeeded && has_flag(&clock, WL_OWN_PROCESS) && self->options->workload_count == 1;
    if (!self->abandoned) {
        sample_teardown(self);
        sample_close(self);
    }
    self->context.runner = NULL;
    return succeeded;
}

bool pass_time(sample *self) {
    if (!self->options->in_turns)
        return time_with(self, time_alone);
    await_order();
    if (!time_with(self, time_in_turns))
        return false;
    reply(NULL, 0);
    return true;
}
