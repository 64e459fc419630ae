/* The table of a CPython set or dict that only ever had keys added, worked out from their hashes
 * alone.
 *
 * A real one takes quadratic time over keys of one hash, since each walks past all the earlier
 * ones. With no removals those slots stay taken, so here each resumes where the last one stopped.
 * The result is exact; the tests hold it to real sets and dicts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bin 0 is 1 probe, bin 1 is 2, bin 2 is 3 to 4, bin 3 is 5 to 8, and so on. */
#define PROBE_BINS 33

typedef enum { TABLE_SET, TABLE_DICT, TABLE_KINDS } table_kind;

typedef struct {
    uint64_t hash;
    /* The key's index. */
    uint32_t key;
    /* Slots that a lookup of it examines, its own included. 0 in an empty slot. */
    uint32_t probes;
} model_slot;

typedef struct {
    const uint64_t *hashes;
    size_t count;
    /* As in `collisions`. */
    const uint32_t *first_equal, *pile_of;
    size_t pile_count;
    /* Gives up after examining this many slots. */
    uint64_t budget;
    /* How many distinct keys come before the first that is no str, at which a dict is rebuilt. */
    size_t leading_strs;
} model_keys;

typedef struct {
    table_kind kind;
    model_slot *table;
    size_t slots, used;
    /* With unequal keys of the same hash, to find every key once. */
    uint64_t comparisons;
    /* The budget ran out, and the table holds only the first `used` distinct keys. */
    bool capped;
} table_model;

typedef struct {
    /* For a key that is present, and for one that is absent. The second is from a seeded sample. */
    double mean, miss_mean;
    uint32_t most;
    /* The share of keys in each bin. */
    double share[PROBE_BINS];
} probe_summary;

/* False if memory runs out. Clear the model either way. */
bool table_model_build(table_model *model, table_kind kind, const model_keys *keys);
void table_model_clear(table_model *model);

probe_summary table_model_probes(const table_model *model);
/* The same for random hashes in a table as full, from a seeded sample. Leaves `most` at 0. */
probe_summary table_model_random_probes(const table_model *model);
