/* Replays the program's trace on the arms that the real program ran under. */
#pragma once

#include "live_measure.h"

/* Adds a row for each arm that the trace can be replayed on. `jobs` holds the one trace. */
bool live_replay(const live_plan *plan, const GPtrArray *jobs, bool paced, results_run *run,
                 GError **error);
