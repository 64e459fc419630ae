#include "gate_baseline.h"

#include "child.h"
#include "format.h"
#include "measure.h"

#include <glib/gstdio.h>

/* Without freelists, every object that is made shows as a call. */
#define DEFAULT_ARMS RESULTS_REFERENCE_ARM "," RESULTS_REFERENCE_ARM "-nofreelist"

static GPtrArray *choose_arms(const installation *install, const baseline *stored,
                              const char *asked, GError **error) {
    g_autoptr(GString) list = g_string_new(asked);
    for (guint i = 0; asked == NULL && i < stored->counts->arms->len; i++)
        g_string_append_printf(list, "%s,", results_arm_at(stored->counts, i)->name);
    g_autoptr(GPtrArray) arms = arms_prepare(
        install, asked != NULL || list->len > 0 ? list->str : DEFAULT_ARMS, NULL, NULL, error);
    for (guint i = 0; arms != NULL && i < arms->len; i++) {
        const arm *each = arms->pdata[i];
        if (each->spec.is_interpreter) {
            (void)fail_input(error,
                             "a baseline cannot hold %s, whose counts depend on how it was "
                             "built; use 'objbench gate OLD NEW'",
                             each->name);
            return NULL;
        }
    }
    return g_steal_pointer(&arms);
}

static GPtrArray *choose_jobs(const installation *install, const baseline *stored,
                              const char *asked, GError **error) {
    /* The stored globs only filter: one that matches nothing now is a benchmark gone missing. */
    GPtrArray *jobs = jobs_select(install, asked, NULL, NULL, error);
    for (guint i = jobs != NULL ? jobs->len : 0; i-- > 0;) {
        const job *work = jobs->pdata[i];
        if (work->workload->threaded || !gate_globs_pick(stored->workloads, work->name))
            g_ptr_array_remove_index(jobs, i);
    }
    return jobs;
}

results_run *gate_baseline_count(const baseline *stored, const baseline_request *request,
                                 GError **error) {
    g_autoptr(installation) install = installation_open(NULL, error);
    if (install == NULL)
        return NULL;
    g_autoptr(GPtrArray) jobs = choose_jobs(install, stored, request->workloads, error);
    g_autoptr(GPtrArray) arms =
        jobs != NULL ? choose_arms(install, stored, request->arms, error) : NULL;
    if (arms == NULL)
        return NULL;
    if (jobs->len == 0 && request->workloads != NULL) {
        (void)fail_input(error, "%s covers none of these workloads, and never a threaded one",
                         request->path);
        return NULL;
    }
    measure_plan plan = {.arms = arms, .jobs = jobs, .kinds = PASS_COUNT, .silent = true};
    plan.lanes = measure_defaults(false).lanes;
    plan.options = pass_defaults();
    plan.options.scale = stored->scale;
    g_autoptr(results_run) measured = results_run_new();
    for (guint i = 0; i < jobs->len; i++) {
        const job *work = jobs->pdata[i];
        results_add_workload(measured, work->name)->revision = work->workload->revision;
    }
    if (!measure_run(&plan, measured, NULL) && interrupted()) {
        (void)fail_run(error, "interrupted");
        return NULL;
    }
    results_run *counts = results_run_new();
    for (guint i = 0; i < measured->rows->len; i++)
        baseline_copy_row(counts, measured, results_row_at(measured, i));
    counts->complete = true;
    return counts;
}

/* A file that cannot be read may be something else of the user's, so it is left alone. */
static baseline *read_or_start(const baseline_request *request, GError **error) {
    GStatBuf file;
    if (g_stat(request->path, &file) != 0 || (S_ISREG(file.st_mode) && file.st_size == 0))
        return baseline_new(request->scale, request->workloads);
    g_autoptr(GError) unreadable = NULL;
    baseline *stored = baseline_read(request->path, &unreadable);
    if (stored == NULL)
        (void)fail_input(error, "%s; remove the file to start afresh", unreadable->message);
    return stored;
}

bool gate_baseline_update(const baseline_request *request, GError **error) {
    g_autoptr(baseline) stored = read_or_start(request, error);
    g_autoptr(results_run) counts =
        stored != NULL ? gate_baseline_count(stored, request, error) : NULL;
    if (counts == NULL)
        return false;
    g_autoptr(baseline) updated = baseline_new(stored->scale, stored->workloads);
    for (guint i = 0; i < counts->rows->len; i++) {
        const results_row *row = results_row_at(counts, i);
        if (row->error != NULL)
            return fail_run(error, "%s failed, so %s is left as it was", row->workload,
                            request->path);
        baseline_copy_row(updated->counts, counts, row);
    }
    for (guint i = 0; i < stored->counts->rows->len; i++) {
        const results_row *row = results_row_at(stored->counts, i);
        bool picked = gate_globs_pick(request->workloads, row->workload) &&
                      gate_globs_pick(request->arms, row->arm);
        const results_workload *now = results_find_workload(counts, row->workload);
        bool redefined =
            now != NULL &&
            now->revision != results_find_workload(stored->counts, row->workload)->revision;
        if (!picked && !redefined && results_find_row(counts, row->workload, row->arm) == NULL)
            baseline_copy_row(updated->counts, stored->counts, row);
    }
    guint rows = updated->counts->rows->len;
    if (rows == 0)
        return fail_input(error, "no workload is left for %s to cover", request->path);
    if (!baseline_write(updated, request->path, error))
        return false;
    g_print("Wrote %u row%s to %s\n", rows, format_plural(rows), request->path);
    return true;
}
