#include "command_rounds.h"

#include "command_count.h"
#include "context.h"
#include "estimate.h"
#include "foreign_results.h"
#include "format.h"
#include "fresh_code.h"
#include "gate_instructions.h"
#include "python_suite.h"
#include "resources.h"
#include "schedule.h"

#include <math.h>

#define TYPICAL_CACHEGRIND_SLOWDOWN 16
/* Below this ratio of its two clocks, a benchmark's wall time can show nothing that time cannot. */
#define WAITING_RATIO 1.1

static bool is_asked_for(const gate_command *self, const char *metric_name, const char *name) {
    const gate_metric *metric = gate_metric_named(self->options.thresholds, metric_name, false);
    return gate_rule_names(gate_rule_for(self->options.thresholds, metric, name), metric);
}

static side_command command_for(const gate_command *self, side_index side, const char *name) {
    side_command command = side_command_of(self->sides, side);
    if (self->runs_python)
        side_command_preload_escort(&command);
    if (self->gbench != NULL)
        gbench_suite_choose(self->gbench, side, name, &command);
    return command;
}

/* Running a round */

static void go_plain(gate_command *self, const char *name, const char *why) {
    command_benchmark(self, name)->is_plain = true;
    g_printerr("objbench: timing %s one side at a time, as %s\n", name, why);
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        results_add_warning(
            self->subject.runs[side],
            "`%.200s` was timed plainly, one side at a time, as %s. That takes more "
            "rounds for the same interval.",
            name, why);
        if (self->gbench == NULL)
            results_set_context(self->subject.runs[side], "timing", timing_name(TIMING_PLAIN));
    }
}

/* The CPU time of a run; NAN until one is timed. A benchmark takes the same time on any side. */
static double expected_ns(const gate_command *self, side_index side) {
    if (self->gbench != NULL)
        return NAN;
    const results_row *old = command_row(self, SIDE_OLD, WHOLE_COMMAND);
    stats_estimate ratio =
        estimate_ratio(command_row(self, SIDE_NEW, WHOLE_COMMAND), old, METRIC_TIME);
    return estimate_median(old, METRIC_TIME) * (side == SIDE_NEW ? ratio.value : 1);
}

/* Records nothing if it finds that the benchmark must be timed plainly. */
static bool run_sliced(gate_command *self, const heat *now, guint round, GError **error) {
    const char *name = now->contest->subject, *objection = NULL;
    benchmark *known = command_benchmark(self, name);
    side_command commands[SIDE_COUNT];
    program programs[SIDE_COUNT];
    program_outcome outcomes[SIDE_COUNT] = {0};
    double expected[SIDE_COUNT];
    bool is_expected = true;
    for (guint i = 0; i < now->count; i++) {
        const solo_runs *alone = &known->alone[now->order[i] == SIDE_NEW];
        commands[i] = command_for(self, now->order[i], name);
        programs[i] =
            side_command_program(&commands[i], slices_timeout_s(alone, self->options.timeout_s));
        programs[i].stills_allocator_clock = true;
        is_expected &= (expected[i] = expected_ns(self, now->order[i])) > 0;
        objection = objection != NULL ? objection : slices_objection(alone, NULL);
    }
    bool ran =
        objection != NULL ||
        programs_run_sliced(programs, now->count, is_expected ? expected : NULL, outcomes, error);
    for (guint i = 0; ran && objection == NULL && i < now->count; i++)
        objection = slices_objection(&known->alone[now->order[i] == SIDE_NEW], &outcomes[i]);
    known->ran_beside_copies = objection == NULL;
    if (objection != NULL)
        go_plain(self, name, objection);
    for (guint i = 0; i < now->count; i++) {
        if (ran && objection == NULL)
            command_record(self, now->order[i], name, round, &outcomes[i], true);
        program_outcome_clear(&outcomes[i]);
        side_command_clear(&commands[i]);
    }
    return ran;
}

static bool run_alone(gate_command *self, side_index side, const char *name, guint round,
                      GError **error) {
    g_auto(side_command) command = command_for(self, side, name);
    program which = side_command_program(&command, self->options.timeout_s);
    g_auto(program_outcome) outcome = {0};
    if (!program_run(&which, &outcome, error))
        return false;
    command_record(self, side, name, round, &outcome, false);
    return true;
}

static bool begin_round(gate_command *self, guint round, GError **error) {
    if (round < self->rounds_begun)
        return true;
    self->rounds_begun = round + 1;
    for (side_index side = 0; side < SIDE_COUNT; side++)
        if (!fresh_code_write(self->sides->code[side], error))
            return false;
    return true;
}

