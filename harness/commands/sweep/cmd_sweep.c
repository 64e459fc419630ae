/* objbench sweep: measures one setting at several values, against its default. */
#include "capacity_search.h"
#include "measure_request.h"
#include "sweep_page.h"
#include "trace_summary.h"

#define USUAL_WORKLOADS "heap,trace,program"

extern const cli_command cmd_sweep;

static const result_kind sweep_kind = {.name = "sweep", .draw = sweep_draw, .measures = true};

/* Whatever was measured is written, also after a failure or Ctrl-C. */
static bool measure_sweep(const sweep *self, const measure_plan *plan, output_folder *out,
                          GError **error) {
    g_autoptr(results_run) run = measure_describe(plan);
    if (!trace_summaries_add(plan->jobs, run, error))
        return false;
    g_autoptr(GError) failure = NULL;
    g_auto(sweep_outcome) outcome = {.setting = self->setting,
                                     .values = g_ptr_array_ref(self->values),
                                     .bases = g_ptr_array_new()};
    for (guint i = 0; i < sweep_base_count(self); i++)
        g_ptr_array_add(outcome.bases, sweep_base(self, i)->name);
    if (measure_run(plan, run, &failure) && self->is_capacity)
        outcome.sizings = capacity_search(self, plan, run, &failure);
    if (failure != NULL && self->is_capacity)
        results_add_warning(run, "The best capacities were not found: %s.", failure->message);
    results_set_section(run, "sweep", sweep_outcome_to_json(&outcome));
    return publish_results(out, run, failure, error);
}

static bool try_jobs(measure_request *request, const sweep *self, const char *usual,
                     GError **error) {
    g_clear_pointer(&request->jobs, g_ptr_array_unref);
    if (!measure_request_choose_jobs(request, usual, error))
        return false;
    sweep_keep_jobs(self, request->jobs);
    return true;
}

/* An interpreter replays no trace, so a setting's own workloads may leave it none. */
static bool choose_jobs(measure_request *request, const sweep *self, GError **error) {
    const char *own = sweep_own_workloads(self);
    if (own != NULL && !try_jobs(request, self, own, error))
        return false;
    if ((own == NULL || request->jobs->len == 0) &&
        !try_jobs(request, self, USUAL_WORKLOADS, error))
        return false;
    return request->jobs->len > 0 ||
           fail_input(
               error, "%s cannot be varied on these workloads%s", self->setting,
               request->options.programs != NULL
                   ? ": a stock CPython has no switch for it. Record the program, and give --trace"
                   : "");
}

static bool sweep_setting(measure_request *request, const char *setting, GError **error) {
    const cli_options *options = &request->options;
    const installation *install = measure_request_install(request, error);
    if (install == NULL)
        return false;
    g_autoptr(sweep) self = sweep_new(install, setting, options->arms, &request->extras, error);
    if (self == NULL || !choose_jobs(request, self, error))
        return false;
    measure_plan plan = request->plan;
    plan.arms = self->arms;
    /* A sweep is about small gaps between few workloads, so large ones get the rounds too. */
    plan.own_rounds = plan.shared_rounds;
    plan.shortens_long_programs = !plan.rounds_named;
    g_autoptr(output_folder) out =
        output_folder_open(&sweep_kind, options->out, options->command, error);
    return out != NULL && measure_sweep(self, &plan, out, error);
}

static int run_sweep(int argc, char **argv, GError **error) {
    g_auto(measure_request) request = {0};
    g_autofree char *timing = NULL;
    const GOptionEntry entries[] = {{"timing", 0, 0, G_OPTION_ARG_FILENAME, &timing,
                                     "turns (the default), or plain: one process after another",
                                     "METHOD"},
                                    {0}};
    bool fine =
        measure_request_read(&cmd_sweep, entries, &argc, &argv, &request, error) &&
        timing_parse(timing, &request.plan.timing, error) &&
        (argc == 2 || fail_input(error, "sweep takes one setting, such as freelist.int=0,100,400; "
                                        "'objbench list --settings' shows them")) &&
        sweep_setting(&request, argv[1], error);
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
                "  objbench sweep gc.threshold --program app.py\n"
                "  objbench sweep hash_cache --keys my.keys\n"
                "  objbench sweep dirty_decay_ms --workloads 'heap/*'",
    .takes = {[OPTION_ARMS] = "Arms to vary (default: the one with the setting)",
              [OPTION_WORKLOADS] = "Workloads (default: those that the setting bears on)",
              [OPTION_KEYS] = USUAL_HELP,
              [OPTION_TRACE] = USUAL_HELP,
              [OPTION_PROGRAM] = USUAL_HELP,
              [OPTION_ALLOCATOR] = "Make an arm NAME, to use in --arms",
              [OPTION_PYTHON] = "Make an arm NAME, which is varied if there is no --arms",
              [OPTION_HASH] = USUAL_HELP,
              [OPTION_QUICK] = USUAL_HELP,
              [OPTION_ROUNDS] = "Timed rounds of every value",
              [OPTION_SCALE] = USUAL_HELP,
              [OPTION_TIMEOUT] = USUAL_HELP,
              [OPTION_OUT] = USUAL_HELP},
    .kind = &sweep_kind,
    .run = run_sweep,
};
