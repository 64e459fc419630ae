/* objbench run: checks everything, measures, and writes the report. */
#include "report.h"
#include "run_sections.h"
#include "section.h"
#include "user_hashes.h"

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
        g_printerr("objbench: leaving out %s: %s\n", entry->name, entry->text);
    }
}

static void note_stand_in(const measure_request *request, results_run *run) {
    bool has_trace = false;
    for (guint i = 0; i < request->jobs->len; i++)
        has_trace |= ((const job *)request->jobs->pdata[i])->workload->reads_trace;
    if (!has_trace || request->options.traces != NULL || jobs_have_interpreter(request->install))
        return;
    results_set_context(run, STAND_IN_KEY, "yes");
    results_add_note(
        run,
        "There is no usable CPython, so the traces stand in for the group `program`. A replay is a program's allocation alone, so its gaps are wider than the program's.");
}

static gboolean check_something_runs(const measure_plan *plan, GError **error) {
    for (guint a = 0; a < plan->arms->len; a++)
        for (guint j = 0; j < plan->jobs->len; j++)
            if (arm_runs(plan->arms->pdata[a], plan->jobs->pdata[j]))
                return TRUE;
    return fail_input(error,
                      "none of these arms can run these workloads; add one such as pymalloc");
}

static bool measure_and_report(const measure_plan *plan, results_run *run, output_folder *out,
                               GError **error) {
    g_autoptr(GError) failure = NULL;
    if (measure_run(plan, run, &failure) && run->rows->len == 0)
        return fail_input(error, "--measure names nothing that these workloads and arms have");
    return publish_results(out, run, failure, error);
}

static bool run_plan(measure_request *request, shard part, GError **error) {
    const measure_plan *plan = &request->plan;
    if (!check_something_runs(plan, error))
        return false;
    guint unsampled = run_request_sample_jobs(request);
    g_autofree char *plan_id = shard_plan_id(plan);
    if (part.count > 0 && !shard_keep(part, request->jobs, error))
        return false;
    g_autoptr(output_folder) out =
        output_folder_open(&run_kind, request->options.out, request->options.command, error);
    if (out == NULL)
        return false;

    g_autoptr(results_run) run = measure_describe(plan);
    if (part.count > 0) {
        g_autofree char *part_text = g_strdup_printf("%u/%u", part.index, part.count);
        results_set_context(run, "shard", part_text);
        results_set_context(run, "plan", plan_id);
    }
    note_missing_arms(request->left_out, run);
    note_stand_in(request, run);
    if (unsampled > 0)
        results_add_note(run, "`--quick` takes a few workloads from each group, and leaves out %u.",
                         unsampled);
    return run_sections_add(request, part, run, error) && measure_and_report(plan, run, out, error);
}

static bool is_in_use(const GPtrArray *arms, const char *hash) {
    for (guint i = 0; i < arms->len; i++)
        if (user_hashes_in_use(&((const arm *)arms->pdata[i])->spec, hash))
            return true;
    return false;
}

static bool add_hash_arm(measure_request *request, const char *setting, const char *hash,
                         GError **error) {
    g_autofree char *name = g_strconcat(RESULTS_REFERENCE_ARM ":", setting, "=", hash, NULL);
    arm *added = arm_prepare(request->install, name, &request->extras, error);
    if (added != NULL)
        g_ptr_array_add(request->arms, added);
    return added != NULL;
}

/* A user's hash that no arm names would otherwise go unmeasured. */
static bool add_hash_arms(measure_request *request, GError **error) {
    g_autoptr(user_hashes) own = user_hashes_load(request->extras.hashes, error);
    if (own == NULL)
        return false;
    for (const oc_hash_function *hash = user_hashes_config(own).extra_hashes; hash->name != NULL;
         hash++)
        if (!is_in_use(request->arms, hash->name) &&
            ((hash->tuple != NULL && !add_hash_arm(request, "tuple_hash", hash->name, error)) ||
             (hash->bytes != NULL && !add_hash_arm(request, "str_hash", hash->name, error))))
            return false;
    return true;
}

static int run(int argc, char **argv, GError **error) {
    g_auto(measure_request) request = {0};
    shard part = {0};
    bool fine = run_request_read(&cmd_run, argc, argv, &request, &part, error) &&
                measure_request_choose_jobs(&request, NULL, error) &&
                measure_request_choose_arms(&request, NULL, error) &&
                add_hash_arms(&request, error) && run_plan(&request, part, error);
    return fine ? EXIT_FINE : EXIT_RUN_FAILED;
}

const cli_command cmd_run = {
    .name = "run",
    .order = 20,
    .summary = "Measure workloads on arms, and write a report",
    .examples = "  objbench run --quick\n"
                "  objbench run --arms pymalloc,mimalloc,cpython --workloads 'create/*,heap/*'\n"
                "  objbench run --arms pymalloc,pymalloc:freelist.int=400 --workloads create\n"
                "  objbench run --allocator mine=./libmymalloc.so --workloads heap\n"
                "  objbench run --program 'app.py input.csv'\n"
                "  objbench run --keys my.keys\n"
                "  objbench run --trace app.trace --paced\n",
    .takes = {[OPTION_ARMS] = USUAL_HELP,
              [OPTION_WORKLOADS] = USUAL_HELP,
              [OPTION_KEYS] = USUAL_HELP,
              [OPTION_TRACE] = USUAL_HELP,
              [OPTION_PROGRAM] = USUAL_HELP,
              [OPTION_ALLOCATOR] = USUAL_HELP,
              [OPTION_PYTHON] = USUAL_HELP,
              [OPTION_HASH] = USUAL_HELP,
              [OPTION_QUICK] = "Fewer workloads and rounds, and smaller sizes; the same arms",
              [OPTION_ROUNDS] = USUAL_HELP,
              [OPTION_SCALE] = USUAL_HELP,
              [OPTION_BUDGET] =
                  "Add rounds, or drop late ones of large workloads, to end by then; 0 neither",
              [OPTION_TIMEOUT] = USUAL_HELP,
              [OPTION_HASH_SEED] = USUAL_HELP,
              [OPTION_OUT] = USUAL_HELP},
    .kind = &run_kind,
    .run = run,
};
