#include "command_samples.h"

#include "estimate.h"
#include "foreign_results.h"
#include "format.h"
#include "secrets.h"

#include <math.h>
#include <string.h>

/* Memory is sampled every few milliseconds. */
#define SHORTEST_SAMPLED_NS 20e6

results_row *command_row(const gate_command *self, side_index side, const char *name) {
    return results_find_row(self->subject.runs[side], name, COMMAND_ARM);
}

benchmark *command_benchmark(const gate_command *self, const char *name) {
    benchmark *found = g_hash_table_lookup(self->benchmarks, name);
    if (found == NULL) {
        found = g_new0(benchmark, 1);
        found->is_plain = self->options.timing == TIMING_PLAIN ||
                          (self->gbench != NULL && gbench_needs_all_cores(name));
        g_hash_table_insert(self->benchmarks, g_strdup(name), found);
    }
    return found;
}

void command_fail_row(gate_command *self, side_index side, const char *name, const char *reason,
                      const char *output) {
    results_row *row = command_row(self, side == SIDE_CONTROL ? SIDE_OLD : side, name);
    if (row->error != NULL)
        return;
    g_autofree char *said = g_strstrip(g_strdup(output != NULL ? output : ""));
    const char *last_line = strrchr(said, '\n') != NULL ? strrchr(said, '\n') + 1 : said;
    g_autofree char *brief = g_strconcat(reason, *said != '\0' ? ": " : "", last_line, NULL);
    results_set_text(&row->error, brief);
    g_printerr("objbench: %s failed on %s: %s%s%s\n", name, side_name(side), reason,
               *said != '\0' ? "; its output ends:\n" : "", said);
}

bool command_check_outcome(gate_command *self, side_index side, const char *name,
                           const program_outcome *outcome) {
    g_autofree char *reason = g_strconcat("it ", outcome->failure, NULL);
    if (outcome->failure != NULL)
        command_fail_row(self, side, name, reason, outcome->last_words);
    return outcome->failure == NULL;
}

bool command_has_sample(const results_row *row, const char *key, guint round) {
    const results_series *series = results_find_series(row, key);
    for (guint i = 0; series != NULL && i < series->samples->len; i++)
        if (results_sample_at(series, i).round == round)
            return true;
    return false;
}

/* A run alone gives several metrics, whichever one it was for. */
static void add_sample_once(results_row *row, const char *key, guint round, double value) {
    if (!command_has_sample(row, key, round))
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
        command_fail_row(self, side, name, reason, found != NULL ? NULL : outcome->last_words);
        return;
    }
    results_row *row = command_row(self, side, name);
    benchmark *known = command_benchmark(self, name);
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

void command_record(gate_command *self, side_index side, const char *name, guint round,
                    const program_outcome *outcome, bool sliced) {
    results_run *run = self->subject.runs[side];
    results_row *row = command_row(self, side, name);
    benchmark *known = command_benchmark(self, name);
    program_outcome_warn(outcome, run);
    if (outcome->was_cut_short)
        results_add_warning(run, "A process was still at work after the command had ended, and was "
                                 "killed. The figures lack the rest of its work.");
    if (!command_check_outcome(self, side, name, outcome))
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

void command_check_work(gate_command *self) {
    const solo_runs *old = &command_benchmark(self, WHOLE_COMMAND)->alone[SIDE_OLD];
    const solo_runs *new = &command_benchmark(self, WHOLE_COMMAND)->alone[SIDE_NEW];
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
