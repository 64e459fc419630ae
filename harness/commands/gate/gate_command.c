#include "gate_command.h"

#include "child.h"
#include "context.h"
#include "estimate.h"
#include "foreign_results.h"
#include "format.h"
#include "fresh_code.h"
#include "gate_instructions.h"
#include "json_file.h"
#include "output_file.h"
#include "programs.h"
#include "resources.h"
#include "schedule.h"
#include "seconds.h"
#include "secrets.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#define WHOLE_COMMAND "command"
/* The library's own half second a sample buys nothing here, where each round is a new sample. Every
 * release takes a bare number, and a flag in the user's command overrides the variable. */
#define BENCHMARK_MIN_TIME_S "0.1"
/* Memory is sampled every few milliseconds. */
#define SHORTEST_SAMPLED_NS 20e6
#define TYPICAL_CACHEGRIND_SLOWDOWN 16

struct gate_command {
    gate_subject subject;
    const project *sides;
    command_options options;
    /* For a Google Benchmark binary: a row's name -> the name that the binary lists. Else NULL. */
    GHashTable *listed;
    char *clock;
    /* Where each side's tools write. */
    char *outputs[SIDE_COUNT];
    GStrv environments[SIDE_COUNT];

    /* Of the step that is being measured. */
    const gate_step *step;
    guint rounds_begun;
    /* For a count of instructions that must keep the budget; else 0. */
    double count_limit_s;
    /* Both sides are counted at once. */
    GMutex lock;
};

static results_row *row_of(const gate_command *self, side_index side, const char *name) {
    return results_find_row(self->subject.runs[side], name, COMMAND_ARM);
}

/* Running a stranger's program with flags that it does not know could do anything, so we read it:
 * the library is either in it, with its usage text, or named among those that it needs. */
static bool is_google_benchmark(const char *executable) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(executable, false, NULL);
    const char *bytes = file != NULL ? g_mapped_file_get_contents(file) : NULL;
    size_t length = bytes != NULL ? g_mapped_file_get_length(file) : 0;
    /* Joined here, or objbench would find them in itself. */
    const char *const signs[][2] = {
        {"[--benchmark", "_list_tests="}, {"libbenchmark", ".so"}, {"libbenchmark", "_main.so"}};
    for (size_t i = 0; length > 4 && memcmp(bytes, "\177ELF", 4) == 0 && i < G_N_ELEMENTS(signs);
         i++) {
        g_autofree char *sign = g_strconcat(signs[i][0], signs[i][1], NULL);
        if (memmem(bytes, length, sign, strlen(sign)) != NULL)
            return true;
    }
    return false;
}

/* The library takes a POSIX extended regular expression. */
static char *filter_for(const char *name) {
    GString *filter = g_string_new("--benchmark_filter=^");
    for (; *name != '\0'; name++) {
        if (strchr(".[\\()*+?{|^$", *name) != NULL)
            g_string_append_c(filter, '\\');
        g_string_append_c(filter, *name);
    }
    return g_string_free(g_string_append_c(filter, '$'), false);
}

static char *benchmark_file(const gate_command *self, side_index side) {
    return g_build_filename(self->outputs[side], "benchmark.json", NULL);
}

/* Our flags come last, where they override the user's. */
static GStrv words_for(const gate_command *self, side_index side, const char *name) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_auto(GStrv) valgrind =
        self->step->kind == KIND_INSTRUCTIONS ? cachegrind_words(self->outputs[side], true) : NULL;
    if (valgrind != NULL)
        g_strv_builder_addv(words, (const char **)valgrind);
    g_strv_builder_addv(words, (const char **)self->sides->request.command);
    if (self->listed != NULL) {
        g_autofree char *file = benchmark_file(self, side);
        g_autofree char *filter = filter_for(g_hash_table_lookup(self->listed, name));
        g_autofree char *out = g_strconcat("--benchmark_out=", file, NULL);
        g_strv_builder_add_many(words, filter, out, "--benchmark_out_format=json", NULL);
        g_unlink(file);
    }
    return g_strv_builder_end(words);
}

