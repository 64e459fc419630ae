#include "ranking.h"

#include <math.h>

/* RSS after freeing may be zero or less. It is summed, and never enters a ratio. */
static bool has_value(const survey *facts, const char *workload, const char *arm,
                      const char *metric) {
    double value = survey_median(facts, workload, arm, metric);
    bool in_ratios = g_str_equal(metric, METRIC_TIME) || g_str_equal(metric, METRIC_PEAK_RSS);
    return in_ratios ? value > 0 : !isnan(value);
}

void ranking_choose(const survey *facts, const GPtrArray *arms, const GPtrArray *workloads,
                    const char *metric, GPtrArray **chosen_arms, GPtrArray **common_workloads) {
    *chosen_arms = g_ptr_array_new();
    *common_workloads = g_ptr_array_new();
    g_autofree guint *arms_with = g_new0(guint, workloads->len + 1);
    for (guint a = 0; a < arms->len; a++) {
        bool has_any = false;
        for (guint w = 0; w < workloads->len; w++) {
            if (has_value(facts, name_at(workloads, w), name_at(arms, a), metric)) {
                arms_with[w]++;
                has_any = true;
            }
        }
        if (has_any)
            g_ptr_array_add(*chosen_arms, arms->pdata[a]);
    }
    for (guint w = 0; w < workloads->len; w++)
        if (arms_with[w] > 0 && arms_with[w] == (*chosen_arms)->len)
            g_ptr_array_add(*common_workloads, workloads->pdata[w]);
}

stats_estimate ranking_as_exact(stats_estimate ratio) {
    if (isnan(ratio.low))
        ratio.low = ratio.high = ratio.value;
    return ratio;
}

static int compare_standings(const void *left, const void *right) {
    double a = ((const standing *)left)->ratio.value, b = ((const standing *)right)->ratio.value;
    return (a > b) - (a < b);
}

/* Each arm is paired with the best itself: two intervals against the base can overlap while the
 * gap between their arms is certain. */
static void find_leaders(ranking *self, const results_run *run) {
    self->judged = true;
    for (guint i = 0; i < self->standings->len; i++) {
        standing *entry = &g_array_index(self->standings, standing, i);
        stats_estimate gap = estimate_mean_ratio(run, self->workloads, entry->arm,
                                                 ranking_at(self, 0).arm, self->metric);
        if (metric_unit_of(self->metric) == UNIT_BYTES)
            gap = ranking_as_exact(gap);
        stats_verdict verdict = stats_judge_ratio(gap);
        self->judged = self->judged && verdict != STATS_UNKNOWN;
        /* A noisy best must not carry along an arm that the base plainly beats. */
        entry->leads = verdict != STATS_HIGHER && stats_judge_ratio(entry->ratio) != STATS_HIGHER;
        self->leader_count += entry->leads;
    }
}

ranking *ranking_new(const survey *facts, const GPtrArray *arms, const GPtrArray *workloads,
                     const char *metric) {
    ranking *self = g_new0(ranking, 1);
    self->metric = metric;
    self->standings = g_array_new(false, false, sizeof(standing));
    g_autoptr(GPtrArray) large =
        g_str_equal(metric, METRIC_PEAK_RSS) ? survey_large(facts, workloads) : NULL;
    ranking_choose(facts, arms, large != NULL ? large : workloads, metric, &self->arms,
                   &self->workloads);
    if (self->arms->len == 0)
        return self;
    self->base =
        names_hold(self->arms, facts->reference) ? facts->reference : name_at(self->arms, 0);
    for (guint i = 0; i < self->arms->len; i++) {
        standing entry = {.arm = name_at(self->arms, i)};
        entry.ratio =
            estimate_mean_ratio(facts->run, self->workloads, entry.arm, self->base, metric);
        if (entry.ratio.count > 0)
            g_array_append_val(self->standings, entry);
    }
    g_array_sort(self->standings, compare_standings);
    find_leaders(self, facts->run);
    return self;
}

void ranking_free(ranking *self) {
    g_ptr_array_unref(self->arms);
    g_ptr_array_unref(self->workloads);
    g_array_unref(self->standings);
    g_free(self);
}

stats_estimate ranking_ratio(const ranking *self, const char *arm, const char *base) {
    for (guint i = 0; g_strcmp0(self->base, base) == 0 && i < self->standings->len; i++)
        if (g_str_equal(ranking_at(self, i).arm, arm))
            return ranking_at(self, i).ratio;
    return (stats_estimate){NAN, NAN, NAN, 0};
}
