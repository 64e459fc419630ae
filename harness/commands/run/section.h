/* An optional section of a run's report. The file section_<name>.c defines
 *
 *     void section_<name>(document *doc, const results_run *run);
 *
 * which adds a level 1 heading and what follows it, or nothing if the run lacks its data.
 * The build finds the file. Sections appear by name, after the fixed ones. */
#pragma once

#include "document.h"
#include "estimate.h"
#include "format.h"
#include "metric.h"
#include "model.h"
#include "plot.h"
#include "ratio_cell.h"

#define ENTRY(stem) void stem(document *doc, const results_run *run);
#include "report_sections.inc"
#undef ENTRY
