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

#define ENTRY(stem) void stem(document *doc, const results_run *run);
#include "report_sections.inc"
#undef ENTRY

/* Adds a cell for a ratio where lower is better: coloured, with its interval, and marked if tied.
 */
void table_ratio_cell(document_table *table, stats_estimate ratio);
/* The same for a ratio of times, shown the other way up: how many times as fast. */
void table_speedup_cell(document_table *table, stats_estimate time_ratio);
/* The colour of those cells, and what marks a tie in them. */
cell_style ratio_style(stats_estimate ratio);
#define TIE_MARK "≈"
