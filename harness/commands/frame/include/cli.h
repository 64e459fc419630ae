/* What a subcommand is. The file cmd_<verb>.c defines `const cli_command cmd_<verb>`. */
#pragma once

#include "errors.h"

typedef struct cli_command {
    const char *name;
    /* Its place in `objbench --help`: list 10, run 20, report 30, compare 40, gate 50, record 60,
     * live 70, profile 80, sweep 90, keys 100. */
    int order;
    /* What follows the options in the usage line. */
    const char *operands;
    const char *summary;
    /* Ends the command's --help. */
    const char *examples;
    /* argv[0] is the verb. Returns the exit status; if it sets `error`, main prints that and
     * exits with the error's status instead. */
    int (*run)(int argc, char **argv, GError **error);
} cli_command;

/* Parses the options and answers --help. Leaves the verb and the operands in argv, without the
 * "--". Take all text as G_OPTION_ARG_FILENAME, which keeps its bytes in any locale, and
 * fractions through cli_parse_number. */
gboolean cli_parse(const cli_command *command, const GOptionEntry *entries, int *argc, char ***argv,
                   GError **error);

/* Reads the value of `option` as a number from `low` to `high`. NULL text changes nothing. */
gboolean cli_parse_number(const char *option, const char *text, double low, double high,
                          double *number, GError **error);

/* The same, for a whole number. */
gboolean cli_parse_count(const char *option, const char *text, guint low, guint high, guint *count,
                         GError **error);

/* Creates the output folder and checks that it is writable; call it before measuring. Without
 * --out (NULL) it makes a new dated folder under results/. Returns the path. */
char *cli_output_folder(const char *out, GError **error);

/* Where in `out` a run goes: one that did not go well never replaces an earlier one. */
char *cli_folder_for_outcome(const char *out, gboolean went_well);

/* For main: points results/latest at the dated folder, or removes that if it stayed empty. */
void cli_finish_output_folder(void);
