#include "output_file.h"

#include "errors.h"

#include <errno.h>
#include <fcntl.h>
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

bool staged_file_commit(staged_file *self, GError **error) {
    if (self->temporary == NULL)
        return true;
    /* Only a file that replaces another can lose anything in a crash, and syncing is slow. */
    bool replaces = access(self->target, F_OK) == 0;
    if ((replaces && fsync(self->fd) != 0) || rename(self->temporary, self->target) != 0)
        return fail_run(error, "cannot write '%s': %s", self->path, g_strerror(errno));
    g_clear_pointer(&self->temporary, g_free);
    return true;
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
