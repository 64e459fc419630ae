/* Floats. */
#pragma once

#include <oc/object.h>

OC_BEGIN_DECLS

OC_INLINE bool oc_is_float(const oc_object *object) {
    return object->type == &oc_float_type;
}

OC_INLINE double oc_float_value(const oc_object *number) {
    return ((const oc_float *)number)->value;
}

/* Returns NULL when out of memory. */
OC_CHECKED OC_INLINE oc_object *oc_float_new(oc_runtime *rt, double value) {
    oc_object *number = oc_number_alloc(rt, OC_FREELIST_FLOAT, &oc_float_type, sizeof(oc_float));
    if (OC_UNLIKELY(number == NULL))
        return NULL;
    ((oc_float *)number)->value = value;
    return number;
}

/* Cannot fail. A NaN hashes by its address. */
oc_hash oc_float_hash(const oc_object *number);

OC_END_DECLS
