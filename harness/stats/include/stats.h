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
    STATS_SAME,
    STATS_UNRESOLVED, /* the interval holds 1, but also ratios that would matter */
    STATS_LOWER,
    STATS_HIGHER,
} stats_verdict;

/* Two things are the same when the whole interval of their ratio lies this close to 1. Code layout
 * alone moves time by as much, and it is the same in every round. */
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
double stats_t_quantile(double probability, double degrees);

/* The median, between the narrowest symmetric pair of order statistics that holds it with 95%
 * confidence. Below six samples no pair does, and the interval is the range. */
stats_estimate stats_median_estimate(const double *values, size_t count);

/* The mean, with its t interval at this confidence. */
stats_estimate stats_mean_estimate(const double *values, size_t count, double confidence);

/* Lower or higher if the interval leaves out 1 and the ratio is beyond STATS_TIE_MARGIN. */
stats_verdict stats_judge_ratio(stats_estimate ratio);

static inline bool stats_is_gap(stats_verdict verdict) {
    return verdict == STATS_LOWER || verdict == STATS_HIGHER;
}

/* A ratio's interval, widened so that all of `comparisons` such intervals hold together with
 * STATS_CONFIDENCE (Bonferroni). `rounds` are those behind it: `count`, for a single cell. */
stats_estimate stats_widen(stats_estimate ratio, size_t rounds, size_t comparisons);

/* Half the width of a ratio's interval, as a share of the ratio. */
double stats_half_width(stats_estimate ratio);

/* `values` is a table of positive numbers, row by row, each a row's level times a column's factor
 * times noise. Finds the levels, at the typical column's factor, unmoved by a few wild values. */
void stats_row_levels(const double *values, size_t rows, size_t columns, double *levels);

/* 1 / ratio, with its interval. */
stats_estimate stats_invert(stats_estimate ratio);
