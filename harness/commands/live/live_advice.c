#include "live_advice.h"

#include "prediction.h"

/* Smaller savings are a few pages of code, and no reason to change anything. */
#define LEAST_SAVED_BYTES (1 << 20)
/* A further choice must leave at most this much of what the earlier ones do. */
#define CLEARLY_LESS 0.9
/* A saving this large is named even when the rounds cannot prove it. */
#define MUCH_LESS 0.8

const char *live_goal_metric(const results_run *run, live_goal goal) {
    const char *metrics[] = {[GOAL_SPEED] = live_cpu_metric(run),
                             [GOAL_WALL] = live_wall_metric(run),
                             [GOAL_PEAK] = live_peak_metric(run),
                             [GOAL_HELD] = METRIC_TREE_MEAN_PSS,
                             [GOAL_END] = METRIC_TREE_END_PSS};
    return metrics[goal];
}

static bool moves_bytes(const results_run *run, const char *arm, const char *metric, double least) {
    double change = fabs(1 - live_ratio(run, arm, metric).value);
    return change >= least && change * live_usual(run, metric) >= LEAST_SAVED_BYTES;
}

/* The collector's settings move a program's mean just by shortening its start or its shutdown. */
bool live_is_worth_noting(const results_run *run, const char *arm, const char *metric) {
    if (g_str_equal(metric, METRIC_TREE_MEAN_PSS) && !live_is_server(run) &&
        live_fact(run, arm, "python") != NULL &&
        !moves_bytes(run, arm, METRIC_TREE_PEAK_PSS, STATS_TIE_MARGIN))
        return false;
    return metric_unit_of(metric) != UNIT_BYTES || moves_bytes(run, arm, metric, 0);
}

static bool is_judged(const results_run *run, const char *arm, live_goal goal) {
    if (g_str_equal(arm, live_default(run)) || live_fact(run, arm, "not_advised") != NULL)
        return false;
    g_autoptr(GArray) pairs =
        estimate_pairs(live_row(run, arm), live_row(run, live_default(run)),
                       live_compared_metric(run, live_goal_metric(run, goal)));
    return pairs->len >= LIVE_LEAST_ROUNDS;
}

/* An interval errs towards a false gain 2.5% of the time. CPU time is the noisiest goal, so its
 * claims share one such risk, and those of all other goals another. */
static size_t count_claims(const results_run *run, live_goal claimed) {
    size_t claims = 0;
    for (live_goal goal = 0; goal < GOAL_COUNT; goal++)
        for (guint i = 0; (goal == GOAL_SPEED) == (claimed == GOAL_SPEED) && i < run->arms->len;
             i++)
            claims += is_judged(run, results_arm_at(run, i)->name, goal);
    return claims;
}

stats_estimate live_judged_ratio(const results_run *run, const char *arm, live_goal goal) {
    stats_estimate plain = live_ratio(run, arm, live_goal_metric(run, goal));
    if (stats_judge_ratio(plain) == STATS_HIGHER)
        return plain;
    if (plain.count < LIVE_LEAST_ROUNDS)
        return (stats_estimate){plain.value, NAN, NAN, plain.count};
    return stats_widen(plain, plain.count, MAX(count_claims(run, goal), 1));
}

bool live_gains(const results_run *run, const char *arm, live_goal goal) {
    return is_judged(run, arm, goal) &&
           stats_judge_ratio(live_judged_ratio(run, arm, goal)) == STATS_LOWER &&
           live_is_worth_noting(run, arm, live_goal_metric(run, goal));
}

bool live_costs(const results_run *run, const char *arm, live_goal goal) {
    const char *metric = live_goal_metric(run, goal);
    stats_estimate ratio = live_ratio(run, arm, metric);
    /* Other work on the machine moves wall time, and with it the mean, by more than that. */
    double large = goal == GOAL_WALL || goal == GOAL_HELD ? 1 / MUCH_LESS : LIVE_LARGE_COST;
    return (stats_judge_ratio(ratio) == STATS_HIGHER || ratio.value > large) &&
           live_is_worth_noting(run, arm, metric);
}

static bool has_cost(const results_run *run, const char *arm) {
    for (live_goal goal = 0; goal < GOAL_COUNT; goal++)
        if (live_costs(run, arm, goal))
            return true;
    return false;
}

/* Limits are set by the peak, wall time mostly follows CPU time, and the end is one moment. */
double live_weigh(live_goal goal, double ratio) {
    static const double weights[] = {
        [GOAL_SPEED] = 1, [GOAL_WALL] = 0.5, [GOAL_PEAK] = 1, [GOAL_HELD] = 0.8, [GOAL_END] = 0.3};
    return weights[goal] * fabs(1 - ratio);
}

