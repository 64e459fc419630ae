/* The whole run at a glance: each arm's mean ratios to the reference, as a table and as a plot. */
#include "parts.h"

#include <math.h>

/* The groups with the most workloads that call the allocator this often are the telling ones. */
#define BUSY_CALLS_PER_OP 0.1
#define MOST_TELLING_GROUPS 3

static guint count_allocating(const survey *facts, const survey_group *group) {
    guint count = 0;
    for (guint w = 0; w < group->workloads->len; w++)
        count += survey_median(facts, name_at(group->workloads, w), facts->reference,
                               METRIC_CALLS_PER_OP) >= BUSY_CALLS_PER_OP;
    return count;
}

GPtrArray *overview_telling_groups(const survey *facts) {
    GPtrArray *groups = g_ptr_array_new();
    while (facts->groups->len > 1 && groups->len < MOST_TELLING_GROUPS) {
        const survey_group *best = NULL;
        guint most = 0;
        for (guint g = 0; g < facts->groups->len; g++) {
            const survey_group *group = survey_group_at(facts, g);
            guint count = count_allocating(facts, group);
            if (count > most && !g_ptr_array_find(groups, group, NULL)) {
                best = group;
                most = count;
            }
        }
        if (best == NULL)
            break;
        g_ptr_array_add(groups, (void *)best);
    }
    return groups;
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
    g_ptr_array_add(columns, ranking_of_kind(facts, kind, facts->workloads, METRIC_TIME));
    if (facts->allocating->len > 0)
        g_ptr_array_insert(columns, 0,
                           ranking_of_kind(facts, kind, facts->allocating, METRIC_TIME));
    guint overall = columns->len - 1;
    for (guint g = 0; g < layout->groups->len; g++) {
        const survey_group *group = layout->groups->pdata[g];
        g_ptr_array_add(columns, ranking_of_kind(facts, kind, group->workloads, METRIC_TIME));
    }
    g_ptr_array_add(columns, ranking_of_kind(facts, kind, facts->workloads, METRIC_PEAK_RSS));

    if (kind->len > 0 && kind->len < facts->arms->len) {
        guint timed = ((const ranking *)columns->pdata[overall])->workloads->len;
        const ranking *peak = columns->pdata[columns->len - 1];
        bool growth_alone =
            !peak->counts_startup &&
            !isnan(survey_total(facts, peak->workloads, facts->reference, METRIC_STARTUP_RSS));
        g_autofree char *heading = g_strdup_printf(
            "%s: time of %u workload%s, peak RSS of %u%s", title, timed, format_plural(timed),
            peak->workloads->len, growth_alone ? " without start-up" : "");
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
    if (facts->allocating->len > 0)
        table_column(table, "Time, allocating", ALIGN_RIGHT);
    table_column(table, layout.groups->len + facts->allocating->len > 0 ? "Time, all" : "Time",
                 ALIGN_RIGHT);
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
    if (facts->allocating->len > 0) {
        ranking *allocating = ranking_new(facts, facts->contenders, facts->allocating, METRIC_TIME);
        g_ptr_array_add(panels, allocating);
        g_ptr_array_add(titles, g_strdup_printf("Time, %u allocating", allocating->workloads->len));
    }
    g_ptr_array_add(panels, time);
    g_ptr_array_add(titles, time->workloads->len == 1
                                ? g_strdup("Time")
                                : g_strdup_printf("Time, all %u", time->workloads->len));
    /* Three panels leave room for that of memory on the same line. */
    g_autoptr(GPtrArray) groups = overview_telling_groups(facts);
    for (guint g = 0; g < groups->len && panels->len < 3; g++) {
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
