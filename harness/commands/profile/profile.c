#include "profile.h"

#include "errors.h"
#include "strace_output.h"

#include <math.h>
#include <stdlib.h>

/* A workload that runs once a process gets up to this many times the rounds, to fill the time. */
enum { COLD_ROUND_FACTOR = 4 };

static const char *metric_named(const char *name, const char *unit) {
    g_autofree char *metric = g_strconcat("profile.", name, unit, NULL);
    return g_intern_string(metric);
}

const char *profile_part_metric(profile_part part) {
    return metric_named(part_name(part), ".ns_per_op");
}

const char *profile_event_metric(const char *name) {
    return metric_named(name, "_per_op");
}

double profile_mean(const arm_profile *self, const char *metric) {
    const results_series *series = results_find_series(self->row, metric);
    if (series == NULL)
        return NAN;
    double sum = 0;
    for (guint i = 0; i < series->samples->len; i++)
        sum += results_sample_at(series, i).value;
    return sum / series->samples->len;
}

double profile_sample_weight(const arm_profile *self) {
    return self->sampled_ns_per_op / self->rounds / (double)self->stacks->total;
}

static double operations_of(const pass_sample *sample) {
    return (double)sample->operations * pass_sample_metric(sample, "passes");
}

static void add_event(arm_profile *self, const pass_sample *sample, guint round, const char *name,
                      double count) {
    results_add_sample(self->row, profile_event_metric(name), round, count / operations_of(sample));
}

/* perf knows a preloaded library by its real name. */
static char *malloc_library_of(const arm *self) {
    g_autofree char *path = self->library != NULL ? realpath(self->library, NULL) : NULL;
    return path != NULL ? g_path_get_basename(path) : NULL;
}

/* The process's CPU clock gives the total, and the samples share it out. Where perf may not see the
 * kernel, each sample stands for its period, and the rest of the total is the kernel's. */
static void add_stacks(arm_profile *self, const profile_tools *tools, const pass_sample *sample,
                       guint round, char *text) {
    guint64 before[PART_COUNT] = {0}, after[PART_COUNT] = {0};
    guint64 taken_before = self->stacks->total, lost_before = self->quality.lost;
    g_autofree char *library = malloc_library_of(self->arm);
    call_tree_parts(self->stacks, before);
    perf_read_stacks(text, library, self->stacks, &self->quality);
    call_tree_parts(self->stacks, after);

    double cpu_ns = pass_sample_metric(sample, "cpu_ns"), operations = operations_of(sample);
    double taken = (double)(self->stacks->total - taken_before);
    double lost = (double)(self->quality.lost - lost_before);
    self->cpu_ns += cpu_ns;
    add_event(self, sample, round, "minor_faults", pass_sample_metric(sample, "minor_faults"));
    add_event(self, sample, round, "major_faults", pass_sample_metric(sample, "major_faults"));
    if (taken == 0)
        return;
    double sampled_ns =
        tools->sees_kernel ? cpu_ns : MIN(cpu_ns, (taken + lost) * self->quality.period_ns);
    for (profile_part part = 0; part < PART_COUNT; part++) {
        double ns = sampled_ns * (double)(after[part] - before[part]) / taken;
        ns += part == PART_KERNEL ? cpu_ns - sampled_ns : 0;
        results_add_sample(self->row, profile_part_metric(part), round, ns / operations);
    }
    results_add_sample(self->row, PROFILE_TIME, round, cpu_ns / operations);
    self->sampled_ns_per_op += sampled_ns / operations;
    self->rounds++;
}

static void add_counters(arm_profile *self, const pass_sample *sample, const char *text) {
    for (const char *const *event = hardware_events; *event != NULL; event++)
        add_event(self, sample, 0, *event, perf_read_count(text, *event));
}

static void add_system_calls(arm_profile *self, const pass_sample *sample, const char *log) {
    guint64 counts[MEMORY_CALL_COUNT];
    if (!strace_count_calls(log, counts))
        return;
    for (size_t i = 0; i < MEMORY_CALL_COUNT; i++)
        add_event(self, sample, 0, memory_calls[i], (double)counts[i]);
}

