/* How the real program lies in a results_run: a row for each arm, under one workload. An operation
 * is one whole run, and the first arm is the default, which ratios are against. METRIC_PEAK_RSS and
 * METRIC_AFTER_FREE_RSS are the main interpreter's heap growth, as in a replay. */
#pragma once

#include "estimate.h"
#include "json_file.h"
#include "metric.h"

#define LIVE_WORKLOAD "live/program"
#define METRIC_PROCESS_PEAK METRIC_PROCESS_PEAK_RSS
#define METRIC_PROCESS_END "process_end_rss_bytes"
#define METRIC_PAGE_FAULTS "minor_faults"
#define METRIC_LOAD_TIME "load_wall_ns"
#define METRIC_SAMPLING_TIME "sampling_cpu_ns"

/* A section with a member for each arm: its "environment", "preparation", "left_out",
 * "screened_out" and "processes". */
#define LIVE_SECTION "live"

static inline json_object *live_facts(const results_run *run, const char *arm) {
    return json_member(results_section(run, LIVE_SECTION), arm, json_type_object);
}

static inline bool live_is(const results_run *run, const char *arm, const char *fact) {
    return json_object_get_boolean(json_member(live_facts(run, arm), fact, json_type_boolean));
}

static inline const char *live_default(const results_run *run) {
    return results_arm_at(run, 0)->name;
}

/* NULL for an arm that was left out or never reached. */
static inline results_row *live_row(const results_run *run, const char *arm) {
    return results_find_row(run, LIVE_WORKLOAD, arm);
}

static inline double live_median(const results_run *run, const char *arm, const char *metric) {
    return estimate_median(live_row(run, arm), metric);
}

static inline stats_estimate live_ratio(const results_run *run, const char *arm,
                                        const char *metric) {
    return estimate_ratio(live_row(run, arm), live_row(run, live_default(run)), metric);
}

static inline size_t live_rounds(const results_run *run, const char *arm) {
    return MAX(estimate_metric(live_row(run, arm), METRIC_TIME).count,
               estimate_metric(live_row(run, arm), METRIC_WALL_TIME).count);
}

static inline bool live_has_samples(const results_run *run, const char *arm) {
    return live_rounds(run, arm) > 0;
}

static inline bool live_has_metric(const results_run *run, const char *metric) {
    return results_find_series(live_row(run, live_default(run)), metric) != NULL;
}

/* Results say what was "watched" if that was one process rather than all. */
static inline const char *live_peak_metric(const results_run *run) {
    return results_context(run, "watched") != NULL ? METRIC_PROCESS_PEAK : METRIC_TREE_PEAK_PSS;
}

static inline bool live_is_server(const results_run *run) {
    return results_context(run, "stop_signal") != NULL;
}

static inline bool live_is_interleaved(const results_run *run) {
    return results_context(run, "interleaved") != NULL;
}

/* Why the arm has no figures, or NULL. */
static inline const char *live_failure(const results_run *run, const char *arm) {
    const results_row *row = live_row(run, arm);
    return row != NULL ? row->error : results_find_arm(run, arm)->missing;
}
