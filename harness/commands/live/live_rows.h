/* How the real program's samples lie in a results_run: a row for each arm, under one workload. An
 * operation is one whole run. METRIC_PEAK_RSS and METRIC_AFTER_FREE_RSS are the heap's growth, as
 * in a replay; the metrics below cover the whole process. */
#pragma once

#include "estimate.h"
#include "metric.h"

#define LIVE_WORKLOAD "live/program"
#define METRIC_PROCESS_PEAK "process_peak_rss_bytes"
#define METRIC_PROCESS_END "process_end_rss_bytes"
#define METRIC_PAGE_FAULTS "minor_faults"

/* NULL for an arm that failed its proof or was never reached. */
static inline results_row *live_row(const results_run *run, const char *arm) {
    return results_find_row(run, LIVE_WORKLOAD, arm);
}

static inline double live_median(const results_run *run, const char *arm, const char *metric) {
    return estimate_median(live_row(run, arm), metric);
}

/* Against the default. */
static inline stats_estimate live_ratio(const results_run *run, const char *arm,
                                        const char *metric) {
    return estimate_ratio(live_row(run, arm), live_row(run, RESULTS_REFERENCE_ARM), metric);
}

static inline bool live_has_samples(const results_run *run, const char *arm) {
    return estimate_metric(live_row(run, arm), METRIC_TIME).count > 0;
}

/* Why the arm has no figures, or NULL. */
static inline const char *live_failure(const results_run *run, const char *arm) {
    const results_row *row = live_row(run, arm);
    return row != NULL ? row->error : results_find_arm(run, arm)->missing;
}
