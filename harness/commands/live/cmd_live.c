/* objbench live: runs the real program under each arm, and says what to deploy. */
#include "child.h"
#include "cli.h"
#include "jobs.h"
#include "json_file.h"
#include "live_replay.h"
#include "live_report.h"
#include "live_rows.h"
#include "results_json.h"
#include "shell_text.h"

#include <stdio.h>

extern const cli_command cmd_live;

enum { DEFAULT_ROUNDS = 7, MAX_ROUNDS = 1000, MAX_ARMS = 64 };

typedef struct live_request {
    char *arms, *trace, *out;
    GStrv allocators;
    guint rounds, exit_status;
    double timeout_s;
    gboolean unpaced;
    /* Ours as typed, and the program's words within it. */
    char *command;
    const char *const *program;
} live_request;

static void live_request_clear(live_request *request) {
    g_free(request->arms);
    g_free(request->trace);
    g_free(request->out);
    g_strfreev(request->allocators);
    g_free(request->command);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(live_request, live_request_clear)

static gboolean parse(int argc, char **argv, live_request *request, GError **error) {
    g_autofree char *words = shell_command((const char *const *)argv);
    *request =
        (live_request){.command = g_strconcat("objbench ", words, NULL), .rounds = DEFAULT_ROUNDS};
    g_autofree char *rounds = NULL, *exit_status = NULL, *timeout = NULL;
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"arms", 0, 0, text, &request->arms,
         "Arms to set against pymalloc (default: every allocator, alone and beneath it)", "A,B"},
        {"allocator", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->allocators,
         "Also try this malloc replacement; may be repeated", "NAME=LIB.so"},
        {"rounds", 0, 0, text, &rounds, "Timed runs under each arm (default: 7)", "N"},
        {"trace", 0, 0, text, &request->trace,
         "Show what this recording of the program predicts, beside the real figures", "FILE"},
        {"unpaced", 0, 0, G_OPTION_ARG_NONE, &request->unpaced,
         "Predict memory at full speed, not at the program's own pace", NULL},
        {"exit-status", 0, 0, text, &exit_status,
         "What a good run of the program exits with (default: 0)", "N"},
        {"timeout", 0, 0, text, &timeout, "Fail a run that takes longer (default: no limit)",
         "SECONDS"},
        {"out", 0, 0, text, &request->out, "Output folder (default: a new one under results/)",
         "DIR"},
        {0}};
    if (!cli_parse(&cmd_live, entries, &argc, &argv, error) ||
        !cli_parse_count("--rounds", rounds, 1, MAX_ROUNDS, &request->rounds, error) ||
        !cli_parse_count("--exit-status", exit_status, 0, 255, &request->exit_status, error) ||
        !cli_parse_number("--timeout", timeout, 0, 1e6, &request->timeout_s, error))
        return FALSE;
    request->program = (const char *const *)argv + 1;
    if (request->unpaced && request->trace == NULL)
        return fail_input(error, "--unpaced needs --trace");
    return argc > 1 ||
           fail_input(error, "live needs a command, as in: objbench live -- python3.14 app.py");
}

static GPtrArray *real_equivalents(const GPtrArray *bases, GError **error) {
    if (bases->len > MAX_ARMS) {
        (void)fail_input(error, "live takes at most %d arms, not %u", MAX_ARMS, bases->len);
        return NULL;
    }
    g_autoptr(GPtrArray) arms = g_ptr_array_new_with_free_func((GDestroyNotify)live_arm_free);
    for (guint i = 0; i < bases->len; i++) {
        live_arm *real = live_arm_new(bases->pdata[i], error);
        if (real == NULL)
            return NULL;
        g_ptr_array_add(arms, real);
    }
    return g_steal_pointer(&arms);
}

static gboolean check_every_arm_ran(const results_run *run, GError **error) {
    guint failed = 0;
    for (guint i = 0; i < run->arms->len; i++)
        failed += live_failure(run, results_arm_at(run, i)->name) != NULL;
    return failed == 0 || fail_run(error, "%u of %u arms failed", failed, run->arms->len);
}

