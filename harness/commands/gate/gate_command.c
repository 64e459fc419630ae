#include "gate_command.h"

#include "command_count.h"
#include "context.h"
#include "escort.h"
#include "estimate.h"
#include "foreign_results.h"
#include "format.h"
#include "fresh_code.h"
#include "gate_instructions.h"
#include "gbench_suite.h"
#include "output_file.h"
#include "pinned_packages.h"
#include "python_suite.h"
#include "resources.h"
#include "schedule.h"
#include "secrets.h"
#include "slice_fitness.h"

#include <math.h>
#include <string.h>

#define WHOLE_COMMAND "command"
/* Memory is sampled every few milliseconds. */
#define SHORTEST_SAMPLED_NS 20e6
#define TYPICAL_CACHEGRIND_SLOWDOWN 16
/* Below this ratio of its two clocks, a benchmark's wall time can show nothing that time cannot. */
#define WAITING_RATIO 1.1
/* Tools that run for as long whatever the speed, and that we cannot steer. */
#define SELF_TIMING                                                                                \
    "-m ?timeit\\b(?!.* (-n|--number))|\\bgo test\\b.* -bench\\b(?!.*time[= ]\\d+x)|"              \
    "\\bcargo (bench|criterion)\\b|\\b(asv|pyperformance) run\\b"

/* What is known of one row's runs, on OLD and on NEW. The control's count as OLD's. */
typedef struct {
    solo_runs alone[SIDE_CONTROL];
    /* Of Google Benchmark: the least ratio of wall time to CPU time; 0 until one is known. */
    double waiting[SIDE_CONTROL];
    bool is_plain, ran_beside_copies;
} benchmark;

struct gate_command {
    gate_subject subject;
    const project *sides;
    command_options options;
    /* At most one of these two; with neither, the whole command is the one benchmark. */
    gbench_suite *gbench;
    bool is_python_suite;
    bool runs_python;
    /* A row's name -> benchmark. A Python suite runs as WHOLE_COMMAND. */
    GHashTable *benchmarks;
    char *clock;

    /* Of the step that is being measured. */
    const gate_step *step;
    guint rounds_begun;
    /* For a count of instructions that must keep the budget; else 0. */
    double count_limit_s;
    /* The sides are counted at once. */
    GMutex lock;
};

static results_row *row_of(const gate_command *self, side_index side, const char *name) {
    return results_find_row(self->subject.runs[side], name, COMMAND_ARM);
}

static benchmark *benchmark_of(const gate_command *self, const char *name) {
    benchmark *found = g_hash_table_lookup(self->benchmarks, name);
    if (found == NULL) {
        found = g_new0(benchmark, 1);
        found->is_plain = self->options.timing == TIMING_PLAIN ||
                          (self->gbench != NULL && gbench_needs_all_cores(name));
        g_hash_table_insert(self->benchmarks, g_strdup(name), found);
    }
    return found;
}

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

/* Recording a run */

/* The control is the old code, so its failure is the old side's. */
static void fail_row(gate_command *self, side_index side, const char *name, const char *reason,
                     const char *output) {
    results_row *row = row_of(self, side == SIDE_CONTROL ? SIDE_OLD : side, name);
    if (row->error != NULL)
        return;
    g_autofree char *said = g_strstrip(g_strdup(output != NULL ? output : ""));
    const char *last_line = strrchr(said, '\n') != NULL ? strrchr(said, '\n') + 1 : said;
    g_autofree char *brief = g_strconcat(reason, *said != '\0' ? ": " : "", last_line, NULL);
    results_set_text(&row->error, brief);
    g_printerr("objbench: %s failed on %s: %s%s%s\n", name, side_name(side), reason,
               *said != '\0' ? "; its output ends:\n" : "", said);
}

static bool check_outcome(gate_command *self, side_index side, const char *name,
                          const program_outcome *outcome) {
    g_autofree char *reason = g_strconcat("it ", outcome->failure, NULL);
    if (outcome->failure != NULL)
        fail_row(self, side, name, reason, outcome->last_words);
    return outcome->failure == NULL;
}

static bool has_sample(const results_row *row, const char *key, guint round) {
    const results_series *series = results_find_series(row, key);
    for (guint i = 0; series != NULL && i < series->samples->len; i++)
        if (results_sample_at(series, i).round == round)
            return true;
    return false;
}

