/* The int type: its hash and order, and conversion to and from C integers. */
#include "int_block.h"
#include "scalar.h"

#include <math.h>
#include <string.h>

OC_INLINE oc_object *split_into(oc_runtime *rt, size_t count, bool negative, uint64_t magnitude) {
    oc_object *number = oc_int_alloc(rt, count);
    if (OC_UNLIKELY(number == NULL))
        return NULL;
    digit *digits = oc_int_writable_digits(number);
    digits[0] = magnitude & DIGIT_MASK;
    digits[1] = magnitude >> DIGIT_BITS & DIGIT_MASK;
    if (count == 3)
        digits[2] = (digit)(magnitude >> 2 * DIGIT_BITS);
    oc_int_set_shape(number, negative, count);
    return number;
}

/* For a magnitude of two or three digits. A constant count gives a constant freelist. */
OC_INLINE oc_object *from_wide(oc_runtime *rt, bool negative, uint64_t magnitude) {
    return OC_UNLIKELY(magnitude >> 2 * DIGIT_BITS) ? split_into(rt, 3, negative, magnitude)
                                                    : split_into(rt, 2, negative, magnitude);
}

oc_object *oc_int_from_wide_i64(oc_runtime *rt, int64_t value) {
    return from_wide(rt, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

oc_object *oc_int_from_u64(oc_runtime *rt, uint64_t value) {
    return value <= DIGIT_MASK ? oc_int_from_i64(rt, (int64_t)value) : from_wide(rt, false, value);
}

/* The digits have no leading zero. */
static oc_object *from_magnitude(oc_runtime *rt, bool negative, const digit *digits, size_t count) {
    if (count <= 1) {
        int64_t magnitude = count == 0 ? 0 : digits[0], value = negative ? -magnitude : magnitude;
        if (oc_int_is_cached(rt, value))
            return oc_int_cached(rt, value);
    }
    oc_object *number = oc_int_alloc(rt, count);
    if (number != NULL) {
        memcpy(oc_int_writable_digits(number), digits, count * sizeof *digits);
        oc_int_set_shape(number, negative, count);
    }
    return number;
}

oc_status oc_int_from_digits(oc_runtime *rt, bool negative, const oc_digit *digits, size_t count,
                             oc_object **number) {
    count = oc_digits_trim(digits, count);
    if (count > OC_INT_MAX_DIGITS)
        return OC_OVERFLOW_ERROR;
    digit all_bits = 0;
    for (size_t i = 0; i < count; i++)
        all_bits |= digits[i];
    if (all_bits > DIGIT_MASK)
        return OC_VALUE_ERROR;
    oc_object *made = from_magnitude(rt, negative, digits, count);
    if (made == NULL)
        return OC_NO_MEMORY;
    *number = made;
    return OC_OK;
}

oc_object *oc_int_copy(oc_runtime *rt, const oc_object *number) {
    return from_magnitude(rt, oc_int_sign(number) < 0, oc_int_digits(number),
                          oc_int_digit_count(number));
}

oc_object *oc_int_negate(oc_runtime *rt, const oc_object *number) {
    if (oc_int_is_compact(number))
        return oc_int_from_i64(rt, -oc_int_compact_value(number));
    return from_magnitude(rt, oc_int_sign(number) > 0, oc_int_digits(number),
                          oc_int_digit_count(number));
}

OC_INLINE int64_t two_digit_value(const oc_object *number) {
    const digit *digits = oc_int_digits(number);
    return oc_int_sign(number) * (int64_t)((uint64_t)digits[1] << DIGIT_BITS | digits[0]);
}

/* False if it needs more than 64 bits. */
static bool read_magnitude(const oc_object *number, uint64_t *magnitude) {
    const digit *digits = oc_int_digits(number);
    *magnitude = 0;
    for (size_t i = oc_int_digit_count(number); i-- > 0;) {
        if (*magnitude >> (64 - DIGIT_BITS) != 0)
            return false;
        *magnitude = *magnitude << DIGIT_BITS | digits[i];
    }
    return true;
}

oc_status oc_int_to_i64(const oc_object *number, int64_t *value) {
    if (OC_LIKELY(oc_int_is_compact(number))) {
        *value = oc_int_compact_value(number);
        return OC_OK;
    }
    if (oc_int_digit_count(number) == 2) {
        *value = two_digit_value(number);
        return OC_OK;
    }
    bool negative = oc_int_sign(number) < 0;
    uint64_t magnitude;
    if (!read_magnitude(number, &magnitude) || magnitude > (uint64_t)INT64_MAX + negative)
        return OC_OVERFLOW_ERROR;
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return OC_OK;
}

oc_status oc_int_to_u64(const oc_object *number, uint64_t *value) {
    uint64_t magnitude;
    if (oc_int_sign(number) < 0 || !read_magnitude(number, &magnitude))
        return OC_OVERFLOW_ERROR;
    *value = magnitude;
    return OC_OK;
}

/* Matches long_hash, two digits at a time. Modulo the prime, 2^60 is a half, and halving keeps the
 * residue below 2^62, so it is reduced only once. */
OC_NOINLINE oc_hash oc_int_hash(const oc_object *number) {
    const digit *digits = oc_int_digits(number);
    size_t left = oc_int_digit_count(number);
    if (left == 2)
        return two_digit_value(number);
    uint64_t residue = left % 2 ? digits[--left] : 0;
    for (; left > 0; left -= 2)
        residue = (residue >> 1) + ((residue & 1) << 2 * DIGIT_BITS) +
                  ((uint64_t)digits[left - 1] << DIGIT_BITS | digits[left - 2]);
    residue = (residue & OC_HASH_MODULUS) + (residue >> OC_HASH_BITS);
    if (OC_UNLIKELY(residue >= OC_HASH_MODULUS))
        residue -= OC_HASH_MODULUS;
    return oc_residue_hash(residue, oc_int_sign(number) < 0);
}

int oc_int_order(const oc_object *left, const oc_object *right) {
    if (oc_int_both_compact(left, right))
        return (int)(oc_int_compact_value(left) - oc_int_compact_value(right));
    int sign = oc_int_sign(left);
    size_t count = oc_int_digit_count(left);
    if (sign != oc_int_sign(right))
        return sign - oc_int_sign(right);
    if (count != oc_int_digit_count(right))
        return count < oc_int_digit_count(right) ? -sign : sign;
    return sign * oc_digits_compare(oc_int_digits(left), oc_int_digits(right), count);
}

/* The 30 bits of a double from bit `position` of its whole part up. */
static digit digit_of_double(oc_float_parts parts, int position) {
    int shift = position - parts.exponent;
    if (shift <= -DIGIT_BITS || shift >= 64)
        return 0;
    return (shift < 0 ? parts.mantissa << -shift : parts.mantissa >> shift) & DIGIT_MASK;
}

/* For an int too long to convert exactly, and a finite double. Signs are ignored. */
static int order_magnitudes(const oc_object *left, double right) {
    const digit *digits = oc_int_digits(left);
    size_t count = oc_int_digit_count(left);
    oc_float_parts parts = oc_float_split(right);
    int64_t bits = (int64_t)count * DIGIT_BITS - oc_digit_headroom(digits[count - 1]);
    if (bits != parts.exponent + 53)
        return bits < parts.exponent + 53 ? -1 : 1;
    while (count-- > 0) {
        digit other = digit_of_double(parts, (int)count * DIGIT_BITS);
        if (digits[count] != other)
            return digits[count] < other ? -1 : 1;
    }
    bool has_fraction = parts.exponent < 0 && parts.mantissa << (64 + parts.exponent) != 0;
    return has_fraction ? -1 : 0;
}

int oc_int_order_double(const oc_object *left, double right) {
    if (oc_int_is_compact(left)) {
        double exact = (double)oc_int_compact_value(left);
        return (exact > right) - (exact < right);
    }
    if (isinf(right))
        return right > 0 ? -1 : 1;
    int sign = oc_int_sign(left);
    return (sign < 0) != (right < 0) ? sign : sign * order_magnitudes(left, right);
}

static oc_status int_hash(oc_runtime *rt, oc_object *self, oc_hash *hash) {
    (void)rt;
    *hash = oc_int_hash(self);
    return OC_OK;
}

static oc_status int_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                             bool *result) {
    (void)rt;
    if (!oc_is_int(other))
        return OC_NOT_IMPLEMENTED;
    *result = oc_order_satisfies(oc_int_order(self, other), op);
    return OC_OK;
}

static oc_status int_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    return oc_int_to_text(rt, self, text);
}

static size_t int_size_of(const oc_object *self) {
    size_t count = oc_int_digit_count(self);
    return offsetof(oc_int, digits) + (count == 0 ? 1 : count) * sizeof(digit);
}

const oc_type oc_int_type = {
    .name = "int",
    .flags = OC_TYPE_INT,
    .dealloc = oc_int_dealloc,
    .hash = int_hash,
    .compare = int_compare,
    .repr = int_repr,
    .size_of = int_size_of,
};
