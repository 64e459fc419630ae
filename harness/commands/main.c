/* Picks the subcommand, and prints its error if it has one. */
#include "cli.h"
#include "document.h"
#include "installation.h"
#include "plain_text.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ENTRY(command) extern const cli_command command;
#include "commands.inc"
#undef ENTRY

static const cli_command *commands[] = {
#define ENTRY(command) &(command),
#include "commands.inc"
#undef ENTRY
    NULL};
enum { COMMAND_COUNT = G_N_ELEMENTS(commands) - 1 };

static int by_order(const void *a, const void *b) {
    return (*(const cli_command *const *)a)->order - (*(const cli_command *const *)b)->order;
}

static void print_usage(FILE *stream) {
    fputs(
        "Usage: objbench COMMAND [OPTION...]\n\n"
        "Measures which allocator, freelist and hash choices pay off for Python-style objects.\n\n"
        "Commands:\n",
        stream);
    qsort(commands, COMMAND_COUNT, sizeof *commands, by_order);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(stream, "  %-8s %.*s\n", commands[i]->name,
                (int)strcspn(commands[i]->summary, "\n"), commands[i]->summary);
    fputs(
        "\nExamples:\n"
        "  objbench run --quick\n"
        "  objbench run --help\n\n"
        "Exit status: 0 fine, 1 regression, 2 bad usage or input, 3 a run failed, 4 not judged.\n",
        stream);
}

static int run_command(int argc, char **argv, GError **error) {
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(commands[i]->name, argv[0]) == 0)
            return commands[i]->run(argc, argv, error);
    if (strcmp(argv[0], "help") == 0 && argc == 2)
        return run_command(2, (char *[]){argv[1], "--help", NULL}, error);
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[0]))
        print_usage(stdout);
    else if (strcmp(argv[0], "--version") == 0)
        puts("objbench " OBJBENCH_VERSION);
    else
        (void)fail_input(error, "there is no command '%s'; see 'objbench --help'", argv[0]);
    return EXIT_FINE;
}

/* A write past `ulimit -f` then fails like any other. Children would inherit SIG_IGN. */
static void survive_signal(int number) {
    (void)number;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    g_autofree char *share = g_build_filename(installation_own_prefix(), OBJBENCH_SHARE, NULL);
    document_set_share_folder(share);
    signal(SIGXFSZ, survive_signal);
    plain_text_filter_messages();
    cli_set_commands(commands);

    g_autoptr(GError) error = NULL;
    int status = run_command(argc - 1, argv + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && error == NULL)
        (void)fail_run(&error, "cannot write to standard output");
    if (error == NULL)
        return status;
    g_printerr("objbench: %s\n", error->message);
    return error->domain == OBJBENCH_ERROR ? error->code : EXIT_BAD_INPUT;
}
