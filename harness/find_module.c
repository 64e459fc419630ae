/* objbench-find-module PYTHON MODULE [LINK] prints the path of one of our modules for that
 * interpreter, which it compiles if need be, and points LINK at it. The attach library starts it,
 * as only that library learns which Python a user's command leads to. */
#include "errors.h"
#include "interpreters.h"

#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc != 3 && argc != 4) {
        fputs("Usage: objbench-find-module PYTHON MODULE [LINK]\n", stderr);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(interpreter) python = interpreter_describe(argv[1], &error);
    g_autofree char *module =
        python != NULL ? interpreter_module(python, NULL, argv[2], &error) : NULL;
    if (module == NULL) {
        fprintf(stderr, "objbench: %s\n", error->message);
        return EXIT_BAD_INPUT;
    }
    if (argc == 4) {
        /* Without the link, the next process only has to ask again. */
        g_autofree char *folder = g_path_get_dirname(argv[3]);
        g_mkdir_with_parents(folder, 0700);
        unlink(argv[3]);
        G_GNUC_UNUSED int linked = symlink(module, argv[3]);
    }
    return puts(module) == EOF ? EXIT_RUN_FAILED : EXIT_FINE;
}
