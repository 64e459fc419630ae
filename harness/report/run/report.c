/* Puts the parts of a run's report in order, and writes its files. */
#include "report.h"

#include "output_file.h"
#include "results_json.h"
#include "section.h"

static void add_means(document *doc, const results_run *run) {
    if (run->arms->len == 0)
        return;
    const char *reference = results_find_arm(run, RESULTS_REFERENCE_ARM) != NULL
                                ? RESULTS_REFERENCE_ARM
                                : results_arm_at(run, 0)->name;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < run->workloads->len; i++)
        g_ptr_array_add(names, results_workload_at(run, i)->name);
    document_heading(doc, 1, "Time against %s", reference);
    document_table *table = document_add_table(doc);
    table_column(table, "Arm", ALIGN_LEFT);
    table_column(table, "Time", ALIGN_RIGHT);
    table_column(table, "Workloads", ALIGN_RIGHT);
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        stats_estimate time = estimate_mean_ratio(run, names, arm, reference, METRIC_TIME);
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", arm);
        table_ratio_cell(table, time);
        table_cell(table, CELL_PLAIN, "%zu", time.count);
    }
}

document *report_brief(const results_run *run) {
    document *doc = document_new("objbench");
    add_means(doc, run);
    return doc;
}

document *report_document(const results_run *run) {
    document *doc = document_new("objbench report");
    add_means(doc, run);
    report_add_machine(doc, run);
#define ENTRY(stem) stem(doc, run);
#include "report_sections.inc"
#undef ENTRY
    return doc;
}

bool report_write(const results_run *run, const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, "results.json", NULL);
    if (!output_make_folder(folder, error) || !results_write(run, path, error))
        return false;
    g_autofree char *csv = report_summary_csv(run);
    if (!output_write_in(folder, "summary.csv", csv, error))
        return false;
    g_autoptr(document) doc = report_document(run);
    return document_write(doc, folder, error);
}
