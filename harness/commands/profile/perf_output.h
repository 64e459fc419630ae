/* Reads what perf prints. */
#pragma once

#include "call_tree.h"

/* The fields of `perf script -F` that perf_read_stacks expects. */
#define PERF_SCRIPT_FIELDS "period,ip,sym,dso,srcline"

typedef struct stack_quality {
    /* Samples that perf dropped because it could not keep up. */
    guint64 lost;
    /* Samples in which some frame had a source file. */
    guint64 with_source;
    /* The CPU time between two samples. */
    double period_ns;
} stack_quality;

/* Adds the samples in the output of `perf script`, which it cuts up in place. Stacks begin at the
 * workload: the runner's frames above it go, and so do samples of its talk with perf. */
void perf_read_stacks(char *text, const char *malloc_library, call_node *root,
                      stack_quality *quality);

/* An event's count in the output of `perf stat -x ';'`, over all kinds of CPU core. NAN if it
 * is absent, not supported or was never scheduled. */
double perf_read_count(const char *text, const char *event);
