/* "Memory": RSS at each moment of a workload and over time, and what it buys in speed. */
#include "parts.h"

#include <math.h>

#define RSS_LABEL "RSS (MiB)"

typedef struct {
    const char *metric, *title;
} moment;

static const moment moments[] = {
    {METRIC_STARTUP_RSS, "Start-up"},        {METRIC_PEAK_RSS, "Peak"},
    {METRIC_AFTER_FREE_RSS, "After free"},   {METRIC_SETTLED_RSS, "Settled"},
    {METRIC_AFTER_PURGE_RSS, "After purge"},
};

static bool is_close(double bytes, double least) {
    return bytes - least <= fmax(STATS_TIE_MARGIN * fabs(least), LARGE_PEAK_BYTES / 8);
}

void finding_after_free(document *doc, const survey *facts) {
    g_autoptr(ranking) peak =
        ranking_new(facts, facts->contenders, facts->workloads, METRIC_PEAK_RSS);
    g_autoptr(GPtrArray) arms = NULL, workloads = NULL;
    ranking_choose(facts, peak->arms, peak->workloads, METRIC_AFTER_FREE_RSS, &arms, &workloads);
    if (arms->len < 2 || workloads->len == 0)
        return;
    g_autofree double *kept = g_new(double, arms->len);
    guint least = 0, most = 0;
    bool counts_startup = ranking_can_count_startup(facts, arms, workloads);
    for (guint a = 0; a < arms->len; a++) {
        kept[a] = survey_total(facts, workloads, name_at(arms, a), METRIC_AFTER_FREE_RSS);
        if (counts_startup)
            kept[a] += survey_total(facts, workloads, name_at(arms, a), METRIC_STARTUP_RSS);
        least = kept[a] < kept[least] ? a : least;
        most = kept[a] > kept[most] ? a : most;
    }
    g_autoptr(GPtrArray) leanest = g_ptr_array_new();
    for (guint a = 0; a < arms->len; a++)
        if (is_close(kept[a], kept[least]))
            g_ptr_array_insert(leanest, a == least ? 0 : -1, arms->pdata[a]);
    g_autoptr(GString) text = g_string_new("Once the objects are freed, ");
    g_string_append(text, counts_startup ? "and with start-up included, " : "");
    g_autofree char *names = names_joined(leanest, 4);
    if (leanest->len == arms->len)
        g_string_append_printf(text, "every arm still holds about %s.",
                               format_bytes(kept[least]).text);
    else
        g_string_append_printf(text, "%s hold%s the least, %s, and `%s` the most, %s.", names,
                               leanest->len == 1 ? "s" : "", format_bytes(kept[least]).text,
                               name_at(arms, most), format_bytes(kept[most]).text);
    if (workloads->len > 1)
        g_string_append_printf(text, " These are sums over %u workloads.", workloads->len);
    document_finding(doc, "After free", "%s", text->str);
}

static void add_bars(document *doc, const survey *facts, const GPtrArray *arms,
                     const GPtrArray *workloads, const char *name, const char *title) {
    plot *figure = plot_new(
        PLOT_BARS,
        (plot_options){.title = title, .x_label = RSS_LABEL, .panels = true, .shared_scale = true});
    for (guint a = 0; a < arms->len; a++) {
        const char *arm = name_at(arms, a);
        plot_series(figure, arm, plot_arm_style(arm));
        for (size_t m = 0; m < G_N_ELEMENTS(moments); m++)
            plot_value(figure, moments[m].title,
                       survey_total(facts, workloads, arm, moments[m].metric) / MIB, NAN, NAN);
    }
    document_plot(doc, name, NULL, figure);
}

static void add_totals(document *doc, const survey *facts, const GPtrArray *shown) {
    g_autoptr(GPtrArray) arms = NULL, common = NULL;
    ranking_choose(facts, shown->len > 1 ? facts->contenders : facts->arms, shown, METRIC_PEAK_RSS,
                   &arms, &common);
    g_autofree char *title = common->len == 1
                                 ? g_strdup_printf("RSS of %s", name_at(common, 0))
                                 : g_strdup_printf("RSS summed over %u workloads", common->len);
    add_bars(doc, facts, arms, common, "rss", title);
}

static bool has_timeline(const survey *facts, const char *workload) {
    for (guint a = 0; a < facts->arms->len; a++) {
        const results_row *row = results_find_row(facts->run, workload, name_at(facts->arms, a));
        if (row != NULL && row->error == NULL && row->timeline->len > 1)
            return true;
    }
    return false;
}

/* The first few workloads that were watched over time. */
static GPtrArray *watched_workloads(const survey *facts, const GPtrArray *shown) {
    GPtrArray *watched = g_ptr_array_new();
    for (guint w = 0; w < shown->len && watched->len < MAX_PLOTTED_WORKLOADS; w++)
        if (has_timeline(facts, name_at(shown, w)))
            g_ptr_array_add(watched, shown->pdata[w]);
    return watched;
}

