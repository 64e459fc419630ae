/* The scheduler and the slicer, driven through mocks that measure nothing. */
#include "errors.h"
#include "schedule.h"
#include "slices.h"
#include "turn_protocol.h"
#include "unit.h"

#include <string.h>

typedef struct mock {
    /* A word for each heat: the contest's label, the round, a colon and the arms. */
    GString *log;
    guint fail_in_round, running, most_running, lanes_seen;
    bool overlapped_a_loner;
    GMutex lock;
    GCond changed;
} mock;

static bool note_heat(void *data, const heat *now, GError **error) {
    mock *self = data;
    g_string_append_printf(self->log, "%s%u:", now->contest->label, now->round);
    for (guint i = 0; i < now->count; i++)
        g_string_append_printf(self->log, "%u", now->order[i]);
    g_string_append_c(self->log, ' ');
    return now->round + 1 != self->fail_in_round || fail_run(error, "planted");
}

static bool matches(const char *pattern, const GString *log) {
    return g_regex_match_simple(pattern, log->str, 0, 0);
}

static void runs_round_by_round(void **state) {
    (void)state;
    g_autoptr(GString) log = g_string_new(NULL);
    contest contests[] = {{.label = "a", .arms = 2, .rounds = 2},
                          {.label = "b", .arms = 3, .rounds = 3, .together = true}};
    assert_true(schedule_run(&(schedule){.contests = contests, .count = 2},
                             &(executor){&(mock){.log = log}, .run = note_heat}, NULL));
    assert_true(matches(
        "^(a0:0 a0:1|a0:1 a0:0) b0:\\d{3} (a1:0 a1:1|a1:1 a1:0) b1:\\d{3} b2:\\d{3} $", log));
}

static void shuffles_evenly(void **state) {
    (void)state;
    g_random_set_seed(1);
    g_autoptr(GString) log = g_string_new(NULL);
    contest one = {.label = "a", .arms = 3, .rounds = 6000, .together = true};
    assert_true(schedule_run(&(schedule){.contests = &one, .count = 1},
                             &(executor){&(mock){.log = log}, .run = note_heat}, NULL));
    const char *const orders[] = {":012", ":021", ":102", ":120", ":201", ":210"};
    guint all = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        guint seen = g_string_replace(log, orders[i], ":xxx", 0);
        assert_in_range(seen, 880, 1120);
        all += seen;
    }
    assert_int_equal(all, 6000);
}

static bool only_first_goes_on(void *self, const contest *which, guint who, guint round) {
    (void)self, (void)which;
    return round == 0 || (who == 0 && round != 2);
}

static void add_rounds(void *self, contest *contests, guint count, guint rounds_done) {
    (void)self, (void)count;
    contests->rounds += rounds_done == 2 ? 2 : 0;
}

static void lets_the_executor_steer(void **state) {
    (void)state;
    g_autoptr(GString) log = g_string_new(NULL);
    contest one = {.label = "a", .arms = 2, .rounds = 2, .together = true};
    executor through = {&(mock){.log = log}, note_heat, only_first_goes_on, add_rounds};
    assert_true(schedule_run(&(schedule){.contests = &one, .count = 1}, &through, NULL));
    assert_true(matches("^a0:(01|10) a1:0 a3:0 $", log));
}

static void stops_at_a_failure(void **state) {
    (void)state;
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    contest one = {.label = "a", .arms = 2, .rounds = 5};
    executor through = {&(mock){.log = log, .fail_in_round = 2}, .run = note_heat};
    assert_false(schedule_run(&(schedule){.contests = &one, .count = 1}, &through, &error));
    assert_string_equal(error->message, "planted");
    assert_true(matches("^a0:\\d a0:\\d a1:\\d $", log));
}

/* A heat that may overlap ends only once two have run at the same time. */
static bool meet(void *data, const heat *now, GError **error) {
    (void)error;
    mock *self = data;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    self->running++;
    self->most_running = MAX(self->most_running, self->running);
    self->lanes_seen |= 1u << now->lane;
    self->overlapped_a_loner |= !now->contest->may_overlap && (self->running > 1 || now->lanes > 1);
    g_cond_broadcast(&self->changed);
    while (now->contest->may_overlap && self->most_running < 2)
        g_cond_wait(&self->changed, &self->lock);
    self->running--;
    return true;
}

static void overlaps_only_where_allowed(void **state) {
    (void)state;
    static mock self;
    contest contests[] = {{.label = "a", .arms = 5, .rounds = 20},
                          {.label = "b", .arms = 5, .rounds = 20, .may_overlap = true}};
    assert_true(
        schedule_run(&(schedule){contests, 2, .lanes = 2}, &(executor){&self, .run = meet}, NULL));
    assert_int_equal(self.most_running, 2);
    assert_int_equal(self.lanes_seen, 3);
    assert_false(self.overlapped_a_loner);
}

static void knows_the_time_left(void **state) {
    (void)state;
    contest contests[] = {{.rounds = 5, .round_s = 2},
                          {.rounds = 3, .round_s = 8, .may_overlap = true}};
    assert_true(schedule_time_left(&(schedule){contests, 2, .lanes = 2}, 2) == 3 * 2 + 8.0 / 2);
}

typedef struct runner {
    double left_s;
    guint slices;
} runner;

static bool advance(void *runners, guint who, double seconds) {
    runner *self = (runner *)runners + who;
    assert_true(self->left_s > 0);
    self->slices++;
    self->left_s -= seconds;
    return self->left_s <= 0;
}

static void slices_end_together(void **state) {
    (void)state;
    runner runners[] = {{.left_s = 0.995}, {.left_s = 3.98}};
    assert_true(slices_run(&(sliced_work){runners, 2, (double[]){1, 4}, 0.02, advance}, NULL));
    assert_int_equal(runners[0].slices, 100);
    assert_int_equal(runners[1].slices, 100);

    runner unknown[] = {{.left_s = 0.99}, {.left_s = 3.99}};
    assert_true(slices_run(&(sliced_work){unknown, 2, (double[]){0, 4}, 0.02, advance}, NULL));
    assert_int_equal(unknown[0].slices, 50);
    assert_int_equal(unknown[1].slices, 200);
}

static void assert_times_odd_and_even_passes_alike(turn_order plan) {
    uint64_t done = 0, timed[2] = {0};
    for (uint64_t turn = 0; turn < plan.turns; turn++) {
        done += turn_warm_passes(&plan, turn);
        for (uint64_t pass = 0; pass < plan.passes; pass++)
            timed[done++ % 2]++;
    }
    assert_int_equal(timed[0], timed[1]);
    assert_in_range(done - plan.turns * (plan.warm_passes + plan.passes), 0, 1);
}

static void turns_time_odd_and_even_passes_alike(void **state) {
    (void)state;
    for (uint64_t turns = 2; turns <= MOST_TURNS; turns += 2)
        for (uint64_t warm_passes = 0; warm_passes < 5; warm_passes++)
            for (uint64_t passes = 1; passes < 5; passes++)
                assert_times_odd_and_even_passes_alike((turn_order){turns, warm_passes, passes});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_round_by_round),
        cmocka_unit_test(shuffles_evenly),
        cmocka_unit_test(lets_the_executor_steer),
        cmocka_unit_test(stops_at_a_failure),
        cmocka_unit_test(overlaps_only_where_allowed),
        cmocka_unit_test(knows_the_time_left),
        cmocka_unit_test(slices_end_together),
        cmocka_unit_test(turns_time_odd_and_even_passes_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
