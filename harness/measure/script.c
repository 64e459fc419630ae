#include "script.h"

#include "errors.h"
#include "programs.h"
#include "secrets.h"

#include <elf.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Takes over `words` and `summary`. */
static script *script_new(GStrv words, char *summary, bool is_users) {
    script made = {.facts = {.name = g_strdup(SCRIPT_GROUP),
                             .summary = summary,
                             .revision = 1,
                             .threads = NAN,
                             .own_process = true,
                             .is_program = true},
                   .words = words,
                   .is_users = is_users};
    return g_memdup2(&made, sizeof made);
}

void script_free(script *self) {
    if (self->habits != NULL)
        self->free_habits(self->habits);
    g_free(self->facts.name);
    g_free(self->facts.summary);
    g_strfreev(self->words);
    g_free(self);
}

/* Its first line is a docstring that says what it does. */
script *script_bundled(const char *path) {
    g_autofree char *text = NULL;
    const char *said =
        g_file_get_contents(path, &text, NULL, NULL) ? text + strspn(text, "\"") : "";
    return script_new(g_strdupv((char *[]){(char *)path, NULL}),
                      g_strndup(said, strcspn(said, "\"\n")), false);
}

static bool is_executable_code(FILE *file) {
    char start[4];
    return fread(start, 1, sizeof start, file) == sizeof start &&
           memcmp(start, ELFMAG, SELFMAG) == 0;
}

static bool check_file(const char *path, GError **error) {
    g_autofree char *shown = secrets_command((const char *[]){path, NULL});
    g_autofree char *command = g_find_program_in_path(path);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail_input(error, "--program: %s is not a regular file", shown);
    FILE *file = fopen(path, "rbe");
    if (file == NULL && command == NULL && *path != '-')
        return fail_input(error, "--program: cannot read %s: %s", shown, g_strerror(errno));
    bool is_script = file != NULL && !is_executable_code(file);
    if (file != NULL)
        fclose(file);
    return is_script ||
           fail_input(
               error,
               "--program takes a Python script and its arguments, and %s is none. OBJBENCH_PYTHON names the interpreter, and 'objbench live' runs any command",
               shown);
}

script *script_of_user(const char *line, GError **error) {
    /* A name with a space, quoted once and not twice. */
    g_auto(GStrv) words = g_file_test(line, G_FILE_TEST_IS_REGULAR)
                              ? g_strdupv((char *[]){(char *)line, NULL})
                              : program_words("--program", line, error);
    if (words == NULL)
        return NULL;
    /* Inside the quotes, the shell has left it alone. */
    if (g_str_has_prefix(*words, "~/")) {
        g_autofree char *typed = *words;
        *words = g_build_filename(g_get_home_dir(), typed + 1, NULL);
    }
    g_autofree char *shown = secrets_command((const char *const *)words);
    if (!check_file(*words, error))
        return NULL;
    return script_new(g_steal_pointer(&words), g_strconcat("Your script: ", shown, NULL), true);
}
