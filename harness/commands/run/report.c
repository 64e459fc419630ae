/* Puts the parts of a run's report in order, and writes its files. */
#include "report.h"

#include "hash_quality.h"
#include "parts.h"
#include "prediction.h"

#include <string.h>

/* Up to this size, the table that ends a run lists the workloads themselves. */
#define BRIEF_MAX_COLUMNS 100
#define BRIEF_MAX_WORKLOADS 24

static void add_subtitle(document *doc, const survey *facts) {
    g_autoptr(GString) line = g_string_new(NULL);
    guint workloads = facts->workloads->len, arms = facts->arms->len;
    if (workloads > 0)
        g_string_printf(line, "%u workload%s on %u arm%s", workloads, format_plural(workloads),
                        arms, format_plural(arms));
    else
        g_string_assign(line, "Nothing to rank");
    const char *cpu = results_context(facts->run, "cpu");
    const char *date = results_context(facts->run, "date");
    if (cpu != NULL)
        g_string_append_printf(line, " · %s", cpu);
    if (date != NULL)
        g_string_append_printf(line, " · %s", date);
    document_subtitle(doc, "%s", line->str);
}

/* A run of traces alone was asked what they predict, unless they stand in for programs. */
static bool leads_with_traces(const results_run *run) {
    json_object *traces = results_section(run, "traces");
    guint count = 0;
    for (guint w = 0; w < run->workloads->len; w++)
        count += json_object_object_get(traces, results_workload_at(run, w)->name) != NULL;
    return count > 0 && results_context(run, STAND_IN_KEY) == NULL &&
           (count == run->workloads->len || results_context(run, USER_TRACES_KEY) != NULL);
}

static void part_answer(document *doc, const survey *facts) {
    document_heading(doc, 1, "Findings");
    findings_answer(doc, facts);
    overview_plot(doc, facts);
    document_fold_sections(doc);
}

document *report_document(const results_run *run) {
    g_autoptr(GPtrArray) rows = prediction_rows_to_rank(run);
    results_run ranked = *run;
    ranked.rows = rows;
    g_autoptr(survey) facts = survey_new(&ranked);
    document *doc = document_new("objbench report");
    add_subtitle(doc, facts);
    part_alerts(doc, facts);
    part_failures(doc, facts);
    bool traces_lead = leads_with_traces(run);
    if (traces_lead)
        section_trace(doc, run);
    if (facts->reference != NULL) {
        part_answer(doc, facts);
        part_groups(doc, facts);
        part_time(doc, facts);
        part_kernel(doc, facts);
        part_collector(doc, facts);
        part_memory(doc, facts);
        part_freelists(doc, facts);
        part_threads(doc, facts);
        part_cpython(doc, facts);
        part_pairs(doc, facts);
        part_limits(doc, facts);
    }
    report_add_machine(doc, run);
    section_hash_quality(doc, run);
    section_memory(doc, run);
    section_memory_latency(doc, run);
    if (!traces_lead)
        section_trace(doc, run);
    return doc;
}

/* The widths of a cell with a figure, and of one with a ratio and its interval. */
enum { FIGURE_CELL = 8, RATIO_CELL = 19 };

/* For a table with a column for each arm. `cell` is the width of all but the reference's. */
static bool fits_brief(const survey *facts, const GPtrArray *workloads, size_t cell) {
    enum { GAP = 2 };
    size_t width = 0;
    for (guint w = 0; w < workloads->len; w++)
        width = MAX(width, strlen(name_at(workloads, w)));
    for (guint a = 0; a < facts->arms->len; a++) {
        const char *arm = name_at(facts->arms, a);
        width += GAP + MAX(strlen(arm), arm == facts->reference ? FIGURE_CELL : cell);
    }
    return width <= BRIEF_MAX_COLUMNS && workloads->len <= BRIEF_MAX_WORKLOADS;
}

static void add_untimed_table(document *doc, const survey *facts, const char *metric,
                              const char *title) {
    g_autoptr(GPtrArray) measured = survey_measured(facts, facts->workloads, metric);
    if (measured->len == 0)
        return;
    if (!fits_brief(facts, measured, FIGURE_CELL)) {
        document_note(doc, "%s: see the report, or name fewer workloads or arms.", title);
        return;
    }
    document_note(doc, "%s.", title);
    table_of_medians(doc, facts, measured, metric);
}

static void add_brief_table(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) timed = survey_measured(facts, facts->workloads, METRIC_TIME);
    if (timed->len == 0) {
        add_untimed_table(doc, facts, METRIC_PEAK_RSS,
                          "Peak RSS, beyond start-up except for whole programs");
        add_untimed_table(doc, facts, METRIC_CALLS_PER_OP, "Allocator calls per operation");
    } else if (fits_brief(facts, timed, RATIO_CELL) || facts->arms->len == 1) {
        if (facts->arms->len == 1)
            document_note(doc, "Time per operation on `%s`.", facts->reference);
        else
            document_note(
                doc,
                "Time per operation on `%s`, then multiples of it: lower is better, " RATIO_LEGEND
                ".",
                facts->reference);
        table_of_time_ratios(doc, facts, false);
    } else {
        g_autoptr(GPtrArray) groups = findings_leading_groups(facts);
        overview_table(doc, facts, (overview_layout){groups, METRIC_TIME, .is_brief = true});
    }
}

document *report_brief(const results_run *run) {
    g_autoptr(GPtrArray) rows = prediction_rows_to_rank(run);
    results_run ranked = *run;
    ranked.rows = rows;
    g_autoptr(survey) facts = survey_new(&ranked);
    document *doc = document_new("objbench");
    add_subtitle(doc, facts);
    if (leads_with_traces(run))
        section_trace_brief(doc, run);
    if (facts->reference != NULL) {
        findings_answer(doc, facts);
        add_brief_table(doc, facts);
    }
    part_alerts(doc, facts);
    return doc;
}
