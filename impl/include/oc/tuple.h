/* Tuples. Every constructor gives the static empty tuple for length 0, and uses the freelists for
 * lengths 1 to 20. Whether the result is tracked follows the CPython function named. */
#pragma once

#include <oc/gc.h>

OC_BEGIN_DECLS

/* True for subtypes too. */
OC_INLINE bool oc_is_tuple(const oc_object *object) {
    return object->type->flags & OC_TYPE_TUPLE;
}

/* The immortal (). */
extern oc_object *const oc_empty_tuple;

OC_INLINE size_t oc_tuple_length(const oc_object *tuple) {
    return ((const oc_tuple *)tuple)->length;
}

/* The item array, borrowed. Write to it only to fill a tuple from oc_tuple_new. */
OC_INLINE oc_object **oc_tuple_items(oc_object *tuple) {
    return ((oc_tuple *)tuple)->items;
}

/* Borrowed. The index must be in range. */
OC_INLINE oc_object *oc_tuple_item(const oc_object *tuple, size_t index) {
    return ((const oc_tuple *)tuple)->items[index];
}

/* Fills an empty slot of a tuple from oc_tuple_new. Steals `item`. */
OC_INLINE void oc_tuple_set_item(oc_object *tuple, size_t index, oc_object *item) {
    ((oc_tuple *)tuple)->items[index] = item;
}

/* For oc_tuple_alloc: goes to the allocator. */
OC_INTERNAL OC_CHECKED oc_object *oc_tuple_alloc_slow(oc_runtime *rt, size_t length);

/* An untracked tuple whose items are not initialised: set them all before any other use, and track
 * it if one could be part of a cycle. Returns NULL when out of memory. */
OC_CHECKED OC_INLINE oc_object *oc_tuple_alloc(oc_runtime *rt, size_t length) {
    if (length - 1 < OC_TUPLE_FREELISTS) {
        oc_object *tuple = oc_freelist_pop(&rt->freelists[OC_FREELIST_TUPLE + length - 1]);
        if (OC_LIKELY(tuple != NULL)) {
            oc_hash_cache_store(&((oc_tuple *)tuple)->hash, OC_HASH_UNSET);
            return tuple;
        }
    }
    return oc_tuple_alloc_slow(rt, length);
}

/* For oc_tuple_new: clears one item or more. Two stores that may overlap beat a call of memset. */
OC_INTERNAL OC_INLINE void oc_items_zero(oc_object **items, size_t count) {
    if (count <= 2) {
        items[0] = items[count - 1] = NULL;
    } else if (count <= 4) {
        __builtin_memset(items, 0, 2 * sizeof *items);
        __builtin_memset(items + count - 2, 0, 2 * sizeof *items);
    } else if (count <= 8) {
        __builtin_memset(items, 0, 4 * sizeof *items);
        __builtin_memset(items + count - 4, 0, 4 * sizeof *items);
    } else {
        __builtin_memset(items, 0, count * sizeof *items);
    }
}

/* PyTuple_New: a tracked tuple of NULL items, to fill with oc_tuple_set_item. Until it is full it
 * may only be released or seen by the collector. Returns NULL when out of memory. */
OC_CHECKED OC_INLINE oc_object *oc_tuple_new(oc_runtime *rt, size_t length) {
    oc_object *tuple = oc_tuple_alloc(rt, length);
    if (OC_UNLIKELY(tuple == NULL || length == 0))
        return tuple;
    oc_items_zero(oc_tuple_items(tuple), length);
    oc_gc_track(rt, tuple);
    return tuple;
}

/* _PyTuple_FromArray: tracked only if an item's type is collected. Returns NULL when out of
 * memory. */
OC_CHECKED OC_INLINE oc_object *oc_tuple_from_array(oc_runtime *rt, oc_object *const *items,
                                                    size_t length) {
    oc_object *tuple = oc_tuple_alloc(rt, length);
    if (OC_UNLIKELY(tuple == NULL))
        return NULL;
    unsigned flags = 0;
    for (size_t i = 0; i < length; i++) {
        oc_object *item = items[i];
        flags |= item->type->flags;
        oc_tuple_set_item(tuple, i, oc_incref(item));
    }
    if (flags & OC_TYPE_GC)
        oc_gc_track(rt, tuple);
    return tuple;
}

