/* The limits that an affinity mask and a control group put on this process. Nothing here
 * allocates, so runners can use it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The CPUs that we may run on, or fewer if a quota would throttle that many. At least 1. */
size_t usable_cores(void);

/* The least of `limit` over our control group for `controller` and those above it. `unified` says
 * that the folder has version 2's files. INFINITY if every call gives NAN. */
double cgroup_least(const char *controller, double (*limit)(const char *folder, bool unified));

/* The number after `label` at the start of a line of a kernel's file. NAN if there is none. */
double cgroup_number(const char *folder, const char *file, const char *label);
