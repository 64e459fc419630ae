/* "Memory": RSS at each moment of a workload and over time. */
#include "lead.h"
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

/* The workloads' growth alone would hide an allocator that takes its memory before they start. */
static void finding_startup(document *doc, const survey *facts, const GPtrArray *shown) {
    g_autoptr(GPtrArray) arms = NULL, common = NULL;
    ranking_choose(facts, facts->ranked_arms, shown, METRIC_STARTUP_RSS, &arms, &common);
    if (arms->len < 2 || !ranking_can_count_startup(facts, arms, common))
        return;
    const char *least = NULL, *most = NULL;
    double low = INFINITY, high = -INFINITY;
    for (guint a = 0; a < arms->len; a++) {
        double bytes =
            survey_total(facts, common, name_at(arms, a), METRIC_STARTUP_RSS) / common->len;
        least = bytes < low ? name_at(arms, a) : least;
        most = bytes > high ? name_at(arms, a) : most;
        low = fmin(low, bytes);
        high = fmax(high, bytes);
    }
    if (high - low >= LARGE_PEAK_BYTES)
        document_finding(doc, "Start-up",
                         "Before any work, a process holds from %s on `%s` to %s on `%s`.",
                         format_bytes(low).text, least, format_bytes(high).text, most);
}

static void finding_huge_pages(document *doc, const survey *facts) {
    for (guint g = 0; g < facts->groups->len; g++) {
        g_auto(lead) ranks = lead_of(facts, survey_group_at(facts, g));
        for (guint i = 0; i < ranks.peak->standings->len; i++) {
            standing entry = ranking_at(ranks.peak, i);
            if (!ranking_blames_huge_pages(ranks.peak, entry.arm))
                continue;
            double huge = survey_total(facts, ranks.peak->workloads, entry.arm, METRIC_HUGE_PAGES);
            document_finding(
                doc, "Huge pages",
                "In `%s`, `%s` takes %s. It has %s a workload on huge pages, which are resident whole and can explain all of that.",
                survey_group_at(facts, g)->name, entry.arm,
                format_gap(entry.ratio.value, "peak memory").text,
                format_bytes(huge / ranks.peak->workloads->len).text);
        }
    }
}

static void finding_after_free(document *doc, const survey *facts, const GPtrArray *shown) {
    g_autoptr(ranking) peak = ranking_new(facts, facts->ranked_arms, shown, METRIC_PEAK_RSS);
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
    ranking_choose(facts, shown->len > 1 ? facts->ranked_arms : facts->arms, shown, METRIC_PEAK_RSS,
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
    /* A program's peak is all of it, and not growth. */
    g_autoptr(GPtrArray) shown = g_ptr_array_new(), programs = g_ptr_array_new();
    const GPtrArray *notable = large->len > 0 ? large : measured;
    for (guint w = 0; w < notable->len; w++)
        g_ptr_array_add(survey_is_program(facts, name_at(notable, w)) ? programs : shown,
                        notable->pdata[w]);
    g_autoptr(GPtrArray) watched = watched_workloads(facts, shown);
    if (measured->len + counted->len == 0)
        return;
    document_heading(doc, 1, "Memory");
    finding_startup(doc, facts, shown);
    finding_after_free(doc, facts, shown);
    finding_huge_pages(doc, facts);
    add_table_fold(doc, facts, programs, METRIC_PEAK_RSS, "The peak of each program");
    if (shown->len > 0) {
        document_paragraph(
            doc,
            "Start-up is what the process holds before any workload, and the other figures are growth over the process just before set-up. After free is read as soon as the "
            "workload has freed all that it will. After purge is read once the freelists are "
            "emptied and the allocator is asked to give back all that it can. "
            "mimalloc 2.0 ignores much of that request. On pymalloc, after free can differ by a "
            "1 MiB arena from run to run.%s",
            notable->len < measured->len ? " Workloads under 1 MiB are only in summary.csv." : "");
        add_totals(doc, facts, shown);
    }
    if (shown->len > 1)
        add_workload_bars(doc, facts, watched->len > 0 ? watched : shown);
    for (size_t m = 0; m < G_N_ELEMENTS(moments); m++)
        add_table_fold(doc, facts, shown, moments[m].metric, moments[m].title);
    add_table_fold(doc, facts, counted, METRIC_CALLS_PER_OP, "Allocator calls per operation");
    if (watched->len > 0)
        add_timelines(doc, facts, watched);
}
