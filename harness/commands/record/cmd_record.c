/* objbench record: writes a trace of an unmodified Python program. */
#include "cli.h"
#include "format.h"
#include "installation.h"
#include "plain_text.h"
#include "recorded_process.h"
#include "recording.h"
#include "recording_ring.h"

#include <stdio.h>

extern const cli_command cmd_record;

/* A number, then perhaps K, M or G with an optional B or iB. All are powers of 1024. */
static bool parse_size(const char *text, uint64_t *bytes, GError **error) {
    static const char prefixes[] = "KMG";
    char *unit;
    double size = g_ascii_strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit == '\0' ? NULL : strchr(prefixes, g_ascii_toupper(*unit));
    if (prefix != NULL) {
        size *= 1 << (10 * (prefix - prefixes + 1));
        unit += g_ascii_tolower(unit[1]) == 'i' ? 2 : 1;
    }
    if ((*unit != '\0' && g_ascii_strcasecmp(unit, "B") != 0) ||
        !(size >= TRACE_MIN_SIZE_LIMIT && size < 0x1p60))
        return fail_input(error, "--max-size takes a size of at least %dK, such as 500M, not '%s'",
                          TRACE_MIN_SIZE_LIMIT / 1024, text);
    *bytes = (uint64_t)size;
    return true;
}

static void report_trace(const recording_request *request, const recorded_trace *trace) {
    const trace_written *written = &trace->written;
    g_printerr("objbench: wrote %s events to %s (%s)",
               format_count((double)written->operations).text, trace->path,
               format_bytes((double)written->bytes).text);
    g_autofree char *command = plain_text(trace->command, "");
    if (request->follow)
        g_printerr(", of process %d%s: %s", trace->pid, trace->forked ? ", a fork" : "", command);
    g_printerr("\n");
    if (written->failure != 0)
        g_printerr("objbench: warning: cannot write the rest: %s\n", g_strerror(written->failure));
    const char *warning = trace_ending_warning(written->ending);
    bool is_followed = written->ending == TRACE_ENDED_BY_EXEC && request->follow;
    if (warning != NULL && !is_followed)
        g_printerr("objbench: warning: %s%s\n", warning,
                   written->ending == TRACE_ENDED_BY_EXEC ? "; --follow records that too" : "");
}

static void add_missed(GString *list, int count, const char *one, const char *several) {
    if (count > 0)
        g_string_append_printf(list, "%s%d %s", list->len > 0 ? ", " : "", count,
                               count == 1 ? one : several);
}

static void report_missed(const recording_request *request, const recording_result *result) {
    g_autoptr(GString) list = g_string_new(NULL);
    add_missed(list, result->missed_forks, "forked process", "forked processes");
    add_missed(list, result->missed_pythons, "further Python", "further Pythons");
    add_missed(list, result->missed_programs, "program that it started",
               "programs that it started");
    if (list->len == 0)
        return;
    if (request->follow) {
        g_printerr(
            "objbench: warning: no trace has %s; only a Python that keeps the environment is "
            "followed, %d at a time, and a fork only while its parent is recorded\n",
            list->str, HUB_MAX_RINGS);
        return;
    }
    g_autofree char *first = plain_text(result->first_program, "");
    if (result->missed_programs > 0)
        g_string_append_printf(list, " (%s%s)", result->missed_programs > 1 ? "the first was " : "",
                               first);
    g_printerr(
        "objbench: warning: subprocesses are not recorded, so the trace misses %s%s; --follow "
        "gives each Python process a trace of its own\n",
        list->str,
        result->started_fork_server ? ", and every worker of a multiprocessing fork server" : "");
}

