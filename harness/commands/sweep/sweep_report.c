/* The frame of a sweep's report, and its part on time and memory. */
#include "sweep_report.h"

#include "estimate.h"
#include "metric.h"
#include "plot.h"
#include "ratio_cell.h"

#include <math.h>

#define MIB (1024.0 * 1024.0)

const results_row *sweep_row(const sweep_outcome *outcome, const char *workload, guint base,
                             guint value) {
    return results_find_row(outcome->run, workload, sweep_arm(outcome->sweep, base, value)->name);
}

static bool is_range(const sweep *self) {
    return self->values->len > 2 && g_ascii_isdigit(*(const char *)self->values->pdata[0]);
}

plot *sweep_plot_new(const sweep *self, plot_options options) {
    if (!is_range(self)) {
        options.x_label = options.y_label;
        options.log_x = options.log_y;
        return plot_new(PLOT_DOTS, options);
    }
    options.x_label = self->is_capacity ? "Capacity (objects)" : self->setting;
    options.markers = true;
    plot *figure = plot_new(PLOT_LINES, options);
    for (guint i = 0; i < self->values->len; i++)
        plot_x_tick(figure, i, self->values->pdata[i]);
    return figure;
}

void sweep_plot_add(plot *figure, const sweep *self, guint value, stats_estimate estimate) {
    if (is_range(self))
        plot_point(figure, value, estimate.value, estimate.low, estimate.high);
    else
        plot_value(figure, self->values->pdata[value], estimate.value, estimate.low, estimate.high);
}

static void plot_time(document *doc, const sweep_outcome *outcome, guint base) {
    const sweep *self = outcome->sweep;
    const results_run *run = outcome->run;
    const char *reference = sweep_base(self, base)->name;
    g_autofree char *title = g_strdup_printf("Time on %s by %s", reference, self->setting);
    plot *figure = sweep_plot_new(self, (plot_options){.title = title,
                                                       .y_label = "Time (× the default's)",
                                                       .has_reference = true,
                                                       .reference = 1});
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint w = 0; w < run->workloads->len; w++)
        g_ptr_array_add(names, results_workload_at(run, w)->name);
    bool mean_only = names->len > SWEEP_MOST_SERIES;
    for (guint w = 0; w < (mean_only ? 1 : names->len); w++) {
        const char *name = names->pdata[w];
        plot_series(figure, mean_only ? "geometric mean" : name, (plot_style){0});
        for (guint i = 0; i < self->values->len; i++)
            sweep_plot_add(
                figure, self, i,
                mean_only ? estimate_mean_ratio(run, names, sweep_arm(self, base, i)->name,
                                                reference, METRIC_TIME)
                          : estimate_ratio(sweep_row(outcome, name, base, i),
                                           results_find_row(run, name, reference), METRIC_TIME));
    }
    document_plot(doc, "sweep-time", "Lower is faster. Intervals are 95%, from paired rounds.",
                  figure);
}

static double peak_of(const results_run *run, const char *workload, const char *reference) {
    double peak = estimate_median(results_find_row(run, workload, reference), METRIC_PEAK_RSS);
    return isnan(peak) ? 0 : peak;
}

static void plot_memory(document *doc, const sweep_outcome *outcome, guint base, const char *metric,
                        const char *what) {
    const sweep *self = outcome->sweep;
    const results_run *run = outcome->run;
    const char *reference = sweep_base(self, base)->name;
    g_autofree char *title = g_strdup_printf("%s on %s by %s", what, reference, self->setting);
    plot *figure = sweep_plot_new(self, (plot_options){.title = title, .y_label = "RSS (MiB)"});
    for (guint w = 0; w < run->workloads->len; w++) {
        const char *name = results_workload_at(run, w)->name;
        double own = peak_of(run, name, reference);
        guint ahead = 0;
        for (guint other = 0; other < run->workloads->len; other++) {
            double peak = peak_of(run, results_workload_at(run, other)->name, reference);
            ahead += peak > own || (peak == own && other < w);
        }
        if (ahead >= SWEEP_MOST_SERIES)
            continue;
        plot_series(figure, name, (plot_style){0});
        for (guint i = 0; i < self->values->len; i++) {
            double bytes = estimate_median(sweep_row(outcome, name, base, i), metric);
            sweep_plot_add(figure, self, i, (stats_estimate){bytes / MIB, NAN, NAN, 1});
        }
    }
    g_autofree char *name = g_strconcat("sweep-", metric, NULL);
    document_plot(doc, name,
                  run->workloads->len > SWEEP_MOST_SERIES ? "The workloads with the largest heaps."
                                                          : NULL,
                  figure);
}

