/* The sections of a run's report that need no survey of it. Each adds a level 1 heading and what
 * follows it, or nothing if the run lacks its data. */
#pragma once

#include "document.h"
#include "estimate.h"
#include "format.h"
#include "metric.h"
#include "model.h"
#include "plot.h"
#include "ratio_cell.h"

/* The context key that counts the traces given with --trace. */
#define USER_TRACES_KEY "user_traces"
/* And one that is set if the bundled traces ran for want of a CPython. */
#define STAND_IN_KEY "traces_stand_in"

void section_memory(document *doc, const results_run *run);
void section_memory_latency(document *doc, const results_run *run);
void section_trace(document *doc, const results_run *run);
/* The predictions alone, for the terminal. */
void section_trace_brief(document *doc, const results_run *run);
