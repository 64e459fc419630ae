#include "live_record.h"

#include "deployment_collector.h"
#include "live_rows.h"
#include "secrets.h"

#include <string.h>

enum { MOST_LISTED_PROCESSES = 16 };

/* The arms and the program */

static void describe_arm(results_run *run, json_object *section, const deployment *self) {
    results_arm *entry =
        self->base != NULL ? arm_store(self->base, run) : results_add_arm(run, self->name);
    json_object *facts = json_add_child(section, entry->name, json_object_new_object());
    results_set_text(&entry->missing, self->left_out);
    if (self->left_out != NULL) {
        json_add_flag(facts, "left_out", true);
        return;
    }
    g_autofree char *line = deployment_line(self), *preparation = deployment_preparation(self);
    g_autofree char *python = collector_line(arm_spec_setting(&self->spec, ARM_GC_THRESHOLD),
                                             arm_spec_setting(&self->spec, ARM_GC_FREEZE));
    json_add_text(facts, "environment", line);
    json_add_text(facts, "preparation", preparation);
    json_add_text(facts, "python", python);
}

static void describe_runtime(results_run *run, const testimony *program) {
    bool is_cpython = program->runtime == RUNTIME_CPYTHON;
    g_autofree char *cpython =
        g_strconcat("CPython ", program->python_version,
                    program->is_free_threaded ? ", free-threaded" : "", NULL);
    results_set_context(run, "runtime",
                        is_cpython                         ? cpython
                        : program->runtime == RUNTIME_PYPY ? "PyPy"
                                                           : basename(program->executable));
    results_set_context(run, "python", is_cpython ? program->python_version : NULL);
    results_set_context(run, "hash_seed", is_cpython ? program->hash_seed : NULL);
    if (program->is_free_threaded || program->runtime == RUNTIME_PYPY)
        results_add_note(run, "This interpreter keeps small objects in a heap of its own, so "
                              "another malloc changes only the rest.");
}

void live_record_plan(results_run *run, const live_plan *plan, const live_survey *survey) {
    json_object *section = json_object_new_object();
    results_set_section(run, LIVE_SECTION, section);
    results_set_section(run, LIVE_PROGRAM_SECTION, json_object_new_object());
    json_add_number(live_program_facts(run), "pythons", survey->started_pythons);
    results_set_text(&results_add_workload(run, LIVE_WORKLOAD)->summary,
                     "The real program; an operation is one whole run");
    describe_runtime(run, &survey->program);
    for (guint i = 0; i < plan->arms->len; i++) {
        const deployment *self = plan->arms->pdata[i];
        describe_arm(run, section, self);
        const char *options = g_environ_getenv(self->environment, "MALLOC_CONF");
        if (survey->subject.forks_workers && options != NULL &&
            strstr(options, "background_thread:true") != NULL)
            results_add_warning(run,
                                "Under `%s`, jemalloc's background thread does nothing in the "
                                "forked workers, since no thread survives a fork.",
                                self->name);
    }
    for (guint i = 0; i < plan->site->tuned->len; i++) {
        const char *name = plan->site->tuned->pdata[i];
        g_autofree char *entry = g_strjoin("=", name, g_getenv(name), NULL);
        g_autofree char *shown = secrets_variable(entry);
        results_add_warning(run,
                            "Your environment sets `%s`. That is measured as the arm "
                            "`" DEPLOYMENT_CURRENT "`, which ratios and advice are against, and "
                            "is left out of the other allocators.",
                            shown);
    }
}

static bool was_switch_tried(const results_run *run, const live_plan *plan,
                             const library_cure *cure) {
    for (guint i = 0; cure != NULL && i < plan->arms->len; i++) {
        const deployment *self = plan->arms->pdata[i];
        for (const char *const *each = cure->switches; *each != NULL; each++)
            if (live_has_samples(run, self->name) &&
                g_strv_contains((const char *const *)self->environment, *each))
                return true;
    }
    return false;
}

