/* "Boxed and unboxed": each workload against the one that unboxes it. */
#include "parts.h"

static const results_row *unboxed_row(const survey *facts, const char *boxed, const char *arm) {
    for (guint w = 0; w < facts->run->workloads->len; w++) {
        const results_workload *workload = results_workload_at(facts->run, w);
        if (g_strcmp0(workload->unboxes, boxed) == 0)
            return results_find_row(facts->run, workload->name, arm);
    }
    return NULL;
}

static stats_estimate boxing_cost(const survey *facts, const char *boxed, const char *arm) {
    return estimate_ratio(results_find_row(facts->run, boxed, arm), unboxed_row(facts, boxed, arm),
                          METRIC_TIME);
}

static void add_sentence(document *doc, const survey *facts, const char *boxed) {
    const char *arm = facts->reference;
    document_item(
        doc,
        "On `%s`, `%s` takes %s boxed and %s unboxed. From paired rounds, boxed takes %s the time.",
        arm, boxed, format_ns(survey_median(facts, boxed, arm, METRIC_TIME)).text,
        format_ns(estimate_median(unboxed_row(facts, boxed, arm), METRIC_TIME)).text,
        format_ratio_with_interval(boxing_cost(facts, boxed, arm)).text);
}

static void add_time(plot *figure, const char *boxed, stats_estimate time) {
    plot_value(figure, boxed, time.value, time.low, time.high);
}

static void add_plot(document *doc, const survey *facts, const GPtrArray *boxed) {
    plot *figure =
        plot_new(PLOT_BARS, (plot_options){.x_label = "ns per operation", .panels = true});
    guint count = boxed->len;
    plot_series(figure, "unboxed", (plot_style){.colour = "#999933"});
    for (guint w = 0; w < count; w++)
        add_time(
            figure, name_at(boxed, w),
            estimate_metric(unboxed_row(facts, name_at(boxed, w), facts->reference), METRIC_TIME));
    for (guint a = 0; a < facts->arms->len; a++) {
        const char *arm = name_at(facts->arms, a);
        plot_series(figure, arm, plot_arm_style(arm));
        for (guint w = 0; w < count; w++)
            add_time(figure, name_at(boxed, w), survey_time(facts, name_at(boxed, w), arm));
    }
    document_plot(
        doc, "pairs",
        "Unboxed, then boxed on each arm by its paired ratio to the reference, with 95% intervals. "
        "Shorter is better.",
        figure);
}

void part_pairs(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) boxed = g_ptr_array_new();
    for (guint w = 0; w < facts->run->workloads->len && boxed->len < MAX_PLOTTED_WORKLOADS; w++) {
        char *name = results_workload_at(facts->run, w)->unboxes;
        if (name != NULL && boxing_cost(facts, name, facts->reference).count > 0)
            g_ptr_array_add(boxed, name);
    }
    if (boxed->len == 0)
        return;
    document_heading(doc, 1, "Boxed and unboxed");
    document_paragraph(doc, "A function that returns two values builds a tuple of two objects. "
                            "Unboxed, it passes them by value and allocates nothing, which bounds "
                            "what any allocator could gain.");
    for (guint w = 0; w < boxed->len; w++)
        add_sentence(doc, facts, name_at(boxed, w));
    add_plot(doc, facts, boxed);
}
