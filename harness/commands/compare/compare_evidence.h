/* What the samples of one benchmark say about one metric, before any verdict. */
#pragma once

#include "compare.h"

/* Times are judged by their logarithms, since their noise is proportional. */
typedef struct {
    bool logarithmic;
    /* In the metric's unit. NAN on a side that lacks it. */
    double old, new;
    shift change, control;
    bool has_control, rechecked;
    /* With `rechecked`: the change in just the samples that were taken to settle a doubt. */
    double later_change;
} evidence;

/* Whether the same code can give this row quite another RSS, so that one reading proves nothing. */
bool evidence_rss_wanders(const results_run *run, const results_row *row, const gate_metric *metric,
                          double change_bytes);

/* Another hash, or another order of iteration, gives other checksums for the same work. */
bool evidence_checksums_compare(const results_arm *old, const results_arm *new);

/* Whether wall time only repeats CPU time, on both sides. */
bool evidence_has_one_clock(const results_row *old, const results_row *new);

evidence evidence_gather(const results_row *old, const results_row *new, const gate_metric *metric,
                         const compare_options *options);
