/* Everything that `objbench keys` knows about one set of keys, and its verdict on them. */
#pragma once

#include "collisions.h"
#include "table_model.h"

/* From best to worst. */
typedef enum {
    /* The file is one container, and so most likely a whole collection printed at once. */
    VERDICT_NONE,
    VERDICT_FINE,
    /* Some keys share a hash, too few to matter. */
    VERDICT_COLLISIONS,
    /* Lookups of absent keys probe far. */
    VERDICT_SLOW_MISSES,
    /* Lookups probe far, mostly past other hashes. */
    VERDICT_SLOW_CLUSTERS,
    /* Lookups compare the key with others of the same hash. */
    VERDICT_SLOW_PILE_UPS,
} key_verdict;

typedef struct {
    /* Only the set keeps its slots. */
    table_model model;
    probe_summary probes, random_probes;
} key_table;

typedef struct {
    /* Borrowed. */
    const keys_file *file;
    const char *name;
    oc_config config;

    /* For each key. */
    uint64_t *hashes;
    uint32_t *bytes;
    size_t nan_keys;
    /* The keys are all ints and mostly repeats, as the printed hashes of colliding keys are. */
    bool may_be_hashes;

    collisions collisions;
    key_table tables[TABLE_KINDS];
} key_analysis;

/* `name` is for messages. Fails for a key past a limit, or when memory runs out. */
key_analysis *key_analysis_new(const keys_file *file, const char *name, const oc_config *config,
                               GError **error);
void key_analysis_free(key_analysis *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(key_analysis, key_analysis_free)

key_verdict key_analysis_verdict(const key_analysis *self, table_kind kind);
/* Comparisons with other keys of the same hash in the average successful lookup. */
double key_analysis_extra_comparisons(const key_analysis *self, table_kind kind);
