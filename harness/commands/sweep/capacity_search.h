/* The smallest capacity at which a freelist gets 99% of the hits that it would get with no limit.
 * Hits never fall as capacity rises, so a bisection finds it exactly, whatever values were swept.
 * One list's hits do not depend on another's capacity, so each pass tests all of them at once. */
#pragma once

#include "measure.h"
#include "sweep.h"
#include "sweep_outcome.h"

/* An array of list_sizing, by workload, for each list under the sweep's setting that it uses.
 * `run` holds the sweep's own counts. NULL if a pass failed or was interrupted. */
GArray *capacity_search(const sweep *self, const measure_plan *plan, const results_run *run,
                        GError **error);
