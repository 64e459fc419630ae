#include "measure.h"

#include "child.h"
#include "errors.h"
#include "progress.h"
#include "schedule.h"

#include <string.h>

/* More would multiply the memory that a run needs. */
enum { SIDE_BY_SIDE = 2 };

typedef struct measuring {
    const measure_plan *plan;
    results_run *run;
    progress *bar;
    guint failed_rows;
    gboolean bad_input;
} measuring;

measure_plan measure_defaults(gboolean quick) {
    measure_plan plan = {.kinds = PASS_TIME | PASS_MEMORY | PASS_COUNT,
                         .shared_rounds = quick ? 3 : 7,
                         .own_rounds = quick ? 3 : 5,
                         .memory_rounds = 1,
                         .options = pass_defaults()};
    if (quick) {
        plan.options.scale = 0.05;
        plan.options.min_time_ms = 0.3;
    }
    return plan;
}

static void fail_row(measuring *m, results_row *row, const char *reason) {
    if (row->error != NULL)
        return;
    results_set_text(&row->error, reason);
    progress_say(m->bar, "objbench: %s on %s failed: %s", row->workload, row->arm, reason);
    m->failed_rows++;
}

static void record(measuring *m, const arm *self, guint round, const pass_sample *sample) {
    results_row *row = results_add_row(m->run, sample->job->name, self->name);
    if (sample->error != NULL) {
        m->bad_input |= sample->bad_input;
        fail_row(m, row, sample->error);
        return;
    }
    g_autofree char *checksum = g_strdup_printf("%016" G_GINT64_MODIFIER "x", sample->checksum);
    if (row->checksum != NULL && strcmp(row->checksum, checksum) != 0) {
        fail_row(m, row, "the checksum changed from one process to the next");
        return;
    }
    results_set_text(&row->checksum, checksum);
    row->operations = sample->operations;
    for (guint i = 0; i < sample->metrics->len; i++) {
        const pass_metric *metric = &g_array_index(sample->metrics, pass_metric, i);
        results_add_sample(row, metric->name, round, metric->value);
    }
    gboolean first_timeline = row->timeline->len == 0;
    for (guint i = 0; first_timeline && i < sample->timeline->len; i++) {
        const pass_point *point = &g_array_index(sample->timeline, pass_point, i);
        results_add_point(row, point->elapsed_ms, point->rss_bytes);
    }
}

static gboolean serves(const step *now, const arm *other) {
    return other == now->arm ||
           (now->batch->kind == PASS_COUNT && arms_count_alike(now->arm, other));
}

/* A row that failed is not tried again, or a hang would cost its timeout in every round. */
static GPtrArray *jobs_to_run(const measuring *m, const step *now) {
    GPtrArray *jobs = g_ptr_array_new();
    for (guint i = 0; i < now->batch->job_count; i++) {
        const job *work = now->batch->jobs[i];
        gboolean wanted = FALSE;
        for (guint a = 0; a < m->plan->arms->len; a++) {
            const arm *other = m->plan->arms->pdata[a];
            const results_row *row = results_find_row(m->run, work->name, other->name);
            wanted |= serves(now, other) && (row == NULL || row->error == NULL);
        }
        if (wanted && arm_runs(now->arm, work))
            g_ptr_array_add(jobs, (gpointer)work);
    }
    return jobs;
}

/* One step on its way. `samples` stays NULL if it was interrupted. */
typedef struct attempt {
    const step *step;
    GPtrArray *jobs, *samples;
} attempt;

static void make_attempt(gpointer data, gpointer options) {
    attempt *self = data;
    self->samples = pass_run(self->step->batch->kind, self->step->arm,
                             (const job *const *)self->jobs->pdata, self->jobs->len, options, NULL);
}

static void record_attempt(measuring *m, const attempt *made) {
    for (guint a = 0; a < m->plan->arms->len; a++) {
        const arm *other = m->plan->arms->pdata[a];
        for (guint i = 0; serves(made->step, other) && i < made->samples->len; i++)
            record(m, other, made->step->round, made->samples->pdata[i]);
    }
}

