#include "ratio_cell.h"

#include <math.h>

/* From this factor on, either way, a cell gets the stronger colour. */
#define LARGE_FACTOR 1.25

cell_style ratio_style(stats_estimate ratio) {
    switch (stats_judge_ratio(ratio)) {
    case STATS_LOWER:
        return ratio.value <= 1 / LARGE_FACTOR ? CELL_VERY_GOOD : CELL_GOOD;
    case STATS_HIGHER:
        return ratio.value >= LARGE_FACTOR ? CELL_VERY_BAD : CELL_BAD;
    case STATS_SAME:
        return CELL_MUTED;
    case STATS_UNRESOLVED:
        return CELL_UNRESOLVED;
    default:
        return isnan(ratio.value) ? CELL_MUTED : CELL_PLAIN;
    }
}

/* Next to a digit, an italic question mark reads as a 7. */
const char *ratio_mark(stats_estimate ratio) {
    stats_verdict verdict = stats_judge_ratio(ratio);
    return verdict == STATS_SAME         ? TIE_MARK
           : verdict == STATS_UNRESOLVED ? UNRESOLVED_MARK " "
                                         : "";
}

static void add_cell(document_table *table, stats_estimate ratio, cell_style style) {
    table_cell(table, style, "%s%s", ratio_mark(ratio), format_ratio(ratio.value).text);
    if (!isnan(ratio.low))
        table_detail(table, "%s", format_interval(ratio).text);
}

void table_ratio_cell(document_table *table, stats_estimate ratio) {
    add_cell(table, ratio, ratio_style(ratio));
}

void table_speedup_cell(document_table *table, stats_estimate time_ratio) {
    add_cell(table, stats_invert(time_ratio), ratio_style(time_ratio));
}
