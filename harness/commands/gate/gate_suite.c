#include "gate_suite.h"

#include "child.h"
#include "errors.h"
#include "gate_instructions.h"

#include <string.h>

/* Without turns a sample must be longer, to outlast a short disturbance. */
#define PLAIN_MIN_TIME_MS 2

struct gate_suite {
    gate_subject subject;
    const gate_sides *sides;
    measure_plan like;
    /* The samples as the scheduler records them, with an arm for each side. */
    results_run *measured;
};

/* A workload that one release of Python lacks has neither come nor gone. */
static bool has_row(const gate_suite *self, side_index side, guint arm_index, const job *work) {
    GPtrArray *const *arms = self->sides->arms;
    if (self->sides->sides[SIDE_OLD].python == NULL)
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

static bool is_worth_running(const gate_suite *self, const gate_step *step, const job *work) {
    const results_row *old = row_of(self, SIDE_OLD, step, work);
    const results_row *new = row_of(self, SIDE_NEW, step, work);
    /* valgrind runs threads one at a time, and counts their waiting. */
    if (new == NULL || new->error != NULL ||
        (step->kind == KIND_INSTRUCTIONS && work->workload->threaded))
        return false;
    if (old != NULL)
        return old->error == NULL;
    /* A job that one side lacks is run just once, to show that it works. */
    return step->kind != KIND_INSTRUCTIONS && new->checksum == NULL;
}

static bool measure(void *data, const gate_step *step, GError **error) {
    gate_suite *self = data;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new(), arms = g_ptr_array_new();
    for (guint j = 0; j < self->like.jobs->len; j++) {
        job *work = self->like.jobs->pdata[j];
        if (g_ptr_array_find_with_equal_func((GPtrArray *)step->workloads, work->name, g_str_equal,
                                             NULL) &&
            is_worth_running(self, step, work))
            g_ptr_array_add(jobs, work);
    }
    guint arm_index = 0;
    while (strcmp(self->sides->arm_names[arm_index], step->arm) != 0)
        arm_index++;
    for (side_index side = 0; side < (step->kind == KIND_TIME ? SIDE_COUNT : SIDE_CONTROL); side++)
        g_ptr_array_add(arms, self->sides->arms[side]->pdata[arm_index]);
    if (jobs->len == 0)
        return true;
    return step->kind == KIND_INSTRUCTIONS ? add_instructions(self, step, arms, jobs, error)
                                           : add_passes(self, step, arms, jobs, error);
}

gate_suite *gate_suite_new(const gate_sides *sides, const measure_plan *like) {
    gate_suite *self = g_new0(gate_suite, 1);
    self->sides = sides;
    self->like = *like;
    self->measured = results_run_new();
    gate_subject *subject = &self->subject;
    *subject = (gate_subject){.self = self, .measure = measure};
    subject->uncounted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    /* Cheapest first, so that a crash is found before time is spent on its workload. */
    const gate_metric_kind kinds[] = {KIND_COUNT, KIND_RSS, KIND_INSTRUCTIONS, KIND_TIME};
    for (size_t i = gate_sides_share_a_build(sides); i < G_N_ELEMENTS(kinds); i++)
        subject->kinds[subject->kind_count++] = kinds[i];

    if (like->timing == TIMING_PLAIN)
        self->like.options.min_time_ms = PLAIN_MIN_TIME_MS;
    for (side_index side = 0; side < SIDE_COUNT; side++)
        subject->runs[side] = describe_side(self, side);
    for (side_index side = SIDE_OLD; side <= SIDE_NEW; side++) {
        if (gate_sides_share_a_build(sides))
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
