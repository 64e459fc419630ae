#include "gate_session.h"

#include "format.h"
#include "results_check.h"
#include "seconds.h"

#include <math.h>
#include <string.h>

enum {
    /* Looks after the first. Every interval is widened for all of them, used or not, so stopping
     * as soon as a row is settled adds no false alarm. */
    RECHECKS = 7,
    /* How many of them a suspect gets when the budget is spent. */
    LATE_RECHECKS = 4,
    MEMORY_ROUNDS = GATE_FEWEST_SAMPLES,
    /* How many workloads are measured again between two looks at the clock. */
    WORKLOADS_AT_ONCE = 8,
};

typedef struct {
    const gate_session *plan;
    const gate_subject *subject;
    compare_options judging;
    double deadline_s;
} course;

const char *side_name(side_index side) {
    return side == SIDE_OLD ? "OLD" : side == SIDE_NEW ? "NEW" : "control";
}

void gate_subject_clear(gate_subject *subject) {
    for (side_index side = 0; side < SIDE_COUNT; side++)
        g_clear_pointer(&subject->runs[side], results_run_free);
    g_clear_pointer(&subject->uncounted, g_hash_table_unref);
    g_clear_pointer(&subject->lost, g_hash_table_unref);
    g_clear_pointer(&subject->wall_time_workloads, g_free);
    g_clear_pointer(&subject->no_verdict, g_free);
}

void gate_subject_withhold(gate_subject *subject, const char *format, ...) {
    if (subject->no_verdict != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    subject->no_verdict = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static const char *noun_for(const gate_subject *subject, gate_metric_kind kind) {
    if (kind == KIND_RSS && subject->wall_time_workloads != NULL)
        return "memory and wall time";
    static const char *const nouns[] = {
        [KIND_COUNT] = "exact counts",  [KIND_SETTLED_RSS] = "settled memory",
        [KIND_RSS] = "memory",          [KIND_INSTRUCTIONS] = "instructions",
        [KIND_WALL_TIME] = "wall time", [KIND_TIME] = "time"};
    return nouns[kind];
}

static guint first_rounds(const course *self, gate_metric_kind kind) {
    if (kind == KIND_TIME || kind == KIND_WALL_TIME)
        return self->plan->rounds;
    return kind == KIND_RSS || kind == KIND_SETTLED_RSS ? MEMORY_ROUNDS : 1;
}

/* How many rounds the looks before this one add. The first recheck is number 0. */
static guint rounds_added(const course *self, gate_metric_kind kind, guint recheck) {
    guint total = first_rounds(self, kind);
    for (guint i = 0; i < recheck; i++)
        total += MAX(total / 2, 2);
    return total - first_rounds(self, kind);
}

static bool take_step(const course *self, gate_step step, GError **error) {
    step.seconds_left = self->deadline_s - seconds_now();
    return self->subject->no_verdict != NULL ||
           self->subject->measure(self->subject->self, &step, error);
}

/* The kind of step that gives samples of this kind of metric. */
static gate_metric_kind measured_by(const gate_subject *subject, gate_metric_kind kind) {
    for (guint i = 0; i < subject->kind_count; i++)
        if (subject->kinds[i] == kind)
            return kind;
    if (kind == KIND_WALL_TIME && subject->wall_time_workloads != NULL)
        return KIND_RSS;
    return kind == KIND_COUNTER || kind == KIND_WALL_TIME ? KIND_TIME : kind;
}

static bool is_wanted(const course *self, gate_metric_kind kind, const char *workload) {
    const gate_thresholds *thresholds = self->judging.thresholds;
    for (gate_metric_kind each = KIND_COUNT; each <= KIND_COUNTER; each++)
        if (measured_by(self->subject, each) == kind && gate_judges(thresholds, each, workload))
            return true;
    /* Every benchmark runs natively at least once, so that a crash is seen whatever is off. */
    return kind == KIND_RSS && !is_wanted(self, KIND_TIME, workload);
}

static bool first_look(const course *self, gate_step step, GError **error) {
    const results_run *run = self->subject->runs[SIDE_NEW];
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < run->workloads->len; i++)
        if (is_wanted(self, step.kind, results_workload_at(run, i)->name))
            g_ptr_array_add(names, results_workload_at(run, i)->name);
    if (names->len > 0 && !self->plan->silent && step.kind != KIND_SETTLED_RSS)
        g_printerr("objbench: measuring %s of %u benchmark%s%s%s\n",
                   noun_for(self->subject, step.kind), names->len, format_plural(names->len),
                   comparison_shows_arm(step.arm) ? " on " : "",
                   comparison_shows_arm(step.arm) ? step.arm : "");
    step.workloads = names;
    step.rounds = first_rounds(self, step.kind);
    return names->len == 0 || take_step(self, step, error);
}

static bool is_suspect(const comparison_row *row) {
    return (row->metric->higher_is_better ? -row->change : row->change) > row->limit;
}

static bool is_in_doubt(const course *self, const comparison_row *row, const gate_step *step) {
    if (!row->in_doubt || strcmp(row->arm, step->arm) != 0)
        return false;
    /* Counts are dear, and once they give an interval more of them hardly narrow it. */
    if (row->metric->kind == KIND_INSTRUCTIONS && row->rechecked && !isnan(row->detectable))
        return false;
    /* Each look waits for seconds, which the rows of time can use better. */
    if (row->metric->kind == KIND_SETTLED_RSS && row->rechecked && !is_suspect(row))
        return false;
    return measured_by(self->subject, row->metric->kind) == step->kind;
}

/* The workloads with a suspected row, or else those with only undecided ones. */
static GPtrArray *workloads_in_doubt(const course *self, const comparison *so_far,
                                     const gate_step *step, bool suspected) {
    g_autoptr(GHashTable) doubted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) suspects = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < so_far->rows->len; i++) {
        const comparison_row *row = comparison_row_at(so_far, i);
        if (is_in_doubt(self, row, step))
            g_hash_table_add(is_suspect(row) ? suspects : doubted, (gpointer)row->workload);
    }
    const results_run *run = self->subject->runs[SIDE_NEW];
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < run->workloads->len; i++) {
        char *name = results_workload_at(run, i)->name;
        if (g_hash_table_contains(suspects, name)
                ? suspected
                : !suspected && g_hash_table_contains(doubted, name))
            g_ptr_array_add(names, name);
    }
    return names;
}

