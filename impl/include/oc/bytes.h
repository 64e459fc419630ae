/* Immutable byte strings. */
#pragma once

#include <oc/object.h>

OC_BEGIN_DECLS

OC_INLINE bool oc_is_bytes(const oc_object *object) {
    return object->type == &oc_bytes_type;
}

/* Copies the data. Returns NULL when out of memory. */
OC_CHECKED oc_object *oc_bytes_new(oc_runtime *rt, const void *data, size_t length);

OC_INLINE size_t oc_bytes_length(const oc_object *bytes) {
    return ((const oc_bytes *)bytes)->length;
}

/* Borrowed, and followed by a NUL. */
OC_INLINE const unsigned char *oc_bytes_data(const oc_object *bytes) {
    return ((const oc_bytes *)bytes)->data;
}

/* Cached. Cannot fail. */
oc_hash oc_bytes_hash(oc_runtime *rt, oc_object *bytes);

OC_END_DECLS
