/* Tells the files that workloads read apart by their content. */
#pragma once

#include "jobs.h"
#include "model.h"

/* Borrowed. NULL if the job has no input, or it cannot be read. Each file is read once. */
const char *input_digest(const job *work);

/* Adds the digests of these jobs' inputs to the context. */
void inputs_describe(const GPtrArray *jobs, results_run *run);
