/* What the options of `objbench run` ask for. */
#pragma once

#include "measure_request.h"
#include "shard.h"

/* Sets the plan but for its arms and jobs. A `part` with a count of 0 means all of it. */
bool run_request_read(const cli_command *command, int argc, char **argv, measure_request *request,
                      shard *part, GError **error);

/* --quick takes a few workloads from each group of the whole suite. Returns how many it dropped. */
guint run_request_sample_jobs(measure_request *request);
