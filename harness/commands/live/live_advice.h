/* Picks the arms worth deploying. With many arms, one will look good by chance, so the intervals
 * are widened until all of them together have a 5% chance of making a false winner. */
#pragma once

#include "live_rows.h"

enum { LIVE_LEAST_ROUNDS = 3 };

/* The end is advised on only where the mean hides a large saving, as after a long busy stretch. */
typedef enum { GOAL_SPEED, GOAL_PEAK, GOAL_HELD, GOAL_END, GOAL_COUNT } live_goal;

const char *live_goal_metric(const results_run *run, live_goal goal);

typedef struct live_pick {
    live_goal goal;
    /* Borrowed from the run. */
    const char *arm;
    /* Against the default, with the widened interval. */
    stats_estimate ratio;
    /* Whether it loses on another goal or on wall time, by the plain 95% interval. */
    bool has_cost;
} live_pick;

typedef struct live_advice {
    /* False with too few rounds, or no arm beside the default. */
    bool can_judge;
    /* The best arm for each goal that has one. Gains that cost nothing come first. */
    live_pick picks[GOAL_COUNT];
    guint pick_count;
    /* The arm nearest to winning on CPU time, if it looks faster but noise could explain that. */
    live_pick unproven;
    /* The largest saving of memory that looks large, but that the rounds were too few to prove. */
    live_pick unproven_saving;
    /* The lowest ratio of CPU time that any arm's plain 95% interval reaches. */
    double best_case;
    /* No arm won on CPU time, and the noise could hide one that should have. */
    bool is_too_noisy;
} live_advice;

live_advice live_advise(const results_run *run);

/* The names, borrowed, of at most `most` arms that one round makes worth more rounds. */
GPtrArray *live_finalists(const results_run *first_round, guint most);
