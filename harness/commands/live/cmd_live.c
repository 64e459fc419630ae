/* objbench live: runs the real program under each arm, and says what to deploy. */
#include "cli.h"
#include "jobs.h"
#include "live_replay.h"
#include "live_report.h"
#include "live_rows.h"
#include "measure.h"
#include "seconds.h"
#include "secrets.h"

#include <math.h>
#include <signal.h>

extern const cli_command cmd_live;

enum { DEFAULT_ROUNDS = 7, INTERLEAVED_ROUNDS = 5, DEFAULT_GRACE_S = 10 };

typedef struct live_request {
    cli_options options;
    guint exit_status;
    gboolean unpaced, interleave;
    GStrv ready, load;
    program_service service;
    bool is_server;
    const char *const *program;
} live_request;

static void live_request_clear(live_request *request) {
    cli_options_clear(&request->options);
    g_strfreev(request->ready);
    g_strfreev(request->load);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(live_request, live_request_clear)

static bool parse_signal(const char *text, int *number, GError **error) {
    if (text == NULL)
        return true;
    const char *name = text + (g_ascii_strncasecmp(text, "SIG", 3) == 0 ? 3 : 0);
    for (*number = 1; *number < SIGRTMIN; ++*number) {
        g_autofree char *digits = g_strdup_printf("%d", *number);
        const char *known = sigabbrev_np(*number);
        if (known != NULL && (g_ascii_strcasecmp(name, known) == 0 || g_str_equal(text, digits)))
            return true;
    }
    return fail_input(error, "--stop-signal: '%s' is no signal; name one such as TERM or INT",
                      text);
}

static bool parse_command(const char *option, const char *text, GStrv *words, GError **error) {
    if (text == NULL)
        return true;
    if ((*words = program_words(option, text, error)) == NULL)
        return false;
    g_autofree char *path = g_find_program_in_path(**words);
    return path != NULL || fail_input(error, "%s: there is no executable '%s'", option, **words);
}

static bool check_combination(const live_request *request, bool has_server_option, GError **error) {
    const cli_options *options = &request->options;
    if (request->unpaced && options->traces == NULL)
        return fail_input(error, "--unpaced needs --trace");
    if (options->traces != NULL && options->traces[1] != NULL)
        return fail_input(error, "live takes one --trace");
    if (has_server_option && !request->is_server)
        return fail_input(error, "--ready, --stop-signal and --grace are for a server, which "
                                 "needs --load or --duration");
    if (request->is_server && request->interleave)
        return fail_input(error,
                          "--interleave runs copies at once, which a server under load cannot");
    if (request->is_server && options->traces != NULL)
        return fail_input(error, "--trace is for a program that ends by itself");
    return *request->program != NULL ||
           fail_input(error, "live needs a command, as in: objbench live -- python3 app.py");
}

static bool parse(int argc, char **argv, live_request *request, GError **error) {
    g_autofree char *exit_status = NULL, *ready = NULL, *load = NULL, *duration = NULL;
    g_autofree char *stop_signal = NULL, *grace = NULL;
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"interleave", 0, 0, G_OPTION_ARG_NONE, &request->interleave,
         "Sharper CPU times, from copies of the program that run at once, in turns", NULL},
        {"ready", 0, 0, text, &ready, "For a server: run this until it succeeds", "CMD"},
        {"load", 0, 0, text, &load, "For a server: the work to give it", "CMD"},
        {"duration", 0, 0, text, &duration, "For a server: run it at least this long once ready",
         "SECONDS"},
        {"stop-signal", 0, 0, text, &stop_signal, "What ends a server (default: TERM)", "NAME"},
        {"grace", 0, 0, text, &grace, "How long it has to end before it is killed (default: 10)",
         "SECONDS"},
        {"unpaced", 0, 0, G_OPTION_ARG_NONE, &request->unpaced,
         "Predict memory at full speed, not at the program's own pace", NULL},
        {"exit-status", 0, 0, text, &exit_status,
         "What a good run exits with; 128+N for signal N (default: 0)", "N"},
        {0}};
    program_service *service = &request->service;
    *service = (program_service){.stop_signal = SIGTERM, .grace_s = DEFAULT_GRACE_S};
    if (!cli_read_options(&cmd_live, entries, &argc, &argv, &request->options, error) ||
        !cli_parse_count("--exit-status", exit_status, 0, 255, &request->exit_status, error) ||
        !cli_parse_number("--duration", duration, 0.001, 1e6, &service->duration_s, error) ||
        !cli_parse_number("--grace", grace, 0.001, 1e6, &service->grace_s, error) ||
        !parse_signal(stop_signal, &service->stop_signal, error) ||
        !parse_command("--ready", ready, &request->ready, error) ||
        !parse_command("--load", load, &request->load, error))
        return false;
    service->ready = (const char *const *)request->ready;
    service->load = (const char *const *)request->load;
    request->is_server = load != NULL || duration != NULL;
    request->program = (const char *const *)argv + 1;
    return check_combination(request, ready != NULL || stop_signal != NULL || grace != NULL, error);
}

static bool draw(const results_run *run, publication *into, GError **error) {
    if (run->arms->len == 0)
        return fail_input(error, "these results of objbench live have no arms");
    into->page = live_document(run, false);
    into->brief = live_document(run, true);
    publication_add_json(into, "live.json", live_to_json(run));
    return true;
}

