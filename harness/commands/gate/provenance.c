#include "provenance.h"

#include "escort.h"
#include "redirect.h"
#include "side_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static GHashTable *set_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static char *source_of(const char *path) {
    const char *cache = g_strrstr(path, "/__pycache__/");
    if (cache == NULL)
        return g_strdup(path);
    const char *name = cache + strlen("/__pycache__/");
    return g_strdup_printf("%.*s/%.*s.py", (int)(cache - path), path, (int)strcspn(name, "."),
                           name);
}

void used_files_read(used_files *self, const char *log, const char *executable) {
    *self = (used_files){set_new(), set_new()};
    g_autofree char *text = NULL, *real = realpath(executable, NULL);
    gsize length = 0;
    g_file_get_contents(log, &text, &length, NULL);
    for (gsize at = 0; at + 1 < length; at += strlen(text + at) + 1) {
        if (text[at + 1] == '/')
            g_hash_table_add(self->used, source_of(text + at + 1));
        if (text[at] == ESCORT_EXECUTED)
            g_hash_table_add(self->executed, g_strdup(text + at + 1));
    }
    if (real != NULL)
        g_hash_table_add(self->used, g_steal_pointer(&real));
}

static gboolean ends_with(gpointer path, gpointer value, gpointer suffix) {
    (void)value;
    return g_str_has_suffix(path, suffix);
}

bool used_files_have_suffix(const used_files *self, const char *suffix) {
    return g_hash_table_find(self->used, ends_with, (gpointer)suffix) != NULL;
}

void used_files_clear(used_files *self) {
    g_clear_pointer(&self->used, g_hash_table_unref);
    g_clear_pointer(&self->executed, g_hash_table_unref);
}

typedef struct {
    const project *sides;
    side_index side;
    /* Stems of the side's own files that it used, and of their programs that the change may bear
     * on. */
    GHashTable *own_stems, *program_stems;
    /* Whether a file has changed that a compiler may read. */
    bool may_change_binaries;
} inquiry;

static const char *name_of(const char *path) {
    return strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
}

static bool is_library(const char *path) {
    return g_str_has_suffix(path, ".so") || strstr(name_of(path), ".so.") != NULL;
}

/* A file's name, without a library's version. */
static char *stem_of(const char *path) {
    const char *name = name_of(path), *version = strstr(name, ".so.");
    return g_strndup(name, version != NULL ? (gsize)(version - name) + 3 : strlen(name));
}

