#include "export_selection.h"

#include "errors.h"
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

typedef bool row_test(const results_row *row, const char *glob);

static bool has_arm(const results_row *row, const char *glob) {
    return gate_globs_pick(glob, row->arm);
}

static bool has_workload(const results_row *row, const char *glob) {
    return gate_globs_pick(glob, row->workload);
}

static bool has_metric(const results_row *row, const char *glob) {
    for (guint i = 0; i < row->series->len; i++)
        if (gate_globs_pick(glob, ((const results_series *)row->series->pdata[i])->metric))
            return true;
    return false;
}

static bool any_row(const GPtrArray *runs, row_test *test, const char *glob) {
    for (guint r = 0; r < runs->len; r++) {
        const results_run *run = runs->pdata[r];
        for (guint i = 0; i < run->rows->len; i++)
            if (test(results_row_at(run, i), glob))
                return true;
    }
    return false;
}

static bool check_globs(const char *option, const char *globs, const GPtrArray *runs,
                        row_test *test, GError **error) {
    if (globs == NULL)
        return true;
    if (*globs == '\0')
        return fail_input(error, "%s needs a name or a glob", option);
    g_auto(GStrv) list = g_strsplit(globs, ",", -1);
    for (char **glob = list; *glob != NULL; glob++)
        if (!any_row(runs, test, *glob))
            return fail_input(error, "%s: nothing in these results matches '%s'", option, *glob);
    return true;
}

bool selection_check(const selection *picked, const GPtrArray *runs, GError **error) {
    return check_globs("--arms", picked->arms, runs, has_arm, error) &&
           check_globs("--workloads", picked->workloads, runs, has_workload, error) &&
           check_globs("--metrics", picked->metrics, runs, has_metric, error);
}