static bool recheck(const course *self, const comparison *so_far, gate_step step, guint look,
                    bool suspected, GError **error) {
    g_autoptr(GPtrArray) names = workloads_in_doubt(self, so_far, &step, suspected);
    guint added = rounds_added(self, step.kind, look);
    step.again = true;
    step.first_round = self->judging.recheck_round + added;
    step.rounds =
        step.kind == KIND_INSTRUCTIONS ? 1 : rounds_added(self, step.kind, look + 1) - added;
    for (guint at = 0; at < names->len; at += WORKLOADS_AT_ONCE) {
        if (seconds_now() >= self->deadline_s && !(suspected && look < LATE_RECHECKS))
            break;
        if (at == 0 && !self->plan->silent)
            g_printerr("objbench: measuring %s again for %u %s benchmark%s\n",
                       noun_for(self->subject, step.kind), names->len,
                       suspected ? "suspected" : "undecided", format_plural(names->len));
        g_autoptr(GPtrArray) some = g_ptr_array_new();
        for (guint i = at; i < MIN(at + WORKLOADS_AT_ONCE, names->len); i++)
            g_ptr_array_add(some, names->pdata[i]);
        step.workloads = some;
        if (!take_step(self, step, error))
            return false;
    }
    return true;
}

static comparison *judge(const course *self) {
    compare_options options = self->judging;
    options.judges_wall_time = self->subject->has_wall_time;
    options.wall_time_workloads = self->subject->wall_time_workloads;
    options.lost = self->subject->lost;
    options.no_verdict = self->subject->no_verdict;
    return compare_runs(self->subject->runs[SIDE_OLD], self->subject->runs[SIDE_NEW], &options);
}

static gate_step step_number(const gate_subject *subject, guint number) {
    const results_run *run = subject->runs[SIDE_NEW];
    return (gate_step){.kind = subject->kinds[number / run->arms->len],
                       .arm = results_arm_at(run, number % run->arms->len)->name};
}

comparison *gate_session_run(const gate_session *plan, const gate_subject *subject,
                             GError **error) {
    course self = {plan, subject, plan->judging, seconds_now() + plan->budget_s};
    self.judging.control = subject->runs[SIDE_CONTROL];
    self.judging.recheck_round = MAX(plan->rounds, MEMORY_ROUNDS);
    self.judging.rechecks = RECHECKS;
    self.judging.uncounted = subject->uncounted;
    guint steps = subject->kind_count * subject->runs[SIDE_NEW]->arms->len;

    for (guint i = 0; i < steps && subject->no_verdict == NULL; i++)
        if (!first_look(&self, step_number(subject, i), error))
            return NULL;
    for (guint look = 0; look < RECHECKS && subject->no_verdict == NULL; look++) {
        g_autoptr(comparison) so_far = judge(&self);
        /* Suspects go first, and the rest get what is left of the budget. */
        for (guint i = 0; i < 2 * steps; i++)
            if (!recheck(&self, so_far, step_number(subject, i % steps), look, i < steps, error))
                return NULL;
    }
    /* A figure that cannot be true fails its row, and so the gate. */
    for (side_index side = 0; side < SIDE_COUNT; side++)
        (void)results_check_measured(subject->runs[side], NULL);
    return judge(&self);
}
