#include "format.h"
#include "plot.h"
#include "verdict_report.h"
#include "verdict_text.h"

#include <math.h>
#include <string.h>

enum { MOST_PLOTTED = 40 };

/* Colours that stay apart under colour blindness; the markers differ as well. */
static const plot_style styles[VERDICT_COUNT] = {
    [VERDICT_REGRESSED] = {"#d55e00", 0, false},
    [VERDICT_INCONCLUSIVE] = {"#e69f00", 0, true},
    [VERDICT_IMPROVED] = {"#0072b2", 0, false},
    [VERDICT_UNCHANGED] = {"#888888", 0, false},
};

static bool is_worth_plotting(const comparison_row *row, const gate_metric *metric) {
    if (row->metric != metric || !isfinite(row->change) || !(row->old > 0))
        return false;
    if (row->verdict != VERDICT_UNCHANGED || metric->kind == KIND_TIME)
        return true;
    return !row->absolute && row->change != 0;
}

static double position(const comparison_row *row, double change, bool as_ratio) {
    return as_ratio ? 1 + change / row->old : 100 * change / row->old;
}

static void add_plot(document *doc, const GPtrArray *rows, const gate_metric *metric) {
    guint count = MIN(rows->len, MOST_PLOTTED);
    /* Times can differ a hundredfold, which would flatten every other row. */
    bool as_ratio = false;
    for (guint i = 0; metric->kind == KIND_TIME && i < count; i++) {
        const comparison_row *row = rows->pdata[i];
        as_ratio |= position(row, fmax(row->change, row->high), false) > 300;
    }
    /* An axis that reaches the threshold keeps noise from looking like a change. */
    double least_limit = INFINITY;
    for (guint i = 0; i < count; i++) {
        const comparison_row *row = rows->pdata[i];
        least_limit = fmin(least_limit, position(row, row->limit, false));
    }
    bool shows_limit = !as_ratio && least_limit > 0 && least_limit < 100;
    g_autofree char *title = g_strdup_printf("Change in %s", metric->name);
    plot *figure = plot_new(
        PLOT_DOTS, (plot_options){.title = title,
                                  .x_label = as_ratio ? "NEW / OLD (ratio)" : "change from OLD (%)",
                                  .log_x = as_ratio,
                                  .has_reference = true,
                                  .reference = as_ratio ? 1 : 0,
                                  .least_reach = shows_limit ? least_limit : 0});
    verdict series = VERDICT_COUNT;
    for (guint i = 0; i < count; i++) {
        const comparison_row *row = rows->pdata[i];
        if (row->verdict != series)
            plot_series(figure, verdict_name(row->verdict), styles[row->verdict]);
        series = row->verdict;
        g_autofree char *subject = verdict_subject(row);
        plot_value(figure, subject, position(row, row->change, as_ratio),
                   position(row, row->low, as_ratio), position(row, row->high, as_ratio));
    }
    g_autofree char *name = g_strconcat("changes-", metric->name, NULL);
    g_autofree char *shown = count < rows->len
                                 ? g_strdup_printf("The %u gravest of %u changes", count, rows->len)
                                 : g_strdup("The changes");
    g_autofree char *limit = g_strdup_printf(" The lowest threshold among them is %s.",
                                             format_percent(least_limit / 100).text);
    g_autofree char *caption =
        g_strconcat(shown, ", with intervals. A very wide one is cut short; see the table.",
                    shows_limit ? limit : "", NULL);
    document_plot(doc, name, caption, figure);
}

void verdict_add_plots(document *doc, const comparison *verdicts) {
    g_autoptr(GPtrArray) all = verdict_rows(verdicts, ~0U);
    bool headed = false;
    for (size_t m = 0; m < GATE_METRIC_COUNT; m++) {
        g_autoptr(GPtrArray) rows = g_ptr_array_new();
        for (guint i = 0; i < all->len; i++)
            if (is_worth_plotting(all->pdata[i], &gate_metrics[m]))
                g_ptr_array_add(rows, all->pdata[i]);
        if (rows->len == 0)
            continue;
        if (!headed)
            document_heading(doc, 1, "Plots");
        headed = true;
        add_plot(doc, rows, &gate_metrics[m]);
    }
}
