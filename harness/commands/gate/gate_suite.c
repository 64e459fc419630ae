#include "gate_suite.h"

#include "child.h"
#include "errors.h"
#include "estimate.h"
#include "gate_instructions.h"
#include "gate_settling.h"

#include <math.h>
#include <string.h>

/* Without turns a sample must be longer, to outlast a short disturbance. */
#define PLAIN_MIN_TIME_MS 2

/* Each takes seconds, and those that leave the most memory behind show an allocator's timers. */
enum { SETTLED_WORKLOADS = 4 };

struct gate_suite {
    gate_subject subject;
    const gate_sides *sides;
    measure_plan like;
    const gate_thresholds *thresholds;
    /* The samples as the scheduler records them, with an arm for each side. */
    results_run *measured;
};

/* A workload that one arm or one release of Python lacks has neither come nor gone. */
static bool has_row(const gate_suite *self, side_index side, guint arm_index, const job *work) {
    GPtrArray *const *arms = self->sides->arms;
    if (gate_sides_are_builds(self->sides))
        return arm_runs(arms[side]->pdata[arm_index], work);
    return arm_runs(arms[SIDE_OLD]->pdata[arm_index], work) &&
           arm_runs(arms[SIDE_NEW]->pdata[arm_index], work);
}

static results_run *describe_side(const gate_suite *self, side_index side) {
    const gate_sides *sides = self->sides;
    /* The runs name an arm alike on both sides, so that rows match. */
    g_autoptr(GPtrArray) arms = g_ptr_array_new_with_free_func(g_free);
    for (guint a = 0; a < sides->arms[side]->len; a++) {
        arm *renamed = g_memdup2(sides->arms[side]->pdata[a], sizeof *renamed);
        renamed->name = sides->arm_names[a];
        g_ptr_array_add(arms, renamed);
    }
    measure_plan plan = self->like;
    plan.arms = arms;
    results_run *run = measure_describe(&plan);
    for (guint j = 0; j < plan.jobs->len; j++)
        for (guint a = 0; a < arms->len; a++)
            if (has_row(self, side, a, plan.jobs->pdata[j]))
                results_add_row(run, ((const job *)plan.jobs->pdata[j])->name, sides->arm_names[a]);
    for (guint a = 0; a < run->arms->len; a++) {
        const results_arm *stored = results_arm_at(run, a);
        if (stored->python != NULL)
            results_add_note(run, "The interpreter is `%s`: %s, %s.", stored->python,
                             stored->version, stored->build);
    }
    run->complete = true;
    return run;
}

static results_row *row_of(const gate_suite *self, side_index side, const gate_step *step,
                           const job *work) {
    return results_find_row(self->subject.runs[side], work->name, step->arm);
}

static bool add_passes(gate_suite *self, const gate_step *step, const GPtrArray *arms,
                       const GPtrArray *jobs, GError **error) {
    measure_plan plan = self->like;
    plan.arms = arms;
    plan.jobs = jobs;
    plan.kinds = step->kind == KIND_TIME  ? PASS_TIME
                 : step->kind == KIND_RSS ? PASS_MEMORY
                                          : PASS_COUNT;
    plan.shared_rounds = plan.own_rounds = plan.memory_rounds = step->rounds;
    plan.first_round = step->first_round;
    plan.silent = step->kind != KIND_TIME || step->again;
    if (!measure_run(&plan, self->measured, NULL) && interrupted())
        return fail_run(error, "interrupted");
    for (side_index side = 0; side < arms->len; side++) {
        for (guint j = 0; j < jobs->len; j++) {
            const job *work = jobs->pdata[j];
            const results_row *row = results_find_row(self->measured, work->name,
                                                      ((const arm *)arms->pdata[side])->name);
            if (row == NULL)
                continue;
            results_copy_row(row_of(self, side, step, work), row);
            /* The control is the old code, so its crash is the old side's. */
            if (side == SIDE_CONTROL && row->error != NULL)
                results_set_text(&row_of(self, SIDE_OLD, step, work)->error, row->error);
        }
    }
    for (side_index side = SIDE_OLD; side <= SIDE_NEW; side++)
        for (guint i = 0; i < self->measured->notes->len; i++)
            results_add_note(self->subject.runs[side], "%s",
                             (char *)self->measured->notes->pdata[i]);
    return true;
}

