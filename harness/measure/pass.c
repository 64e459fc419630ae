#include "pass.h"

#include "errors.h"
#include "json_file.h"
#include "program_arm.h"
#include "runner_process.h"
#include "user_hashes.h"

#include <math.h>
#include <string.h>

pass_options pass_defaults(void) {
    return (pass_options){.scale = 1, .seed = 1, .min_time_ms = 2, .timeout_s = 120};
}

static void metric_clear(gpointer metric) {
    g_free(((pass_metric *)metric)->name);
}

static void sample_free(gpointer data) {
    pass_sample *sample = data;
    g_free(sample->error);
    g_array_unref(sample->metrics);
    g_array_unref(sample->timeline);
    g_free(sample);
}

GPtrArray *pass_samples_new(void) {
    return g_ptr_array_new_with_free_func(sample_free);
}

pass_sample *pass_samples_add(GPtrArray *samples, const job *work) {
    pass_sample *sample = g_new0(pass_sample, 1);
    sample->job = work;
    sample->metrics = g_array_new(FALSE, FALSE, sizeof(pass_metric));
    g_array_set_clear_func(sample->metrics, metric_clear);
    sample->timeline = g_array_new(FALSE, FALSE, sizeof(pass_point));
    g_ptr_array_add(samples, sample);
    return sample;
}

void pass_sample_set(pass_sample *sample, const char *metric, double value) {
    pass_metric made = {g_strdup(metric), value};
    g_array_append_val(sample->metrics, made);
}

double pass_sample_metric(const pass_sample *sample, const char *name) {
    for (guint i = 0; i < sample->metrics->len; i++)
        if (strcmp(g_array_index(sample->metrics, pass_metric, i).name, name) == 0)
            return g_array_index(sample->metrics, pass_metric, i).value;
    return NAN;
}

static bool runs_programs_alone(const arm *self) {
    return arm_spec_setting(&self->spec, ARM_GC_FREEZE) != NULL;
}

bool arm_runs(const arm *self, const job *work) {
    if (work->workload->is_program)
        return arm_interpreter(self) != NULL && deployment_check_settings(self, NULL);
    return runner_workload(self->runner, work->workload->name) != NULL &&
           !runs_programs_alone(self);
}

bool arms_count_alike(const arm *a, const arm *b) {
    if (a->install != b->install || a->runner->python != b->runner->python ||
        a->core_settings->len != b->core_settings->len ||
        runs_programs_alone(a) != runs_programs_alone(b))
        return false;
    for (guint i = 0; i < a->core_settings->len; i++)
        if (strcmp(a->core_settings->pdata[i], b->core_settings->pdata[i]) != 0)
            return false;
    return true;
}

const char *pass_name(pass_kind kind) {
    static const char *const modes[] = {"time",    "memory", "count", "breakdown",
                                        "latency", "fixed",  "pinned"};
    return modes[g_bit_nth_lsf(kind, -1)];
}

static void add_number(GStrvBuilder *argv, const char *option, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_strv_builder_add_many(argv, option, g_ascii_dtostr(text, sizeof text, value), NULL);
}

/* Counters would slow the timed code, so our core counts in a runner of its own. */
static void add_counting_runner(const arm *self, GStrvBuilder *argv) {
    g_autofree char *path = g_build_filename(self->install->libexec, "objbench-count", NULL);
    g_strv_builder_add_many(argv, path, "--mode", "count", NULL);
    for (guint i = 0; i < self->core_settings->len; i++)
        g_strv_builder_add_many(argv, "--set", self->core_settings->pdata[i], NULL);
    user_hashes_add_arguments(self->hashes, &self->spec, argv);
}

static bool counts_apart(pass_kind kind, const arm *self) {
    return kind == PASS_COUNT && !self->is_cpython;
}

GStrv runner_command(pass_kind kind, const arm *self, const job *const *jobs, guint count,
                     const pass_options *options) {
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    if (options->wrapper != NULL)
        g_strv_builder_addv(argv, (const char **)options->wrapper);
    if (counts_apart(kind, self))
        add_counting_runner(self, argv);
    else
        arm_add_arguments(self, pass_name(kind), argv);

    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, options->seed);
    g_strv_builder_add_many(argv, "--seed", seed, NULL);
    add_number(argv, "--hash-seed", options->hash_seed);
    add_number(argv, "--scale", options->scale);
    add_number(argv, "--min-time-ms", options->min_time_ms);
    add_number(argv, "--settle-ms", options->settle_ms);
    add_number(argv, "--passes", options->passes);
    add_number(argv, "--seconds", options->seconds);
    /* Pacing is for allocators' timers, which only memory shows. */
    if (options->paced && (kind & (PASS_MEMORY | PASS_BREAKDOWN)))
        g_strv_builder_add(argv, "--paced");
    if (options->in_turns)
        g_strv_builder_add(argv, "--in-turns");
    if (options->checkpoints)
        g_strv_builder_add(argv, "--checkpoints");
    if (options->output != NULL)
        g_strv_builder_add_many(argv, "--output", options->output, NULL);
    if (options->perf_control != NULL)
        g_strv_builder_add_many(argv, "--perf-control", options->perf_control, "--perf-ack",
                                options->perf_ack, NULL);
    for (guint i = 0; i < count; i++) {
        if (jobs[i]->input != NULL)
            g_strv_builder_add_many(argv, "--input", jobs[i]->input, NULL);
    }
    for (guint i = 0; i < count; i++)
        g_strv_builder_add(argv, jobs[i]->workload->name);
    return g_strv_builder_end(argv);
}

