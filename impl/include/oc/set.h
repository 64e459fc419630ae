/* Sets and frozensets, with CPython's table sizes and iteration order.
 *
 * A set takes references of its own to its keys. A call that takes a key or an iterable fails as
 * oc_object_hash, oc_object_equal and iteration do, and one that can grow a table also with
 * OC_NO_MEMORY. A call that changes a set fails with OC_TYPE_ERROR on a frozenset. A comparison may
 * change any set involved without harm to memory. */
#pragma once

#include <oc/gc.h>

OC_BEGIN_DECLS

/* True for both kinds. */
OC_INLINE bool oc_is_any_set(const oc_object *object) {
    return object->type->flags & (OC_TYPE_SET | OC_TYPE_FROZENSET);
}

/* An empty set or frozenset. Each returns NULL when out of memory. */
OC_CHECKED oc_object *oc_set_new(oc_runtime *rt);
OC_CHECKED oc_object *oc_frozenset_new(oc_runtime *rt);

/* set(iterable) and frozenset(iterable). The latter gives a frozenset back as it is. */
OC_CHECKED oc_status oc_set_from_iterable(oc_runtime *rt, oc_object *iterable, oc_object **set);
OC_CHECKED oc_status oc_frozenset_from_iterable(oc_runtime *rt, oc_object *iterable,
                                                oc_object **set);

/* set.copy(); a frozenset is its own copy. Returns NULL when out of memory. */
OC_CHECKED oc_object *oc_set_copy(oc_runtime *rt, oc_object *set);

OC_INLINE size_t oc_set_length(const oc_object *set) {
    return ((const oc_set *)set)->used;
}

/* The size of the table. */
OC_INLINE size_t oc_set_slots(const oc_object *set) {
    return ((const oc_set *)set)->mask + 1;
}

/* Keeps the old key if an equal one is there. As with PySet_Add, it can also fill a frozenset to
 * which the caller has the only reference. */
OC_CHECKED oc_status oc_set_add(oc_runtime *rt, oc_object *set, oc_object *key);

/* These three look up a mutable set as the frozenset that equals it. Remove fails with
 * OC_KEY_ERROR if the key is absent. `removed` may be NULL. */
OC_CHECKED oc_status oc_set_contains(oc_runtime *rt, oc_object *set, oc_object *key, bool *found);
OC_CHECKED oc_status oc_set_discard(oc_runtime *rt, oc_object *set, oc_object *key, bool *removed);
OC_CHECKED oc_status oc_set_remove(oc_runtime *rt, oc_object *set, oc_object *key);

/* The caller gets the set's reference. Fails with OC_KEY_ERROR if it is empty. */
OC_CHECKED oc_status oc_set_pop(oc_runtime *rt, oc_object *set, oc_object **key);

OC_CHECKED oc_status oc_set_clear(oc_runtime *rt, oc_object *set);

/* The same as oc_set_contains or oc_set_add on each key in turn, but faster on a table that is too
 * large for the cache. On failure, the keys before the one that failed have been dealt with. */
OC_CHECKED oc_status oc_set_contains_batch(oc_runtime *rt, oc_object *set, oc_object *const *keys,
                                           size_t count, bool *found);
OC_CHECKED oc_status oc_set_add_batch(oc_runtime *rt, oc_object *set, oc_object *const *keys,
                                      size_t count);

OC_INLINE bool oc_set_entry_is_live(const oc_set_entry *entry) {
    return (uintptr_t)entry->key > (uintptr_t)OC_SET_DUMMY;
}

/* Walks the keys in iteration order with no iterator object. Start `position` at 0. Returns the
 * next key, borrowed, or NULL at the end. */
OC_INLINE oc_object *oc_set_next(const oc_object *set, size_t *position) {
    const oc_set *self = (const oc_set *)set;
    for (size_t i = *position; i <= self->mask; i++) {
        if (oc_set_entry_is_live(&self->table[i])) {
            *position = i + 1;
            return self->table[i].key;
        }
    }
    return NULL;
}

typedef struct oc_set_location {
    bool found;
    /* Where the search ended: at the key, or at an empty slot. */
    size_t slot;
    /* Slots examined, that one included. */
    size_t probes;
    /* Equality tests: one for each other object met that has the same hash. */
    size_t comparisons;
} oc_set_location;

/* Looks a key up and says what that cost. */
OC_CHECKED oc_status oc_set_locate(oc_runtime *rt, oc_object *set, oc_object *key,
                                   oc_set_location *location);

/* The methods of these names, with one operand, which may be any iterable. The result is a set or
 * a frozenset, following `set`. */
OC_CHECKED oc_status oc_set_union(oc_runtime *rt, oc_object *set, oc_object *other,
                                  oc_object **result);
OC_CHECKED oc_status oc_set_intersection(oc_runtime *rt, oc_object *set, oc_object *other,
                                         oc_object **result);
OC_CHECKED oc_status oc_set_difference(oc_runtime *rt, oc_object *set, oc_object *other,
                                       oc_object **result);
OC_CHECKED oc_status oc_set_symmetric_difference(oc_runtime *rt, oc_object *set, oc_object *other,
                                                 oc_object **result);

/* The in-place forms. As in CPython, one that fails part-way leaves a sound set that reflects the
 * keys dealt with so far. */
OC_CHECKED oc_status oc_set_update(oc_runtime *rt, oc_object *set, oc_object *other);
OC_CHECKED oc_status oc_set_intersection_update(oc_runtime *rt, oc_object *set, oc_object *other);
OC_CHECKED oc_status oc_set_difference_update(oc_runtime *rt, oc_object *set, oc_object *other);
OC_CHECKED oc_status oc_set_symmetric_difference_update(oc_runtime *rt, oc_object *set,
                                                        oc_object *other);

/* `other` may be any iterable. For ==, < and the like between sets, use oc_object_compare. */
OC_CHECKED oc_status oc_set_is_subset(oc_runtime *rt, oc_object *set, oc_object *other,
                                      bool *result);
OC_CHECKED oc_status oc_set_is_superset(oc_runtime *rt, oc_object *set, oc_object *other,
                                        bool *result);
OC_CHECKED oc_status oc_set_is_disjoint(oc_runtime *rt, oc_object *set, oc_object *other,
                                        bool *result);

OC_END_DECLS
