/* Making any object, and the questions that go straight to its type. */
#include "memory.h"

bool oc_type_is_subtype(const oc_type *type, const oc_type *base) {
    while (type != NULL && type != base)
        type = type->base;
    return type != NULL;
}

oc_object *oc_object_new(oc_runtime *rt, const oc_type *type, size_t bytes) {
    if (bytes > OC_MAX_BYTES)
        return NULL;
    /* oc_object_free is not told the size, so these stay off the lists by size. */
    return type->flags & OC_TYPE_GC
               ? oc_gc_object_in(rt, oc_memory_alloc(rt, sizeof(oc_gc_head) + bytes), type)
               : oc_plain_object_in(oc_memory_alloc(rt, bytes), type);
}

oc_object *oc_number_alloc_slow(oc_runtime *rt, const oc_type *type, size_t bytes) {
    if (rt->config.freelists_by_size)
        bytes = oc_size_class_bytes(bytes);
    return oc_plain_object_in(oc_memory_alloc(rt, bytes), type);
}

size_t oc_object_sizeof(const oc_object *object) {
    const oc_type *type = object->type;
    size_t header = type->flags & OC_TYPE_GC ? sizeof(oc_gc_head) : 0;
    return header + (type->size_of != NULL ? type->size_of(object) : sizeof *object);
}

oc_status oc_object_iter(oc_runtime *rt, oc_object *object, oc_object **iterator) {
    if (object->type->iter != NULL)
        return object->type->iter(rt, object, iterator);
    if (object->type->next == NULL)
        return OC_TYPE_ERROR;
    *iterator = oc_incref(object);
    return OC_OK;
}
