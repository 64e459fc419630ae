/* Statistics on plain arrays. A result that the data cannot give is NAN. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define STATS_CONFIDENCE 0.95

/* A value with its interval. low and high are NAN with fewer than two samples. */
typedef struct {
    double value;
    double low;
    double high;
    size_t count;
} stats_estimate;

typedef enum {
    STATS_UNKNOWN, /* no interval, so no claim */
    STATS_TIE,
    STATS_LOWER,
    STATS_HIGHER,
} stats_verdict;

/* Ratios closer to 1 than this are ties however narrow their interval: code layout alone moves
 * time by as much, and it is the same in every round. */
#define STATS_TIE_MARGIN 0.02

double stats_mean(const double *values, size_t count);
/* With count - 1 degrees of freedom. */
double stats_deviation(const double *values, size_t count);
double stats_median(const double *values, size_t count);
/* Interpolates between order statistics; fraction is from 0 to 1. */
double stats_quantile(const double *values, size_t count, double fraction);
/* NAN if any value is not positive. */
double stats_geometric_mean(const double *values, size_t count);

/* Student's t distribution. degrees need not be whole. */
double stats_t_cdf(double t, double degrees);
double stats_t_quantile(double probability, double degrees);

/* The median, between the narrowest symmetric pair of order statistics that holds it with 95%
 * confidence. Below six samples no pair does, and the interval is the range. */
stats_estimate stats_median_estimate(const double *values, size_t count);

/* The mean, with its t interval at this confidence. */
stats_estimate stats_mean_estimate(const double *values, size_t count, double confidence);

/* The geometric mean of numerators[i] / denominators[i], with the t interval of the logarithms.
 * Pairs that are not both positive are left out. */
stats_estimate stats_paired_ratio(const double *numerators, const double *denominators,
                                  size_t count, double confidence);

/* A tie if the interval holds 1, or the ratio is within STATS_TIE_MARGIN of it. */
stats_verdict stats_judge_ratio(stats_estimate ratio);

/* 1 / ratio, with its interval. */
stats_estimate stats_invert(stats_estimate ratio);