/* The control is the old code, so its failure is the old side's. */
static void fail_row(gate_command *self, side_index side, const char *name, const char *reason,
                     const char *output, bool sliced) {
    results_row *row = row_of(self, side == SIDE_CONTROL ? SIDE_OLD : side, name);
    if (row->error != NULL)
        return;
    g_autofree char *said = g_strstrip(g_strdup(output != NULL ? output : ""));
    const char *last_line = strrchr(said, '\n') != NULL ? strrchr(said, '\n') + 1 : said;
    g_autofree char *brief = g_strconcat(reason, *said != '\0' ? ": " : "", last_line, NULL);
    results_set_text(&row->error, brief);
    g_printerr("objbench: %s failed on %s: %s%s%s\n", name, side_name(side), reason,
               *said != '\0' ? "; its output ends:\n" : "", said);
    if (sliced)
        g_printerr("objbench: three copies ran at once; if they cannot, use --timing plain\n");
}

/* Repetitions within a process are one sample. */
static void copy_samples(results_row *into, const results_row *from, guint round, bool sliced) {
    for (guint i = 0; i < from->series->len; i++) {
        const char *stored = ((const results_series *)from->series->pdata[i])->metric;
        const char *key =
            stored + (g_str_has_prefix(stored, AGGREGATE_MEAN) ? strlen(AGGREGATE_MEAN) : 0);
        bool wanted = strcmp(key, METRIC_TIME) == 0 || g_str_has_prefix(key, COUNTER_PREFIX) ||
                      (!sliced && (strcmp(key, METRIC_WALL_TIME) == 0 ||
                                   strcmp(key, METRIC_UNJUDGED_CPU_TIME) == 0));
        if (wanted && (key == stored || results_find_series(from, key) == NULL))
            results_add_sample(into, key, round, estimate_median(from, stored));
    }
}

static bool is_sliced(const gate_command *self, const char *name) {
    /* A stopped process loses wall time, and threads need the cores together. */
    bool runs_alone =
        self->listed != NULL && (gbench_uses_wall_clock(name) || strstr(name, "/threads:") != NULL);
    return self->options.timing == TIMING_TURNS && !runs_alone;
}

static void record_benchmark(gate_command *self, side_index side, const char *name, guint round,
                             const program_outcome *outcome) {
    g_autofree char *path = benchmark_file(self, side);
    g_autoptr(json_object) root = json_file_read(path, NULL);
    g_autoptr(results_run) written = gbench_from_json(root, path, false, NULL);
    const results_row *found =
        written != NULL ? results_find_row(written, name, FOREIGN_ARM) : NULL;
    results_row *row = row_of(self, side, name);
    if (found == NULL || found->error != NULL) {
        fail_row(self, side, name, found != NULL ? found->error : "it wrote no result",
                 found != NULL ? NULL : outcome->last_words, false);
    } else if (self->step->kind == KIND_TIME) {
        copy_samples(row, found, round, is_sliced(self, name));
    } else if (found->series->len > 0) {
        results_add_sample(row, METRIC_TREE_PEAK_PSS, round, outcome->memory.peak_pss_bytes);
        if (is_sliced(self, name))
            results_add_sample(row, METRIC_WALL_TIME, round,
                               estimate_median(found, METRIC_WALL_TIME));
    }
}

static bool count_instructions(void *data, const heat *now, GError **error) {
    gate_command *self = data;
    side_index side = now->order[0];
    g_auto(GStrv) argv = words_for(self, side, WHOLE_COMMAND);
    child_request request = {.argv = (const char *const *)argv,
                             .environment = (const char *const *)self->environments[side],
                             .directory = self->sides->directories[side],
                             .place = CHILD_OWN_SESSION,
                             .streams = &(child_streams){-1, -1, CHILD_KEPT, -1},
                             .timeout_s = self->count_limit_s};
    g_auto(child_result) result = {0};
    double start_s = seconds_now();
    if (!child_run(&request, &result, error))
        return false;
    /* valgrind writes a count even for a program that it killed. */
    double count = cachegrind_take_sum(self->outputs[side]);
    char *reason = NULL;
    if (result.failure != NULL && self->count_limit_s > 0 &&
        seconds_now() - start_s >= self->count_limit_s)
        reason = g_strdup("valgrind ran past the budget; --threshold instructions=1 waits for it");
    else if (result.failure != NULL)
        reason = g_strdup_printf("under valgrind, %s %s", side_name(side), result.failure);
    else if (isnan(count))
        reason = g_strdup("cachegrind wrote no count");
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    if (reason != NULL)
        g_hash_table_insert(self->subject.uncounted, row_of(self, SIDE_NEW, WHOLE_COMMAND), reason);
    else
        results_add_sample(row_of(self, side, WHOLE_COMMAND), METRIC_INSTRUCTIONS,
                           self->step->first_round + now->round, count);
    return true;
}

