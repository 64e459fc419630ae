/* Joins the shards of one run. No sample changes, and no row comes from two shards. */
#pragma once

#include "model.h"

typedef struct {
    char *path;
    results_run *run;
    guint index, count; /* from "shard": "I/N"; both 0 for a whole run */
    gint64 started;     /* as in stored_run */
    guint position;
} results_file;

/* `shards` holds results_file in order of index, none of them twice. The result is complete if each
 * of them is: the caller answers for those that are absent. */
results_run *merge_shards(const GPtrArray *shards, GError **error);
