/* What a replay predicts for the program that was recorded. */
#pragma once

#include "estimate.h"

/* A smaller gap in a program's CPU time is within what a replay leaves out: it is unresolved. */
#define PREDICTION_CLOSE_GAP 0.05

/* The program's CPU time on a row's arm, as a multiple of `program_cpu_ns`, its time on the
 * reference. The replay is the allocation alone, so what it gains or loses is added to that. */
stats_estimate predict_cpu_ratio(const results_row *replay, const results_row *reference,
                                 double program_cpu_ns);

/* The same for its RSS, at METRIC_PEAK_RSS or METRIC_AFTER_FREE_RSS: the replay's, plus what the
 * recording shows outside every heap, plus what the arm takes at start-up beyond the reference. */
double predict_rss_bytes(const results_run *run, const results_row *replay,
                         const results_row *reference, const char *metric);

/* Whether a replay's growth in RSS is enough of the program's to stand for it. */
bool prediction_explains(double gained_bytes, double replayed_bytes);

/* Why the replay of a workload cannot stand for its program, and so gives no prediction and no
 * ranking: a sentence with what is missing and the remedy. NULL if it can, or is no trace. */
char *prediction_obstacle(const results_run *run, const char *workload);

/* The run's rows without the measurements of such replays. The array borrows them. */
GPtrArray *prediction_rows_to_rank(const results_run *run);
