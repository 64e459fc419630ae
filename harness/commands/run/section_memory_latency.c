/* "Tail latency": how long single allocator calls took. */
#include "section.h"

#include <math.h>

static const struct {
    const char *key, *title;
} quantiles[] = {{"p50", "p50"}, {"p99", "p99"}, {"p999", "p99.9"}, {"max", "max"}};

static const char *const calls[] = {"alloc", "free"};
static const char floor_metric[] = "latency.timer_floor_ns";

static double latency_ns(const results_row *row, const char *call, guint quantile) {
    g_autofree char *metric = g_strdup_printf("latency.%s.%s_ns", call, quantiles[quantile].key);
    return estimate_median(row, metric);
}

/* NULL unless the row has latencies. */
static const results_row *timed_row(const results_run *run, guint workload, guint arm) {
    const results_row *row = results_find_row(run, results_workload_at(run, workload)->name,
                                              results_arm_at(run, arm)->name);
    return isnan(estimate_median(row, floor_metric)) ? NULL : row;
}

static double worst_ns(const results_run *run, guint arm, const char *call, guint quantile) {
    double worst = NAN;
    for (guint workload = 0; workload < run->workloads->len; workload++)
        worst = fmax(worst, latency_ns(timed_row(run, workload, arm), call, quantile));
    return worst;
}

static void add_plot(document *doc, const results_run *run, double floor_ns) {
    plot *figure = plot_new(PLOT_LINES, (plot_options){.x_label = "percentile of calls",
                                                       .y_label = "time of one call (ns)",
                                                       .log_y = true,
                                                       .markers = true,
                                                       .shared_scale = true,
                                                       .has_reference = true,
                                                       .reference = floor_ns});
    for (guint quantile = 0; quantile < G_N_ELEMENTS(quantiles); quantile++)
        plot_x_tick(figure, quantile, quantiles[quantile].title);
    for (guint call = 0; call < G_N_ELEMENTS(calls); call++) {
        plot_panel(figure, calls[call]);
        for (guint arm = 0; arm < run->arms->len; arm++) {
            const char *name = results_arm_at(run, arm)->name;
            if (isnan(worst_ns(run, arm, calls[call], 0)))
                continue;
            plot_series(figure, name, plot_arm_style(name));
            for (guint quantile = 0; quantile < G_N_ELEMENTS(quantiles); quantile++)
                plot_point(figure, quantile, worst_ns(run, arm, calls[call], quantile), NAN, NAN);
        }
    }
    document_plot(doc, "tail-latency",
                  "Each arm's worst value over the workloads. The rule is the timer's floor.",
                  figure);
}

static void add_table_row(document_table *table, const results_row *row) {
    table_row(table);
    table_cell(table, CELL_PLAIN, "%s", row->arm);
    double floor_ns = estimate_median(row, floor_metric);
    for (guint call = 0; call < G_N_ELEMENTS(calls); call++) {
        for (guint quantile = 0; quantile < G_N_ELEMENTS(quantiles); quantile++) {
            double ns = latency_ns(row, calls[call], quantile);
            table_cell(table, ns > 2 * floor_ns ? CELL_PLAIN : CELL_MUTED, "%s",
                       format_ns(ns).text);
        }
    }
}

static void add_table(document *doc, const results_run *run) {
    document_begin_fold(doc, "Latency on every workload and arm");
    document_table *table = document_add_table(doc);
    table_column(table, "arm", ALIGN_LEFT);
    for (guint call = 0; call < G_N_ELEMENTS(calls); call++) {
        for (guint quantile = 0; quantile < G_N_ELEMENTS(quantiles); quantile++) {
            g_autofree char *title = g_strjoin(" ", calls[call], quantiles[quantile].title, NULL);
            table_column(table, title, ALIGN_RIGHT);
        }
    }
    for (guint workload = 0; workload < run->workloads->len; workload++) {
        bool titled = false;
        for (guint arm = 0; arm < run->arms->len; arm++) {
            const results_row *row = timed_row(run, workload, arm);
            if (row == NULL)
                continue;
            if (!titled)
                table_group(table, row->workload);
            titled = true;
            add_table_row(table, row);
        }
    }
    document_end_fold(doc);
}

void section_memory_latency(document *doc, const results_run *run) {
    double floor_ns = NAN;
    for (guint i = 0; i < run->rows->len; i++)
        floor_ns = fmin(floor_ns, estimate_median(results_row_at(run, i), floor_metric));
    if (isnan(floor_ns))
        return;
    document_heading(doc, 1, "Tail latency");
    document_paragraph(doc,
                       "Every call that reached the allocator was timed, once, in a fresh process. "
                       "The timer's floor is %s: a call that took no time would read as that, and "
                       "it is not subtracted. So values near it do not rank the allocators.",
                       format_ns(floor_ns).text);
    document_note(doc, "A maximum is a single call, and includes any time that the system gave to "
                       "another process. Page faults count only where the allocator itself touches "
                       "the page first.");
    add_plot(doc, run, floor_ns);
    add_table(doc, run);
}
