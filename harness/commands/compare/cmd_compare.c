/* objbench compare: the gate's verdicts, from two stored results. */
#include "gbench_read.h"
#include "json_file.h"
#include "judge_request.h"
#include "output_file.h"
#include "results_json.h"
#include "verdict_report.h"

extern const cli_command cmd_compare;

static results_run *read_side(const char *typed, bool real_time, bool *is_ours, GError **error) {
    g_autofree char *path = g_file_test(typed, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(typed, "results.json", NULL)
                                : g_strdup(typed);
    g_autoptr(json_object) root = json_file_read(path, error);
    if (root == NULL)
        return NULL;
    *is_ours = results_json_is_ours(root);
    if (*is_ours)
        return results_from_json(root, path, error);
    if (gbench_json_fits(root))
        return gbench_from_json(root, path, real_time, error);
    (void)fail_input(error,
                     "%s:1:1: this is neither objbench's results.json nor Google Benchmark's JSON: "
                     "at the top level it has no \"format\": \"%s\" and no \"benchmarks\" array",
                     path, RESULTS_FORMAT);
    return NULL;
}

static int compare_files(const judge_request *request, const char *old_path, const char *new_path,
                         bool real_time, GError **error) {
    bool old_is_ours = false, new_is_ours = false;
    g_autoptr(results_run) old = read_side(old_path, real_time, &old_is_ours, error);
    g_autoptr(results_run) new =
        old != NULL ? read_side(new_path, real_time, &new_is_ours, error) : NULL;
    if (new == NULL)
        return EXIT_BAD_INPUT;
    if (old_is_ours != new_is_ours)
        return fail_input(error, "only one of these is Google Benchmark's JSON; 'objbench report "
                                 "--format' converts the other");
    if (old_is_ours && real_time)
        return fail_input(error, "--real-time is for Google Benchmark's JSON");
    if (request->out != NULL && !output_make_folder(request->out, error))
        return EXIT_BAD_INPUT;

    compare_options options = judge_request_options(request);
    g_autoptr(comparison) verdicts = compare_runs(old, new, &options);
    verdict_report report = {verdicts, "objbench compare", old_path, new_path};
    return verdict_publish(&report, request->out, error) ? comparison_status(verdicts)
                                                         : EXIT_BAD_INPUT;
}

static int run(int argc, char **argv, GError **error) {
    gboolean real_time = FALSE;
    const GOptionEntry own[] = {
        {"real-time", 0, 0, G_OPTION_ARG_NONE, &real_time,
         "Judge Google Benchmark's real_time, not its cpu_time", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(judge_request) request = {0};
    if (!judge_request_parse(&cmd_compare, own, &argc, &argv, &request, error))
        return EXIT_BAD_INPUT;
    if (argc != 3)
        return fail_input(error, "compare takes two files, OLD.json and NEW.json");
    return compare_files(&request, argv[1], argv[2], real_time, error);
}

const cli_command cmd_compare = {
    .name = "compare",
    .order = 40,
    .operands = "OLD.json NEW.json",
    .summary = "Judge two stored results: ours, or any Google Benchmark JSON",
    .examples = "  objbench compare before/results.json after/results.json --out changes\n"
                "  objbench compare old.json new.json --threshold time=5 --strict\n",
    .run = run,
};