static const result_kind live_kind = {.name = "live", .draw = draw, .measures = true};

static void set_command(results_run *run, const char *key, const char *const *words) {
    g_autofree char *line = words != NULL ? secrets_command(words) : NULL;
    results_set_context(run, key, line);
}

static results_run *describe(const live_request *request, const installation *install) {
    results_run *run = results_run_new();
    measure_describe_machine(install, run);
    set_command(run, "program", request->program);
    set_command(run, "ready", request->service.ready);
    set_command(run, "load", request->service.load);
    g_autofree char *duration = g_strdup_printf("%g s", request->service.duration_s);
    results_set_context(run, "duration", request->service.duration_s > 0 ? duration : NULL);
    if (request->is_server)
        results_set_context(run, "stop_signal", sigabbrev_np(request->service.stop_signal));
    return run;
}

static bool measure_and_publish(const live_request *request, const live_plan *plan,
                                const GPtrArray *jobs, GError **error) {
    g_autoptr(output_folder) out =
        output_folder_open(&live_kind, request->options.out, request->options.command, error);
    if (out == NULL)
        return false;
    g_autoptr(results_run) run = describe(request, plan->site->install);
    g_autoptr(GError) failure = NULL, unreplayed = NULL;
    (void)live_measure(plan, run, out, &failure);
    if (run->complete && jobs != NULL)
        run->complete = live_replay(plan, jobs, !request->unpaced, run, &unreplayed);
    const GError *cause = unreplayed != NULL ? unreplayed : failure;
    if (!run->complete && cause != NULL)
        results_add_warning(run, "This run is incomplete: %s", cause->message);
    return publish_results(out, run, cause, error);
}

static bool carry_out(const live_request *request, const installation *install, GError **error) {
    const cli_options *options = &request->options;
    double started_s = seconds_now();
    g_autoptr(GPtrArray) jobs = NULL;
    if (options->traces != NULL &&
        (jobs = jobs_select(install, NULL, NULL, (const char *const *)options->traces, error)) ==
            NULL)
        return false;
    g_auto(live_program)
        program = {.command = {.argv = request->program,
                               .timeout_s = isnan(options->timeout_s) ? 0 : options->timeout_s,
                               .good_status = (int)request->exit_status},
                   .service = request->is_server ? &request->service : NULL,
                   .libexec = install->libexec,
                   .is_predicted = jobs != NULL};
    if (!live_program_open(&program, error))
        return false;
    const arm_extras extras = {.allocators = (const char *const *)options->allocators};
    g_autofree char *witness_file = g_build_filename(program.scratch, "preloads", NULL);
    g_auto(deployment_site) site = {0};
    if (!deployment_site_read(&site, install, &extras, witness_file, error))
        return false;
    g_autoptr(GPtrArray) arms = live_arms_read(&site, options->arms, error);
    guint usual_rounds = request->interleave ? INTERLEAVED_ROUNDS : DEFAULT_ROUNDS;
    live_plan plan = {.site = &site,
                      .arms = arms,
                      .adds_usual_arms = options->arms == NULL,
                      .program = &program,
                      .rounds = options->rounds > 0 ? options->rounds : usual_rounds,
                      .rounds_named = options->rounds > 0,
                      .deadline_s =
                          options->budget_s > 0 ? started_s + options->budget_s : INFINITY,
                      .interleaves = request->interleave};
    return arms != NULL && measure_and_publish(request, &plan, jobs, error);
}

static int run(int argc, char **argv, GError **error) {
    g_auto(live_request) request = {0};
    if (!parse(argc, argv, &request, error) || !witness_check_preloadable(*request.program, error))
        return EXIT_BAD_INPUT;
    interrupts_catch();
    g_autoptr(installation) install = installation_open(NULL, error);
    return install != NULL && carry_out(&request, install, error) ? EXIT_FINE : EXIT_RUN_FAILED;
}

const cli_command cmd_live = {
    .name = "live",
    .order = 70,
    .operands = "-- COMMAND...",
    .summary = "Try allocators and collector settings on a real program, and say what to deploy",
    .examples =
        "The program runs many times, side effects and all. Every run gets the same\n"
        "standard input, and the output of the first is saved. A CMD is split into\n"
        "words, and run without a shell.\n\n"
        "  objbench live -- python3 app.py input.csv\n"
        "  objbench live --ready 'curl -sf localhost:8000' --load ./load.sh -- gunicorn app:app\n"
        "  objbench live --interleave --arms mimalloc,jemalloc -- ./solver puzzle.txt\n"
        "  objbench live --arms pymalloc:gc.threshold=20000:gc.freeze=exit -- venv/bin/python -m app\n"
        "  objbench live --trace app.trace --out app-live -- python3 app.py\n",
    .takes = {[OPTION_ARMS] =
                  "Arms to set against the default (default: those that can matter, screened)",
              [OPTION_TRACE] =
                  "Show what this recording of the program predicts, beside the real figures",
              [OPTION_ALLOCATOR] = USUAL_HELP,
              [OPTION_ROUNDS] =
                  "Timed runs under each arm (default: up to 7, or 5 with --interleave)",
              [OPTION_BUDGET] = "Start no run that would end later than this (default: no limit)",
              [OPTION_TIMEOUT] =
                  "Fail a run that takes longer (default: no limit, but 60 to get ready)",
              [OPTION_OUT] = USUAL_HELP},
    .kind = &live_kind,
    .run = run,
};
