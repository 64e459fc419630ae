/* Runs passes for a tool that wraps the runner: a fixed number for an instruction counter, or
 * for a fixed time with perf's events enabled only while the workload's clock runs. */
#include "clock.h"
#include "kernel_usage.h"
#include "passes.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct region {
    int control, ack;
    bool lost_perf;
    kernel_usage usage;
} region;

static void tell_perf(region *r, const char *command) {
    char reply[16];
    if (r->control >= 0 &&
        (write(r->control, command, strlen(command)) < 0 || read(r->ack, reply, sizeof reply) <= 0))
        r->lost_perf = true;
}

static void enter(wl_context *context) {
    region *r = context->runner;
    tell_perf(r, "enable\n");
    kernel_usage_start(&r->usage);
}

static void leave(wl_context *context) {
    region *r = context->runner;
    if (kernel_usage_stop(&r->usage))
        tell_perf(r, "disable\n");
}

/* A tool such as cachegrind writes its totals when a process ends, and a child inherits them. */
static pid_t checkpoint(void) {
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return child > 0 ? waitpid(child, NULL, 0) : -1;
}

static bool run_between_checkpoints(sample *self, uint64_t passes) {
    pid_t before = checkpoint();
    bool succeeded = sample_run(self, passes);
    pid_t after = checkpoint();
    sample_set(self, before, "checkpoint_before_pid");
    sample_set(self, after, "checkpoint_after_pid");
    return succeeded && ((before > 0 && after > 0) || sample_fail(self, "cannot fork"));
}

static bool run_region(sample *self) {
    const runner_options *options = self->options;
    if (options->seconds > 0 && !sample_warm_up(self))
        return false;
    self->hooks.pause = leave;
    self->hooks.resume = enter;
    enter(&self->context);
    uint64_t passes = options->passes;
    bool succeeded = true;
    if (options->seconds > 0) {
        bool once = self->context.workload->flags & WL_COLD;
        double end_ms = clock_ms() + options->seconds * 1e3;
        for (passes = 0; succeeded && (passes == 0 || (!once && clock_ms() < end_ms)); passes++)
            succeeded = sample_run(self, 1);
    } else if (options->checkpoints) {
        succeeded = run_between_checkpoints(self, passes);
    } else {
        succeeded = sample_run(self, passes);
    }
    leave(&self->context);
    self->hooks.pause = self->hooks.resume = NULL;

    const region *r = self->context.runner;
    sample_set(self, (double)passes, "passes");
    sample_set(self, r->usage.minor_faults, "minor_faults");
    sample_set(self, r->usage.major_faults, "major_faults");
    sample_set(self, r->usage.cpu_ns, "cpu_ns");
    return succeeded && (!r->lost_perf || sample_fail(self, "perf stopped answering"));
}

static bool connect_perf(sample *self, region *r) {
    if (self->options->perf_control == NULL)
        return true;
    r->control = open(self->options->perf_control, O_WRONLY | O_CLOEXEC);
    r->ack = open(self->options->perf_ack, O_RDONLY | O_CLOEXEC);
    return (r->control >= 0 && r->ack >= 0) || sample_fail(self, "cannot reach perf");
}

bool pass_fixed(sample *self) {
    region r = {.control = -1, .ack = -1};
    if (!sample_open(self))
        return false;
    self->context.runner = &r;
    bool succeeded = sample_setup(self) && connect_perf(self, &r) && run_region(self);
    sample_teardown(self);
    sample_close(self);
    self->context.runner = NULL;
    if (r.control >= 0)
        close(r.control);
    if (r.ack >= 0)
        close(r.ack);
    return succeeded;
}