/* A run alone gives several metrics, whichever one it was for. */
static void add_sample_once(results_row *row, const char *key, guint round, double value) {
    if (!has_sample(row, key, round))
        results_add_sample(row, key, round, value);
}

/* Repetitions within a process are one sample. */
static void copy_samples(results_row *into, const results_row *from, guint round, bool sliced) {
    for (guint i = 0; i < from->series->len; i++) {
        const char *stored = ((const results_series *)from->series->pdata[i])->metric;
        const char *key =
            stored + (g_str_has_prefix(stored, AGGREGATE_MEAN) ? strlen(AGGREGATE_MEAN) : 0);
        bool wanted = strcmp(key, METRIC_TIME) == 0 || g_str_has_prefix(key, COUNTER_PREFIX) ||
                      (!sliced && strcmp(key, METRIC_UNJUDGED_CPU_TIME) == 0);
        if (wanted && (key == stored || results_find_series(from, key) == NULL))
            add_sample_once(into, key, round, estimate_median(from, stored));
    }
}

static double typical(const results_row *row, const char *key) {
    g_autofree char *mean = g_strconcat(AGGREGATE_MEAN, key, NULL);
    return estimate_median(row, results_find_series(row, key) != NULL ? key : mean);
}

static void record_gbench(gate_command *self, side_index side, const char *name, guint round,
                          const program_outcome *outcome, bool sliced) {
    g_autoptr(results_run) written = gbench_suite_read(self->gbench, side);
    const results_row *found =
        written != NULL ? results_find_row(written, name, FOREIGN_ARM) : NULL;
    if (found == NULL || found->error != NULL) {
        g_autofree char *reason = secrets_text(found != NULL ? found->error : "it wrote no result");
        fail_row(self, side, name, reason, found != NULL ? NULL : outcome->last_words);
        return;
    }
    results_row *row = row_of(self, side, name);
    benchmark *known = benchmark_of(self, name);
    if (sliced || known->is_plain)
        copy_samples(row, found, round, sliced);
    if (sliced || found->series->len == 0)
        return;
    add_sample_once(row, METRIC_TREE_PEAK_PSS, round, outcome->memory.peak_pss_bytes);
    double wall_ns = typical(found, METRIC_WALL_TIME), *waiting = &known->waiting[side == SIDE_NEW];
    *waiting = fmin(*waiting > 0 ? *waiting : NAN, wall_ns / typical(found, METRIC_TIME));
    if (self->step->kind == KIND_WALL_TIME)
        results_add_sample(row, METRIC_WALL_TIME, round, wall_ns);
}

static void record(gate_command *self, side_index side, const char *name, guint round,
                   const program_outcome *outcome, bool sliced) {
    results_run *run = self->subject.runs[side];
    results_row *row = row_of(self, side, name);
    benchmark *known = benchmark_of(self, name);
    program_outcome_warn(outcome, run);
    if (outcome->was_cut_short)
        results_add_warning(run, "A process was still at work after the command had ended, and was "
                                 "killed. The figures lack the rest of its work.");
    if (!check_outcome(self, side, name, outcome))
        return;
    if (!sliced && outcome->memory.missing != NULL)
        g_hash_table_insert(self->subject.lost, METRIC_TREE_PEAK_PSS,
                            "that of a process could not be read");
    if (!sliced)
        solo_runs_add(&known->alone[side == SIDE_NEW], outcome);
    if (self->gbench != NULL) {
        /* The library ends early when the wall clock runs on, as it does in slices. */
        known->alone[side == SIDE_NEW].least_cpu_ns = 0;
        record_gbench(self, side, name, round, outcome, sliced);
        return;
    }
    if (outcome->cpu_missing != NULL)
        g_hash_table_insert(self->subject.lost, METRIC_TIME,
                            "the kernel did not keep that of all its processes");
    if (sliced || known->is_plain)
        add_sample_once(row, METRIC_TIME, round, outcome->cpu_ns);
    if (sliced)
        return;
    add_sample_once(row, METRIC_TREE_PEAK_PSS, round, outcome->memory.peak_pss_bytes);
    add_sample_once(row, METRIC_WALL_TIME, round, outcome->wall_ns);
    if (outcome->wall_ns < SHORTEST_SAMPLED_NS &&
        gate_judges(self->options.thresholds, KIND_RSS, name))
        results_add_warning(run,
                            "The command ends within %s, too soon for its peak of memory to be "
                            "seen surely. Give it more work.",
                            format_ns(SHORTEST_SAMPLED_NS).text);
}

