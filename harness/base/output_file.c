#include "output_file.h"

#include "errors.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* As many as Linux follows. */
enum { MAX_LINKS = 40 };

bool output_make_folder(const char *folder, GError **error) {
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_input(error, "cannot create the folder '%s': %s", folder, g_strerror(errno));
    if (access(folder, W_OK | X_OK) != 0)
        return fail_input(error, "cannot write in the folder '%s': %s", folder, g_strerror(errno));
    return true;
}

/* Unlike realpath, this also follows a link whose target does not exist yet. */
static char *follow_links(const char *path) {
    char *target = g_strdup(path);
    for (int hops = 0; hops < MAX_LINKS; hops++) {
        g_autofree char *next = g_file_read_link(target, NULL);
        if (next == NULL)
            break;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = g_path_is_absolute(next) ? g_strdup(next) : g_build_filename(folder, next, NULL);
    }
    return target;
}

staged_file *staged_file_open(const char *path, int mode, GError **error) {
    g_autoptr(staged_file) self = g_new(staged_file, 1);
    *self = (staged_file){.fd = -1, .path = g_strdup(path), .target = follow_links(path)};
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    if (exists ? !S_ISREG(earlier.st_mode) : errno != ENOENT) {
        self->fd = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        g_autofree char *folder = g_path_get_dirname(self->target);
        self->temporary = g_build_filename(folder, ".objbench-XXXXXX", NULL);
        self->fd = g_mkstemp_full(self->temporary, O_RDWR | O_CLOEXEC,
                                  exists ? mode & (int)earlier.st_mode : mode);
    }
    if (self->fd >= 0)
        return g_steal_pointer(&self);
    (void)fail_input(error, "cannot write '%s': %s", path, g_strerror(errno));
    g_clear_pointer(&self->temporary, g_free);
    return NULL;
}

bool staged_file_write(staged_file *self, const void *bytes, size_t length, GError **error) {
    for (size_t done = 0; done < length;) {
        ssize_t written = write(self->fd, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return fail_run(error, "cannot write '%s': %s", self->path, g_strerror(errno));
        done += (size_t)MAX(written, 0);
    }
    return true;
}

/* Only a file that replaces another can lose anything in a crash, and syncing is slow. */
static bool sync_if_it_replaces(staged_file *self, GError **error) {
    return self->temporary == NULL || access(self->target, F_OK) != 0 || fsync(self->fd) == 0 ||
           fail_run(error, "cannot write '%s': %s", self->path, g_strerror(errno));
}

static bool take_name(staged_file *self, GError **error) {
    if (self->temporary != NULL && rename(self->temporary, self->target) != 0)
        return fail_run(error, "cannot write '%s': %s", self->path, g_strerror(errno));
    g_clear_pointer(&self->temporary, g_free);
    return true;
}

bool staged_file_commit(staged_file *self, GError **error) {
    return sync_if_it_replaces(self, error) && take_name(self, error);
}

void staged_file_free(staged_file *self) {
    if (self == NULL)
        return;
    if (self->fd >= 0)
        close(self->fd);
    if (self->temporary != NULL)
        unlink(self->temporary);
    g_free(self->path);
    g_free(self->target);
    g_free(self->temporary);
    g_free(self);
}

bool output_write(const char *path, const char *text, gssize length, GError **error) {
    g_autoptr(staged_file) file = staged_file_open(path, 0666, error);
    return file != NULL &&
           staged_file_write(file, text, length < 0 ? strlen(text) : (size_t)length, error) &&
           staged_file_commit(file, error);
}

static bool stage_whole(GPtrArray *staged, const char *path, GBytes *bytes, GError **error) {
    staged_file *file = staged_file_open(path, 0666, error);
    if (file == NULL)
        return false;
    g_ptr_array_add(staged, file);
    if (!staged_file_write(file, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error) ||
        !sync_if_it_replaces(file, error))
        return false;
    int fd = file->fd;
    file->fd = -1;
    return close(fd) == 0 || fail_run(error, "cannot write '%s': %s", path, g_strerror(errno));
}

bool output_write_all(const char *folder, GHashTable *files, GError **error) {
    g_autoptr(GPtrArray) staged = g_ptr_array_new_with_free_func((GDestroyNotify)staged_file_free);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (const GList *each = names; each != NULL; each = each->next) {
        g_autofree char *path = g_build_filename(folder, each->data, NULL);
        if (!stage_whole(staged, path, g_hash_table_lookup(files, each->data), error))
            return false;
    }
    /* Ctrl-C waits until the last has its name. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool named = true;
    for (guint i = 0; named && i < staged->len; i++)
        named = take_name(staged->pdata[i], error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return named;
}
