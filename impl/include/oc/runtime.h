/* One interpreter's state. A runtime and its objects belong to one thread at a time, and runtimes
 * share nothing mutable. The fields are internal, and here for the inline fast paths. */
#pragma once

#include <oc/allocator.h>
#include <oc/config.h>

OC_BEGIN_DECLS

enum { OC_GC_GENERATIONS = 3 };

typedef struct oc_gc_generation {
    /* The sentinel of a circular list. */
    oc_gc_head objects;
    /* Generation 0 counts allocations less frees; the others, collections of the one before. */
    size_t count;
    size_t threshold;
    size_t collections;
} oc_gc_generation;

typedef struct oc_gc_state {
    oc_gc_generation generations[OC_GC_GENERATIONS];
    /* The young generation's threshold, or SIZE_MAX while no collection may be scheduled. */
    size_t schedule_above;
    bool enabled, scheduled, collecting;
    /* Survivors of the last full collection, and objects promoted to the oldest generation since.
     */
    size_t long_lived, long_lived_pending;
} oc_gc_state;

#ifdef OC_COUNTING
typedef struct oc_counters {
    /* Slots of sets and dicts examined to find, add or remove a key. Rebuilds are left out. */
    uint64_t probes;
    /* Equality tests in a set or dict, between distinct key objects with equal hashes. */
    uint64_t comparisons;
} oc_counters;
#endif

struct oc_runtime {
    oc_freelist freelists[OC_FREELIST_COUNT];
    oc_allocator allocator;
    /* The cached ints, from OC_SMALL_INT_MIN on. */
    oc_int *small_ints;
    uint64_t small_int_count;
    oc_gc_state gc;
    /* How deep hashing, comparing or printing has gone into containers. */
    uint32_t depth;
    /* How many deallocations are under way, and the objects put off to keep that small. */
    uint32_t dealloc_depth;
    oc_object *deferred;
    /* Why hashing last failed. Kept here so that a hash can be returned in one register. */
    oc_status hash_failure;
    /* The key for strs and bytes that follows from config.hash_seed. */
    uint64_t hash_key[2];
    /* Data longer than this goes straight to SipHash-1-3: 1, or SIZE_MAX under another hash. The
     * test for a single byte thus makes the choice too. */
    size_t siphash13_above;
    oc_config config;
    /* The hash of each str or bytes of one byte, or 0. Those objects are static, so cannot keep it.
     */
    oc_hash_cache one_byte_hashes[256];
#ifdef OC_COUNTING
    oc_counters counters;
#endif
};

/* malloc and free, whichever library provides them. */
extern const oc_allocator oc_libc_allocator;

/* Copies both arguments; NULL means oc_libc_allocator, or the default configuration. The runtime
 * itself is one block from the allocator. Returns NULL when out of memory. */
OC_CHECKED oc_runtime *oc_runtime_new(const oc_allocator *allocator, const oc_config *config);

/* Collects cycles, empties the freelists and frees the runtime. Objects that the caller still
 * holds are leaked and must not be used again. NULL is ignored. */
void oc_runtime_free(oc_runtime *rt);

/* Replaces the key of the str hash, to match an interpreter whose key was random. Call it before
 * any str or bytes is hashed. */
void oc_runtime_set_hash_key(oc_runtime *rt, uint64_t k0, uint64_t k1);

/* How many objects a freelist holds now, and the bytes requested for them. An int counts as 32
 * bytes, although one left by big arithmetic can sit in a larger block. */
size_t oc_freelist_length(const oc_runtime *rt, oc_freelist_id id);
size_t oc_freelist_bytes(const oc_runtime *rt, oc_freelist_id id);

/* Gives every object on a freelist back to the allocator. */
void oc_freelists_clear(oc_runtime *rt);

#ifdef OC_COUNTING
/* Zeroes rt->counters and the counters of every rt->freelists[id]. */
void oc_counters_reset(oc_runtime *rt);
#endif

OC_END_DECLS
