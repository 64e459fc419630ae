/* The order of a history: that of the commits, whenever each was measured. */
#pragma once

#include <glib.h>

/* Takes stored_run, oldest first, and returns an array that borrows them. A commit's place comes
 * from the results or else from git. Commits of one place keep the order in which they were named,
 * and a run of an unknown commit goes by its own date. */
GPtrArray *history_order(const GPtrArray *by_date);
