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

/* The geometric mean of the reference's medians. */
static double reference_level(const survey *facts, const GPtrArray *workloads) {
    g_autofree double *medians = g_new(double, workloads->len + 1);
    for (guint w = 0; w < workloads->len; w++)
        medians[w] = survey_median(facts, name_at(workloads, w), facts->reference, METRIC_TIME);
    return stats_geometric_mean(medians, workloads->len);
}

/* The ratios are the very ones of the overview table. */
static void add_plot_of_groups(document *doc, const survey *facts) {
    guint count = MIN(facts->groups->len, MAX_PLOTTED_GROUPS);
    bool core_leads = names_hold(facts->core_arms, facts->reference);
    const GPtrArray *own = core_leads ? facts->core_arms : facts->cpython_arms;
    const GPtrArray *other = core_leads ? facts->cpython_arms : facts->core_arms;
    g_autoptr(GPtrArray) ranks = g_ptr_array_new_with_free_func((GDestroyNotify)ranking_free);
    for (guint g = 0; g < count; g++) {
        g_autoptr(GPtrArray) workloads = survey_telling(facts, survey_group_at(facts, g));
        g_ptr_array_add(ranks, ranking_of_kind(facts, own, workloads, METRIC_TIME));
        g_ptr_array_add(ranks, ranking_of_kind(facts, other, workloads, METRIC_TIME));
    }
    plot *figure = new_throughput_plot("Throughput by group: longer is better");
    for (guint a = 0; a < facts->arms->len; a++) {
        const char *arm = name_at(facts->arms, a);
        plot_series(figure, arm, plot_arm_style(arm));
        for (guint g = 0; g < count; g++) {
            ranking **pair = (ranking **)ranks->pdata + 2 * (size_t)g;
            guint timed = pair[0]->workloads->len;
            g_autofree char *title = g_strdup_printf(
                "%s, %u workload%s", survey_group_at(facts, g)->name, timed, format_plural(timed));
            double level = reference_level(facts, pair[0]->workloads);
            stats_estimate ratio =
                ranking_ratio(pair[!names_hold(own, arm)], arm, facts->reference);
            add_throughput(figure, title,
                           (stats_estimate){level * ratio.value, level * ratio.low,
                                            level * ratio.high, ratio.count});
        }
    }
    g_autofree char *caption = g_strdup_printf(
        "The geometric mean of `%s` in each group, and the other arms by their paired ratios to it, with 95%% intervals, as in the table by group. Each panel has its own scale.",
        facts->reference);
    document_plot(doc, "throughput", caption, figure);
}

static void add_plot_of_workloads(document *doc, const survey *facts, const survey_group *group,
                                  const GPtrArray *timed) {
    plot *figure = new_throughput_plot(NULL);
    for (guint a = 0; a < facts->arms->len; a++) {
        const char *arm = name_at(facts->arms, a);
        plot_series(figure, arm, plot_arm_style(arm));
        for (guint w = 0; w < MIN(timed->len, MAX_PANELS); w++)
            add_throughput(figure, name_at(timed, w), survey_time(facts, name_at(timed, w), arm));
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
                           "faster. " RATIO_LEGEND
                           ": too noisy to call the same or different. " FORMAT_ABSENT
                           " is what an arm did not run, and " SAME_AS_MARK
                           " cannot differ from the arm that summary.csv names.",
                           facts->reference);
    double resolution = estimate_resolution(facts->run, NULL);
    if (!isnan(resolution))
        document_paragraph(
            doc,
            "On one workload, gaps under %s are beyond this run, as an identical twin of `%s` shows. Means over many are sharper.",
            format_percent(resolution).text, facts->reference);
    table_of_time_ratios(doc, facts, facts->groups->len > 1);
    if (facts->arms->len == 1)
        return;
    document_begin_fold(doc, "The median time of an operation on every arm, unpaired");
    table_of_medians(doc, facts, timed, METRIC_TIME);
    document_end_fold(doc);
}