/* Large inputs and sizes are given longer, and a paced replay as long as its program took. */
double runner_timeout_s(const job *work, const pass_options *options) {
    if (options->timeout_s == 0 || (options->paced && work->workload->reads_trace))
        return 0;
    double stretch = MAX(1, options->scale) + (double)job_input_bytes(work) / 1e7;
    return options->timeout_s * stretch + options->seconds + options->settle_ms / 1e3;
}

static void read_sample(pass_sample *sample, json_object *line) {
    if (json_object_object_get(line, "error") != NULL) {
        sample->error = g_strdup(json_member_text_or_empty(line, "error"));
        sample->bad_input = json_member_flag(line, "bad_input");
        return;
    }
    sample->operations = json_object_get_uint64(json_object_object_get(line, "operations"));
    sample->checksum = g_ascii_strtoull(json_member_text_or_empty(line, "checksum"), NULL, 16);
    json_object_object_foreach (json_object_object_get(line, "metrics"), name, value)
        pass_sample_set(sample, name, json_object_get_double(value));
    json_object *timeline = json_object_object_get(line, "timeline");
    for (size_t i = 0; i < json_length(timeline); i++) {
        json_object *pair = json_object_array_get_idx(timeline, i);
        pass_point point = {json_object_get_double(json_object_array_get_idx(pair, 0)),
                            json_object_get_double(json_object_array_get_idx(pair, 1))};
        g_array_append_val(sample->timeline, point);
    }
}

/* Other lines are passed over: a user's allocator may print. */
static void read_samples(const char *output, const job *const *jobs, guint count,
                         GPtrArray *samples) {
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **text = lines; *text != NULL && samples->len < count; text++) {
        json_object *line = json_tokener_parse(*text);
        const job *next = jobs[samples->len];
        if (strcmp(json_member_text_or_empty(line, "workload"), next->workload->name) == 0)
            read_sample(pass_samples_add(samples, next), line);
        json_object_put(line);
    }
}

/* Blames the job that was running or, if the process failed on its way out, the last one. */
static void blame(const child_result *result, const job *const *jobs, guint count, guint first,
                  GPtrArray *samples) {
    pass_sample *last = samples->len > first ? samples->pdata[samples->len - 1] : NULL;
    if ((last != NULL && last->error != NULL) || (samples->len == count && result->failure == NULL))
        return;
    pass_sample *failed = last != NULL && samples->len == count
                              ? last
                              : pass_samples_add(samples, jobs[samples->len]);
    g_array_set_size(failed->metrics, 0);
    g_array_set_size(failed->timeline, 0);
    const char *said = g_strstrip(result->errors->str);
    failed->error = g_strdup_printf("the runner %s%s%s",
                                    result->failure != NULL ? result->failure : "gave no result",
                                    *said != '\0' ? ": " : "", said);
}

void runner_collect(const child_result *result, const job *const *jobs, guint count,
                    GPtrArray *samples) {
    guint first = samples->len;
    read_samples(result->output->str, jobs, count, samples);
    blame(result, jobs, count, first, samples);
}

GStrv runner_environment(pass_kind kind, const arm *self, const pass_options *options) {
    GStrv environment =
        counts_apart(kind, self) ? environment_for_runner() : g_strdupv(self->environment);
    g_autofree char *hash_seed = g_strdup_printf("%u", options->hash_seed);
    return g_environ_setenv(environment, "PYTHONHASHSEED", hash_seed, TRUE);
}

GPtrArray *pass_run(pass_kind kind, const arm *self, const job *const *jobs, guint count,
                    const pass_options *options, GError **error) {
    g_auto(GStrv) environment = runner_environment(kind, self, options);
    g_autoptr(GPtrArray) samples = pass_samples_new();
    while (samples->len < count) {
        guint first = samples->len;
        g_auto(GStrv) argv = runner_command(kind, self, jobs + first, count - first, options);
        child_request request = {.argv = (const char *const *)argv,
                                 .environment = (const char *const *)environment,
                                 .timeout_s = runner_timeout_s(jobs[first], options)};
        g_auto(child_result) result = {0};
        g_autoptr(GError) not_run = NULL;
        if (child_run(&request, &result, &not_run)) {
            runner_collect(&result, jobs, count, samples);
        } else if (interrupted()) {
            g_propagate_error(error, g_steal_pointer(&not_run));
            return NULL;
        } else {
            pass_samples_add(samples, jobs[first])->error = g_strdup(not_run->message);
        }
    }
    return g_steal_pointer(&samples);
}
