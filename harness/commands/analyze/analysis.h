/* The diagnoses of a recording's processes, as one answer. They are read one at a time. */
#pragma once

#include "remedies.h"

#include <json.h>

typedef struct analysis {
    /* Of all the processes. Each block counts once, in the process that made it. */
    holders holders;
    /* What is stored of each, and which of them matters most. */
    json_object *processes;
    size_t leader;
    diagnosis leading;
    /* Of census_moment: the leader's. */
    GArray *timeline;
    unsigned findings;
    /* For the first process that has free memory to give back. */
    remedies remedies;
} analysis;

/* The plan has a job for each trace, and the reference arm. Clear the analysis even on failure. */
bool analysis_make(analysis *self, const measure_plan *plan, results_run *run, GError **error);
void analysis_clear(analysis *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(analysis, analysis_clear)
