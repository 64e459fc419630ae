/* Option parsing that all subcommands share. */
#include "cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

gboolean cli_parse(const cli_command *command, const GOptionEntry *entries, int *argc, char ***argv,
                   GError **error) {
    gboolean help = FALSE;
    const GOptionEntry common[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL}, {0}};
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_help_enabled(context, FALSE);
    if (entries != NULL)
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
    return TRUE;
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
