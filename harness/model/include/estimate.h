/* Estimates from the rows of a run. A row that is NULL, has failed or lacks the metric gives NAN
 * and a count of 0. */
#pragma once

#include "model.h"
#include "stats.h"

/* The median over rounds, and its interval. */
stats_estimate estimate_metric(const results_row *row, const char *metric);
double estimate_median(const results_row *row, const char *metric);

typedef struct {
    unsigned round;
    double value, reference;
} estimate_pair;

/* The samples of the rounds that both rows have, in order of round. The rows may be of different
 * runs. Returns an array of estimate_pair. */
GArray *estimate_pairs(const results_row *row, const results_row *reference, const char *metric);

/* row / reference, from the rounds that both have, with a 95% interval. */
stats_estimate estimate_ratio(const results_row *row, const results_row *reference,
                              const char *metric);

/* The geometric mean of arm / reference over workloads, an array of names. Only workloads that
 * both arms ran count, and count says how many did. The interval is for the noise between rounds
 * on these very workloads, not for the choice of workloads. */
stats_estimate estimate_mean_ratio(const results_run *run, const GPtrArray *workloads,
                                   const char *arm, const char *reference, const char *metric);

/* The time of a row's identical twin over its own, if it had one. The truth is 1. */
stats_estimate estimate_control(const results_row *reference);

/* The gap in time that a run cannot tell from none, on a typical one of these workloads: the median
 * half-width of the control's intervals, or its median distance from 1 if that is larger. NULL
 * means all workloads. NAN without a control. */
double estimate_resolution(const results_run *run, const GPtrArray *workloads);

/* The standard deviation from round to round of the log ratio of two typical arms. */
double estimate_typical_spread(const results_run *run, const char *workload, const char *metric);
