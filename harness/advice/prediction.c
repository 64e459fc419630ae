#include "prediction.h"

#include "json_file.h"
#include "metric.h"

#include <math.h>

/* Of the memory that the program gained. */
#define LEAST_EXPLAINED 0.7
/* A small program's stacks and the like are a large share of it, and no reason for doubt. */
#define NEGLIGIBLE_BYTES (4.0 * 1024 * 1024)
/* By this much a replay may exceed the recorded peak, and still be believed. */
#define MOST_OVERSHOOT 0.15

stats_estimate predict_cpu_ratio(const results_row *replay, const results_row *reference,
                                 double program_cpu_ns) {
    stats_estimate ratio = estimate_ratio(replay, reference, METRIC_TIME);
    if (ratio.count == 0)
        return ratio;
    double share =
        estimate_median(reference, METRIC_TIME) * (double)reference->operations / program_cpu_ns;
    return (stats_estimate){1 + (ratio.value - 1) * share, 1 + (ratio.low - 1) * share,
                            1 + (ratio.high - 1) * share, ratio.count};
}

/* NAN if the workload is no trace, or its summary lacks the figure. */
static double recorded(const results_run *run, const char *workload, const char *key) {
    json_object *summary = json_member(results_section(run, "traces"), workload, json_type_object);
    return json_member_number(json_member(summary, "memory", json_type_object), key);
}

static double or_zero(double value) {
    return isnan(value) ? 0 : value;
}

double predict_rss_bytes(const results_run *run, const results_row *replay,
                         const results_row *reference, const char *metric) {
    const char *mapped =
        g_str_equal(metric, METRIC_PEAK_RSS) ? "peak_mmap_bytes" : "end_mmap_bytes";
    return estimate_median(replay, metric) + recorded(run, replay->workload, "outside_bytes") +
           or_zero(recorded(run, replay->workload, mapped)) +
           or_zero(estimate_median(replay, METRIC_STARTUP_RSS) -
                   estimate_median(reference, METRIC_STARTUP_RSS));
}

bool prediction_explains(double gained_bytes, double replayed_bytes) {
    return replayed_bytes >= LEAST_EXPLAINED * gained_bytes ||
           !(gained_bytes - replayed_bytes > NEGLIGIBLE_BYTES);
}

static double mib(double bytes) {
    return bytes / (1024 * 1024);
}

static char *describe_gap(const results_run *run, const char *workload, double gained,
                          double explained, bool has_reference) {
    double mapped = recorded(run, workload, "peak_mmap_bytes");
    double unknown = gained - explained - or_zero(mapped);
    GString *text = g_string_new(NULL);
    g_string_printf(
        text,
        "the replay explains only %.0f%% of the %.1f MiB that the program gained, so it "
        "gives no prediction and no ranking. Missing: ",
        floor(100 * fmax(explained, 0) / gained), mib(gained));
    bool names_mapped = mapped > gained / 100, names_unknown = unknown > gained / 100;
    if (names_mapped)
        g_string_append_printf(text, "%.1f MiB of anonymous mmap, which no allocator serves%s",
                               mib(mapped), names_unknown ? "; and " : "");
    if (names_unknown)
        g_string_append_printf(
            text, "%.1f MiB that the trace does not show, such as %s%s", mib(unknown),
            isnan(mapped)
                ? "malloc in C libraries, mmap or per-thread arenas, which a trace of version 1 lacks (record it again)"
                : "stacks, mapped files that were closed again, or an allocator that is linked into a library",
            has_reference ? ""
                          : ", or what `" RESULTS_REFERENCE_ARM
                            "` wastes and these arms do not (add that arm)");
    g_string_append(text, ". Measure the real program with `objbench live`");
    return g_string_free(text, false);
}

/* The trace does not say which allocator it was recorded on, so any arm may explain it. */
char *prediction_obstacle(const results_run *run, const char *workload) {
    double real = recorded(run, workload, "recorded_peak_bytes");
    if (isnan(real))
        return NULL;
    double outside = recorded(run, workload, "outside_bytes"), gained = real - outside;
    double least = NAN, most = NAN;
    for (guint i = 0; i < run->arms->len; i++) {
        const results_row *row = results_find_row(run, workload, results_arm_at(run, i)->name);
        least = fmin(least, estimate_median(row, METRIC_PEAK_RSS));
        most = fmax(most, estimate_median(row, METRIC_PEAK_RSS));
    }
    /* An allocator can waste memory, so it takes live bytes above the real RSS to blame the replay.
     */
    double live = recorded(run, workload, "peak_live_bytes");
    double mapped = recorded(run, workload, "peak_mmap_bytes");
    bool touches_every_page = isnan(mapped);
    double touched = touches_every_page ? live : isnan(least) ? 0 : fmin(live, least);
    if (touched + outside > (1 + MOST_OVERSHOOT) * real)
        return g_strdup_printf(
            "the program held %.1f MiB in blocks, yet its RSS peaked at %.1f MiB. It left much of "
            "them unwritten and the replay did not, so the replay's figures predict nothing. Measure the "
            "real program with `objbench live`",
            mib(live), mib(real));
    /* Where memory was not measured, only the mappings are known to be missing. */
    double explained = isnan(most) ? gained - or_zero(mapped) : most;
    if (prediction_explains(gained, explained))
        return NULL;
    return describe_gap(run, workload, gained, explained,
                        results_find_row(run, workload, RESULTS_REFERENCE_ARM) != NULL);
}

GPtrArray *prediction_rows_to_rank(const results_run *run) {
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < run->rows->len; i++) {
        results_row *row = results_row_at(run, i);
        g_autofree char *obstacle = prediction_obstacle(run, row->workload);
        if (obstacle == NULL || row->error != NULL)
            g_ptr_array_add(rows, row);
    }
    return rows;
}