static void add_metric_cell(document_table *table, const results_row *row, const char *metric) {
    table_cell(table, CELL_PLAIN, "%s", format_metric(metric, estimate_median(row, metric)).text);
}

static void add_row(document_table *table, const sweep *self, const char *value,
                    const results_row *row, const results_row *reference) {
    table_row(table);
    table_cell(table, row == reference ? CELL_STRONG : CELL_PLAIN, "%s", value);
    add_metric_cell(table, row, METRIC_TIME);
    if (row != NULL && row->error != NULL)
        table_cell(table, CELL_WARNING, "failed");
    else if (row == reference)
        table_cell(table, CELL_MUTED, "%s", "");
    else
        table_ratio_cell(table, estimate_ratio(row, reference, METRIC_TIME));
    add_metric_cell(table, row, METRIC_PEAK_RSS);
    add_metric_cell(table, row, METRIC_AFTER_FREE_RSS);
    if (self->is_capacity) {
        freelist_counts counts = freelist_counts_of(row, self->setting);
        table_cell(table, CELL_PLAIN, "%s", format_percent(counts.hits / counts.requests).text);
        table_cell(table, CELL_PLAIN, "%s", format_bytes(counts.pinned_bytes).text);
    }
}

static void add_table(document *doc, const sweep_outcome *outcome, guint base) {
    static const char *const titles[] = {"Time/op",    "× default", "Peak RSS",
                                         "After free", "Hit rate",  "Pinned"};
    const sweep *self = outcome->sweep;
    document_table *table = document_add_table(doc);
    table_column(table, self->setting, ALIGN_LEFT);
    for (size_t i = 0; i < (self->is_capacity ? 6 : 4); i++)
        table_column(table, titles[i], ALIGN_RIGHT);
    for (guint w = 0; w < outcome->run->workloads->len; w++) {
        const char *name = results_workload_at(outcome->run, w)->name;
        const results_row *reference =
            results_find_row(outcome->run, name, sweep_base(self, base)->name);
        table_group(table, name);
        add_row(table, self, "default", reference, reference);
        for (guint i = 0; i < self->values->len; i++)
            add_row(table, self, self->values->pdata[i], sweep_row(outcome, name, base, i),
                    reference);
    }
}

static void add_problems(document *doc, const results_run *run) {
    if (!run->complete)
        document_warning(doc, "The sweep was interrupted, so it has fewer rounds than planned.");
    for (guint i = 0; i < run->warnings->len; i++)
        document_warning(doc, "%s", (const char *)run->warnings->pdata[i]);
    for (guint i = 0; i < run->rows->len; i++) {
        const results_row *row = results_row_at(run, i);
        if (row->error != NULL)
            document_warning(doc, "%s failed on %s: %s", row->workload, row->arm, row->error);
    }
}

document *sweep_to_document(const sweep_outcome *outcome) {
    const sweep *self = outcome->sweep;
    g_autofree char *title = g_strconcat("Sweep of ", self->setting, NULL);
    document *doc = document_new(title);
    add_problems(doc, outcome->run);
    sweep_add_findings(doc, outcome);
    for (guint base = 0; base < sweep_base_count(self); base++) {
        document_heading(doc, 1, "Time and memory on %s", sweep_base(self, base)->name);
        add_table(doc, outcome, base);
        plot_time(doc, outcome, base);
        plot_memory(doc, outcome, base, METRIC_PEAK_RSS, "Peak RSS");
        plot_memory(doc, outcome, base, METRIC_AFTER_FREE_RSS, "RSS after freeing");
    }
    sweep_add_freelists(doc, outcome);
    return doc;
}
