#include "schedule.h"

#include <string.h>

/* Few enough that the two sides of a pair are close in time, and enough to pay for a process. */
enum { SHARED_TIMED_JOBS = 16 };
enum { SMALL_INPUT_BYTES = 2 << 20 };
enum { LEAST_ROUNDS = 3 };

gboolean arms_count_alike(const arm *a, const arm *b) {
    if (a->install != b->install || a->is_cpython != b->is_cpython ||
        a->core_settings->len != b->core_settings->len)
        return FALSE;
    for (guint i = 0; i < a->core_settings->len; i++)
        if (strcmp(a->core_settings->pdata[i], b->core_settings->pdata[i]) != 0)
            return FALSE;
    return TRUE;
}

static gboolean may_share(pass_kind kind, const job *first, const job *next, guint so_far) {
    return (kind == PASS_COUNT || (kind == PASS_TIME && so_far < SHARED_TIMED_JOBS)) &&
           !first->workload->own_process && !next->workload->own_process &&
           g_strcmp0(first->input, next->input) == 0;
}

/* Threads and a paced replay need the cores, and a large input may need the memory. */
static gboolean may_overlap(pass_kind kind, const job *work, const pass_options *options) {
    return (kind & (PASS_MEMORY | PASS_COUNT | PASS_BREAKDOWN)) && !work->workload->threaded &&
           !options->paced && options->scale <= 1 && job_input_bytes(work) <= SMALL_INPUT_BYTES;
}

static void add_batches(schedule *self, const measure_plan *plan, pass_kind kind) {
    const job *const *jobs = (const job *const *)plan->jobs->pdata;
    for (guint at = 0, count; at < plan->jobs->len; at += count) {
        for (count = 1; at + count < plan->jobs->len; count++)
            if (!may_share(kind, jobs[at], jobs[at + count], count))
                break;
        const workload_info *workload = jobs[at]->workload;
        if ((kind & (PASS_BREAKDOWN | PASS_LATENCY)) && !workload->explains_memory)
            continue;
        double scale = workload->reads_trace ? 1 : plan->options.scale;
        double each_s = workload->own_process ? 0.005 + 0.1 * scale : 0.006;
        batch made = {.kind = kind,
                      .jobs = jobs + at,
                      .job_count = count,
                      .may_overlap = may_overlap(kind, jobs[at], &plan->options),
                      .guess_s = each_s * count};
        g_ptr_array_add(self->batches, g_memdup2(&made, sizeof made));
    }
}

static guint rounds_of(const measure_plan *plan, const batch *work) {
    if (work->kind == PASS_TIME)
        return work->jobs[0]->workload->own_process ? plan->own_rounds : plan->shared_rounds;
    return work->kind == PASS_MEMORY ? plan->memory_rounds : 1;
}

static gboolean needs_step(const measure_plan *plan, const batch *work, guint arm_index) {
    const arm *self = plan->arms->pdata[arm_index];
    if ((work->kind & (PASS_BREAKDOWN | PASS_LATENCY)) && self->is_cpython)
        return FALSE;
    for (guint i = 0; work->kind == PASS_COUNT && i < arm_index; i++)
        if (arms_count_alike(plan->arms->pdata[i], self))
            return FALSE;
    for (guint i = 0; i < work->job_count; i++)
        if (arm_runs(self, work->jobs[i]))
            return TRUE;
    return FALSE;
}

static void add_round(schedule *self, const measure_plan *plan, batch *work, guint round) {
    guint first = self->steps->len;
    for (guint i = 0; i < plan->arms->len; i++) {
        if (!needs_step(plan, work, i))
            continue;
        step next = {work, plan->arms->pdata[i], round};
        /* Inserting each at a random place gives a uniform shuffle. */
        guint place = (guint)g_random_int_range((gint32)first, (gint32)self->steps->len + 1);
        g_array_insert_val(self->steps, place, next);
        work->steps_left++;
    }
}

schedule *schedule_new(const measure_plan *plan) {
    schedule *self = g_new(schedule, 1);
    self->batches = g_ptr_array_new_with_free_func(g_free);
    self->steps = g_array_new(FALSE, FALSE, sizeof(step));
    for (pass_kind kind = PASS_TIME; kind < PASS_FIXED; kind <<= 1)
        if (plan->kinds & kind)
            add_batches(self, plan, kind);

    /* The first round touches everything, so an interrupted run still has whole rows. */
    guint rounds = MAX(MAX(plan->shared_rounds, plan->own_rounds), MAX(plan->memory_rounds, 1));
    for (guint round = 0; round < rounds; round++)
        for (guint i = 0; i < self->batches->len; i++)
            if (round < rounds_of(plan, self->batches->pdata[i]))
                add_round(self, plan, self->batches->pdata[i], round);
    return self;
}

void schedule_free(schedule *self) {
    g_ptr_array_unref(self->batches);
    g_array_unref(self->steps);
    g_free(self);
}

guint schedule_overlapping(const schedule *self, guint first) {
    const step *steps = &g_array_index(self->steps, step, first);
    guint count = 1;
    while (steps->batch->may_overlap && first + count < self->steps->len &&
           steps[count].batch == steps->batch && steps[count].round == steps->round)
        count++;
    return count;
}

void schedule_finish_steps(const step *done, guint count, double seconds) {
    done->batch->steps_left -= count;
    done->batch->steps_done += count;
    done->batch->spent_s += seconds;
}

static double step_cost_s(const batch *work) {
    return work->steps_done > 0 ? work->spent_s / work->steps_done : work->guess_s;
}

static gboolean is_large(const step *one) {
    return one->batch->jobs[0]->workload->own_process;
}

gboolean schedule_fit(schedule *self, guint next, double budget_s) {
    step *steps = &g_array_index(self->steps, step, 0);
    guint round = steps[next].round, count = self->steps->len;
    if (round < LEAST_ROUNDS || steps[next - 1].round == round)
        return FALSE;
    double total_s = 0;
    for (guint i = 0; i < count; i++)
        if (steps[i].round <= round || !is_large(&steps[i]))
            total_s += step_cost_s(steps[i].batch);
    if (total_s <= budget_s)
        return FALSE;
    guint kept = next;
    for (guint i = next; i < count; i++) {
        if (is_large(&steps[i]))
            steps[i].batch->steps_left--;
        else
            steps[kept++] = steps[i];
    }
    g_array_set_size(self->steps, kept);
    return kept < count;
}

double schedule_done(const schedule *self) {
    double spent_s = 0, left_s = 0;
    for (guint i = 0; i < self->batches->len; i++) {
        const batch *work = self->batches->pdata[i];
        spent_s += work->spent_s;
        left_s += work->steps_left * step_cost_s(work);
    }
    return left_s > 0 ? spent_s / (spent_s + left_s) : 1;
}
