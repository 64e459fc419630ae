/* Reference counts, None, the bools, and what can be asked of any object.
 *
 * Throughout the library, object arguments are borrowed unless a comment says "steals". A returned
 * object is a new reference unless it says "borrowed". A function named for a type must be given
 * an object of that type. */
#pragma once

#include <oc/size_lists.h>
#include <oc/type.h>

OC_BEGIN_DECLS

extern oc_object oc_none_object;
extern oc_int oc_false_object, oc_true_object;

/* These are immortal, so they count as both new and borrowed references. */
static inline oc_object *oc_none(void) {
    return &oc_none_object;
}

static inline oc_object *oc_bool(bool value) {
    return value ? &oc_true_object.head : &oc_false_object.head;
}

OC_INLINE bool oc_is_immortal(const oc_object *object) {
    return (int32_t)object->refcount < 0;
}

/* Returns its argument. A count that reaches 2^31 makes the object immortal. */
OC_INLINE oc_object *oc_incref(oc_object *object) {
    if (!oc_is_immortal(object))
        object->refcount++;
    return object;
}

/* For oc_decref: destroys an object that has no references left. Uses a bounded amount of stack,
 * however deeply objects are nested. */
OC_INTERNAL void oc_object_dealloc(oc_runtime *rt, oc_object *object);

/* Gives a dead object's block back to the allocator; the last step of a type's `dealloc`. */
void oc_object_free(oc_runtime *rt, oc_object *object);

/* For oc_number_alloc: goes to the allocator. */
OC_INTERNAL OC_CHECKED oc_object *oc_number_alloc_slow(oc_runtime *rt, const oc_type *type,
                                                       size_t bytes);

/* A compact int or a float with only its header set, or NULL when out of memory. */
OC_INTERNAL OC_CHECKED OC_INLINE oc_object *oc_number_alloc(oc_runtime *rt, oc_freelist_id id,
                                                            const oc_type *type, size_t bytes) {
    oc_object *number = oc_freelist_pop(&rt->freelists[id]);
    if (OC_LIKELY(number != NULL))
        return number;
    if (OC_LIKELY(!rt->config.freelists_by_size) ||
        (number = oc_freelist_pop(&rt->freelists[oc_size_list_of(bytes)])) == NULL)
        return oc_number_alloc_slow(rt, type, bytes);
    number->type = type;
    return number;
}

OC_INTERNAL OC_INLINE void oc_number_free(oc_runtime *rt, oc_freelist_id id, oc_object *number) {
    if (oc_freelist_push(&rt->freelists[id], number))
        return;
    if (OC_UNLIKELY(rt->config.freelists_by_size))
        oc_size_lists_give(rt, number, sizeof(oc_int));
    else
        rt->allocator.release(rt->allocator.ctx, number);
}

/* Releases a reference. Cannot fail. */
OC_INLINE void oc_decref(oc_runtime *rt, oc_object *object) {
    int32_t count = (int32_t)object->refcount;
    if (count > 1) {
        object->refcount = (uint32_t)count - 1;
        return;
    }
    if (count < 0)
        return;
    if (object->type == &oc_int_type && ((oc_int *)object)->tag < OC_INT_COMPACT_LIMIT)
        oc_number_free(rt, OC_FREELIST_INT, object);
    else if (object->type == &oc_float_type)
        oc_number_free(rt, OC_FREELIST_FLOAT, object);
    else
        oc_object_dealloc(rt, object);
}

/* The same, ignoring NULL. */
OC_INLINE void oc_xdecref(oc_runtime *rt, oc_object *object) {
    if (object != NULL)
        oc_decref(rt, object);
}

/* An instance of `bytes` bytes, oc_object included, of which only that header is set. If the type
 * has OC_TYPE_GC, fill it in and then call oc_gc_track. Returns NULL when out of memory. */
OC_CHECKED oc_object *oc_object_new(oc_runtime *rt, const oc_type *type, size_t bytes);

/* For oc_object_hash: computes it, or gives OC_HASH_UNSET and sets rt->hash_failure. */
OC_INTERNAL OC_CHECKED oc_hash oc_object_hash_slow(oc_runtime *rt, oc_object *object);

