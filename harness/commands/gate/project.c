#include "project.h"

#include "errors.h"
#include "fresh_code.h"
#include "programs.h"
#include "python_side.h"
#include "redirect.h"
#include "scratch.h"
#include "secrets.h"
#include "side_files.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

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
        /* So that its credentials are known, should it print them. */
        g_free(secrets_command((const char *const *)words));
        g_ptr_array_add(self->build_steps, words);
    }
    return true;
}

/* The repository around the current folder counts, unless a side is only a part of it. */
static void find_origins(project *self) {
    bool has_top = self->top != NULL;
    for (side_index side = SIDE_OLD; side <= SIDE_NEW; side++) {
        const char *folder = self->sources[side].folder;
        if (folder == NULL)
            continue;
        bool is_inner = checkout_path_below(folder, self->sources[SIDE_OLD].folder) != NULL;
        g_ptr_array_insert(self->origins, is_inner ? 0 : -1, g_strdup(folder));
        has_top &= checkout_path_below(folder, self->top) == NULL;
    }
    if (has_top)
        g_ptr_array_add(self->origins, g_strdup(self->top));
}

project *project_identify(const project_request *request, GError **error) {
    g_autoptr(project) self = g_new(project, 1);
    *self = (project){.request = *request,
                      .build_steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                      .warnings = g_ptr_array_new_with_free_func(g_free),
                      .origins = g_ptr_array_new_with_free_func(g_free),
                      .top = checkout_top()};
    if (!split_builds(self, error) ||
        !identify(&self->sources[SIDE_OLD], request->names[SIDE_OLD], error) ||
        !identify(&self->sources[SIDE_NEW], request->names[SIDE_NEW], error) ||
        !checkout_check_sides(&self->sources[SIDE_OLD], &self->sources[SIDE_NEW], &self->same,
                              self->warnings, error))
        return NULL;
    find_origins(self);
    g_autofree char *scratch = scratch_folder_new(error);
    /* The escort reports real paths. */
    self->scratch = scratch != NULL ? realpath(scratch, NULL) : NULL;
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

static void enter_side(project *self, side_index side) {
    g_autofree char *copy = copy_path(self, side);
    bool has_folder =
        self->sources[SIDE_OLD].folder != NULL || self->sources[SIDE_NEW].folder != NULL;
    self->directories[side] = directory_in(self, side, copy);
    self->roots[side] = g_strdup(has_folder ? self->directories[side] : copy);
    GStrv environment = g_environ_setenv(g_get_environ(), "PWD", self->directories[side], true);
    /* A git hook sets these, and they would lead a build back to the user's repository. */
    for (const char *const *name =
             (const char *[]){"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", NULL};
         *name != NULL; name++)
        environment = g_environ_unsetenv(environment, *name);
    environment = g_environ_setenv(environment, "OBJBENCH_SIDE", folder_names[side], true);
    self->environments[side] = redirect_environment(self, side, environment);
}

static bool copy_side(project *self, side_index side, GError **error) {
    g_autofree char *copy = copy_path(self, side);
    g_printerr("objbench: copying %s from %s\n", side_name(side), self->request.names[side]);
    if (!checkout_copy(&self->sources[side], self->build_steps->len > 0, copy, error))
        return false;
    enter_side(self, side);
    python_side_level(self, side);
    return true;
}

/* Files are stamped by a clock that lags by a tick, so this waits until it has caught up. */
static gint64 file_time_us(void) {
    gint64 now_us = g_get_real_time();
    struct timespec coarse;
    while (clock_gettime(CLOCK_REALTIME_COARSE, &coarse) == 0 &&
           coarse.tv_sec * G_USEC_PER_SEC + coarse.tv_nsec / 1000 < now_us)
        g_usleep(1000);
    return now_us;
}

static bool build_side(project *self, side_index side, GError **error) {
    if (self->build_steps->len == 0)
        return true;
    g_printerr("objbench: building %s\n", side_name(side));
    self->last_build_us[0] = file_time_us();
    for (guint i = 0; i < self->build_steps->len; i++) {
        g_auto(GStrv) words = redirect_words(self, side, self->build_steps->pdata[i]);
        if (!checkout_run((const char *const *)words, self->directories[side],
                          (const char *const *)self->environments[side], error))
            return false;
    }
    self->last_build_us[1] = file_time_us();
    return python_side_keep_install(self, side, error);
}

static bool for_both_sides(project *self, bool (*step)(project *, side_index, GError **),
                           GError **error) {
    for (side_index side = SIDE_OLD; side <= SIDE_NEW; side++) {
        if (!step(self, side, error)) {
            g_prefix_error(error, "cannot build %s: ", side_name(side));
            return false;
        }
    }
    return true;
}

static char *find_on_path(const project *self, side_index side, const char *name) {
    const char *path = g_environ_getenv(self->environments[side], "PATH");
    g_auto(GStrv) folders = g_strsplit(path != NULL ? path : "/bin:/usr/bin", ":", -1);
    char *found = NULL;
    for (char **folder = folders; *folder != NULL && found == NULL; folder++) {
        g_autofree char *whole = g_canonicalize_filename(*folder, self->directories[side]);
        g_autofree char *candidate = g_build_filename(whole, name, NULL);
        found = g_find_program_in_path(candidate);
    }
    return found;
}

/* A virtual environment in the project is in no commit, so both sides use the user's. */
static char *find_in_environment(const project *self, const char *name) {
    g_autofree char *path = g_canonicalize_filename(name, NULL);
    g_autofree char *old = g_canonicalize_filename(name, self->directories[SIDE_OLD]);
    g_autofree char *new = g_canonicalize_filename(name, self->directories[SIDE_NEW]);
    bool both_have_it =
        g_file_test(old, G_FILE_TEST_EXISTS) && g_file_test(new, G_FILE_TEST_EXISTS);
    return !both_have_it && side_files_is_installed(path, "/") ? g_find_program_in_path(path)
                                                               : NULL;
}

static bool find_command(project *self, side_index side, GError **error) {
    const char *name = self->request.command[0];
    g_auto(GStrv) words = g_strdupv((GStrv)self->request.command);
    char *found = strchr(name, '/') == NULL ? find_on_path(self, side, name)
                                            : find_in_environment(self, name);
    if (found == NULL && strchr(name, '/') == NULL)
        return fail_run(error, "there is no '%s' on PATH; for a file of the project, write ./%s",
                        name, name);
    if (found != NULL) {
        g_free(words[0]);
        words[0] = found;
    }
    self->commands[side] = redirect_words(self, side, (const char *const *)words);
    g_autofree char *path =
        g_canonicalize_filename(self->commands[side][0], self->directories[side]);
    self->executables[side] = g_find_program_in_path(path);
    return self->executables[side] != NULL ||
           fail_run(error, "%s has no executable '%s'%s", side_name(side), name,
                    self->build_steps->len == 0 ? "; --build CMD can make it" : "");
}

bool project_build(project *self, GError **error) {
    if (!for_both_sides(self, copy_side, error))
        return false;
    self->changed = side_files_changed(self->roots[SIDE_OLD], self->roots[SIDE_NEW]);
    g_autofree char *old = copy_path(self, SIDE_OLD), *control = copy_path(self, SIDE_CONTROL);
    if (!for_both_sides(self, build_side, error) || !python_side_copy_escort(self, error) ||
        !checkout_run((const char *[]){"cp", "--archive", old, control, NULL}, NULL, NULL, error))
        return false;
    enter_side(self, SIDE_CONTROL);
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        self->environments[side] = python_side_environment(self, side, self->environments[side]);
        g_autofree char *copy = copy_path(self, side);
        if (!find_command(self, side, error) ||
            (self->code[side] = fresh_code_list(copy, self->executables[side], error)) == NULL)
            return false;
    }
    return true;
}

void project_free(project *self) {
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        g_free(self->roots[side]);
        g_free(self->directories[side]);
        g_strfreev(self->commands[side]);
        g_free(self->executables[side]);
        g_strfreev(self->environments[side]);
        g_clear_pointer(&self->code[side], g_ptr_array_unref);
    }
    checkout_source_clear(&self->sources[SIDE_OLD]);
    checkout_source_clear(&self->sources[SIDE_NEW]);
    g_ptr_array_unref(self->build_steps);
    g_ptr_array_unref(self->warnings);
    g_ptr_array_unref(self->origins);
    g_clear_pointer(&self->changed, g_ptr_array_unref);
    g_free(self->top);
    g_free(self->same);
    scratch_folder_remove(self->scratch);
    g_free(self);
}
