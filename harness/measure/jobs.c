#include "jobs.h"

#include "errors.h"
#include "inputs.h"
#include "plain_text.h"
#include "script.h"

#include <fnmatch.h>
#include <glib/gstdio.h>
#include <string.h>

static void job_free(gpointer data) {
    job *work = data;
    g_free(work->name);
    g_free(work->input);
    g_clear_pointer(&work->script, script_free);
    g_free(work);
}

static void add_job(GPtrArray *jobs, const workload_info *workload, const char *name,
                    const char *input) {
    job work = {.name = g_strdup(name), .workload = workload, .input = g_strdup(input)};
    g_ptr_array_add(jobs, g_memdup2(&work, sizeof work));
}

static gint by_text(gconstpointer a, gconstpointer b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static GStrv bundled(const installation *install, const char *kind, const char *suffix) {
    g_autofree char *folder = g_build_filename(install->share, kind, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GPtrArray *paths = g_ptr_array_new();
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;)
        if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, by_text);
    g_ptr_array_add(paths, NULL);
    return (GStrv)g_ptr_array_free(paths, FALSE);
}

static gboolean has_name(gconstpointer work, gconstpointer name) {
    return strcmp(((const job *)work)->name, name) == 0;
}

static char *named_after(const char *group, const char *path) {
    g_autofree char *name = g_path_get_basename(path), *stem = plain_text(name, "");
    char *dot = strrchr(stem, '.');
    if (dot != NULL && dot != stem)
        *dot = '\0';
    return g_strconcat(group, "/", stem, NULL);
}

/* One script may come with several sets of arguments, so a name that is taken gets a number. */
static void add_program(GPtrArray *jobs, script *own) {
    g_autofree char *plain = named_after(SCRIPT_GROUP, *own->words), *name = g_strdup(plain);
    for (guint number = 2; g_ptr_array_find_with_equal_func(jobs, name, has_name, NULL); number++) {
        g_free(name);
        name = g_strdup_printf("%s-%u", plain, number);
    }
    add_job(jobs, &own->facts, name, *own->words);
    ((job *)jobs->pdata[jobs->len - 1])->script = own;
}

