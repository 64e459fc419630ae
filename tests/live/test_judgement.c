/* The recommendation and the accuracy figures, on made-up samples whose answer is known. */
#include "live_accuracy.h"
#include "live_advice.h"
#include "live_screening.h"
#include "unit.h"

#include <math.h>

#define MIB 1048576.0
#define DEFAULT RESULTS_REFERENCE_ARM

static double normal(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

/* Without `random`, every round is the same. */
static void add_arm(results_run *run, const char *arm, guint rounds, double seconds, double mib,
                    GRand *random) {
    results_row *row = results_add_row(run, LIVE_WORKLOAD, arm);
    for (guint round = 0; round < rounds; round++) {
        double ns = 1e9 * seconds * (random != NULL ? exp(0.1 * normal(random)) : 1);
        double bytes = MIB * mib * (random != NULL ? exp(0.1 * normal(random)) : 1);
        results_add_sample(row, METRIC_TIME, round, ns);
        results_add_sample(row, METRIC_WALL_TIME, round, ns);
        results_add_sample(row, METRIC_TREE_PEAK_PSS, round, bytes);
    }
}

static results_run *run_with_default(double mib) {
    results_run *run = results_run_new();
    add_arm(run, DEFAULT, 5, 1, mib, NULL);
    return run;
}

static void equal_arms_rarely_give_a_winner(void **state) {
    (void)state;
    enum { TRIALS = 200, ARMS = 10, ROUNDS = 7 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int winners = 0, naive_winners = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(results_run) run = results_run_new();
        add_arm(run, DEFAULT, ROUNDS, 1, 100, random);
        bool naive = false;
        for (int i = 0; i < ARMS; i++) {
            char arm[] = {(char)('a' + i), '\0'};
            add_arm(run, arm, ROUNDS, 1, 100, random);
            naive |= live_ratio(run, arm, METRIC_TIME).high < 1 ||
                     live_ratio(run, arm, METRIC_TREE_PEAK_PSS).high < 1;
        }
        naive_winners += naive;
        winners += live_advise(run).choice_count > 0;
    }
    assert_in_range(winners, 0, TRIALS / 20);
    assert_in_range(naive_winners, TRIALS / 5, TRIALS);
}

static void a_real_gain_shows_through_noise(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(results_run) run = results_run_new();
    add_arm(run, DEFAULT, 30, 1, 100, random);
    add_arm(run, "same", 30, 1, 100, random);
    add_arm(run, "fast", 30, 0.8, 100, random);
    live_advice advice = live_advise(run);
    assert_int_equal(advice.choice_count, 1);
    assert_string_equal(advice.choices[0].arm, "fast");
    assert_true(live_judged_ratio(run, "fast", GOAL_SPEED).high >
                live_ratio(run, "fast", METRIC_TIME).high);
}

static void free_gains_come_first_and_then_the_best_at_a_price(void **state) {
    (void)state;
    g_autoptr(results_run) run = run_with_default(100);
    add_arm(run, "fast", 5, 0.9, 100, NULL);
    add_arm(run, "smallest and slow", 5, 1.5, 50, NULL);
    add_arm(run, "small", 5, 1, 75, NULL);
    live_advice advice = live_advise(run);
    assert_int_equal(advice.choice_count, 3);
    assert_string_equal(advice.choices[0].arm, "small");
    assert_string_equal(advice.choices[1].arm, "fast");
    assert_false(advice.choices[1].has_cost);
    assert_string_equal(advice.choices[2].arm, "smallest and slow");
    assert_true(advice.choices[2].has_cost);

    add_arm(run, "nearly as small", 5, 1, 52, NULL);
    advice = live_advise(run);
    assert_string_equal(advice.choices[0].arm, "nearly as small");
    assert_int_equal(advice.choice_count, 2);
}

static void add_held(results_run *run, const char *arm, guint rounds, double mib) {
    for (guint round = 0; round < rounds; round++)
        results_add_sample(live_row(run, arm), METRIC_TREE_MEAN_PSS, round, MIB * mib);
}

static void an_arm_that_only_holds_less_is_advised(void **state) {
    (void)state;
    g_autoptr(results_run) run = run_with_default(100);
    add_held(run, DEFAULT, 5, 100);
    add_arm(run, "gives back", 5, 1, 100, NULL);
    add_held(run, "gives back", 5, 12);
    live_advice advice = live_advise(run);
    assert_int_equal(advice.choice_count, 1);
    assert_int_equal(advice.choices[0].goal, GOAL_HELD);
    assert_float_equal(advice.choices[0].ratio, 0.12, 1e-6);

    add_arm(run, "gives back late", 5, 1, 100, NULL);
    const char *arms[] = {DEFAULT, "gives back", "gives back late"};
    for (guint i = 0; i < 15; i++)
        results_add_sample(live_row(run, arms[i % 3]), METRIC_TREE_END_PSS, i / 3,
                           MIB * (100 - 40 * (i % 3)));
    advice = live_advise(run);
    assert_int_equal(advice.choice_count, 2);
    assert_string_equal(advice.choices[1].arm, "gives back late");
}

/* The page faults of `purges` betray a cost that its one run was lucky to hide. */
static void screening_keeps_a_free_saving_behind_larger_ones(void **state) {
    (void)state;
    const struct {
        const char *arm;
        double seconds, peak_mib, faults;
    } arms[] = {{DEFAULT, 1, 200, 1e4},     {"smallest", 1.7, 100, 4e5}, {"purges", 1.05, 110, 3e5},
                {"slow", 1.5, 120, 1e4},    {"free", 1.05, 150, 1e4},    {"same", 1, 200, 1e4},
                {"fastest", 0.95, 200, 1e4}};
    g_autoptr(results_run) run = results_run_new();
    for (size_t i = 0; i < G_N_ELEMENTS(arms); i++) {
        add_arm(run, arms[i].arm, 1, arms[i].seconds, arms[i].peak_mib, NULL);
        results_add_sample(live_row(run, arms[i].arm), METRIC_MINOR_FAULTS, 0, arms[i].faults);
    }
    g_autoptr(GPtrArray) finalists = live_finalists(run, LIVE_MOST_FINALISTS);
    g_ptr_array_add(finalists, NULL);
    g_autofree char *names = g_strjoinv(",", (char **)finalists->pdata);
    assert_string_equal(names, "free,smallest,fastest");
}

static void add_times(results_run *run, const char *arm, const double seconds[3]) {
    for (guint round = 0; round < 3; round++)
        results_add_sample(results_add_row(run, LIVE_WORKLOAD, arm), METRIC_TIME, round,
                           1e9 * seconds[round]);
}

static void the_table_shows_no_gain_that_advice_denies(void **state) {
    (void)state;
    g_autoptr(results_run) run = run_with_default(100);
    add_times(run, "nearly", (double[]){0.87, 0.9, 0.93});
    for (const char *const *arm = (const char *[]){"a", "b", "c", NULL}; *arm != NULL; arm++)
        add_arm(run, *arm, 3, 1, 100, NULL);
    assert_int_equal(stats_judge_ratio(live_ratio(run, "nearly", METRIC_TIME)), STATS_LOWER);
    assert_int_equal(stats_judge_ratio(live_judged_ratio(run, "nearly", GOAL_SPEED)),
                     STATS_UNRESOLVED);
    assert_int_equal(live_advise(run).verdict, LIVE_UNKNOWN);
    assert_string_equal(live_advise(run).unresolved.arm, "nearly");
}

static void a_large_cost_that_is_unproven_is_still_a_price(void **state) {
    (void)state;
    g_autoptr(results_run) run = run_with_default(100);
    add_times(run, "small", (double[]){0.9, 1.3, 1.9});
    for (guint round = 0; round < 3; round++)
        results_add_sample(live_row(run, "small"), METRIC_TREE_PEAK_PSS, round, 50 * MIB);
    assert_true(live_advise(run).choices[0].has_cost);
}

static void unread_memory_is_no_reason_to_keep_the_default(void **state) {
    (void)state;
    g_autoptr(results_run) run = results_run_new();
    add_times(run, DEFAULT, (double[]){1, 1, 1});
    add_times(run, "same", (double[]){1, 1, 1});
    assert_true(live_advise(run).can_judge);
    assert_int_equal(live_advise(run).verdict, LIVE_UNKNOWN);
}

static void only_noise_asks_for_sharper_timing(void **state) {
    (void)state;
    g_autoptr(results_run) run = run_with_default(100);
    add_arm(run, "same", 5, 1, 100, NULL);
    assert_true(live_advise(run).hidden_saving == 0);
    for (guint round = 0; round < 4; round++)
        results_add_sample(results_add_row(run, LIVE_WORKLOAD, "noisy"), METRIC_TIME, round,
                           round % 2 == 0 ? 0.8e9 : 1.2e9);
    assert_true(live_advise(run).hidden_saving > 0.1);
}

static void a_large_saving_that_is_unproven_is_still_named(void **state) {
    (void)state;
    g_autoptr(results_run) run = run_with_default(100);
    for (guint round = 0; round < 3; round++)
        results_add_sample(results_add_row(run, LIVE_WORKLOAD, "half"), METRIC_TREE_PEAK_PSS, round,
                           MIB * (35 + 15 * round));
    assert_int_equal(live_advise(run).choice_count, 0);
    assert_string_equal(live_advise(run).unresolved.arm, "half");
}

static void trifles_and_failed_arms_do_not_win(void **state) {
    (void)state;
    g_autoptr(results_run) run = run_with_default(10);
    add_arm(run, "1% and half a MiB", 5, 0.99, 9.5, NULL);
    add_arm(run, "crashed", 5, 0.5, 5, NULL);
    results_set_text(&live_row(run, "crashed")->error, "it crashed");
    live_advice advice = live_advise(run);
    assert_true(advice.can_judge);
    assert_int_equal(advice.choice_count, 0);
}

static void two_rounds_decide_nothing(void **state) {
    (void)state;
    g_autoptr(results_run) run = run_with_default(100);
    add_arm(run, "fast", 2, 0.5, 50, NULL);
    assert_false(live_advise(run).can_judge);
    assert_int_equal(live_advise(run).choice_count, 0);
}

/* Ten million events, so 10 ns each is a tenth of the default's second. */
static results_row *add_replay(results_run *run, const char *arm, double ns_per_event) {
    results_row *row = results_add_row(run, "trace/app", arm);
    results_add_workload(run, "trace/app")->replays_trace = true;
    row->operations = 10000000;
    results_add_sample(row, METRIC_TIME, 0, ns_per_event);
    return row;
}

static void predictions_are_held_against_the_real_runs(void **state) {
    (void)state;
    g_autoptr(results_run) run = run_with_default(100);
    results_add_sample(add_replay(run, DEFAULT, 20), METRIC_PEAK_RSS, 0, 88 * MIB);
    for (guint round = 0; round < 3; round++)
        results_add_sample(live_row(run, DEFAULT), METRIC_PEAK_RSS, round, (79 + round) * MIB);
    live_prediction peak = live_predict(run, DEFAULT, METRIC_PEAK_RSS);
    assert_float_equal(peak.error, 0.1, 1e-6);
    assert_float_equal(peak.real_min / MIB, 79, 1e-6);
    assert_float_equal(peak.real_max / MIB, 81, 1e-6);
    assert_float_equal(live_explained_share(run), 0.88, 1e-6);

    const struct {
        const char *arm;
        double seconds, ns_per_event, predicted;
        live_gap_verdict verdict;
    } cases[] = {{"slow", 1.3, 30, 1.1, GAP_CORRECT},
                 {"misjudged", 1.2, 15, 0.95, GAP_WRONG},
                 {"close", 1.04, 10, 0.9, GAP_TOO_CLOSE}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        add_arm(run, cases[i].arm, 5, cases[i].seconds, 100, NULL);
        add_replay(run, cases[i].arm, cases[i].ns_per_event);
        live_gap gap = live_predict_gap(run, cases[i].arm, DEFAULT);
        assert_float_equal(gap.predicted, cases[i].predicted, 1e-6);
        assert_int_equal(gap.verdict, cases[i].verdict);
    }
    add_arm(run, "not replayed", 5, 2, 100, NULL);
    g_auto(live_ordering) ordering = live_order(run);
    assert_int_equal(ordering.gaps->len, 6);
    assert_int_equal(ordering.verdicts[GAP_CORRECT], 4);

    add_arm(run, "one round", 1, 2, 100, NULL);
    add_replay(run, "one round", 30);
    assert_int_equal(live_predict_gap(run, "one round", DEFAULT).verdict, GAP_IN_NOISE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_arms_rarely_give_a_winner),
        cmocka_unit_test(a_real_gain_shows_through_noise),
        cmocka_unit_test(free_gains_come_first_and_then_the_best_at_a_price),
        cmocka_unit_test(an_arm_that_only_holds_less_is_advised),
        cmocka_unit_test(screening_keeps_a_free_saving_behind_larger_ones),
        cmocka_unit_test(the_table_shows_no_gain_that_advice_denies),
        cmocka_unit_test(a_large_cost_that_is_unproven_is_still_a_price),
        cmocka_unit_test(unread_memory_is_no_reason_to_keep_the_default),
        cmocka_unit_test(only_noise_asks_for_sharper_timing),
        cmocka_unit_test(a_large_saving_that_is_unproven_is_still_named),
        cmocka_unit_test(trifles_and_failed_arms_do_not_win),
        cmocka_unit_test(two_rounds_decide_nothing),
        cmocka_unit_test(predictions_are_held_against_the_real_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
