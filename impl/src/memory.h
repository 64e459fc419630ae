/* The core's only way to memory: each oc_memory call is one call of the runtime's allocator. */
#pragma once

#include <oc/gc.h>

/* No request is larger, so sizes can be added and doubled without overflow. */
#define OC_MAX_BYTES ((size_t)PTRDIFF_MAX / 2)

/* Keeps a slow path out of its fast path's registers and cache lines. */
#define OC_NOINLINE __attribute__((noinline))

OC_INLINE void *oc_memory_alloc(oc_runtime *rt, size_t bytes) {
    return rt->allocator.alloc(rt->allocator.ctx, bytes);
}

OC_INLINE void *oc_memory_zalloc(oc_runtime *rt, size_t bytes) {
    return rt->allocator.zalloc(rt->allocator.ctx, bytes);
}

OC_INLINE void *oc_memory_resize(oc_runtime *rt, void *block, size_t bytes) {
    return rt->allocator.resize(rt->allocator.ctx, block, bytes);
}

OC_INLINE void oc_memory_release(oc_runtime *rt, void *block) {
    rt->allocator.release(rt->allocator.ctx, block);
}

/* The block of a built-in object. It is given back with the size that the object has by then. */
OC_INLINE void *oc_block_take(oc_runtime *rt, size_t bytes) {
    if (OC_LIKELY(!rt->config.freelists_by_size))
        return oc_memory_alloc(rt, bytes);
    /* Keeps the arithmetic of size classes from being begun ahead of the test. */
    if (!__builtin_constant_p(bytes))
        __asm__("" : "+r"(bytes));
    return oc_size_lists_take(rt, bytes);
}

OC_INLINE void oc_block_give(oc_runtime *rt, void *block, size_t bytes) {
    if (OC_UNLIKELY(rt->config.freelists_by_size))
        oc_size_lists_give(rt, block, bytes);
    else
        oc_memory_release(rt, block);
}

/* Makes a new block an object with no collector's header. NULL stays NULL. */
OC_INLINE oc_object *oc_plain_object_in(void *block, const oc_type *type) {
    oc_object *object = block;
    if (OC_LIKELY(object != NULL)) {
        object->word = 1;
        object->type = type;
    }
    return object;
}

/* The same for an untracked object of a collected type. Counts towards a collection, as
 * _PyObject_GC_Link does. */
OC_INLINE oc_object *oc_gc_object_in(oc_runtime *rt, oc_gc_head *head, const oc_type *type) {
    if (OC_UNLIKELY(head == NULL))
        return NULL;
    *head = (oc_gc_head){0};
    if (++rt->gc.generations[0].count > rt->gc.schedule_above)
        rt->gc.scheduled = true;
    return oc_plain_object_in(head + 1, type);
}

/* Undoes that count, and returns the object's block. */
OC_INLINE void *oc_gc_object_end(oc_runtime *rt, oc_object *object) {
    oc_gc_generation *young = &rt->gc.generations[0];
    if (young->count > 0)
        young->count--;
    return oc_gc_head_of(object);
}

OC_INLINE oc_object *oc_plain_object_alloc(oc_runtime *rt, const oc_type *type, size_t bytes) {
    return oc_plain_object_in(oc_block_take(rt, bytes), type);
}

OC_INLINE oc_object *oc_gc_object_alloc(oc_runtime *rt, const oc_type *type, size_t bytes) {
    return oc_gc_object_in(rt, oc_block_take(rt, sizeof(oc_gc_head) + bytes), type);
}

OC_INLINE void oc_gc_object_release(oc_runtime *rt, oc_object *object, size_t bytes) {
    oc_block_give(rt, oc_gc_object_end(rt, object), sizeof(oc_gc_head) + bytes);
}

/* From the freelist if it has one, which keeps the type that the object died with. */
OC_INLINE oc_object *oc_gc_object_reuse(oc_runtime *rt, oc_freelist_id id, const oc_type *type,
                                        size_t bytes) {
    oc_object *object = oc_freelist_pop(&rt->freelists[id]);
    return object != NULL ? object : oc_gc_object_alloc(rt, type, bytes);
}

OC_INLINE void oc_gc_object_recycle(oc_runtime *rt, oc_freelist_id id, oc_object *object,
                                    size_t bytes) {
    if (!oc_freelist_push(&rt->freelists[id], object))
        oc_gc_object_release(rt, object, bytes);
}

/* Hands over an object that was built with this status, or releases it. */
OC_INLINE oc_status oc_deliver(oc_runtime *rt, oc_status status, oc_object *object,
                               oc_object **result) {
    if (status == OC_OK)
        *result = object;
    else
        oc_decref(rt, object);
    return status;
}
