#include "project.h"

#include "errors.h"
#include "fresh_code.h"
#include "programs.h"
#include "scratch.h"

#include <stdlib.h>
#include <string.h>

/* Of one length, since that of a path moves the stack and can move the time with it. */
static const char *const folder_names[SIDE_COUNT] = {"old", "new", "ctl"};

static bool identify(checkout_source *source, const char *typed, GError **error) {
    g_autoptr(GError) not_a_ref = NULL;
    source->commit = checkout_resolve_ref(typed, &not_a_ref);
    if (g_file_test(typed, G_FILE_TEST_IS_DIR))
        source->folder = realpath(typed, NULL);
    if (source->commit != NULL && source->folder != NULL)
        return fail_input(error, "'%s' is both a folder and a git ref; write ./%s or %s^0", typed,
                          typed, typed);
    return source->commit != NULL || source->folder != NULL ||
           fail_input(error, "'%s' is neither a folder nor a git ref (%s)", typed,
                      g_strdelimit(not_a_ref->message, "\n", ' '));
}

static bool split_builds(project *self, GError **error) {
    for (const char *const *step = self->request.builds; step != NULL && *step != NULL; step++) {
        GStrv words = program_words("--build", *step, error);
        if (words == NULL)
            return false;
        g_ptr_array_add(self->build_steps, words);
    }
    return true;
}

project *project_identify(const project_request *request, GError **error) {
    g_autoptr(project) self = g_new(project, 1);
    *self = (project){.request = *request,
                      .build_steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                      .warnings = g_ptr_array_new_with_free_func(g_free),
                      .top = checkout_top()};
    if (!split_builds(self, error) ||
        !identify(&self->sources[SIDE_OLD], request->names[SIDE_OLD], error) ||
        !identify(&self->sources[SIDE_NEW], request->names[SIDE_NEW], error) ||
        !checkout_check_sides(&self->sources[SIDE_OLD], &self->sources[SIDE_NEW], &self->same,
                              self->warnings, error))
        return NULL;
    self->scratch = scratch_folder_new(error);
    return self->scratch != NULL ? g_steal_pointer(&self) : NULL;
}

bool project_holds_current_folder(const project *self) {
    g_autofree char *here = realpath(".", NULL);
    return self->top != NULL || here == NULL ||
           checkout_path_below(here, self->sources[SIDE_OLD].folder) != NULL ||
           checkout_path_below(here, self->sources[SIDE_NEW].folder) != NULL;
}

/* A commit is entered where the user stands, or where the other side is, if that is a folder. */
static char *directory_in(const project *self, side_index side, const char *copy) {
    const checkout_source *other = &self->sources[side == SIDE_NEW ? SIDE_OLD : SIDE_NEW];
    g_autofree char *here = realpath(other->folder != NULL ? other->folder : ".", NULL);
    const char *inner = self->sources[side == SIDE_NEW].commit != NULL && here != NULL
                            ? checkout_path_below(here, self->top)
                            : NULL;
    g_autofree char *directory = g_build_filename(copy, inner, NULL);
    return g_strdup(g_file_test(directory, G_FILE_TEST_IS_DIR) ? directory : copy);
}

static char *copy_path(const project *self, side_index side) {
    return g_build_filename(self->scratch, folder_names[side], NULL);
}

static bool build_side(project *self, side_index side, GError **error) {
    g_autofree char *copy = copy_path(self, side);
    g_autofree char *built = copy_path(self, SIDE_OLD);
    bool builds = side != SIDE_CONTROL && self->build_steps->len > 0;
    if (side != SIDE_CONTROL)
        g_printerr("objbench: %s %s from %s\n", builds ? "building" : "copying", side_name(side),
                   self->request.names[side]);
    if (side == SIDE_CONTROL ? !checkout_run((const char *[]){"cp", "--archive", built, copy, NULL},
                                             NULL, NULL, error)
                             : !checkout_copy(&self->sources[side], builds, copy, error))
        return false;
    self->directories[side] = directory_in(self, side, copy);
    GStrv environment = g_environ_setenv(g_get_environ(), "PWD", self->directories[side], true);
    /* A git hook sets these, and they would lead a build back to the user's repository. */
    for (const char *const *name =
             (const char *[]){"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", NULL};
         *name != NULL; name++)
        environment = g_environ_unsetenv(environment, *name);
    self->environments[side] =
        g_environ_setenv(environment, "OBJBENCH_SIDE", folder_names[side], true);
    for (guint i = 0; builds && i < self->build_steps->len; i++)
        if (!checkout_run(self->build_steps->pdata[i], self->directories[side],
                          (const char *const *)self->environments[side], error))
            return false;
    return true;
}

