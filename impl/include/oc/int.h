/* Integers of any size. A compact int has at most one digit, so its magnitude is below 2^30.
 * Every function that takes an int takes a bool too, and results are plain ints. */
#pragma once

#include <oc/object.h>

OC_BEGIN_DECLS

/* CPython 3.14's cached ints, and how far the setting small_ints can extend them. */
enum { OC_SMALL_INT_MIN = -5, OC_SMALL_INT_MAX = 256, OC_SMALL_INT_LIMIT = 65536 };

enum {
    /* In base 2^30: 256 MiB. A result that might need more fails with OC_OVERFLOW_ERROR. */
    OC_INT_MAX_DIGITS = 1 << 26,
    /* Decimal digits to read or print. More fail with OC_VALUE_ERROR. */
    OC_INT_MAX_TEXT_DIGITS = 1000000,
};

OC_INTERNAL OC_INLINE bool oc_int_is_cached(const oc_runtime *rt, int64_t value) {
    return (uint64_t)value - (uint64_t)OC_SMALL_INT_MIN < rt->small_int_count;
}

/* Immortal. */
OC_INTERNAL OC_INLINE oc_object *oc_int_cached(const oc_runtime *rt, int64_t value) {
    oc_int *number = &rt->small_ints[value - OC_SMALL_INT_MIN];
    if (number == NULL)
        __builtin_unreachable();
    return &number->head;
}

/* True for bools too. */
OC_INLINE bool oc_is_int(const oc_object *object) {
    return object->type->flags & OC_TYPE_INT;
}

OC_INLINE bool oc_int_is_compact(const oc_object *number) {
    return OC_LIKELY(((const oc_int *)number)->tag < OC_INT_COMPACT_LIMIT);
}

OC_INLINE bool oc_int_is_nonnegative_compact(const oc_object *number) {
    return (((const oc_int *)number)->tag & ~(uintptr_t)OC_INT_CACHED) <= 1 << OC_INT_COUNT_SHIFT;
}

OC_INLINE bool oc_int_both_compact(const oc_object *left, const oc_object *right) {
    return (((const oc_int *)left)->tag | ((const oc_int *)right)->tag) < OC_INT_COMPACT_LIMIT;
}

/* -1, 0 or 1. */
OC_INLINE int oc_int_sign(const oc_object *number) {
    return 1 - (int)(((const oc_int *)number)->tag & OC_INT_SIGN_MASK);
}

/* The magnitude in base 2^30, lowest digit first, with no leading zero. Zero has no digits. */
OC_INLINE size_t oc_int_digit_count(const oc_object *number) {
    return ((const oc_int *)number)->tag >> OC_INT_COUNT_SHIFT;
}

OC_INLINE const oc_digit *oc_int_digits(const oc_object *number) {
    return (const oc_digit *)((const char *)number + offsetof(oc_int, digits));
}

/* The int must be compact. */
OC_INLINE int64_t oc_int_compact_value(const oc_object *number) {
    const oc_int *self = (const oc_int *)number;
    return (1 - (int64_t)(self->tag & OC_INT_SIGN_MASK)) * self->digits[0];
}

/* For oc_int_from_i64: a value of two digits or more. */
OC_INTERNAL OC_CHECKED oc_object *oc_int_from_wide_i64(oc_runtime *rt, int64_t value);

/* Returns NULL when out of memory. */
OC_CHECKED OC_INLINE oc_object *oc_int_from_i64(oc_runtime *rt, int64_t value) {
    if (oc_int_is_cached(rt, value))
        return oc_int_cached(rt, value);
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    if (magnitude >> OC_DIGIT_BITS != 0)
        return oc_int_from_wide_i64(rt, value);
    oc_object *number = oc_number_alloc(rt, OC_FREELIST_INT, &oc_int_type, sizeof(oc_int));
    if (OC_UNLIKELY(number == NULL))
        return NULL;
    ((oc_int *)number)->tag =
        1 << OC_INT_COUNT_SHIFT | (value < 0 ? OC_INT_NEGATIVE : OC_INT_POSITIVE);
    ((oc_int *)number)->digits[0] = (oc_digit)magnitude;
    return number;
}

/* Returns NULL when out of memory. */
OC_CHECKED oc_object *oc_int_from_u64(oc_runtime *rt, uint64_t value);

/* From a magnitude in base 2^30, lowest digit first; leading zeros are ignored. Fails with
 * OC_VALUE_ERROR for a digit of 2^30 or more, OC_OVERFLOW_ERROR or OC_NO_MEMORY. */
OC_CHECKED oc_status oc_int_from_digits(oc_runtime *rt, bool negative, const oc_digit *digits,
                                        size_t count, oc_object **number);

/* int(text), for ASCII text that need not end in a NUL: optional space at both ends, an optional
 * sign, and decimal digits with single underscores between. Fails with OC_VALUE_ERROR or
 * OC_NO_MEMORY. */
