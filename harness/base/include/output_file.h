/* Writing output so that a crash or a full disk never leaves half a file, or loses the old one.
 * A symbolic link stays a link, and its target is replaced. A device or pipe is written in place.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Creates the folder and its parents, and checks that it can be written to. A usage error if not.
 */
bool output_make_folder(const char *folder, GError **error);

/* A file that takes its name only when committed. Freeing it before that removes what was written,
 * and leaves any earlier file as it was. */
typedef struct staged_file {
    /* Open for writing, and closed on exec. It belongs to the staged file. */
    int fd;
    /* As given; with its links followed; and where the bytes are meanwhile, unless in place. */
    char *path, *target, *temporary;
} staged_file;

/* `mode` is that of a new file, before the umask. One that replaces another gets no permission that
 * the other lacked. NULL with a usage error if the place cannot be written to. */
staged_file *staged_file_open(const char *path, int mode, GError **error);
/* These two fail as a run does: the place was writable, so the disk is at fault. */
bool staged_file_write(staged_file *self, const void *bytes, size_t length, GError **error);
bool staged_file_commit(staged_file *self, GError **error);
void staged_file_free(staged_file *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(staged_file, staged_file_free)

/* All three steps at once. A length of -1 means that text ends at its NUL. */
bool output_write(const char *path, const char *text, gssize length, GError **error);
/* Files, as names to GBytes. None replaces anything until all are written; then they take their
 * names in the order of strcmp. */
bool output_write_all(const char *folder, GHashTable *files, GError **error);
