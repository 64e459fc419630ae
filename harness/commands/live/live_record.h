/* Puts the program, its arms and their runs into the results, as live_rows.h lays them out. */
#pragma once

#include "live_measure.h"

void live_record_plan(results_run *run, const live_plan *plan, const live_survey *survey);
/* Once the arms have run: the memory that libraries map, and whether any arm got at it. */
void live_record_own_memory(results_run *run, const live_plan *plan, const live_survey *survey);

/* What is kept of a run alone beside its samples. */
typedef struct live_kept_run {
    output_sketch printed;
    double cpu_ns, memory_bytes;
    bool has_frozen;
    GArray *timeline;
    json_object *processes;
} live_kept_run;

GArray *live_kept_runs_new(void);
/* Adds a run alone to the row, and to `kept`. */
void live_record_run(results_row *row, guint round, const live_outcome *outcome, bool is_server,
                     GArray *kept);
/* Gives an arm the timeline and the processes of its run with the median memory. */
void live_record_typical_run(results_run *run, const char *arm, const GArray *kept);
