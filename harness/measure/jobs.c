#include "jobs.h"

#include "errors.h"
#include "inputs.h"

#include <fnmatch.h>
#include <glib/gstdio.h>
#include <string.h>

static void job_free(gpointer data) {
    job *work = data;
    g_free(work->name);
    g_free(work->input);
    g_free(work);
}

static void add_job(GPtrArray *jobs, const workload_info *workload, const char *name,
                    const char *input) {
    job work = {g_strdup(name), workload, g_strdup(input)};
    g_ptr_array_add(jobs, g_memdup2(&work, sizeof work));
}

static gint by_text(gconstpointer a, gconstpointer b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static GStrv bundled_traces(const installation *install) {
    g_autofree char *folder = g_build_filename(install->share, "traces", NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GPtrArray *paths = g_ptr_array_new();
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;)
        if (g_str_has_suffix(name, ".trace"))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, by_text);
    g_ptr_array_add(paths, NULL);
    return (GStrv)g_ptr_array_free(paths, FALSE);
}

static gboolean has_name(gconstpointer work, gconstpointer name) {
    return strcmp(((const job *)work)->name, name) == 0;
}

static gboolean add_trace_jobs(GPtrArray *jobs, const workload_info *workload,
                               const char *const *traces, GError **error) {
    for (; *traces != NULL; traces++) {
        g_autofree char *stem = g_filename_display_basename(*traces);
        char *dot = strrchr(stem, '.');
        if (dot != NULL && dot != stem)
            *dot = '\0';
        g_autofree char *name = g_strconcat("trace/", stem, NULL);
        if (g_ptr_array_find_with_equal_func(jobs, name, has_name, NULL))
            return fail_input(error, "two traces would both be called %s; rename one", name);
        add_job(jobs, workload, name, *traces);
    }
    return TRUE;
}

static GPtrArray *all_jobs(const installation *install, const char *keys, const char *const *traces,
                           GError **error) {
    const runner_info *runner = installation_runner(install, "glibc");
    if (runner == NULL || runner->missing != NULL) {
        (void)fail_run(error, "glibc: %s", runner != NULL ? runner->missing : "it has no runner");
        return NULL;
    }
    g_autofree char *own_keys = g_build_filename(install->share, "data", "unicode.keys", NULL);
    g_auto(GStrv) own_traces = bundled_traces(install);
    keys = keys != NULL ? keys : own_keys;
    traces = traces != NULL ? traces : (const char *const *)own_traces;

    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free);
    for (guint i = 0; i < runner->workloads->len; i++) {
        const workload_info *workload = runner->workloads->pdata[i];
        if (!workload->reads_trace)
            add_job(jobs, workload, workload->name, workload->reads_keys ? keys : NULL);
        else if (!add_trace_jobs(jobs, workload, traces, error))
            return NULL;
    }
    return g_steal_pointer(&jobs);
}

/* A group's bare name means all of it. A hidden group must be named outright. */
static gboolean glob_picks(const char *glob, const job *work) {
    size_t group_length = strcspn(work->name, "/");
    gboolean names_group =
        strcspn(glob, "/") == group_length && strncmp(glob, work->name, group_length) == 0;
    if (work->workload->hidden && !names_group)
        return FALSE;
    return strcmp(glob, work->name) == 0 || fnmatch(glob, work->name, 0) == 0 ||
           (names_group && glob[group_length] == '\0');
}

static gboolean pick_by_globs(const GPtrArray *jobs, const char *list, gboolean *picked,
                              GError **error) {
    g_auto(GStrv) globs = g_strsplit(list, ",", -1);
    gboolean any = FALSE;
    for (char **glob = globs; *glob != NULL; glob++) {
        if (*g_strstrip(*glob) == '\0')
            continue;
        any = FALSE;
        for (guint i = 0; i < jobs->len; i++)
            if (glob_picks(*glob, jobs->pdata[i]))
                any = picked[i] = TRUE;
        if (!any)
            return fail_input(error, "no workload matches '%s'; 'objbench list' shows them", *glob);
    }
    return any || fail_input(error, "--workloads names no workload; 'objbench list' shows them");
}

goffset job_input_bytes(const job *work) {
    GStatBuf input;
    return work->input != NULL && g_stat(work->input, &input) == 0 ? input.st_size : 0;
}

GPtrArray *jobs_select(const installation *install, const char *globs, const char *keys,
                       const char *const *traces, GError **error) {
    traces = traces != NULL && *traces != NULL ? traces : NULL;
    if (!inputs_check(keys, traces, error))
        return NULL;
    g_autoptr(GPtrArray) jobs = all_jobs(install, keys, traces, error);
    if (jobs == NULL)
        return NULL;
    g_autofree gboolean *picked = g_new0(gboolean, jobs->len);
    if (globs != NULL && !pick_by_globs(jobs, globs, picked, error))
        return NULL;

    gboolean keys_unused = keys != NULL, traces_unused = traces != NULL;
    for (guint i = jobs->len; i-- > 0;) {
        const workload_info *workload = ((const job *)jobs->pdata[i])->workload;
        if (globs == NULL && keys == NULL && traces == NULL)
            picked[i] = !workload->hidden;
        else if (globs == NULL)
            picked[i] =
                (keys != NULL && workload->reads_keys) || (traces != NULL && workload->reads_trace);
        keys_unused &= !(picked[i] && workload->reads_keys);
        traces_unused &= !(picked[i] && workload->reads_trace);
        if (!picked[i])
            g_ptr_array_remove_index(jobs, i);
    }
    if (keys_unused || traces_unused) {
        const char *group = keys_unused ? "keys" : "trace";
        (void)fail_input(error, "no chosen workload reads --%s; add '%s/*' to --workloads", group,
                         group);
        return NULL;
    }
    return g_steal_pointer(&jobs);
}
