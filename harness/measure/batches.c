#include "batches.h"

#include "estimate.h"
#include "metric.h"
#include "program_runs.h"
#include "resources.h"
#include "script.h"

#include <math.h>

/* Enough to pay for a process, and few enough that a group does not ride on one process's luck. */
enum { SHARED_TIMED_JOBS = 16 };
enum { SMALL_INPUT_BYTES = 2 << 20 };
#define ROOMY_BYTES 4e9

/* With fewer arms, one cell's own luck would weigh on how many rounds it gets. */
enum { LEAST_ARMS_TO_EXTEND = 8, MOST_ROUNDS = 24 };
/* Half-widths below which more rounds are not worth their time. */
#define SHARED_GOAL 0.015
#define OWN_GOAL 0.03

static bool may_share(pass_kind kind, const job *first, const job *next, guint so_far) {
    return (kind == PASS_COUNT || (kind == PASS_TIME && so_far < SHARED_TIMED_JOBS)) &&
           !first->workload->own_process && !next->workload->own_process &&
           g_strcmp0(first->input, next->input) == 0;
}

/* Threads, a paced replay and unpaired clocks need the machine; a large input or a user's script
 * may need its memory.
 */
static bool may_overlap(const measure_plan *plan, pass_kind kind, bool in_turns, const job *work) {
    bool minds_neighbours = kind == PASS_LATENCY || (kind == PASS_TIME && !in_turns);
    return !minds_neighbours && (work->script == NULL || !work->script->is_users) &&
           !work->workload->threaded && !plan->options.paced && plan->options.scale <= 1 &&
           job_input_bytes(work) <= SMALL_INPUT_BYTES;
}

static guint rounds_of(const measure_plan *plan, pass_kind kind, const workload_info *workload) {
    if (kind == PASS_TIME)
        return workload->own_process ? plan->own_rounds : plan->shared_rounds;
    return kind == PASS_MEMORY ? plan->memory_rounds : 1;
}

static void add_contests(GArray *contests, const measure_plan *plan, pass_kind kind) {
    const job *const *jobs = (const job *const *)plan->jobs->pdata;
    bool in_turns = kind == PASS_TIME && plan->timing == TIMING_TURNS;
    bool roomy = resources_free_memory() > ROOMY_BYTES;
    const char *doing = kind == PASS_TIME    ? "timing"
                        : kind == PASS_COUNT ? "counting"
                                             : "memory of";
    for (guint at = 0, count; at < plan->jobs->len; at += count) {
        for (count = 1; at + count < plan->jobs->len; count++)
            if (!may_share(kind, jobs[at], jobs[at + count], count))
                break;
        const workload_info *workload = jobs[at]->workload;
        if (((kind & (PASS_BREAKDOWN | PASS_LATENCY)) && !workload->explains_memory) ||
            (kind == PASS_COUNT && workload->is_program))
            continue;
        batch work = {kind, jobs + at, count, g_strconcat(doing, " ", jobs[at]->name, NULL)};
        double scale = workload->reads_trace ? 1 : plan->options.scale;
        double each_s = workload->is_program    ? program_seconds(jobs[at])
                        : workload->own_process ? 0.005 + 0.1 * scale
                                                : 0.008;
        contest made = {.label = work.label,
                        .subject = g_memdup2(&work, sizeof work),
                        .contenders = plan->arms->len + (kind == PASS_TIME && plan->control),
                        .rounds = rounds_of(plan, kind, workload),
                        .together = in_turns,
                        .may_overlap = roomy && may_overlap(plan, kind, in_turns, jobs[at]),
                        .round_s = each_s * count * plan->arms->len};
        g_array_append_val(contests, made);
    }
}

static void clear_contest(gpointer data) {
    batch *work = ((contest *)data)->subject;
    g_free(work->label);
    g_free(work);
}

GArray *batches_of(const measure_plan *plan) {
    GArray *contests = g_array_new(FALSE, FALSE, sizeof(contest));
    g_array_set_clear_func(contests, clear_contest);
    for (pass_kind kind = PASS_TIME; kind < PASS_FIXED; kind <<= 1)
        if (plan->kinds & kind)
            add_contests(contests, plan, kind);
    return contests;
}

/* How far a typical ratio of the batch moves from round to round, in units of its goal. */
static double spread_of(const batch *work, const results_run *run) {
    if (work->kind != PASS_TIME)
        return 0;
    g_autofree double *spreads = g_new(double, work->job_count);
    size_t known = 0;
    for (guint i = 0; i < work->job_count; i++) {
        spreads[known] = estimate_typical_spread(run, work->jobs[i]->name, METRIC_TIME);
        known += isfinite(spreads[known]) != 0;
    }
    double goal = work->jobs[0]->workload->own_process ? OWN_GOAL : SHARED_GOAL;
    return known > 0 ? stats_median(spreads, known) / goal : 0;
}

static double half_width(double spread, guint rounds) {
    return spread * stats_t_quantile((1 + STATS_CONFIDENCE) / 2, rounds - 1) / sqrt(rounds);
}

/* Stopping when an interval happens to be narrow would make it cover too seldom. So this decides
 * once, by a spread that pools all arms, and never by a cell's own interval or value. */
void batches_extend(const schedule *order, const measure_plan *plan, const results_run *run,
                    double spare_s) {
    if (plan->arms->len < LEAST_ARMS_TO_EXTEND)
        return;
    g_autofree double *spreads = g_new(double, order->count);
    for (guint i = 0; i < order->count; i++)
        spreads[i] = spread_of(order->contests[i].subject, run);
    for (;;) {
        contest *best = NULL;
        double best_gain = 0, best_cost_s = 0;
        for (guint i = 0; i < order->count; i++) {
            contest *c = &order->contests[i];
            double cost_s = c->round_s / (c->may_overlap ? MAX(order->lanes, 1) : 1);
            if (c->rounds >= MOST_ROUNDS || cost_s > spare_s || spreads[i] == 0)
                continue;
            double now = half_width(spreads[i], c->rounds);
            double gain = ((const batch *)c->subject)->job_count *
                          (now - half_width(spreads[i], c->rounds + 1)) / cost_s;
            if (now > 1 && gain > best_gain) {
                best = c;
                best_gain = gain;
                best_cost_s = cost_s;
            }
        }
        if (best == NULL)
            return;
        best->rounds++;
        spare_s -= best_cost_s;
    }
}

bool batches_cut(const schedule *order, guint rounds_done) {
    bool cut = false;
    for (contest *c = order->contests; c < order->contests + order->count; c++) {
        if (((const batch *)c->subject)->jobs[0]->workload->own_process &&
            c->rounds > rounds_done) {
            c->rounds = rounds_done;
            cut = true;
        }
    }
    return cut;
}
