/* objbench report: stored results, redrawn, merged, followed over time or exported. */
#include "cli.h"
#include "export.h"
#include "history.h"
#include "merge.h"
#include "output_file.h"
#include "report.h"

#include <stdio.h>
#include <sys/stat.h>

extern const cli_command cmd_report;

typedef struct {
    char *out;
    char *formats;
    selection picked;
} report_request;

static void report_request_clear(report_request *request) {
    g_free(request->out);
    g_free(request->formats);
    g_free(request->picked.arms);
    g_free(request->picked.workloads);
    g_free(request->picked.metrics);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(report_request, report_request_clear)

/* Whether the file `name` in `folder` is one of the inputs, under whatever path. */
static bool is_input(const char *const *inputs, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat output, input;
    if (stat(path, &output) != 0)
        return false;
    for (; *inputs != NULL; inputs++) {
        g_autofree char *inside = g_build_filename(*inputs, "results.json", NULL);
        if ((stat(inside, &input) == 0 || stat(*inputs, &input) == 0) &&
            input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return true;
    }
    return false;
}

static bool spare_input(const char *const *inputs, const char *folder, const char *name,
                        GError **error) {
    return !is_input(inputs, folder, name) ||
           fail_input(error, "%s/%s is one of the inputs; name another folder with --out", folder,
                      name);
}

static bool prepare_pages(const char *const *inputs, const char *folder, GError **error) {
    return spare_input(inputs, folder, "report.html", error) &&
           spare_input(inputs, folder, "report.md", error) &&
           spare_input(inputs, folder, "summary.csv", error) && output_make_folder(folder, error);
}

static void print_where(const char *folder) {
    if (folder == NULL) {
        fputs("objbench: add --out DIR to write the whole report, with its plots\n", stderr);
        return;
    }
    g_autofree char *page = g_build_filename(folder, "report.html", NULL);
    printf("\nReport: %s\n", page);
}

static bool holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Leaves results.json as it is, with any members that this version does not know. */
static bool redraw_in_place(const results_run *run, const char *folder, GError **error) {
    g_autofree char *csv = report_summary_csv(run);
    g_autoptr(document) doc = report_document(run);
    return output_write_in(folder, "summary.csv", csv, error) && document_write(doc, folder, error);
}

static bool write_run(const stored_run *stored, const char *const *inputs, const char *folder,
                      GError **error) {
    if (!prepare_pages(inputs, folder, error))
        return false;
    if (!is_input(inputs, folder, "results.json"))
        return report_write(stored->run, folder, error);
    if (stored->from_shards)
        return spare_input(inputs, folder, "results.json", error);
    /* sweep, live and profile store results too, but have pages of their own and no summary. */
    if (holds(folder, "report.html") && !holds(folder, "summary.csv"))
        return fail_input(
            error,
            "%s holds the report of another command than run; name another folder with --out",
            folder);
    return redraw_in_place(stored->run, folder, error);
}

static bool draw_run(const report_request *request, const stored_run *stored,
                     const char *const *inputs, GError **error) {
    const selection *picked = &request->picked;
    if (picked->arms != NULL || picked->workloads != NULL || picked->metrics != NULL)
        return fail_input(error, "--arms, --workloads and --metrics are for --format and for a "
                                 "history; one run's report shows all of it");
    if (results_context(stored->run, "program") != NULL)
        return fail_input(error, "these results are from 'objbench live', whose own report cannot "
                                 "be redrawn; they can be exported with --format");
    if (request->out != NULL && !write_run(stored, inputs, request->out, error))
        return false;
    g_autoptr(document) brief = report_brief(stored->run);
    document_print(brief);
    print_where(request->out);
    return true;
}

static bool draw_history(const report_request *request, const GPtrArray *runs,
                         const char *const *inputs, GError **error) {
    g_autoptr(document) doc = history_document(runs, &request->picked, error);
    const char *out = request->out;
    /* A run's folder keeps that run's report. */
    if (doc == NULL ||
        (out != NULL && !(spare_input(inputs, out, "results.json", error) &&
                          prepare_pages(inputs, out, error) && document_write(doc, out, error))))
        return false;
    document_print(doc);
    print_where(out);
    return true;
}

static bool check_formats(char **names, const char *out, GError **error) {
    if (names[0] == NULL)
        return export_find_format("", error) != NULL;
    for (char **name = names; *name != NULL; name++)
        if (export_find_format(*name, error) == NULL)
            return false;
    return names[1] == NULL || out != NULL ||
           fail_input(error, "several formats need --out, which gets a file for each");
}

/* No file is written until every format has its text. */
static bool write_exports(const report_request *request, char **names, const results_run *run,
                          const char *const *inputs, GError **error) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *file = g_strconcat(*name, ".json", NULL);
        if (request->out != NULL && !spare_input(inputs, request->out, file, error))
            return false;
        char *text =
            export_run(export_find_format(*name, NULL), run, &request->picked, omissions, error);
        if (text == NULL)
            return false;
        g_ptr_array_add(texts, text);
    }
    for (guint i = 0; i < run->warnings->len; i++)
        g_ptr_array_add(omissions, g_strdup(run->warnings->pdata[i]));
    for (guint i = 0; i < omissions->len; i++)
        fprintf(stderr, "objbench: warning: %s\n", (char *)omissions->pdata[i]);
    if (request->out == NULL) {
        fputs(texts->pdata[0], stdout);
        return true;
    }
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *file = g_strconcat(names[i], ".json", NULL);
        g_autofree char *path = g_build_filename(request->out, file, NULL);
        if (!output_make_folder(request->out, error) ||
            !output_write(path, texts->pdata[i], -1, error))
            return false;
        printf("%s\n", path);
    }
    return true;
}

