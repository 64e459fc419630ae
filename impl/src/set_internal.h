/* What the files that implement sets ask of each other. */
#pragma once

#include "dict_table.h"
#include "iterators.h"
#include "set_walk.h"

OC_INLINE bool oc_set_is_mutable(const oc_object *set) {
    return set->type->flags & OC_TYPE_SET;
}

/* As PySet_Add: a frozenset can be filled while nobody else has seen it. */
OC_INLINE bool oc_set_prepare_to_add(oc_object *set) {
    if (OC_LIKELY(oc_set_is_mutable(set)))
        return true;
    if (set->refcount != 1)
        return false;
    oc_hash_cache_store(&((oc_set *)set)->hash, OC_HASH_UNSET);
    return true;
}

/* An empty, untracked set or frozenset, following `model`; NULL when out of memory. */
oc_object *oc_set_new_like(oc_runtime *rt, const oc_object *model);

/* oc_deliver for a set from oc_set_new_like. CPython tracks a new set once it is filled, so in its
 * generation it follows the keys that were made on the way. */
OC_INLINE oc_status oc_set_deliver(oc_runtime *rt, oc_status status, oc_object *set,
                                   oc_object **result) {
    oc_gc_track(rt, set);
    return oc_deliver(rt, status, set, result);
}

/* Each makes room for more keys: so many, or the items of a list or tuple. */
OC_CHECKED oc_status oc_set_presize(oc_runtime *rt, oc_set *set, size_t more);
OC_CHECKED oc_status oc_set_presize_for_sequence(oc_runtime *rt, oc_set *set,
                                                 const oc_object *iterable);

/* oc_set_update, on a frozenset too. */
OC_CHECKED oc_status oc_set_absorb(oc_runtime *rt, oc_object *set, oc_object *iterable);

/* A new set or frozenset, following `model`, of the iterable's items. */
OC_CHECKED oc_status oc_set_build_like(oc_runtime *rt, const oc_object *model, oc_object *iterable,
                                       oc_object **set);

/* Returns 0 to go on, and anything else to end the loop with that verdict. */
typedef oc_verdict (*oc_set_action)(oc_runtime *rt, oc_set *set, oc_set_entry entry, void *context);

/* Adds the items that an iterator has ready, for as long as that is plain. */
OC_INLINE void oc_set_add_ready(oc_set *set, oc_object *iterator) {
    oc_item_span ready = oc_iterator_ready(iterator);
    size_t done = 0;
    while (done < ready.count && oc_set_add_plainly(set, ready.items[done]))
        done++;
    if (done != 0)
        ((oc_sequence_iterator *)iterator)->index += done;
}

/* Hashes each item of an iterable and acts on it. The action is inlined along with this. If `adds`,
 * all that it does is add the item, so it can be spared the plain cases. */
OC_INLINE oc_verdict oc_set_for_each_item(oc_runtime *rt, oc_set *set, oc_object *iterable,
                                          bool adds, oc_set_action action, void *context) {
    enum { SLOTS_AHEAD = 12, OBJECTS_AHEAD = 24 };
    oc_object *iterator, *item;
    oc_status status = oc_object_iter(rt, iterable, &iterator);
    if (status != OC_OK)
        return status;
    oc_verdict verdict = 0;
    while (verdict == 0 && (item = oc_iterator_step(rt, iterator, &status)) != NULL) {
        if (oc_set_is_large(set)) {
            __builtin_prefetch(oc_iterator_peek(iterator, OBJECTS_AHEAD));
            const oc_object *soon = oc_iterator_peek(iterator, SLOTS_AHEAD);
            if (soon != NULL)
                oc_set_prefetch_slot(set, oc_object_known_hash(soon));
        }
        oc_set_entry entry = {.key = item};
        verdict = oc_object_hash(rt, item, &entry.hash);
        if (verdict == OC_OK)
            verdict = action(rt, set, entry, context);
        oc_decref(rt, item);
        if (adds && verdict == 0 && !oc_set_is_large(set))
            oc_set_add_ready(set, iterator);
    }
    oc_decref(rt, iterator);
    return verdict != 0 ? verdict : status;
}

/* The same for the keys of a set, with their stored hashes. The action must hold a key that it
 * uses after a comparison. */
OC_INLINE oc_verdict oc_set_for_each_key(oc_runtime *rt, oc_set *set, const oc_object *source,
                                         bool touches_keys, oc_set_action action, void *context) {
    oc_set_walk walk = {.set = (const oc_set *)source, .target = set, .touches_keys = touches_keys};
    oc_set_entry entry;
    while (oc_set_walk_next(&walk, &entry)) {
        oc_verdict verdict = action(rt, set, entry, context);
        if (verdict != 0)
            return verdict;
    }
    return 0;
}

/* And for the keys of a dict. */
OC_INLINE oc_verdict oc_set_for_each_dict_key(oc_runtime *rt, oc_set *set, const oc_object *source,
                                              oc_set_action action) {
    oc_verdict verdict = 0;
    oc_dict_entry entry;
    for (size_t at = 0; verdict == 0 && oc_dict_next_entry(rt, source, &at, &entry);)
        verdict = action(rt, set, (oc_set_entry){entry.item.key, entry.hash}, NULL);
    return verdict;
}
