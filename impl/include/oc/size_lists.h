/* The design freelists=by_size: one freelist for each size class, shared by the built-in types, in
 * place of a list for each type. It lies just above the allocator, so the collector counts objects
 * as it does with freelists=off.
 *
 * A block on a list must serve any request of its class, so requests are rounded up. */
#pragma once

#include <oc/runtime.h>

OC_BEGIN_DECLS

/* For 1 to OC_SIZE_LIST_MOST_BYTES. */
OC_INTERNAL OC_INLINE oc_freelist_id oc_size_list_of(size_t bytes) {
    return (oc_freelist_id)(OC_FREELIST_SIZE + (bytes - 1) / OC_SIZE_CLASS_BYTES);
}

OC_INTERNAL OC_INLINE size_t oc_size_class_bytes(size_t bytes) {
    return (bytes + OC_SIZE_CLASS_BYTES - 1) & ~(size_t)(OC_SIZE_CLASS_BYTES - 1);
}

/* NULL when out of memory. */
OC_INTERNAL OC_INLINE void *oc_size_lists_take(oc_runtime *rt, size_t bytes) {
    if (bytes <= OC_SIZE_LIST_MOST_BYTES) {
        void *block = oc_freelist_pop(&rt->freelists[oc_size_list_of(bytes)]);
        if (block != NULL)
            return block;
        bytes = oc_size_class_bytes(bytes);
    }
    return rt->allocator.alloc(rt->allocator.ctx, bytes);
}

/* The block must have been taken for at least these bytes. */
OC_INTERNAL OC_INLINE void oc_size_lists_give(oc_runtime *rt, void *block, size_t bytes) {
    if (bytes > OC_SIZE_LIST_MOST_BYTES ||
        !oc_freelist_push(&rt->freelists[oc_size_list_of(bytes)], (oc_object *)block))
        rt->allocator.release(rt->allocator.ctx, block);
}

OC_END_DECLS