static void record(gate_command *self, side_index side, const char *name, const heat *now,
                   const program_outcome *outcome) {
    guint round = self->step->first_round + now->round;
    results_row *row = row_of(self, side, name);
    bool timed = self->step->kind == KIND_TIME;
    if (outcome->was_cut_short && side != SIDE_CONTROL)
        results_add_warning(self->subject.runs[side],
                            "A process was still at work after the command had ended, and was "
                            "killed. The figures lack the rest of its work.");
    program_outcome_warn(outcome, self->subject.runs[side]);
    if (!timed && outcome->failure == NULL && outcome->wall_ns < SHORTEST_SAMPLED_NS)
        results_add_warning(self->subject.runs[side],
                            "The command ends within %s, too soon for its peak of memory to be "
                            "seen surely. Give it more work.",
                            format_ns(SHORTEST_SAMPLED_NS).text);
    if (outcome->failure != NULL) {
        g_autofree char *reason = g_strconcat("it ", outcome->failure, NULL);
        fail_row(self, side, name, reason, outcome->last_words, now->count > 1);
    } else if (self->listed != NULL) {
        record_benchmark(self, side, name, round, outcome);
    } else {
        results_add_sample(row, timed ? METRIC_TIME : METRIC_TREE_PEAK_PSS, round,
                           timed ? outcome->cpu_ns : outcome->memory.peak_pss_bytes);
        /* From the timed runs, or if those are sliced from the others. */
        if (timed != is_sliced(self, name))
            results_add_sample(row, METRIC_WALL_TIME, round, outcome->wall_ns);
    }
}

/* The CPU time of a run; NAN until one is timed. A benchmark takes the same time on any side. */
static double expected_ns(const gate_command *self, side_index side) {
    if (self->listed != NULL)
        return NAN;
    const results_row *old = row_of(self, SIDE_OLD, WHOLE_COMMAND);
    stats_estimate ratio = estimate_ratio(row_of(self, SIDE_NEW, WHOLE_COMMAND), old, METRIC_TIME);
    return estimate_median(old, METRIC_TIME) * (side == SIDE_NEW ? ratio.value : 1);
}

static bool begin_round(gate_command *self, guint round, GError **error) {
    if (self->step->kind != KIND_TIME || round < self->rounds_begun)
        return true;
    self->rounds_begun = round + 1;
    for (side_index side = 0; side < SIDE_COUNT; side++)
        if (!fresh_code_write(self->sides->code[side], error))
            return false;
    return true;
}

static bool run_heat(void *data, const heat *now, GError **error) {
    gate_command *self = data;
    if (!begin_round(self, now->round, error))
        return false;
    const char *name = now->contest->subject;
    program programs[SIDE_COUNT];
    program_outcome outcomes[SIDE_COUNT] = {0};
    double expected[SIDE_COUNT];
    bool known = now->count > 1;
    for (guint i = 0; i < now->count; i++) {
        side_index side = now->order[i];
        programs[i] = (program){.argv = (const char *const *)words_for(self, side, name),
                                .environment = (const char *const *)self->environments[side],
                                .directory = self->sides->directories[side],
                                .timeout_s = self->options.timeout_s};
        expected[i] = known ? expected_ns(self, side) : NAN;
        known &= expected[i] > 0;
    }
    bool ran = now->count > 1 ? programs_run_sliced(programs, now->count, known ? expected : NULL,
                                                    outcomes, error)
                              : program_run(programs, outcomes, error);
    for (guint i = 0; i < now->count; i++) {
        if (ran)
            record(self, now->order[i], name, now, &outcomes[i]);
        program_outcome_clear(&outcomes[i]);
        g_strfreev((GStrv)programs[i].argv);
    }
    return ran;
}

