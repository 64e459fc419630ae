#include "export_selection.h"

#include "gate_thresholds.h"
#include "metric.h"

GPtrArray *selection_rows(const selection *picked, const results_run *run) {
    GPtrArray *rows = g_ptr_array_new();
    for (guint w = 0; w < run->workloads->len; w++) {
        const char *workload = results_workload_at(run, w)->name;
        if (!gate_globs_pick(picked->workloads, workload))
            continue;
        for (guint a = 0; a < run->arms->len; a++) {
            results_row *row = results_find_row(run, workload, results_arm_at(run, a)->name);
            if (row != NULL && gate_globs_pick(picked->arms, row->arm))
                g_ptr_array_add(rows, row);
        }
    }
    return rows;
}

bool selection_has_metric(const selection *picked, const char *usual, const char *metric) {
    return !metric_facts_of(metric)->is_auxiliary &&
           gate_globs_pick(picked->metrics != NULL ? picked->metrics : usual, metric);
}

bool selection_check(const selection *picked, const GPtrArray *runs, GError **error) {
    g_autoptr(GPtrArray) arms = g_ptr_array_new(), workloads = g_ptr_array_new(),
                         metrics = g_ptr_array_new();
    for (guint r = 0; r < runs->len; r++) {
        const results_run *run = runs->pdata[r];
        for (guint i = 0; i < run->rows->len; i++) {
            const results_row *row = results_row_at(run, i);
            g_ptr_array_add(arms, row->arm);
            g_ptr_array_add(workloads, row->workload);
            for (guint s = 0; picked->metrics != NULL && s < row->series->len; s++)
                g_ptr_array_add(metrics, ((results_series *)row->series->pdata[s])->metric);
        }
    }
    return gate_globs_check("--arms", picked->arms, arms, error) &&
           gate_globs_check("--workloads", picked->workloads, workloads, error) &&
           gate_globs_check("--metrics", picked->metrics, metrics, error);
}
