/* Sets what the replay of a trace predicts beside what the real program did. */
#pragma once

#include "live_rows.h"

/* A prediction this far off is marked. */
#define LIVE_LARGE_ERROR 0.1

typedef struct live_prediction {
    /* NAN if either side is missing. `error` is predicted / real - 1. */
    double predicted, real, real_min, real_max, error;
} live_prediction;

typedef enum {
    GAP_TOO_CLOSE,
    /* The real gap looks large enough, but its interval does not say which way it goes. */
    GAP_IN_NOISE,
    GAP_CORRECT,
    GAP_WRONG,
} live_gap_verdict;

typedef struct live_gap {
    /* Borrowed from the run. */
    const char *arm, *other;
    /* Ratios of the whole program's CPU time, arm / other. */
    stats_estimate real;
    double predicted;
    live_gap_verdict verdict;
} live_gap;

typedef struct live_ordering {
    /* Of live_gap: every pair of arms that has both a real and a predicted ratio. */
    GArray *gaps;
    guint verdicts[GAP_WRONG + 1];
} live_ordering;

/* The name of the replay's workload, or NULL if the run has none. */
const char *live_trace_name(const results_run *run);

/* Why the replay cannot stand for these runs, as a clause; NULL if it can, or there is none. */
char *live_prediction_obstacle(const results_run *run);

/* For METRIC_PEAK_RSS, METRIC_AFTER_FREE_RSS and METRIC_CALLS. */
live_prediction live_predict(const results_run *run, const char *arm, const char *metric);

live_gap live_predict_gap(const results_run *run, const char *arm, const char *other);
const char *live_gap_verdict_name(live_gap_verdict verdict);

live_ordering live_order(const results_run *run);
void live_ordering_clear(live_ordering *ordering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(live_ordering, live_ordering_clear)

/* The replay's peak as a share of the whole process's, under the default. */
double live_explained_share(const results_run *run);
