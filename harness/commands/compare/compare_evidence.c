#include "compare_evidence.h"

#include "estimate.h"
#include "foreign_results.h"
#include "metric.h"

#include <math.h>
#include <string.h>

/* By how much a count of instructions may vary, and still be taken as exact. */
#define STEADY_SHARE 0.001

typedef struct {
    const char *key;
    bool logarithmic;
    /* It repeats, so its interval is the range that was seen. */
    bool bounded;
    unsigned first_round;
} selection;

static void add_if_finite(GArray *values, double value) {
    if (isfinite(value))
        g_array_append_val(values, value);
}

/* Frees `values`. */
static shift summarise(GArray *values, bool bounded) {
    const double *first = (const double *)values->data;
    shift found =
        bounded ? shift_of_range(first, values->len) : shift_of_samples(first, values->len);
    g_array_unref(values);
    return found;
}

static GArray *values_new(void) {
    return g_array_sized_new(false, false, sizeof(double), 1);
}

static double aggregate_of(const results_row *row, const char *aggregate, const char *key) {
    g_autofree char *name = g_strconcat(aggregate, key, NULL);
    return estimate_median(row, name);
}

/* The logarithm's deviation is taken to be the coefficient of variation. */
static shift centre_of_aggregates(const results_row *row, selection wanted) {
    double mean = aggregate_of(row, AGGREGATE_MEAN, wanted.key);
    mean = isnan(mean) ? aggregate_of(row, AGGREGATE_MEDIAN, wanted.key) : mean;
    double deviation = fabs(aggregate_of(row, AGGREGATE_DEVIATION, wanted.key));
    double repetitions = estimate_median(row, METRIC_REPETITIONS);
    return shift_of_summary(wanted.logarithmic ? log(mean) : mean,
                            wanted.logarithmic ? deviation / mean : deviation,
                            repetitions >= 1 && repetitions < 1e9 ? (size_t)repetitions : 1);
}

/* Times that are all 0 give minus infinity. */
static shift centre_of(const results_row *row, selection wanted) {
    const results_series *series = results_find_series(row, wanted.key);
    if (series == NULL)
        return centre_of_aggregates(row, wanted);
    GArray *values = values_new();
    for (guint i = 0; i < series->samples->len; i++) {
        results_sample sample = results_sample_at(series, i);
        if (sample.round >= wanted.first_round)
            add_if_finite(values, wanted.logarithmic ? log(sample.value) : sample.value);
    }
    shift centre = summarise(values, wanted.bounded);
    if (centre.count == 0 && wanted.logarithmic)
        centre.value = -INFINITY;
    return centre;
}

static shift change_of(const results_row *old, const results_row *new, selection wanted,
                       bool paired) {
    if (!paired)
        return shift_between(centre_of(old, wanted), centre_of(new, wanted));
    g_autoptr(GArray) pairs = estimate_pairs(new, old, wanted.key);
    GArray *changes = values_new();
    for (guint i = 0; i < pairs->len; i++) {
        estimate_pair pair = g_array_index(pairs, estimate_pair, i);
        if (pair.round >= wanted.first_round)
            add_if_finite(changes, wanted.logarithmic ? log(pair.value / pair.reference)
                                                      : pair.value - pair.reference);
    }
    return summarise(changes, wanted.bounded);
}

static guint count_samples(const results_row *row, const char *key) {
    const results_series *series = results_find_series(row, key);
    return series != NULL ? series->samples->len : 0;
}

static bool has_round_from(const results_row *row, const char *key, unsigned round) {
    guint count = count_samples(row, key);
    return count > 0 && results_sample_at(results_find_series(row, key), count - 1).round >= round;
}

static bool is_one_whole_number(const results_row *row, const char *key) {
    shift range = centre_of(row, (selection){.key = key, .bounded = true});
    return range.bounded && range.error == 0 && range.value == floor(range.value);
}

/* Threads and random seeds can move a whole program's count of instructions. */
static bool is_steady(const results_row *row, const char *key) {
    shift range = centre_of(row, (selection){.key = key, .bounded = true});
    return !(range.error > STEADY_SHARE * range.value);
}

