#include "fresh_code.h"

#include "checkout.h"
#include "errors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_BYTES = 64 << 20, MOST_FILES = 256 };

static void add_if_room(GPtrArray *paths, const char *path, off_t *room) {
    struct stat file;
    if (paths->len < MOST_FILES && lstat(path, &file) == 0 && file.st_size <= *room) {
        g_ptr_array_add(paths, g_strdup(path));
        *room -= file.st_size;
    }
}

GPtrArray *fresh_code_list(const char *folder, const char *executable, GError **error) {
    g_autofree char *top = realpath(folder, NULL), *first = realpath(executable, NULL);
    const char *find[] = {"find",   top != NULL ? top : folder,
                          "!",      "-readable",
                          "-prune", "-o",
                          "-type",  "f",
                          "(",      "-executable",
                          "-o",     "-name",
                          "*.so",   "-o",
                          "-name",  "*.so.*",
                          ")",      "-print0",
                          NULL};
    g_autoptr(GString) found = checkout_output(find, NULL, NULL, error);
    if (found == NULL)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    off_t room = MOST_BYTES;
    if (first != NULL && checkout_path_below(first, top) != NULL)
        add_if_room(paths, first, &room);
    for (const char *path = found->str; path < found->str + found->len; path += strlen(path) + 1)
        if (g_strcmp0(path, first) != 0)
            add_if_room(paths, path, &room);
    return paths;
}

static bool write_anew(const char *path, GError **error) {
    struct stat was;
    if (lstat(path, &was) != 0 || !S_ISREG(was.st_mode) || was.st_size == 0)
        return true;
    /* The mapping holds the old pages, so the new file cannot be given them. */
    g_autoptr(GMappedFile) old = g_mapped_file_new(path, false, NULL);
    if (old == NULL || unlink(path) != 0)
        return true;
    /* Not a staged_file: that waits for the disk, and this is a scratch copy between rounds. */
    g_autoptr(GError) failure = NULL;
    if (!g_file_set_contents_full(path, g_mapped_file_get_contents(old),
                                  (gssize)g_mapped_file_get_length(old), G_FILE_SET_CONTENTS_NONE,
                                  0600, &failure))
        return fail_run(error, "%s", failure->message);
    if (chmod(path, was.st_mode & ALLPERMS) != 0 ||
        utimensat(AT_FDCWD, path, (struct timespec[]){was.st_atim, was.st_mtim}, 0) != 0)
        return fail_run(error, "cannot restore %s: %s", path, g_strerror(errno));
    return true;
}

bool fresh_code_write(const GPtrArray *paths, GError **error) {
    for (guint i = 0; i < paths->len; i++)
        if (!write_anew(paths->pdata[i], error))
            return false;
    return true;
}
