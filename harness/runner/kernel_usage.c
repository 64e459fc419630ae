#include "kernel_usage.h"

#include "clock.h"

#include <math.h>
#include <sys/resource.h>

static void add_totals(kernel_usage *self, double sign) {
    struct rusage usage;
    self->cpu_ns += sign * clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    getrusage(RUSAGE_SELF, &usage);
    self->minor_faults += sign * (double)usage.ru_minflt;
    self->major_faults += sign * (double)usage.ru_majflt;
    self->kernel_ns +=
        sign * ((double)usage.ru_stime.tv_sec * 1e9 + (double)usage.ru_stime.tv_usec * 1e3);
}

void kernel_usage_start(kernel_usage *self) {
    add_totals(self, -1);
    self->running = true;
}

bool kernel_usage_stop(kernel_usage *self) {
    if (!self->running)
        return false;
    self->running = false;
    add_totals(self, 1);
    return true;
}

double kernel_usage_share(const kernel_usage *self) {
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return self->cpu_ns < (double)tick.tv_nsec ? NAN : fmin(1, self->kernel_ns / self->cpu_ns);
}
