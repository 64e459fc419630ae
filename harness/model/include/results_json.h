/* results.json, as docs/file-formats.md describes it. */
#pragma once

#include "model.h"

#define RESULTS_FORMAT "objbench-results"
#define RESULTS_VERSION 1

/* A file past these limits is refused. */
#define RESULTS_MAX_ARMS 256
#define RESULTS_MAX_WORKLOADS 10000
#define RESULTS_MAX_METRICS 1000 /* in one row */

/* Whether a parsed file claims to be ours, of whatever version. */
bool results_json_is_ours(json_object *root);

/* NULL with a usage error that names path and the place in the file. */
results_run *results_from_json(json_object *root, const char *path, GError **error);

/* The text of the file, with a line per row. Free with g_free. */
char *results_to_text(const results_run *run);

/* A workload's "revision", wherever it is stored. Absent means 1. */
bool results_revision_from_json(json_object *item, unsigned *revision, GError **error);
void results_revision_to_json(json_object *item, unsigned revision);
