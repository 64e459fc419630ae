/* objbench record: writes a trace of an unmodified Python program. */
#include "cli.h"
#include "format.h"
#include "installation.h"
#include "recorded_process.h"
#include "recording.h"

#include <stdio.h>

extern const cli_command cmd_record;

/* A number, then perhaps K, M or G with an optional B or iB. All are powers of 1024. */
static gboolean parse_size(const char *text, uint64_t *bytes, GError **error) {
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
    return TRUE;
}

static void report(const recording_request *request, const recording_result *result) {
    const trace_written *written = &result->written;
    fprintf(stderr, "objbench: wrote %s events to %s (%s)\n",
            format_count((double)written->operations).text, request->path,
            format_bytes((double)written->bytes).text);
    if (written->failure != 0)
        fprintf(stderr, "objbench: warning: cannot write the rest: %s\n",
                g_strerror(written->failure));
    const char *warning = trace_ending_warning(written->ending);
    if (warning != NULL)
        fprintf(stderr, "objbench: warning: %s\n", warning);
    /* The margin leaves room for the interpreter's own teardown. */
    if (warning == NULL && result->command_cpu_s > 2 * result->recorded_cpu_s + 0.2)
        fprintf(stderr,
                "objbench: warning: the trace covers only %s of the command's CPU time; "
                "subprocesses are not recorded\n",
                format_percent(result->recorded_cpu_s / result->command_cpu_s).text);
    if (request->has_values)
        fputs("objbench: the trace holds the program's data (what it hashed and compared), so it "
              "is private to you; --no-values records allocation alone\n",
              stderr);
}

static int run(int argc, char **argv, GError **error) {
    g_autofree char *path = NULL;
    g_autofree char *max_size = NULL;
    g_autofree char *level_text = NULL;
    gboolean no_values = FALSE, no_paths = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Write the trace to this file", "FILE"},
        {"no-values", 0, 0, G_OPTION_ARG_NONE, &no_values,
         "Record allocation alone, and none of the program's data", NULL},
        {"no-paths", 0, 0, G_OPTION_ARG_NONE, &no_paths,
         "Leave out every str and bytes value that holds a slash", NULL},
        {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &max_size,
         "Stop recording at this size, such as 500M; the program goes on", "SIZE"},
        {"level", 0, 0, G_OPTION_ARG_FILENAME, &level_text,
         "Compress at this zstd level, 1 to 19 (default 1)", "N"},
        {0},
    };
    recording_request request = {0};
    double level = TRACE_DEFAULT_LEVEL;
    if (!cli_parse(&cmd_record, entries, &argc, &argv, error) ||
        !cli_parse_number("--level", level_text, 1, TRACE_MAX_LEVEL, &level, error) ||
        (max_size != NULL && !parse_size(max_size, &request.writer.max_bytes, error)))
        return EXIT_BAD_INPUT;
    if (path == NULL || *path == '\0' || argc < 2)
        return fail_input(error,
                          "record needs %s, as in: objbench record -o app.trace -- "
                          "python3.14 app.py",
                          argc < 2 ? "a command" : "-o FILE");

    g_autofree char **command = g_new0(char *, argc);
    memcpy(command, argv + 1, (size_t)(argc - 1) * sizeof *command);
    g_autofree char *libexec =
        g_build_filename(installation_own_prefix(), "libexec", "objbench", NULL);
    request.path = path;
    request.argv = command;
    request.libexec = libexec;
    request.has_values = !no_values;
    request.omit_paths = no_paths;
    request.writer.level = (int)level;
    recording_result result = {0};
    if (!recording_run(&request, &result, error))
        return EXIT_RUN_FAILED;
    report(&request, &result);
    return recorded_process_mimic(result.wait_status);
}

const cli_command cmd_record = {
    .name = "record",
    .order = 60,
    .operands = "-o FILE -- PYTHON ARGS...",
    .summary = "Record an unmodified Python program, for run --trace",
    .examples =
        "The program's output, signals and exit status pass through. A trace holds the\n"
        "values that the program hashed and compared, unless you give --no-values.\n\n"
        "  objbench record -o app.trace -- python3.14 app.py input.csv\n"
        "  objbench record -o web.trace --no-values --max-size 200M -- venv/bin/python -m web\n"
        "  objbench run --trace app.trace",
    .run = run,
};