/* For oc_object_known_hash. */
OC_INTERNAL OC_INLINE oc_hash oc_compact_int_hash(const oc_int *number) {
    oc_hash value = (1 - (oc_hash)(number->tag & OC_INT_SIGN_MASK)) * number->digits[0];
    return OC_UNLIKELY(value == -1) ? -2 : value;
}

/* The hash if it takes no work: that of a compact int, or one cached in a tuple or str.
 * Otherwise OC_HASH_UNSET. */
OC_INLINE oc_hash oc_object_known_hash(const oc_object *object) {
    if (object->type == &oc_int_type) {
        const oc_int *number = (const oc_int *)object;
        if (OC_LIKELY(number->tag < OC_INT_COMPACT_LIMIT))
            return oc_compact_int_hash(number);
    } else if (object->type == &oc_tuple_type) {
        return oc_hash_cache_load(&((const oc_tuple *)object)->hash);
    } else if (object->type == &oc_str_type) {
        return oc_hash_cache_load(&((const oc_str *)object)->hash);
    }
    return OC_HASH_UNSET;
}

/* hash(object). Fails with OC_TYPE_ERROR if it is unhashable, OC_RECURSION_ERROR if it is nested
 * too deeply, or as a caller's type does. A custom tuple hash can also give OC_NO_MEMORY. */
OC_CHECKED OC_INLINE oc_status oc_object_hash(oc_runtime *rt, oc_object *object, oc_hash *hash) {
    oc_hash known = oc_object_known_hash(object);
    if (known == OC_HASH_UNSET) {
        known = oc_object_hash_slow(rt, object);
        if (OC_UNLIKELY(known == OC_HASH_UNSET)) {
            if (rt->hash_failure == OC_OK)
                __builtin_unreachable();
            return rt->hash_failure;
        }
    }
    *hash = known;
    return OC_OK;
}

/* For oc_object_compare and oc_object_equal. */
OC_INTERNAL OC_CHECKED oc_verdict oc_object_compare_slow(oc_runtime *rt, oc_object *left,
                                                         oc_object *right, oc_compare_op op);

/* `left op right`; a NaN differs from itself. Fails with OC_TYPE_ERROR if the two have no order,
 * OC_RECURSION_ERROR, or as a caller's type does. */
OC_CHECKED OC_INLINE oc_status oc_object_compare(oc_runtime *rt, oc_object *left, oc_object *right,
                                                 oc_compare_op op, bool *result) {
    return oc_verdict_split(oc_object_compare_slow(rt, left, right, op), result);
}

/* Equality as containers see it: the same object, or ==. Fails as oc_object_compare does. */
OC_CHECKED OC_INLINE oc_status oc_object_equal(oc_runtime *rt, oc_object *left, oc_object *right,
                                               bool *equal) {
    return oc_verdict_split(left == right ? 1 : oc_object_compare_slow(rt, left, right, OC_EQ),
                            equal);
}

/* Appends repr(object). Fails with OC_NO_MEMORY, OC_RECURSION_ERROR or as the type does, and then
 * the text has its old contents. The caller releases the text either way. */
OC_CHECKED oc_status oc_object_repr(oc_runtime *rt, oc_object *object, oc_text *text);

/* sys.getsizeof(object). */
size_t oc_object_sizeof(const oc_object *object);

/* iter(object). Fails with OC_TYPE_ERROR or OC_NO_MEMORY. */
OC_CHECKED oc_status oc_object_iter(oc_runtime *rt, oc_object *object, oc_object **iterator);

/* next(iterator), or NULL at the end. Fails with OC_TYPE_ERROR if it is no iterator,
 * OC_RUNTIME_ERROR if its set or dict changed size, or as a caller's type does. */
OC_CHECKED static inline oc_status oc_iterator_next(oc_runtime *rt, oc_object *iterator,
                                                    oc_object **item) {
    if (iterator->type->next == NULL)
        return OC_TYPE_ERROR;
    return iterator->type->next(rt, iterator, item);
}

OC_END_DECLS