static void check_work_was_done(gate_command *self) {
    const solo_runs *old = &benchmark_of(self, WHOLE_COMMAND)->alone[SIDE_OLD];
    const solo_runs *new = &benchmark_of(self, WHOLE_COMMAND)->alone[SIDE_NEW];
    double cost_ratio =
        fmin(new->least_cpu_ns / old->least_cpu_ns, new->most_wall_ns / old->least_wall_ns);
    for (guint i = 0; i < new->printed.count; i++) {
        if (output_shows_work_undone(&old->printed, &new->printed.runs[i], cost_ratio))
            gate_subject_withhold(
                &self->subject,
                "NEW prints something else than OLD and takes %.0f%% of its time, so it may not "
                "have done the work. Run it and read its output. If that is right, gate a command "
                "that prints the same on both sides, or nothing.",
                100 * cost_ratio);
        else if (output_compare(&old->printed, &new->printed.runs[i]) == OUTPUT_OTHER)
            results_add_warning(self->subject.runs[SIDE_NEW],
                                "It prints something else than OLD. Does it do the same work?");
    }
}

/* Running a round */

static void go_plain(gate_command *self, const char *name, const char *why) {
    benchmark_of(self, name)->is_plain = true;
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
    const results_row *old = row_of(self, SIDE_OLD, WHOLE_COMMAND);
    stats_estimate ratio = estimate_ratio(row_of(self, SIDE_NEW, WHOLE_COMMAND), old, METRIC_TIME);
    return estimate_median(old, METRIC_TIME) * (side == SIDE_NEW ? ratio.value : 1);
}

/* Records nothing if it finds that the benchmark must be timed plainly. */
static bool run_sliced(gate_command *self, const heat *now, guint round, GError **error) {
    const char *name = now->contest->subject, *objection = NULL;
    benchmark *known = benchmark_of(self, name);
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
            record(self, now->order[i], name, round, &outcomes[i], true);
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
    record(self, side, name, round, &outcome, false);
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
    const benchmark *known = benchmark_of(self, name);
    gate_metric_kind kind = self->step->kind;
    guint round = self->step->first_round + now->round;
    const char *key = kind == KIND_TIME        ? METRIC_TIME
                      : kind == KIND_WALL_TIME ? METRIC_WALL_TIME
                                               : METRIC_TREE_PEAK_PSS;
    if (has_sample(row_of(self, SIDE_NEW, name), key, round))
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
    const results_row *old = row_of(self, SIDE_OLD, name), *new = row_of(self, SIDE_NEW, name);
    return old != NULL && old->error == NULL && new != NULL &&new->error == NULL;
}

/* A benchmark that OLD lacks is run just once, to show that it works. */
static bool is_new_and_untried(const gate_command *self, const char *name) {
    const results_row *new = row_of(self, SIDE_NEW, name);
    return row_of(self, SIDE_OLD, name) == NULL &&
           new != NULL &&new->error == NULL &&new->series->len == 0;
}

static bool takes_part(void *data, const contest *which, guint side, guint round) {
    const gate_command *self = data;
    const char *name = which->subject;
    const double *waiting = benchmark_of(self, name)->waiting;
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
        if (outcome != NULL && !check_outcome(self, side, name, outcome))
            continue;
        if (isnan(time_ns))
            fail_row(self, side, name, "it did not run again, without the other tests", NULL);
        results_add_sample(row_of(self, side, name), METRIC_TIME, round, time_ns);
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
        const solo_runs *alone = &benchmark_of(self, WHOLE_COMMAND)->alone[side == SIDE_NEW];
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
    const benchmark *known = benchmark_of(self, WHOLE_COMMAND);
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
    g_hash_table_insert(self->subject.uncounted, row_of(self, SIDE_NEW, WHOLE_COMMAND), reason);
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
        results_add_sample(row_of(self, now->order[0], WHOLE_COMMAND), METRIC_INSTRUCTIONS,
                           self->step->first_round + now->round, count);
    return true;
}

