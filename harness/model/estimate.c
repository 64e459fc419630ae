#include "estimate.h"

#include <math.h>

static const stats_estimate no_estimate = {NAN, NAN, NAN, 0};

static const results_series *usable_series(const results_row *row, const char *metric) {
    return row != NULL && row->error == NULL ? results_find_series(row, metric) : NULL;
}

stats_estimate estimate_metric(const results_row *row, const char *metric) {
    const results_series *series = usable_series(row, metric);
    if (series == NULL)
        return no_estimate;
    g_autofree double *values = g_new(double, series->samples->len);
    for (guint i = 0; i < series->samples->len; i++)
        values[i] = results_sample_at(series, i).value;
    return stats_median_estimate(values, series->samples->len);
}

double estimate_median(const results_row *row, const char *metric) {
    return estimate_metric(row, metric).value;
}

static int compare_rounds(const void *left, const void *right) {
    unsigned a = ((const results_sample *)left)->round, b = ((const results_sample *)right)->round;
    return (a > b) - (a < b);
}

/* The logarithm of row / reference in each round that both have, in order of round. */
static GArray *log_ratios(const results_row *row, const results_row *reference,
                          const char *metric) {
    GArray *logs = g_array_new(false, false, sizeof(results_sample));
    const results_series *above = usable_series(row, metric);
    const results_series *below = usable_series(reference, metric);
    if (above == NULL || below == NULL)
        return logs;
    g_autoptr(GArray) left = g_array_copy(above->samples);
    g_autoptr(GArray) right = g_array_copy(below->samples);
    g_array_sort(left, compare_rounds);
    g_array_sort(right, compare_rounds);
    for (guint i = 0, j = 0; i < left->len && j < right->len;) {
        results_sample a = g_array_index(left, results_sample, i);
        results_sample b = g_array_index(right, results_sample, j);
        i += a.round <= b.round;
        j += b.round <= a.round;
        if (a.round == b.round && a.value > 0 && b.value > 0) {
            results_sample pair = {a.round, log(a.value) - log(b.value)};
            g_array_append_val(logs, pair);
        }
    }
    return logs;
}

static double *values_of(const GArray *samples) {
    double *values = g_new0(double, samples->len + 1);
    for (guint i = 0; i < samples->len; i++)
        values[i] = g_array_index(samples, results_sample, i).value;
    return values;
}

stats_estimate estimate_ratio(const results_row *row, const results_row *reference,
                              const char *metric) {
    g_autoptr(GArray) logs = log_ratios(row, reference, metric);
    g_autofree double *values = values_of(logs);
    stats_estimate mean = stats_mean_estimate(values, logs->len, STATS_CONFIDENCE);
    return (stats_estimate){exp(mean.value), exp(mean.low), exp(mean.high), mean.count};
}

/* Half the width of the interval of the mean log ratio. Small workloads share a process, and with
 * it their luck, so rounds are the independent units and workloads are not: each round gives one
 * share of the mean's error. With equal rounds this is the t interval of the per-round means. */
static double margin_over_rounds(GArray *shares) {
    g_array_sort(shares, compare_rounds);
    double squares = 0, total = 0, rounds = 0;
    for (guint i = 0; i < shares->len; i++) {
        results_sample share = g_array_index(shares, results_sample, i);
        total += share.value;
        if (i + 1 == shares->len ||
            g_array_index(shares, results_sample, i + 1).round != share.round) {
            squares += total * total;
            total = 0;
            rounds++;
        }
    }
    return stats_t_quantile((1 + STATS_CONFIDENCE) / 2, rounds - 1) * sqrt(squares);
}

stats_estimate estimate_mean_ratio(const results_run *run, const GPtrArray *workloads,
                                   const char *arm, const char *reference, const char *metric) {
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(results_sample));
    double sum = 0;
    size_t count = 0;
    bool all_repeated = true;
    for (guint i = 0; i < workloads->len; i++) {
        const char *workload = g_ptr_array_index(workloads, i);
        g_autoptr(GArray) logs = log_ratios(results_find_row(run, workload, arm),
                                            results_find_row(run, workload, reference), metric);
        if (logs->len == 0)
            continue;
        g_autofree double *values = values_of(logs);
        double mean = stats_mean(values, logs->len), pairs = logs->len;
        sum += mean;
        count++;
        all_repeated = all_repeated && logs->len > 1;
        for (guint j = 0; all_repeated && j < logs->len; j++) {
            results_sample share = g_array_index(logs, results_sample, j);
            share.value = (share.value - mean) / sqrt(pairs * (pairs - 1));
            g_array_append_val(shares, share);
        }
    }
    if (count == 0)
        return no_estimate;
    double mean = sum / (double)count;
    double margin = all_repeated ? margin_over_rounds(shares) / (double)count : NAN;
    return (stats_estimate){exp(mean), exp(mean - margin), exp(mean + margin), count};
}

stats_estimate estimate_mean_metric(const results_run *run, const GPtrArray *workloads,
                                    const char *arm, const char *metric) {
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(results_sample));
    for (guint i = 0; i < workloads->len; i++) {
        const results_series *series =
            usable_series(results_find_row(run, g_ptr_array_index(workloads, i), arm), metric);
        if (series == NULL)
            return no_estimate;
        g_array_append_vals(samples, series->samples->data, series->samples->len);
    }
    g_array_sort(samples, compare_rounds);
    g_autofree double *values = values_of(samples);
    g_autofree double *means = g_new0(double, samples->len + 1);
    size_t rounds = 0;
    for (guint start = 0, end = 1; end <= samples->len; end++) {
        if (end < samples->len && g_array_index(samples, results_sample, end).round ==
                                      g_array_index(samples, results_sample, start).round)
            continue;
        double mean = stats_geometric_mean(values + start, end - start);
        if (end - start == workloads->len && !isnan(mean))
            means[rounds++] = mean;
        start = end;
    }
    return stats_median_estimate(means, rounds);
}
