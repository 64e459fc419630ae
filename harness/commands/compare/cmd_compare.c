/* objbench compare: the gate's verdicts, from two stored results. */
#include "context.h"
#include "foreign_results.h"
#include "json_file.h"
#include "judge_request.h"
#include "results_json.h"
#include "verdict_report.h"

#include <string.h>
#include <sys/stat.h>

extern const cli_command cmd_compare;

typedef struct {
    const char *name, *clock;
    bool (*fits)(json_object *root);
    results_run *(*read)(json_object *root, const char *path, GError **error);
    /* For --real-time. NULL if the format has one clock. */
    results_run *(*read_real_time)(json_object *root, const char *path, GError **error);
    /* As in compare_options. */
    bool has_exact_bytes;
    bool names_commands;
} origin;

static results_run *read_gbench(json_object *root, const char *path, GError **error) {
    return gbench_from_json(root, path, false, error);
}

static results_run *read_gbench_real_time(json_object *root, const char *path, GError **error) {
    return gbench_from_json(root, path, true, error);
}

/* The first that fits counts. */
static const origin origins[] = {
    {"objbench's results.json", "Time is CPU time, or wall time for threads.", results_json_is_ours,
     .read = results_from_json},
    {"pyperf's JSON", "Time is wall time, as pyperf takes it.", pyperf_json_fits,
     .read = pyperf_from_json, .has_exact_bytes = true},
    {"pytest-benchmark's JSON",
     "Time is what pytest-benchmark's timer took: wall time, unless you chose another.",
     pytest_benchmark_json_fits, .read = pytest_benchmark_from_json},
    {"Google Benchmark's JSON",
     "Time is `cpu_time`, or `real_time` for a benchmark that asked for it.", gbench_json_fits,
     .read = read_gbench, .read_real_time = read_gbench_real_time},
    {"hyperfine's JSON", "Time is wall time, as hyperfine takes it.", hyperfine_json_fits,
     .read = hyperfine_from_json, .names_commands = true},
};

typedef struct {
    results_run *run;
    const origin *from;
    struct stat file;
} stored_side;