static bool is_program(const char *path) {
    return is_library(path) || g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

static bool is_binary(const char *path) {
    g_autoptr(GMappedFile) file = is_program(path) ? g_mapped_file_new(path, false, NULL) : NULL;
    return file != NULL && g_mapped_file_get_length(file) > 4 &&
           memcmp(g_mapped_file_get_contents(file), "\177ELF", 4) == 0;
}

static char *in_side(const project *sides, side_index side, const char *inner) {
    return g_build_filename(sides->roots[side], inner, NULL);
}

static bool is_same_on_both_sides(const project *sides, const char *inner) {
    g_autofree char *old = in_side(sides, SIDE_OLD, inner), *new = in_side(sides, SIDE_NEW, inner);
    return side_files_same(old, new);
}

static bool is_package(const char *root, const char *folder, size_t length) {
    g_autofree char *marker = g_strdup_printf("%s/%.*s/__init__.py", root, (int)length, folder);
    return g_file_test(marker, G_FILE_TEST_EXISTS);
}

/* The end of a module's path that `import` names; NULL for the standard library or a lone script.
 */
static const char *import_path_of(const char *path) {
    const char *packages = g_strrstr(path, "-packages/");
    if (packages != NULL)
        return packages + strlen("-packages/");
    const char *start = name_of(path);
    while (start > path + 1 && is_package("", path, (size_t)(start - path)))
        start = (const char *)memrchr(path, '/', (size_t)(start - 1 - path)) + 1;
    g_autofree char *landmark = g_strdup_printf("%.*sos.py", (int)(start - path), path);
    return start == name_of(path) || g_file_test(landmark, G_FILE_TEST_EXISTS) ? NULL : start;
}

/* Whether the changed file is this module, or lies in its package. */
static bool is_in_module(const project *sides, const char *changed, const char *import_path) {
    size_t top = strcspn(import_path, "/");
    for (const char *part = changed;; part = strchr(part, '/') + 1) {
        size_t before = (size_t)(part - changed);
        if (strncmp(part, import_path, top + 1) == 0 &&
            !is_package(sides->roots[SIDE_NEW], changed, before) &&
            (strcmp(part, import_path) == 0 ||
             is_package(sides->roots[SIDE_NEW], changed, before + top)))
            return true;
        if (strchr(part, '/') == NULL)
            return false;
    }
}

static bool has_package(const project *sides, const char *import_path) {
    size_t top = strcspn(import_path, "/");
    g_autofree char *source_folder = in_side(sides, SIDE_NEW, "src");
    return is_package(sides->roots[SIDE_NEW], import_path, top) ||
           is_package(source_folder, import_path, top);
}

static bool is_installed_module(const inquiry *self, const char *path, const used_files *files) {
    bool is_module = g_str_has_suffix(path, ".py") || g_str_has_suffix(path, ".so");
    const char *import_path = is_module ? import_path_of(path) : NULL;
    if (import_path == NULL)
        return false;
    const GPtrArray *changed = self->sides->changed;
    bool bears =
        is_library(path) && self->may_change_binaries && has_package(self->sides, import_path);
    for (guint i = 0; i < changed->len && !bears; i++)
        bears = is_in_module(self->sides, changed->pdata[i], import_path);
    /* A tool of the command may use an installed release beside the side's own. */
    g_autofree char *ending = g_strconcat("/", import_path, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, files->used);
    for (gpointer other; bears && g_hash_table_iter_next(&each, &other, NULL);)
        bears = checkout_path_below(other, self->sides->roots[self->side]) == NULL ||
                !g_str_has_suffix(other, ending);
    return bears;
}

/* One that the command names is shared on purpose, as a script that drives both sides is. */
static bool is_copy_of_changed_file(const project *sides, const char *path) {
    struct stat file;
    for (guint i = 0; i < sides->changed->len; i++) {
        const char *changed = sides->changed->pdata[i];
        if (strcmp(name_of(changed), name_of(path)) != 0 || stat(path, &file) != 0 ||
            file.st_size == 0 || g_strv_contains(sides->request.command, path))
            continue;
        g_autofree char *old = in_side(sides, SIDE_OLD, changed);
        g_autofree char *new = in_side(sides, SIDE_NEW, changed);
        if (side_files_same(path, old) || side_files_same(path, new))
            return true;
    }
    return false;
}

/* The loader of an editable install is rewritten too, and the escort overrules it. */
static bool was_written_by_last_build(const project *sides, const char *path) {
    struct stat file;
    bool is_module = g_str_has_suffix(path, ".py") && strstr(path, "-packages/") != NULL &&
                     strstr(name_of(path), "editable") == NULL;
    if (stat(path, &file) != 0)
        return false;
    gint64 written_us = file.st_ctim.tv_sec * G_USEC_PER_SEC + file.st_ctim.tv_nsec / 1000;
    return written_us >= sides->last_build_us[0] && written_us < sides->last_build_us[1] &&
           (is_module || is_binary(path));
}

static bool is_stale_in_project(const inquiry *self, const char *path, const char *inner) {
    return g_ptr_array_find_with_equal_func(self->sides->changed, inner, g_str_equal, NULL) ||
           (self->may_change_binaries && is_binary(path) &&
            !is_same_on_both_sides(self->sides, inner));
}

/* A new benchmark is shared on purpose, if the command names it, its folder or a script there. */
static bool is_shared_benchmark(const inquiry *self, const char *inner) {
    g_autofree char *old = in_side(self->sides, SIDE_OLD, inner);
    if (g_file_test(old, G_FILE_TEST_EXISTS) || !g_str_has_suffix(inner, ".py"))
        return false;
    g_autofree char *folder = g_path_get_dirname(inner);
    for (char **word = self->sides->commands[self->side]; *word != NULL; word++) {
        g_auto(GStrv) test = g_strsplit(*word, "::", 2);
        g_autofree char *real = **word == '/' ? realpath(test[0], NULL) : NULL;
        const char *named = redirect_inner_path(self->sides, real);
        g_autofree char *beside = named != NULL ? g_path_get_dirname(named) : NULL;
        if (named != NULL && (checkout_path_below(inner, named) != NULL ||
                              (g_str_has_suffix(named, ".py") && strcmp(beside, folder) == 0)))
            return true;
    }
    return false;
}

/* Where it came from and the remedy, or NULL if it may be shared. */
static const char *fault_of(const inquiry *self, const char *path, const used_files *files) {
    const project *sides = self->sides;
    const char *inner = redirect_inner_path(sides, path);
    if (inner == NULL)
        inner = checkout_path_below(path, sides->roots[self->side == SIDE_OLD]);
    if (inner != NULL && is_stale_in_project(self, path, inner) &&
        !is_shared_benchmark(self, inner)) {
        g_autofree char *own = in_side(sides, self->side, inner);
        if (is_binary(path))
            return "which is not built from its own copy. Have `--build` make it, and find it by "
                   "a relative path, or by `$ORIGIN` in an rpath";
        return g_file_test(own, G_FILE_TEST_EXISTS)
                   ? "and not its own copy of that file. Reach it by a relative path, and run "
                     "Python without `-I` or `-E`"
                   : "which only the other side has. If the code has moved, add "
                     "`--build 'pip install .'`, or a relative `PYTHONPATH` with both places";
    }
    if (self->side == SIDE_OLD && was_written_by_last_build(sides, path))
        return "which the build of NEW wrote last. Have `--build` write only into the current "
               "folder, as `python -m venv env` and `env/bin/pip install .` do";
    if (inner == NULL && is_installed_module(self, path, files))
        return "an installed copy of the project. Add `--build 'pip install .'`, or use "
               "`pip install -e .` in that environment";
    g_autofree char *stem = stem_of(path);
    if (!g_hash_table_contains(self->own_stems, stem) &&
        ((g_hash_table_contains(self->program_stems, stem) && is_program(path)) ||
         (inner == NULL && is_copy_of_changed_file(sides, path))))
        return "in place of its own file of that name. Name that one by a relative path, or put "
               "its folder first in the search path";
    return NULL;
}

static void add_program_stems(inquiry *self, side_index side) {
    g_autoptr(GPtrArray) files = side_files_list(self->sides->roots[side]);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = in_side(self->sides, side, files->pdata[i]);
        /* Modules go by their packages, as many share a name. */
        if (is_program(path) && !g_str_has_suffix(path, ".py") &&
            (is_binary(path) ? self->may_change_binaries
                             : !is_same_on_both_sides(self->sides, files->pdata[i])))
            g_hash_table_add(self->program_stems, stem_of(path));
    }
}