static bool takes_part(void *data, const contest *which, guint side, guint round) {
    const gate_command *self = data;
    const results_row *old = row_of(self, SIDE_OLD, which->subject);
    const results_row *new = row_of(self, SIDE_NEW, which->subject);
    if (new == NULL || new->error != NULL)
        return false;
    /* A benchmark that OLD lacks is run just once, to show that it works. */
    if (old == NULL)
        return side == SIDE_NEW && round == 0 && new->series->len == 0;
    return old->error == NULL;
}

/* A suspected count is taken twice, so the first may use half of what is left of the budget. */
static bool plan_count(gate_command *self, const gate_step *step) {
    const gate_thresholds *thresholds = self->options.thresholds;
    bool asked_for = gate_rule_for(thresholds, gate_metric_named(thresholds, "instructions", false),
                                   WHOLE_COMMAND) != NULL;
    self->count_limit_s = asked_for || step->again ? 0 : fmax(step->seconds_left / 2, 1e-3);
    double expected_s = TYPICAL_CACHEGRIND_SLOWDOWN * expected_ns(self, SIDE_NEW) / 1e9;
    g_auto(GStrv) valgrind = cachegrind_words(self->outputs[SIDE_NEW], true);
    char *reason = NULL;
    if (valgrind == NULL)
        reason = g_strdup(CACHEGRIND_MISSING);
    else if (self->count_limit_s > 0 && expected_s > self->count_limit_s)
        reason = g_strdup_printf("valgrind would take about %s s, which the budget lacks; "
                                 "--threshold instructions=1 waits for it",
                                 format_number(expected_s).text);
    if (reason != NULL)
        g_hash_table_insert(self->subject.uncounted, row_of(self, SIDE_NEW, WHOLE_COMMAND), reason);
    return reason == NULL;
}

static bool measure(void *data, const gate_step *step, GError **error) {
    gate_command *self = data;
    self->step = step;
    self->rounds_begun = 0;
    if (step->kind == KIND_INSTRUCTIONS && !plan_count(self, step))
        return true;
    g_autofree contest *contests = g_new(contest, step->workloads->len);
    for (guint i = 0; i < step->workloads->len; i++) {
        char *name = step->workloads->pdata[i];
        contests[i] = (contest){.label = name,
                                .subject = name,
                                .contenders = step->kind == KIND_TIME ? SIDE_COUNT : SIDE_CONTROL,
                                .rounds = step->rounds,
                                .together = step->kind == KIND_TIME && is_sliced(self, name),
                                .may_overlap = step->kind == KIND_INSTRUCTIONS &&
                                               self->options.timing == TIMING_TURNS,
                                .round_s = 1};
    }
    g_autoptr(progress) bar = step->again || step->rounds == 1 ? NULL : progress_new();
    schedule order = {contests, step->workloads->len, resources_cores(), bar};
    executor through = {self, step->kind == KIND_INSTRUCTIONS ? count_instructions : run_heat,
                        takes_part, NULL};
    return schedule_run(&order, &through, error);
}

/* The lines that the binary prints when it is asked for its list. `filter` may be NULL. */
static GStrv listing(const gate_command *self, side_index side, const char *filter,
                     GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)self->sides->request.command);
    g_strv_builder_add_many(words, "--benchmark_list_tests=true", "--benchmark_format=console",
                            filter, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autoptr(GString) output =
        checkout_output((const char *const *)argv, self->sides->directories[side],
                        (const char *const *)self->environments[side], error);
    return output != NULL ? g_strsplit(output->str, "\n", -1) : NULL;
}

