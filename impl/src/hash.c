/* Hashing any object, and the hashes of tuples. The constants are CPython's. */
#include "containers.h"
#include "hash_functions.h"
#include "memory.h"
#include "recursion.h"

#include <oc/float.h>
#include <oc/int.h>
#include <oc/str.h>
#include <oc/tuple.h>

OC_INLINE oc_hash failure(oc_runtime *rt, oc_status status) {
    rt->hash_failure = status;
    return OC_HASH_UNSET;
}

oc_status oc_unhashable(oc_runtime *rt, oc_object *self, oc_hash *hash) {
    (void)rt;
    (void)self;
    (void)hash;
    return OC_TYPE_ERROR;
}

static OC_NOINLINE oc_hash hash_by_type(oc_runtime *rt, oc_object *object) {
    if (object->type->hash == NULL)
        return oc_hash_address(object);
    if (!oc_recursion_enter(rt))
        return failure(rt, OC_RECURSION_ERROR);
    oc_hash hash = OC_HASH_UNSET;
    oc_status status = object->type->hash(rt, object, &hash);
    oc_recursion_leave(rt);
    if (status != OC_OK)
        return failure(rt, status);
    /* Sets rely on no key hashing to -1, whatever a caller's type returns. */
    return oc_hash_never_unset(hash);
}

OC_INLINE oc_hash hash_item(oc_runtime *rt, oc_object *item) {
    oc_hash hash = oc_object_known_hash(item);
    if (hash != OC_HASH_UNSET)
        return hash;
    if (!oc_recursion_enter(rt))
        return failure(rt, OC_RECURSION_ERROR);
    hash = oc_object_hash_slow(rt, item);
    oc_recursion_leave(rt);
    return hash;
}

OC_INLINE oc_hash remember(const oc_runtime *rt, oc_tuple *tuple, oc_hash hash) {
    /* Runtimes with different tuple hashes share the empty tuple. */
    if (OC_LIKELY(rt->config.hash_cache && &tuple->head != oc_empty_tuple))
        oc_hash_cache_store(&tuple->hash, hash);
    return hash;
}

static OC_NOINLINE oc_hash legacy_hash(oc_runtime *rt, oc_tuple *tuple) {
    oc_legacy_state state = OC_LEGACY_START;
    for (size_t i = 0; i < tuple->length; i++) {
        oc_hash item = hash_item(rt, tuple->items[i]);
        if (item == OC_HASH_UNSET)
            return item;
        oc_legacy_round(&state, item, tuple->length - 1 - i);
    }
    return remember(rt, tuple, oc_hash_never_unset(oc_legacy_finish(state)));
}

OC_INLINE oc_hash custom_hash_using(oc_runtime *rt, oc_tuple *tuple, oc_hash *item_hashes) {
    for (size_t i = 0; i < tuple->length; i++)
        if ((item_hashes[i] = hash_item(rt, tuple->items[i])) == OC_HASH_UNSET)
            return OC_HASH_UNSET;
    oc_hash hash = rt->config.custom_tuple_hash->tuple(item_hashes, tuple->length);
    return remember(rt, tuple, oc_hash_never_unset(hash));
}

static OC_NOINLINE oc_hash custom_hash(oc_runtime *rt, oc_tuple *tuple) {
    enum { ITEMS_ON_STACK = 64 };
    if (OC_LIKELY(tuple->length <= ITEMS_ON_STACK)) {
        oc_hash item_hashes[ITEMS_ON_STACK];
        item_hashes[0] = 0;
        return custom_hash_using(rt, tuple, item_hashes);
    }
    oc_hash *item_hashes = oc_memory_alloc(rt, tuple->length * sizeof *item_hashes);
    if (item_hashes == NULL)
        return failure(rt, OC_NO_MEMORY);
    oc_hash hash = custom_hash_using(rt, tuple, item_hashes);
    oc_memory_release(rt, item_hashes);
    return hash;
}

static OC_NOINLINE oc_hash other_tuple_hash(oc_runtime *rt, oc_tuple *tuple) {
    return rt->config.tuple_hash == OC_TUPLE_HASH_LEGACY ? legacy_hash(rt, tuple)
                                                         : custom_hash(rt, tuple);
}

OC_INLINE bool is_compact_int(const oc_object *item) {
    return OC_LIKELY(item->type == &oc_int_type && oc_int_is_compact(item));
}

