/* What a recorded program does, as the JSON that docs/recording.md describes. */
#pragma once

#include "model.h"

#include <json.h>

/* Reads the whole trace. The caller owns the result. NULL, with a usage error that names the file,
 * if it is damaged. */
json_object *trace_summarise(const char *path, GError **error);

/* Puts the summary of each job that replays a trace in the run's section "traces". */
bool trace_summaries_add(const GPtrArray *jobs, results_run *run, GError **error);
