/* The environments of the processes that we measure. */
#pragma once

#include <glib.h>

/* A copy of our environment without anything that steers an allocator, Python's included. */
GStrv environment_without_tuning(void);

/* The same, also without anything that steers Python or Google Benchmark. */
GStrv environment_for_runner(void);

/* What environment_without_tuning drops, as NAME=value. */
GStrv environment_dropped_tuning(void);

/* What environment_for_runner keeps though it may steer the loader or an allocator, as NAME=value
 * in order, without secrets. That includes each variable whose name is in one of `libraries`, which
 * are paths. */
GStrv environment_inherited_tuning(const GPtrArray *libraries);

/* Puts `library` first in LD_PRELOAD. Takes over `environment`, as g_environ_setenv does. */
GStrv environment_preload(GStrv environment, const char *library);
