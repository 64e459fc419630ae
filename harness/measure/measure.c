/* The executor that runs a plan's batches on runners, and turns their samples into rows. */
#include "measure.h"

#include "budget.h"
#include "errors.h"
#include "estimate.h"
#include "metric.h"
#include "resources.h"
#include "runner_process.h"
#include "same_cells.h"
#include "seconds.h"
#include "turns.h"

#include <math.h>
#include <string.h>

enum { MOST_LANES = 2 };
/* Each live runner costs six descriptors, and makes the others wait longer between turns. */
enum { MOST_ALIVE = 48 };
/* What a runner of small workloads takes, and how much more one arm may take than another. */
#define SMALL_RUNNER_BYTES 48e6
#define ARM_SPREAD 2.0

/* Lanes share this. They hold the lock, except while they wait for runners. */
typedef struct measuring {
    const measure_plan *plan;
    results_run *run;
    schedule order;
    /* NULL if the plan has none. */
    program_runs *programs;
    guint reference;
    double started_s;
    /* NULL until time is shared out. */
    budget *budget;
    measure_tally tally;
    GMutex lock;
} measuring;

measure_plan measure_defaults(bool quick) {
    measure_plan plan = {.kinds = PASS_TIME | PASS_MEMORY | PASS_COUNT,
                         .control = true,
                         .shared_rounds = quick ? 3 : 7,
                         .own_rounds = quick ? 3 : 5,
                         .memory_rounds = 1,
                         .lanes = MIN(MOST_LANES, resources_lanes()),
                         .options = pass_defaults()};
    if (quick) {
        plan.options.scale = 0.05;
        plan.options.min_time_ms = 0.3;
    }
    return plan;
}

const char *timing_name(timing_method method) {
    return method == TIMING_TURNS ? "turns" : "plain";
}

bool timing_parse(const char *text, timing_method *method, GError **error) {
    if (text == NULL)
        return true;
    *method = strcmp(text, timing_name(TIMING_TURNS)) == 0 ? TIMING_TURNS : TIMING_PLAIN;
    return strcmp(text, timing_name(*method)) == 0 ||
           fail_input(error, "--timing takes turns or plain, not '%s'", text);
}

static bool is_control(const measuring *m, guint who) {
    return who == m->plan->arms->len;
}

static guint in_plan(const measuring *m, guint who) {
    return is_control(m, who) ? m->reference : who;
}

static const arm *arm_of(const measuring *m, guint who) {
    return m->plan->arms->pdata[in_plan(m, who)];
}

static guint reference_of(const measure_plan *plan) {
    for (guint i = 0; i < plan->arms->len; i++)
        if (strcmp(((const arm *)plan->arms->pdata[i])->name, RESULTS_REFERENCE_ARM) == 0)
            return i;
    return 0;
}

static void record(measuring *m, guint who, guint round, const pass_sample *sample) {
    results_row *row = results_add_row(m->run, sample->job->name, arm_of(m, who)->name);
    if (!measure_accept(&m->tally, row, sample))
        return;
    round += m->plan->first_round;
    if (is_control(m, who)) {
        results_add_sample(row, METRIC_CONTROL_TIME, round,
                           pass_sample_metric(sample, METRIC_TIME));
        return;
    }
    for (guint i = 0; i < sample->metrics->len; i++) {
        const pass_metric *metric = &g_array_index(sample->metrics, pass_metric, i);
        results_add_sample(row, metric->name, round, metric->value);
    }
    bool first_timeline = row->timeline->len == 0;
    for (guint i = 0; first_timeline && i < sample->timeline->len; i++) {
        const pass_point *point = &g_array_index(sample->timeline, pass_point, i);
        results_add_point(row, point->elapsed_ms, point->rss_bytes);
    }
}

/* Whether one arm's process gives the other's sample. One count serves all that count alike. */
static bool serves(const measuring *m, const batch *work, guint who, guint other) {
    return other == who ||
           (work->kind == PASS_COUNT && arms_count_alike(arm_of(m, who), arm_of(m, other)));
}

