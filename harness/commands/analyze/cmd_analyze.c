/* objbench analyze: what holds a recorded program's memory, and which of its lookups are slow. */
#include "analysis_json.h"
#include "analysis_page.h"
#include "json_file.h"

#include <errno.h>
#include <stdio.h>

extern const cli_command cmd_analyze;

/* What --json printed is enough to draw the report. */
static results_run *adopt_analysis(json_object *root, const char *path, GError **error) {
    (void)path, (void)error;
    if (g_strcmp0(json_member_text(root, "format"), ANALYSIS_FORMAT) != 0)
        return NULL;
    results_run *run = results_run_new();
    results_set_section(run, ANALYSIS_SECTION, json_object_get(root));
    run->complete = true;
    return run;
}

static const result_kind analysis_kind = {.name = "analyze",
                                          .draw = analysis_draw,
                                          .measures = true,
                                          .needs_out = true,
                                          .own_file = ANALYSIS_FILE,
                                          .adopt = adopt_analysis};

static bool print_json(json_object *root, GError **error) {
    g_autofree char *text = json_to_indented_text(root);
    return (fputs(text, stdout) >= 0 && fflush(stdout) == 0) ||
           fail_run(error, "cannot write the output: %s", g_strerror(errno));
}

static bool analyze(measure_request *request, const char *trace, bool as_json, GError **error) {
    cli_options *options = &request->options;
    options->traces = g_strdupv((char *[]){(char *)trace, NULL});
    if (!measure_request_choose_jobs(request, NULL, error) ||
        !measure_request_choose_arms(request, RESULTS_REFERENCE_ARM, error))
        return false;
    g_autoptr(output_folder) out =
        output_folder_open(&analysis_kind, options->out, options->command, error);
    g_autoptr(holdings) program = out != NULL ? holdings_read(trace, error) : NULL;
    if (program == NULL)
        return false;
    g_autoptr(results_run) run = measure_describe(&request->plan);
    g_auto(diagnosis) found = {0};
    if (!diagnose(request, program, run, &found, error))
        return false;
    json_object *root = analysis_to_json(trace, program, &found);
    results_set_section(run, ANALYSIS_SECTION, root);
    if (options->out != NULL)
        analysis_attach_stacks(program, out);
    if (as_json)
        output_folder_keep_quiet(out);
    return (!as_json || print_json(root, error)) && publish_results(out, run, NULL, error);
}

static int run_analyze(int argc, char **argv, GError **error) {
    g_auto(measure_request) request = {0};
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the analysis as JSON", NULL}, {0}};
    bool fine =
        measure_request_read(&cmd_analyze, entries, &argc, &argv, &request, error) &&
        (argc == 2 || fail_input(error, "analyze takes one trace; 'objbench record' makes one")) &&
        analyze(&request, argv[1], as_json, error);
    return fine ? EXIT_FINE : EXIT_BAD_INPUT;
}

const cli_command cmd_analyze = {
    .name = "analyze",
    .order = 65,
    .operands = "TRACE",
    .summary = "Name the lines that hold a recorded program's memory or make slow lookups",
    .examples = "The verdict is growth, fragmentation, retained, fine or unexplained.\n\n"
                "Examples:\n"
                "  objbench record -o app.trace -- python3 app.py\n"
                "  objbench analyze app.trace\n"
                "  objbench analyze app.trace --json --out analysis",
    .takes = {[OPTION_TIMEOUT] = USUAL_HELP,
              [OPTION_OUT] = "Also write a report with a plot, the JSON and folded stacks"},
    .kind = &analysis_kind,
    .run = run_analyze,
};
