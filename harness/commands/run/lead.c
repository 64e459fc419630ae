#include "lead.h"

#include "cures.h"
#include "deployment_collector.h"
#include "parts.h"

#include <math.h>

#define MAX_NAMED_ARMS 3
/* A winner that loses by this much on one workload is no answer for that kind of work. */
#define NOTABLE_LOSS 1.25
/* Advice to keep the default needs intervals that rule out a gain of this much. */
#define RULED_OUT_GAIN 0.05

formatted format_gap(double ratio, const char *noun) {
    formatted result;
    if (fabs(ratio - 1) <= STATS_TIE_MARGIN)
        g_snprintf(result.text, sizeof result.text, "about the same %s", noun);
    else if (ratio >= 1.5)
        g_snprintf(result.text, sizeof result.text, "%s the %s", format_ratio(ratio).text, noun);
    else
        g_snprintf(result.text, sizeof result.text, "%.0f%% %s %s", 100 * fabs(ratio - 1),
                   ratio < 1 ? "less" : "more", noun);
    return result;
}

lead lead_of(const survey *facts, const survey_group *group) {
    g_autoptr(GPtrArray) workloads = survey_telling(facts, group);
    g_autoptr(GPtrArray) arms = survey_allocators(facts, workloads);
    return (lead){ranking_new(facts, arms, workloads, METRIC_TIME),
                  ranking_new(facts, arms, workloads, METRIC_PEAK_RSS)};
}

void lead_clear(lead *self) {
    ranking_free(self->time);
    ranking_free(self->peak);
}

static double peak_ratio(const lead *self, const char *arm) {
    return ranking_ratio(self->peak, arm, self->time->base).value;
}

/* " and 5% more peak memory (on huge pages)"; nothing if that was not ranked. */
static void append_memory(GString *text, const lead *self, const char *arm) {
    if (isnan(peak_ratio(self, arm)))
        return;
    g_string_append_printf(text, " and %s%s", format_gap(peak_ratio(self, arm), "peak memory").text,
                           ranking_blames_huge_pages(self->peak, arm) ? " (on huge pages)" : "");
}

/* The arms besides the base that have this verdict against it, best first. */
static GPtrArray *judged(const lead *self, stats_verdict verdict) {
    GPtrArray *arms = g_ptr_array_new();
    for (guint i = 0; i < self->time->standings->len; i++) {
        const char *arm = ranking_at(self->time, i).arm;
        if (arm != self->time->base && ranking_judge(self->time, arm, self->time->base) == verdict)
            g_ptr_array_add(arms, (void *)arm);
    }
    return arms;
}

static formatted time_gap(const lead *self, const char *arm) {
    return format_gap(ranking_ratio(self->time, arm, self->time->base).value, "time");
}

static void append_worst_loss(GString *text, const ranking *time, const char *arm) {
    const results_run *run = time->facts->run;
    const char *worst = NULL;
    double most = NOTABLE_LOSS;
    for (guint w = 0; w < time->workloads->len; w++) {
        const char *workload = name_at(time->workloads, w);
        stats_estimate ratio =
            estimate_ratio(results_find_row(run, workload, arm),
                           results_find_row(run, workload, time->base), METRIC_TIME);
        if (ratio.value > most && stats_judge_ratio(ratio) == STATS_HIGHER) {
            worst = workload;
            most = ratio.value;
        }
    }
    if (worst != NULL)
        g_string_append_printf(text, ", though `%s` takes %s", worst,
                               format_gap(most, "time").text);
}

/* `faster` are the arms that beat the base. Each is paired with the best itself: two intervals
 * against the base can overlap while the gap between their arms is certain. */
static void append_winner(GString *text, const lead *self, const GPtrArray *faster) {
    const char *best = name_at(faster, 0);
    g_autoptr(GPtrArray) close = g_ptr_array_new();
    for (guint i = 1; i < faster->len; i++)
        if (ranking_judge(self->time, name_at(faster, i), best) != STATS_HIGHER)
            g_ptr_array_add(close, faster->pdata[i]);
    g_string_append_printf(text, "`%s` %s, with %s than `%s`", best,
                           close->len > 0 ? "leads" : "wins", time_gap(self, best).text,
                           self->time->base);
    append_memory(text, self, best);
    append_worst_loss(text, self->time, best);
    g_autofree char *names = names_joined(close, MAX_NAMED_ARMS);
    if (close->len > 0)
        g_string_append_printf(text, "; %s may be as fast", names);
}

/* The most time that an interval leaves room for any arm to save. */
static double possible_gain(const ranking *time) {
    double gain = 0;
    for (guint i = 0; i < time->standings->len; i++)
        gain = fmax(gain, 1 - ranking_at(time, i).ratio.low);
    return gain;
}

/* Rounded up, for a claim that nothing gains more. */
static double gain_percent(const ranking *time) {
    return fmax(1, ceil(100 * possible_gain(time)));
}

