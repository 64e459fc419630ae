/* Ratios in tables, with their intervals and colours. */
#pragma once

#include "document.h"
#include "format.h"

/* Adds a cell for a ratio where lower is better: coloured, with its interval, and marked if tied.
 */
void table_ratio_cell(document_table *table, stats_estimate ratio);
/* The same for a ratio of times, shown the other way up: how many times as fast. */
void table_speedup_cell(document_table *table, stats_estimate time_ratio);
/* The colour of those cells, and what marks a tie in them. */
cell_style ratio_style(stats_estimate ratio);
#define TIE_MARK "≈"
