/* Finds out what the command is, by a run on each side, and makes a subject of it. */
#include "gate_command.h"

#include "command_rounds.h"
#include "context.h"
#include "escort.h"
#include "output_file.h"
#include "pinned_packages.h"
#include "python_suite.h"
#include "secrets.h"

/* Tools that run for as long whatever the speed, and that we cannot steer. */
#define SELF_TIMING                                                                                \
    "-m ?timeit\\b(?!.* (-n|--number))|\\bgo test\\b.* -bench\\b(?!.*time[= ]\\d+x)|"              \
    "\\bcargo (bench|criterion)\\b|\\b(asv|pyperformance) run\\b"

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
            if (command_check_outcome(self, side, WHOLE_COMMAND, &outcomes[side]))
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
        solo_runs_add(&command_benchmark(self, WHOLE_COMMAND)->alone[side], &outcomes[side]);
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
                              .measure = command_measure};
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
