/* Puts the parts of a run's report in order, and writes its files. */
#include "report.h"

#include "hash_quality.h"
#include "parts.h"
#include "prediction.h"

/* Up to this size, the table that ends a run lists the workloads themselves. */
#define BRIEF_MAX_ARMS 4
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

static void add_overview_legend(document *doc, const survey *facts) {
    document_note(doc, "Time and peak RSS as multiples of `%s`: lower is better, " RATIO_LEGEND ".",
                  facts->reference);
}

/* A run of traces alone was asked what they predict. */
static bool leads_with_traces(const results_run *run) {
    json_object *traces = results_section(run, "traces");
    guint count = 0;
    for (guint w = 0; w < run->workloads->len; w++)
        count += json_object_object_get(traces, results_workload_at(run, w)->name) != NULL;
    return count > 0 &&
           (count == run->workloads->len || results_context(run, USER_TRACES_KEY) != NULL);
}

static void part_findings(document *doc, const survey *facts) {
    document_heading(doc, 1, "Findings");
    findings_overall(doc, facts);
    document_note(
        doc,
        "Means are geometric, and brackets hold 95%% intervals. Arms are the same, or tie, if the whole interval lies within 2%%. Where it is wider and shows no gap, the matter is unresolved. Allocation is a few percent of a typical Python program, so a 2× here is not a 2× there.");
    overview_plot(doc, facts);
    if (facts->arms->len < 2)
        return;
    bool by_group = facts->groups->len > 1;
    document_heading(doc, 2, by_group ? "By group" : "By arm");
    if (by_group)
        findings_by_group(doc, facts);
    add_overview_legend(doc, facts);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (guint g = 0; by_group && g < MIN(facts->groups->len, MAX_PLOTTED_GROUPS); g++)
        g_ptr_array_add(groups, facts->groups->pdata[g]);
    overview_table(doc, facts, (overview_layout){groups, .group_intervals = true});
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
        part_findings(doc, facts);
        part_time(doc, facts);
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

static void add_brief_table(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) timed = survey_measured(facts, facts->workloads, METRIC_TIME);
    bool is_small = facts->arms->len <= BRIEF_MAX_ARMS && timed->len <= BRIEF_MAX_WORKLOADS;
    if (timed->len > 0 && (is_small || facts->arms->len == 1)) {
        if (facts->arms->len == 1)
            document_note(doc, "Time per operation on `%s`.", facts->reference);
        else
            document_note(
                doc,
                "Time per operation on `%s`, then multiples of it: lower is better, " RATIO_LEGEND
                ".",
                facts->reference);
        table_of_time_ratios(doc, facts, false);
    } else if (facts->arms->len > 1) {
        g_autoptr(GPtrArray) groups = overview_telling_groups(facts);
        add_overview_legend(doc, facts);
        overview_table(doc, facts, (overview_layout){groups, .group_intervals = false});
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
        add_brief_table(doc, facts);
        findings_overall(doc, facts);
    }
    part_alerts(doc, facts);
    return doc;
}
