/* The parts of the plug-in behind objbench live. All run with the GIL. */
#pragma once

#include "interpreter.h"

#include "probe_report.h"

/* Finds out who serves this process. It judges nothing; the harness does. */
void probe_gather_proof(probe_proof *proof);

/* Counts calls to the raw, mem and object allocators from now on. */
void probe_count_calls(atomic_uint_fast64_t *calls);
