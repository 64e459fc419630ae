/* Finds the equal keys and the colliding ones by sorting, so no pile-up makes it quadratic. */
#pragma once

#include "key_objects.h"

#define PILE_UPS_KEPT 10
#define PILE_UP_EXAMPLES 4

/* Where distinct keys came to share a hash. */
typedef enum {
    /* The numbers within them already did, as -1 and -2 do; or a str and its bytes. */
    FAULT_ITEMS,
    FAULT_TUPLE_MIXER,
    FAULT_FROZENSET_MIXER,
    FAULT_STR_HASH,
    /* In a file of hashes, where nothing else is known. */
    FAULT_OWN_HASH,
    FAULT_COUNT,
} hash_fault;

hash_fault hash_fault_commonest(const size_t counts[FAULT_COUNT]);

/* Distinct keys that share all 64 bits of their hash. */
typedef struct {
    uint64_t hash;
    size_t size;
    /* The one that accounts for most of it. */
    hash_fault fault;
    /* The first few in the file, as indexes. */
    uint32_t examples[PILE_UP_EXAMPLES];
} pile_up;

typedef struct {
    size_t distinct_keys;
    /* Distinct values of the whole hash, and of each half. */
    size_t distinct_hashes, distinct_high, distinct_low;
    /* These add up to distinct_keys - distinct_hashes. */
    size_t by_fault[FAULT_COUNT];
    /* Pairs of distinct keys with one hash. Finding each key once costs an == for every pair. */
    double colliding_pairs;

    size_t pile_up_count;
    /* The first MIN(pile_up_count, PILE_UPS_KEPT) are set, the largest first. */
    pile_up largest[PILE_UPS_KEPT];

    /* For each key: the index of the first key that equals it, which is its own if it is new. */
    uint32_t *first_equal;
    /* For each new key: the number of its pile-up, from 1, or 0 if its hash is its own. */
    uint32_t *pile_of;
} collisions;

/* False if memory runs out. Clear `found` either way. */
bool collisions_find(collisions *found, key_objects *objects, const uint64_t *hashes);
void collisions_clear(collisions *found);

/* How many fewer distinct values than keys a random hash of this many bits gives, on average. */
double collisions_expected(size_t keys, unsigned bits);