/* `again` is the control's row, or NULL. */
static bool agrees_with_control(const results_row *old, const results_row *again, const char *key) {
    double count = estimate_median(old, key);
    return !(fabs(estimate_median(again, key) - count) > STEADY_SHARE * count);
}

static bool repeats(const results_row *old, const results_row *new, const results_row *again,
                    const gate_metric *metric) {
    /* A run reads RSS once, since it mostly repeats to within the floor. */
    if (gate_metric_is_rss(metric))
        return MIN(count_samples(old, metric->key), count_samples(new, metric->key)) <
               GATE_FEWEST_SAMPLES;
    /* Nothing in a file says whether a counter is a count or a rate. */
    if (metric->kind == KIND_COUNTER)
        return is_one_whole_number(old, metric->key) && is_one_whole_number(new, metric->key) &&
               !g_str_has_suffix(metric->name, "_per_second");
    if (metric->kind == KIND_INSTRUCTIONS)
        return is_steady(old, metric->key) && is_steady(new, metric->key) &&
               agrees_with_control(old, again, metric->key);
    return !gate_metric_is_a_time(metric);
}

/* Whether an arena has 63 pools or 64 depends on its address, and that can decide if it empties. */
static bool may_keep_an_arena_by_chance(const results_arm *arm, const results_workload *workload,
                                        double change_bytes) {
    enum { ARENA_AND_SLACK_BYTES = 5 << 18 };
    return (arm->spec.traits & ARM_HAS_ARENAS) &&
           (fabs(change_bytes) <= ARENA_AND_SLACK_BYTES || workload->replays_trace);
}

bool evidence_rss_wanders(const results_run *run, const results_row *row, const gate_metric *metric,
                          double change_bytes) {
    const results_arm *arm = results_find_arm(run, row->arm);
    const results_workload *workload = results_find_workload(run, row->workload);
    bool after_freeing = strcmp(metric->key, METRIC_AFTER_FREE_RSS) == 0 ||
                         strcmp(metric->key, METRIC_SETTLED_RSS) == 0;
    /* Threads reach their peaks together or in turn, as the scheduler pleases. */
    return workload->threaded ||
           (after_freeing && ((arm->spec.traits & ARM_PURGES_ON_A_TIMER) ||
                              may_keep_an_arena_by_chance(arm, workload, change_bytes)));
}

bool evidence_checksums_compare(const results_arm *old, const results_arm *new) {
    return old->checksum_class == NULL || new->checksum_class == NULL ||
           strcmp(old->checksum_class, new->checksum_class) == 0;
}

static bool never_waits(const results_row *row) {
    double wall = centre_of(row, (selection){.key = METRIC_WALL_TIME}).value;
    double cpu = centre_of(row, (selection){.key = METRIC_TIME}).value;
    return fabs(wall - cpu) <= 0.02 * cpu;
}

bool evidence_has_one_clock(const results_row *old, const results_row *new) {
    return never_waits(old) && never_waits(new);
}

evidence evidence_gather(const results_row *old, const results_row *new, const gate_metric *metric,
                         const compare_options *options) {
    bool timed = gate_metric_is_a_time(metric), in_turns = options->control != NULL;
    const results_row *again =
        in_turns ? results_find_row(options->control, old->workload, old->arm) : NULL;
    selection wanted = {metric->key, timed, repeats(old, new, again, metric), 0};
    /* Only speeds follow the machine's moods, which a pair shares. */
    bool paired = in_turns && (timed || (metric->kind == KIND_COUNTER && !wanted.bounded));
    double from = centre_of(old, wanted).value, to = centre_of(new, wanted).value;
    evidence found = {.logarithmic = timed,
                      .old = timed ? exp(from) : from,
                      .new = timed ? exp(to) : to,
                      .change = change_of(old, new, wanted, paired)};
    /* So that the two figures and the change between them tell one story. */
    if (paired && timed && isfinite(found.change.value))
        found.new = found.old *exp(found.change.value);
    if (paired) {
        found.control = change_of(old, again, wanted, true);
        found.has_control = found.control.count > 0;
    }
    found.rechecked = in_turns && has_round_from(new, metric->key, options->recheck_round);
    wanted.first_round = options->recheck_round;
    found.later_change = found.rechecked ? change_of(old, new, wanted, paired).value : NAN;
    return found;
}