/* A row that failed is not tried again, or a hang would cost its timeout in every round. */
static GPtrArray *jobs_to_run(const measuring *m, const contest *which, guint who) {
    const batch *work = which->subject;
    GPtrArray *jobs = g_ptr_array_new();
    for (guint i = 0; i < work->job_count; i++) {
        bool wanted = false;
        for (guint other = 0; other < which->arms; other++) {
            const results_row *row =
                results_find_row(m->run, work->jobs[i]->name, arm_of(m, other)->name);
            wanted |= serves(m, work, who, other) &&
                      (row == NULL || (row->error == NULL && row->same_as == NULL));
        }
        if (wanted && (work->jobs[i]->workload->is_program
                           ? program_runs_has_arm(m->programs, in_plan(m, who))
                           : arm_runs(arm_of(m, who), work->jobs[i])))
            g_ptr_array_add(jobs, (gpointer)work->jobs[i]);
    }
    return jobs;
}

static bool takes_part(void *self, const contest *which, guint who, guint round) {
    (void)round;
    const measuring *m = self;
    const batch *work = which->subject;
    if ((work->kind & (PASS_BREAKDOWN | PASS_LATENCY)) && arm_of(m, who)->is_cpython)
        return false;
    for (guint earlier = 0; earlier < who; earlier++)
        if (serves(m, work, earlier, who))
            return false;
    g_autoptr(GPtrArray) jobs = jobs_to_run(m, which, who);
    return jobs->len > 0;
}

static void record_all(measuring *m, const heat *now, guint who, const GPtrArray *samples) {
    for (guint other = 0; other < now->contest->arms; other++)
        if (serves(m, now->contest->subject, who, other))
            for (guint i = 0; i < samples->len; i++)
                record(m, other, now->round, samples->pdata[i]);
}

static bool run_alone(measuring *m, const heat *now, guint who, GError **error) {
    const batch *work = now->contest->subject;
    g_autoptr(GPtrArray) jobs = jobs_to_run(m, now->contest, who);
    g_mutex_unlock(&m->lock);
    g_autoptr(GPtrArray) samples =
        pass_run(work->kind, arm_of(m, who), (const job *const *)jobs->pdata, jobs->len,
                 &m->plan->options, error);
    g_mutex_lock(&m->lock);
    if (samples != NULL)
        record_all(m, now, who, samples);
    return samples != NULL;
}

static void turn_arm_clear(gpointer data) {
    turn_arm *entry = data;
    g_ptr_array_unref(entry->jobs);
    g_ptr_array_unref(entry->samples);
}

/* Returns an array of turn_arm, or NULL if interrupted. */
static GArray *take_turns(measuring *m, const heat *now, const guint *chosen, guint count,
                          double footprint_bytes, GError **error) {
    const batch *work = now->contest->subject;
    g_autoptr(GArray) arms = g_array_new(FALSE, FALSE, sizeof(turn_arm));
    g_array_set_clear_func(arms, turn_arm_clear);
    for (guint i = 0; i < count; i++) {
        turn_arm entry = {.arm = arm_of(m, chosen[i]),
                          .jobs = jobs_to_run(m, now->contest, chosen[i])};
        const results_row *row = results_find_row(m->run, work->jobs[0]->name, entry.arm->name);
        if (row != NULL && work->job_count == 1)
            entry.expected_ns = estimate_median(row, METRIC_TIME) * (double)row->operations;
        g_array_append_val(arms, entry);
    }
    turns_round round = {.arms = (turn_arm *)arms->data,
                         .count = count,
                         .jobs = work->jobs,
                         .job_count = work->job_count,
                         .options = &m->plan->options,
                         .lane = now->lane,
                         .footprint_bytes = footprint_bytes};
    g_mutex_unlock(&m->lock);
    bool finished = turns_run(&round, error);
    g_mutex_lock(&m->lock);
    return finished ? g_steal_pointer(&arms) : NULL;
}

/* The RSS of one runner by itself. One that fails tells nothing of it, so the next is tried. NAN if
 * interrupted. */
static double try_footprint(measuring *m, const heat *now, GError **error) {
    double bytes = 0;
    bool failed = true;
    for (guint at = 0; bytes == 0 && failed && at < now->count; at++) {
        g_autoptr(GArray) trial = take_turns(m, now, now->order + at, 1, 0, error);
        if (trial == NULL)
            return NAN;
        const turn_arm *entry = (const turn_arm *)trial->data;
        bytes = entry->peak_rss_bytes;
        failed = entry->samples->len == 0;
        for (guint i = 0; i < entry->samples->len; i++) {
            if (((const pass_sample *)entry->samples->pdata[i])->error == NULL)
                continue;
            record(m, now->order[at], now->round, entry->samples->pdata[i]);
            failed = true;
        }
    }
    return bytes;
}