/* Several steps run side by side. Returns FALSE if interrupted. */
static gboolean take_steps(measuring *m, const step *steps, guint count) {
    g_autofree attempt *attempts = g_new0(attempt, count);
    gpointer options = (gpointer)&m->plan->options;
    GThreadPool *pool =
        count > 1 ? g_thread_pool_new(make_attempt, options, SIDE_BY_SIDE, FALSE, NULL) : NULL;
    for (guint i = 0; i < count; i++) {
        attempts[i] = (attempt){.step = &steps[i], .jobs = jobs_to_run(m, &steps[i])};
        if (pool != NULL)
            g_thread_pool_push(pool, &attempts[i], NULL);
        else
            make_attempt(&attempts[i], options);
    }
    if (pool != NULL)
        g_thread_pool_free(pool, FALSE, TRUE);

    gboolean finished = TRUE;
    for (guint i = 0; i < count; i++) {
        g_autoptr(GPtrArray) samples = attempts[i].samples;
        if (samples != NULL)
            record_attempt(m, &attempts[i]);
        finished &= samples != NULL;
        g_ptr_array_unref(attempts[i].jobs);
    }
    return finished;
}

/* The row whose checksum the others of its class must match: real CPython's, else the first. */
static const results_row *oracle_row(const measuring *m, const job *work, const arm *self) {
    const results_row *oracle = NULL;
    for (guint a = 0; a < m->plan->arms->len; a++) {
        const arm *other = m->plan->arms->pdata[a];
        const results_row *row = results_find_row(m->run, work->name, other->name);
        if (row == NULL || row->error != NULL || other->install != self->install ||
            strcmp(other->checksum_class, self->checksum_class) != 0)
            continue;
        if (other->is_cpython)
            return row;
        oracle = oracle != NULL ? oracle : row;
    }
    return oracle;
}

static void compare_checksums(measuring *m, const job *work) {
    for (guint a = 0; a < m->plan->arms->len; a++) {
        const arm *self = m->plan->arms->pdata[a];
        results_row *row = results_find_row(m->run, work->name, self->name);
        if (row == NULL || row->error != NULL)
            continue;
        const results_row *oracle = oracle_row(m, work, self);
        if (strcmp(row->checksum, oracle->checksum) != 0) {
            g_autofree char *reason = g_strdup_printf("its checksum is %s, but that of %s is %s",
                                                      row->checksum, oracle->arm, oracle->checksum);
            fail_row(m, row, reason);
        }
    }
}

static void show_step(const measuring *m, const schedule *order, const step *now) {
    const char *doing = now->batch->kind == PASS_TIME    ? "timing"
                        : now->batch->kind == PASS_COUNT ? "counting"
                                                         : "memory of";
    g_autofree char *label = g_strdup_printf("round %u: %s %s on %s", now->round + 1, doing,
                                             now->batch->jobs[0]->name, now->arm->name);
    progress_update(m->bar, schedule_done(order), label);
}

gboolean measure_run(const measure_plan *plan, results_run *run, GError **error) {
    interrupts_catch();
    g_autoptr(schedule) order = schedule_new(plan);
    g_autoptr(progress) bar = progress_new();
    measuring m = {.plan = plan, .run = run, .bar = bar};
    gboolean going = TRUE;
    for (guint i = 0, count; going && i < order->steps->len; i += count) {
        const step *now = &g_array_index(order->steps, step, i);
        count = schedule_overlapping(order, i);
        if (!plan->silent)
            show_step(&m, order, now);
        gint64 start_us = g_get_monotonic_time();
        going = take_steps(&m, now, count) || fail_run(error, "interrupted");
        schedule_finish_steps(now, count, (double)(g_get_monotonic_time() - start_us) / 1e6);
        guint rounds = now->round + 1;
        if (plan->budget_s > 0 && i + count < order->steps->len &&
            schedule_fit(order, i + count, plan->budget_s))
            results_add_note(run,
                             "To finish in time, the large workloads got %u rounds and not %u. "
                             "`--rounds` or `--budget 0` lifts that limit.",
                             rounds, plan->own_rounds);
    }
    for (guint i = 0; i < plan->jobs->len; i++)
        compare_checksums(&m, plan->jobs->pdata[i]);
    run->complete = going;
    if (going && m.failed_rows > 0)
        g_set_error(error, OBJBENCH_ERROR, m.bad_input ? EXIT_BAD_INPUT : EXIT_RUN_FAILED,
                    "%u of %u rows failed", m.failed_rows, run->rows->len);
    return going && m.failed_rows == 0;
}
