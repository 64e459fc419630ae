/* Gives a side's programs new pages of memory. About one copy of an executable in 200 runs steadily
 * slower than its twins, by 7% on one EPYC, for as long as its pages stay where they are. Written
 * anew for each round, such a copy is the noise of one round, and not a regression. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The paths of the executables and shared libraries below `folder`, as many as are quick to write,
 * with `executable` first if it is one of them. No link is followed. */
GPtrArray *fresh_code_list(const char *folder, const char *executable, GError **error);

/* Keeps each file's bytes, mode and times. One that is gone or cannot be replaced is left. */
bool fresh_code_write(const GPtrArray *paths, GError **error);
