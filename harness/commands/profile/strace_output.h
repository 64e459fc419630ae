/* Reads what strace logs of a runner. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The system calls with which allocators get and return memory. Ends with NULL. */
enum { MEMORY_CALL_COUNT = 6 };
extern const char *const memory_calls[MEMORY_CALL_COUNT + 1];

/* Counts each of memory_calls in the log of `strace -f`, from every "enable" that the runner writes
 * for perf to the next "disable". false if it never wrote one. */
bool strace_count_calls(const char *log, guint64 counts[MEMORY_CALL_COUNT]);
