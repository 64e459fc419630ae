/* objbench gate: checks exact counts against a baseline, or measures two sides and judges them. */
#include "gate_baseline.h"
#include "gate_command.h"
#include "gate_suite.h"
#include "inputs.h"
#include "judge_request.h"
#include "output_file.h"
#include "results_json.h"
#include "shell_text.h"
#include "verdict_report.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

extern const cli_command cmd_gate;

#define BASELINE_SCALE 0.1
#define SUITE_SCALE 0.25
#define SUITE_ROUNDS 8
#define SUITE_BUDGET_S 180
#define COMMAND_ROUNDS 4
#define COMMAND_BUDGET_S 45

typedef struct {
    judge_request judge;
    char *baseline, *timing;
    GStrv builds;
    gboolean update;
    const char *old, *new;
} gate_request;

static void gate_request_clear(gate_request *request) {
    judge_request_clear(&request->judge);
    g_free(request->baseline);
    g_free(request->timing);
    g_strfreev(request->builds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gate_request, gate_request_clear)

static exit_status refuse(const char *why, GError **error) {
    (void)fail_input(error, "%s", why);
    return EXIT_BAD_INPUT;
}

static exit_status check_baseline(const judge_request *judge, const baseline_request *request,
                                  GError **error) {
    if (!g_file_test(request->path, G_FILE_TEST_EXISTS)) {
        (void)fail_input(error, "there is no baseline '%s'; --update writes one", request->path);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(baseline) stored = baseline_read(request->path, error);
    if (stored == NULL)
        return EXIT_BAD_INPUT;
    result_kind only_if_asked = *cmd_gate.kind;
    only_if_asked.needs_out = true;
    g_autoptr(output_folder) out =
        output_folder_open(&only_if_asked, judge->shared.out, judge->shared.command, error);
    g_autoptr(results_run) counts =
        out != NULL ? gate_baseline_count(stored, request, error) : NULL;
    if (counts == NULL)
        return EXIT_RUN_FAILED;
    compare_options options = judge_request_options(judge);
    options.exact = true;
    g_autoptr(comparison) verdicts = judge_stored_runs(stored->counts, counts, &options, error);
    verdict_report report = {verdicts, cmd_gate.name, request->path, VERDICT_THIS_BUILD};
    return verdicts != NULL ? verdict_publish(&report, out, error) : EXIT_BAD_INPUT;
}

static exit_status run_baseline(const gate_request *request, GError **error) {
    const cli_options *given = &request->judge.shared;
    if (given->keys != NULL || given->traces != NULL || given->programs != NULL ||
        given->hashes != NULL || given->scale > 0 || given->rounds > 0 || !isnan(given->budget_s) ||
        !isnan(given->timeout_s) || given->quick || request->timing != NULL)
        return refuse(
            "--keys, --trace, --program, --hash, --scale, --rounds, --budget, --timeout, --timing and "
            "--quick are for two sides, not for --baseline",
            error);
    baseline_request wanted = {request->baseline, given->workloads, given->arms, BASELINE_SCALE};
    if (!request->update)
        return check_baseline(&request->judge, &wanted, error);
    g_autofree char *folder = g_path_get_dirname(request->baseline);
    return output_make_folder(folder, error) && gate_baseline_update(&wanted, error)
               ? EXIT_FINE
               : EXIT_RUN_FAILED;
}

/* `rounds` and `budget_s` are the defaults. */
static gate_session plan_session(const gate_request *request, guint rounds, double budget_s) {
    const cli_options *given = &request->judge.shared;
    gate_session session = {
        .rounds = given->quick ? MAX(rounds / 2, GATE_FEWEST_SAMPLES) : rounds,
        .budget_s = given->quick ? budget_s / 3 : budget_s,
        .judging = {.thresholds = request->judge.thresholds, .strict = request->judge.strict}};
    session.rounds = given->rounds > 0 ? given->rounds : session.rounds;
    session.budget_s = isnan(given->budget_s) ? session.budget_s : given->budget_s;
    return session;
}

static exit_status run_session(const gate_request *request, const gate_session *session,
                               const gate_subject *subject, const GPtrArray *warnings,
                               output_folder *out, GError **error) {
    g_autoptr(comparison) verdicts = gate_session_run(session, subject, error);
    if (verdicts == NULL)
        return EXIT_RUN_FAILED;
    for (guint i = 0; i < warnings->len; i++)
        g_ptr_array_insert(verdicts->warnings, (gint)i, g_strdup(warnings->pdata[i]));
    const char *const names[SIDE_COUNT] = {"old.json", "new.json", "control.json"};
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        results_set_context(subject->runs[side], "objbench_version", OBJBENCH_VERSION);
        char *text = results_to_text(subject->runs[side]);
        output_folder_attach(out, names[side], g_bytes_new_take(text, strlen(text)));
    }
    verdict_report report = {verdicts, cmd_gate.name, request->old, request->new};
    return verdict_publish(&report, out, error);
}

static void add_job_names(GPtrArray *names, const GPtrArray *jobs) {
    for (guint i = 0; jobs != NULL && i < jobs->len; i++)
        g_ptr_array_add(names, ((const job *)jobs->pdata[i])->name);
}

/* A threshold may be for a workload that this gate leaves out, but not for one that is unknown. */
static bool check_names(const judge_request *judge, const gate_sides *sides, const GPtrArray *jobs,
                        GPtrArray *owners, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    add_job_names(names, jobs);
    if (!gate_globs_check("--workloads, on these arms", judge->shared.workloads, names, error))
        return false;
    guint programs = 0;
    for (guint i = 0; i < jobs->len; i++)
        programs += job_is_users_program(jobs->pdata[i]);
    if (programs == 0 && judge->shared.programs != NULL)
        return fail_input(error,
                          "--program: a stock CPython cannot run on these arms on both sides");
    if (jobs->len == 0)
        return fail_input(error, "these arms can run none of the workloads");
    if (gate_thresholds_check(judge->thresholds, names, NULL))
        return true;
    g_autoptr(GPtrArray) all = gate_sides_jobs(sides, &(job_request){0}, owners, NULL);
    add_job_names(names, all);
    return gate_thresholds_check(judge->thresholds, names, error);
}

static exit_status run_suite(const gate_request *request, timing_method timing, GError **error) {
    const cli_options *given = &request->judge.shared;
    const char *const *traces = (const char *const *)given->traces;
    /* A mistyped file should not wait for two builds. */
    if (!inputs_check(given->keys, traces, error))
        return EXIT_BAD_INPUT;
    bool runs_programs = given->programs != NULL ||
                         (given->workloads != NULL && strstr(given->workloads, "program") != NULL);
    g_autoptr(gate_sides) sides =
        gate_sides_identify(request->old, request->new, given->arms, error);
    g_autoptr(output_folder) out =
        sides != NULL ? output_folder_open(cmd_gate.kind, given->out, given->command, error) : NULL;
    if (out == NULL ||
        !gate_sides_prepare(sides, (const char *const *)given->hashes, runs_programs, error))
        return EXIT_BAD_INPUT;
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    job_request wanted = {given->workloads, given->keys, traces,
                          (const char *const *)given->programs};
    g_autoptr(GPtrArray) jobs = gate_sides_jobs(sides, &wanted, owners, error);
    if (jobs == NULL || !check_names(&request->judge, sides, jobs, owners, error))
        return EXIT_BAD_INPUT;

    measure_plan plan = measure_defaults(false);
    plan.jobs = jobs;
    plan.timing = timing;
    plan.control = false;
    plan.options.scale = given->scale > 0 ? given->scale
                         : given->quick   ? BASELINE_SCALE
                                          : SUITE_SCALE;
    plan.timeout_named = !isnan(given->timeout_s);
    plan.options.timeout_s = plan.timeout_named ? given->timeout_s : plan.options.timeout_s;
    g_autoptr(gate_suite) suite = gate_suite_new(sides, &plan, request->judge.thresholds);
    gate_session session = plan_session(request, SUITE_ROUNDS, SUITE_BUDGET_S);
    session.judging.clock = "Time is CPU time, or wall time for threads.";
    session.judging.has_groups = true;
    session.judging.same_sides = gate_sides_sameness(sides, jobs);
    return run_session(request, &session, gate_suite_subject(suite), sides->warnings, out, error);
}

/* The usual dated folder is under the current one, which here may be the user's working tree. */
static char *folder_outside(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%Y-%m-%d_%H%M%S_%f");
    return g_build_filename(g_get_user_cache_dir(), "objbench", "gates", stamp, NULL);
}

static exit_status judge_project(const gate_request *request, project *sides, timing_method timing,
                                 const char *folder, GError **error) {
    const cli_options *given = &request->judge.shared;
    g_autoptr(output_folder) out = output_folder_open(cmd_gate.kind, folder, given->command, error);
    if (out == NULL || !project_build(sides, error))
        return EXIT_RUN_FAILED;
    command_options options = {.timing = timing,
                               .timeout_s = isnan(given->timeout_s) ? 0 : given->timeout_s,
                               .workloads = given->workloads,
                               .thresholds = request->judge.thresholds};
    g_autoptr(gate_command) command = gate_command_new(sides, &options, error);
    if (command == NULL)
        return EXIT_RUN_FAILED;
    gate_session session = plan_session(request, COMMAND_ROUNDS, COMMAND_BUDGET_S);
    session.judging.clock = gate_command_clock(command);
    session.judging.same_sides = sides->same;
    return run_session(request, &session, gate_command_subject(command), sides->warnings, out,
                       error);
}

static exit_status run_project(const gate_request *request, const char *const *command,
                               timing_method timing, GError **error) {
    const cli_options *given = &request->judge.shared;
    if (given->arms != NULL || given->keys != NULL || given->traces != NULL ||
        given->programs != NULL || given->hashes != NULL || given->scale > 0)
        return refuse(
            "--arms, --keys, --trace, --program, --hash and --scale are for objbench's own workloads, not "
            "for a command",
            error);
    project_request wanted = {
        {request->old, request->new}, (const char *const *)request->builds, command};
    g_autoptr(project) sides = project_identify(&wanted, error);
    if (sides == NULL)
        return EXIT_BAD_INPUT;
    g_autofree char *outside =
        given->out == NULL && project_holds_current_folder(sides) ? folder_outside() : NULL;
    exit_status status =
        judge_project(request, sides, timing, outside != NULL ? outside : given->out, error);
    /* It goes only if it stayed empty. */
    if (outside != NULL)
        g_rmdir(outside);
    return status;
}

static void add_program(cli_options *given, const char *const *words) {
    guint count = given->programs != NULL ? g_strv_length(given->programs) : 0;
    given->programs = g_renew(char *, given->programs, count + 2);
    given->programs[count] = shell_command(words);
    given->programs[count + 1] = NULL;
}

/* How many words follow "--"; -1 without one. */
static int count_command_words(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--") == 0)
            return argc - i - 1;
    return -1;
}

static int run(int argc, char **argv, GError **error) {
    g_auto(gate_request) request = {0};
    const GOptionEntry own[] = {
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &request.baseline,
         "Check this build's exact counts against a file", "FILE"},
        {"update", 0, 0, G_OPTION_ARG_NONE, &request.update, "Rewrite the baseline instead", NULL},
        {"build", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.builds,
         "Build each side for COMMAND with this, without a shell; may repeat", "CMD"},
        {"timing", 0, 0, G_OPTION_ARG_FILENAME, &request.timing,
         "'turns' (the default) runs the sides at once, in short turns; 'plain' one at a time, as the gate does by itself when copies clash",
         "METHOD"},
        G_OPTION_ENTRY_NULL,
    };
    timing_method timing = TIMING_TURNS;
    int words = count_command_words(argc, argv);
    if (!judge_request_parse(&cmd_gate, own, &argc, &argv, &request.judge, error) ||
        !timing_parse(request.timing, &timing, error))
        return EXIT_BAD_INPUT;
    /* In `gate -- OLD NEW` the words are the sides. */
    bool has_command = words > 0 && argc - words == 3;
    if (request.builds != NULL && !has_command)
        return refuse("--build needs a command: gate OLD NEW --build CMD -- COMMAND...", error);
    if (request.baseline != NULL && argc == 1)
        return run_baseline(&request, error);
    if (request.baseline != NULL || request.update ||
        !(has_command || (argc == 3 && (words < 0 || words == 2))))
        return refuse("gate takes either two sides, OLD NEW [-- COMMAND...], or --baseline FILE "
                      "[--update]",
                      error);
    if (request.judge.shared.rounds > 0 && request.judge.shared.rounds < GATE_FEWEST_SAMPLES)
        return refuse("--rounds must be at least " G_STRINGIFY(GATE_FEWEST_SAMPLES), error);
    request.old = argv[1];
    request.new = argv[2];
    if (has_command && request.builds == NULL && gate_sides_name_pythons(request.old, request.new))
        add_program(&request.judge.shared, (const char *const *)argv + 3);
    else if (has_command)
        return run_project(&request, (const char *const *)argv + 3, timing, error);
    return run_suite(&request, timing, error);
}

