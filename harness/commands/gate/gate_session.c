#include "gate_session.h"

#include "format.h"

#include <stdio.h>
#include <string.h>

enum {
    RECHECKS = 5,
    MEMORY_ROUNDS = GATE_FEWEST_SAMPLES,
    MEMORY_RECHECK_ROUNDS = 5,
    /* How many jobs are measured again between two looks at the clock. */
    JOBS_AT_ONCE = 8,
};

/* Cheapest first, so that a crash is found before time is spent on its workload. */
static const struct phase {
    gate_metric_kind metrics;
    pass_kind pass;
    const char *subject;
} phases[] = {
    {KIND_COUNT, PASS_COUNT, "exact counts"},
    {KIND_RSS, PASS_MEMORY, "memory"},
    {KIND_INSTRUCTIONS, PASS_FIXED, "instructions"},
    {KIND_TIME, PASS_TIME, "time"},
};

typedef struct {
    const gate_session *plan;
    gate_samples *samples;
    const GPtrArray *jobs;
    compare_options judging;
    gint64 deadline_us;
} course;

static bool has_library(const gate_sides *sides) {
    return sides->sides[SIDE_OLD].library != NULL || sides->sides[SIDE_NEW].library != NULL;
}

static bool applies(const course *self, const struct phase *phase, const job *work) {
    const gate_thresholds *thresholds = self->judging.thresholds;
    bool judged = gate_judges(thresholds, phase->metrics, work->name);
    /* With one build on both sides the counts are the same whatever serves the calls. */
    if (phase->metrics == KIND_COUNT && has_library(self->samples->sides))
        return false;
    /* valgrind runs threads one at a time, and counts their waiting. */
    if (phase->metrics == KIND_INSTRUCTIONS)
        return judged && !work->workload->threaded;
    /* Every benchmark runs natively at least once, so that a crash is seen whatever is off. */
    if (phase->metrics == KIND_RSS)
        return judged || !gate_judges(thresholds, KIND_TIME, work->name);
    return judged;
}

static bool first_look(const course *self, const struct phase *phase, guint arm_index,
                       GError **error) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint j = 0; j < self->jobs->len; j++)
        if (applies(self, phase, self->jobs->pdata[j]))
            g_ptr_array_add(jobs, self->jobs->pdata[j]);
    if (jobs->len > 0)
        fprintf(stderr, "objbench: measuring %s of %u workload%s on %s\n", phase->subject,
                jobs->len, format_plural(jobs->len), self->samples->sides->arm_names[arm_index]);
    gate_step step = {.kind = phase->pass, .arm_index = arm_index};
    step.rounds = phase->pass == PASS_TIME ? self->plan->rounds : MEMORY_ROUNDS;
    step.show_progress = phase->pass == PASS_TIME;
    return gate_samples_add(self->samples, step, jobs, error);
}

static bool is_in_doubt(const comparison_row *row, bool suspected) {
    if (row->verdict != VERDICT_INCONCLUSIVE || row->metric == NULL)
        return false;
    /* A count that did not repeat will not be settled by more of them. */
    if (row->metric->kind == KIND_INSTRUCTIONS && row->rechecked)
        return false;
    return (row->change > row->limit) == suspected;
}

static GPtrArray *jobs_in_doubt(const course *self, const comparison *so_far,
                                const struct phase *phase, guint arm_index, bool suspected) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) suspects = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < so_far->rows->len; i++) {
        const comparison_row *row = comparison_row_at(so_far, i);
        if (row->metric == NULL || row->metric->kind != phase->metrics ||
            strcmp(row->arm, self->samples->sides->arm_names[arm_index]) != 0)
            continue;
        if (is_in_doubt(row, suspected))
            g_hash_table_add(names, (gpointer)row->workload);
        if (!suspected && is_in_doubt(row, true))
            g_hash_table_add(suspects, (gpointer)row->workload);
    }
    GPtrArray *jobs = g_ptr_array_new();
    for (guint j = 0; j < self->jobs->len; j++) {
        job *work = self->jobs->pdata[j];
        if (g_hash_table_contains(names, work->name) &&
            !g_hash_table_contains(suspects, work->name))
            g_ptr_array_add(jobs, work);
    }
    return jobs;
}

static bool recheck(const course *self, const comparison *so_far, const struct phase *phase,
                    guint arm_index, guint look, bool suspected, GError **error) {
    g_autoptr(GPtrArray) jobs = jobs_in_doubt(self, so_far, phase, arm_index, suspected);
    gate_step step = {.kind = phase->pass, .arm_index = arm_index};
    step.rounds = phase->pass == PASS_TIME ? self->plan->rounds * 3 / 2 : MEMORY_RECHECK_ROUNDS;
    step.first_round = self->judging.recheck_round + look * step.rounds;
    for (guint at = 0; at < jobs->len; at += JOBS_AT_ONCE) {
        if (!suspected && g_get_monotonic_time() >= self->deadline_us)
            break;
        if (at == 0)
            fprintf(stderr, "objbench: measuring %s again for %u %s workload%s\n", phase->subject,
                    jobs->len, suspected ? "suspected" : "undecided", format_plural(jobs->len));
        g_autoptr(GPtrArray) some = g_ptr_array_new();
        for (guint j = at; j < MIN(at + JOBS_AT_ONCE, jobs->len); j++)
            g_ptr_array_add(some, jobs->pdata[j]);
        if (!gate_samples_add(self->samples, step, some, error))
            return false;
    }
    return true;
}

static comparison *judge(const course *self) {
    return compare_runs(self->samples->runs[SIDE_OLD], self->samples->runs[SIDE_NEW],
                        &self->judging);
}

comparison *gate_session_run(const gate_session *plan, gate_samples *samples, const GPtrArray *jobs,
                             GError **error) {
    course self = {.plan = plan, .samples = samples, .jobs = jobs, .judging = plan->judging};
    self.deadline_us = g_get_monotonic_time() + (gint64)(plan->budget_s * G_USEC_PER_SEC);
    self.judging.control = samples->runs[SIDE_CONTROL];
    self.judging.recheck_round = MAX(plan->rounds, MEMORY_ROUNDS);
    self.judging.rechecks = RECHECKS;
    self.judging.uncounted = samples->uncounted;
    guint arms = g_strv_length(samples->sides->arm_names), steps = G_N_ELEMENTS(phases) * arms;

    for (guint i = 0; i < steps; i++)
        if (!first_look(&self, &phases[i / arms], i % arms, error))
            return NULL;
    for (guint look = 0; look < RECHECKS; look++) {
        g_autoptr(comparison) so_far = judge(&self);
        /* Suspects go first, and the rest get what is left of the budget. */
        for (guint i = 0; i < 2 * steps; i++)
            if (!recheck(&self, so_far, &phases[i % steps / arms], i % arms, look, i < steps,
                         error))
                return NULL;
    }
    comparison *verdicts = judge(&self);
    if (has_library(samples->sides))
        g_ptr_array_add(verdicts->notes,
                        g_strdup("Exact counts are left out: one build serves both sides."));
    return verdicts;
}