static oc_hash xxhash_from(oc_runtime *rt, oc_tuple *tuple, size_t index, uint64_t state);

static OC_NOINLINE oc_hash xxhash_deeper(oc_runtime *rt, oc_tuple *tuple, size_t index,
                                         uint64_t state) {
    if (!oc_recursion_enter(rt))
        return failure(rt, OC_RECURSION_ERROR);
    oc_hash hash = xxhash_from(rt, tuple, index, state);
    oc_recursion_leave(rt);
    return hash;
}

/* As tuple_hash. Makes no call, and counts no level, for as long as the items are compact ints. */
OC_INLINE oc_hash xxhash(oc_runtime *rt, oc_tuple *tuple, bool is_nested) {
    uint64_t state = OC_XXHASH_START;
    for (size_t i = 0; i < tuple->length; i++) {
        if (!is_compact_int(tuple->items[i]))
            return (is_nested ? xxhash_deeper : xxhash_from)(rt, tuple, i, state);
        state = oc_xxhash_round(state, oc_compact_int_hash((oc_int *)tuple->items[i]));
    }
    return remember(rt, tuple, oc_xxhash_finish(state, tuple->length));
}

static OC_NOINLINE oc_hash xxhash_from(oc_runtime *rt, oc_tuple *tuple, size_t index,
                                       uint64_t state) {
    do {
        oc_object *item = tuple->items[index];
        oc_hash hash;
        if (item->type == &oc_tuple_type) {
            hash = oc_hash_cache_load(&((oc_tuple *)item)->hash);
            if (hash == OC_HASH_UNSET)
                hash = xxhash(rt, (oc_tuple *)item, true);
        } else if (item->type == &oc_str_type) {
            hash = oc_hash_cache_load(&((oc_str *)item)->hash);
            if (hash == OC_HASH_UNSET)
                hash = oc_hash_new_str(rt, item);
        } else if (is_compact_int(item)) {
            hash = oc_compact_int_hash((oc_int *)item);
        } else {
            hash = oc_is_float(item) ? oc_float_hash(item) : oc_object_hash_slow(rt, item);
        }
        if (OC_UNLIKELY(hash == OC_HASH_UNSET))
            return hash;
        state = oc_xxhash_round(state, hash);
    } while (++index < tuple->length);
    return remember(rt, tuple, oc_xxhash_finish(state, tuple->length));
}

OC_INLINE oc_hash hash_tuple(oc_runtime *rt, oc_tuple *tuple) {
    if (OC_UNLIKELY(rt->config.tuple_hash != OC_TUPLE_HASH_XXHASH))
        return other_tuple_hash(rt, tuple);
    return xxhash(rt, tuple, false);
}

oc_status oc_tuple_hash(oc_runtime *rt, oc_object *self, oc_hash *hash) {
    oc_hash result = oc_hash_cache_load(&((oc_tuple *)self)->hash);
    if (result == OC_HASH_UNSET && (result = hash_tuple(rt, (oc_tuple *)self)) == OC_HASH_UNSET)
        return rt->hash_failure;
    *hash = result;
    return OC_OK;
}

static OC_NOINLINE oc_hash hash_frozenset(const oc_runtime *rt, oc_set *set) {
    oc_hash hash = oc_hash_cache_load(&set->hash);
    if (hash == OC_HASH_UNSET) {
        hash = oc_set_contents_hash(rt, set);
        oc_hash_cache_store(&set->hash, hash);
    }
    return hash;
}

oc_status oc_frozenset_hash(oc_runtime *rt, oc_object *self, oc_hash *hash) {
    *hash = hash_frozenset(rt, (oc_set *)self);
    return OC_OK;
}

/* Each branch is a jump, so that none pays for another's stack frame. */
oc_hash oc_object_hash_slow(oc_runtime *rt, oc_object *object) {
    const oc_type *type = object->type;
    if (OC_LIKELY(type == &oc_tuple_type))
        return hash_tuple(rt, (oc_tuple *)object);
    if (type == &oc_int_type)
        return oc_int_hash(object);
    if (type == &oc_str_type)
        return oc_hash_new_str(rt, object);
    if (type == &oc_float_type)
        return oc_float_hash(object);
    if (type == &oc_frozenset_type)
        return hash_frozenset(rt, (oc_set *)object);
    return hash_by_type(rt, object);
}
