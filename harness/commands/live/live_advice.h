/* Picks the arms worth deploying. With many arms, one will look good by chance, so the intervals
 * are widened until all of them together have a 5% chance of making a false winner. */
#pragma once

#include "live_rows.h"

enum { LIVE_LEAST_ROUNDS = 3 };

typedef struct live_pick {
    /* METRIC_TIME or METRIC_PROCESS_PEAK. */
    const char *metric;
    /* Borrowed from the run. */
    const char *arm;
    /* Against the default, with the widened interval. */
    stats_estimate ratio;
    /* Whether it loses on CPU time, wall time or peak RSS, by the plain 95% interval. */
    bool has_cost;
} live_pick;

typedef struct live_advice {
    /* False with too few rounds, or no arm beside the default. */
    bool can_judge;
    /* The recommendation, and perhaps another arm for the other goal. */
    live_pick picks[2];
    guint pick_count;
    /* The arm nearest to winning on CPU time, if it looks faster but noise could explain that. */
    live_pick unproven;
    /* The lowest ratio of CPU time that any arm's plain 95% interval reaches. */
    double best_case;
} live_advice;

live_advice live_advise(const results_run *run);