static void add_timelines(document *doc, const survey *facts, const GPtrArray *watched) {
    g_autoptr(GPtrArray) arms = survey_arms_for_lines(facts);
    plot *figure = plot_new(PLOT_LINES, (plot_options){.x_label = "time since set-up began (ms)",
                                                       .y_label = RSS_LABEL});
    for (guint w = 0; w < watched->len; w++) {
        plot_panel(figure, name_at(watched, w));
        for (guint a = 0; a < arms->len; a++) {
            const char *arm = name_at(arms, a);
            const results_row *row = results_find_row(facts->run, name_at(watched, w), arm);
            if (row == NULL || row->error != NULL)
                continue;
            plot_series(figure, arm, plot_arm_style(arm));
            for (guint p = 0; p < row->timeline->len; p++) {
                results_point point = g_array_index(row->timeline, results_point, p);
                plot_point(figure, point.time_ms, point.rss_bytes / MIB, NAN, NAN);
            }
        }
    }
    document_heading(doc, 2, "RSS over time");
    g_autofree char *caption = g_strconcat(
        "Each line is one process, so its length is not a timing. It ends before the purge.",
        arms->len < facts->arms->len ? " Arms without freelists are left out." : "", NULL);
    document_plot(doc, "rss-over-time", caption, figure);
}

static void add_trade_off(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) timed = survey_measured(facts, facts->workloads, METRIC_TIME);
    g_autoptr(ranking) sized = ranking_new(facts, facts->contenders, timed, METRIC_PEAK_RSS);
    g_autoptr(ranking) time = ranking_new(facts, sized->arms, sized->workloads, METRIC_TIME);
    g_autoptr(ranking) peak = ranking_new(facts, time->arms, time->workloads, METRIC_PEAK_RSS);
    if (peak->standings->len < 2)
        return;
    g_autofree char *x_label = g_strdup_printf(
        "peak RSS%s (× %s)", peak->counts_startup ? " with start-up" : "", peak->base);
    g_autofree char *y_label = g_strdup_printf("time (× %s)", peak->base);
    plot *figure = plot_new(PLOT_SCATTER, (plot_options){.x_label = x_label,
                                                         .y_label = y_label,
                                                         .has_reference = true,
                                                         .reference = 1});
    for (guint a = 0; a < peak->arms->len; a++) {
        const char *arm = name_at(peak->arms, a);
        stats_estimate y = ranking_ratio(time, arm, peak->base);
        plot_series(figure, arm, plot_arm_style(arm));
        plot_point(figure, ranking_ratio(peak, arm, peak->base).value, y.value, y.low, y.high);
    }
    document_heading(doc, 2, "Speed against memory");
    g_autofree char *caption = g_strdup_printf(
        "Down and to the left is better. Both axes are geometric means over the same %u "
        "workload%s of 1 MiB or more, with 95%% intervals for time.",
        peak->workloads->len, format_plural(peak->workloads->len));
    document_plot(doc, "speed-against-memory", caption, figure);
}

static void add_table_fold(document *doc, const survey *facts, const GPtrArray *workloads,
                           const char *metric, const char *title) {
    g_autoptr(GPtrArray) measured = survey_measured(facts, workloads, metric);
    if (measured->len == 0)
        return;
    document_begin_fold(doc, "%s, on every arm", title);
    table_of_medians(doc, facts, measured, metric);
    document_end_fold(doc);
}

static void add_workload_bars(document *doc, const survey *facts, const GPtrArray *workloads) {
    document_begin_fold(doc, "The same bars, workload by workload");
    for (guint w = 0; w < MIN(workloads->len, MAX_PLOTTED_WORKLOADS); w++) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, workloads->pdata[w]);
        g_autofree char *name = g_strconcat("rss-", name_at(workloads, w), NULL);
        add_bars(doc, facts, facts->arms, one, name, name_at(workloads, w));
    }
    document_end_fold(doc);
}

void part_memory(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) measured = survey_measured(facts, facts->workloads, METRIC_PEAK_RSS);
    g_autoptr(GPtrArray) counted = survey_measured(facts, facts->workloads, METRIC_CALLS_PER_OP);
    g_autoptr(GPtrArray) large = survey_large(facts, measured);
    const GPtrArray *shown = large->len > 0 ? large : measured;
    g_autoptr(GPtrArray) watched = watched_workloads(facts, shown);
    if (measured->len + counted->len == 0)
        return;
    document_heading(doc, 1, "Memory");
    if (shown->len > 0) {
        document_paragraph(
            doc,
            "Start-up is what the process holds before any workload, and the other figures are growth over the process just before set-up. After free is read as soon as the "
            "workload has freed all that it will. After purge is read once the freelists are "
            "emptied and the allocator is asked to give back all that it can. "
            "mimalloc 2.0 ignores much of that request. On pymalloc, after free can differ by a "
            "1 MiB arena from run to run.%s",
            shown->len < measured->len ? " Workloads under 1 MiB are only in summary.csv." : "");
        add_totals(doc, facts, shown);
    }
    if (shown->len > 1)
        add_workload_bars(doc, facts, watched->len > 0 ? watched : shown);
    for (size_t m = 0; m < G_N_ELEMENTS(moments); m++)
        add_table_fold(doc, facts, shown, moments[m].metric, moments[m].title);
    add_table_fold(doc, facts, counted, METRIC_CALLS_PER_OP, "Allocator calls per operation");
    if (watched->len > 0)
        add_timelines(doc, facts, watched);
    add_trade_off(doc, facts);
}