static bool add_instructions(gate_suite *self, const gate_step *step, const GPtrArray *arms,
                             const GPtrArray *jobs, GError **error) {
    g_autoptr(GArray) counts =
        gate_count_instructions(arms, jobs, &self->like.options, self->sides->scratch, error);
    for (guint i = 0; counts != NULL && i < counts->len; i++) {
        const instruction_count *count = &g_array_index(counts, instruction_count, i);
        side_index side = count->arm == arms->pdata[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;
        results_add_sample(row_of(self, side, step, count->job), METRIC_INSTRUCTIONS,
                           step->first_round, count->instructions);
        if (count->reason != NULL)
            g_hash_table_insert(self->subject.uncounted, row_of(self, SIDE_NEW, step, count->job),
                                g_strdup(count->reason));
    }
    return counts != NULL;
}

static double most_on_a_side(const gate_suite *self, const gate_step *step, const job *work,
                             const char *metric) {
    return fmax(0, fmax(estimate_median(row_of(self, SIDE_OLD, step, work), metric),
                        estimate_median(row_of(self, SIDE_NEW, step, work), metric)));
}

static bool purges_on_a_timer(const GPtrArray *arms) {
    const arm *old = arms->pdata[SIDE_OLD], *new = arms->pdata[SIDE_NEW];
    return (old->spec.traits | new->spec.traits) & ARM_PURGES_ON_A_TIMER;
}

static bool is_worth_settling(const gate_suite *self, const gate_step *step, const GPtrArray *jobs,
                              guint index) {
    const job *work = jobs->pdata[index];
    const gate_metric *settled = gate_metric_named(self->thresholds, METRIC_SETTLED_RSS, false);
    double kept = most_on_a_side(self, step, work, METRIC_AFTER_FREE_RSS);
    guint rank = 0;
    for (guint i = 0; i < jobs->len; i++) {
        double other = most_on_a_side(self, step, jobs->pdata[i], METRIC_AFTER_FREE_RSS);
        rank += other > kept || (other == kept && i < index);
    }
    return step->again || rank < SETTLED_WORKLOADS ||
           gate_rule_names(gate_rule_for(self->thresholds, settled, work->name), settled);
}

static bool add_settled(gate_suite *self, const gate_step *step, const GPtrArray *arms,
                        const GPtrArray *jobs, GError **error) {
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(settling));
    double footprint_bytes = 1;
    for (guint j = 0; j < jobs->len; j++) {
        const job *work = jobs->pdata[j];
        if (!is_worth_settling(self, step, jobs, j))
            continue;
        footprint_bytes =
            fmax(footprint_bytes, most_on_a_side(self, step, work, METRIC_STARTUP_RSS) +
                                      most_on_a_side(self, step, work, METRIC_PEAK_RSS));
        for (guint i = 0; i < step->rounds * arms->len; i++)
            g_array_append_vals(all, &(settling){arms->pdata[i % arms->len], work, NAN, NULL}, 1);
    }
    bool finished =
        gate_settle((settling *)all->data, all->len, &self->like.options, footprint_bytes, error);
    for (guint i = 0; i < all->len; i++) {
        const settling *one = &g_array_index(all, settling, i);
        results_row *row = row_of(self, i % arms->len, step, one->job);
        results_add_sample(row, METRIC_SETTLED_RSS,
                           step->first_round + i / arms->len % step->rounds, one->settled_bytes);
        if (one->error != NULL)
            results_set_text(&row->error, one->error);
        g_free(one->error);
    }
    for (side_index side = SIDE_OLD; side <= SIDE_NEW; side++)
        results_set_context(self->subject.runs[side], "settle", G_STRINGIFY(GATE_SETTLE_MS) " ms");
    return finished;
}

static bool is_worth_running(const gate_suite *self, const gate_step *step, const job *work) {
    const results_row *old = row_of(self, SIDE_OLD, step, work);
    const results_row *new = row_of(self, SIDE_NEW, step, work);
    /* valgrind runs threads one at a time, and counts their waiting. */
    if (new == NULL || new->error != NULL ||
        (step->kind == KIND_INSTRUCTIONS && work->workload->threaded))
        return false;
    if (work->workload->is_program && step->kind != KIND_TIME && step->kind != KIND_RSS)
        return false;
    if (old != NULL)
        return old->error == NULL;
    /* A job that one side lacks is run just once, to show that it works. */
    return step->kind != KIND_INSTRUCTIONS && step->kind != KIND_SETTLED_RSS &&
           new->checksum == NULL;
}