static results_run *adopt(json_object *root, const char *path, GError **error) {
    return verdict_adopt(cmd_gate.name, root, path, error);
}

const cli_command cmd_gate = {
    .name = "gate",
    .order = 50,
    .operands = "[OLD NEW [-- COMMAND...]]",
    .summary =
        "Fail if a change costs time, instructions, memory or calls\n\n"
        "A side is a git ref, a build, install or source folder, an allocator's .so, an arm or\n"
        "a python. "
        "With a command, it is a git ref or a folder of your own project; two pythons\n"
        "take a script.",
    .examples = "  objbench gate --baseline results/baseline.json\n"
                "  objbench gate main HEAD\n"
                "  objbench gate HEAD build --workloads 'set/*' --threshold 'time:set/*=15'\n"
                "  objbench gate ./libmine-1.so ./libmine-2.so --arms malloc-nofreelist\n"
                "  objbench gate cpython-main/python cpython-patched/python\n"
                "  objbench gate python3.13 python3.14 -- script.py input.txt\n"
                "  objbench gate pymalloc pymalloc:freelists=by_size\n"
                "  objbench gate main . --build make --threshold time=3 -- ./tool input.txt\n",
    .takes = {[OPTION_ARMS] = "Judge only these arms",
              [OPTION_WORKLOADS] = "Judge only these workloads, or benchmarks of COMMAND",
              [OPTION_KEYS] = USUAL_HELP,
              [OPTION_TRACE] = USUAL_HELP,
              [OPTION_PROGRAM] = USUAL_HELP,
              [OPTION_HASH] = "Let --arms name this hash as a value of tuple_hash or str_hash",
              [OPTION_QUICK] = "Smaller sizes, fewer rounds, less budget",
              [OPTION_ROUNDS] = "Timed rounds before any is measured again (8; 4 for a command)",
              [OPTION_SCALE] = "Multiply the sizes of large workloads (0.25)",
              [OPTION_BUDGET] =
                  "After this long, measure only suspects again (180; 45 for a command)",
              [OPTION_TIMEOUT] = USUAL_HELP,
              [OPTION_OUT] = JUDGE_OUT_HELP},
    .kind = &(const result_kind){.name = "gate",
                                 .draw = verdict_draw,
                                 .measures = true,
                                 .own_file = VERDICTS_FILE,
                                 .adopt = adopt},
    .run = run,
};
