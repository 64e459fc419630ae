/* objbench sweep: measures one setting at several values, against its default. */
#include "cli.h"

#include "report.h"
#include "results_json.h"
#include "sweep_report.h"

extern const cli_command cmd_sweep;

typedef struct {
    char *arms, *workloads, *keys, *out, *rounds, *scale;
    GStrv traces, allocators;
    gboolean quick;
} sweep_options;

static void sweep_options_clear(sweep_options *options) {
    char *texts[] = {options->arms, options->workloads, options->keys,
                     options->out,  options->rounds,    options->scale};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(options->traces);
    g_strfreev(options->allocators);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sweep_options, sweep_options_clear)

static gboolean read_plan(const sweep_options *options, measure_plan *plan, GError **error) {
    *plan = measure_defaults(options->quick);
    /* A sweep is about small gaps between few workloads, so large ones get the rounds too. */
    plan->own_rounds = plan->shared_rounds;
    return cli_parse_count("--rounds", options->rounds, 1, 1000, &plan->shared_rounds, error) &&
           cli_parse_count("--rounds", options->rounds, 1, 1000, &plan->own_rounds, error) &&
           cli_parse_number("--scale", options->scale, 0.001, 100, &plan->options.scale, error);
}

static gboolean write_outcome(const sweep_outcome *outcome, results_run *run, const char *folder,
                              GError **error) {
    results_set_section(run, "sweep", sweep_to_json(outcome));
    g_autofree char *results = g_build_filename(folder, "results.json", NULL);
    if (!results_write(run, results, error))
        return FALSE;
    g_autoptr(document) doc = sweep_to_document(outcome);
    document_print(doc);
    if (!document_write(doc, folder, error))
        return FALSE;
    g_autofree char *page = g_build_filename(folder, "report.html", NULL);
    g_print("\nReport: %s\n", page);
    return TRUE;
}

/* Whatever was measured is written, also after a failure or Ctrl-C. */
static gboolean measure_sweep(const sweep *self, const measure_plan *plan, const char *out,
                              GError **error) {
    g_autoptr(results_run) run = measure_describe(plan);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) sizings = NULL;
    if (measure_run(plan, run, &failure) && self->is_capacity)
        sizings = capacity_search(self, plan, run, &failure);
    if (failure != NULL && self->is_capacity)
        results_add_warning(run, "The best capacities were not found: %s.", failure->message);
    sweep_outcome outcome = {self, run, sizings};
    g_autofree char *folder = cli_folder_for_outcome(out, failure == NULL);
    if (run->rows->len > 0 && !write_outcome(&outcome, run, folder, error))
        return FALSE;
    if (failure == NULL)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean sweep_setting(const sweep_options *options, const char *request, GError **error) {
    measure_plan plan;
    if (!read_plan(options, &plan, error))
        return FALSE;
    g_autoptr(installation) install = installation_open(NULL, error);
    if (install == NULL)
        return FALSE;
    g_autoptr(sweep) self =
        sweep_new(install, request, options->arms, (const char *const *)options->allocators, error);
    if (self == NULL)
        return FALSE;
    gboolean chosen = options->workloads || options->keys || options->traces;
    g_autoptr(GPtrArray) jobs =
        jobs_select(install, chosen ? options->workloads : sweep_default_workloads(self),
                    options->keys, (const char *const *)options->traces, error);
    if (jobs == NULL)
        return FALSE;
    plan.arms = self->arms;
    plan.jobs = jobs;
    g_autofree char *folder = cli_output_folder(options->out, error);
    return folder != NULL && measure_sweep(self, &plan, folder, error);
}

static int run_sweep(int argc, char **argv, GError **error) {
    g_auto(sweep_options) options = {0};
    const GOptionArg text = G_OPTION_ARG_FILENAME, texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        {"arms", 0, 0, text, &options.arms, "Arms to vary (default: the one with the setting)",
         "A,B"},
        {"workloads", 0, 0, text, &options.workloads,
         "Workloads (default: the bundled traces; heap/* too for an allocator's setting)", "GLOBS"},
        {"trace", 0, 0, texts, &options.traces, "Replay this recording; may be repeated", "FILE"},
        {"keys", 0, 0, text, &options.keys, "Run the keys workloads on this file", "FILE"},
        {"allocator", 0, 0, texts, &options.allocators, "Make an arm NAME, to use in --arms",
         "NAME=LIB.so"},
        {"quick", 0, 0, G_OPTION_ARG_NONE, &options.quick,
         "Fewer rounds and a twentieth of the sizes", NULL},
        {"rounds", 0, 0, text, &options.rounds, "Timed rounds of every value", "N"},
        {"scale", 0, 0, text, &options.scale, "Multiply the sizes of the large workloads", "X"},
        {"out", 0, 0, text, &options.out, "Output folder (default: a new one under results/)",
         "DIR"},
        {0},
    };
    gboolean fine =
        cli_parse(&cmd_sweep, entries, &argc, &argv, error) &&
        (argc == 2 || fail_input(error, "sweep takes one setting, such as freelist.int=0,100,400; "
                                        "'objbench list --settings' shows them")) &&
        sweep_setting(&options, argv[1], error);
    return fine ? EXIT_FINE : EXIT_BAD_INPUT;
}

const cli_command cmd_sweep = {
    .name = "sweep",
    .order = 90,
    .operands = "SETTING[=V1,V2,...]",
    .summary = "Vary one setting and compare time, memory and freelist hits with its default",
    .examples = "Without values, a range that suits the setting is tried. The setting 'freelist'\n"
                "stands for the capacities of all freelists at once.\n\n"
                "Examples:\n"
                "  objbench sweep freelist --trace app.trace --out lists\n"
                "  objbench sweep freelist.int=0,100,1000 --arms pymalloc,glibc\n"
                "  objbench sweep hash_cache --keys my.keys\n"
                "  objbench sweep dirty_decay_ms --workloads 'heap/*'",
    .run = run_sweep,
};
