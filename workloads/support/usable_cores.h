/* The limits that an affinity mask and a control group put on this process. Nothing here
 * allocates, so runners can use it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The CPUs that we may run on, or fewer if a quota would throttle that many. At least 1. */
size_t usable_cores(void);

/* Reads a limit in a group's folder, which has version 2's files if `unified`. NAN for none. */
typedef double cgroup_limit(const char *folder, bool unified);
/* In CPUs. */
cgroup_limit cgroup_cpu_quota;

/* The least limit of our control group for `controller` and those above it, or INFINITY. `root` is
 * what comes before /proc and /sys: "" outside tests. */
double cgroup_least(const char *root, const char *controller, cgroup_limit *limit);
