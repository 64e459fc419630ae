/* What a sweep found, as a document and as a section of results.json. */
#pragma once

#include "capacity_search.h"
#include "plot.h"
#include "stats.h"

typedef struct {
    const sweep *sweep;
    const results_run *run;
    /* From capacity_search, or NULL. */
    const GArray *sizings;
} sweep_outcome;

document *sweep_to_document(const sweep_outcome *outcome);
json_object *sweep_to_json(const sweep_outcome *outcome);

/* For the parts of the document. */

/* More lines than this cannot be told apart in a figure. */
#define SWEEP_MOST_SERIES 8

/* The row of one value, or NULL. */
const results_row *sweep_row(const sweep_outcome *outcome, const char *workload, guint base,
                             guint value);

/* A figure with the sweep's values along one axis: lines for a range, dots for a few choices. */
plot *sweep_plot_new(const sweep *self, plot_options options);
void sweep_plot_add(plot *figure, const sweep *self, guint value, stats_estimate estimate);

void sweep_add_findings(document *doc, const sweep_outcome *outcome);
void sweep_add_freelists(document *doc, const sweep_outcome *outcome);
