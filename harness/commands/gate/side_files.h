/* The files in the sides' copies, and how the sides differ. Paths that come back are relative. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether this absolute path is in a folder of installed packages, such as a virtual environment,
 * that lies below `root`. What is there is no part of the project. */
bool side_files_is_installed(const char *path, const char *root);

/* The regular files below `root`, but for those of git and of installed packages. */
GPtrArray *side_files_list(const char *root);

/* False unless both are regular files with the same bytes. */
bool side_files_same(const char *first, const char *second);

/* The files of OLD that NEW has altered or lacks, documentation aside, and the Python modules that
 * it adds. Other files of NEW alone may be data for both sides, or left over from a build. */
GPtrArray *side_files_changed(const char *old_root, const char *new_root);