static gboolean publish(const live_plan *plan, const results_run *run, const char *folder,
                        GError **error) {
    g_autofree char *samples = g_build_filename(folder, "results.json", NULL);
    g_autofree char *findings = g_build_filename(folder, "live.json", NULL);
    g_autoptr(json_object) root = live_to_json(run, plan->arms);
    g_autoptr(document) whole = live_document(run, plan->arms, false);
    g_autoptr(document) brief = live_document(run, plan->arms, true);
    if (!results_write(run, samples, error) || !json_file_write(root, findings, error) ||
        !live_program_save_output(plan->program, folder, error) ||
        !document_write(whole, folder, error))
        return FALSE;
    fprintf(stderr, "objbench: wrote %s/report.html\n", folder);
    document_print(brief);
    return TRUE;
}

static gboolean measure(const live_request *request, const live_plan *plan, const GPtrArray *jobs,
                        results_run *run, GError **error) {
    fprintf(stderr,
            "objbench: warning: the program will run %u times, and whatever it writes, sends or "
            "deletes, it will each time; Ctrl-C stops and keeps the finished runs\n",
            live_run_count(plan, run));
    return live_measure(plan, run, error) &&
           (jobs == NULL || live_replay(plan, jobs, (const char *const *)request->allocators,
                                        !request->unpaced, run, error));
}

static gboolean run_plan(const live_request *request, const live_plan *plan, const GPtrArray *jobs,
                         GError **error) {
    g_autoptr(results_run) run = live_describe(plan);
    g_autofree char *program = shell_command(request->program);
    results_set_context(run, "program", program);
    results_set_context(run, "command", request->command);
    if (!live_prove(plan, run, error))
        return FALSE;
    g_autofree char *out = cli_output_folder(request->out, error);
    if (out == NULL)
        return FALSE;

    g_autoptr(GError) failure = NULL;
    run->complete = measure(request, plan, jobs, run, &failure);
    if (failure != NULL)
        results_add_warning(run, "This run is incomplete: %s", failure->message);
    else
        check_every_arm_ran(run, &failure);
    if (run->rows->len > 0) {
        g_autofree char *folder = cli_folder_for_outcome(out, failure == NULL);
        if (!publish(plan, run, folder, error))
            return FALSE;
    }
    if (failure == NULL)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static int run(int argc, char **argv, GError **error) {
    g_auto(live_request) request = {0};
    if (!parse(argc, argv, &request, error))
        return EXIT_BAD_INPUT;
    interrupts_catch();
    g_autoptr(installation) install = installation_open(NULL, error);
    if (install == NULL)
        return EXIT_BAD_INPUT;
    const char *traces[] = {request.trace, NULL};
    g_autoptr(GPtrArray) jobs = NULL;
    if (request.trace != NULL && (jobs = jobs_select(install, NULL, NULL, traces, error)) == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(GPtrArray) bases =
        live_arms_choose(install, request.arms, (const char *const *)request.allocators, error);
    g_autoptr(GPtrArray) arms = bases != NULL ? real_equivalents(bases, error) : NULL;
    if (arms == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(live_program) program = live_program_new(request.program, request.timeout_s, error);
    live_plan plan = {.arms = arms,
                      .program = program,
                      .rounds = request.rounds,
                      .exit_status = (int)request.exit_status,
                      .counts_calls = jobs != NULL};
    return program != NULL && run_plan(&request, &plan, jobs, error) ? EXIT_FINE : EXIT_RUN_FAILED;
}

const cli_command cmd_live = {
    .name = "live",
    .order = 70,
    .operands = "-- PYTHON ARGS...",
    .summary = "Run a real Python program under each allocator, and say which to deploy",
    .examples =
        "The program runs many times, side effects and all. Every run gets the same\n"
        "standard input, and the output of the first is saved.\n\n"
        "  objbench live -- python3.14 app.py input.csv\n"
        "  objbench live --arms mimalloc,pymalloc:beneath=jemalloc -- venv/bin/python -m app\n"
        "  objbench live --arms jemalloc:dirty_decay_ms=0 --rounds 15 -- python3.14 app.py\n"
        "  objbench live --trace app.trace --out app-live -- python3.14 app.py\n",
    .run = run,
};
