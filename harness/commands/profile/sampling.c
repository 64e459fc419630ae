#include "sampling.h"

#include "profile.h"
#include "schedule.h"
#include "strace_output.h"

#include <stdlib.h>

/* A workload that runs once a process gets up to this many times the rounds, to fill the time. */
enum { COLD_ROUND_FACTOR = 4 };

/* A contest's subject. Each tool has processes of its own, so that none measures another. */
typedef struct watch {
    const job *work;
    job_profile *profile;
    profile_tool tool;
} watch;

typedef struct sampler {
    const measure_plan *plan;
    const profile_tools *tools;
    measure_tally tally;
} sampler;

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
static void add_stacks(arm_profile *self, const profile_tools *tools, const arm *sampled,
                       const pass_sample *sample, guint round, char *text) {
    guint64 before[PART_COUNT] = {0}, after[PART_COUNT] = {0};
    guint64 taken_before = self->stacks->total, lost_before = self->quality.lost;
    g_autofree char *library = malloc_library_of(sampled);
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

static bool run_heat(void *data, const heat *now, GError **error) {
    sampler *self = data;
    const watch *what = now->contest->subject;
    const arm *watched = self->plan->arms->pdata[now->order[0]];
    arm_profile *side = &what->profile->arms[now->order[0]];
    if (side->row->error != NULL)
        return true;
    pass_options options = self->plan->options;
    options.seconds /= self->plan->own_rounds;
    g_autofree char *findings = NULL;
    g_autoptr(GPtrArray) samples = profile_tools_watch(self->tools, what->tool, watched, what->work,
                                                       options, &findings, error);
    if (samples == NULL)
        return false;
    if (!measure_accept(&self->tally, side->row, samples->pdata[0]))
        return true;
    if (what->tool == TOOL_SAMPLER)
        add_stacks(side, self->tools, watched, samples->pdata[0], now->round, findings);
    else if (what->tool == TOOL_COUNTERS)
        add_counters(side, samples->pdata[0], findings);
    else
        add_system_calls(side, samples->pdata[0], findings);
    return true;
}

static bool takes_part(void *data, const contest *which, guint who, guint round) {
    (void)who;
    const measure_plan *plan = ((const sampler *)data)->plan;
    const job_profile *profile = ((const watch *)which->subject)->profile;
    bool wanted = round < plan->own_rounds;
    for (guint i = 0; i < profile->arm_count; i++)
        wanted |= profile->arms[i].cpu_ns < plan->options.seconds * 1e9;
    return wanted;
}

bool sampling_run(const measure_plan *plan, const profile_tools *tools, results_run *run,
                  GError **error) {
    for (guint j = 0; j < plan->jobs->len; j++)
        for (guint a = 0; a < plan->arms->len; a++)
            results_add_row(run, ((const job *)plan->jobs->pdata[j])->name,
                            ((const arm *)plan->arms->pdata[a])->name);
    g_autoptr(GArray) profiles = profiles_of(run);
    const bool usable[] = {[TOOL_SAMPLER] = true,
                           [TOOL_COUNTERS] = tools->has_counters,
                           [TOOL_STRACE] = tools->no_strace == NULL};
    g_autofree watch *watches = g_new(watch, plan->jobs->len * G_N_ELEMENTS(usable));
    g_autofree contest *contests = g_new(contest, plan->jobs->len * G_N_ELEMENTS(usable));
    guint count = 0;
    for (guint j = 0; j < plan->jobs->len; j++) {
        const job *work = plan->jobs->pdata[j];
        guint rounds = plan->own_rounds * (work->workload->cold ? COLD_ROUND_FACTOR : 1);
        for (size_t tool = 0; tool < G_N_ELEMENTS(usable); tool++) {
            watches[count] = (watch){work, &g_array_index(profiles, job_profile, j), tool};
            contests[count] = (contest){.label = work->name,
                                        .subject = &watches[count],
                                        .arms = plan->arms->len,
                                        .rounds = tool == TOOL_SAMPLER ? rounds : 1,
                                        .round_s = plan->options.seconds / plan->own_rounds};
            count += usable[tool];
        }
    }
    g_autoptr(progress) bar = progress_new();
    sampler self = {plan, tools, {.run = run, .bar = bar}};
    run->complete = schedule_run(&(schedule){contests, count, .bar = bar},
                                 &(executor){&self, run_heat, .takes_part = takes_part}, error);
    profiles_store(profiles, run);
    return measure_conclude(&self.tally, plan, error);
}