/* A suspected count is taken twice, so the first may use half of what is left of the budget. */
static bool plan_count(gate_command *self, const gate_step *step) {
    bool waits = step->again || is_asked_for(self, "instructions", WHOLE_COMMAND);
    self->count_limit_s = waits ? 0 : fmax(step->seconds_left / 2, 1e-3);
    double expected_s = TYPICAL_CACHEGRIND_SLOWDOWN *
                        benchmark_of(self, WHOLE_COMMAND)->alone[SIDE_NEW].least_cpu_ns / 1e9;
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
                      .may_overlap = counts && benchmark_of(self, name)->ran_beside_copies,
                      .round_s = 1};
    }
    g_autoptr(progress) bar = step->again || step->rounds <= 2 ? NULL : progress_new();
    schedule order = {contests, count, resources_cores(), bar};
    executor through = {self, counts ? count_heat : run_heat, takes_part, NULL};
    if (self->is_python_suite)
        through = (executor){.self = self, .run = run_python_heat};
    return schedule_run(&order, &through, error);
}

static bool measure(void *data, const gate_step *step, GError **error) {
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
        check_work_was_done(self);
    return true;
}

/* Finding out what the command is */

/* An untimed run, which also lets the side write its caches. */
static bool try_side(gate_command *self, side_index side, used_files *files,
                     program_outcome *outcome, GError **error) {
    g_auto(side_command) command = side_command_of(self->sides, side);
    g_autofree char *log = side_output_path(self->sides, side, "used");
    side_command_preload_escort(&command);
    side_command_set(&command, ESCORT_LOG, log);
    gbench_suite_cut_short(&command);
    if (!output_write(log, "", 0, error) ||
        !python_suite_choose(self->sides, side, NULL, &command, error))
        return false;
    program which = side_command_program(&command, self->options.timeout_s);
    if (!program_run(&which, outcome, error))
        return false;
    used_files_read(files, log, self->sides->executables[side]);
    self->runs_python |= used_files_have_suffix(files, "/" ESCORT_MODULES "/sitecustomize.py");
    return true;
}

static bool list_side(gate_command *self, side_index side, GPtrArray *names, GError **error) {
    if (self->gbench != NULL)
        return gbench_suite_list(self->gbench, side, names, error);
    g_autoptr(results_run) met = python_suite_read(self->sides, side);
    for (guint i = 0; self->is_python_suite && i < met->rows->len; i++)
        g_ptr_array_add(names, g_strdup(results_row_at(met, i)->workload));
    if (!self->is_python_suite)
        g_ptr_array_add(names, g_strdup(WHOLE_COMMAND));
    return true;
}

static bool add_rows(gate_command *self, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (side_index side = SIDE_OLD; side <= SIDE_NEW; side++) {
        guint first = names->len;
        if (!list_side(self, side, names, error))
            return false;
        for (guint i = first; i < names->len; i++) {
            if (!gate_globs_pick(self->options.workloads, names->pdata[i]))
                continue;
            results_add_row(self->subject.runs[side], names->pdata[i], COMMAND_ARM);
            if (side == SIDE_OLD)
                results_add_row(self->subject.runs[SIDE_CONTROL], names->pdata[i], COMMAND_ARM);
        }
    }
    if (names->len == 0)
        return fail_input(error, "the command lists no benchmark; check its --benchmark_filter");
    return gate_globs_check("--workloads", self->options.workloads, names, error) &&
           gate_thresholds_check(self->options.thresholds, names, error);
}

static void withhold_for(gate_command *self, char *objection) {
    if (objection != NULL)
        gate_subject_withhold(&self->subject, "%s", objection);
    g_free(objection);
}

static bool identify(gate_command *self, const used_files files[SIDE_CONTROL],
                     const program_outcome outcomes[SIDE_CONTROL], GError **error) {
    if (outcomes[SIDE_OLD].failure != NULL || outcomes[SIDE_NEW].failure != NULL) {
        for (side_index side = 0; side < SIDE_COUNT; side++)
            results_add_row(self->subject.runs[side], WHOLE_COMMAND, COMMAND_ARM);
        for (side_index side = SIDE_OLD; side <= SIDE_NEW; side++) {
            if (check_outcome(self, side, WHOLE_COMMAND, &outcomes[side]))
                continue;
            g_autofree char *remedy =
                provenance_lacking_environment(self->sides, side, outcomes[side].last_words);
            if (remedy != NULL)
                results_add_warning(self->subject.runs[side], "%s", remedy);
        }
        return true;
    }
    for (side_index side = SIDE_OLD; side <= SIDE_NEW; side++) {
        withhold_for(self, provenance_objection(self->sides, side, &files[side]));
        withhold_for(self, python_suite_objection(self->sides, side, &files[side]));
        g_autoptr(results_run) met = python_suite_read(self->sides, side);
        self->is_python_suite |= met->rows->len > 0;
    }
    withhold_for(self, pinned_packages_objection(self->sides, files));
    for (side_index side = SIDE_OLD; self->is_python_suite && side <= SIDE_NEW; side++)
        solo_runs_add(&benchmark_of(self, WHOLE_COMMAND)->alone[side], &outcomes[side]);
    self->gbench = self->is_python_suite ? NULL : gbench_suite_find(self->sides, files);
    g_autofree char *line = g_strjoinv(" ", (GStrv)self->sides->request.command);
    if (!self->is_python_suite && g_regex_match_simple(SELF_TIMING, line, G_REGEX_RAW, 0))
        gate_subject_withhold(&self->subject,
                              "The command chooses how often to repeat its work, so its cost says "
                              "nothing of its speed. Gate one that does a fixed amount of work.");
    if (!add_rows(self, error))
        return false;
    const results_run *new = self->subject.runs[SIDE_NEW];
    bool is_timed = !self->is_python_suite || new->rows->len == 0;
    for (guint i = 0; i < new->rows->len && !is_timed; i++)
        is_timed =
            gate_judges(self->options.thresholds, KIND_TIME, results_row_at(new, i)->workload);
    return is_timed || fail_input(error, "time is off, and is all that these benchmarks measure");
}

