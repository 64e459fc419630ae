/* Picks the arms worth deploying. With many arms, one will look good by chance, so the intervals
 * are widened until all of them together have a 5% chance of making a false winner. */
#pragma once

#include "live_rows.h"

enum { LIVE_LEAST_ROUNDS = 3, LIVE_MOST_CHOICES = 3 };
/* A ratio above this is a cost even if the rounds cannot prove it. */
#define LIVE_LARGE_COST 1.1

typedef enum { GOAL_SPEED, GOAL_WALL, GOAL_PEAK, GOAL_HELD, GOAL_END, GOAL_COUNT } live_goal;

const char *live_goal_metric(const results_run *run, live_goal goal);
/* Whether the arm's change in this metric, however certain, means anything. */
bool live_is_worth_noting(const results_run *run, const char *arm, const char *metric);
/* The ratio to the default as advice and tables judge it: widened, unless it shows a cost. */
stats_estimate live_judged_ratio(const results_run *run, const char *arm, live_goal goal);
bool live_gains(const results_run *run, const char *arm, live_goal goal);
bool live_costs(const results_run *run, const char *arm, live_goal goal);

/* How much a change matters, for ranking it against those of other goals. */
double live_weigh(live_goal goal, double ratio);

typedef struct live_choice {
    /* Borrowed from the run. */
    const char *arm;
    /* What it was chosen for. */
    live_goal goal;
    double ratio;
    bool has_cost;
} live_choice;

typedef enum { LIVE_UNKNOWN, LIVE_KEEP, LIVE_CHANGE } live_verdict;

typedef struct live_advice {
    live_verdict verdict;
    /* False with too few rounds, or no arm beside the default. */
    bool can_judge;
    /* The best that costs nothing comes first, and those at a price last. Each adds something. */
    live_choice choices[LIVE_MOST_CHOICES];
    guint choice_count;
    /* The largest gain beyond those that looks real, but that the rounds were too few to prove. */
    live_choice unresolved;
    /* The saving of CPU time that noise could hide, if no arm has one and it matters; else 0. */
    double hidden_saving;
    /* Some memory was not read, or no arm got at it; or the budget left arms untried. */
    bool is_partial;
} live_advice;

live_advice live_advise(const results_run *run);
