/* How the real program lies in a results_run: a row for each arm, under one workload. An operation
 * is one whole run, and the first arm is the default, which ratios are against. METRIC_PEAK_RSS and
 * METRIC_AFTER_FREE_RSS are the main interpreter's heap growth, as in a replay. */
#pragma once

#include "estimate.h"
#include "json_file.h"
#include "metric.h"

#include <math.h>

#define LIVE_WORKLOAD "live/program"
#define METRIC_PROCESS_PEAK METRIC_PROCESS_PEAK_RSS
#define METRIC_PROCESS_END "process_end_rss_bytes"
#define METRIC_LOAD_TIME "load_wall_ns"
#define METRIC_SAMPLING_TIME "sampling_cpu_ns"
/* METRIC_TIME is from runs alone, to their exit. These are from slices, and without a shutdown. */
#define METRIC_SLICED_TIME "sliced_cpu_ns"
#define METRIC_SERVING_TIME "serving_cpu_ns"
#define METRIC_GC_TIME "gc_ns"
#define METRIC_GC_FREED "gc_freed_objects"

/* A section with a member for each arm: its "environment", "preparation", "python", "left_out",
 * "untried", "screened_out", "not_advised" and "processes". */
#define LIVE_SECTION "live"
/* One on the program: "pythons", "untried_arms", and the list "own_memory" of
 * "name", "bytes" and "is_reached". */
#define LIVE_PROGRAM_SECTION "live_program"

static inline json_object *live_facts(const results_run *run, const char *arm) {
    return json_member(results_section(run, LIVE_SECTION), arm, json_type_object);
}

static inline const char *live_fact(const results_run *run, const char *arm, const char *fact) {
    return json_member_text(live_facts(run, arm), fact);
}

static inline bool live_is(const results_run *run, const char *arm, const char *fact) {
    return json_member_flag(live_facts(run, arm), fact);
}

static inline json_object *live_program_facts(const results_run *run) {
    return results_section(run, LIVE_PROGRAM_SECTION);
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

static inline double live_usual(const results_run *run, const char *metric) {
    return live_median(run, live_default(run), metric);
}

static inline bool live_has_metric(const results_run *run, const char *metric) {
    return results_find_series(live_row(run, live_default(run)), metric) != NULL;
}

/* The samples that a ratio of this metric comes from. */
static inline const char *live_compared_metric(const results_run *run, const char *metric) {
    return g_str_equal(metric, METRIC_TIME) && live_has_metric(run, METRIC_SLICED_TIME)
               ? METRIC_SLICED_TIME
               : metric;
}

/* An arm that was screened out shares no round with the default, and gets no interval. */
static inline stats_estimate live_ratio(const results_run *run, const char *arm,
                                        const char *metric) {
    double value = live_median(run, arm, metric) / live_usual(run, metric);
    if (live_is(run, arm, "screened_out"))
        return (stats_estimate){value, NAN, NAN, isfinite(value) ? 1 : 0};
    return estimate_ratio(live_row(run, arm), live_row(run, live_default(run)),
                          live_compared_metric(run, metric));
}

static inline size_t live_rounds(const results_run *run, const char *arm) {
    const results_row *row = live_row(run, arm);
    size_t alone = estimate_metric(row, METRIC_WALL_TIME).count;
    return MAX(alone, MAX(estimate_metric(row, METRIC_TIME).count,
                          estimate_metric(row, METRIC_SLICED_TIME).count));
}

static inline bool live_has_samples(const results_run *run, const char *arm) {
    return live_rounds(run, arm) > 0;
}

/* Results say what was "watched" if that was one process rather than all. */
static inline const char *live_peak_metric(const results_run *run) {
    return results_context(run, "watched") != NULL ? METRIC_PROCESS_PEAK : METRIC_TREE_PEAK_PSS;
}

static inline const char *live_cpu_metric(const results_run *run) {
    return live_has_metric(run, METRIC_SERVING_TIME) ? METRIC_SERVING_TIME : METRIC_TIME;
}

static inline bool live_is_server(const results_run *run) {
    return results_context(run, "stop_signal") != NULL;
}

static inline const char *live_wall_metric(const results_run *run) {
    return live_is_server(run) ? METRIC_LOAD_TIME : METRIC_WALL_TIME;
}

static inline bool live_is_interleaved(const results_run *run) {
    return results_context(run, "interleaved") != NULL;
}

/* Why the arm has no figures, or NULL. */
static inline const char *live_failure(const results_run *run, const char *arm) {
    const results_row *row = live_row(run, arm);
    return row != NULL ? row->error : results_find_arm(run, arm)->missing;
}
