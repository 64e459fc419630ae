/* The report's frame, and what the real program did. */
#include "live_report.h"

#include "estimate.h"
#include "live_rows.h"
#include "metric.h"
#include "plot.h"
#include "ratio_cell.h"
#include "report.h"

#include <math.h>
#include <string.h>

#define MIB (1024.0 * 1024.0)
#define BENEATH ":beneath="

enum { MOST_LINES_IN_A_PANEL = 5 };

static const struct {
    const char *title, *metric;
} columns[] = {{"CPU time", METRIC_TIME},
               {"Wall time", METRIC_WALL_TIME},
               {"Peak RSS", METRIC_PROCESS_PEAK},
               {"RSS at exit", METRIC_PROCESS_END}};

static bool is_default(const char *arm) {
    return strcmp(arm, RESULTS_REFERENCE_ARM) == 0;
}

static formatted format_figure(const char *metric, double value) {
    return metric_unit_of(metric) == UNIT_BYTES ? format_bytes(value) : format_ns(value);
}

static void add_warnings(document *doc, const results_run *run) {
    for (guint i = 0; i < run->warnings->len; i++)
        document_warning(doc, "%s", (const char *)run->warnings->pdata[i]);
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name, *failure = live_failure(run, arm);
        if (failure != NULL)
            document_warning(doc, "`%s` has no figures: %s", arm, failure);
    }
}

static void add_ratios(document *doc, const results_run *run) {
    document_table *table = document_add_table(doc);
    table_column(table, "Arm", ALIGN_LEFT);
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
        table_column(table, columns[c].title, ALIGN_RIGHT);
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!live_has_samples(run, arm))
            continue;
        table_row(table);
        table_cell(table, is_default(arm) ? CELL_STRONG : CELL_PLAIN, "%s%s", arm,
                   is_default(arm) ? " (default)" : "");
        for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
            const char *metric = columns[c].metric;
            if (is_default(arm))
                table_cell(table, CELL_STRONG, "%s",
                           format_figure(metric, live_median(run, arm, metric)).text);
            else
                table_ratio_cell(table, live_ratio(run, arm, metric));
        }
    }
    document_note(doc, "Ratios to the default, from paired rounds; lower is better. " TIE_MARK
                       " marks a tie: the 95%% interval includes 1, or the gap is under 2%%.");
}

static void add_medians(document *doc, const results_run *run) {
    document_begin_fold(doc, "Medians with their intervals, and page faults");
    document_table *table = document_add_table(doc);
    table_column(table, "Arm", ALIGN_LEFT);
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
        table_column(table, columns[c].title, ALIGN_RIGHT);
    table_column(table, "Page faults", ALIGN_RIGHT);
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!live_has_samples(run, arm))
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", arm);
        for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
            const char *metric = columns[c].metric;
            stats_estimate median = estimate_metric(live_row(run, arm), metric);
            table_cell(table, CELL_PLAIN, "%s", format_figure(metric, median.value).text);
            if (median.count > 1)
                table_detail(table, "%s to %s", format_figure(metric, median.low).text,
                             format_figure(metric, median.high).text);
        }
        table_cell(table, CELL_PLAIN, "%s",
                   format_count(live_median(run, arm, METRIC_PAGE_FAULTS)).text);
    }
    document_end_fold(doc);
}

static void plot_changes(document *doc, const results_run *run) {
    plot *figure = plot_new(PLOT_DOTS, (plot_options){.title = "Change from the default",
                                                      .x_label = "Change (%); lower is better",
                                                      .has_reference = true});
    for (unsigned c = 0; c < G_N_ELEMENTS(columns); c += 2) {
        plot_series(figure, columns[c].title, (plot_style){0});
        for (guint i = 0; i < run->arms->len; i++) {
            const char *arm = results_arm_at(run, i)->name;
            stats_estimate ratio = live_ratio(run, arm, columns[c].metric);
            if (!is_default(arm) && ratio.count > 0)
                plot_value(figure, arm, 100 * (ratio.value - 1), 100 * (ratio.low - 1),
                           100 * (ratio.high - 1));
        }
    }
    document_plot(doc, "live-changes", "Each line is a 95% interval.", figure);
}

static void add_timeline(plot *figure, const results_run *run, const char *arm) {
    /* An allocator keeps its colour when it lies beneath pymalloc. */
    const char *beneath = strstr(arm, BENEATH);
    plot_style style = plot_arm_style(beneath != NULL ? beneath + strlen(BENEATH) : arm);
    style.variant += beneath != NULL;
    plot_series(figure, arm, style);
    const GArray *timeline = live_row(run, arm)->timeline;
    for (guint i = 0; i < timeline->len; i++) {
        results_point point = g_array_index(timeline, results_point, i);
        plot_point(figure, point.time_ms / 1e3, point.rss_bytes / MIB, NAN, NAN);
    }
}

/* Many arms get a panel each, beside the default. */
static void plot_timelines(document *doc, const results_run *run) {
    plot *figure = plot_new(PLOT_LINES, (plot_options){.title = "RSS through one run",
                                                       .x_label = "Wall time (s)",
                                                       .y_label = "RSS (MiB)",
                                                       .shared_scale = true});
    bool panels = run->arms->len > MOST_LINES_IN_A_PANEL;
    for (guint i = panels; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!live_has_samples(run, arm))
            continue;
        if (panels)
            plot_panel(figure, arm);
        if (panels && live_has_samples(run, RESULTS_REFERENCE_ARM))
            add_timeline(figure, run, RESULTS_REFERENCE_ARM);
        add_timeline(figure, run, arm);
    }
    document_plot(doc, "live-timeline",
                  "The first round, sampled from outside. A short spike can fall between samples; "
                  "the peak in the table is the kernel's own record.",
                  figure);
}

static void add_limits(document *doc) {
    document_heading(doc, 1, "What this cannot show");
    document_item(doc, "The figures hold for this command, input and machine. A service that runs "
                       "for days can fragment in ways that a short run does not.");
    document_item(doc,
                  "Time covers the whole process, start-up included, and the subprocesses that "
                  "it waits for. RSS covers the first interpreter alone.");
    document_item(doc, "RSS at exit is read after the program's last line and its `atexit` "
                       "functions, before its modules are torn down.");
}

document *live_document(const results_run *run, const GPtrArray *arms, bool brief) {
    document *doc = document_new("The real program under each allocator");
    size_t rounds = estimate_metric(live_row(run, RESULTS_REFERENCE_ARM), METRIC_TIME).count;
    document_subtitle(doc, "%s · CPython %s · %zu round%s", results_context(run, "program"),
                      results_context(run, "python"), rounds, format_plural(rounds));
    add_warnings(doc, run);
    if (!brief)
        live_add_advice(doc, run, arms);
    document_heading(doc, 1, "Time and memory");
    add_ratios(doc, run);
    if (!brief) {
        add_medians(doc, run);
        plot_changes(doc, run);
        plot_timelines(doc, run);
    }
    live_add_accuracy(doc, run, brief);
    if (brief) {
        live_add_advice(doc, run, arms);
    } else {
        add_limits(doc);
        report_add_machine(doc, run);
    }
    return doc;
}