static gboolean add_trace_jobs(GPtrArray *jobs, const workload_info *workload,
                               const char *const *traces, GError **error) {
    for (; *traces != NULL; traces++) {
        g_autofree char *name = named_after("trace", *traces);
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
    g_auto(GStrv) own_traces = bundled(install, "traces", ".trace");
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

bool job_is_users_program(const job *work) {
    return work->script != NULL && work->script->is_users;
}

goffset job_input_bytes(const job *work) {
    GStatBuf input;
    return work->input != NULL && g_stat(work->input, &input) == 0 ? input.st_size : 0;
}

bool jobs_have_interpreter(const installation *install) {
    for (guint i = 0; i < install->runners->len; i++)
        if (((const runner_info *)install->runners->pdata[i])->python != NULL)
            return true;
    return false;
}

static bool is_any(const char *const *list) {
    return list != NULL && *list != NULL;
}

static bool names_input(const job_request *request) {
    return request->keys != NULL || is_any(request->traces) || is_any(request->programs);
}

static bool is_picked_without_globs(const job_request *request, const job *work) {
    const workload_info *workload = work->workload;
    if (!names_input(request))
        return !workload->hidden;
    return (request->keys != NULL && workload->reads_keys) ||
           (is_any(request->traces) && workload->reads_trace);
}

static void put_traces_for_programs(const GPtrArray *jobs, gboolean *picked) {
    bool wants_programs = false;
    for (guint i = 0; i < jobs->len; i++) {
        if (((const job *)jobs->pdata[i])->workload->is_program) {
            wants_programs |= picked[i];
            picked[i] = false;
        }
    }
    for (guint i = 0; i < jobs->len; i++)
        picked[i] |= wants_programs && ((const job *)jobs->pdata[i])->workload->reads_trace;
}

static bool check_inputs_are_read(const GPtrArray *jobs, const job_request *request,
                                  GError **error) {
    bool keys_unused = request->keys != NULL, traces_unused = is_any(request->traces);
    for (guint i = 0; i < jobs->len; i++) {
        keys_unused &= !((const job *)jobs->pdata[i])->workload->reads_keys;
        traces_unused &= !((const job *)jobs->pdata[i])->workload->reads_trace;
    }
    const char *group = keys_unused ? "keys" : "trace";
    return (!keys_unused && !traces_unused) ||
           fail_input(error, "no chosen workload reads --%s; add '%s/*' to --workloads", group,
                      group);
}

static GPtrArray *choose(const installation *install, const job_request *request,
                         bool with_programs, GError **error) {
    const char *const *traces = is_any(request->traces) ? request->traces : NULL;
    if (!inputs_check(request->keys, traces, error))
        return NULL;
    g_autoptr(GPtrArray) jobs = all_jobs(install, request->keys, traces, error);
    if (jobs == NULL)
        return NULL;
    g_auto(GStrv) programs = bundled(install, "programs", ".py");
    for (char **path = programs; *path != NULL; path++)
        add_program(jobs, script_bundled(*path));
    g_autofree gboolean *picked = g_new0(gboolean, jobs->len);
    if (request->globs != NULL && !pick_by_globs(jobs, request->globs, picked, error))
        return NULL;
    for (guint i = 0; request->globs == NULL && i < jobs->len; i++)
        picked[i] = is_picked_without_globs(request, jobs->pdata[i]);
    if (with_programs && !jobs_have_interpreter(install))
        put_traces_for_programs(jobs, picked);
    for (guint i = jobs->len; i-- > 0;)
        if (!picked[i] || (!with_programs && ((const job *)jobs->pdata[i])->workload->is_program))
            g_ptr_array_remove_index(jobs, i);
    return check_inputs_are_read(jobs, request, error) ? g_steal_pointer(&jobs) : NULL;
}

GPtrArray *jobs_select(const installation *install, const char *globs, const char *keys,
                       const char *const *traces, GError **error) {
    g_autoptr(GPtrArray) jobs = choose(
        install, &(job_request){.globs = globs, .keys = keys, .traces = traces}, false, error);
    if (jobs == NULL || jobs->len > 0)
        return g_steal_pointer(&jobs);
    (void)fail_input(error, "whole programs are for 'run', 'sweep' and a gate of two sides");
    return NULL;
}

GPtrArray *jobs_choose(const installation *install, const job_request *request, GError **error) {
    if (is_any(request->programs) && !jobs_have_interpreter(install)) {
        (void)fail_input(error, "--program needs CPython: %s",
                         installation_runner(install, "cpython")->missing);
        return NULL;
    }
    g_autoptr(GPtrArray) jobs = choose(install, request, true, error);
    for (const char *const *line = request->programs; jobs != NULL && is_any(line); line++) {
        script *own = script_of_user(*line, error);
        if (own == NULL)
            return NULL;
        add_program(jobs, own);
    }
    return g_steal_pointer(&jobs);
}

void jobs_describe(const GPtrArray *jobs, results_run *run) {
    for (guint i = 0; i < jobs->len; i++) {
        const job *work = jobs->pdata[i];
        const workload_info *facts = work->workload;
        results_workload *entry = results_add_workload(run, work->name);
        results_set_text(&entry->summary, facts->summary);
        results_set_text(&entry->series, facts->series);
        results_set_text(&entry->unboxes, facts->unboxes);
        entry->revision = facts->revision;
        entry->threads = facts->threads;
        entry->threaded = facts->threaded;
        entry->replays_trace = facts->reads_trace;
        entry->regrows = facts->regrows;
        entry->is_program = facts->is_program;
        entry->headline = !facts->is_program && !facts->no_headline && !facts->threaded &&
                          !facts->hidden && !facts->reads_trace;
    }
}
