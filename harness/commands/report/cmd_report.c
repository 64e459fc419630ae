/* objbench report: stored results, redrawn, merged, followed over time or exported. */
#include "cli.h"
#include "context.h"
#include "export.h"
#include "history.h"
#include "merge.h"

#include <stdio.h>
#include <string.h>

extern const cli_command cmd_report;

typedef struct {
    const char *out, *formats;
    selection picked;
} report_request;

static bool draw_run(const report_request *request, const stored_run *stored, GError **error) {
    const selection *picked = &request->picked;
    if (picked->arms != NULL || picked->workloads != NULL || picked->metrics != NULL)
        return fail_input(error, "--arms, --workloads and --metrics are for --format and for a "
                                 "history; one run's report shows all of it");
    return publish_again(stored->run, stored->from_shards ? NULL : stored->paths->pdata[0],
                         request->out, error);
}

static bool draw_history(const report_request *request, const GPtrArray *runs, GError **error) {
    g_autoptr(document) doc = history_document(runs, &request->picked, error);
    return doc != NULL && publish_page(doc, HISTORY_KIND, request->out, error);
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
                          GError **error) {
    g_autoptr(GHashTable) files = publication_files_new();
    g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) paths = g_string_new(NULL);
    char *text = NULL;
    for (char **name = names; *name != NULL; name++) {
        text = export_run(export_find_format(*name, NULL), run, &request->picked, omissions, error);
        if (text == NULL)
            return false;
        char *file = g_strconcat(*name, ".json", NULL);
        g_autofree char *path =
            g_build_filename(request->out != NULL ? request->out : ".", file, NULL);
        g_string_append_printf(paths, "%s\n", path);
        g_hash_table_insert(files, file, g_bytes_new_take(text, strlen(text)));
    }
    for (guint i = 0; i < run->warnings->len; i++)
        g_ptr_array_add(omissions, g_strdup(run->warnings->pdata[i]));
    for (guint i = 0; i < omissions->len; i++)
        g_printerr("objbench: warning: %s\n", (char *)omissions->pdata[i]);
    if (request->out == NULL)
        printf("%s", text != NULL ? text : "");
    else if (publish_exports(files, request->out, error))
        g_print("%s", paths->str);
    else
        return false;
    return true;
}

static void say_why_apart(const stored_run *first, const stored_run *second) {
    g_autoptr(GArray) found = context_differences(first->run, second->run, SHARED_BY_SHARDS);
    if (found->len == 0)
        return;
    context_difference why = g_array_index(found, context_difference, 0);
    g_printerr("objbench: %s and %s do not merge, since their %s differ: %s is %s and %s\n",
               (char *)first->paths->pdata[0], (char *)second->paths->pdata[0], why.subject,
               why.key, why.first, why.second);
}

/* Returns how many runs lack a shard. */
static guint name_missing_shards(const GPtrArray *runs) {
    guint partial = 0;
    const stored_run *first = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const stored_run *stored = runs->pdata[i];
        if (stored->missing == NULL)
            continue;
        g_printerr("objbench: %s from the run of %s\n", stored->missing,
                   (char *)stored->paths->pdata[0]);
        if (partial++ == 0)
            first = stored;
        else
            say_why_apart(first, stored);
    }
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

/* A glob over results/ finds every kind, and a verdict or an analysis has no place in a history. */
static void leave_out_rowless(GPtrArray *runs) {
    for (guint i = runs->len; runs->len > 1 && i-- > 0;) {
        const stored_run *stored = runs->pdata[i];
        if (stored->run->rows->len > 0 || stored->from_shards)
            continue;
        g_printerr("objbench: leaving out %s: these results of %s have no samples to follow\n",
                   (char *)stored->paths->pdata[0], results_kind(stored->run));
        g_ptr_array_remove_index(runs, i);
    }
}

static bool report_on(const report_request *request, const char *const *inputs, GError **error) {
    g_auto(GStrv) formats = request->formats != NULL ? g_strsplit(request->formats, ",", -1) : NULL;
    if (formats != NULL && !check_formats(formats, request->out, error))
        return false;
    g_autoptr(GPtrArray) runs = merge_read_runs(inputs, stored_results_read, error);
    if (runs == NULL)
        return false;
    leave_out_rowless(runs);
    guint partial = name_missing_shards(runs);
    if (!check_selection(&request->picked, runs, error))
        return false;
    if (formats != NULL && runs->len > 1)
        return fail_input(
            error, "--format takes one run or its shards, and these files hold %u runs", runs->len);

    const stored_run *first = runs->pdata[0];
    bool written = formats != NULL ? write_exports(request, formats, first->run, error)
                   : runs->len > 1 ? draw_history(request, runs, error)
                                   : draw_run(request, first, error);
    if (!written)
        return false;
    if (partial > 0)
        return fail_run(error, "what was written lacks those workloads");
    /* A merge or an export feeds a pipeline, where nobody may read the warnings. */
    bool feeds_pipeline = runs->len == 1 && (formats != NULL || first->from_shards);
    return !feeds_pipeline || check_whole(first->run, &request->picked, error);
}

static int run(int argc, char **argv, GError **error) {
    g_autofree char *formats = NULL, *metrics = NULL;
    const GOptionEntry own[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &formats,
         "Export as google-benchmark, pyperf, bencher, github-smaller or github-bigger", "A,B"},
        {"metrics", 0, 0, G_OPTION_ARG_FILENAME, &metrics,
         "These metrics in place of the usual ones, in an export or a history", "GLOBS"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(cli_options) options = {0};
    bool fine =
        cli_read_options(&cmd_report, own, &argc, &argv, &options, error) &&
        (argc > 1 ||
         fail_input(
             error,
             "report takes a results.json or its folder, or several; see 'objbench report --help'"));
    report_request request = {
        options.out,
        formats,
        {.arms = options.arms, .workloads = options.workloads, .metrics = metrics}};
    return fine && report_on(&request, (const char *const *)argv + 1, error) ? EXIT_FINE
                                                                             : EXIT_BAD_INPUT;
}

const cli_command cmd_report = {
    .name = "report",
    .order = 30,
    .operands = "RESULTS.json...",
    .summary = "Redraw any results, merge shards, draw the history of several runs, or export one\n"
               "A folder stands for the results.json in it.",
    .examples = "  objbench report results/latest --out redrawn\n"
                "  objbench report shard*/results.json --out merged\n"
                "  objbench report results/*/results.json --arms pymalloc,cpython --out history\n"
                "  objbench report results/latest --format pyperf --arms glibc > glibc.json\n"
                "  objbench report results/latest --format bencher,github-smaller --out exports\n",
    .takes = {[OPTION_ARMS] = "Only these arms, in an export or a history",
              [OPTION_WORKLOADS] = "Only these workloads, likewise",
              [OPTION_OUT] = "Write files here; without it, only print"},
    .run = run,
};
