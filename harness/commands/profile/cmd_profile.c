/* objbench profile: where the time of a workload goes, on one arm or two. */
#include "cli.h"

#include "measure.h"
#include "profile_report.h"
#include "progress.h"
#include "results_json.h"

extern const cli_command cmd_profile;

typedef struct {
    char *arms, *workloads, *keys, *out, *seconds, *rounds, *scale;
    GStrv traces, allocators;
} profile_options;

static void profile_options_clear(profile_options *options) {
    char *texts[] = {options->arms,    options->workloads, options->keys, options->out,
                     options->seconds, options->rounds,    options->scale};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(options->traces);
    g_strfreev(options->allocators);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(profile_options, profile_options_clear)

static gboolean read_plan(const profile_options *options, profile_plan *plan, GError **error) {
    *plan = (profile_plan){.options = pass_defaults(), .rounds = 4};
    pass_options *pass = &plan->options;
    pass->seconds = 2;
    if (options->workloads == NULL && options->keys == NULL && options->traces == NULL)
        return fail_input(error, "name what to profile with --workloads, --keys or --trace; "
                                 "'objbench list' shows the workloads");
    return cli_parse_number("--seconds", options->seconds, 0.01, 60, &pass->seconds, error) &&
           cli_parse_count("--rounds", options->rounds, 1, 100, &plan->rounds, error) &&
           cli_parse_number("--scale", options->scale, 0.001, 100, &pass->scale, error);
}

static gboolean check_choice(const GPtrArray *arms, const GPtrArray *jobs, GError **error) {
    if (arms->len > PROFILE_MAX_ARMS)
        return fail_input(error, "profile takes one arm or two, not %u; name them with --arms",
                          arms->len);
    for (guint a = 0; a < arms->len; a++) {
        const arm *each = arms->pdata[a];
        for (guint j = 0; j < jobs->len; j++)
            if (!arm_runs(each, jobs->pdata[j]))
                return fail_input(error, "%s cannot run %s; choose another arm or workload",
                                  each->name, ((const job *)jobs->pdata[j])->name);
    }
    return TRUE;
}

static gboolean write_outcome(const profile_plan *plan, const GPtrArray *profiles,
                              const results_run *run, const char *folder, GError **error) {
    const installation *install = ((const arm *)plan->arms->pdata[0])->install;
    g_autofree char *path = g_build_filename(install->share, "profile", "flame_graph.js", NULL);
    g_autofree char *results = g_build_filename(folder, "results.json", NULL), *script = NULL;
    if (!results_write(run, results, error) || !profile_write_folded(profiles, folder, error) ||
        !g_file_get_contents(path, &script, NULL, error))
        return FALSE;
    g_autoptr(document) doc = profile_to_document(profiles, plan->tools, script);
    if (!run->complete)
        document_warning(doc, "The profile stopped early, and lacks some workloads.");
    document_print(doc);
    if (!document_write(doc, folder, error))
        return FALSE;
    g_autofree char *page = g_build_filename(folder, "report.html", NULL);
    g_print("\nReport: %s\n", page);
    return TRUE;
}

static gboolean profile_each(const profile_plan *plan, const GPtrArray *jobs, results_run *run,
                             GPtrArray *profiles, GError **error) {
    g_autoptr(progress) bar = progress_new();
    for (guint i = 0; i < jobs->len; i++) {
        const job *work = jobs->pdata[i];
        progress_update(bar, (double)i / jobs->len, work->name);
        job_profile *profile = profile_job(plan, work, run, error);
        if (profile == NULL)
            return FALSE;
        g_ptr_array_add(profiles, profile);
    }
    return TRUE;
}

/* Finished workloads are written, also after a failure or Ctrl-C. */
static gboolean profile_jobs(const profile_plan *plan, const GPtrArray *jobs, const char *out,
                             GError **error) {
    g_autoptr(results_run) run = measure_describe(
        &(measure_plan){.arms = plan->arms, .jobs = jobs, .options = plan->options});
    results_set_context(run, "perf_sampled", plan->tools->sees_kernel ? "user, kernel" : "user");
    g_autoptr(GPtrArray) profiles =
        g_ptr_array_new_with_free_func((GDestroyNotify)job_profile_free);
    g_autoptr(GError) failure = NULL;
    run->complete = profile_each(plan, jobs, run, profiles, &failure);
    g_autofree char *folder = cli_folder_for_outcome(out, run->complete);
    if (profiles->len > 0 && !write_outcome(plan, profiles, run, folder, error))
        return FALSE;
    if (failure != NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return run->complete;
}

static gboolean profile_choice(const profile_options *options, GError **error) {
    profile_plan plan;
    if (!read_plan(options, &plan, error))
        return FALSE;
    g_autoptr(installation) install = installation_open(NULL, error);
    if (install == NULL)
        return FALSE;
    g_autoptr(GPtrArray) arms =
        arms_resolve(install, options->arms != NULL ? options->arms : RESULTS_REFERENCE_ARM,
                     (const char *const *)options->allocators, error);
    if (arms == NULL)
        return FALSE;
    g_autoptr(GPtrArray) jobs = jobs_select(install, options->workloads, options->keys,
                                            (const char *const *)options->traces, error);
    if (jobs == NULL || !check_choice(arms, jobs, error))
        return FALSE;
    g_autoptr(profile_tools) tools = profile_tools_open(error);
    if (tools == NULL)
        return FALSE;
    plan.tools = tools;
    plan.arms = arms;
    g_autofree char *folder = cli_output_folder(options->out, error);
    return folder != NULL && profile_jobs(&plan, jobs, folder, error);
}

static int run_profile(int argc, char **argv, GError **error) {
    g_auto(profile_options) options = {0};
    const GOptionArg text = G_OPTION_ARG_FILENAME, texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        {"arms", 0, 0, text, &options.arms, "One arm, or two to compare (default: pymalloc)",
         "A[,B]"},
        {"workloads", 0, 0, text, &options.workloads, "Workloads, each profiled by itself",
         "GLOBS"},
        {"keys", 0, 0, text, &options.keys, "Profile the keys workloads on this file", "FILE"},
        {"trace", 0, 0, texts, &options.traces, "Replay this recording; may be repeated", "FILE"},
        {"allocator", 0, 0, texts, &options.allocators, "Make an arm NAME, to use in --arms",
         "NAME=LIB.so"},
        {"seconds", 0, 0, text, &options.seconds,
         "Time to sample each workload on each arm (default: 2)", "S"},
        {"rounds", 0, 0, text, &options.rounds, "Processes that share that time (default: 4)", "N"},
        {"scale", 0, 0, text, &options.scale, "Multiply the sizes of the large workloads", "X"},
        {"out", 0, 0, text, &options.out, "Output folder (default: a new one under results/)",
         "DIR"},
        {0},
    };
    gboolean fine =
        cli_parse(&cmd_profile, entries, &argc, &argv, error) &&
        (argc == 1 ||
         fail_input(error, "profile takes no operand; did you mean --workloads '%s'?", argv[1])) &&
        profile_choice(&options, error);
    return fine ? EXIT_FINE : EXIT_BAD_INPUT;
}

const cli_command cmd_profile = {
    .name = "profile",
    .order = 80,
    .operands = "",
    .summary = "Show with perf where a workload's time goes, and what differs between two arms",
    .examples = "Examples:\n"
                "  objbench profile --arms pymalloc,mimalloc --workloads heap/live/1e6 --out why\n"
                "  objbench profile --arms cpython --keys my.keys --workloads keys/dedup\n"
                "  objbench profile --arms jemalloc,jemalloc:dirty_decay_ms=0 --trace app.trace",
    .run = run_profile,
};
