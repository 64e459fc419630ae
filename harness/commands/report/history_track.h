/* Runs that did the same work, lined up row by row. */
#pragma once

#include "document.h"
#include "export_selection.h"

typedef struct {
    const char *workload;
    const char *arm;
    /* One per run of the track. NULL where the run lacks the row, failed it, or did other
     * work than the newest run that has it. */
    const results_row **rows;
} history_line;

typedef struct {
    char *name;
    GPtrArray *workloads; /* of const char * */
    GPtrArray *lines;     /* of history_line */
} history_group;

typedef struct {
    GPtrArray *runs;    /* of results_run, oldest first */
    GArray *numbers;    /* of guint: each run's number on the page */
    GPtrArray *arms;    /* of const char * */
    GPtrArray *groups;  /* of history_group */
    GPtrArray *changed; /* of const char *: workloads with a row left out for other work */
} history_track;

history_track *history_track_new(void);
void history_track_free(history_track *track);

/* Fills in the arms and groups, once the runs are there. The runs must outlive the track. */
void history_track_line_up(history_track *track, const selection *picked);

/* Adds the table and plots of one metric, under a heading that ends in `suffix`. */
void history_add_trends(document *doc, const history_track *track, const char *metric,
                        const char *suffix);