static void stored_side_clear(stored_side *side) {
    g_clear_pointer(&side->run, results_run_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stored_side, stored_side_clear)

static bool read_side(const char *typed, bool real_time, stored_side *side, GError **error) {
    g_autofree char *path = g_file_test(typed, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(typed, "results.json", NULL)
                                : g_strdup(typed);
    g_autoptr(json_object) root = json_file_read(path, error);
    if (root == NULL)
        return false;
    stat(path, &side->file);
    for (side->from = origins; !side->from->fits(root);)
        if (++side->from == origins + G_N_ELEMENTS(origins))
            return fail_input(
                error,
                "%s:1:1: this is not objbench's results.json, nor the JSON of Google "
                "Benchmark, pyperf, pytest-benchmark or hyperfine: at the top level it has no \"format\": \"%s\", "
                "no \"benchmarks\" array and no \"results\" of commands",
                path, RESULTS_FORMAT);
    if (real_time && side->from->read_real_time == NULL)
        return fail_input(error, "--real-time is for Google Benchmark's JSON");
    side->run = (real_time ? side->from->read_real_time : side->from->read)(root, path, error);
    if (side->run != NULL && side->run->rows->len == 0)
        return fail_input(error,
                          "%s: these results of objbench %s hold no samples; a gate keeps its own "
                          "in old.json and new.json",
                          path, results_kind(side->run));
    return side->run != NULL;
}

static bool check_origins(const stored_side *old, const stored_side *new, GError **error) {
    return old->from == new->from ||
           fail_input(error, "OLD is %s, and NEW is %s; 'objbench report --format' converts ours",
                      old->from->name, new->from->name);
}

/* One command a side, such as ./old and ./new, is one benchmark. */
static void pair_lone_commands(stored_side *old, stored_side *new) {
    if (!old->from->names_commands || old->run->rows->len != 1 || new->run->rows->len != 1)
        return;
    const results_row *before = results_row_at(old->run, 0), *after = results_row_at(new->run, 0);
    if (strcmp(before->workload, after->workload) == 0)
        return;
    g_autofree char *name = g_strconcat(before->workload, " → ", after->workload, NULL);
    stored_side *sides[] = {old, new};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        g_autoptr(results_run) written = sides[i]->run;
        sides[i]->run = results_run_new();
        sides[i]->run->complete = true;
        results_copy_row(results_add_row(sides[i]->run, name, FOREIGN_ARM),
                         results_row_at(written, 0));
    }
}

static exit_status compare_files(const judge_request *request, const char *old_path,
                                 const char *new_path, bool real_time, GError **error) {
    g_auto(stored_side) old = {0}, new = {0};
    if (!read_side(old_path, real_time, &old, error) ||
        !read_side(new_path, real_time, &new, error) || !check_origins(&old, &new, error))
        return EXIT_BAD_INPUT;
    pair_lone_commands(&old, &new);
    compare_options options = judge_request_options(request);
    options.has_groups = old.from == origins && results_context(old.run, "program") == NULL;
    options.has_exact_bytes = old.from->has_exact_bytes;
    options.clock = real_time ? "Time is `real_time`." : old.from->clock;
    /* Only a whole program's wall time is its own: runners wait for their turns. */
    options.judges_wall_time = old.from != origins || results_context(old.run, "program") != NULL;
    if (old.file.st_dev == new.file.st_dev && old.file.st_ino == new.file.st_ino)
        options.same_sides = "OLD and NEW are the same file.";
    g_autoptr(comparison) verdicts = judge_stored_runs(old.run, new.run, &options, error);
    if (verdicts == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(output_folder) out =
        output_folder_open(cmd_compare.kind, request->shared.out, request->shared.command, error);
    verdict_report report = {verdicts, cmd_compare.name, old_path, new_path};
    return out != NULL ? verdict_publish(&report, out, error) : EXIT_BAD_INPUT;
}

static int run(int argc, char **argv, GError **error) {
    gboolean real_time = FALSE;
    g_autofree char *limit = NULL;
    const GOptionEntry own[] = {
        {"real-time", 0, 0, G_OPTION_ARG_NONE, &real_time,
         "Judge Google Benchmark's real_time, not its cpu_time", NULL},
        {"few-samples-limit", 0, 0, G_OPTION_ARG_FILENAME, &limit,
         "With under 3 samples a side, a change by more than this factor still counts "
         "(" G_STRINGIFY(GATE_FEW_SAMPLES_LIMIT) ")",
         "FACTOR"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(judge_request) request = {0};
    if (!judge_request_parse(&cmd_compare, own, &argc, &argv, &request, error) ||
        !cli_parse_number("--few-samples-limit", limit, 1, 1e9,
                          &request.thresholds->few_samples_limit, error))
        return EXIT_BAD_INPUT;
    if (argc == 3)
        return compare_files(&request, argv[1], argv[2], real_time, error);
    (void)fail_input(error, "compare takes two files, OLD.json and NEW.json");
    return EXIT_BAD_INPUT;
}

static results_run *adopt(json_object *root, const char *path, GError **error) {
    return verdict_adopt(cmd_compare.name, root, path, error);
}

const cli_command cmd_compare = {
    .name = "compare",
    .order = 40,
    .operands = "OLD.json NEW.json",
    .summary =
        "Judge two stored results: ours, or those of Google Benchmark, pyperf, pytest-benchmark or hyperfine",
    .examples = "  objbench compare before/results.json after/results.json --out changes\n"
                "  objbench compare old.json new.json --threshold time=5 --strict\n"
                "  objbench compare old.json new.json --threshold bytes_per_second=5:higher\n"
                "  objbench compare main.json.gz patched.json.gz --threshold time=2\n",
    .takes = {[OPTION_ARMS] = "Judge only these arms",
              [OPTION_WORKLOADS] = "Judge only these workloads",
              [OPTION_OUT] = JUDGE_OUT_HELP},
    .kind = &(const result_kind){.name = "compare",
                                 .draw = verdict_draw,
                                 .needs_out = true,
                                 .own_file = VERDICTS_FILE,
                                 .adopt = adopt},
    .run = run,
};
