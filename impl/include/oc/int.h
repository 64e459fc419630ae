/* Integers of any size. A compact int has at most one digit, so its magnitude is below 2^30. */
#pragma once

#include <oc/object.h>

enum { OC_SMALL_INT_MIN = -5, OC_SMALL_INT_MAX = 256 };

/* Immortal. */
extern oc_int oc_small_ints[OC_SMALL_INT_MAX - OC_SMALL_INT_MIN + 1];

/* True for bools too. */
OC_INLINE bool oc_is_int(const oc_object *object) {
    return object->type->flags & OC_TYPE_INT;
}

OC_INLINE bool oc_int_is_compact(const oc_object *number) {
    return ((const oc_int *)number)->tag < OC_INT_COMPACT_LIMIT;
}

/* The int must be compact. */
OC_INLINE int64_t oc_int_compact_value(const oc_object *number) {
    const oc_int *self = (const oc_int *)number;
    return (1 - (int64_t)(self->tag & OC_INT_SIGN_MASK)) * self->digits[0];
}

/* For oc_int_from_i64: a value of two digits or more. */
OC_CHECKED oc_object *oc_int_from_wide_i64(oc_runtime *rt, int64_t value);

/* Returns NULL when out of memory. */
OC_CHECKED OC_INLINE oc_object *oc_int_from_i64(oc_runtime *rt, int64_t value) {
    if (value >= OC_SMALL_INT_MIN && value <= OC_SMALL_INT_MAX)
        return &oc_small_ints[value - OC_SMALL_INT_MIN].head;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    if (magnitude >> OC_DIGIT_BITS != 0)
        return oc_int_from_wide_i64(rt, value);
    oc_object *number = oc_freelist_pop(&rt->freelists[OC_FREELIST_INT]);
    if (number == NULL && (number = oc_object_new(rt, &oc_int_type, sizeof(oc_int))) == NULL)
        return NULL;
    ((oc_int *)number)->tag =
        1 << OC_INT_COUNT_SHIFT | (value < 0 ? OC_INT_NEGATIVE : OC_INT_POSITIVE);
    ((oc_int *)number)->digits[0] = (oc_digit)magnitude;
    return number;
}

/* Fails with OC_OVERFLOW_ERROR. */
OC_CHECKED oc_status oc_int_to_i64(const oc_object *number, int64_t *value);