static bool run_heat(void *data, const heat *now, GError **error) {
    gate_command *self = data;
    const char *name = now->contest->subject;
    const benchmark *known = command_benchmark(self, name);
    gate_metric_kind kind = self->step->kind;
    guint round = self->step->first_round + now->round;
    const char *key = kind == KIND_TIME        ? METRIC_TIME
                      : kind == KIND_WALL_TIME ? METRIC_WALL_TIME
                                               : METRIC_TREE_PEAK_PSS;
    if (command_has_sample(command_row(self, SIDE_NEW, name), key, round))
        return true;
    bool may_slice = kind == KIND_TIME && now->count > 1;
    if (!begin_round(self, now->round, error) ||
        (may_slice && !known->is_plain && !run_sliced(self, now, round, error)))
        return false;
    for (guint i = 0; (!may_slice || known->is_plain) && i < now->count; i++)
        if (!run_alone(self, now->order[i], name, round, error))
            return false;
    return true;
}

static bool is_on_both_sides(const gate_command *self, const char *name) {
    const results_row *old = command_row(self, SIDE_OLD, name),
                      *new = command_row(self, SIDE_NEW, name);
    return old != NULL && old->error == NULL && new != NULL &&new->error == NULL;
}

/* A benchmark that OLD lacks is run just once, to show that it works. */
static bool is_new_and_untried(const gate_command *self, const char *name) {
    const results_row *new = command_row(self, SIDE_NEW, name);
    return command_row(self, SIDE_OLD, name) == NULL &&
           new != NULL &&new->error == NULL &&new->series->len == 0;
}

static bool takes_part(void *data, const contest *which, guint side, guint round) {
    const gate_command *self = data;
    const char *name = which->subject;
    const double *waiting = command_benchmark(self, name)->waiting;
    if (self->step->kind == KIND_WALL_TIME && self->gbench != NULL &&
        !(fmax(waiting[SIDE_OLD], waiting[SIDE_NEW]) > WAITING_RATIO) &&
        !is_asked_for(self, "wall_time", name))
        return false;
    return is_on_both_sides(self, name) ||
           (side == SIDE_NEW && round == 0 && is_new_and_untried(self, name));
}

/* Python suites */

static void record_python(gate_command *self, side_index side, const GPtrArray *names, guint round,
                          const program_outcome *outcome) {
    g_autoptr(results_run) timed = python_suite_read(self->sides, side);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        double time_ns = estimate_median(results_find_row(timed, name, FOREIGN_ARM), METRIC_TIME);
        if (outcome != NULL && !command_check_outcome(self, side, name, outcome))
            continue;
        if (isnan(time_ns))
            command_fail_row(self, side, name, "it did not run again, without the other tests",
                             NULL);
        results_add_sample(command_row(self, side, name), METRIC_TIME, round, time_ns);
    }
}

static bool run_python_alone(gate_command *self, side_index side, const GPtrArray *names,
                             guint round, GError **error) {
    g_auto(side_command) command = command_for(self, side, WHOLE_COMMAND);
    g_auto(program_outcome) outcome = {0};
    if (!python_suite_choose(self->sides, side, names, &command, error))
        return false;
    program which = side_command_program(&command, self->options.timeout_s);
    if (!program_run(&which, &outcome, error))
        return false;
    record_python(self, side, names, round, &outcome);
    return true;
}

static bool run_python_in_turns(gate_command *self, const GPtrArray *names, guint round,
                                GError **error) {
    side_command commands[SIDE_COUNT];
    bool ran = true, went_well = false;
    double patience_s = 0;
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        const solo_runs *alone = &command_benchmark(self, WHOLE_COMMAND)->alone[side == SIDE_NEW];
        patience_s = fmax(patience_s, slices_timeout_s(alone, self->options.timeout_s));
        commands[side] = command_for(self, side, WHOLE_COMMAND);
        ran = ran && python_suite_choose(self->sides, side, names, &commands[side], error);
    }
    ran = ran && python_suite_run_in_turns(self->sides, commands, patience_s, &went_well, error);
    if (ran && !went_well)
        go_plain(self, WHOLE_COMMAND, "it fails or hangs beside its copies");
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        if (went_well)
            record_python(self, side, names, round, NULL);
        side_command_clear(&commands[side]);
    }
    return ran;
}

