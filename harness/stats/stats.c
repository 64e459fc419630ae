#include "stats.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

double stats_mean(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count > 0 ? sum / (double)count : NAN;
}

double stats_deviation(const double *values, size_t count) {
    if (count < 2)
        return NAN;
    double mean = stats_mean(values, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return sqrt(squares / (double)(count - 1));
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double *sorted_copy(const double *values, size_t count) {
    double *copy = g_memdup2(values, count * sizeof *values);
    qsort(copy, count, sizeof *copy, compare_doubles);
    return copy;
}

static double quantile_of_sorted(const double *sorted, size_t count, double fraction) {
    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

double stats_quantile(const double *values, size_t count, double fraction) {
    if (count == 0)
        return NAN;
    g_autofree double *sorted = sorted_copy(values, count);
    return quantile_of_sorted(sorted, count, fraction);
}

double stats_median(const double *values, size_t count) {
    return stats_quantile(values, count, 0.5);
}

double stats_geometric_mean(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] > 0 ? log(values[i]) : NAN;
    return count > 0 ? exp(sum / (double)count) : NAN;
}

/* The regularised incomplete beta function, from its continued fraction by Lentz's method. */
static double incomplete_beta(double a, double b, double x) {
    if (x <= 0)
        return 0;
    if (x > (a + 1) / (a + b + 2)) /* The fraction converges quickly only below this point. */
        return 1 - incomplete_beta(b, a, 1 - x);

    const double tiny = 1e-300;
    double fraction = 1, upper = 1, lower = 0;
    for (int step = 1; step < 10000; step++) {
        double m = floor(step / 2.0);
        double term = step % 2 == 1 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                                    : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        lower = 1 + term * lower;
        lower = 1 / (fabs(lower) < tiny ? tiny : lower);
        upper = 1 + term / upper;
        upper = fabs(upper) < tiny ? tiny : upper;
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-15)
            break;
    }
    double log_beta = lgamma(a) + lgamma(b) - lgamma(a + b);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

static double t_upper_tail(double t, double degrees) {
    return incomplete_beta(degrees / 2, 0.5, degrees / (degrees + t * t)) / 2;
}

double stats_t_quantile(double probability, double degrees) {
    if (!(probability > 0 && probability < 1 && degrees > 0))
        return NAN;
    if (probability == 0.5)
        return 0;
    double tail = fmin(probability, 1 - probability);
    double low = 0, high = 1;
    while (t_upper_tail(high, degrees) > tail) {
        low = high;
        high *= 2;
    }
    for (int step = 0; step < 44; step++) {
        double middle = (low + high) / 2;
        if (t_upper_tail(middle, degrees) > tail)
            low = middle;
        else
            high = middle;
    }
    return copysign((low + high) / 2, probability - 0.5);
}

/* How many samples can be dropped from each end: the count below the median is binomial. */
static size_t samples_outside_interval(size_t count) {
    double n = (double)count, tail = 0;
    size_t dropped = 0;
    for (size_t below = 0; below < count / 2; below++) {
        double k = (double)below;
        tail += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
        if (2 * tail > 1 - STATS_CONFIDENCE)
            break;
        dropped = below;
    }
    return dropped;
}

stats_estimate stats_median_estimate(const double *values, size_t count) {
    stats_estimate estimate = {NAN, NAN, NAN, count};
    if (count == 0)
        return estimate;
    g_autofree double *sorted = sorted_copy(values, count);
    estimate.value = quantile_of_sorted(sorted, count, 0.5);
    if (count > 1) {
        size_t dropped = samples_outside_interval(count);
        estimate.low = sorted[dropped];
        estimate.high = sorted[count - 1 - dropped];
    }
    return estimate;
}

stats_estimate stats_mean_estimate(const double *values, size_t count, double confidence) {
    double mean = stats_mean(values, count);
    double margin = stats_t_quantile((1 + confidence) / 2, (double)count - 1) *
                    stats_deviation(values, count) / sqrt((double)count);
    return (stats_estimate){mean, mean - margin, mean + margin, count};
}

stats_verdict stats_judge_ratio(stats_estimate ratio) {
    if (isnan(ratio.low) || isnan(ratio.high))
        return STATS_UNKNOWN;
    double margin = log1p(STATS_TIE_MARGIN);
    if (log(ratio.low) > -margin && log(ratio.high) < margin)
        return STATS_SAME;
    if ((ratio.low <= 1 && ratio.high >= 1) || fabs(log(ratio.value)) < margin)
        return STATS_UNRESOLVED;
    return ratio.value < 1 ? STATS_LOWER : STATS_HIGHER;
}

stats_estimate stats_invert(stats_estimate ratio) {
    return (stats_estimate){1 / ratio.value, 1 / ratio.high, 1 / ratio.low, ratio.count};
}

stats_estimate stats_widen(stats_estimate ratio, size_t rounds, size_t comparisons) {
    double tail = (1 - STATS_CONFIDENCE) / 2, degrees = (double)rounds - 1;
    double factor = stats_t_quantile(1 - tail / (double)MAX(comparisons, 1), degrees) /
                    stats_t_quantile(1 - tail, degrees);
    ratio.low = ratio.value * pow(ratio.low / ratio.value, factor);
    ratio.high = ratio.value * pow(ratio.high / ratio.value, factor);
    return ratio;
}

double stats_half_width(stats_estimate ratio) {
    return sqrt(ratio.high / ratio.low) - 1;
}

/* The mean of the middle half. It reorders the values. */
static double midmean(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    size_t dropped = (count + 1) / 4;
    return stats_mean(values + dropped, count - 2 * dropped);
}

/* Tukey's polish, on the logarithms. */
void stats_row_levels(const double *values, size_t rows, size_t columns, double *levels) {
    g_autofree double *factors = g_new0(double, columns);
    g_autofree double *line = g_new(double, MAX(rows, columns));
    for (int sweep = 0; sweep < 4; sweep++) {
        for (size_t c = 0; sweep > 0 && c < columns; c++) {
            for (size_t r = 0; r < rows; r++)
                line[r] = log(values[r * columns + c]) - levels[r];
            factors[c] = midmean(line, rows);
        }
        for (size_t r = 0; r < rows; r++) {
            for (size_t c = 0; c < columns; c++)
                line[c] = log(values[r * columns + c]) - factors[c];
            levels[r] = midmean(line, columns);
        }
    }
    double typical = midmean(factors, columns);
    for (size_t r = 0; r < rows; r++)
        levels[r] = exp(levels[r] + typical);
}
