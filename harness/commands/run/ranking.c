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

static int compare_standings(const void *left, const void *right) {
    double a = ((const standing *)left)->ratio.value, b = ((const standing *)right)->ratio.value;
    return (a > b) - (a < b);
}

bool ranking_can_count_startup(const survey *facts, const GPtrArray *arms,
                               const GPtrArray *workloads) {
    guint interpreters = 0;
    for (guint a = 0; a < arms->len; a++) {
        if (isnan(survey_total(facts, workloads, name_at(arms, a), METRIC_STARTUP_RSS)))
            return false;
        interpreters += names_hold(facts->cpython_arms, name_at(arms, a));
    }
    return interpreters == 0 || interpreters == arms->len;
}

static double whole_peak(const ranking *self, const char *workload, const char *arm) {
    return survey_median(self->facts, workload, arm, METRIC_STARTUP_RSS) +
           survey_median(self->facts, workload, arm, METRIC_PEAK_RSS);
}

static stats_estimate ratio_between(const ranking *self, const char *arm, const char *other) {
    if (!self->counts_startup)
        return estimate_mean_ratio(self->facts->run, self->workloads, arm, other, self->metric);
    guint count = self->workloads->len;
    g_autofree double *ratios = g_new(double, count);
    for (guint w = 0; w < count; w++)
        ratios[w] = whole_peak(self, name_at(self->workloads, w), arm) /
                    whole_peak(self, name_at(self->workloads, w), other);
    return (stats_estimate){stats_geometric_mean(ratios, count), NAN, NAN, count};
}

stats_verdict ranking_judge(const ranking *self, const char *arm, const char *other) {
    return survey_judge(self->facts, ratio_between(self, arm, other), self->workloads, arm,
                        self->standings->len - 1);
}

static double excess_bytes(const ranking *self, const char *arm, const char *metric) {
    return survey_total(self->facts, self->workloads, arm, metric) -
           survey_total(self->facts, self->workloads, self->base, metric);
}

bool ranking_blames_huge_pages(const ranking *self, const char *arm) {
    if (!(ranking_ratio(self, arm, self->base).value > 1 + STATS_TIE_MARGIN))
        return false;
    double excess = excess_bytes(self, arm, METRIC_PEAK_RSS) +
                    (self->counts_startup ? excess_bytes(self, arm, METRIC_STARTUP_RSS) : 0);
    return excess_bytes(self, arm, METRIC_HUGE_PAGES) >= excess;
}

ranking *ranking_new(const survey *facts, const GPtrArray *arms, const GPtrArray *workloads,
                     const char *metric) {
    ranking *self = g_new0(ranking, 1);
    self->facts = facts;
    self->metric = metric;
    self->standings = g_array_new(false, false, sizeof(standing));
    g_autoptr(GPtrArray) large =
        g_str_equal(metric, METRIC_PEAK_RSS) ? survey_large(facts, workloads) : NULL;
    ranking_choose(facts, arms, large != NULL ? large : workloads, metric, &self->arms,
                   &self->workloads);
    if (self->arms->len == 0)
        return self;
    self->counts_startup =
        large != NULL && ranking_can_count_startup(facts, self->arms, self->workloads);
    self->base =
        names_hold(self->arms, facts->reference) ? facts->reference : name_at(self->arms, 0);
    for (guint i = 0; i < self->arms->len; i++) {
        standing entry = {.arm = name_at(self->arms, i)};
        entry.ratio = ratio_between(self, entry.arm, self->base);
        if (entry.ratio.count > 0)
            g_array_append_val(self->standings, entry);
    }
    g_array_sort(self->standings, compare_standings);
    return self;
}

ranking *ranking_of_kind(const survey *facts, const GPtrArray *kind, const GPtrArray *workloads,
                         const char *metric) {
    if (names_hold(kind, facts->reference))
        return ranking_new(facts, kind, workloads, metric);
    g_autoptr(GPtrArray) arms = g_ptr_array_copy((GPtrArray *)kind, NULL, NULL);
    g_ptr_array_add(arms, (void *)facts->reference);
    if (workloads->len > 0 && survey_is_program(facts, name_at(workloads, 0)))
        return ranking_new(facts, arms, workloads, metric);
    g_autoptr(GPtrArray) alike = survey_like_for_like(facts, workloads);
    return ranking_new(facts, arms, alike, metric);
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