static bool is_time(live_goal goal) {
    return goal <= GOAL_WALL;
}

static bool adds_to(const live_advice *advice, const results_run *run, const live_choice *new) {
    const char *metric = live_goal_metric(run, new->goal);
    double least = 1;
    bool is_served = false;
    for (guint i = 0; i < advice->choice_count; i++) {
        const live_choice *old = &advice->choices[i];
        if (old->arm == new->arm)
            return false;
        double ratio = live_ratio(run, old->arm, metric).value;
        least = fmin(least, ratio);
        is_served |=
            is_time(old->goal) == is_time(new->goal) || live_gains(run, old->arm, new->goal);
    }
    double needed = is_served ? (new->goal == GOAL_END ? MUCH_LESS : CLEARLY_LESS) * least
                    : new->has_cost && advice->choice_count > 0 ? 1 - PREDICTION_CLOSE_GAP
                                                                : 1;
    return new->ratio <= needed;
}

typedef bool (*choice_filter)(const results_run *run, const live_choice *each);

static bool is_free_gain(const results_run *run, const live_choice *each) {
    return !each->has_cost && live_gains(run, each->arm, each->goal);
}

static bool is_priced_gain(const results_run *run, const live_choice *each) {
    return each->has_cost && live_gains(run, each->arm, each->goal);
}

static bool is_unproven_gain(const results_run *run, const live_choice *each) {
    const char *metric = live_goal_metric(run, each->goal);
    bool looks_real = each->ratio <= MUCH_LESS ||
                      (each->goal == GOAL_SPEED && each->ratio <= 1 - PREDICTION_CLOSE_GAP &&
                       stats_judge_ratio(live_ratio(run, each->arm, metric)) == STATS_LOWER);
    return looks_real && !live_gains(run, each->arm, each->goal) &&
           live_is_worth_noting(run, each->arm, metric);
}

/* Its arm is NULL if there is none. */
static live_choice find_best(const live_advice *advice, const results_run *run,
                             choice_filter passes) {
    live_choice best = {0};
    for (guint i = 0; i < run->arms->len; i++) {
        for (live_goal goal = 0; goal < GOAL_COUNT; goal++) {
            const char *arm = results_arm_at(run, i)->name;
            live_choice each = {arm, goal, live_ratio(run, arm, live_goal_metric(run, goal)).value,
                                false};
            if (!(each.ratio < 1 - STATS_TIE_MARGIN) || !is_judged(run, arm, goal))
                continue;
            each.has_cost = has_cost(run, arm);
            if (passes(run, &each) && adds_to(advice, run, &each) &&
                (best.arm == NULL ||
                 live_weigh(goal, each.ratio) > live_weigh(best.goal, best.ratio)))
                best = each;
        }
    }
    return best;
}

static void choose(live_advice *advice, const results_run *run, choice_filter passes, guint until) {
    for (live_choice best;
         advice->choice_count < until && (best = find_best(advice, run, passes)).arm != NULL;)
        advice->choices[advice->choice_count++] = best;
}

static double find_hidden_saving(const results_run *run) {
    double most = 0;
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (live_gains(run, arm, GOAL_SPEED))
            return 0;
        if (is_judged(run, arm, GOAL_SPEED))
            most = fmax(most, 1 - live_ratio(run, arm, live_cpu_metric(run)).low);
    }
    return most >= PREDICTION_CLOSE_GAP ? most : 0;
}

static bool is_partial(const results_run *run) {
    json_object *facts = live_program_facts(run);
    json_object *own = json_member(facts, "own_memory", json_type_array);
    for (size_t i = 0; i < json_length(own); i++)
        if (!json_member_flag(json_object_array_get_idx(own, i), "is_reached"))
            return true;
    return !live_has_metric(run, live_peak_metric(run)) ||
           json_member_number(facts, "untried_arms") > 0;
}

live_advice live_advise(const results_run *run) {
    live_advice advice = {.can_judge =
                              count_claims(run, GOAL_SPEED) + count_claims(run, GOAL_PEAK) > 0,
                          .hidden_saving = find_hidden_saving(run),
                          .is_partial = is_partial(run)};
    choose(&advice, run, is_free_gain, LIVE_MOST_CHOICES - 1);
    choose(&advice, run, is_priced_gain, LIVE_MOST_CHOICES);
    advice.unresolved = find_best(&advice, run, is_unproven_gain);
    bool is_settled = advice.can_judge && !advice.is_partial && advice.unresolved.arm == NULL;
    advice.verdict = advice.choice_count > 0 ? LIVE_CHANGE : is_settled ? LIVE_KEEP : LIVE_UNKNOWN;
    return advice;
}
