/* What is made of turns and rounds, on simulated machines whose truth is known. */
#include "budget.h"
#include "estimate.h"
#include "metric.h"
#include "unit.h"

#include <math.h>

static double normal(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * M_PI * g_rand_double(random));
}

static void levels_ignore_slow_stretches_and_spikes(void **state) {
    (void)state;
    const double truth[] = {10, 13, 20}, speed[] = {1, 1.7, 1, 1.7, 1.7, 1, 1.2, 1};
    double turns[3][8], levels[3];
    for (int arm_index = 0; arm_index < 3; arm_index++)
        for (int turn = 0; turn < 8; turn++)
            turns[arm_index][turn] = truth[arm_index] * speed[turn];
    turns[1][2] *= 9;
    turns[2][5] *= 4;
    stats_row_levels(&turns[0][0], 3, 8, levels);
    assert_float_equal(levels[1] / levels[0], 1.3, 0.002);
    assert_float_equal(levels[2] / levels[0], 2, 0.002);
    assert_true(levels[0] > 10 && levels[0] < 17);

    stats_row_levels((double[]){3, 5}, 2, 1, levels);
    assert_float_equal(levels[0], 3, 1e-6);
    assert_float_equal(levels[1], 5, 1e-6);
}

static void the_same_needs_a_narrow_interval(void **state) {
    (void)state;
    assert_int_equal(stats_judge_ratio((stats_estimate){1, 0.985, 1.015, 7}), STATS_SAME);
    assert_int_equal(stats_judge_ratio((stats_estimate){1, 0.97, 1.015, 7}), STATS_UNRESOLVED);
    assert_int_equal(stats_judge_ratio((stats_estimate){1.015, 1.005, 1.03, 7}), STATS_UNRESOLVED);
    assert_int_equal(stats_judge_ratio((stats_estimate){1.03, 1.01, 1.05, 7}), STATS_HIGHER);
}

/* From a table of Student's t with 10 degrees: 2.228 at 0.975, and 3.169 at 0.995. */
static void widens_for_many_comparisons(void **state) {
    (void)state;
    stats_estimate wide = stats_widen((stats_estimate){2, 2 / 1.1, 2 * 1.1, 11}, 11, 5);
    assert_float_equal(log(wide.high / 2) / log(1.1), 3.169 / 2.228, 0.001);
    assert_float_equal(wide.high * wide.low, 4, 1e-6);
}

static void resolution_follows_the_control(void **state) {
    (void)state;
    g_autoptr(results_run) run = results_run_new();
    results_row *row = results_add_row(run, "w", "pymalloc");
    for (guint round = 0; round < 4; round++)
        results_add_sample(row, METRIC_TIME, round, 10 + round);
    assert_true(isnan(estimate_resolution(run, NULL)));
    /* A twin that is steadily 5% off has a narrow interval, and still limits what can be told. */
    for (guint round = 0; round < 4; round++)
        results_add_sample(row, METRIC_CONTROL_TIME, round, 1.05 * (10 + round));
    assert_float_equal(estimate_resolution(run, NULL), 0.05, 1e-6);
}

enum { FIRST_ROUNDS = BUDGET_LEAST_ROUNDS, SPARE_S = 12 };

static void simulate(results_run *run, guint arms, guint from, guint to, double noise,
                     GRand *random) {
    for (guint round = from; round < to; round++) {
        double speed = 1 + g_rand_double(random);
        for (guint i = 0; i < arms; i++)
            results_add_sample(results_add_row(run, "w", (char[]){(char)('a' + i), '\0'}),
                               METRIC_TIME, round, speed * exp(noise * normal(random)));
    }
}

/* Identical arms, with noise of 0.5% to 5%, get as many rounds as the rule gives them. `rounds`
 * sums those of the quieter half of the trials, and of the noisier. */
static void check_coverage(guint arms, int trials, guint rounds[2]) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    job work = {.name = "w", .workload = &(workload_info){.own_process = true}};
    batch timed = {.kind = PASS_TIME, .jobs = (const job *[]){&work}, .job_count = 1};
    guint cells = 0, covered = 0;
    for (int trial = 0; trial < trials; trial++) {
        double noise = 0.005 * (1 + trial % 10);
        g_autoptr(results_run) run = results_run_new();
        contest one = {.subject = &timed, .rounds = FIRST_ROUNDS, .round_s = 1};
        const schedule order = {.contests = &one, .count = 1};
        simulate(run, arms, 0, FIRST_ROUNDS, noise, random);
        budget *shares = budget_new(&order, run);
        budget_share(shares, &order, FIRST_ROUNDS, SPARE_S);
        assert_in_range(one.rounds, FIRST_ROUNDS, FIRST_ROUNDS + SPARE_S);
        simulate(run, arms, FIRST_ROUNDS, one.rounds, noise, random);
        rounds[trial % 10 >= 5] += one.rounds;
        for (guint i = 1; i < arms; i++, cells++) {
            stats_estimate ratio =
                estimate_ratio(results_row_at(run, i), results_row_at(run, 0), METRIC_TIME);
            covered += ratio.low <= 1 && ratio.high >= 1;
        }
        /* The machine has slowed down, so the rounds that were added go again. */
        budget_share(shares, &order, FIRST_ROUNDS, 0);
        assert_int_equal(one.rounds, FIRST_ROUNDS);
        budget_free(shares);
    }
    assert_in_range(1000 * covered / cells, 935, 965);
}

static void extra_rounds_keep_the_coverage(void **state) {
    (void)state;
    guint many[2] = {0}, few[2] = {0};
    check_coverage(12, 400, many);
    assert_true(many[1] > 1.5 * many[0]);
    /* A lone cell gets more rounds too, but its own luck has no say. */
    check_coverage(2, 2000, few);
    assert_int_equal(few[0], few[1]);
    assert_true(few[0] > 1000 * FIRST_ROUNDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_ignore_slow_stretches_and_spikes),
        cmocka_unit_test(the_same_needs_a_narrow_interval),
        cmocka_unit_test(widens_for_many_comparisons),
        cmocka_unit_test(resolution_follows_the_control),
        cmocka_unit_test(extra_rounds_keep_the_coverage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
