/* Splits a plan between machines by workload, so that paired arms stay together. */
#pragma once

#include "measure.h"

typedef struct shard {
    /* From 1 to `count`. */
    guint index, count;
} shard;

/* Reads I/N. */
gboolean shard_parse(const char *text, shard *part, GError **error);

/* An id that every shard of this plan shares. Take it before shard_keep. */
char *shard_plan_id(const measure_plan *plan);

/* Removes the other shards' jobs. Fails if some shard would be left with none. */
gboolean shard_keep(shard part, GPtrArray *jobs, GError **error);
