#include "estimate.h"

#include "metric.h"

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

static GArray *pairs_of(const results_series *above, const results_series *below) {
    GArray *pairs = g_array_new(false, false, sizeof(estimate_pair));
    if (above == NULL || below == NULL)
        return pairs;
    g_autoptr(GArray) left = g_array_copy(above->samples);
    g_autoptr(GArray) right = g_array_copy(below->samples);
    g_array_sort(left, compare_rounds);
    g_array_sort(right, compare_rounds);
    for (guint i = 0, j = 0; i < left->len && j < right->len;) {
        results_sample a = g_array_index(left, results_sample, i);
        results_sample b = g_array_index(right, results_sample, j);
        i += a.round <= b.round;
        j += b.round <= a.round;
        estimate_pair pair = {a.round, a.value, b.value};
        if (a.round == b.round)
            g_array_append_val(pairs, pair);
    }
    return pairs;
}

GArray *estimate_pairs(const results_row *row, const results_row *reference, const char *metric) {
    return pairs_of(usable_series(row, metric), usable_series(reference, metric));
}

/* Turns pairs, which it frees, into the logarithms of their ratios, as results_sample. */
static GArray *logs_of(GArray *pairs) {
    GArray *logs = g_array_new(false, false, sizeof(results_sample));
    for (guint i = 0; i < pairs->len; i++) {
        estimate_pair pair = g_array_index(pairs, estimate_pair, i);
        results_sample ratio = {pair.round, log(pair.value) - log(pair.reference)};
        if (isfinite(ratio.value))
            g_array_append_val(logs, ratio);
    }
    g_array_unref(pairs);
    return logs;
}

static GArray *log_ratios(const results_row *row, const results_row *reference,
                          const char *metric) {
    return logs_of(estimate_pairs(row, reference, metric));
}

static double *values_of(const GArray *samples) {
    double *values = g_new0(double, samples->len + 1);
    for (guint i = 0; i < samples->len; i++)
        values[i] = g_array_index(samples, results_sample, i).value;
    return values;
}

static stats_estimate ratio_of(GArray *pairs) {
    g_autoptr(GArray) logs = logs_of(pairs);
    g_autofree double *values = values_of(logs);
    stats_estimate mean = stats_mean_estimate(values, logs->len, STATS_CONFIDENCE);
    return (stats_estimate){exp(mean.value), exp(mean.low), exp(mean.high), mean.count};
}

stats_estimate estimate_ratio(const results_row *row, const results_row *reference,
                              const char *metric) {
    return ratio_of(estimate_pairs(row, reference, metric));
}

stats_estimate estimate_control(const results_row *reference) {
    return ratio_of(pairs_of(usable_series(reference, METRIC_CONTROL_TIME),
                             usable_series(reference, METRIC_TIME)));
}

double estimate_resolution(const results_run *run, const GPtrArray *workloads) {
    g_autofree double *widths = g_new(double, run->rows->len + 1);
    g_autofree double *gaps = g_new(double, run->rows->len + 1);
    size_t count = 0;
    for (guint i = 0; i < run->rows->len; i++) {
        const results_row *row = results_row_at(run, i);
        stats_estimate control = estimate_control(row);
        if (isnan(control.low) ||
            (workloads != NULL && !g_ptr_array_find_with_equal_func(
                                      (GPtrArray *)workloads, row->workload, g_str_equal, NULL)))
            continue;
        widths[count] = stats_half_width(control);
        gaps[count++] = expm1(fabs(log(control.value)));
    }
    return fmax(stats_median(widths, count), stats_median(gaps, count));
}

/* Each arm is paired with the next, so that no arm's luck is in more than two of the pairs. */
double estimate_typical_spread(const results_run *run, const char *workload, const char *metric) {
    g_autofree double *spreads = g_new(double, run->arms->len + 1);
    size_t count = 0;
    const results_row *before = NULL;
    for (guint i = 0; i < run->arms->len; i++) {
        const results_row *row = results_find_row(run, workload, results_arm_at(run, i)->name);
        if (usable_series(row, metric) == NULL)
            continue;
        g_autoptr(GArray) logs = log_ratios(row, before, metric);
        g_autofree double *values = values_of(logs);
        if (logs->len > 1)
            spreads[count++] = stats_deviation(values, logs->len);
        before = row;
    }
    return stats_median(spreads, count);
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
        /* Without the rows that cannot differ, a mean would be over an arm's worst or best alone.
         */
        g_autoptr(GArray) logs =
            log_ratios(results_standing_row(run, workload, arm, metric),
                       results_standing_row(run, workload, reference, metric), metric);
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
