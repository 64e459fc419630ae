#include "compare_evidence.h"

#include "estimate.h"
#include "gbench_read.h"
#include "metric.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *key;
    bool logarithmic;
    unsigned first_round;
} selection;

static const results_series *aggregate_time(const results_row *row) {
    const results_series *mean = results_find_series(row, METRIC_TIME_MEAN);
    return mean != NULL ? mean : results_find_series(row, METRIC_TIME_MEDIAN);
}

bool evidence_has_time(const results_row *row) {
    return results_find_series(row, METRIC_TIME) != NULL || aggregate_time(row) != NULL;
}

static GArray *samples_of(const results_row *row, selection wanted) {
    GArray *samples = g_array_new(false, false, sizeof(results_sample));
    const results_series *series = results_find_series(row, wanted.key);
    for (guint i = 0; series != NULL && i < series->samples->len; i++) {
        results_sample sample = results_sample_at(series, i);
        sample.value = wanted.logarithmic ? log(sample.value) : sample.value;
        if (sample.round >= wanted.first_round && isfinite(sample.value))
            g_array_append_val(samples, sample);
    }
    return samples;
}

static shift summarise(const GArray *samples, bool bounded) {
    g_autofree double *values = g_new(double, samples->len + 1);
    for (guint i = 0; i < samples->len; i++)
        values[i] = g_array_index(samples, results_sample, i).value;
    return bounded ? shift_of_range(values, samples->len) : shift_of_samples(values, samples->len);
}

/* The gate adds samples in the order of their rounds. */
static shift paired_change(const GArray *old, const GArray *new, bool bounded) {
    g_autoptr(GArray) differences = g_array_new(false, false, sizeof(results_sample));
    for (guint o = 0, n = 0; o < old->len && n < new->len;) {
        results_sample before = g_array_index(old, results_sample, o);
        results_sample after = g_array_index(new, results_sample, n);
        o += before.round <= after.round;
        n += after.round <= before.round;
        after.value -= before.value;
        if (before.round == after.round)
            g_array_append_val(differences, after);
    }
    return summarise(differences, bounded);
}

/* The logarithm's deviation is taken to be the coefficient of variation. */
static shift time_from_aggregates(const results_row *row) {
    const results_series *centre = aggregate_time(row);
    double mean = centre != NULL ? estimate_median(row, centre->metric) : NAN;
    double repetitions = estimate_median(row, METRIC_REPETITIONS);
    return shift_of_summary(log(mean), fabs(estimate_median(row, METRIC_TIME_DEVIATION)) / mean,
                            repetitions >= 1 && repetitions < 1e9 ? (size_t)repetitions : 1);
}

static bool has_round_from(const results_row *row, const char *key, unsigned round) {
    const results_series *series = results_find_series(row, key);
    return series != NULL && results_sample_at(series, series->samples->len - 1).round >= round;
}

static double in_units(shift centre, const results_row *row, const gate_metric *metric) {
    if (metric->kind != KIND_TIME)
        return centre.value;
    if (isfinite(centre.value))
        return exp(centre.value);
    return evidence_has_time(row) ? 0 : NAN;
}

/* An allocator that is not known to be free of timers is taken to have one. */
static bool may_purge_on_a_timer(const results_arm *arm) {
    const char *const untimed[] = {"pymalloc", "glibc", "cpython", NULL};
    return arm->family == NULL || !g_strv_contains(untimed, arm->family) ||
           (arm->settings != NULL &&
            g_regex_match_simple("keep_ms=|beneath=|=mimalloc", arm->settings, 0, 0));
}

/* Whether an arena has 63 pools or 64 depends on its address, and that can decide if it empties. */
static bool may_keep_an_arena_by_chance(const results_arm *arm, const results_row *row,
                                        double change_bytes) {
    enum { ARENA_AND_SLACK_BYTES = 5 << 18 };
    return arm->family != NULL &&
           g_strv_contains((const char *[]){"pymalloc", "cpython", NULL}, arm->family) &&
           (fabs(change_bytes) <= ARENA_AND_SLACK_BYTES ||
            g_str_has_prefix(row->workload, "trace/"));
}

bool evidence_rss_wanders(const results_run *run, const results_row *row, const gate_metric *metric,
                          double change_bytes) {
    const results_arm *arm = results_find_arm(run, row->arm);
    /* Threads reach their peaks together or in turn, as the scheduler pleases. */
    return g_str_has_prefix(row->workload, "threads/") ||
           (strcmp(metric->key, METRIC_AFTER_FREE_RSS) == 0 &&
            (may_purge_on_a_timer(arm) || may_keep_an_arena_by_chance(arm, row, change_bytes)));
}

evidence evidence_gather(const results_row *old, const results_row *new, const gate_metric *metric,
                         const compare_options *options) {
    bool timed = metric->kind == KIND_TIME, in_turns = options->control != NULL;
    bool noisy = timed || metric->kind == KIND_RSS;
    evidence found = {.logarithmic = timed};
    found.rechecked = in_turns && has_round_from(new, metric->key, options->recheck_round);
    selection wanted = {metric->key, timed, found.rechecked && noisy ? options->recheck_round : 0};
    g_autoptr(GArray) before = samples_of(old, wanted);
    g_autoptr(GArray) after = samples_of(new, wanted);

    /* A run reads RSS once, since it mostly repeats to within the floor. */
    bool bounded = !noisy || (!timed && MIN(before->len, after->len) < GATE_FEWEST_SAMPLES);
    shift from = timed && before->len == 0 ? time_from_aggregates(old) : summarise(before, bounded);
    shift to = timed && after->len == 0 ? time_from_aggregates(new) : summarise(after, bounded);
    found.old = in_units(from, old, metric);
    found.new = in_units(to, new, metric);
    found.change = in_turns && metric->kind != KIND_RSS ? paired_change(before, after, bounded)
                                                        : shift_between(from, to);
    if (in_turns && timed) {
        const results_row *again = results_find_row(options->control, old->workload, old->arm);
        g_autoptr(GArray) control = samples_of(again, wanted);
        found.control = paired_change(before, control, false);
        found.has_control = found.control.count > 0;
    }
    return found;
}