/* A user's script may wait or use several cores, so its runs alone give a wall time to judge. */
static bool needs_control(const gate_suite *self, const gate_step *step, const job *work) {
    return step->kind == KIND_TIME ||
           (step->kind == KIND_RSS && self->subject.has_wall_time &&
            gate_globs_pick(self->subject.wall_time_workloads, work->name));
}

static bool measure_some(gate_suite *self, const gate_step *step, bool with_control,
                         GError **error) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new(), arms = g_ptr_array_new();
    for (guint j = 0; j < self->like.jobs->len; j++) {
        job *work = self->like.jobs->pdata[j];
        if (g_ptr_array_find_with_equal_func((GPtrArray *)step->workloads, work->name, g_str_equal,
                                             NULL) &&
            is_worth_running(self, step, work) && needs_control(self, step, work) == with_control)
            g_ptr_array_add(jobs, work);
    }
    guint arm_index = 0;
    while (strcmp(self->sides->arm_names[arm_index], step->arm) != 0)
        arm_index++;
    for (side_index side = 0; side < (with_control ? SIDE_COUNT : SIDE_CONTROL); side++)
        g_ptr_array_add(arms, self->sides->arms[side]->pdata[arm_index]);
    if (jobs->len == 0)
        return true;
    if (step->kind == KIND_SETTLED_RSS)
        return !purges_on_a_timer(arms) || add_settled(self, step, arms, jobs, error);
    return step->kind == KIND_INSTRUCTIONS ? add_instructions(self, step, arms, jobs, error)
                                           : add_passes(self, step, arms, jobs, error);
}

static bool measure(void *self, const gate_step *step, GError **error) {
    return measure_some(self, step, false, error) && measure_some(self, step, true, error);
}

/* Their names as a list, or NULL if there is none. */
static char *users_programs(const GPtrArray *jobs) {
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < jobs->len; i++)
        if (job_is_users_program(jobs->pdata[i]))
            g_string_append_printf(names, "%s%s", names->len > 0 ? "," : "",
                                   ((const job *)jobs->pdata[i])->name);
    return g_string_free(names, names->len == 0);
}

gate_suite *gate_suite_new(const gate_sides *sides, const measure_plan *like,
                           const gate_thresholds *thresholds) {
    gate_suite *self = g_new0(gate_suite, 1);
    self->sides = sides;
    self->like = *like;
    self->thresholds = thresholds;
    self->measured = results_run_new();
    gate_subject *subject = &self->subject;
    *subject = (gate_subject){.self = self, .measure = measure};
    subject->uncounted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    subject->wall_time_workloads = users_programs(like->jobs);
    subject->has_wall_time = subject->wall_time_workloads != NULL;
    /* Cheapest first, so that a crash is found before time is spent on its workload. */
    const gate_metric_kind kinds[] = {KIND_COUNT, KIND_RSS, KIND_SETTLED_RSS, KIND_INSTRUCTIONS,
                                      KIND_TIME};
    for (size_t i = gate_sides_have_a_library(sides); i < G_N_ELEMENTS(kinds); i++)
        subject->kinds[subject->kind_count++] = kinds[i];

    if (like->timing == TIMING_PLAIN)
        self->like.options.min_time_ms = PLAIN_MIN_TIME_MS;
    for (side_index side = 0; side < SIDE_COUNT; side++)
        subject->runs[side] = describe_side(self, side);
    for (side_index side = SIDE_OLD; side <= SIDE_NEW; side++) {
        if (gate_sides_have_a_library(sides))
            results_add_note(subject->runs[side],
                             "Exact counts are left out: one build serves both sides.");
    }
    return self;
}

const gate_subject *gate_suite_subject(const gate_suite *self) {
    return &self->subject;
}

void gate_suite_free(gate_suite *self) {
    gate_subject_clear(&self->subject);
    results_run_free(self->measured);
    g_free(self);
}
