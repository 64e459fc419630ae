/* Verdicts on whole runs, made up so that the truth is known. */
#include "compare.h"
#include "metric.h"
#include "unit.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 8, KIB = 1 << 10, MIB = 1 << 20 };

typedef struct {
    results_run *old, *new, *control;
    gate_thresholds *thresholds;
    compare_options options;
    comparison *verdicts;
} fixture;

static int set_up(void **state) {
    fixture *f = *state = g_new(fixture, 1);
    *f =
        (fixture){.old = results_run_new(), .new = results_run_new(), .control = results_run_new()};
    f->options.thresholds = f->thresholds = gate_thresholds_parse(NULL, NULL);
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    comparison_free(f->verdicts);
    results_run_free(f->old);
    results_run_free(f->new);
    results_run_free(f->control);
    gate_thresholds_free(f->thresholds);
    g_free(f);
    return 0;
}

static void add(results_run *run, const char *name, const char *metric, unsigned round,
                double value) {
    results_add_sample(results_add_row(run, name, "arm"), metric, round, value);
}

static void add_once(fixture *f, const char *name, const char *metric, double old, double new) {
    add(f->old, name, metric, 0, old);
    add(f->new, name, metric, 0, new);
}

/* The machine's speed swings twofold from round to round, alike for every side. */
static void add_turns(fixture *f, unsigned first_round, double new, double control) {
    f->options.control = f->control;
    f->options.recheck_round = ROUNDS;
    f->options.rechecks = 5;
    for (unsigned round = first_round; round < first_round + ROUNDS; round++) {
        double pace = 10.0 * (1 + round % 2), jitter = 1 + 0.002 * (round % 3);
        add(f->old, "w", METRIC_TIME, round, pace);
        add(f->new, "w", METRIC_TIME, round, pace * new *jitter);
        add(f->control, "w", METRIC_TIME, round, pace * control * jitter);
    }
}

static exit_status judge(fixture *f) {
    comparison_free(f->verdicts);
    f->verdicts = compare_runs(f->old, f->new, &f->options);
    return comparison_status(f->verdicts);
}

static const comparison_row *row(const fixture *f, guint index) {
    assert_in_range(index, 0, f->verdicts->rows->len - 1);
    return comparison_row_at(f->verdicts, index);
}

static void a_slowdown_is_settled_only_when_it_is_seen_again(void **state) {
    fixture *f = *state;
    add_turns(f, 0, 1.2, 1);
    judge(f);
    assert_true(row(f, 0)->in_doubt);
    add_turns(f, ROUNDS, 1.2, 1);
    assert_int_equal(judge(f), EXIT_REGRESSION);
    assert_false(row(f, 0)->in_doubt);
    assert_true(fabs(row(f, 0)->change / row(f, 0)->old - 0.2) < 0.005);
}

static void samples_that_raised_a_suspicion_cannot_confirm_it(void **state) {
    fixture *f = *state;
    add_turns(f, 0, 3, 1);
    add_turns(f, ROUNDS, 1, 1);
    assert_int_equal(judge(f), EXIT_NOT_JUDGED);
    assert_int_equal(row(f, 0)->verdict, VERDICT_UNRESOLVED);
    for (unsigned look = 2; look < 6; look++)
        add_turns(f, look * ROUNDS, 1, 1);
    assert_int_equal(judge(f), EXIT_FINE);
    assert_int_equal(row(f, 0)->verdict, VERDICT_UNCHANGED);
}

static void a_failed_control_fails_only_when_strict(void **state) {
    fixture *f = *state;
    add_turns(f, ROUNDS, 1.15, 1.09);
    assert_int_equal(judge(f), EXIT_NOT_JUDGED);
    for (unsigned round = 0; round < ROUNDS; round++) {
        add(f->old, "steady", METRIC_TIME, round, 10);
        add(f->new, "steady", METRIC_TIME, round, 10);
    }
    assert_int_equal(judge(f), EXIT_FINE);
    assert_true(row(f, 0)->control_failed);
    f->options.strict = true;
    assert_int_equal(judge(f), EXIT_REGRESSION);
}

