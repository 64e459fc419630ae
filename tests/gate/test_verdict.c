/* The statistics and the rule behind a verdict. */
#include "gate_thresholds.h"
#include "gate_verdict.h"
#include "unit.h"

#include <math.h>

#define assert_near(actual, wanted) assert_true(fabs((actual) - (wanted)) < 1e-7)

static const double before[] = {10.2, 9.8,  10.1, 10.4, 9.9,   10.0,
                                15.7, 10.3, 9.7,  10.6, 10.05, 9.95};
static const double after[] = {11.1, 11.4, 10.9, 11.8, 11.0, 11.3, 7.2, 11.6, 11.2};

/* From SciPy 1.18: ttest_ind(after, before, equal_var=False, trim=0.2).confidence_interval(). */
static void many_samples_match_yuens_test(void **state) {
    (void)state;
    shift change = shift_between(shift_of_samples(before, 12), shift_of_samples(after, 9));
    assert_near(change.degrees, 11.67570616087477);
    assert_near(change.value - shift_margin(change, GATE_TAIL), 0.7737494552500351);
    assert_near(change.value + shift_margin(change, GATE_TAIL), 1.4298219733213906);
}

/* The same, on the first five and four, with trim=0. */
static void few_samples_match_welchs_test(void **state) {
    (void)state;
    shift change = shift_between(shift_of_samples(before, 5), shift_of_samples(after, 4));
    assert_near(change.degrees, 4.735557426024107);
    assert_near(change.value - shift_margin(change, GATE_TAIL), 0.6369716049082613);
    assert_near(change.value + shift_margin(change, GATE_TAIL), 1.80302839509174);
}

static shift noisy(double value, double error) {
    return (shift){.value = value, .error = error, .degrees = 10, .count = 11};
}

static verdict judged(shift change, unsigned rows) {
    return gate_decide(change, NULL, 10, rows, 1).verdict;
}

static void a_verdict_needs_both_size_and_certainty(void **state) {
    (void)state;
    assert_int_equal(judged(noisy(20, 1), 1), VERDICT_REGRESSED);
    assert_int_equal(judged(noisy(-20, 1), 1), VERDICT_IMPROVED);
    assert_int_equal(judged(noisy(5, 1), 1), VERDICT_UNCHANGED);
    assert_int_equal(judged(noisy(9, 1), 1), VERDICT_UNRESOLVED);
    assert_int_equal(judged(noisy(20, 10), 1), VERDICT_UNRESOLVED);
    assert_int_equal(judged(noisy(0, 10), 1), VERDICT_UNRESOLVED);
    assert_int_equal(judged(noisy(-20, 10), 1), VERDICT_UNRESOLVED);
    assert_int_equal(judged(noisy(20, 0), 1), VERDICT_REGRESSED);
}

static void more_rows_demand_more_of_each(void **state) {
    (void)state;
    assert_int_equal(judged(noisy(20, 5), 1), VERDICT_REGRESSED);
    assert_int_equal(judged(noisy(20, 5), 100), VERDICT_UNRESOLVED);
}

static void an_interval_wholly_past_the_threshold_has_regressed(void **state) {
    (void)state;
    assert_int_equal(judged(noisy(10 + 50 * 2.23, 50), 1000), VERDICT_REGRESSED);
    assert_int_equal(judged(noisy(10 + 50 * 2.22, 50), 1000), VERDICT_UNRESOLVED);
}

static void the_detectable_change_is_where_the_verdict_turns(void **state) {
    (void)state;
    double detectable = gate_decide(noisy(0, 5), NULL, 10, 1, 1).detectable;
    /* Half the limit, and t(0.975, 10) = 2.228138852 standard errors. */
    assert_near(detectable, 5 + 5 * 2.228138852);
    assert_int_equal(judged(noisy(detectable + 0.01, 5), 1), VERDICT_REGRESSED);
    assert_int_equal(judged(noisy(detectable - 0.01, 5), 1), VERDICT_UNRESOLVED);
}

