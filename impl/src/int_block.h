/* Making an int whose digits are computed in place, and freeing it. */
#pragma once

#include "int_digits.h"
#include "memory.h"

#include <oc/int.h>

_Static_assert(DIGIT_BITS == OC_DIGIT_BITS, "the digit routines work on an int's own digits");

OC_INLINE digit *oc_int_writable_digits(oc_object *number) {
    return (digit *)((char *)number + offsetof(oc_int, digits));
}

OC_INLINE void oc_int_set_shape(oc_object *number, bool negative, size_t count) {
    uintptr_t sign = count == 0 ? OC_INT_ZERO : negative ? OC_INT_NEGATIVE : OC_INT_POSITIVE;
    ((oc_int *)number)->tag = count << OC_INT_COUNT_SHIFT | sign;
}

/* As CPython's long_alloc: a positive int of `count` digits, at least one, that are not set yet.
 * Callers ask for the worst case, as CPython does, and the block never shrinks. */
OC_INLINE oc_object *oc_int_alloc(oc_runtime *rt, size_t count) {
    oc_object *number = NULL;
    if (count <= 2)
        number = oc_freelist_pop(&rt->freelists[count == 1 ? OC_FREELIST_INT : OC_FREELIST_INT2]);
    if (number == NULL)
        number = oc_plain_object_alloc(rt, &oc_int_type,
                                       offsetof(oc_int, digits) + count * sizeof(digit));
    if (OC_LIKELY(number != NULL))
        oc_int_set_shape(number, false, count);
    return number;
}

/* Steals an int from oc_int_alloc, drops its leading zeros and gives it a sign. Returns it, or the
 * cached int of that value. */
OC_INLINE oc_object *oc_int_finish(oc_runtime *rt, oc_object *number, bool negative) {
    size_t count = oc_digits_trim(oc_int_digits(number), oc_int_digit_count(number));
    oc_int_set_shape(number, negative, count);
    if (count > 1)
        return number;
    int64_t value = oc_int_compact_value(number);
    if (!oc_int_is_cached(rt, value))
        return number;
    oc_decref(rt, number);
    return oc_int_cached(rt, value);
}

/* Room for the digit routines to work in; for a count of 0, NULL and no request. */
OC_INLINE bool oc_int_scratch_alloc(oc_runtime *rt, size_t count, digit **scratch) {
    *scratch = count == 0 ? NULL : oc_memory_alloc(rt, count * sizeof **scratch);
    return count == 0 || *scratch != NULL;
}

OC_INLINE void oc_int_scratch_release(oc_runtime *rt, digit *scratch) {
    if (scratch != NULL)
        oc_memory_release(rt, scratch);
}

/* oc_decref deals with compact ints. */
static inline void oc_int_dealloc(oc_runtime *rt, oc_object *self) {
    size_t count = oc_int_digit_count(self);
    if (count != 2)
        oc_block_give(rt, self, offsetof(oc_int, digits) + count * sizeof(digit));
    else if (!oc_freelist_push(&rt->freelists[OC_FREELIST_INT2], self))
        oc_block_give(rt, self, offsetof(oc_int, digits) + 2 * sizeof(digit));
}
