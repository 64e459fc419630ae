/* Writing output so that a crash or a full disk never leaves half a file. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Creates the folder and its parents, and checks that it can be written to. A usage error if not.
 */
bool output_make_folder(const char *folder, GError **error);

/* Replaces path atomically. A length of -1 means that text ends at its NUL. */
bool output_write(const char *path, const char *text, gssize length, GError **error);

/* The same for the file name in folder. */
bool output_write_in(const char *folder, const char *name, const char *text, GError **error);
