/* Finds the cells that cannot differ from another arm's, so that no time is spent on them. */
#pragma once

#include "program_runs.h"

/* Sets `same_as` in such rows of the arms that nobody asked for. It goes by the counts in `run`,
 * and by the deployments in `programs`, which may be NULL. */
void same_cells_mark(const measure_plan *plan, guint reference, const program_runs *programs,
                     results_run *run);
