/* The parts of a run's report that need no runner: what the traces hold, and hash quality. */
#pragma once

#include "run_request.h"

gboolean run_sections_add(const run_request *request, results_run *run, GError **error);
