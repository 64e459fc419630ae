/* Temporary folders. */
#pragma once

#include <glib.h>

/* A new, private folder under TMPDIR, by its absolute path. */
char *scratch_folder_new(GError **error);
/* Removes the folder with all that is in it, and frees the path. NULL does nothing. */
void scratch_folder_remove(char *path);

/* `g_autoptr(scratch_folder) path = scratch_folder_new(error)` removes it at the end of scope. */
typedef char scratch_folder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scratch_folder, scratch_folder_remove)
