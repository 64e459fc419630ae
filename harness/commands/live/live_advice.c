#include "live_advice.h"

#include <math.h>
#include <string.h>

/* Smaller savings are a few pages of code, and no reason to change anything. */
#define LEAST_SAVED_BYTES (1 << 20)
/* An arm that costs nothing is preferred if it gives this much of the best arm's gain. */
#define NEARLY_ALL 0.9

/* The best arm at the end is named if it holds at most this much of what other advice would. */
#define MUCH_LESS 0.8

/* Memory varies little between runs, so its best arms are known from one. CPU time does not. */
enum { FINALISTS_FOR_MEMORY = 2, LEAST_FINALISTS_FOR_SPEED = 2 };

const char *live_goal_metric(const results_run *run, live_goal goal) {
    static const char *const metrics[] = {[GOAL_SPEED] = METRIC_TIME,
                                          [GOAL_HELD] = METRIC_TREE_MEAN_PSS,
                                          [GOAL_END] = METRIC_TREE_END_PSS};
    return goal == GOAL_PEAK ? live_peak_metric(run) : metrics[goal];
}

static bool is_contender(const results_run *run, const char *arm, const char *metric) {
    return !g_str_equal(arm, live_default(run)) &&
           live_ratio(run, arm, metric).count >= LIVE_LEAST_ROUNDS;
}

static bool is_worth_noting(const results_run *run, const char *metric, double ratio) {
    return metric_unit_of(metric) != UNIT_BYTES ||
           fabs(1 - ratio) * live_median(run, live_default(run), metric) >= LEAST_SAVED_BYTES;
}

static bool has_cost(const results_run *run, const char *arm) {
    const char *metrics[] = {METRIC_TIME, METRIC_WALL_TIME, METRIC_LOAD_TIME, live_peak_metric(run),
                             METRIC_TREE_MEAN_PSS};
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        stats_estimate ratio = live_ratio(run, arm, metrics[i]);
        if (stats_judge_ratio(ratio) == STATS_HIGHER &&
            is_worth_noting(run, metrics[i], ratio.value))
            return true;
    }
    return false;
}

static double merit(const live_pick *pick) {
    return (1 - pick->ratio.value) * (pick->has_cost ? NEARLY_ALL : 1);
}

static void add_pick(live_advice *advice, live_pick pick) {
    guint at = advice->pick_count++;
    for (; at > 0 && pick.goal != GOAL_END; at--) {
        const live_pick *before = &advice->picks[at - 1];
        if (before->has_cost != pick.has_cost ? pick.has_cost : merit(before) >= merit(&pick))
            break;
        advice->picks[at] = *before;
    }
    advice->picks[at] = pick;
}

static bool adds_to(const live_advice *advice, const results_run *run, const live_pick *end) {
    double least = 1;
    for (guint i = 0; i < advice->pick_count; i++)
        least = fmin(least, live_ratio(run, advice->picks[i].arm, METRIC_TREE_END_PSS).value);
    return end->ratio.value <= MUCH_LESS * least;
}

static void advise_on(live_advice *advice, const results_run *run, live_goal goal, size_t claims) {
    const char *metric = live_goal_metric(run, goal);
    live_pick best = {0}, nearest = {0};
    double best_case = 1;
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!is_contender(run, arm, metric))
            continue;
        stats_estimate plain = live_ratio(run, arm, metric);
        live_pick pick = {goal, arm, stats_widen(plain, plain.count, claims), has_cost(run, arm)};
        best_case = fmin(best_case, plain.low);
        if (stats_judge_ratio(pick.ratio) == STATS_LOWER &&
            is_worth_noting(run, metric, plain.value) &&
            (best.arm == NULL || merit(&pick) > merit(&best)))
            best = pick;
        if (pick.ratio.value < (goal == GOAL_SPEED ? 1 - STATS_TIE_MARGIN : MUCH_LESS) &&
            (nearest.arm == NULL || pick.ratio.high < nearest.ratio.high))
            nearest = pick;
    }
    if (best.arm != NULL && (goal != GOAL_END || adds_to(advice, run, &best)))
        add_pick(advice, best);
    const live_pick *known = &advice->unproven_saving;
    if (goal != GOAL_SPEED && best.arm == NULL && nearest.arm != NULL &&
        nearest.ratio.value <= (known->arm != NULL ? known->ratio.value : MUCH_LESS) &&
        is_worth_noting(run, metric, nearest.ratio.value))
        advice->unproven_saving = nearest;
    if (goal != GOAL_SPEED)
        return;
    advice->best_case = best_case;
    advice->unproven = best.arm == NULL ? nearest : (live_pick){0};
    advice->is_too_noisy = best.arm == NULL && best_case < 1 - STATS_TIE_MARGIN;
}

live_advice live_advise(const results_run *run) {
    size_t claims = 0;
    for (live_goal goal = 0; goal < GOAL_COUNT; goal++)
        for (guint i = 0; i < run->arms->len; i++)
            claims += is_contender(run, results_arm_at(run, i)->name, live_goal_metric(run, goal));
    live_advice advice = {.can_judge = claims > 0};
    for (live_goal goal = 0; goal < GOAL_COUNT; goal++)
        advise_on(&advice, run, goal, claims);
    return advice;
}

/* Adds the best arms by this metric that are not yet in, looking no further than the first `count`.
 */
static void add_best(GPtrArray *finalists, const results_run *run, const char *metric, guint count,
                     guint most) {
    g_autoptr(GPtrArray) passed = g_ptr_array_new();
    while (passed->len < count && finalists->len < most) {
        char *best = NULL;
        for (guint i = 1; i < run->arms->len; i++) {
            char *arm = results_arm_at(run, i)->name;
            double value = live_median(run, arm, metric);
            if (!isnan(value) && !g_ptr_array_find(passed, arm, NULL) &&
                (best == NULL || value < live_median(run, best, metric)))
                best = arm;
        }
        if (best == NULL)
            return;
        double ratio = live_ratio(run, best, metric).value;
        if (metric_unit_of(metric) == UNIT_BYTES &&
            !(ratio < 1 - STATS_TIE_MARGIN && is_worth_noting(run, metric, ratio)))
            return;
        g_ptr_array_add(passed, best);
        if (!g_ptr_array_find(finalists, best, NULL))
            g_ptr_array_add(finalists, best);
    }
}

GPtrArray *live_finalists(const results_run *first_round, guint most) {
    GPtrArray *finalists = g_ptr_array_new();
    guint for_memory = most - MIN(most, LEAST_FINALISTS_FOR_SPEED);
    for (guint count = 1; count <= FINALISTS_FOR_MEMORY; count++)
        for (live_goal goal = GOAL_COUNT - 1; goal > GOAL_SPEED; goal--)
            add_best(finalists, first_round, live_goal_metric(first_round, goal), count,
                     for_memory);
    add_best(finalists, first_round, METRIC_TIME, G_MAXUINT, most);
    return finalists;
}
