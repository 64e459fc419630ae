/* Every expected value comes from SciPy 1.18.1, by the call named beside it. */
#include "unit.h"

#include "estimate.h"

#include <math.h>

enum { ROUNDS = 7 };
static const double a[ROUNDS] = {10.2, 9.7, 11.4, 10.9, 15.3, 10.1, 9.9};
static const double b[ROUNDS] = {8.1, 8.4, 9.0, 8.8, 9.3, 7.9, 8.6};
static const double c[ROUNDS] = {3, 3.3, 2.9, 3.1, 4, 3.2, 3.0};
static const double d[ROUNDS] = {3.1, 3.2, 3.3, 3, 3.4, 3.5, 2.8};

#define assert_near(actual, wanted) assert_true(fabs((actual) / (wanted)-1) < 1e-7)

static void assert_estimate(stats_estimate estimate, double value, double low, double high) {
    assert_near(estimate.value, value);
    assert_near(estimate.low, low);
    assert_near(estimate.high, high);
}

/* t.ppf and t.cdf */
static void students_t(void **state) {
    (void)state;
    assert_near(stats_t_quantile(0.975, 1), 12.706204736174694);
    assert_near(stats_t_quantile(0.975, 2), 4.302652729749462);
    assert_near(stats_t_quantile(0.995, 11.5), 3.0788778668020576);
    assert_near(stats_t_quantile(0.99999, 11), 7.097355559150562);
    assert_near(stats_t_quantile(0.025, 300), -1.967903011261087);
}

/* std, quantile, gmean and ttest_1samp */
static void one_sample(void **state) {
    (void)state;
    assert_near(stats_deviation(a, ROUNDS), 1.9567952419830799);
    assert_near(stats_quantile(a, ROUNDS, 0.9), 12.96);
    assert_near(stats_geometric_mean(a, ROUNDS), 10.944427189647834);
    assert_estimate(stats_mean_estimate(a, ROUNDS, 0.95), 11.071428571428571, 9.261694811551541,
                    12.881162331305601);
    assert_true(isnan(stats_mean_estimate(a, 1, 0.95).low));
}

/* quantile_test, on the numbers from 1 to the count */
static void medians(void **state) {
    (void)state;
    double values[40];
    for (int i = 0; i < 40; i++)
        values[i] = i + 1;
    assert_estimate(stats_median_estimate(values, 6), 3.5, 1, 6);
    assert_estimate(stats_median_estimate(values, 9), 5, 2, 8);
    assert_estimate(stats_median_estimate(values, 15), 8, 4, 12);
    assert_estimate(stats_median_estimate(values, 40), 20.5, 14, 27);
}

static void add_row(results_run *run, const char *workload, const char *arm, const double *times,
                    bool backwards) {
    for (unsigned i = 0; i < ROUNDS; i++) {
        unsigned round = backwards ? ROUNDS - 1 - i : i;
        results_add_sample(results_add_row(run, workload, arm), "t", round, times[round]);
    }
}

/* ttest_rel on the logarithms, and ttest_1samp on each round's mean of them */
static void ratios_pair_by_round(void **state) {
    (void)state;
    g_autoptr(results_run) run = results_run_new();
    add_row(run, "one", "new", a, true);
    add_row(run, "one", "old", b, false);
    add_row(run, "two", "new", c, false);
    add_row(run, "two", "old", d, true);
    assert_estimate(estimate_ratio(results_find_row(run, "one", "new"),
                                   results_find_row(run, "one", "old"), "t"),
                    1.2765451573, 1.14255913, 1.42624351);
    g_autoptr(GPtrArray) both = g_ptr_array_new();
    g_ptr_array_add(both, "one");
    g_ptr_array_add(both, "two");
    assert_estimate(estimate_mean_ratio(run, both, "new", "old", "t"), 1.1333557492, 1.0399334,
                    1.23517069);
}

static void ties(void **state) {
    (void)state;
    assert_int_equal(stats_judge_ratio((stats_estimate){1.2, 0.99, 1.4, 7}), STATS_UNRESOLVED);
    assert_int_equal(stats_judge_ratio((stats_estimate){1.01, 1.005, 1.015, 7}), STATS_SAME);
    assert_int_equal(stats_judge_ratio((stats_estimate){1.2, 1.01, 1.4, 7}), STATS_HIGHER);
    assert_int_equal(stats_judge_ratio((stats_estimate){0.8, 0.7, 0.9, 7}), STATS_LOWER);
    assert_int_equal(stats_judge_ratio((stats_estimate){0.5, NAN, NAN, 1}), STATS_UNKNOWN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(students_t), cmocka_unit_test(one_sample),
        cmocka_unit_test(medians),    cmocka_unit_test(ratios_pair_by_round),
        cmocka_unit_test(ties),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