/* The same, tried only the first time that we meet the heat's work. */
static double footprint_of(measuring *m, const heat *now, GError **error) {
    static GHashTable *known;
    const job *first = ((const batch *)now->contest->subject)->jobs[0];
    if (!first->workload->own_process && first->input == NULL)
        return SMALL_RUNNER_BYTES;
    if (known == NULL)
        known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *key = g_strdup_printf("%s %g %s", first->name, m->plan->options.scale,
                                           first->input != NULL ? first->input : "");
    if (!g_hash_table_contains(known, key)) {
        double bytes = try_footprint(m, now, error);
        if (isnan(bytes))
            return NAN;
        g_hash_table_insert(known, g_strdup(key), GSIZE_TO_POINTER((gsize)bytes));
    }
    return (double)GPOINTER_TO_SIZE(g_hash_table_lookup(known, key));
}

static const pass_sample *sample_for(const turn_arm *entry, const job *work) {
    for (guint i = 0; i < entry->samples->len; i++)
        if (((const pass_sample *)entry->samples->pdata[i])->job == work)
            return entry->samples->pdata[i];
    return NULL;
}

/* Scales a later group's times by how the anchor's changed, so that its ratios to the anchor are
 * the ones that were measured side by side. Without the anchor they stay as they are. */
static void level_with(const turn_arm *anchor_before, const turn_arm *anchor_now, turn_arm *entry) {
    for (guint i = 0; i < entry->samples->len; i++) {
        pass_sample *sample = entry->samples->pdata[i];
        const pass_sample *before = sample_for(anchor_before, sample->job);
        const pass_sample *now = sample_for(anchor_now, sample->job);
        for (guint k = 0; before != NULL && now != NULL && k < sample->metrics->len; k++) {
            pass_metric *time = &g_array_index(sample->metrics, pass_metric, k);
            double factor =
                pass_sample_metric(before, time->name) / pass_sample_metric(now, time->name);
            if (metric_unit_of(time->name) == UNIT_NS_PER_OP && isfinite(factor))
                time->value *= factor;
        }
    }
}

/* When the memory holds only `alive` runners, they go in groups that all include one anchor. */
static bool run_in_groups(measuring *m, const heat *now, guint alive, double footprint_bytes,
                          GError **error) {
    g_autofree guint *order = g_memdup2(now->order, now->count * sizeof *order);
    for (guint i = 1; i < now->count; i++) {
        if (order[i] == m->reference) {
            order[i] = order[0];
            order[0] = m->reference;
        }
    }
    g_autoptr(GArray) first = NULL;
    for (guint at = 0; first == NULL || at + 1 < now->count; at += alive - 1) {
        order[at] = order[0]; /* in the place of the last one of the group before */
        guint count = MIN(alive, now->count - at);
        g_autoptr(GArray) group = take_turns(m, now, order + at, count, footprint_bytes, error);
        if (group == NULL)
            return false;
        turn_arm *arms = (turn_arm *)group->data;
        for (guint i = first != NULL; i < count; i++) {
            if (first != NULL)
                level_with((const turn_arm *)first->data, &arms[0], &arms[i]);
            record_all(m, now, order[at + i], arms[i].samples);
        }
        if (first == NULL)
            first = g_steal_pointer(&group);
    }
    return true;
}

static bool run_together(measuring *m, const heat *now, GError **error) {
    double footprint = footprint_of(m, now, error);
    if (isnan(footprint))
        return false;
    double fitting = resources_free_memory() / now->lanes / (ARM_SPREAD * footprint);
    if (fitting >= 2)
        return run_in_groups(m, now, (guint)fmin(fitting, MOST_ALIVE), footprint, error);
    results_add_note(m->run,
                     "The free memory does not hold two runners of `%s`, so its arms were timed "
                     "one after another. Its intervals are wider for it.",
                     ((const batch *)now->contest->subject)->jobs[0]->name);
    for (guint i = 0; i < now->count; i++)
        if (!run_alone(m, now, now->order[i], error))
            return false;
    return true;
}

