/* The whole run at a glance: each arm's mean ratios to the reference, group by group. */
#include "lead.h"
#include "parts.h"

#include <math.h>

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
                     const GPtrArray *kind, const char *title) {
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func((GDestroyNotify)ranking_free);
    for (guint g = 0; g < layout->groups->len; g++) {
        g_autoptr(GPtrArray) workloads = survey_telling(facts, layout->groups->pdata[g]);
        g_ptr_array_add(columns, ranking_of_kind(facts, kind, workloads, layout->metric));
    }
    if (kind->len > 0 && kind->len < facts->arms->len)
        table_group(table, title);
    for (guint a = 0; a < kind->len; a++) {
        if (survey_is_twin(facts, name_at(kind, a)))
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", name_at(kind, a));
        for (guint c = 0; c < columns->len; c++)
            add_cell(table, facts, columns->pdata[c], name_at(kind, a), !layout->is_brief);
    }
}

void overview_table(document *doc, const survey *facts, overview_layout layout) {
    document_note(doc, "%s as a multiple of `%s`'s: lower is better, " RATIO_LEGEND ".",
                  g_str_equal(layout.metric, METRIC_TIME) ? "Time" : "Peak memory",
                  facts->reference);
    document_table *table = document_add_table(doc);
    table_column(table, "Arm", ALIGN_LEFT);
    for (guint g = 0; g < layout.groups->len; g++)
        table_column(table, ((const survey_group *)layout.groups->pdata[g])->name, ALIGN_RIGHT);
    add_rows(table, facts, &layout, facts->core_arms, "Allocators");
    add_rows(table, facts, &layout, facts->cpython_arms, "Interpreters");
}

static void draw_lead(document *doc, const survey_group *group, const lead *ranks) {
    const char *base = ranks->time->base;
    guint count = ranks->time->workloads->len;
    bool is_programs = survey_is_program(ranks->time->facts, name_at(group->workloads, 0));
    g_autofree char *title =
        is_programs
            ? g_strdup_printf("%u Python program%s", count, format_plural(count))
            : g_strdup_printf("%u workload%s of %s", count, format_plural(count), group->name);
    g_autofree char *x_label = g_strdup_printf("peak memory (× %s)", base);
    g_autofree char *y_label = g_strdup_printf("time (× %s)", base);
    plot *figure = plot_new(PLOT_SCATTER, (plot_options){.title = title,
                                                         .x_label = x_label,
                                                         .y_label = y_label,
                                                         .has_reference = true,
                                                         .reference = 1});
    for (guint a = 0; a < ranks->time->arms->len; a++) {
        const char *arm = name_at(ranks->time->arms, a);
        stats_estimate y = ranking_ratio(ranks->time, arm, base);
        plot_series(figure, arm, plot_arm_style(arm));
        plot_point(figure, ranking_ratio(ranks->peak, arm, base).value, y.value, y.low, y.high);
    }
    document_plot(doc, "overview",
                  "Down and to the left is better. Geometric means, with 95% intervals for time.",
                  figure);
}

void overview_plot(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) groups = findings_leading_groups(facts);
    for (guint g = 0; g < groups->len; g++) {
        g_auto(lead) ranks = lead_of(facts, groups->pdata[g]);
        if (ranks.time->standings->len > 1 && ranks.peak->standings->len > 1) {
            draw_lead(doc, groups->pdata[g], &ranks);
            return;
        }
    }
}

void part_groups(document *doc, const survey *facts) {
    if (facts->arms->len < 2)
        return;
    document_heading(doc, 1, "Each group");
    findings_by_group(doc, facts);
    g_autoptr(GPtrArray) timed = g_ptr_array_new(), sized = g_ptr_array_new();
    for (guint g = 0; g < facts->groups->len; g++) {
        const survey_group *group = survey_group_at(facts, g);
        g_autoptr(GPtrArray) with_time = survey_measured(facts, group->workloads, METRIC_TIME);
        g_autoptr(GPtrArray) large = survey_large(facts, group->workloads);
        if (with_time->len > 0 && timed->len < MAX_PLOTTED_GROUPS)
            g_ptr_array_add(timed, (void *)group);
        if (large->len > 0 && sized->len < MAX_PLOTTED_GROUPS)
            g_ptr_array_add(sized, (void *)group);
    }
    if (timed->len > 0)
        overview_table(doc, facts, (overview_layout){timed, METRIC_TIME, .is_brief = false});
    if (sized->len > 0)
        overview_table(doc, facts, (overview_layout){sized, METRIC_PEAK_RSS, .is_brief = false});
    document_note(doc,
                  "Means are geometric, with 95%% intervals. A group's mean leaves out the "
                  "workloads that call no allocator, and a heap's later lives. Memory includes "
                  "start-up, except for interpreters set against our core.");
}
