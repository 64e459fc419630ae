/* The built-in hash functions, as the rest of the core calls them. The constants are CPython's. */
#pragma once

#include <oc/runtime.h>

/* Places in oc_hash_functions. The tuple hashes stand at their oc_tuple_hash_kind. */
enum { OC_SIPHASH13_INDEX = OC_TUPLE_HASH_LEGACY + 1 };

#ifdef OC_HAVE_XXH3
#define OC_STR_HASH_NAMES(OR) "siphash13" OR "siphash24" OR "fnv" OR "xxh3"
#else
#define OC_STR_HASH_NAMES(OR) "siphash13" OR "siphash24" OR "fnv"
#endif

/* The steps of tuple_hash. */
#define OC_XXPRIME_1 UINT64_C(11400714785074694791)
#define OC_XXPRIME_2 UINT64_C(14029467366897019727)
#define OC_XXHASH_START UINT64_C(2870177450012600261)

OC_INLINE uint64_t oc_xxhash_round(uint64_t state, oc_hash item) {
    state += (uint64_t)item * OC_XXPRIME_2;
    return (state << 31 | state >> 33) * OC_XXPRIME_1;
}

OC_INLINE oc_hash oc_xxhash_finish(uint64_t state, size_t length) {
    oc_hash hash = (oc_hash)(state + (length ^ OC_XXHASH_START ^ 3527539));
    return OC_UNLIKELY(hash == OC_HASH_UNSET) ? 1546275796 : hash;
}

/* The steps of tuplehash in CPython 3.7. */
typedef struct oc_legacy_state {
    uint64_t sum, multiplier;
} oc_legacy_state;

#define OC_LEGACY_START ((oc_legacy_state){0x345678, 1000003})

OC_INLINE void oc_legacy_round(oc_legacy_state *state, oc_hash item, size_t items_after) {
    state->sum = (state->sum ^ (uint64_t)item) * state->multiplier;
    state->multiplier += 82520 + 2 * items_after;
}

OC_INLINE oc_hash oc_legacy_finish(oc_legacy_state state) {
    return (oc_hash)(state.sum + 97531);
}

OC_INLINE oc_hash oc_hash_never_unset(oc_hash hash) {
    return hash == OC_HASH_UNSET ? -2 : hash;
}

/* The key that CPython's lcg_urandom makes of a seed. Seed 0 gives the all-zero key. */
void oc_hash_key_from_seed(uint32_t seed, uint64_t key[2]);

/* Py_HashBuffer of one byte or more, which is never -1. Both also store it in `cache`. */
oc_hash oc_siphash13_cache(const uint64_t key[2], const void *data, size_t size,
                           oc_hash_cache *cache);
oc_hash oc_chosen_hash_cache(const oc_runtime *rt, const void *data, size_t size,
                             oc_hash_cache *cache);

/* oc_str_hash for a str with no cached hash. */
oc_hash oc_hash_new_str(oc_runtime *rt, oc_object *object);
