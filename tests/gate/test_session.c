/* The course of a gate, on made-up times whose truth is known. */
#include "gate_session.h"
#include "metric.h"
#include "unit.h"

#include <math.h>

typedef struct {
    gate_subject subject;
    GRand *random;
    /* NEW over OLD, and the deviation of one process's log time. */
    double truth, noise;
    guint rounds;
} fake;

static double gaussian(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static bool measure(void *data, const gate_step *step, GError **error) {
    (void)error;
    fake *self = data;
    for (guint round = step->first_round; round < step->first_round + step->rounds; round++) {
        double pace = g_rand_double_range(self->random, 10, 17);
        for (side_index side = 0; side < SIDE_COUNT; side++)
            results_add_sample(results_row_at(self->subject.runs[side], 0), METRIC_TIME, round,
                               pace * (side == SIDE_NEW ? self->truth : 1) *
                                   exp(self->noise * gaussian(self->random)));
        self->rounds++;
    }
    return true;
}

typedef struct {
    guint alarms, passes;
    double mean_rounds;
} rates;

/* Gates at a threshold of 2%. */
static rates gate_often(guint times, double truth, double noise, double budget_s) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(gate_thresholds) thresholds =
        gate_thresholds_parse((const char *[]){"time=2", NULL}, NULL);
    gate_session plan = {4, budget_s, {.thresholds = thresholds}, .silent = true};
    rates found = {0};
    for (guint i = 0; i < times; i++) {
        fake self = {.random = random, .truth = truth, .noise = noise};
        self.subject = (gate_subject){
            .kinds = {KIND_TIME}, .kind_count = 1, .self = &self, .measure = measure};
        for (side_index side = 0; side < SIDE_COUNT; side++)
            results_add_row(self.subject.runs[side] = results_run_new(), "w", "arm");
        g_autoptr(comparison) verdicts = gate_session_run(&plan, &self.subject, NULL);
        found.alarms += comparison_status(verdicts) == EXIT_REGRESSION;
        found.passes += comparison_status(verdicts) == EXIT_FINE;
        found.mean_rounds += (double)self.rounds / times;
        gate_subject_clear(&self.subject);
    }
    return found;
}

static void stopping_early_adds_no_false_alarm(void **state) {
    (void)state;
    assert_int_equal(gate_often(100, 1, 0.02, 1e6).alarms, 0);
    /* The promise is 2.5% when the truth is half the threshold. */
    assert_in_range(gate_often(200, 1.01, 0.03, 1e6).alarms, 0, 5);
}

/* The promise is 2.5%, which is 10 of these. Uncorrected for the looks, it is about 40. */
static void stopping_early_passes_no_change_at_the_threshold(void **state) {
    (void)state;
    assert_in_range(gate_often(400, 1.02, 0.02, 1e6).passes, 0, 15);
    assert_in_range(gate_often(100, 1, 0.02, 1e6).passes, 98, 100);
}

static void twice_the_threshold_is_caught(void **state) {
    (void)state;
    assert_in_range(gate_often(100, 1.04, 0.02, 1e6).alarms, 98, 100);
}

static void a_clear_verdict_takes_few_rounds(void **state) {
    (void)state;
    assert_true(gate_often(20, 1, 0.002, 1e6).mean_rounds < 4.5);
    rates slower = gate_often(20, 1.2, 0.002, 1e6);
    assert_int_equal(slower.alarms, 20);
    assert_true(slower.mean_rounds < 6.5);
}

static void past_the_budget_only_suspects_are_measured(void **state) {
    (void)state;
    assert_true(gate_often(20, 0.99, 0.01, 0).mean_rounds < 4.01);
    assert_int_equal(gate_often(20, 1.2, 0.02, 0).alarms, 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stopping_early_adds_no_false_alarm),
        cmocka_unit_test(stopping_early_passes_no_change_at_the_threshold),
        cmocka_unit_test(twice_the_threshold_is_caught),
        cmocka_unit_test(a_clear_verdict_takes_few_rounds),
        cmocka_unit_test(past_the_budget_only_suspects_are_measured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
