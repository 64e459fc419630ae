/* objbench run: checks everything, measures, and writes the report. */
#include "input_identity.h"
#include "report.h"
#include "run_sections.h"
#include "shell_text.h"

#include <stdio.h>

extern const cli_command cmd_run;

static bool draw(const results_run *run, publication *into, GError **error) {
    (void)error;
    into->page = report_document(run);
    into->brief = report_brief(run);
    publication_add_text(into, "summary.csv", report_summary_csv(run));
    return true;
}

static const result_kind run_kind = {.name = "run", .draw = draw, .measures = true};

static void note_missing_arms(const GPtrArray *left_out, results_run *run) {
    for (guint i = 0; i < left_out->len; i++) {
        const named_text *entry = left_out->pdata[i];
        results_set_text(&results_add_arm(run, entry->name)->missing, entry->text);
        fprintf(stderr, "objbench: leaving out %s: %s\n", entry->name, entry->text);
    }
}

static gboolean check_something_runs(const measure_plan *plan, GError **error) {
    for (guint a = 0; a < plan->arms->len; a++)
        for (guint j = 0; j < plan->jobs->len; j++)
            if (arm_runs(plan->arms->pdata[a], plan->jobs->pdata[j]))
                return TRUE;
    return fail_input(error, "these workloads run on our core only; add an arm such as pymalloc");
}

static bool measure_and_report(const measure_plan *plan, results_run *run, output_folder *out,
                               GError **error) {
    g_autoptr(GError) failure = NULL;
    if (measure_run(plan, run, &failure) && run->rows->len == 0)
        return fail_input(error, "--measure names nothing that these workloads and arms have");
    return publish_results(out, run, failure, error);
}

static gboolean run_plan(run_request *request, const GPtrArray *left_out, GPtrArray *jobs,
                         const char *command, GError **error) {
    const measure_plan *plan = &request->plan;
    if (!check_something_runs(plan, error))
        return FALSE;
    g_autofree char *plan_id = shard_plan_id(plan);
    if (request->part.count > 0 && !shard_keep(request->part, jobs, error))
        return FALSE;
    g_autoptr(output_folder) out = output_folder_open(&run_kind, request->out, command, error);
    if (out == NULL)
        return FALSE;

    g_autoptr(results_run) run = measure_describe(plan);
    inputs_describe(plan->jobs, run);
    if (request->part.count > 0) {
        g_autofree char *part = g_strdup_printf("%u/%u", request->part.index, request->part.count);
        results_set_context(run, "shard", part);
        results_set_context(run, "plan", plan_id);
    }
    note_missing_arms(left_out, run);
    return run_sections_add(request, run, error) && measure_and_report(plan, run, out, error);
}

static int run(int argc, char **argv, GError **error) {
    g_autofree char *words = shell_command((const char *const *)argv);
    g_autofree char *command = g_strconcat("objbench ", words, NULL);
    g_auto(run_request) request = {0};
    if (!run_request_parse(&cmd_run, argc, argv, &request, error))
        return EXIT_BAD_INPUT;
    g_autoptr(installation) install = installation_open(NULL, error);
    if (install == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(GPtrArray) jobs = jobs_select(install, request.workloads, request.keys,
                                            (const char *const *)request.traces, error);
    if (jobs == NULL)
        return EXIT_BAD_INPUT;
    arm_extras extras = {.allocators = (const char *const *)request.allocators};
    g_autoptr(GPtrArray) left_out = named_texts_new();
    g_autoptr(GPtrArray) arms = arms_prepare(install, request.arms, &extras, left_out, error);
    if (arms == NULL)
        return EXIT_BAD_INPUT;
    request.plan.arms = arms;
    request.plan.jobs = jobs;
    return run_plan(&request, left_out, jobs, command, error) ? EXIT_FINE : EXIT_RUN_FAILED;
}

const cli_command cmd_run = {
    .name = "run",
    .order = 20,
    .summary = "Measure workloads on arms, and write a report",
    .examples = "  objbench run --quick\n"
                "  objbench run --arms pymalloc,mimalloc,cpython --workloads 'create/*,heap/*'\n"
                "  objbench run --arms pymalloc,pymalloc:freelist.int=400 --workloads create\n"
                "  objbench run --allocator mine=./libmymalloc.so --workloads heap\n"
                "  objbench run --keys my.keys\n"
                "  objbench run --trace app.trace --paced\n",
    .kind = &run_kind,
    .run = run,
};
