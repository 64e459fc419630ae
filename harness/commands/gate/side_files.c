#include "side_files.h"

#include <string.h>
#include <sys/stat.h>

#define DOCUMENTATION                                                                              \
    "\\.(md|rst|adoc)$|(^|/)(README|LICEN[CS]E|COPYING|NEWS|CHANGE(S|LOG)|AUTHORS)(\\.txt)?$|"     \
    "(^|/)\\.git"
/* An installer makes a module that holds the version. */
#define WRITTEN_MODULE "(^|/)(?![^/]*version)[^/]*\\.py$"

static bool holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool holds_packages(const char *folder) {
    return g_str_has_suffix(folder, "/node_modules") || holds(folder, "pyvenv.cfg") ||
           holds(folder, "conda-meta");
}

bool side_files_is_installed(const char *path, const char *root) {
    g_autofree char *folder = g_strdup(path);
    for (; strlen(folder) > strlen(root); *strrchr(folder, '/') = '\0')
        if (holds_packages(folder))
            return true;
    return false;
}

static void add_files(GPtrArray *files, const char *folder, size_t root_length) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat file;
        if (lstat(path, &file) != 0 || strcmp(name, ".git") == 0)
            continue;
        if (S_ISREG(file.st_mode))
            g_ptr_array_add(files, g_strdup(path + root_length + 1));
        else if (S_ISDIR(file.st_mode) && !holds_packages(path))
            add_files(files, path, root_length);
    }
}

GPtrArray *side_files_list(const char *root) {
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    add_files(files, root, strlen(root));
    return files;
}

static GBytes *bytes_of(const char *path) {
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    return file != NULL ? g_mapped_file_get_bytes(file) : NULL;
}

bool side_files_same(const char *first, const char *second) {
    g_autoptr(GBytes) one = bytes_of(first), other = bytes_of(second);
    return one != NULL && other != NULL && g_bytes_equal(one, other);
}

static bool matches(const char *pattern, const char *file) {
    return g_regex_match_simple(pattern, file, G_REGEX_RAW, 0);
}

GPtrArray *side_files_changed(const char *old_root, const char *new_root) {
    g_autoptr(GPtrArray) olds = side_files_list(old_root), news = side_files_list(new_root);
    GPtrArray *changed = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < olds->len; i++) {
        g_autofree char *old = g_build_filename(old_root, olds->pdata[i], NULL);
        g_autofree char *new = g_build_filename(new_root, olds->pdata[i], NULL);
        if (!side_files_same(old, new) && !matches(DOCUMENTATION, olds->pdata[i]))
            g_ptr_array_add(changed, g_strdup(olds->pdata[i]));
    }
    for (guint i = 0; i < news->len; i++)
        if (!holds(old_root, news->pdata[i]) && matches(WRITTEN_MODULE, news->pdata[i]))
            g_ptr_array_add(changed, g_strdup(news->pdata[i]));
    return changed;
}