static bool run_program(measuring *m, const heat *now, GError **error) {
    const batch *work = now->contest->subject;
    g_autofree guint *arms = g_new(guint, now->count);
    g_autofree double *expected_ns = g_new(double, now->count);
    bool all_known = true;
    for (guint i = 0; i < now->count; i++) {
        arms[i] = in_plan(m, now->order[i]);
        expected_ns[i] = estimate_median(
            results_find_row(m->run, work->jobs[0]->name, arm_of(m, arms[i])->name), METRIC_TIME);
        all_known &= expected_ns[i] > 0;
    }
    g_mutex_unlock(&m->lock);
    g_autoptr(GPtrArray) samples =
        program_runs_pass(m->programs, work->kind, work->jobs[0], arms,
                          all_known ? expected_ns : NULL, now->count, now->lane, error);
    g_mutex_lock(&m->lock);
    for (guint i = 0; samples != NULL && i < now->count; i++)
        record(m, now->order[i], now->round, samples->pdata[i]);
    return samples != NULL;
}

static bool run_heat(void *self, const heat *now, GError **error) {
    measuring *m = self;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&m->lock);
    if (((const batch *)now->contest->subject)->jobs[0]->workload->is_program)
        return run_program(m, now, error);
    return now->contest->together ? run_together(m, now, error)
                                  : run_alone(m, now, now->order[0], error);
}

static void keep_budget(void *self, contest *contests, guint count, guint rounds_done) {
    (void)contests, (void)count;
    measuring *m = self;
    const measure_plan *plan = m->plan;
    if (plan->budget_s == 0 || rounds_done < BUDGET_LEAST_ROUNDS)
        return;
    double left_s = plan->budget_s - (seconds_now() - m->started_s);
    if (m->budget == NULL && !plan->rounds_named)
        m->budget = budget_new(&m->order, m->run);
    if (m->budget != NULL)
        budget_share(m->budget, &m->order, rounds_done, left_s);
    double next_s =
        schedule_time_left(&m->order, rounds_done) - schedule_time_left(&m->order, rounds_done + 1);
    if (plan->budget_cuts && rounds_done < plan->own_rounds && next_s > left_s &&
        budget_cut(&m->order, rounds_done))
        results_add_note(m->run,
                         "To keep the budget, the large workloads got %u rounds and not %u.",
                         rounds_done, plan->own_rounds);
}

static bool run_kinds(measuring *m, unsigned kinds, GError **error) {
    measure_plan part = *m->plan;
    part.kinds = kinds;
    g_autoptr(GArray) contests = batches_of(&part);
    m->order = (schedule){(contest *)contests->data, contests->len, m->plan->lanes, m->tally.bar};
    return schedule_run(&m->order, &(executor){m, run_heat, takes_part, keep_budget}, error);
}

static bool has_programs(const measure_plan *plan) {
    for (guint i = 0; i < plan->jobs->len; i++)
        if (((const job *)plan->jobs->pdata[i])->workload->is_program)
            return plan->kinds & (PASS_TIME | PASS_MEMORY);
    return false;
}

/* Counts come first, since they show which cells cannot differ. */
static bool run_all(measuring *m, GError **error) {
    const measure_plan *plan = m->plan;
    if (has_programs(plan) &&
        (m->programs = program_runs_new(plan, m->reference, &m->tally, error)) == NULL)
        return false;
    if (!run_kinds(m, plan->kinds & PASS_COUNT, error))
        return false;
    if (plan->kinds & (PASS_TIME | PASS_MEMORY))
        same_cells_mark(plan, m->reference, m->programs, m->run);
    return run_kinds(m, plan->kinds & ~(unsigned)PASS_COUNT, error);
}

bool measure_run(const measure_plan *plan, results_run *run, GError **error) {
    g_autoptr(progress) bar = progress_new();
    measuring m = {.plan = plan,
                   .run = run,
                   .reference = reference_of(plan),
                   .started_s = seconds_now(),
                   .tally = {.run = run, .bar = plan->silent ? NULL : bar}};
    interrupts_catch();
    run->complete = run_all(&m, error);
    if (m.programs != NULL) {
        program_runs_add_notes(m.programs, run);
        program_runs_free(m.programs);
    }
    g_clear_pointer(&m.budget, budget_free);
    g_mutex_clear(&m.lock);
    return measure_conclude(&m.tally, plan, error);
}
