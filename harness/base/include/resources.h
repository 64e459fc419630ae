/* What this process may use of the machine: its affinity and the limits of its control group. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The CPUs that we may run on, or fewer if a quota would throttle that many. At least 1. */
guint resources_cores(void);

/* A usage error if so few files may be open that readings would fail. */
bool resources_check_open_files(GError **error);

/* Bytes that can be used without swapping or reaching a limit. */
double resources_free_memory(void);

/* Touches this much free memory and gives it back, so that the kernel hands it out next. A virtual
 * machine's host takes idle pages away, and whoever touches one first pays for its return. */
void resources_warm_free_memory(double bytes);

/* How many physical cores those CPUs are. */
guint resources_lanes(void);

/* Keeps a process, or with 0 this thread, on one CPU. Each lane, from 0, has another core while
 * there are enough. Where pinning is not allowed, nothing changes. */
void resources_pin(pid_t pid, guint lane);
/* Gives back all the CPUs that we started with. */
void resources_unpin(pid_t pid);
