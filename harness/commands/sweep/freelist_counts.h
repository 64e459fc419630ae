/* The counters of a freelist, or summed over several, from the metrics of a counting pass. */
#pragma once

#include "model.h"

typedef struct {
    /* Objects asked for, and those that the list supplied. */
    double requests, hits;
    /* The most that it held, if the workload reports that; else what it held after the pass. */
    double pinned_bytes;
} freelist_counts;

/* `setting` is "freelist.int", "freelist.tuple.3", "freelist.tuple" for all lengths, or "freelist"
 * for all lists. Everything is NAN if the row is NULL, failed, or was not counted. */
freelist_counts freelist_counts_of(const results_row *row, const char *setting);

/* The single lists under `setting` that the row asked for an object, as settings. */
GPtrArray *freelists_in_use(const results_row *row, const char *setting);
