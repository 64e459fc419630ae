/* objbench profile: where the time of a workload goes, on one arm or two. */
#include "child.h"
#include "measure_request.h"
#include "profile.h"
#include "profile_page.h"
#include "sampling.h"

enum { DEFAULT_ROUNDS = 4, DEFAULT_SECONDS = 2 };

extern const cli_command cmd_profile;

static const result_kind profile_kind = {.name = "profile", .draw = profile_draw, .measures = true};

static bool check_choice(const GPtrArray *arms, const GPtrArray *jobs, GError **error) {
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
    return true;
}

static bool read_request(int argc, char **argv, measure_request *request, GError **error) {
    g_autofree char *seconds = NULL;
    const GOptionEntry entries[] = {{"seconds", 0, 0, G_OPTION_ARG_FILENAME, &seconds,
                                     "Time to sample each workload on each arm (default: 2)", "S"},
                                    {0}};
    if (!measure_request_read(&cmd_profile, entries, &argc, &argv, request, error))
        return false;
    if (argc > 1)
        return fail_input(error, "profile takes no operand; did you mean --workloads '%s'?",
                          argv[1]);
    if (!measure_request_names_work(request))
        return fail_input(error, "name what to profile with --workloads, --keys or --trace; "
                                 "'objbench list' shows the workloads");
    measure_plan *plan = &request->plan;
    plan->kinds = PASS_FIXED;
    plan->own_rounds = request->options.rounds > 0 ? request->options.rounds : DEFAULT_ROUNDS;
    plan->options.seconds = DEFAULT_SECONDS;
    g_autofree char *arms = arm_extras_pythons_or(&request->extras, RESULTS_REFERENCE_ARM);
    return cli_parse_number("--seconds", seconds, 0.01, 60, &plan->options.seconds, error) &&
           measure_request_choose_arms(request, arms, error) &&
           measure_request_choose_jobs(request, NULL, error) &&
           check_choice(request->arms, request->jobs, error);
}

static bool has_samples(const results_run *run) {
    for (guint i = 0; i < run->rows->len; i++)
        if (results_row_at(run, i)->series->len > 0)
            return true;
    return false;
}

static bool take_profile(const measure_request *request, GError **error) {
    /* Before the tools are tried, so that Ctrl-C leaves none of their files. */
    interrupts_catch();
    g_autoptr(profile_tools) tools = profile_tools_open(error);
    if (tools == NULL)
        return false;
    g_autoptr(output_folder) out =
        output_folder_open(&profile_kind, request->options.out, request->options.command, error);
    if (out == NULL)
        return false;
    g_autoptr(results_run) run = measure_describe(&request->plan);
    profile_tools_describe(tools, run);
    g_autoptr(GError) failure = NULL;
    if (sampling_run(&request->plan, tools, run, &failure) || has_samples(run))
        return publish_results(out, run, failure, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static int run_profile(int argc, char **argv, GError **error) {
    g_auto(measure_request) request = {0};
    bool fine = read_request(argc, argv, &request, error) && take_profile(&request, error);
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
    .takes = {[OPTION_ARMS] = "One arm, or two to compare (default: pymalloc)",
              [OPTION_WORKLOADS] = "Workloads, each profiled by itself",
              [OPTION_KEYS] = "Profile the keys workloads on this file",
              [OPTION_TRACE] = USUAL_HELP,
              [OPTION_ALLOCATOR] = "Make an arm NAME, to use in --arms",
              [OPTION_PYTHON] = "Make an arm NAME, which is profiled if there is no --arms",
              [OPTION_ROUNDS] = "Processes that share the sampling time (default: 4)",
              [OPTION_SCALE] = USUAL_HELP,
              [OPTION_OUT] = USUAL_HELP},
    .kind = &profile_kind,
    .run = run_profile,
};
