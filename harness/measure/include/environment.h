/* The environments of the processes that we measure. */
#pragma once

#include <glib.h>

/* A copy of our environment without anything that steers an allocator, Python's included. */
GStrv environment_without_tuning(void);

/* The same, also without anything that steers Python or Google Benchmark. */
GStrv environment_for_runner(void);

/* The text for LD_PRELOAD that loads `library`. The loader splits that variable at spaces and
 * colons, so such a path is reached through `*fd`, to be closed after the last spawn; else -1. */
char *environment_preload_text(const char *library, int *fd);
