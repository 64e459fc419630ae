/* Counts instructions under cachegrind. Counts do not depend on load, so every core is used. */
#pragma once

#include "pass.h"

#include <stdbool.h>

/* What cachegrind makes of a program's time, at the least. */
#define CACHEGRIND_SLOWDOWN 10

/* The words to put before a command, so that each of its processes writes a count into `folder`.
 * NULL if valgrind is not installed. */
GStrv cachegrind_words(const char *folder, bool follows_exec);
#define CACHEGRIND_MISSING "valgrind is not installed"

/* The count in one of those files, or NAN. */
double cachegrind_read(const char *folder, const char *name);

typedef struct {
    const arm *arm;
    const job *job;
    /* NAN, with a reason, if there is no count. */
    double instructions;
    char *reason;
} instruction_count;

/* Counts one pass of each job on each arm that runs it, into an array of instruction_count. NULL
 * only when interrupted.
 *
 * The runner forks just before and just after the pass, and cachegrind writes each child's total
 * so far. The difference leaves out start-up and set-up, and many workloads share one valgrind. */
GArray *gate_count_instructions(const GPtrArray *arms, const GPtrArray *jobs,
                                const pass_options *options, const char *scratch, GError **error);