static bool run_python_heat(void *data, const heat *now, GError **error) {
    gate_command *self = data;
    const benchmark *known = command_benchmark(self, WHOLE_COMMAND);
    guint round = self->step->first_round + now->round;
    g_autoptr(GPtrArray) common = g_ptr_array_new(), added = g_ptr_array_new();
    for (guint i = 0; i < self->step->workloads->len; i++) {
        char *name = self->step->workloads->pdata[i];
        if (is_on_both_sides(self, name) || is_new_and_untried(self, name))
            g_ptr_array_add(is_on_both_sides(self, name) ? common : added, name);
    }
    if (!begin_round(self, now->round, error) ||
        (added->len > 0 && !run_python_alone(self, SIDE_NEW, added, round, error)) ||
        (common->len > 0 && !known->is_plain && !run_python_in_turns(self, common, round, error)))
        return false;
    for (guint i = 0; common->len > 0 && known->is_plain && i < now->count; i++)
        if (!run_python_alone(self, now->order[i], common, round, error))
            return false;
    return true;
}

/* Instructions */

static void leave_uncounted(gate_command *self, char *reason) {
    g_hash_table_insert(self->subject.uncounted, command_row(self, SIDE_NEW, WHOLE_COMMAND),
                        reason);
}

static bool count_heat(void *data, const heat *now, GError **error) {
    gate_command *self = data;
    double count;
    char *reason;
    if (!command_count(self->sides, now->order[0], self->count_limit_s, &count, &reason, error))
        return false;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    if (reason != NULL)
        leave_uncounted(self, reason);
    else
        results_add_sample(command_row(self, now->order[0], WHOLE_COMMAND), METRIC_INSTRUCTIONS,
                           self->step->first_round + now->round, count);
    return true;
}

/* A suspected count is taken twice, so the first may use half of what is left of the budget. */
static bool plan_count(gate_command *self, const gate_step *step) {
    bool waits = step->again || is_asked_for(self, "instructions", WHOLE_COMMAND);
    self->count_limit_s = waits ? 0 : fmax(step->seconds_left / 2, 1e-3);
    double expected_s = TYPICAL_CACHEGRIND_SLOWDOWN *
                        command_benchmark(self, WHOLE_COMMAND)->alone[SIDE_NEW].least_cpu_ns / 1e9;
    g_auto(GStrv) valgrind = cachegrind_words(self->sides->scratch, true);
    if (valgrind == NULL)
        leave_uncounted(self, g_strdup(CACHEGRIND_MISSING));
    else if (!waits && expected_s > self->count_limit_s)
        leave_uncounted(self, g_strdup_printf("valgrind would take about %s s, which the budget "
                                              "lacks; --threshold instructions=1 waits for it",
                                              format_number(expected_s).text));
    else
        return true;
    return false;
}

/* Steps */

static bool run_step(gate_command *self, const gate_step *step, GError **error) {
    self->step = step;
    self->rounds_begun = 0;
    bool counts = step->kind == KIND_INSTRUCTIONS;
    guint count = self->is_python_suite ? 1 : step->workloads->len;
    g_autofree contest *contests = g_new(contest, count);
    for (guint i = 0; i < count; i++) {
        char *name = self->is_python_suite ? "benchmarks" : step->workloads->pdata[i];
        contests[i] =
            (contest){.label = name,
                      .subject = name,
                      .arms = SIDE_COUNT,
                      .rounds = step->rounds,
                      .together = !counts,
                      .may_overlap = counts && command_benchmark(self, name)->ran_beside_copies,
                      .round_s = 1};
    }
    g_autoptr(progress) bar = step->again || step->rounds <= 2 ? NULL : progress_new();
    schedule order = {contests, count, resources_cores(), bar};
    executor through = {self, counts ? count_heat : run_heat, takes_part, NULL};
    if (self->is_python_suite)
        through = (executor){.self = self, .run = run_python_heat};
    return schedule_run(&order, &through, error);
}

bool command_measure(void *data, const gate_step *step, GError **error) {
    gate_command *self = data;
    if (self->is_python_suite)
        return run_step(self, step, error);
    /* Whatever is switched off, runs alone must show what the others should be like. */
    gate_step alone = {.kind = KIND_RSS, .workloads = step->workloads, .rounds = 2};
    if (step->kind != KIND_RSS && !step->again && !run_step(self, &alone, error))
        return false;
    if ((step->kind != KIND_INSTRUCTIONS || plan_count(self, step)) && !run_step(self, step, error))
        return false;
    if (self->gbench == NULL && !step->again && is_on_both_sides(self, WHOLE_COMMAND))
        command_check_work(self);
    return true;
}
