/* "Time": throughput by group, and every workload's ratio to the reference. */
#include "parts.h"

#include <math.h>

#define THROUGHPUT_LABEL "million ops/s"
#define MAX_PANELS 32

static void add_throughput(plot *figure, const char *category, stats_estimate time) {
    plot_value(figure, category, 1e3 / time.value, 1e3 / time.high, 1e3 / time.low);
}

static plot *new_throughput_plot(const char *title) {
    return plot_new(PLOT_BARS,
                    (plot_options){.title = title, .x_label = THROUGHPUT_LABEL, .panels = true});
}

static void add_plot_of_groups(document *doc, const survey *facts) {
    guint count = MIN(facts->groups->len, MAX_PLOTTED_GROUPS);
    g_autoptr(GPtrArray) common = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint g = 0; g < count; g++) {
        g_autoptr(GPtrArray) arms = NULL;
        GPtrArray *workloads;
        ranking_choose(facts, facts->arms, survey_group_at(facts, g)->workloads, METRIC_TIME, &arms,
                       &workloads);
        g_ptr_array_add(common, workloads);
    }
    plot *figure = new_throughput_plot("Throughput by group: longer is better");
    for (guint a = 0; a < facts->arms->len; a++) {
        const char *arm = name_at(facts->arms, a);
        plot_series(figure, arm, plot_arm_style(arm));
        for (guint g = 0; g < count; g++) {
            const GPtrArray *workloads = common->pdata[g];
            g_autofree char *title =
                g_strdup_printf("%s, %u workload%s", survey_group_at(facts, g)->name,
                                workloads->len, format_plural(workloads->len));
            add_throughput(figure, title,
                           estimate_mean_metric(facts->run, workloads, arm, METRIC_TIME));
        }
    }
    document_plot(doc, "throughput",
                  "Geometric means over the workloads of each group that all its arms ran: the "
                  "median round, and the spread of rounds. Each panel has its own scale.",
                  figure);
}

static void add_plot_of_workloads(document *doc, const survey *facts, const survey_group *group,
                                  const GPtrArray *timed) {
    plot *figure = new_throughput_plot(NULL);
    for (guint a = 0; a < facts->arms->len; a++) {
        const char *arm = name_at(facts->arms, a);
        plot_series(figure, arm, plot_arm_style(arm));
        for (guint w = 0; w < MIN(timed->len, MAX_PANELS); w++) {
            const results_row *row = results_find_row(facts->run, name_at(timed, w), arm);
            add_throughput(figure, name_at(timed, w), estimate_metric(row, METRIC_TIME));
        }
    }
    g_autofree char *name = g_strconcat("throughput-", group->name, NULL);
    document_plot(doc, name,
                  timed->len > MAX_PANELS ? "The first " G_STRINGIFY(MAX_PANELS) " workloads."
                                          : NULL,
                  figure);
}

static void add_group_folds(document *doc, const survey *facts) {
    for (guint g = 0; g < MIN(facts->groups->len, MAX_PLOTTED_GROUPS); g++) {
        const survey_group *group = survey_group_at(facts, g);
        g_autoptr(GPtrArray) timed = survey_measured(facts, group->workloads, METRIC_TIME);
        if (timed->len == 0)
            continue;
        document_begin_fold(doc, "Each workload of %s", group->name);
        add_plot_of_workloads(doc, facts, group, timed);
        for (guint w = 0; w < timed->len; w++) {
            const results_workload *workload = results_find_workload(facts->run, name_at(timed, w));
            if (workload->summary != NULL)
                document_item(doc, "`%s`: %s", workload->name, workload->summary);
        }
        document_end_fold(doc);
    }
}

void part_time(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) timed = survey_measured(facts, facts->workloads, METRIC_TIME);
    if (timed->len == 0)
        return;
    document_heading(doc, 1, "Throughput");
    add_plot_of_groups(doc, facts);
    add_group_folds(doc, facts);

    document_heading(doc, 1, "Every workload");
    if (facts->arms->len == 1)
        document_paragraph(doc, "The median time of an operation.");
    else
        document_paragraph(doc,
                           "The median time of an operation on `%s`, then each arm's time as a "
                           "multiple of it, from paired rounds, with its 95%% interval. Below 1 is "
                           "faster. " TIE_MARK " marks a tie, and " FORMAT_ABSENT
                           " what an arm did not run.",
                           facts->reference);
    table_of_time_ratios(doc, facts, facts->groups->len > 1);
    if (facts->arms->len == 1)
        return;
    document_begin_fold(doc, "The time of an operation on every arm");
    table_of_medians(doc, facts, timed, METRIC_TIME);
    document_end_fold(doc);
}
