/* Option parsing that all subcommands share. */
#include "cli.h"

#include "secrets.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cli_command *const *all_commands;

void cli_set_commands(const cli_command *const *commands) {
    all_commands = commands;
}

const cli_command *const *cli_commands(void) {
    return all_commands;
}

/* GLib's own --help would recode the text, and garble it in an ASCII locale. */
static void print_help(const cli_command *command, GOptionContext *context) {
    g_autofree char *program = g_strconcat("objbench ", command->name, NULL);
    g_set_prgname(program);
    g_option_context_set_summary(context, command->summary);
    g_autofree char *examples =
        g_strconcat(strstr(command->examples, "Examples:") != NULL ? "" : "Examples:\n",
                    command->examples, NULL);
    g_option_context_set_description(context, g_strchomp(examples));
    g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
    fputs(help, stdout);
}

static bool parse_entries(const cli_command *command, const GOptionEntry *entries, int *argc,
                          char ***argv, GError **error) {
    gboolean help = FALSE;
    const GOptionEntry common[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL}, {0}};
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, common, NULL);

    /* Only what precedes "--" is parsed, so that what follows stays exactly as typed. */
    char **words = *argv;
    int split = 1;
    while (split < *argc && strcmp(words[split], "--") != 0)
        split++;
    int kept = split;
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse(context, &kept, &words, &problem))
        return fail_input(error, "%s; see 'objbench %s --help'", problem->message, command->name);
    if (help) {
        print_help(command, context);
        exit(EXIT_FINE);
    }
    for (int i = split + 1; i < *argc; i++)
        words[kept++] = words[i];
    words[kept] = NULL;
    *argc = kept;
    return true;
}

gboolean cli_parse_number(const char *option, const char *text, double low, double high,
                          double *number, GError **error) {
    if (text == NULL)
        return TRUE;
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (end == text || *end != '\0' || !(value >= low && value <= high))
        return fail_input(error, "%s takes a number from %.10g to %.10g, not '%s'", option, low,
                          high, text);
    *number = value;
    return TRUE;
}

gboolean cli_parse_count(const char *option, const char *text, guint low, guint high, guint *count,
                         GError **error) {
    guint64 value = *count;
    if (text != NULL && !g_ascii_string_to_unsigned(text, 10, low, high, &value, NULL))
        return fail_input(error, "%s takes a whole number from %u to %u, not '%s'", option, low,
                          high, text);
    *count = (guint)value;
    return TRUE;
}

bool cli_read_options(const cli_command *command, const GOptionEntry *own, int *argc, char ***argv,
                      cli_options *options, GError **error) {
    g_autofree char *words = secrets_command((const char *const *)*argv);
    *options = (cli_options){
        .command = g_strconcat("objbench ", words, NULL), .budget_s = NAN, .timeout_s = NAN};
    g_autofree char *rounds = NULL, *scale = NULL, *budget = NULL, *timeout = NULL,
                    *hash_seed = NULL;
    gboolean quick = FALSE;
    const GOptionArg text = G_OPTION_ARG_FILENAME, texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry shared[OPTION_COUNT] = {
        [OPTION_ARMS] = {"arms", 0, 0, text, &options->arms,
                         "Arms, each NAME[:setting=value...] (default: all)", "A,B"},
        [OPTION_WORKLOADS] = {"workloads", 0, 0, text, &options->workloads,
                              "Workloads or groups (default: all)", "GLOBS"},
        [OPTION_KEYS] = {"keys", 0, 0, text, &options->keys, "Run the keys workloads on this file",
                         "FILE"},
        [OPTION_TRACE] = {"trace", 0, 0, texts, &options->traces,
                          "Replay this recording; may be repeated", "FILE"},
        [OPTION_PROGRAM] = {"program", 0, 0, texts, &options->programs,
                            "Run this Python script under each arm; may be repeated",
                            "'SCRIPT [ARGS]'"},
        [OPTION_ALLOCATOR] = {"allocator", 0, 0, texts, &options->allocators,
                              "Add the arms NAME and NAME-nofreelist; may be repeated",
                              "NAME=LIB.so"},
        [OPTION_PYTHON] = {"python", 0, 0, texts, &options->pythons,
                           "Add arms for this interpreter; may be repeated", "NAME=PATH"},
        [OPTION_HASH] = {"hash", 0, 0, texts, &options->hashes,
                         "Make NAME a value of tuple_hash or str_hash; may be repeated",
                         "NAME=LIB.so"},
        [OPTION_QUICK] = {"quick", 0, 0, G_OPTION_ARG_NONE, &quick,
                          "Fewer rounds and smaller sizes; the same arms", NULL},
        [OPTION_ROUNDS] = {"rounds", 0, 0, text, &rounds, "Timed rounds of every workload", "N"},
        [OPTION_SCALE] = {"scale", 0, 0, text, &scale, "Multiply the sizes of the large workloads",
                          "X"},
        [OPTION_BUDGET] = {"budget", 0, 0, text, &budget,
                           "Drop late rounds to end by then; 0 never", "SECONDS"},
        [OPTION_TIMEOUT] = {"timeout", 0, 0, text, &timeout,
                            "Take a runner for hung after this long; 0 never (default: 120)",
                            "SECONDS"},
        [OPTION_HASH_SEED] = {"hash-seed", 0, 0, text, &hash_seed, "As PYTHONHASHSEED (default: 0)",
                              "N"},
        [OPTION_OUT] = {"out", 0, 0, text, &options->out,
                        "Output folder (default: a new one under results/)", "DIR"},
    };
    g_autoptr(GArray) entries = g_array_new(true, false, sizeof(GOptionEntry));
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        GOptionEntry entry = shared[i];
        if (command->takes[i] == NULL)
            continue;
        if (*command->takes[i] != '\0')
            entry.description = command->takes[i];
        g_array_append_val(entries, entry);
    }
    for (; own != NULL && own->long_name != NULL; own++)
        g_array_append_vals(entries, own, 1);
    if (!parse_entries(command, &g_array_index(entries, GOptionEntry, 0), argc, argv, error))
        return false;
    options->quick = quick;
    options->has_hash_seed = hash_seed != NULL;
    if (options->out != NULL && *options->out == '\0')
        return fail_input(error, "--out needs the name of a folder");
    return cli_parse_count("--rounds", rounds, 1, 1000, &options->rounds, error) &&
           cli_parse_number("--scale", scale, 0.001, 100, &options->scale, error) &&
           cli_parse_number("--budget", budget, 0, 1e6, &options->budget_s, error) &&
           cli_parse_number("--timeout", timeout, 0, 1e6, &options->timeout_s, error) &&
           cli_parse_count("--hash-seed", hash_seed, 0, G_MAXUINT32, &options->hash_seed, error);
}

arm_extras cli_extras(const cli_options *options) {
    return (arm_extras){.allocators = (const char *const *)options->allocators,
                        .pythons = (const char *const *)options->pythons,
                        .hashes = (const char *const *)options->hashes};
}

void cli_options_clear(cli_options *options) {
    char *texts[] = {options->command, options->arms, options->workloads, options->keys,
                     options->out};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    GStrv lists[] = {options->traces, options->programs, options->allocators, options->pythons,
                     options->hashes};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
}
