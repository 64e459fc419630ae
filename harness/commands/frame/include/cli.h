/* What a subcommand is. The file cmd_<verb>.c defines `const cli_command cmd_<verb>`. */
#pragma once

#include "arms.h"
#include "errors.h"
#include "publication.h"

/* The options that mean the same to every command that takes them, in the order of --help. */
typedef enum {
    OPTION_ARMS,
    OPTION_WORKLOADS,
    OPTION_KEYS,
    OPTION_TRACE,
    OPTION_PROGRAM,
    OPTION_ALLOCATOR,
    OPTION_PYTHON,
    OPTION_HASH,
    OPTION_QUICK,
    OPTION_ROUNDS,
    OPTION_SCALE,
    OPTION_BUDGET,
    OPTION_TIMEOUT,
    OPTION_HASH_SEED,
    OPTION_OUT,
    OPTION_COUNT,
} cli_shared_option;

#define USUAL_HELP ""

/* Their values. What was not given is NULL, false or 0, unless it says otherwise. */
typedef struct cli_options {
    /* The whole command as typed, quoted for a shell. */
    char *command;
    char *arms, *workloads, *keys, *out;
    GStrv traces, programs, allocators, pythons, hashes;
    bool quick;
    guint rounds;
    double scale;
    /* NAN if not given. */
    double budget_s, timeout_s;
    guint hash_seed;
    bool has_hash_seed;
} cli_options;

void cli_options_clear(cli_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_options, cli_options_clear)

/* What they add to the arms; it borrows from them. */
arm_extras cli_extras(const cli_options *options);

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
    /* The shared options that it takes, each with a line of help or USUAL_HELP. */
    const char *takes[OPTION_COUNT];
    /* How its results are drawn. NULL if it stores none. */
    const result_kind *kind;
    /* argv[0] is the verb. Returns the exit status; if it sets `error`, main prints that and
     * exits with the error's status instead. */
    int (*run)(int argc, char **argv, GError **error);
} cli_command;

/* For main: every command, ending in NULL. */
void cli_set_commands(const cli_command *const *commands);
const cli_command *const *cli_commands(void);

/* Parses the shared options and the command's `own`, which may be NULL, and answers --help. Leaves
 * the verb and the operands in argv, without the "--". Take all text as G_OPTION_ARG_FILENAME,
 * which keeps its bytes in any locale, and numbers through cli_parse_number or cli_parse_count. */
bool cli_read_options(const cli_command *command, const GOptionEntry *own, int *argc, char ***argv,
                      cli_options *options, GError **error);

/* Reads the value of `option` as a number from `low` to `high`. NULL text changes nothing. */
gboolean cli_parse_number(const char *option, const char *text, double low, double high,
                          double *number, GError **error);

/* The same, for a whole number. */
gboolean cli_parse_count(const char *option, const char *text, guint low, guint high, guint *count,
                         GError **error);