static void append_no_winner(GString *text, const lead *self) {
    g_autoptr(GPtrArray) same = judged(self, STATS_SAME);
    g_autoptr(GPtrArray) slower = judged(self, STATS_HIGHER);
    g_autoptr(GPtrArray) unresolved = judged(self, STATS_UNRESOLVED);
    const char *base = self->time->base;
    g_autofree char *names = names_joined(same, MAX_NAMED_ARMS);
    if (unresolved->len > 0 && possible_gain(self->time) <= RULED_OUT_GAIN)
        g_string_append_printf(text, "Nothing beats `%s` by more than %.0f%%", base,
                               gain_percent(self->time));
    else if (unresolved->len > 0)
        g_string_append_printf(
            text, "No arm is shown to beat `%s`: `%s` measured %s, which is unresolved", base,
            name_at(unresolved, 0), time_gap(self, name_at(unresolved, 0)).text);
    else if (same->len > 0)
        g_string_append_printf(text, "Nothing beats `%s`, and %s take%s the same time", base, names,
                               same->len > 1 ? "" : "s");
    else
        g_string_append_printf(text, "`%s` wins", base);
    if (slower->len == 0)
        return;
    bool has_won = unresolved->len + same->len == 0;
    const char *shown = name_at(slower, has_won ? 0 : slower->len - 1);
    g_string_append_printf(text, "; %s`%s`%s takes %s",
                           has_won && slower->len > 1 ? "the next, " : "", shown,
                           has_won && slower->len > 1 ? "," : "", time_gap(self, shown).text);
    append_memory(text, self, shown);
}

static char *memory_sentence(const ranking *peak) {
    if (peak->standings->len < 2)
        return NULL;
    standing least = ranking_at(peak, 0), most = ranking_at(peak, peak->standings->len - 1);
    return g_strdup_printf("`%s` is smallest; `%s` takes %s%s.", least.arm, most.arm,
                           format_gap(most.ratio.value / least.ratio.value, "peak memory").text,
                           ranking_blames_huge_pages(peak, most.arm) ? " (on huge pages)" : "");
}

char *lead_sentence(const lead *self) {
    if (self->time->standings->len < 2)
        return memory_sentence(self->peak);
    g_autoptr(GPtrArray) unknown = judged(self, STATS_UNKNOWN);
    g_autoptr(GPtrArray) faster = judged(self, STATS_LOWER);
    GString *text = g_string_new(NULL);
    if (unknown->len > 0)
        g_string_printf(text,
                        "`%s` had the lowest time, but one round cannot tell a gap from noise",
                        ranking_at(self->time, 0).arm);
    else if (faster->len > 0)
        append_winner(text, self, faster);
    else
        append_no_winner(text, self);
    return g_string_free(g_string_append_c(text, '.'), false);
}

/* The smallest arm that saves memory and is shown to cost no time, or NULL. */
static const char *leanest_at_no_cost(const lead *self) {
    g_autoptr(GPtrArray) same = judged(self, STATS_SAME);
    const char *leanest = NULL;
    double least = 1 - STATS_TIE_MARGIN;
    for (guint i = 0; i < same->len; i++) {
        if (peak_ratio(self, name_at(same, i)) < least) {
            leanest = name_at(same, i);
            least = peak_ratio(self, leanest);
        }
    }
    return leanest;
}

static char *describe_others(const lead *self, const char *advised) {
    const char *first = NULL, *last = NULL;
    for (guint i = 0; i < self->time->standings->len; i++) {
        const char *arm = ranking_at(self->time, i).arm;
        if (arm != advised && arm != self->time->base) {
            first = first != NULL ? first : arm;
            last = arm;
        }
    }
    if (first == NULL)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s`%s`%s takes %s", first != last ? "The best of the rest, " : "", first,
                    first != last ? "," : "", time_gap(self, first).text);
    append_memory(text, self, first);
    if (first != last)
        g_string_append_printf(text, ", and the slowest, `%s`, %s", last,
                               time_gap(self, last).text);
    return g_string_free(g_string_append_c(text, '.'), false);
}

char *lead_advice(const lead *self, char **others) {
    *others = NULL;
    g_autoptr(GPtrArray) unknown = judged(self, STATS_UNKNOWN);
    g_autoptr(GPtrArray) faster = judged(self, STATS_LOWER);
    const char *advised = faster->len > 0 ? name_at(faster, 0) : leanest_at_no_cost(self);
    double gain = possible_gain(self->time);
    if (self->time->standings->len < 2 || unknown->len > 0 ||
        (advised == NULL && gain > RULED_OUT_GAIN))
        return lead_sentence(self);
    if (advised != NULL &&
        collector_is_tuned(&results_find_arm(self->time->facts->run, advised)->spec)) {
        *others = g_strdup(CURE_COLLECTOR_CAVEAT);
        return lead_sentence(self);
    }
    GString *text = g_string_new(NULL);
    if (advised != NULL) {
        g_string_printf(text, "Use `%s` in place of `%s`, for %s", advised, self->time->base,
                        time_gap(self, advised).text);
        append_memory(text, self, advised);
        append_worst_loss(text, self->time, advised);
        g_string_append(text, "; `objbench live` gives the line to deploy");
    } else {
        g_string_printf(text, "Keep `%s`: no other arm saves more than %.0f%% of the time",
                        self->time->base, gain_percent(self->time));
    }
    *others = describe_others(self, advised);
    return g_string_free(g_string_append_c(text, '.'), false);
}
