/* The parts of a run's report that lie outside its plan: what the traces hold, and hash quality. */
#pragma once

#include "run_request.h"

gboolean run_sections_add(const measure_request *request, shard part, results_run *run,
                          GError **error);
