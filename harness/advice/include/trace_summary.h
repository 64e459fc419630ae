/* What a recorded program does, as the run's section "traces". Predictions start from that. */
#pragma once

#include "census.h"
#include "model.h"

/* The caller owns the result. NULL as for census_take. */
json_object *trace_summarise(const char *path, GError **error);

void trace_summary_add(const census *counts, const char *workload, results_run *run);

/* For each job that replays a trace. A usage error that names the file if one is damaged, or lacks
 * the values that an arm of the run would hash. */
bool trace_summaries_add(const GPtrArray *jobs, results_run *run, GError **error);