/* Adds the names to `all`, and a row for each that is picked. */
static bool list_benchmarks(gate_command *self, side_index side, GPtrArray *all, GError **error) {
    g_auto(GStrv) lines = listing(self, side, NULL, error);
    if (lines == NULL) {
        g_prefix_error(error, "cannot list the benchmarks of %s: ", side_name(side));
        return false;
    }
    /* What it prints with no benchmark chosen is its own talk, such as a banner. */
    g_auto(GStrv) talk = listing(self, side, "--benchmark_filter=^$", NULL);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines; *line != NULL; line++) {
        if (**line == '\0' || (talk != NULL && g_strv_contains((const char *const *)talk, *line)))
            continue;
        guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, *line)) + 1;
        g_hash_table_insert(uses, *line, GUINT_TO_POINTER(use));
        g_autofree char *valid = g_utf8_make_valid(*line, -1);
        char *name = gbench_row_name(valid, use);
        g_ptr_array_add(all, name);
        g_hash_table_insert(self->listed, g_strdup(name), g_strdup(*line));
        if (!gate_globs_pick(self->options.workloads, name))
            continue;
        results_add_row(self->subject.runs[side], name, COMMAND_ARM);
        if (side == SIDE_OLD)
            results_add_row(self->subject.runs[SIDE_CONTROL], name, COMMAND_ARM);
    }
    return true;
}

static bool add_rows(gate_command *self, GError **error) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    if (self->listed == NULL) {
        g_ptr_array_add(all, g_strdup(WHOLE_COMMAND));
        for (side_index side = 0; side < SIDE_COUNT; side++)
            results_add_row(self->subject.runs[side], WHOLE_COMMAND, COMMAND_ARM);
    } else if (!list_benchmarks(self, SIDE_OLD, all, error) ||
               !list_benchmarks(self, SIDE_NEW, all, error)) {
        return false;
    }
    if (all->len == 0)
        return fail_input(error, "the command lists no benchmark; check its --benchmark_filter");
    return gate_globs_check("--workloads", self->options.workloads, all, error) &&
           gate_thresholds_check(self->options.thresholds, all, error);
}

static bool prepare_side(gate_command *self, side_index side, const char *command, GError **error) {
    results_run *run = self->subject.runs[side] = results_run_new();
    measure_describe_machine(NULL, run);
    results_set_kind(run, "run");
    results_set_context(run, "program", command);
    results_set_context(run, "commit", self->sides->sources[side == SIDE_NEW].commit);
    results_set_context(run, "timing", timing_name(self->options.timing));
    run->complete = true;
    self->environments[side] = g_strdupv(self->sides->environments[side]);
    if (self->listed != NULL) {
        self->environments[side] = g_environ_setenv(self->environments[side], "BENCHMARK_MIN_TIME",
                                                    BENCHMARK_MIN_TIME_S, false);
        results_add_note(run, "Instructions are not counted, since Google Benchmark chooses the "
                              "number of iterations anew in each run.");
    }
    self->outputs[side] = g_strdup_printf("%s/output-%d", self->sides->scratch, side);
    return output_make_folder(self->outputs[side], error);
}

gate_command *gate_command_new(const project *sides, const command_options *options,
                               GError **error) {
    g_autoptr(gate_command) self = g_new0(gate_command, 1);
    self->sides = sides;
    self->options = *options;
    if (is_google_benchmark(sides->executables[SIDE_OLD]) &&
        is_google_benchmark(sides->executables[SIDE_NEW]))
        self->listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    /* Memory goes first: its runs are one at a time, so a failure there is the command's own. */
    self->subject = (gate_subject){.uncounted = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                   .kinds = {KIND_RSS, KIND_TIME, KIND_INSTRUCTIONS},
                                   .kind_count = self->listed != NULL ? 2 : 3,
                                   .self = self,
                                   .measure = measure};
    g_autofree char *command = secrets_command(sides->request.command);
    self->clock = g_strdup_printf(
        self->listed != NULL
            ? "Time is `cpu_time` in `%s`, or `real_time` for a benchmark that asked for it."
            : "Time is the CPU time of all the processes of `%s`.",
        command);
    for (side_index side = 0; side < SIDE_COUNT; side++)
        if (!prepare_side(self, side, command, error))
            return NULL;
    return add_rows(self, error) ? g_steal_pointer(&self) : NULL;
}

const gate_subject *gate_command_subject(const gate_command *self) {
    return &self->subject;
}

const char *gate_command_clock(const gate_command *self) {
    return self->clock;
}

void gate_command_free(gate_command *self) {
    gate_subject_clear(&self->subject);
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        g_free(self->outputs[side]);
        g_strfreev(self->environments[side]);
    }
    g_clear_pointer(&self->listed, g_hash_table_unref);
    g_mutex_clear(&self->lock);
    g_free(self->clock);
    g_free(self);
}
