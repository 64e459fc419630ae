#include "live_advice.h"

#include <math.h>
#include <string.h>

/* Smaller savings are a few pages of code, and no reason to change anything. */
#define LEAST_SAVED_BYTES (1 << 20)

static const char *const goals[] = {METRIC_TIME, METRIC_PROCESS_PEAK};

static bool is_contender(const results_run *run, const char *arm) {
    return strcmp(arm, RESULTS_REFERENCE_ARM) != 0 &&
           live_ratio(run, arm, METRIC_TIME).count >= LIVE_LEAST_ROUNDS;
}

/* Bonferroni's correction, on a t interval of logarithms. */
static stats_estimate widen(stats_estimate ratio, size_t claims) {
    double tail = (1 - STATS_CONFIDENCE) / 2, degrees = (double)ratio.count - 1;
    double stretch =
        stats_t_quantile(1 - tail / (double)claims, degrees) / stats_t_quantile(1 - tail, degrees);
    ratio.low = ratio.value * pow(ratio.low / ratio.value, stretch);
    ratio.high = ratio.value * pow(ratio.high / ratio.value, stretch);
    return ratio;
}

static bool has_cost(const results_run *run, const char *arm) {
    const char *metrics[] = {METRIC_TIME, METRIC_WALL_TIME, METRIC_PROCESS_PEAK};
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        if (stats_judge_ratio(live_ratio(run, arm, metrics[i])) == STATS_HIGHER)
            return true;
    return false;
}

static bool wins(const results_run *run, const live_pick *pick) {
    double saved = (1 - pick->ratio.value) * live_median(run, RESULTS_REFERENCE_ARM, pick->metric);
    return stats_judge_ratio(pick->ratio) == STATS_LOWER &&
           (metric_unit_of(pick->metric) != UNIT_BYTES || saved >= LEAST_SAVED_BYTES);
}

/* A gain that costs nothing comes before a larger one that does. */
static bool is_better(const live_pick *pick, const live_pick *best) {
    if (best->arm == NULL || pick->has_cost != best->has_cost)
        return best->arm == NULL || !pick->has_cost;
    return pick->ratio.value < best->ratio.value;
}

static void add_pick(live_advice *advice, live_pick pick) {
    live_pick *picks = advice->picks;
    if (pick.arm == NULL || (advice->pick_count > 0 && picks[0].arm == pick.arm))
        return;
    picks[advice->pick_count++] = pick;
    if (is_better(&pick, &picks[0])) {
        picks[1] = picks[0];
        picks[0] = pick;
    }
}

static double best_case(const results_run *run) {
    double lowest = 1;
    for (guint i = 0; i < run->arms->len; i++)
        lowest = fmin(lowest, live_ratio(run, results_arm_at(run, i)->name, METRIC_TIME).low);
    return lowest;
}

live_advice live_advise(const results_run *run) {
    size_t claims = 0;
    for (guint i = 0; i < run->arms->len; i++)
        claims += is_contender(run, results_arm_at(run, i)->name) ? G_N_ELEMENTS(goals) : 0;
    live_advice advice = {.can_judge = claims > 0, .best_case = best_case(run)};
    for (size_t goal = 0; goal < G_N_ELEMENTS(goals); goal++) {
        live_pick best = {0}, nearest = {0};
        for (guint i = 0; i < run->arms->len; i++) {
            const char *arm = results_arm_at(run, i)->name;
            if (!is_contender(run, arm))
                continue;
            live_pick pick = {goals[goal], arm, widen(live_ratio(run, arm, goals[goal]), claims),
                              has_cost(run, arm)};
            if (wins(run, &pick) && is_better(&pick, &best))
                best = pick;
            if (pick.ratio.value < 1 - STATS_TIE_MARGIN &&
                (nearest.arm == NULL || pick.ratio.high < nearest.ratio.high))
                nearest = pick;
        }
        add_pick(&advice, best);
        if (best.arm == NULL && strcmp(goals[goal], METRIC_TIME) == 0)
            advice.unproven = nearest;
    }
    return advice;
}
