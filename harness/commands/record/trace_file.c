#include "trace_file.h"

#include "errors.h"
#include "trace_frame.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Guards against a slip such as -o app.py. A damaged or outdated trace is still a trace. */
static bool is_a_trace(const char *path) {
    uint8_t start[TRACE_HEADER_BYTES];
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    ssize_t count = read(file, start, sizeof start);
    close(file);
    return count > 0 && trace_has_magic(start, (size_t)count);
}

bool trace_file_open(trace_file *self, const char *path, GError **error) {
    struct stat status;
    *self = (trace_file){.replaces = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                                     status.st_size > 0};
    if (self->replaces && !is_a_trace(path))
        return fail_input(error, "'%s' exists and is not a trace; remove it, or give another -o",
                          path);
    return (self->staged = staged_file_open(path, 0600, error)) != NULL;
}

void trace_file_begin(trace_file *self) {
    staged_file *staged = self->staged;
    if (!self->replaces) {
        /* A failure shows again when the file is kept. */
        (void)staged_file_commit(staged, NULL);
        return;
    }
    /* If objbench is killed, the user can find what it wrote. */
    g_autofree char *partial = g_strconcat(staged->target, ".partial", NULL);
    if (renameat2(AT_FDCWD, staged->temporary, AT_FDCWD, partial, RENAME_NOREPLACE) == 0) {
        g_free(staged->temporary);
        staged->temporary = g_steal_pointer(&partial);
    }
}

bool trace_file_keep(trace_file *self, GError **error) {
    g_autoptr(staged_file) staged = g_steal_pointer(&self->staged);
    return staged_file_commit(staged, error);
}

void trace_file_discard(trace_file *self) {
    g_autoptr(staged_file) staged = g_steal_pointer(&self->staged);
    struct stat status;
    if (staged != NULL && staged->temporary == NULL && fstat(staged->fd, &status) == 0 &&
        S_ISREG(status.st_mode))
        unlink(staged->target);
}
