/* "Beside real CPython": our core on pymalloc, against the interpreter on its own pymalloc. */
#include "parts.h"

#define CORE RESULTS_REFERENCE_ARM

/* The first interpreter as it comes; NULL if the run has none. */
static const char *real_arm(const survey *facts) {
    for (guint a = 0; a < facts->cpython_arms->len; a++)
        if (survey_is_plain_interpreter(facts, name_at(facts->cpython_arms, a)))
            return name_at(facts->cpython_arms, a);
    return NULL;
}

/* Our time over CPython's. */
static stats_estimate time_ratio(const survey *facts, const GPtrArray *workloads) {
    g_autoptr(GPtrArray) alike = survey_like_for_like(facts, workloads);
    return estimate_mean_ratio(facts->run, alike, CORE, real_arm(facts), METRIC_TIME);
}

static stats_estimate workload_ratio(const survey *facts, const char *workload,
                                     const char *metric) {
    return estimate_ratio(results_find_row(facts->run, workload, CORE),
                          results_find_row(facts->run, workload, real_arm(facts)), metric);
}

static void finding_cpython(document *doc, const survey *facts) {
    stats_estimate ratio = time_ratio(facts, facts->workloads);
    stats_verdict verdict = stats_judge_ratio(ratio);
    g_autoptr(GString) text = g_string_new("Our core on `" CORE "` ");
    g_string_append_printf(
        text,
        verdict == STATS_SAME         ? "is as fast as real CPython, at %s its speed"
        : verdict == STATS_UNRESOLVED ? "is unresolved against real CPython, at %s its speed"
        : verdict == STATS_UNKNOWN    ? "ran %s as fast as real CPython in one round"
        : verdict == STATS_HIGHER     ? "is slower than real CPython, at %s its speed"
                                      : "is %s as fast as real CPython",
        format_ratio_with_interval(stats_invert(ratio)).text);
    document_finding(doc, "Real CPython", "%s, over %zu like-for-like workload%s on `%s`.",
                     text->str, ratio.count, format_plural(ratio.count), real_arm(facts));
}

static void add_speed_row(document_table *table, const survey *facts, const char *title,
                          const GPtrArray *workloads) {
    stats_estimate ratio = time_ratio(facts, workloads);
    if (ratio.count == 0)
        return;
    g_autoptr(GPtrArray) alike = survey_like_for_like(facts, workloads);
    const char *worst = NULL;
    stats_estimate worst_ratio = {0};
    for (guint w = 0; w < alike->len; w++) {
        stats_estimate each = workload_ratio(facts, name_at(alike, w), METRIC_TIME);
        if (each.value > worst_ratio.value) {
            worst = name_at(alike, w);
            worst_ratio = each;
        }
    }
    table_row(table);
    table_cell(table, workloads == facts->workloads ? CELL_STRONG : CELL_PLAIN, "%s", title);
    table_cell(table, CELL_PLAIN, "%zu", ratio.count);
    table_speedup_cell(table, ratio);
    table_cell(table, CELL_PLAIN, "%s", worst);
    table_speedup_cell(table, worst_ratio);
}

static void add_speed(document *doc, const survey *facts) {
    finding_cpython(doc, facts);
    document_paragraph(
        doc,
        "The same workloads, compiled against our core (`" CORE "`) and "
        "against the interpreter's C API (`%s`). The means "
        "cover the workloads in which both make the same calls, so not the batched ones, which CPython lacks.",
        real_arm(facts));
    document_table *table = document_add_table(doc);
    table_column(table, "Group", ALIGN_LEFT);
    table_column(table, "Workloads", ALIGN_RIGHT);
    table_column(table, "Core, times as fast", ALIGN_RIGHT);
    table_column(table, "Its weakest workload", ALIGN_LEFT);
    table_column(table, "Times as fast there", ALIGN_RIGHT);
    if (facts->groups->len > 1)
        add_speed_row(table, facts, "all", facts->workloads);
    for (guint g = 0; g < facts->groups->len; g++)
        add_speed_row(table, facts, survey_group_at(facts, g)->name,
                      survey_group_at(facts, g)->workloads);
}

static void add_metric_cells(document_table *table, const survey *facts, const char *workload,
                             const char *metric) {
    table_median_cell(table, results_find_row(facts->run, workload, CORE), metric);
    table_median_cell(table, results_find_row(facts->run, workload, real_arm(facts)), metric);
    double ours = survey_median(facts, workload, CORE, metric);
    double theirs = survey_median(facts, workload, real_arm(facts), metric);
    if (ours == theirs)
        table_cell(table, CELL_STRONG, "none");
    else
        table_cell(table, CELL_STRONG, "%s", format_change(ours / theirs).text);
}

static GPtrArray *shared_heap_workloads(const survey *facts) {
    GPtrArray *shared = g_ptr_array_new();
    const survey_group *heap = survey_find_group(facts, "heap");
    for (guint w = 0; heap != NULL && w < heap->workloads->len; w++) {
        const char *workload = name_at(heap->workloads, w);
        if (workload_ratio(facts, workload, METRIC_CALLS).count > 0 ||
            workload_ratio(facts, workload, METRIC_PEAK_RSS).count > 0)
            g_ptr_array_add(shared, heap->workloads->pdata[w]);
    }
    return shared;
}

static void add_fidelity(document *doc, const survey *facts, const GPtrArray *workloads) {
    document_heading(doc, 2, "Does it use memory as CPython does?");
    document_paragraph(doc, "The closer these are, the better a result on our core carries over.");
    static const char *const titles[] = {"Allocator calls, core", "CPython", "Gap",
                                         "Peak RSS, core",        "CPython", "Gap"};
    document_table *table = document_add_table(doc);
    table_column(table, "Workload", ALIGN_LEFT);
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        table_column(table, titles[i], ALIGN_RIGHT);
    for (guint w = 0; w < workloads->len; w++) {
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", name_at(workloads, w));
        add_metric_cells(table, facts, name_at(workloads, w), METRIC_CALLS);
        add_metric_cells(table, facts, name_at(workloads, w), METRIC_PEAK_RSS);
    }
}

void part_cpython(document *doc, const survey *facts) {
    if (real_arm(facts) == NULL)
        return;
    bool timed = time_ratio(facts, facts->workloads).count > 0;
    g_autoptr(GPtrArray) heap = shared_heap_workloads(facts);
    if (timed || heap->len > 0)
        document_heading(doc, 1, "Beside real CPython");
    if (timed)
        add_speed(doc, facts);
    if (heap->len > 0)
        add_fidelity(doc, facts, heap);
}