OC_CHECKED oc_status oc_int_from_text(oc_runtime *rt, const char *text, size_t length,
                                      oc_object **number);

/* Appends the decimal digits. Fails with OC_VALUE_ERROR if there are too many, or OC_NO_MEMORY. */
OC_CHECKED oc_status oc_int_to_text(oc_runtime *rt, const oc_object *number, oc_text *text);

/* Each fails with OC_OVERFLOW_ERROR if the value does not fit. */
OC_CHECKED oc_status oc_int_to_i64(const oc_object *number, int64_t *value);
OC_CHECKED oc_status oc_int_to_u64(const oc_object *number, uint64_t *value);

/* None of these can fail. An order is negative, zero or positive, and exact; `right` is no NaN. */
oc_hash oc_int_hash(const oc_object *number);
int oc_int_order(const oc_object *left, const oc_object *right);
int oc_int_order_double(const oc_object *left, double right);

/* _PyLong_Copy, and -number. A small result is the cached int. NULL when out of memory. */
OC_CHECKED oc_object *oc_int_copy(oc_runtime *rt, const oc_object *number);
OC_CHECKED oc_object *oc_int_negate(oc_runtime *rt, const oc_object *number);

/* For the functions below: operands that are not both compact. */
OC_INTERNAL OC_CHECKED oc_status oc_int_add_slow(oc_runtime *rt, const oc_object *left,
                                                 const oc_object *right, bool subtract,
                                                 oc_object **result);
OC_INTERNAL OC_CHECKED oc_status oc_int_multiply_slow(oc_runtime *rt, const oc_object *left,
                                                      const oc_object *right, oc_object **result);
OC_INTERNAL OC_CHECKED oc_status oc_int_divmod_slow(oc_runtime *rt, oc_object *left,
                                                    const oc_object *right, oc_object **quotient,
                                                    oc_object **remainder);

/* oc_int_from_i64 with a status, which is OC_NO_MEMORY on failure. */
OC_CHECKED OC_INLINE oc_status oc_int_box(oc_runtime *rt, int64_t value, oc_object **result) {
    oc_object *number = oc_int_from_i64(rt, value);
    if (OC_UNLIKELY(number == NULL))
        return OC_NO_MEMORY;
    *result = number;
    return OC_OK;
}

/* left + right, left - right and left * right. Each fails with OC_NO_MEMORY or OC_OVERFLOW_ERROR.
 */
OC_CHECKED OC_INLINE oc_status oc_int_add(oc_runtime *rt, const oc_object *left,
                                          const oc_object *right, oc_object **result) {
    if (OC_UNLIKELY(!oc_int_both_compact(left, right)))
        return oc_int_add_slow(rt, left, right, false, result);
    return oc_int_box(rt, oc_int_compact_value(left) + oc_int_compact_value(right), result);
}

OC_CHECKED OC_INLINE oc_status oc_int_subtract(oc_runtime *rt, const oc_object *left,
                                               const oc_object *right, oc_object **result) {
    if (OC_UNLIKELY(!oc_int_both_compact(left, right)))
        return oc_int_add_slow(rt, left, right, true, result);
    return oc_int_box(rt, oc_int_compact_value(left) - oc_int_compact_value(right), result);
}

OC_CHECKED OC_INLINE oc_status oc_int_multiply(oc_runtime *rt, const oc_object *left,
                                               const oc_object *right, oc_object **result) {
    if (OC_UNLIKELY(!oc_int_both_compact(left, right)))
        return oc_int_multiply_slow(rt, left, right, result);
    return oc_int_box(rt, oc_int_compact_value(left) * oc_int_compact_value(right), result);
}

/* divmod(left, right), rounding down. Fails with OC_ZERO_DIVISION_ERROR, OC_NO_MEMORY or
 * OC_OVERFLOW_ERROR. */
OC_CHECKED OC_INLINE oc_status oc_int_divmod(oc_runtime *rt, oc_object *left,
                                             const oc_object *right, oc_object **quotient,
                                             oc_object **remainder) {
    if (OC_UNLIKELY(oc_int_sign(right) == 0))
        return OC_ZERO_DIVISION_ERROR;
    if (OC_UNLIKELY(!oc_int_both_compact(left, right)))
        return oc_int_divmod_slow(rt, left, right, quotient, remainder);
    int32_t dividend = (int32_t)oc_int_compact_value(left);
    int32_t divisor = (int32_t)oc_int_compact_value(right);
    int32_t times = dividend / divisor, rest = dividend % divisor;
    if (rest != 0 && (rest < 0) != (divisor < 0)) {
        times--;
        rest += divisor;
    }
    oc_object *boxed = oc_int_from_i64(rt, times);
    if (OC_UNLIKELY(boxed == NULL || oc_int_box(rt, rest, remainder) != OC_OK)) {
        oc_xdecref(rt, boxed);
        return OC_NO_MEMORY;
    }
    *quotient = boxed;
    return OC_OK;
}

OC_END_DECLS