/* Returns how many runs lack a shard. */
static guint name_missing_shards(const GPtrArray *runs) {
    guint partial = 0;
    for (guint i = 0; i < runs->len; i++) {
        const stored_run *stored = runs->pdata[i];
        if (stored->missing == NULL)
            continue;
        fprintf(stderr, "objbench: %s from the run of %s\n", stored->missing,
                (char *)stored->paths->pdata[0]);
        partial++;
    }
    if (partial > 1)
        fputs("objbench: shards merge only if their commit, build, options, workloads and arms are "
              "the same\n",
              stderr);
    return partial;
}

static bool check_whole(const results_run *run, const selection *picked, GError **error) {
    g_autoptr(GPtrArray) rows = selection_rows(picked, run);
    const results_row *first = NULL;
    guint failed = 0;
    for (guint i = 0; i < rows->len; i++) {
        const results_row *row = rows->pdata[i];
        if (row->error != NULL && failed++ == 0)
            first = row;
    }
    if (first != NULL)
        return fail_run(error, "%u of %u rows failed, such as %s on %s: %s", failed, rows->len,
                        first->workload, first->arm, first->error);
    return run->complete || fail_run(error, "the run did not finish, so rows or rounds are absent");
}

static bool check_selection(const selection *picked, const GPtrArray *runs, GError **error) {
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_add(plain, ((stored_run *)runs->pdata[i])->run);
    return selection_check(picked, plain, error);
}

static bool report_on(const report_request *request, const char *const *inputs, GError **error) {
    g_auto(GStrv) formats = request->formats != NULL ? g_strsplit(request->formats, ",", -1) : NULL;
    if (formats != NULL && !check_formats(formats, request->out, error))
        return false;
    g_autoptr(GPtrArray) runs = merge_read_runs(inputs, error);
    if (runs == NULL)
        return false;
    guint partial = name_missing_shards(runs);
    if (!check_selection(&request->picked, runs, error))
        return false;
    if (formats != NULL && runs->len > 1)
        return fail_input(
            error, "--format takes one run or its shards, and these files hold %u runs", runs->len);

    const stored_run *first = runs->pdata[0];
    bool written = formats != NULL ? write_exports(request, formats, first->run, inputs, error)
                   : runs->len > 1 ? draw_history(request, runs, inputs, error)
                                   : draw_run(request, first, inputs, error);
    if (!written)
        return false;
    if (partial > 0)
        return fail_run(error, "what was written lacks those workloads");
    /* A merge or an export feeds a pipeline, where nobody may read the warnings. */
    bool feeds_pipeline = runs->len == 1 && (formats != NULL || first->from_shards);
    return !feeds_pipeline || check_whole(first->run, &request->picked, error);
}

static int run(int argc, char **argv, GError **error) {
    g_auto(report_request) request = {0};
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &request.out,
         "Write files here; without it, only print", "DIR"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &request.formats,
         "Export as google-benchmark, pyperf, bencher, github-smaller or github-bigger", "A,B"},
        {"arms", 0, 0, G_OPTION_ARG_FILENAME, &request.picked.arms,
         "Only these arms, in an export or a history", "A,B"},
        {"workloads", 0, 0, G_OPTION_ARG_FILENAME, &request.picked.workloads,
         "Only these workloads, likewise", "GLOBS"},
        {"metrics", 0, 0, G_OPTION_ARG_FILENAME, &request.picked.metrics,
         "These metrics in place of the usual ones, likewise", "GLOBS"},
        G_OPTION_ENTRY_NULL,
    };
    if (!cli_parse(&cmd_report, entries, &argc, &argv, error))
        return EXIT_BAD_INPUT;
    if (argc < 2)
        return fail_input(error, "report takes a results.json or its folder, or several; see "
                                 "'objbench report --help'");
    return report_on(&request, (const char *const *)argv + 1, error) ? EXIT_FINE : EXIT_BAD_INPUT;
}

const cli_command cmd_report = {
    .name = "report",
    .order = 30,
    .operands = "RESULTS.json...",
    .summary = "Redraw a run, merge its shards, draw the history of several, or export one\n"
               "A folder stands for the results.json in it.",
    .examples = "  objbench report results/latest --out redrawn\n"
                "  objbench report shard*/results.json --out merged\n"
                "  objbench report results/*/results.json --arms pymalloc,cpython --out history\n"
                "  objbench report results/latest --format pyperf --arms glibc > glibc.json\n"
                "  objbench report results/latest --format bencher,github-smaller --out exports\n",
    .run = run,
};