/* Fails with the first trace that could not be kept. */
static bool report(const recording_request *request, const recording_result *result,
                   GError **error) {
    if (result->never_began)
        fputs("objbench: nothing was recorded, as Python failed before the program began\n",
              stderr);
    else if (result->kept_earlier)
        g_printerr(
            "objbench: the program failed at its start, so the earlier trace in %s stays; give another -o to record such a run\n",
            request->path);
    const GError *failure = NULL;
    bool kept_any = false;
    for (guint i = 0; i < result->traces->len; i++) {
        const recorded_trace *trace = result->traces->pdata[i];
        kept_any |= trace->failure == NULL;
        if (trace->failure == NULL)
            report_trace(request, trace);
        else if (i == 0)
            failure = trace->failure;
        else
            g_printerr("objbench: warning: a process has no trace: %s\n", trace->failure->message);
    }
    report_missed(request, result);
    if (kept_any && request->has_values)
        fputs(
            "objbench: with --values the trace holds the program's data (what it hashed and compared, passwords included), so keep it private\n",
            stderr);
    if (failure != NULL)
        g_propagate_error(error, g_error_copy(failure));
    return failure == NULL;
}

static int run(int argc, char **argv, GError **error) {
    g_autofree char *path = NULL;
    g_autofree char *max_size = NULL;
    g_autofree char *level_text = NULL;
    gboolean values = FALSE, no_paths = FALSE, follow = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Write the trace to this file", "FILE"},
        {"follow", 0, 0, G_OPTION_ARG_NONE, &follow,
         "Give each forked or spawned Python a trace of its own: FILE with a number", NULL},
        {"values", 0, 0, G_OPTION_ARG_NONE, &values,
         "Also store what the program hashes and compares, secrets included, to replay hashes",
         NULL},
        {"no-values", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &values,
         "Store none of the program's data (the default)", NULL},
        {"no-paths", 0, 0, G_OPTION_ARG_NONE, &no_paths,
         "Hide file names, and leave out values with a slash or an extension", NULL},
        {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &max_size,
         "Stop recording at this size, such as 500M; the program goes on", "SIZE"},
        {"level", 0, 0, G_OPTION_ARG_FILENAME, &level_text,
         "Compress at this zstd level, 1 to 19 (default 1)", "N"},
        {0},
    };
    recording_request request = {0};
    double level = TRACE_DEFAULT_LEVEL;
    g_auto(cli_options) shared = {0};
    if (!cli_read_options(&cmd_record, entries, &argc, &argv, &shared, error) ||
        !cli_parse_number("--level", level_text, 1, TRACE_MAX_LEVEL, &level, error) ||
        (max_size != NULL && !parse_size(max_size, &request.writer.max_bytes, error)))
        return EXIT_BAD_INPUT;
    if (path == NULL || *path == '\0' || argc < 2) {
        (void)fail_input(error,
                         "record needs %s, as in: objbench record -o app.trace -- "
                         "python3.14 app.py",
                         argc < 2 ? "a command" : "-o FILE");
        return EXIT_BAD_INPUT;
    }

    g_autofree char **command = g_new0(char *, argc);
    memcpy(command, argv + 1, (size_t)(argc - 1) * sizeof *command);
    g_autofree char *libexec =
        g_build_filename(installation_own_prefix(), "libexec", "objbench", NULL);
    request.path = path;
    request.argv = command;
    request.libexec = libexec;
    request.has_values = values;
    request.omit_paths = no_paths;
    request.writer.level = (int)level;
    request.follow = follow;
    g_auto(recording_result) result = {0};
    if (!recording_run(&request, &result, error) || !report(&request, &result, error))
        return EXIT_RUN_FAILED;
    return recorded_process_mimic(result.wait_status);
}

const cli_command cmd_record = {
    .name = "record",
    .order = 60,
    .operands = "-o FILE -- PYTHON ARGS...",
    .summary = "Record an unmodified Python program, for analyze and run --trace",
    .examples =
        "The program's output, signals and exit status pass through. A trace holds none of\n"
        "the program's data, unless you give --values.\n\n"
        "  objbench record -o app.trace -- python3.14 app.py input.csv\n"
        "  objbench record -o web.trace --max-size 200M -- venv/bin/python -m web\n"
        "  objbench record -o pool.trace --follow -- python3.14 pool.py\n"
        "  objbench analyze app.trace",
    .run = run,
};