static void memory_that_was_asked_for_and_lost_is_no_pass(void **state) {
    fixture *f = *state;
    add_turns(f, 0, 1, 1);
    g_autoptr(GHashTable) lost = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(lost, METRIC_TREE_PEAK_PSS, "it could not be read");
    f->options.lost = lost;
    assert_int_equal(judge(f), EXIT_FINE);
    gate_thresholds *named = gate_thresholds_parse((const char *[]){"rss=3", NULL}, NULL);
    f->options.thresholds = named;
    assert_int_equal(judge(f), EXIT_NOT_JUDGED);
    assert_non_null(strstr(f->verdicts->not_judged, "it could not be read"));
    add_once(f, "w", METRIC_PEAK_RSS, 7 * MIB, 7 * MIB);
    assert_int_equal(judge(f), EXIT_FINE);
    gate_thresholds_free(named);
}

#define PYMALLOC (ARM_HAS_ARENAS | ARM_OVER_MALLOC | ARM_CAN_PURGE)

static void set_traits(fixture *f, unsigned traits) {
    results_add_arm(f->old, "arm")->spec.traits = traits;
    results_add_arm(f->new, "arm")->spec.traits = traits;
}

static void one_reading_of_rss_that_timing_can_move_raises_no_alarm(void **state) {
    fixture *f = *state;
    add_once(f, "threads/create/2", METRIC_PEAK_RSS, 432 * KIB, 976 * KIB);
    results_find_workload(f->new, "threads/create/2")->threaded = true;
    add_once(f, "set/add", METRIC_AFTER_FREE_RSS, 3 * MIB, 7 * MIB);
    set_traits(f, ARM_PURGES_ON_A_TIMER | ARM_CAN_PURGE);
    assert_int_equal(judge(f), EXIT_NOT_JUDGED);
    assert_int_equal(f->verdicts->tally[VERDICT_UNRESOLVED], 2);
    set_traits(f, PYMALLOC | ARM_PURGES_ON_A_TIMER);
    assert_int_equal(judge(f), EXIT_NOT_JUDGED);
    set_traits(f, PYMALLOC);
    judge(f);
    assert_int_equal(row(f, 1)->verdict, VERDICT_REGRESSED);
    for (int more = 0; more < 2; more++)
        add_once(f, "threads/create/2", METRIC_PEAK_RSS, 432 * KIB, 976 * KIB);
    judge(f);
    assert_int_equal(row(f, 0)->verdict, VERDICT_REGRESSED);
}

static void one_arena_more_after_freeing_may_be_chance(void **state) {
    fixture *f = *state;
    add_once(f, "heap/phases", METRIC_AFTER_FREE_RSS, 7 * MIB, 8 * MIB);
    add_once(f, "trace/app", METRIC_AFTER_FREE_RSS, 90 * MIB, 94 * MIB);
    results_find_workload(f->new, "trace/app")->replays_trace = true;
    set_traits(f, PYMALLOC);
    assert_int_equal(judge(f), EXIT_NOT_JUDGED);
    assert_int_equal(f->verdicts->tally[VERDICT_UNRESOLVED], 2);
    set_traits(f, ARM_CAN_PURGE);
    judge(f);
    assert_int_equal(f->verdicts->tally[VERDICT_REGRESSED], 2);
}

static void rss_must_pass_both_the_share_and_the_floor(void **state) {
    fixture *f = *state;
    set_traits(f, ARM_CAN_PURGE);
    add_once(f, "large", METRIC_PEAK_RSS, 100 * MIB, 102 * MIB);
    add_once(f, "small", METRIC_PEAK_RSS, 0, 200 * KIB);
    add_once(f, "shrunk", METRIC_AFTER_FREE_RSS, -8 * KIB, 8 * KIB);
    assert_int_equal(judge(f), EXIT_FINE);
    assert_int_equal(f->verdicts->tally[VERDICT_UNCHANGED], 3);
    add_once(f, "larger", METRIC_PEAK_RSS, 100 * MIB, 104 * MIB);
    add_once(f, "leaky", METRIC_AFTER_FREE_RSS, 0, 300 * KIB);
    judge(f);
    assert_int_equal(f->verdicts->tally[VERDICT_REGRESSED], 2);
}

static void jitter_well_within_the_floor_is_settled_at_once(void **state) {
    fixture *f = *state;
    f->options.control = f->control;
    f->options.rechecks = 7;
    for (int reading = 0; reading < 3; reading++)
        add_once(f, "w", METRIC_STARTUP_RSS, 5 * MIB + reading * 60 * KIB,
                 5 * MIB + (reading + 1) * 60 * KIB);
    assert_int_equal(judge(f), EXIT_FINE);
    assert_int_equal(row(f, 0)->verdict, VERDICT_UNCHANGED);
}

