/* The hash of a frozenset: CPython's, and the design frozenset_hash=mixed.
 *
 * Both scatter each key's hash and combine the results by exclusive or, so order does not matter.
 * CPython's scattering only carries bits upwards: keys that differ in their top n bits give at most
 * 2^n hashes for each size of set. The design first mixes the high half into the low one. */
#include "containers.h"

#include <oc/runtime.h>

OC_INLINE uint64_t scatter_upwards(oc_hash hash) {
    return ((uint64_t)hash ^ 89869747 ^ (uint64_t)hash << 16) * 3644798167;
}

/* The high half stays, so different hashes stay different. One below 2^32 scatters as in CPython,
 * which spreads the sets of small ints better than chance would. */
OC_INLINE uint64_t scatter_both_ways(oc_hash hash) {
    uint64_t high = (uint64_t)hash >> 32;
    return scatter_upwards(hash ^ (oc_hash)(high * UINT64_C(0x9e3779b97f4a7c15) >> 32));
}

/* As frozenset_hash. Taking in every slot and cancelling the vacant ones avoids a branch each. */
OC_INLINE oc_hash hash_using(const oc_set *set, uint64_t (*scatter)(oc_hash)) {
    uint64_t state = 0;
    for (size_t i = 0; i <= set->mask; i += 4) {
        const oc_set_entry *four = &set->table[i];
        state ^= scatter(four[0].hash) ^ scatter(four[1].hash) ^ scatter(four[2].hash) ^
                 scatter(four[3].hash);
    }
    if ((set->mask + 1 - set->fill) % 2 != 0)
        state ^= scatter(0);
    if ((set->fill - set->used) % 2 != 0)
        state ^= scatter(OC_HASH_UNSET);
    state ^= (set->used + 1) * 1927868237;
    state ^= state >> 11 ^ state >> 25;
    oc_hash hash = (oc_hash)(state * 69069 + 907133923);
    return hash == OC_HASH_UNSET ? 590923713 : hash;
}

static __attribute__((noinline)) oc_hash mixed_hash(const oc_set *set) {
    return hash_using(set, scatter_both_ways);
}

oc_hash oc_set_contents_hash(const oc_runtime *rt, const oc_set *set) {
    if (OC_UNLIKELY(rt->config.mixed_frozenset_hash))
        return mixed_hash(set);
    return hash_using(set, scatter_upwards);
}
