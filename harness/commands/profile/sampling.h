/* The executor that runs jobs under perf and strace. */
#pragma once

#include "measure.h"
#include "profile_tools.h"

/* Samples each job on each arm for `options.seconds`, over `own_rounds` fresh processes. A failed
 * row is recorded and the rest goes on. `run` keeps every finished round, also when this fails. */
bool sampling_run(const measure_plan *plan, const profile_tools *tools, results_run *run,
                  GError **error);
