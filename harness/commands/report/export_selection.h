/* The part of a run that an export or a history shows. */
#pragma once

#include "model.h"

/* Comma-separated globs. NULL picks every arm or workload, and the usual metrics. */
typedef struct {
    char *arms;
    char *workloads;
    char *metrics;
} selection;

/* The picked rows, failed ones included, by workload and then by arm. The run owns them. */
GPtrArray *selection_rows(const selection *picked, const results_run *run);

bool selection_has_metric(const selection *picked, const char *usual, const char *metric);

/* A usage error if one of the globs matches nothing in any of `runs`, an array of results_run. */
bool selection_check(const selection *picked, const GPtrArray *runs, GError **error);