/* The same, but steals the items if it succeeds, as a tuple display does. */
OC_CHECKED OC_INLINE oc_object *oc_tuple_from_array_steal(oc_runtime *rt, oc_object *const *items,
                                                          size_t length) {
    oc_object *tuple = oc_tuple_alloc(rt, length);
    if (OC_UNLIKELY(tuple == NULL))
        return NULL;
    unsigned flags = 0;
    for (size_t i = 0; i < length; i++) {
        flags |= items[i]->type->flags;
        oc_tuple_set_item(tuple, i, items[i]);
    }
    if (flags & OC_TYPE_GC)
        oc_gc_track(rt, tuple);
    return tuple;
}

/* PyTuple_Pack: oc_tuple_from_array of one or more arguments, each evaluated once. */
#ifdef __cplusplus
extern "C++" template <typename... Items>
OC_CHECKED inline oc_object *oc_tuple_pack(oc_runtime *rt, Items... items) {
    oc_object *const array[] = {items...};
    return oc_tuple_from_array(rt, array, sizeof...(items));
}
#else
#define oc_tuple_pack(rt, ...)                                                                     \
    oc_tuple_from_array((rt), (oc_object *const[]){__VA_ARGS__},                                   \
                        sizeof((oc_object *const[]){__VA_ARGS__}) / sizeof(oc_object *))
#endif

/* tuple(iterable). Fails with OC_TYPE_ERROR, OC_NO_MEMORY or as the iterator does; an iterator
 * that was passed in stays advanced. */
OC_CHECKED oc_status oc_tuple_from_iterable(oc_runtime *rt, oc_object *iterable, oc_object **tuple);

/* The table for a subtype with no fields of its own. Override what differs, and keep the table
 * alive and in place for as long as any instance. */
oc_type oc_tuple_subtype(const char *name);

/* type(*arguments), as a vectorcall, for oc_tuple_type or a subtype. Fails with OC_TYPE_ERROR for
 * another type or more than one argument, or as oc_tuple_from_iterable does. */
OC_CHECKED oc_status oc_tuple_call(oc_runtime *rt, const oc_type *type, oc_object *const *arguments,
                                   size_t count, oc_object **tuple);

/* tuple[index], borrowed; a negative index counts from the end. Fails with OC_INDEX_ERROR. */
OC_CHECKED oc_status oc_tuple_get(const oc_object *tuple, ptrdiff_t index, oc_object **item);

/* A bound or step of a slice that was left out. To mean a very negative one, add 1 to it. */
#define OC_SLICE_NONE PTRDIFF_MIN

/* tuple[start:stop:step]. Fails with OC_VALUE_ERROR for a step of 0, or OC_NO_MEMORY. */
OC_CHECKED oc_status oc_tuple_slice(oc_runtime *rt, oc_object *tuple, ptrdiff_t start,
                                    ptrdiff_t stop, ptrdiff_t step, oc_object **slice);

/* PyTuple_GetSlice: the bounds are clamped to the tuple, and never count from its end. Returns
 * NULL when out of memory. */
OC_CHECKED oc_object *oc_tuple_get_slice(oc_runtime *rt, oc_object *tuple, ptrdiff_t low,
                                         ptrdiff_t high);

/* left + right, and tuple * count. Each returns NULL when out of memory or too large. */
OC_CHECKED oc_object *oc_tuple_concat(oc_runtime *rt, oc_object *left, oc_object *right);
OC_CHECKED oc_object *oc_tuple_repeat(oc_runtime *rt, oc_object *tuple, ptrdiff_t count);

/* `value in tuple`, tuple.count(value) and tuple.index(value, start, stop). Each fails as
 * oc_object_equal does, and index with OC_VALUE_ERROR if the value is not there. */
OC_CHECKED oc_status oc_tuple_contains(oc_runtime *rt, oc_object *tuple, oc_object *value,
                                       bool *found);
OC_CHECKED oc_status oc_tuple_count(oc_runtime *rt, oc_object *tuple, oc_object *value,
                                    size_t *count);
OC_CHECKED oc_status oc_tuple_index(oc_runtime *rt, oc_object *tuple, oc_object *value,
                                    ptrdiff_t start, ptrdiff_t stop, size_t *index);

OC_END_DECLS
