/* Counts the instructions of one pass under cachegrind.
 *
 * The runner forks just before and just after the pass, and cachegrind writes each child's total
 * so far. The difference leaves out start-up and set-up, and many workloads share one valgrind. */
#pragma once

#include "pass.h"

#include <stdbool.h>

typedef struct {
    const arm *arm;
    const job *job;
    /* NAN, with a reason, if there is no count. */
    double instructions;
    char *reason;
} instruction_count;

/* Returns an array of instruction_count for each arm and each job that it runs. Counts do not
 * depend on load, so every core is used. NULL only when interrupted. */
GArray *gate_count_instructions(const GPtrArray *arms, const GPtrArray *jobs,
                                const pass_options *options, const char *scratch, GError **error);
