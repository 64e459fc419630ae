/* The core's only way to memory: each call here is exactly one call of the runtime's allocator. */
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

/* An object with no collector's header; oc_memory_release frees it. */
OC_INLINE oc_object *oc_plain_object_alloc(oc_runtime *rt, const oc_type *type, size_t bytes) {
    oc_object *object = oc_memory_alloc(rt, bytes);
    if (OC_LIKELY(object != NULL)) {
        object->word = 1;
        object->type = type;
    }
    return object;
}

/* An untracked object of a collected type. Counts towards a collection, as _PyObject_GC_Link does.
 */
OC_INLINE oc_object *oc_gc_object_alloc(oc_runtime *rt, const oc_type *type, size_t bytes) {
    oc_gc_head *head = oc_memory_alloc(rt, sizeof *head + bytes);
    if (OC_UNLIKELY(head == NULL))
        return NULL;
    *head = (oc_gc_head){0};
    oc_gc_generation *young = &rt->gc.generations[0];
    if (++young->count > young->threshold && young->threshold != 0 && rt->gc.enabled &&
        !rt->gc.collecting)
        rt->gc.scheduled = true;
    oc_object *object = (oc_object *)(head + 1);
    object->word = 1;
    object->type = type;
    return object;
}

OC_INLINE void oc_gc_object_release(oc_runtime *rt, oc_object *object) {
    oc_gc_generation *young = &rt->gc.generations[0];
    if (young->count > 0)
        young->count--;
    oc_memory_release(rt, oc_gc_head_of(object));
}

/* From the freelist if it has one, which keeps the type that the object died with. */
OC_INLINE oc_object *oc_gc_object_reuse(oc_runtime *rt, oc_freelist_id id, const oc_type *type,
                                        size_t bytes) {
    oc_object *object = oc_freelist_pop(&rt->freelists[id]);
    return object != NULL ? object : oc_gc_object_alloc(rt, type, bytes);
}

OC_INLINE void oc_gc_object_recycle(oc_runtime *rt, oc_freelist_id id, oc_object *object) {
    if (!oc_freelist_push(&rt->freelists[id], object))
        oc_gc_object_release(rt, object);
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
