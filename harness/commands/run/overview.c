/* The whole run at a glance: each arm's mean ratios to the reference, as a table and as a plot. */
#include "parts.h"

#include <math.h>

GPtrArray *overview_telling_groups(const survey *facts) {
    static const char *const names[] = {"create", "heap", "trace"};
    GPtrArray *groups = g_ptr_array_new();
    for (size_t i = 0; facts->groups->len > 1 && i < G_N_ELEMENTS(names); i++) {
        const survey_group *group = survey_find_group(facts, names[i]);
        if (group != NULL)
            g_ptr_array_add(groups, (void *)group);
    }
    return groups;
}

/* Ranks the arms of one kind, our core's or real CPython's, together with the reference. */
static ranking *rank_kind(const survey *facts, GPtrArray *kind, const GPtrArray *workloads,
                          const char *metric) {
    if (names_hold(kind, facts->reference))
        return ranking_new(facts, kind, workloads, metric);
    g_autoptr(GPtrArray) arms = g_ptr_array_copy(kind, NULL, NULL);
    g_ptr_array_add(arms, (void *)facts->reference);
    g_autoptr(GPtrArray) alike = survey_like_for_like(workloads);
    return ranking_new(facts, arms, alike, metric);
}

static void add_cell(document_table *table, const survey *facts, const ranking *ranks,
                     const char *arm, bool with_interval) {
    stats_estimate ratio = ranking_ratio(ranks, arm, facts->reference);
    if (arm == facts->reference)
        table_cell(table, CELL_PLAIN, "%s", format_ratio(ratio.value).text);
    else if (metric_unit_of(ranks->metric) == UNIT_BYTES)
        table_memory_ratio_cell(table, ratio);
    else if (with_interval)
        table_ratio_cell(table, ratio);
    else
        table_cell(table, ratio_style(ratio), "%s%s", ratio_mark(ratio),
                   format_ratio(ratio.value).text);
}

static void add_rows(document_table *table, const survey *facts, const overview_layout *layout,
                     GPtrArray *kind, const char *title) {
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func((GDestroyNotify)ranking_free);
    g_ptr_array_add(columns, rank_kind(facts, kind, facts->workloads, METRIC_TIME));
    for (guint g = 0; g < layout->groups->len; g++) {
        const survey_group *group = layout->groups->pdata[g];
        g_ptr_array_add(columns, rank_kind(facts, kind, group->workloads, METRIC_TIME));
    }
    g_ptr_array_add(columns, rank_kind(facts, kind, facts->workloads, METRIC_PEAK_RSS));

    if (kind->len > 0 && kind->len < facts->arms->len) {
        guint timed = ((const ranking *)columns->pdata[0])->workloads->len;
        guint large = ((const ranking *)columns->pdata[columns->len - 1])->workloads->len;
        g_autofree char *heading = g_strdup_printf("%s: time of %u workload%s, peak RSS of %u",
                                                   title, timed, format_plural(timed), large);
        table_group(table, heading);
    }
    for (guint a = 0; a < kind->len; a++) {
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", name_at(kind, a));
        for (guint c = 0; c < columns->len; c++)
            add_cell(table, facts, columns->pdata[c], name_at(kind, a),
                     c == 0 || layout->group_intervals);
    }
}

void overview_table(document *doc, const survey *facts, overview_layout layout) {
    document_table *table = document_add_table(doc);
    table_column(table, "Arm", ALIGN_LEFT);
    table_column(table, layout.groups->len > 0 ? "Time, all" : "Time", ALIGN_RIGHT);
    for (guint g = 0; g < layout.groups->len; g++)
        table_column(table, ((const survey_group *)layout.groups->pdata[g])->name, ALIGN_RIGHT);
    table_column(table, "Peak RSS", ALIGN_RIGHT);
    add_rows(table, facts, &layout, facts->core_arms, "Our core");
    add_rows(table, facts, &layout, facts->cpython_arms, "Real CPython");
}

void overview_plot(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) panels = g_ptr_array_new_with_free_func((GDestroyNotify)ranking_free);
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    ranking *time = ranking_new(facts, facts->contenders, facts->workloads, METRIC_TIME);
    g_ptr_array_add(panels, time);
    g_ptr_array_add(titles, time->workloads->len == 1
                                ? g_strdup("Time")
                                : g_strdup_printf("Time, %u workloads", time->workloads->len));
    /* Two of them leave room for the panel of memory on the same line. */
    g_autoptr(GPtrArray) groups = overview_telling_groups(facts);
    for (guint g = 0; g < MIN(groups->len, 2); g++) {
        const survey_group *group = groups->pdata[g];
        g_ptr_array_add(panels,
                        ranking_new(facts, facts->contenders, group->workloads, METRIC_TIME));
        g_ptr_array_add(titles, g_strdup_printf("Time, %s", group->name));
    }
    ranking *peak = ranking_new(facts, facts->contenders, facts->workloads, METRIC_PEAK_RSS);
    g_ptr_array_add(panels, peak);
    g_ptr_array_add(titles, g_strdup("Peak RSS"));

    const char *base = time->base != NULL ? time->base : peak->base;
    if (base == NULL || facts->contenders->len < 2)
        return;
    g_autofree char *title = g_strdup_printf("Time and memory against %s: shorter is better", base);
    g_autofree char *unit = g_strdup_printf("× %s", base);
    plot *figure = plot_new(PLOT_BARS, (plot_options){.title = title,
                                                      .x_label = unit,
                                                      .has_reference = true,
                                                      .reference = 1,
                                                      .panels = true});
    for (guint a = 0; a < facts->contenders->len; a++) {
        const char *arm = name_at(facts->contenders, a);
        plot_series(figure, arm, plot_arm_style(arm));
        for (guint p = 0; p < panels->len; p++) {
            stats_estimate ratio = ranking_ratio(panels->pdata[p], arm, base);
            plot_value(figure, name_at(titles, p), ratio.value, ratio.low, ratio.high);
        }
    }
    document_plot(doc, "overview",
                  "Geometric means over the workloads that every arm ran, with 95% intervals. An "
                  "allocator keeps its colour throughout; a pale bar has no freelists.",
                  figure);
}