static void two_samples_are_too_few(void **state) {
    (void)state;
    shift change = shift_of_samples((double[]){50, 50}, 2);
    assert_int_equal(judged(change, 1), VERDICT_UNRESOLVED);
    assert_true(isnan(gate_decide(change, NULL, 10, 1, 1).detectable));
}

static void a_failed_control_clouds_all_but_large_changes(void **state) {
    (void)state;
    shift biased = noisy(-8, 1), merely_noisy = noisy(8, 6);
    assert_int_equal(gate_decide(noisy(15, 1), &biased, 10, 1, 1).verdict, VERDICT_UNRESOLVED);
    assert_int_equal(gate_decide(noisy(0, 1), &biased, 10, 1, 1).verdict, VERDICT_UNRESOLVED);
    assert_int_equal(gate_decide(noisy(50, 1), &biased, 10, 1, 1).verdict, VERDICT_REGRESSED);
    assert_int_equal(gate_decide(noisy(20, 1), &merely_noisy, 10, 1, 1).verdict, VERDICT_REGRESSED);
    /* The change is taken to be no steadier than the control. */
    assert_false(gate_decide(noisy(15, 1), &merely_noisy, 10, 1, 1).is_sure);
    assert_int_equal(gate_decide(noisy(11, 1), &merely_noisy, 10, 1, 1).verdict,
                     VERDICT_UNRESOLVED);
}

static void a_count_that_differs_by_one_has_changed(void **state) {
    (void)state;
    shift old = shift_of_range((double[]){1e12}, 1), new = shift_of_range((double[]){1e12 + 1}, 1);
    assert_int_equal(gate_decide(shift_between(old, new), NULL, 0, 1, 1).verdict,
                     VERDICT_REGRESSED);
    assert_int_equal(gate_decide(shift_between(old, old), NULL, 0, 1, 1).verdict,
                     VERDICT_UNCHANGED);
}

static void the_last_matching_threshold_wins(void **state) {
    (void)state;
    const char *specs[] = {"time=5", "time:heap/*,set=12.5%", "rss:ns::f<a=1>=off", NULL};
    g_autoptr(gate_thresholds) thresholds = gate_thresholds_parse(specs, NULL);
    const gate_metric *time = gate_metric_named(thresholds, "time", false);
    const gate_metric *peak = gate_metric_named(thresholds, "peak_rss", false);
    assert_near(gate_threshold(thresholds, time, "create/int"), 0.05);
    assert_near(gate_threshold(thresholds, time, "heap/live"), 0.125);
    assert_near(gate_threshold(thresholds, time, "set/add/1e3"), 0.125);
    const gate_metric *wall = gate_metric_named(thresholds, "wall_time", false);
    assert_near(gate_threshold(thresholds, wall, "create/int"), 0.10);
    assert_near(gate_threshold(thresholds, wall, "heap/live"), 0.125);
    assert_near(gate_threshold(thresholds, peak, "heap/live"), 0.03);
    assert_true(isnan(gate_threshold(thresholds, peak, "ns::f<a=1>")));
}

static void bad_thresholds_are_refused(void **state) {
    (void)state;
    const char *bad[] = {"time",    "time=",      "time=-1",   "time=1,5",   "time=nan",
                         "speed=1", "checksum=1", "rate=5:up", "rate=:lower"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(gate_thresholds_parse((const char *[]){bad[i], NULL}, &error));
        assert_true(g_str_has_prefix(error->message, "--threshold"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_samples_match_yuens_test),
        cmocka_unit_test(few_samples_match_welchs_test),
        cmocka_unit_test(a_verdict_needs_both_size_and_certainty),
        cmocka_unit_test(more_rows_demand_more_of_each),
        cmocka_unit_test(an_interval_wholly_past_the_threshold_has_regressed),
        cmocka_unit_test(the_detectable_change_is_where_the_verdict_turns),
        cmocka_unit_test(two_samples_are_too_few),
        cmocka_unit_test(a_failed_control_clouds_all_but_large_changes),
        cmocka_unit_test(a_count_that_differs_by_one_has_changed),
        cmocka_unit_test(the_last_matching_threshold_wins),
        cmocka_unit_test(bad_thresholds_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