static void freelist_hits_are_judged_with_the_calls_that_they_save(void **state) {
    fixture *f = *state;
    const struct {
        const char *name;
        double calls, hits;
        verdict wanted;
    } cases[] = {{"lost to the allocator", 150, 50, VERDICT_REGRESSED},
                 {"won from the allocator", 50, 150, VERDICT_IMPROVED},
                 {"fewer objects", 100, 50, VERDICT_IMPROVED},
                 {"more objects", 100, 150, VERDICT_REGRESSED}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        add_once(f, cases[i].name, METRIC_CALLS, 100, cases[i].calls);
        add_once(f, cases[i].name, "freelist_hits", 100, cases[i].hits);
        judge(f);
        assert_int_equal(row(f, 2 * i + 1)->verdict, cases[i].wanted);
    }
}

static void an_absent_metric_is_missing_and_not_zero(void **state) {
    fixture *f = *state;
    add_once(f, "w", METRIC_CALLS, 5, 5);
    add(f->old, "w", METRIC_INSTRUCTIONS, 0, 1e6);
    assert_int_equal(judge(f), EXIT_FINE);
    assert_int_equal(row(f, 0)->verdict, VERDICT_MISSING);
    assert_true(isnan(row(f, 0)->new) && isnan(row(f, 0)->change));
}

static void runs_of_different_sizes_are_not_judged(void **state) {
    fixture *f = *state;
    add_once(f, "w", METRIC_CALLS, 100, 1000);
    results_set_context(f->old, "scale", "0.1");
    results_set_context(f->new, "scale", "1");
    assert_int_equal(judge(f), EXIT_NOT_JUDGED);
    assert_int_equal(row(f, 0)->verdict, VERDICT_UNRESOLVED);
    assert_non_null(strstr(f->verdicts->warnings->pdata[0], "scale is 0.1 in OLD and 1 in NEW"));
}

static void memory_taken_at_start_up_is_no_saving(void **state) {
    fixture *f = *state;
    set_traits(f, ARM_CAN_PURGE);
    add_once(f, "w", METRIC_STARTUP_RSS, 4 * MIB, 68 * MIB);
    add_once(f, "w", METRIC_PEAK_RSS, 20 * MIB, 2 * MIB);
    add_once(f, "both", METRIC_STARTUP_RSS, 4 * MIB, 2 * MIB);
    add_once(f, "both", METRIC_PEAK_RSS, 20 * MIB, 40 * MIB);
    assert_int_equal(judge(f), EXIT_REGRESSION);
    assert_int_equal(row(f, 0)->verdict, VERDICT_REGRESSED);
    assert_int_equal(row(f, 1)->verdict, VERDICT_UNCHANGED);
    assert_int_equal(row(f, 3)->verdict, VERDICT_REGRESSED);
}

static void results_from_before_start_up_rss_have_no_gap(void **state) {
    fixture *f = *state;
    add_once(f, "w", METRIC_PEAK_RSS, MIB, MIB);
    add(f->new, "w", METRIC_STARTUP_RSS, 0, MIB);
    f->options.strict = true;
    assert_int_equal(judge(f), EXIT_FINE);
    assert_non_null(
        strstr(f->verdicts->warnings->pdata[f->verdicts->warnings->len - 1], "startup_rss"));
}

/* Each of 32 CPUs may hold back 64 pages. */
static void the_floor_of_rss_follows_the_machine(void **state) {
    fixture *f = *state;
    add_once(f, "w", METRIC_PEAK_RSS, 0, 200.0 * getpagesize());
    results_set_context(f->new, "cores", "2");
    assert_int_equal(judge(f), EXIT_REGRESSION);
    results_set_context(f->new, "cores", "32");
    assert_int_equal(judge(f), EXIT_FINE);
    f->thresholds->rss_floor_bytes = 0;
    assert_int_equal(judge(f), EXIT_REGRESSION);
}

static void one_sample_a_side_counts_only_past_twofold(void **state) {
    fixture *f = *state;
    add_once(f, "near", METRIC_TIME, 10, 19);
    add_once(f, "near", METRIC_CALLS, 5, 5);
    assert_int_equal(judge(f), EXIT_NOT_JUDGED);
    add_once(f, "slower", METRIC_TIME, 10, 21);
    add_once(f, "faster", METRIC_TIME, 21, 10);
    assert_int_equal(judge(f), EXIT_REGRESSION);
    assert_int_equal(row(f, 0)->verdict, VERDICT_UNRESOLVED);
    assert_int_equal(row(f, 2)->verdict, VERDICT_REGRESSED);
    assert_int_equal(row(f, 3)->verdict, VERDICT_IMPROVED);
}

