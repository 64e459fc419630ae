/* Strings, stored as code units of the narrowest width that holds them. */
#pragma once

#include <oc/object.h>

OC_INLINE bool oc_is_str(const oc_object *object) {
    return object->type == &oc_str_type;
}

/* Fails with OC_VALUE_ERROR if the bytes are not UTF-8, or OC_NO_MEMORY. */
OC_CHECKED oc_status oc_str_from_utf8(oc_runtime *rt, const char *bytes, size_t count,
                                      oc_object **str);

/* Neither can fail. The order, by code point, is negative, zero or positive. */
bool oc_str_equal(const oc_object *left, const oc_object *right);
int oc_str_order(const oc_object *left, const oc_object *right);
