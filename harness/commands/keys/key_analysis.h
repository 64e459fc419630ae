/* Everything that `objbench keys` knows about one set of keys, and its verdict on them. */
#pragma once

#include "collisions.h"
#include "set_model.h"

typedef enum {
    VERDICT_FINE,
    /* Some keys share a hash, too few to matter. */
    VERDICT_COLLISIONS,
    /* A lookup makes one needless comparison or more, on average. */
    VERDICT_SLOW_PILE_UPS,
    /* Lookups probe at least twice as far as a random hash would, mostly past other hashes. */
    VERDICT_SLOW_CLUSTERS,
} key_verdict;

typedef struct {
    /* Borrowed. */
    const keys_file *file;
    const char *name;
    oc_config config;

    /* For each key. */
    uint64_t *hashes;
    uint32_t *bytes;
    size_t nan_keys;

    collisions collisions;
    set_model set;
    probe_summary probes, random_probes;
} key_analysis;

/* `name` is for messages. Fails only for a key past a limit. */
key_analysis *key_analysis_new(const keys_file *file, const char *name, const oc_config *config,
                               GError **error);
void key_analysis_free(key_analysis *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(key_analysis, key_analysis_free)

key_verdict key_analysis_verdict(const key_analysis *self);
/* The fault behind most collisions. */
hash_fault key_analysis_main_fault(const key_analysis *self);
/* Comparisons with other keys of the same hash in the average successful lookup. */
double key_analysis_extra_comparisons(const key_analysis *self);