static gboolean accept_sample(arm_profile *self, const pass_sample *sample, GError **error) {
    results_row *row = self->row;
    g_autofree char *checksum = g_strdup_printf("%016" G_GINT64_MODIFIER "x", sample->checksum);
    if (sample->error != NULL)
        results_set_text(&row->error, sample->error);
    else if (row->checksum != NULL && !g_str_equal(row->checksum, checksum))
        results_set_text(&row->error, "the checksum changed from one process to the next");
    if (row->error != NULL) {
        g_set_error(error, OBJBENCH_ERROR, sample->bad_input ? EXIT_BAD_INPUT : EXIT_RUN_FAILED,
                    "%s failed on %s: %s", row->workload, row->arm, row->error);
        return FALSE;
    }
    results_set_text(&row->checksum, checksum);
    row->operations = sample->operations;
    return TRUE;
}

/* Each tool has processes of its own, so that none measures another. */
static gboolean watch(const profile_plan *plan, job_profile *profile, profile_tool tool,
                      guint round, GError **error) {
    pass_options options = plan->options;
    options.seconds /= plan->rounds;
    for (guint turn = 0; turn < profile->arm_count; turn++) {
        arm_profile *self = &profile->arms[(turn + round) % profile->arm_count];
        g_autofree char *findings = NULL;
        g_autoptr(GPtrArray) samples = profile_tools_watch(plan->tools, tool, self->arm,
                                                           profile->job, options, &findings, error);
        if (samples == NULL || !accept_sample(self, samples->pdata[0], error))
            return FALSE;
        if (tool == TOOL_SAMPLER)
            add_stacks(self, plan->tools, samples->pdata[0], round, findings);
        else if (tool == TOOL_COUNTERS)
            add_counters(self, samples->pdata[0], findings);
        else
            add_system_calls(self, samples->pdata[0], findings);
    }
    return TRUE;
}

static gboolean checksums_agree(const job_profile *profile, GError **error) {
    const arm_profile *first = &profile->arms[0], *last = &profile->arms[profile->arm_count - 1];
    if (!g_str_equal(first->arm->checksum_class, last->arm->checksum_class) ||
        g_str_equal(first->row->checksum, last->row->checksum))
        return TRUE;
    results_set_text(&last->row->error, "its checksum differs from the other arm's");
    return fail_run(error, "%s has the checksum %s on %s, but %s on %s", profile->job->name,
                    first->row->checksum, first->arm->name, last->row->checksum, last->arm->name);
}

static gboolean wants_round(const profile_plan *plan, const job_profile *profile, guint round) {
    if (round < plan->rounds)
        return TRUE;
    gboolean short_of_time = FALSE;
    for (guint i = 0; i < profile->arm_count; i++)
        short_of_time |= profile->arms[i].cpu_ns < plan->options.seconds * 1e9;
    return profile->job->workload->cold && short_of_time &&
           round < plan->rounds * COLD_ROUND_FACTOR;
}

job_profile *profile_job(const profile_plan *plan, const job *work, results_run *run,
                         GError **error) {
    g_autoptr(job_profile) profile = g_new0(job_profile, 1);
    profile->job = work;
    profile->arm_count = plan->arms->len;
    for (guint i = 0; i < profile->arm_count; i++) {
        const arm *each = plan->arms->pdata[i];
        profile->arms[i] = (arm_profile){.arm = each,
                                         .row = results_add_row(run, work->name, each->name),
                                         .stacks = call_tree_new()};
    }
    for (guint round = 0; wants_round(plan, profile, round); round++)
        if (!watch(plan, profile, TOOL_SAMPLER, round, error) || !checksums_agree(profile, error))
            return NULL;
    if (plan->tools->has_counters && !watch(plan, profile, TOOL_COUNTERS, 0, error))
        return NULL;
    if (plan->tools->no_strace == NULL && !watch(plan, profile, TOOL_STRACE, 0, error))
        return NULL;
    return g_steal_pointer(&profile);
}

void job_profile_free(job_profile *self) {
    for (guint i = 0; i < self->arm_count; i++)
        call_tree_free(self->arms[i].stacks);
    g_free(self);
}
