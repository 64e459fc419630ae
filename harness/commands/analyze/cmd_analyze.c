/* objbench analyze: what holds a recorded program's memory, and which of its lookups are slow. */
#include "analysis_json.h"
#include "analysis_page.h"
#include "json_file.h"
#include "measure_request.h"
#include "trace_family.h"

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

static bool analyze(measure_request *request, char **traces, int count, bool as_json,
                    GError **error) {
    cli_options *options = &request->options;
    unsigned strangers = 0;
    options->traces =
        count == 1 ? trace_family_find(traces[0], &strangers) : g_new0(char *, count + 1);
    for (int i = 0; count > 1 && i < count; i++)
        options->traces[i] = g_strdup(traces[i]);
    if (!measure_request_choose_jobs(request, NULL, error) ||
        !measure_request_choose_arms(request, RESULTS_REFERENCE_ARM, error))
        return false;
    g_autoptr(output_folder) out =
        output_folder_open(&analysis_kind, options->out, options->command, error);
    if (out == NULL)
        return false;
    g_autoptr(results_run) run = measure_describe(&request->plan);
    if (strangers > 0)
        results_add_warning(
            run,
            "Left out: %u numbered %s beside this one, from another recording or too old to say. To cover them, name every trace.",
            strangers, strangers == 1 ? "trace" : "traces");
    g_auto(analysis) found;
    if (!analysis_make(&found, &request->plan, run, error))
        return false;
    json_object *root = analysis_to_json(&found);
    results_set_section(run, ANALYSIS_SECTION, root);
    if (options->out != NULL && json_length(json_member(root, "sites", json_type_array)) > 0)
        analysis_attach_stacks(&found.holders, out);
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
        (argc >= 2 ||
         fail_input(error, "analyze takes one trace or more; 'objbench record' makes one")) &&
        analyze(&request, argv + 1, argc - 1, as_json, error);
    return fine ? EXIT_FINE : EXIT_BAD_INPUT;
}

const cli_command cmd_analyze = {
    .name = "analyze",
    .order = 65,
    .operands = "TRACE...",
    .summary = "Name the lines that hold a recorded program's memory or make slow lookups",
    .examples = "The verdict is growth, cycles, fragmentation, retained, fine or unexplained.\n"
                "The first trace of record --follow stands for all of that recording's.\n\n"
                "Examples:\n"
                "  objbench record -o app.trace -- python3 app.py\n"
                "  objbench analyze app.trace\n"
                "  objbench analyze app.trace --json --out analysis",
    .takes = {[OPTION_TIMEOUT] = USUAL_HELP,
              [OPTION_OUT] = "Also write a report with a plot, the JSON and folded stacks"},
    .kind = &analysis_kind,
    .run = run_analyze,
};