/* For an interpreter that the escort cannot enter. */
static bool names_own_file(const project *sides, side_index side) {
    for (char **word = sides->commands[side] + 1; *word != NULL; word++) {
        g_auto(GStrv) parts = g_strsplit_set(*word, " =;&|<>'\"", -1);
        for (char **part = parts; *part != NULL; part++) {
            g_autofree char *path = g_canonicalize_filename(*part, sides->directories[side]);
            if (**part != '\0' && checkout_path_below(path, sides->roots[side]) != NULL &&
                g_file_test(path, G_FILE_TEST_EXISTS))
                return true;
        }
    }
    return false;
}

char *provenance_objection(const project *sides, side_index side, const used_files *files) {
    if (sides->changed->len == 0)
        return NULL;
    g_autoptr(GHashTable) own_stems = set_new(), program_stems = set_new();
    inquiry self = {sides, side, own_stems, program_stems, false};
    for (guint i = 0; i < sides->changed->len && !self.may_change_binaries; i++)
        self.may_change_binaries =
            !g_regex_match_simple("(?<!setup)\\.(pyi?|json|ya?ml|html|css|csv|png|svg)$",
                                  sides->changed->pdata[i], G_REGEX_RAW, 0);
    add_program_stems(&self, SIDE_OLD);
    add_program_stems(&self, SIDE_NEW);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files->used), (GCompareFunc)strcmp);
    for (const GList *each = paths; each != NULL; each = each->next)
        if (checkout_path_below(each->data, sides->roots[side]) != NULL)
            g_hash_table_add(own_stems, stem_of(each->data));
    for (const GList *each = paths; each != NULL; each = each->next) {
        const char *fault = checkout_path_below(each->data, sides->roots[side]) == NULL
                                ? fault_of(&self, each->data, files)
                                : NULL;
        if (fault != NULL)
            return g_strdup_printf("%s used `%s`, %s.", side_name(side), (char *)each->data, fault);
    }
    if (g_hash_table_size(own_stems) > 0 || names_own_file(sides, side))
        return NULL;
    return g_strdup_printf("The command used no file of %s, so it cannot show the change. Name the "
                           "project's program or script by a relative path.",
                           side_name(side));
}

char *provenance_lacking_environment(const project *sides, side_index side, const char *output) {
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GDir) listing = output != NULL ? g_dir_open(here, 0, NULL) : NULL;
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *users = g_build_filename(here, name, NULL);
        g_autofree char *own = g_build_filename(sides->directories[side], name, NULL);
        if (strstr(output, name) != NULL && side_files_is_installed(users, here) &&
            !g_file_test(own, G_FILE_TEST_EXISTS))
            return g_strdup_printf("Its copy has no `%s`, as git does not track that. Reach it by "
                                   "`PATH` or by its absolute path, or have `--build` make one.",
                                   name);
    }
    return NULL;
}
