/* Exact counts of this build, against a committed baseline or into one. */
#pragma once

#include "baseline.h"
#include "compare.h"

typedef struct {
    const char *path;
    /* Narrow the check or the update. For a new file, they say what it covers. May be NULL. */
    const char *workloads, *arms;
    /* For a new file. */
    double scale;
} baseline_request;

/* Counts what the baseline covers and the request picks. Nothing that depends on the machine is
 * counted: no threaded workload, and no arm of real CPython. A failed row is in the result. */
results_run *gate_baseline_count(const baseline *stored, const baseline_request *request,
                                 GError **error);

/* Rewrites the rows that the request picks, and keeps the others. A failure changes nothing. */
bool gate_baseline_update(const baseline_request *request, GError **error);
