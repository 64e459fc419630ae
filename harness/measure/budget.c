#include "budget.h"

#include "estimate.h"
#include "metric.h"

#include <math.h>

/* With fewer pairs of arms, one cell's own luck would weigh on how many rounds it gets. */
enum { LEAST_PAIRS = 7, MOST_ROUNDS = 24 };
#define USUAL_SPREAD 0.03
/* A round is worth this much once its goal is met, and nothing below half the goal. */
#define WORTH_PAST_GOAL 0.1

typedef enum { SMALL, LARGE, PROGRAM } size_class;
/* Half-widths. A spread from three rounds is a little too low, so these are too. */
static const double goals[] = {[SMALL] = 0.016, [LARGE] = 0.04, [PROGRAM] = 0.024};

typedef struct demand {
    size_class size;
    /* How far a typical ratio moves from round to round, and how many ratios say so. */
    double spread;
    guint pairs;
    guint cells, first_rounds;
} demand;

struct budget {
    /* One for each contest. */
    demand *demands;
};

static guint timed_arms(const results_run *run, const job *work) {
    guint count = 0;
    for (guint i = 0; i < run->arms->len; i++) {
        const results_row *row = results_find_row(run, work->name, results_arm_at(run, i)->name);
        count += estimate_metric(row, METRIC_TIME).count > 1;
    }
    return count;
}

static demand demand_of(const contest *which, const results_run *run) {
    const batch *work = which->subject;
    const workload_info *workload = work->jobs[0]->workload;
    demand made = {.size = workload->is_program    ? PROGRAM
                           : workload->own_process ? LARGE
                                                   : SMALL,
                   .first_rounds = which->rounds};
    g_autofree double *spreads = g_new(double, work->job_count);
    size_t known = 0;
    for (guint i = 0; work->kind == PASS_TIME && i < work->job_count; i++) {
        guint arms = timed_arms(run, work->jobs[i]);
        made.cells += arms;
        made.pairs += arms - (arms > 0);
        spreads[known] = estimate_typical_spread(run, work->jobs[i]->name, METRIC_TIME);
        known += isfinite(spreads[known]) != 0;
    }
    made.spread = stats_median(spreads, known);
    return made;
}

static double spread_of_class(const demand *all, guint count, size_class size) {
    g_autofree double *spreads = g_new(double, count + 1);
    guint known = 0, pairs = 0;
    for (const demand *each = all; each < all + count; each++) {
        if (each->size == size && isfinite(each->spread)) {
            spreads[known++] = each->spread;
            pairs += each->pairs;
        }
    }
    return pairs >= LEAST_PAIRS ? stats_median(spreads, known) : USUAL_SPREAD;
}

budget *budget_new(const schedule *order, const results_run *run) {
    demand *all = g_new0(demand, order->count + 1);
    for (guint i = 0; i < order->count; i++)
        all[i] = demand_of(&order->contests[i], run);
    double pooled[G_N_ELEMENTS(goals)];
    for (size_class size = 0; size < G_N_ELEMENTS(goals); size++)
        pooled[size] = spread_of_class(all, order->count, size);
    for (demand *each = all; each < all + order->count; each++)
        if (each->pairs < LEAST_PAIRS)
            each->spread = pooled[each->size];
    return g_memdup2(&(budget){all}, sizeof(budget));
}

void budget_free(budget *self) {
    g_free(self->demands);
    g_free(self);
}

/* In goals. */
static double half_width(const demand *of, guint rounds) {
    return of->spread / goals[of->size] * stats_t_quantile((1 + STATS_CONFIDENCE) / 2, rounds - 1) /
           sqrt(rounds);
}

static double cost_s(const schedule *order, const contest *which) {
    return which->round_s / (which->may_overlap ? MAX(order->lanes, 1) : 1);
}

/* Of one more round, per second. */
static double worth_of(const demand *of, const schedule *order, const contest *which) {
    double now = of->cells > 0 && which->rounds < MOST_ROUNDS ? half_width(of, which->rounds) : 0;
    if (!(now > 0.5))
        return 0;
    return (now > 1 ? 1 : WORTH_PAST_GOAL) * of->cells * (now - half_width(of, which->rounds + 1)) /
           cost_s(order, which);
}

void budget_share(const budget *self, const schedule *order, guint rounds_done, double left_s) {
    g_autofree double *worths = g_new0(double, order->count + 1);
    for (guint i = 0; i < order->count; i++) {
        contest *c = &order->contests[i];
        /* One that has missed a round stays ended. */
        if (c->rounds < rounds_done)
            continue;
        c->rounds = MAX(rounds_done, MIN(c->rounds, self->demands[i].first_rounds));
        worths[i] = worth_of(&self->demands[i], order, c);
    }
    for (double spare_s = left_s - schedule_time_left(order, rounds_done);;) {
        guint best = order->count;
        for (guint i = 0; i < order->count; i++)
            if (worths[i] > worths[best] && cost_s(order, &order->contests[i]) <= spare_s)
                best = i;
        if (best == order->count)
            return;
        contest *c = &order->contests[best];
        c->rounds++;
        spare_s -= cost_s(order, c);
        worths[best] = worth_of(&self->demands[best], order, c);
    }
}

bool budget_cut(const schedule *order, guint rounds_done) {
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