static void add_own_memory(json_object *list, const char *name, double bytes, bool is_reached) {
    json_object *entry = json_add_item(list);
    json_add_text(entry, "name", name);
    json_add_number(entry, "bytes", round(bytes));
    json_add_flag(entry, "is_reached", is_reached);
}

void live_record_own_memory(results_run *run, const live_plan *plan, const live_survey *survey) {
    json_object *list =
        json_add_child(live_program_facts(run), "own_memory", json_object_new_array());
    for (guint i = 0; i < survey->mapped->len; i++) {
        const mapped_memory *mapped = &g_array_index(survey->mapped, mapped_memory, i);
        const library_cure *cure = cure_for_library(mapped->file_name);
        if (live_survey_is_much(survey, mapped->bytes))
            add_own_memory(list, cure != NULL ? cure->name : mapped->file_name, mapped->bytes,
                           was_switch_tried(run, plan, cure));
    }
}

/* A run */

static int by_share(const void *a, const void *b) {
    double first = ((const witnessed_process *)a)->share,
           second = ((const witnessed_process *)b)->share;
    return (first < second) - (first > second);
}

static json_object *list_processes(const witnessed_run *seen, bool is_server) {
    g_autoptr(GArray) sorted = g_array_copy(seen->processes);
    g_array_sort(sorted, by_share);
    json_object *list = json_object_new_array();
    for (guint i = 0; i < MIN(sorted->len, MOST_LISTED_PROCESSES); i++) {
        const witnessed_process *each = &g_array_index(sorted, witnessed_process, i);
        json_object *entry = json_add_item(list);
        g_autofree char *name = witnessed_process_name(each);
        json_add_text(entry, "command", name);
        json_add_number(entry, "pid", each->seen.pid);
        json_add_number(entry, "parent", each->seen.parent);
        json_add_number(entry, "cpu_ns", each->cpu_ns);
        if (each->seen.peak_pss_bytes > 0) {
            json_add_number(entry, "peak_pss_bytes", round(each->seen.peak_pss_bytes));
            json_add_number(entry, "peak_rss_bytes", each->seen.peak_rss_bytes);
        }
        if (is_server && !each->seen.has_ended && each->seen.pss_bytes > 0)
            json_add_number(entry, "end_pss_bytes", round(each->seen.pss_bytes));
        const char *library = each->told != NULL ? each->told->malloc_library : NULL;
        g_autofree char *owner =
            library != NULL ? g_utf8_make_valid(*library ? basename(library) : "its own", -1)
                            : NULL;
        json_add_text(entry, "malloc", owner);
    }
    return list;
}

static void add_bytes(results_row *row, const char *metric, guint round, double bytes) {
    if (bytes > 0)
        results_add_sample(row, metric, round, nearbyint(bytes));
}

static void record_memory(results_row *row, guint round, const live_outcome *outcome,
                          bool is_server) {
    const witnessed_process *main = outcome->seen.main;
    const process_memory *start = &main->told->start, *end = &main->told->end;
    bool read_itself = !is_server && end->peak_bytes > 0;
    add_bytes(row, METRIC_TREE_PEAK_PSS, round, live_outcome_peak_bytes(outcome, is_server));
    add_bytes(row, METRIC_TREE_MEAN_PSS, round, outcome->run.memory.mean_pss_bytes);
    add_bytes(row, METRIC_TREE_END_PSS, round, live_outcome_end_bytes(outcome, is_server));
    add_bytes(row, METRIC_PROCESS_PEAK, round,
              read_itself ? (double)end->peak_bytes : main->seen.peak_rss_bytes);
    add_bytes(row, METRIC_PROCESS_END, round,
              read_itself ? (double)end->resident_bytes : main->seen.rss_bytes);
    if (!read_itself || start->peak_bytes == 0)
        return;
    /* A replay sees neither the interpreter's first state nor pages of code. */
    double outside = (double)(start->anonymous_bytes + end->resident_bytes - end->anonymous_bytes);
    results_add_sample(row, METRIC_PEAK_RSS, round, (double)end->peak_bytes - outside);
    results_add_sample(row, METRIC_AFTER_FREE_RSS, round, (double)end->resident_bytes - outside);
}

