#include "gate_samples.h"

#include "child.h"
#include "errors.h"
#include "gate_instructions.h"
#include "gate_thresholds.h"

#include <string.h>

static results_run *describe_side(const gate_sides *sides, side_index side, const GPtrArray *jobs,
                                  const pass_options *options) {
    /* The runs name an arm alike on both sides, so that rows match. */
    g_autoptr(GPtrArray) arms = g_ptr_array_new_with_free_func(g_free);
    for (guint a = 0; a < sides->arms[side]->len; a++) {
        arm *renamed = g_memdup2(sides->arms[side]->pdata[a], sizeof *renamed);
        renamed->name = sides->arm_names[a];
        g_ptr_array_add(arms, renamed);
    }
    results_run *run =
        measure_describe(&(measure_plan){.arms = arms, .jobs = jobs, .options = *options});
    for (guint j = 0; j < jobs->len; j++)
        for (guint a = 0; a < arms->len; a++)
            if (arm_runs(arms->pdata[a], jobs->pdata[j]))
                results_add_row(run, ((const job *)jobs->pdata[j])->name, sides->arm_names[a]);
    run->complete = true;
    return run;
}

gate_samples *gate_samples_new(const gate_sides *sides, const GPtrArray *jobs,
                               const pass_options *options) {
    gate_samples *self = g_new(gate_samples, 1);
    *self = (gate_samples){.sides = sides, .options = *options};
    self->uncounted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (side_index side = 0; side < SIDE_COUNT; side++)
        self->runs[side] = describe_side(sides, side, jobs, options);
    return self;
}

void gate_samples_free(gate_samples *self) {
    for (side_index side = 0; side < SIDE_COUNT; side++)
        results_run_free(self->runs[side]);
    g_hash_table_unref(self->uncounted);
    g_free(self);
}

static results_row *row_of(const gate_samples *self, side_index side, guint arm_index,
                           const job *work) {
    return results_find_row(self->runs[side], work->name, self->sides->arm_names[arm_index]);
}

static void absorb(results_row *into, const results_row *from, guint first_round) {
    if (from->error != NULL) {
        results_set_text(&into->error, from->error);
        return;
    }
    if (into->checksum != NULL && strcmp(into->checksum, from->checksum) != 0)
        results_set_text(&into->error, "the checksum changed from one process to the next");
    results_set_text(&into->checksum, from->checksum);
    into->operations = from->operations;
    for (guint m = 0; m < from->series->len; m++) {
        const results_series *series = from->series->pdata[m];
        for (guint i = 0; i < series->samples->len; i++) {
            results_sample sample = results_sample_at(series, i);
            results_add_sample(into, series->metric, first_round + sample.round, sample.value);
        }
    }
}

static bool add_passes(gate_samples *self, gate_step step, const GPtrArray *arms,
                       const GPtrArray *jobs, GError **error) {
    measure_plan plan = {.arms = arms, .jobs = jobs, .kinds = step.kind, .options = self->options};
    plan.shared_rounds = plan.own_rounds = plan.memory_rounds = step.rounds;
    plan.silent = !step.show_progress;
    g_autoptr(results_run) fresh = results_run_new();
    if (!measure_run(&plan, fresh, NULL) && interrupted())
        return fail_run(error, "interrupted");
    for (side_index side = 0; side < arms->len; side++) {
        for (guint j = 0; j < jobs->len; j++) {
            const job *work = jobs->pdata[j];
            const results_row *row =
                results_find_row(fresh, work->name, ((const arm *)arms->pdata[side])->name);
            if (row == NULL)
                continue;
            absorb(row_of(self, side, step.arm_index, work), row, step.first_round);
            /* The control is the old code, so its crash is the old side's. */
            if (side == SIDE_CONTROL && row->error != NULL)
                absorb(row_of(self, SIDE_OLD, step.arm_index, work), row, 0);
        }
    }
    return true;
}

static bool add_instructions(gate_samples *self, gate_step step, const GPtrArray *arms,
                             const GPtrArray *jobs, GError **error) {
    g_autoptr(GArray) counts =
        gate_count_instructions(arms, jobs, &self->options, self->sides->scratch, error);
    for (guint i = 0; counts != NULL && i < counts->len; i++) {
        const instruction_count *count = &g_array_index(counts, instruction_count, i);
        side_index side = count->arm == arms->pdata[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;
        results_add_sample(row_of(self, side, step.arm_index, count->job), METRIC_INSTRUCTIONS,
                           step.first_round, count->instructions);
        if (count->reason != NULL)
            g_hash_table_insert(self->uncounted, row_of(self, SIDE_NEW, step.arm_index, count->job),
                                g_strdup(count->reason));
    }
    return counts != NULL;
}

/* A job that one side lacks is run just once, to show that it works. */
static bool is_worth_running(const gate_samples *self, gate_step step, const job *work) {
    const results_row *old = row_of(self, SIDE_OLD, step.arm_index, work);
    const results_row *new = row_of(self, SIDE_NEW, step.arm_index, work);
    if (new == NULL || new->error != NULL)
        return false;
    if (old != NULL)
        return old->error == NULL;
    return step.kind != PASS_FIXED && new->checksum == NULL;
}

bool gate_samples_add(gate_samples *self, gate_step step, const GPtrArray *jobs, GError **error) {
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint j = 0; j < jobs->len; j++)
        if (is_worth_running(self, step, jobs->pdata[j]))
            g_ptr_array_add(wanted, jobs->pdata[j]);
    g_autoptr(GPtrArray) arms = g_ptr_array_new();
    for (side_index side = 0; side < (step.kind == PASS_TIME ? SIDE_COUNT : SIDE_CONTROL); side++)
        g_ptr_array_add(arms, self->sides->arms[side]->pdata[step.arm_index]);
    if (wanted->len == 0)
        return true;
    return step.kind == PASS_FIXED ? add_instructions(self, step, arms, wanted, error)
                                   : add_passes(self, step, arms, wanted, error);
}
