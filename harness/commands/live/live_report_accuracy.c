/* The section that sets the replay's predictions beside the real runs. */
#include "estimate.h"
#include "live_accuracy.h"
#include "live_report.h"
#include "metric.h"
#include "plot.h"
#include "ratio_cell.h"

#include <math.h>
#include <string.h>

#define MIB (1024.0 * 1024.0)

static bool is_predicted(const results_run *run, const char *arm) {
    return !isnan(live_predict(run, arm, METRIC_PEAK_RSS).error);
}

static void add_error_cell(document_table *table, double error) {
    table_cell(table, fabs(error) > LIVE_LARGE_ERROR ? CELL_WARNING : CELL_PLAIN, "%s",
               format_change(1 + error).text);
}

static void add_memory_table(document *doc, const results_run *run, bool brief) {
    const char *titles[] = {"Peak", "Predicted", "Error", "At exit", "Predicted", "Error"};
    const char *metrics[] = {METRIC_PEAK_RSS, METRIC_AFTER_FREE_RSS};
    document_table *table = document_add_table(doc);
    table_column(table, "Heap growth (MiB)", ALIGN_LEFT);
    for (size_t c = 0; c < G_N_ELEMENTS(titles); c++)
        table_column(table, titles[c], ALIGN_RIGHT);
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!is_predicted(run, arm))
            continue;
        live_start_row(table, CELL_PLAIN, arm, brief);
        for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++) {
            live_prediction prediction = live_predict(run, arm, metrics[m]);
            table_cell(table, CELL_PLAIN, "%s", format_fixed(prediction.real / MIB, 1).text);
            if (!brief && prediction.real_max > (1 + STATS_TIE_MARGIN) * prediction.real_min)
                table_detail(table, "%s–%s", format_fixed(prediction.real_min / MIB, 1).text,
                             format_fixed(prediction.real_max / MIB, 1).text);
            table_cell(table, CELL_PLAIN, "%s", format_fixed(prediction.predicted / MIB, 1).text);
            add_error_cell(table, prediction.error);
        }
    }
}

static void add_time_table(document *doc, const results_run *run, bool brief) {
    static const cell_style styles[] = {[GAP_TOO_CLOSE] = CELL_MUTED,
                                        [GAP_IN_NOISE] = CELL_MUTED,
                                        [GAP_CORRECT] = CELL_GOOD,
                                        [GAP_WRONG] = CELL_BAD};
    document_table *table = document_add_table(doc);
    table_column(table, "CPU time against " RESULTS_REFERENCE_ARM, ALIGN_LEFT);
    table_column(table, "Real", ALIGN_RIGHT);
    table_column(table, "Predicted", ALIGN_RIGHT);
    table_column(table, "Direction", ALIGN_LEFT);
    for (guint i = 1; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        live_gap gap = live_predict_gap(run, arm, RESULTS_REFERENCE_ARM);
        if (isnan(gap.predicted) || isnan(gap.real.value))
            continue;
        live_start_row(table, CELL_PLAIN, arm, brief);
        table_cell(table, CELL_PLAIN, "%s", format_change(gap.real.value).text);
        if (!brief && gap.real.count > 1)
            table_detail(table, "%s to %s", format_change(gap.real.low).text,
                         format_change(gap.real.high).text);
        table_cell(table, CELL_PLAIN, "%s", format_change(gap.predicted).text);
        table_cell(table, styles[gap.verdict], "%s", live_gap_verdict_name(gap.verdict));
    }
}

static void add_calls(document *doc, const results_run *run, bool freelists) {
    for (guint i = 0; i < run->arms->len; i++) {
        const results_arm *arm = results_arm_at(run, i);
        live_prediction calls = live_predict(run, arm->name, METRIC_CALLS);
        if (arm->freelists != freelists || isnan(calls.error))
            continue;
        document_item(doc, "Allocator calls %s freelists: %s real, %s predicted (%s).",
                      freelists ? "with" : "without", format_count(calls.real).text,
                      format_count(calls.predicted).text, format_change(1 + calls.error).text);
        return;
    }
}

static void plot_peaks(document *doc, const results_run *run) {
    plot *figure = plot_new(PLOT_BARS, (plot_options){.title = "Peak, real and predicted",
                                                      .x_label = "Heap growth (MiB)"});
    for (int predicted = 0; predicted < 2; predicted++) {
        plot_series(figure, predicted ? "Predicted" : "Real", (plot_style){0});
        for (guint i = 0; i < run->arms->len; i++) {
            const char *arm = results_arm_at(run, i)->name;
            live_prediction peak = live_predict(run, arm, METRIC_PEAK_RSS);
            if (is_predicted(run, arm) && predicted)
                plot_value(figure, arm, peak.predicted / MIB, NAN, NAN);
            else if (is_predicted(run, arm))
                plot_value(figure, arm, peak.real / MIB, peak.real_min / MIB, peak.real_max / MIB);
        }
    }
    document_plot(doc, "live-predicted-peak", "A line spans the real runs.", figure);
}

void live_add_accuracy_warnings(GPtrArray *warnings, const results_run *run) {
    g_autofree char *obstacle = live_prediction_obstacle(run);
    if (obstacle != NULL)
        g_ptr_array_add(warnings, g_strdup_printf("There is no prediction: %s.", obstacle));
    else if (live_explained_share(run) > 1)
        g_ptr_array_add(
            warnings,
            g_strdup("The replay holds more than the whole program did; trust the real figures."));
}

void live_add_accuracy(document *doc, const results_run *run, bool brief) {
    g_autofree char *obstacle = live_prediction_obstacle(run);
    if (obstacle != NULL || !is_predicted(run, RESULTS_REFERENCE_ARM))
        return;
    document_heading(doc, 1, "Predicted beside real");
    g_auto(live_ordering) ordering = live_order(run);
    const guint *verdicts = ordering.verdicts;
    if (live_explained_share(run) <= 1)
        document_item(doc,
                      "The trace explains %s of the default's peak RSS. The rest is code, the "
                      "interpreter's first state, and what the recording missed.",
                      format_percent(live_explained_share(run)).text);
    add_calls(doc, run, true);
    add_calls(doc, run, false);
    if (ordering.gaps->len > 0 && verdicts[GAP_CORRECT] + verdicts[GAP_WRONG] == 0)
        document_item(doc, "No two arms differ in speed by 5%% or more beyond the noise.");
    else if (ordering.gaps->len > 0)
        document_item(doc,
                      "Speed gaps of 5%% or more between two arms: %u of %u ordered correctly. "
                      "Smaller: %u. Unresolved: %u.",
                      verdicts[GAP_CORRECT], verdicts[GAP_CORRECT] + verdicts[GAP_WRONG],
                      verdicts[GAP_TOO_CLOSE], verdicts[GAP_IN_NOISE]);
    add_memory_table(doc, run, brief);
    if (!brief) {
        document_note(doc, "Heap growth is RSS less the pages of files and what the interpreter "
                           "held before its first import, which a replay does not have.");
        plot_peaks(doc, run);
    }
    if (ordering.gaps->len > 0)
        add_time_table(doc, run, brief);
}
