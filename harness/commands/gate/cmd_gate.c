/* objbench gate: checks exact counts against a baseline, or measures two sides and judges them. */
#include "child.h"
#include "gate_baseline.h"
#include "gate_session.h"
#include "inputs.h"
#include "judge_request.h"
#include "output_file.h"
#include "results_json.h"
#include "verdict_report.h"

extern const cli_command cmd_gate;

#define BASELINE_SCALE 0.1
#define SIDES_SCALE 0.25
#define SIDES_ROUNDS 8
#define SIDES_BUDGET_S 180
#define SIDES_MIN_TIME_MS 2

typedef struct {
    judge_request judge;
    char *baseline, *keys, *scale, *rounds, *budget;
    GStrv traces;
    gboolean update, quick;
} gate_request;

static void gate_request_clear(gate_request *request) {
    judge_request_clear(&request->judge);
    char *texts[] = {request->baseline, request->keys, request->scale, request->rounds,
                     request->budget};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(request->traces);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gate_request, gate_request_clear)

static int check_baseline(const judge_request *judge, const baseline_request *request,
                          GError **error) {
    if (!g_file_test(request->path, G_FILE_TEST_EXISTS))
        return fail_input(error, "there is no baseline '%s'; --update writes one", request->path);
    g_autoptr(baseline) stored = baseline_read(request->path, error);
    if (stored == NULL || (judge->out != NULL && !output_make_folder(judge->out, error)))
        return EXIT_BAD_INPUT;
    g_autoptr(results_run) counts = gate_baseline_count(stored, request, error);
    if (counts == NULL)
        return EXIT_RUN_FAILED;
    compare_options options = judge_request_options(judge);
    options.exact = true;
    g_autoptr(comparison) verdicts = compare_runs(stored->counts, counts, &options);
    verdict_report report = {verdicts, "objbench gate", request->path, "this build"};
    return verdict_publish(&report, judge->out, error) ? comparison_status(verdicts)
                                                       : EXIT_BAD_INPUT;
}

static int run_baseline(const gate_request *request, GError **error) {
    if (request->keys != NULL || request->traces != NULL || request->scale != NULL ||
        request->rounds != NULL || request->budget != NULL || request->quick)
        return fail_input(error, "--keys, --trace, --scale, --rounds, --budget and --quick are for "
                                 "two sides, not for --baseline");
    baseline_request wanted = {request->baseline, request->judge.workloads, request->judge.arms,
                               BASELINE_SCALE};
    if (!request->update)
        return check_baseline(&request->judge, &wanted, error);
    g_autofree char *folder = g_path_get_dirname(request->baseline);
    return output_make_folder(folder, error) && gate_baseline_update(&wanted, error)
               ? EXIT_FINE
               : EXIT_RUN_FAILED;
}

static bool read_plan(const gate_request *request, gate_session *session, pass_options *options,
                      GError **error) {
    *session = (gate_session){
        .rounds = request->quick ? SIDES_ROUNDS / 2 : SIDES_ROUNDS,
        .budget_s = request->quick ? SIDES_BUDGET_S / 3 : SIDES_BUDGET_S,
        .judging = {.thresholds = request->judge.thresholds, .strict = request->judge.strict}};
    *options = pass_defaults();
    options->scale = request->quick ? BASELINE_SCALE : SIDES_SCALE;
    options->min_time_ms = SIDES_MIN_TIME_MS;
    return cli_parse_number("--scale", request->scale, 0.001, 100, &options->scale, error) &&
           cli_parse_count("--rounds", request->rounds, GATE_FEWEST_SAMPLES, 1000, &session->rounds,
                           error) &&
           cli_parse_number("--budget", request->budget, 0, 1e6, &session->budget_s, error);
}

static bool save_samples(const gate_samples *samples, const char *folder, GError **error) {
    const char *const names[SIDE_COUNT] = {"old.json", "new.json", "control.json"};
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        g_autofree char *path = g_build_filename(folder, names[side], NULL);
        if (!results_write(samples->runs[side], path, error))
            return false;
    }
    return true;
}

static int run_sides(const gate_request *request, const char *old, const char *new,
                     GError **error) {
    gate_session session;
    pass_options options;
    const char *const *traces = (const char *const *)request->traces;
    /* A mistyped file should not wait for two builds. */
    if (!read_plan(request, &session, &options, error) ||
        !inputs_check(request->keys, traces, error))
        return EXIT_BAD_INPUT;
    interrupts_catch();
    g_autoptr(gate_sides) sides = gate_sides_identify(old, new, request->judge.arms, error);
    g_autofree char *out = sides != NULL ? cli_output_folder(request->judge.out, error) : NULL;
    if (out == NULL || !gate_sides_prepare(sides, error))
        return EXIT_BAD_INPUT;
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) jobs =
        gate_sides_jobs(sides, request->judge.workloads, request->keys, traces, owners, error);
    if (jobs == NULL)
        return EXIT_BAD_INPUT;

    g_autoptr(gate_samples) samples = gate_samples_new(sides, jobs, &options);
    g_autoptr(comparison) verdicts = gate_session_run(&session, samples, jobs, error);
    verdict_report report = {verdicts, "objbench gate", old, new};
    if (verdicts == NULL || !save_samples(samples, out, error) ||
        !verdict_publish(&report, out, error))
        return EXIT_RUN_FAILED;
    return comparison_status(verdicts);
}

static int run(int argc, char **argv, GError **error) {
    g_auto(gate_request) request = {0};
    const GOptionEntry own[] = {
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &request.baseline,
         "Check this build's exact counts against a file", "FILE"},
        {"update", 0, 0, G_OPTION_ARG_NONE, &request.update, "Rewrite the baseline instead", NULL},
        {"keys", 0, 0, G_OPTION_ARG_FILENAME, &request.keys, "Measure on this keys file", "FILE"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.traces,
         "Measure on this trace; may repeat", "FILE"},
        {"scale", 0, 0, G_OPTION_ARG_FILENAME, &request.scale,
         "Multiply the sizes of large workloads (" G_STRINGIFY(SIDES_SCALE) ")", "X"},
        {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &request.rounds,
         "Timed rounds before any is measured again (" G_STRINGIFY(SIDES_ROUNDS) ")", "N"},
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &request.budget,
         "After this long, measure only suspects again (" G_STRINGIFY(SIDES_BUDGET_S) ")",
         "SECONDS"},
        {"quick", 0, 0, G_OPTION_ARG_NONE, &request.quick,
         "Smaller sizes, fewer rounds, less budget", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!judge_request_parse(&cmd_gate, own, &argc, &argv, &request.judge, error))
        return EXIT_BAD_INPUT;
    if (request.baseline != NULL && argc == 1)
        return run_baseline(&request, error);
    if (request.baseline == NULL && !request.update && argc == 3)
        return run_sides(&request, argv[1], argv[2], error);
    return fail_input(error, "gate takes either two sides, OLD NEW, or --baseline FILE [--update]");
}

const cli_command cmd_gate = {
    .name = "gate",
    .order = 50,
    .operands = "[OLD NEW]",
    .summary = "Fail if a change costs time, instructions, memory or calls\n\n"
               "A side is a git ref, a build, install or source folder, or an allocator's .so.",
    .examples = "  objbench gate --baseline results/baseline.json\n"
                "  objbench gate main HEAD\n"
                "  objbench gate HEAD build --workloads 'set/*' --threshold 'time:set/*=15'\n"
                "  objbench gate ./libmine-1.so ./libmine-2.so --arms malloc-nofreelist\n",
    .run = run,
};