static bool try_sides(gate_command *self, GError **error) {
    used_files files[SIDE_COUNT] = {0};
    program_outcome outcomes[SIDE_COUNT] = {0};
    bool went_on = true;
    g_printerr("objbench: trying the command on each side\n");
    for (side_index side = 0; side < SIDE_COUNT; side++)
        went_on = went_on && try_side(self, side, &files[side], &outcomes[side], error);
    went_on = went_on && identify(self, files, outcomes, error);
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        used_files_clear(&files[side]);
        program_outcome_clear(&outcomes[side]);
    }
    return went_on;
}

static void describe(gate_command *self) {
    g_autofree char *command = secrets_command(self->sides->request.command);
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        results_run *run = self->subject.runs[side];
        measure_describe_machine(NULL, run);
        results_set_kind(run, "run");
        results_set_context(run, "program", command);
        results_set_context(run, "commit", self->sides->sources[side == SIDE_NEW].commit);
        results_set_context(run, "timing", timing_name(self->options.timing));
        run->complete = true;
        if (self->gbench != NULL)
            results_add_note(run,
                             "Instructions are not counted, since Google Benchmark chooses the "
                             "number of iterations. Wall time has a row where a benchmark "
                             "waits.");
    }
    self->clock = g_strdup_printf(
        self->is_python_suite ? "Time is the mean wall time of a call, in each benchmark of `%s`."
        : self->gbench != NULL
            ? "Time is `cpu_time` in `%s`, or `real_time` for a benchmark that asked for it."
            : "Time is the CPU time of all the processes of `%s`.",
        command);
}

gate_command *gate_command_new(const project *sides, const command_options *options,
                               GError **error) {
    g_autoptr(gate_command) self = g_new0(gate_command, 1);
    self->sides = sides;
    self->options = *options;
    self->benchmarks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    gate_subject *subject = &self->subject;
    *subject = (gate_subject){.runs = {results_run_new(), results_run_new(), results_run_new()},
                              .uncounted = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              .lost = g_hash_table_new(g_str_hash, g_str_equal),
                              .self = self,
                              .measure = measure};
    if (!try_sides(self, error))
        return NULL;
    /* Memory goes first, as its runs are alone. Wall time is the noisiest, and gets what is left.
     */
    if (!self->is_python_suite)
        subject->kinds[subject->kind_count++] = KIND_RSS;
    subject->kinds[subject->kind_count++] = KIND_TIME;
    if (!self->is_python_suite && self->gbench == NULL)
        subject->kinds[subject->kind_count++] = KIND_INSTRUCTIONS;
    if (!self->is_python_suite)
        subject->kinds[subject->kind_count++] = KIND_WALL_TIME;
    subject->has_wall_time = !self->is_python_suite;
    describe(self);
    return g_steal_pointer(&self);
}

const gate_subject *gate_command_subject(const gate_command *self) {
    return &self->subject;
}

const char *gate_command_clock(const gate_command *self) {
    return self->clock;
}

void gate_command_free(gate_command *self) {
    gate_subject_clear(&self->subject);
    g_clear_pointer(&self->gbench, gbench_suite_free);
    g_hash_table_unref(self->benchmarks);
    g_mutex_clear(&self->lock);
    g_free(self->clock);
    g_free(self);
}
