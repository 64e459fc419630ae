/* Ratios in tables, with their intervals and colours. */
#pragma once

#include "document.h"
#include "format.h"

/* Adds a cell for a ratio where lower is better: coloured, marked, and with its interval. */
void table_ratio_cell(document_table *table, stats_estimate ratio);
/* The same for a ratio of times, shown the other way up: how many times as fast. */
void table_speedup_cell(document_table *table, stats_estimate time_ratio);
/* The colour of those cells, and what precedes the figure: one of the marks below, or nothing. */
cell_style ratio_style(stats_estimate ratio);
const char *ratio_mark(stats_estimate ratio);
#define TIE_MARK "≈"
#define UNRESOLVED_MARK "?"
/* For a printf format. */
#define RATIO_LEGEND TIE_MARK " is the same to within 2%%, and " UNRESOLVED_MARK " is unresolved"