static void another_input_stops_only_the_workloads_that_read_it(void **state) {
    fixture *f = *state;
    add_once(f, "keys/hash", METRIC_CALLS, 100, 1000);
    add_once(f, "set/add", METRIC_CALLS, 100, 100);
    results_set_context(f->old, "input.keys", "one");
    results_set_context(f->new, "input.keys", "another");
    assert_int_equal(judge(f), EXIT_FINE);
    assert_int_equal(row(f, 0)->verdict, VERDICT_UNRESOLVED);
    assert_int_equal(row(f, 1)->verdict, VERDICT_UNCHANGED);
}

static void a_redefined_workload_is_not_judged_against_its_old_self(void **state) {
    fixture *f = *state;
    add_once(f, "redefined", METRIC_CALLS, 100, 1000);
    results_find_workload(f->new, "redefined")->revision = 2;
    assert_int_equal(judge(f), EXIT_NOT_JUDGED);
    assert_non_null(strstr(row(f, 0)->reason, "OLD ran revision 1, and NEW revision 2"));
    add_once(f, "kept", METRIC_CALLS, 100, 100);
    assert_int_equal(judge(f), EXIT_FINE);
}

static void samples_of_the_wrong_thing_get_no_verdict(void **state) {
    fixture *f = *state;
    add_once(f, "w", METRIC_CALLS, 100, 1);
    f->options.no_verdict = "NEW did nothing.";
    assert_int_equal(judge(f), EXIT_NOT_JUDGED);
    assert_int_equal(f->verdicts->tally[VERDICT_IMPROVED], 0);
    assert_string_equal(f->verdicts->not_judged, "NEW did nothing.");
}

static double gaussian(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

/* With this noise, over a tenth of the rows pass the threshold by chance. */
static void noisy_rows_regress_only_with_their_whole_interval(void **state) {
    fixture *f = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        g_autofree char *name = g_strdup_printf("w%d", i);
        for (unsigned round = 0; round < 10; round++) {
            add(f->old, name, METRIC_TIME, round, exp(0.2 * gaussian(random)));
            add(f->new, name, METRIC_TIME, round, exp(0.2 * gaussian(random)));
        }
    }
    judge(f);
    guint beyond_threshold = 0;
    for (guint i = 0; i < f->verdicts->rows->len; i++) {
        const comparison_row *each = row(f, i);
        beyond_threshold += each->change > each->limit;
        assert_int_equal(each->verdict == VERDICT_REGRESSED, each->low > each->limit);
    }
    assert_in_range(beyond_threshold, 200, 2000);
}

#define with_fixture(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        with_fixture(a_slowdown_is_settled_only_when_it_is_seen_again),
        with_fixture(samples_that_raised_a_suspicion_cannot_confirm_it),
        with_fixture(a_failed_control_fails_only_when_strict),
        with_fixture(one_reading_of_rss_that_timing_can_move_raises_no_alarm),
        with_fixture(one_arena_more_after_freeing_may_be_chance),
        with_fixture(rss_must_pass_both_the_share_and_the_floor),
        with_fixture(jitter_well_within_the_floor_is_settled_at_once),
        with_fixture(freelist_hits_are_judged_with_the_calls_that_they_save),
        with_fixture(an_absent_metric_is_missing_and_not_zero),
        with_fixture(runs_of_different_sizes_are_not_judged),
        with_fixture(memory_that_was_asked_for_and_lost_is_no_pass),
        with_fixture(memory_taken_at_start_up_is_no_saving),
        with_fixture(results_from_before_start_up_rss_have_no_gap),
        with_fixture(the_floor_of_rss_follows_the_machine),
        with_fixture(one_sample_a_side_counts_only_past_twofold),
        with_fixture(another_input_stops_only_the_workloads_that_read_it),
        with_fixture(a_redefined_workload_is_not_judged_against_its_old_self),
        with_fixture(samples_of_the_wrong_thing_get_no_verdict),
        with_fixture(noisy_rows_regress_only_with_their_whole_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