static void record_time(results_row *row, guint round, const live_outcome *outcome,
                        bool is_server) {
    const program_outcome *run = &outcome->run;
    double cpu_ns = outcome->seen.cpu_ns;
    results_add_sample(row, METRIC_TIME, round, cpu_ns);
    results_add_sample(row, METRIC_WALL_TIME, round, run->wall_ns);
    results_add_sample(row, METRIC_LOAD_TIME, round, run->load_wall_ns);
    results_add_sample(row, METRIC_MINOR_FAULTS, round, run->minor_faults);
    results_add_sample(row, METRIC_SAMPLING_TIME, round, nearbyint(run->sampling_cpu_ns));
    if (is_server) {
        cpu_ns -= witnessed_run_shutdown_cpu_ns(&outcome->seen);
        results_add_sample(row, METRIC_SERVING_TIME, round, nearbyint(cpu_ns));
    }
    collector_tally collector = witnessed_run_collector(&outcome->seen, is_server);
    results_add_sample(row, METRIC_GC_TIME, round, collector.cpu_ns);
    results_add_sample(row, METRIC_GC_SHARE, round, collector.cpu_ns / cpu_ns);
    results_add_sample(row, METRIC_GC_LONGEST_PAUSE, round, collector.longest_pause_ns);
    results_add_sample(row, METRIC_GC_COLLECTIONS, round, collector.collections);
    results_add_sample(row, METRIC_GC_FREED, round, collector.freed_objects);
}

static void kept_run_clear(gpointer item) {
    g_array_unref(((live_kept_run *)item)->timeline);
    json_object_put(((live_kept_run *)item)->processes);
}

GArray *live_kept_runs_new(void) {
    GArray *kept = g_array_new(false, false, sizeof(live_kept_run));
    g_array_set_clear_func(kept, kept_run_clear);
    return kept;
}

void live_record_run(results_row *row, guint round, const live_outcome *outcome, bool is_server,
                     GArray *kept) {
    row->operations = 1;
    record_time(row, round, outcome, is_server);
    record_memory(row, round, outcome, is_server);
    live_kept_run one = {
        .printed = outcome->run.printed,
        .cpu_ns = outcome->seen.cpu_ns,
        .memory_bytes =
            fmax(outcome->run.memory.mean_pss_bytes + outcome->run.memory.peak_pss_bytes, 0),
        .timeline = g_array_ref(outcome->run.timeline),
        .processes = list_processes(&outcome->seen, is_server)};
    for (guint i = 0; i < outcome->seen.processes->len; i++)
        one.has_frozen |= witnessed_process_at(&outcome->seen, i)->ledger.has_frozen;
    g_array_append_val(kept, one);
}

static int by_memory(const void *a, const void *b) {
    double first = ((const live_kept_run *)a)->memory_bytes,
           second = ((const live_kept_run *)b)->memory_bytes;
    return (first > second) - (first < second);
}

void live_record_typical_run(results_run *run, const char *arm, const GArray *kept) {
    results_row *row = live_row(run, arm);
    if (row == NULL || kept->len == 0)
        return;
    g_autofree live_kept_run *sorted = g_memdup2(kept->data, kept->len * sizeof *sorted);
    qsort(sorted, kept->len, sizeof *sorted, by_memory);
    const live_kept_run *typical = &sorted[kept->len / 2];
    for (guint i = 0; i < typical->timeline->len; i++) {
        results_point point = g_array_index(typical->timeline, results_point, i);
        results_add_point(row, nearbyint(point.time_ms), nearbyint(point.rss_bytes));
    }
    json_object_object_add(live_facts(run, arm), "processes", json_object_get(typical->processes));
}
