/* What the kernel did for this process over the stretches that a workload's clock ran. */
#pragma once

#include <stdbool.h>

typedef struct kernel_usage {
    double minor_faults, major_faults, cpu_ns, kernel_ns;
    bool running;
} kernel_usage;

void kernel_usage_start(kernel_usage *self);
/* False, with nothing done, if it was not running. */
bool kernel_usage_stop(kernel_usage *self);

/* From 0 to 1. Most kernels split CPU time by where their ticks land, so this is NAN for less time
 * than a tick. */
double kernel_usage_share(const kernel_usage *self);
