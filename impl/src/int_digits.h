/* Arithmetic on magnitudes: arrays of 30-bit digits, lowest first. Nothing here allocates; a call
 * that needs room to work takes it as `scratch`. Leading zero digits are allowed unless stated. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint32_t digit;

#define DIGIT_BITS 30
#define DIGIT_MASK ((UINT32_C(1) << DIGIT_BITS) - 1)

/* The length of `a` without its leading zeros. */
static inline size_t oc_digits_trim(const digit *a, size_t count) {
    while (count > 0 && a[count - 1] == 0)
        count--;
    return count;
}

/* -1, 0 or 1, for two magnitudes of one length. */
static inline int oc_digits_compare(const digit *a, const digit *b, size_t count) {
    while (count-- > 0) {
        if (a[count] != b[count])
            return a[count] < b[count] ? -1 : 1;
    }
    return 0;
}

/* Both write a_count digits and return the carry or borrow. a_count >= b_count; `out` may be `a`.
 */
static inline digit oc_digits_add(digit *out, const digit *a, size_t a_count, const digit *b,
                                  size_t b_count) {
    digit carry = 0;
    size_t i = 0;
    for (; i < b_count; i++, carry >>= DIGIT_BITS) {
        carry += a[i] + b[i];
        out[i] = carry & DIGIT_MASK;
    }
    for (; i < a_count; i++, carry >>= DIGIT_BITS) {
        carry += a[i];
        out[i] = carry & DIGIT_MASK;
    }
    return carry;
}

static inline digit oc_digits_subtract(digit *out, const digit *a, size_t a_count, const digit *b,
                                       size_t b_count) {
    digit borrow = 0;
    size_t i = 0;
    for (; i < b_count; i++, borrow >>= 31) {
        borrow = a[i] - b[i] - borrow;
        out[i] = borrow & DIGIT_MASK;
    }
    for (; i < a_count; i++, borrow >>= 31) {
        borrow = a[i] - borrow;
        out[i] = borrow & DIGIT_MASK;
    }
    return borrow;
}

/* Both write `count` digits, shifted by 0 to 29 bits. The left shift returns what fell off. */
digit oc_digits_shift_left(digit *out, const digit *a, size_t count, int bits);
void oc_digits_shift_right(digit *out, const digit *a, size_t count, int bits);

/* Writes a_count + b_count digits. `out` overlaps nothing. Small operands need no scratch. */
size_t oc_digits_multiply_scratch(size_t a_count, size_t b_count);
void oc_digits_multiply(digit *out, const digit *a, size_t a_count, const digit *b, size_t b_count,
                        digit *scratch);

/* Writes `count` digits of quotient and returns the remainder. `quotient` may be `a`. */
static inline digit oc_digits_divide_by_one(digit *quotient, const digit *a, size_t count,
                                            digit divisor) {
    uint64_t rest = 0;
    while (count-- > 0) {
        rest = rest << DIGIT_BITS | a[count];
        quotient[count] = (digit)(rest / divisor);
        rest %= divisor;
    }
    return (digit)rest;
}

/* The left shift that sets the top bit of a nonzero digit. */
static inline int oc_digit_headroom(digit top) {
    return __builtin_clz(top) - (32 - DIGIT_BITS);
}

/* Divides the quotient_count + divisor_count digits of `rest` and leaves the remainder there. The
 * divisor has two digits or more and its top bit set, and exceeds the top divisor_count digits of
 * `rest`. Small operands need no scratch. */
size_t oc_digits_divide_scratch(size_t quotient_count, size_t divisor_count);
void oc_digits_divide(digit *quotient, size_t quotient_count, digit *rest, const digit *divisor,
                      size_t divisor_count, digit *scratch);