static bool find_executable(project *self, side_index side, GError **error) {
    const char *name = self->request.command[0];
    g_autofree char *inside = g_canonicalize_filename(name, self->directories[side]);
    self->executables[side] = g_find_program_in_path(strchr(name, '/') != NULL ? inside : name);
    if (self->executables[side] != NULL)
        return true;
    if (strchr(name, '/') == NULL)
        return fail_run(error, "there is no '%s' on PATH; for a file of the project, write ./%s",
                        name, name);
    return fail_run(error, "%s has no executable '%s'%s", side_name(side), name,
                    self->build_steps->len == 0 ? "; --build CMD can make it" : "");
}

static bool differ(const char *first, const char *second) {
    return g_file_test(first, G_FILE_TEST_IS_REGULAR) &&
           g_file_test(second, G_FILE_TEST_IS_REGULAR) &&
           !checkout_run((const char *[]){"cmp", "--silent", first, second, NULL}, NULL, NULL,
                         NULL);
}

/* If `path` is the user's own copy of a file that differs between the sides: its name in them. */
static const char *name_in_sides(const project *self, const char *path) {
    g_autofree char *here = realpath(".", NULL);
    const char *const origins[] = {self->sources[SIDE_OLD].folder, self->sources[SIDE_NEW].folder,
                                   here, self->top};
    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++) {
        const char *inner = checkout_path_below(path, origins[i]);
        g_autofree char *old = g_build_filename(self->directories[SIDE_OLD], inner, NULL);
        g_autofree char *new = g_build_filename(self->directories[SIDE_NEW], inner, NULL);
        if (inner != NULL && differ(old, new))
            return inner;
    }
    return NULL;
}

static bool names_file_of_side(const project *self, const char *word) {
    g_auto(GStrv) parts = g_strsplit_set(word, " =;&|<>'\"", -1);
    for (char **part = parts; *part != NULL; part++) {
        g_autofree char *path = g_build_filename(self->directories[SIDE_NEW], *part, NULL);
        if (**part != '\0' && !g_path_is_absolute(*part) && g_file_test(path, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

/* The path from NEW's folder of a program of its own that is called `name`; else NULL. */
static char *own_program(const project *self, const char *name) {
    const char *find[] = {"find", ".",           "-type",  "f",     "-name",
                          name,   "-executable", "-print", "-quit", NULL};
    GString *found = checkout_output(find, self->directories[SIDE_NEW], NULL, NULL);
    return found != NULL ? g_string_free(found, *g_strchomp(found->str) == '\0') : NULL;
}

/* A command that runs the same files on both sides would pass whatever had changed. */
static bool check_command(project *self, GError **error) {
    const char *const *command = self->request.command;
    const char *executable = self->executables[SIDE_NEW];
    bool uses_side = checkout_path_below(executable, self->scratch) != NULL;
    const char *inner = uses_side ? NULL : name_in_sides(self, executable);
    if (inner != NULL)
        return fail_input(error, "both sides would run %s, and not their own; write ./%s",
                          executable, inner);
    /* An installed release of the project would run on both sides, whatever files it is given. */
    g_autofree char *own =
        uses_side || strchr(command[0], '/') != NULL ? NULL : own_program(self, command[0]);
    if (own != NULL)
        return fail_input(error,
                          "both sides would run %s from PATH, and not their own; write %s, or "
                          "that whole path if you mean it",
                          executable, own);
    for (const char *const *word = command + 1; *word != NULL; word++) {
        uses_side |= names_file_of_side(self, *word);
        if ((inner = name_in_sides(self, *word)) != NULL)
            g_ptr_array_add(self->warnings,
                            g_strdup_printf("Both sides read `%s`. For each one's own, write `%s`.",
                                            *word, inner));
    }
    if (!uses_side)
        g_ptr_array_add(
            self->warnings,
            g_strdup_printf("The command names no file of the sides. Unless `%s` takes "
                            "the project from the current folder, both ran the same code.",
                            executable));
    return true;
}

bool project_build(project *self, GError **error) {
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        if (!build_side(self, side, error)) {
            g_prefix_error(error, "cannot build %s: ", side_name(side));
            return false;
        }
        if (!find_executable(self, side, error))
            return false;
        g_autofree char *copy = copy_path(self, side);
        self->code[side] = fresh_code_list(copy, self->executables[side], error);
        if (self->code[side] == NULL)
            return false;
    }
    return check_command(self, error);
}

void project_free(project *self) {
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        g_free(self->directories[side]);
        g_free(self->executables[side]);
        g_strfreev(self->environments[side]);
        g_clear_pointer(&self->code[side], g_ptr_array_unref);
    }
    checkout_source_clear(&self->sources[SIDE_OLD]);
    checkout_source_clear(&self->sources[SIDE_NEW]);
    g_ptr_array_unref(self->build_steps);
    g_ptr_array_unref(self->warnings);
    g_free(self->top);
    g_free(self->same);
    scratch_folder_remove(self->scratch);
    g_free(self);
}
