/* Arithmetic on ints that are not both compact. Up to 70 digits, each operation asks the allocator
 * for the same blocks in the same order as CPython's, temporaries included. */
#include "int_block.h"

typedef struct {
    const digit *digits;
    size_t count;
    bool negative;
} operand;

OC_INLINE operand operand_of(const oc_object *number) {
    return (operand){oc_int_digits(number), oc_int_digit_count(number), oc_int_sign(number) < 0};
}

/* Matches x_add. `a` is at least as long as `b`. */
OC_INLINE oc_status add_magnitudes(oc_runtime *rt, operand a, operand b, oc_object **result) {
    if (a.count + 1 > OC_INT_MAX_DIGITS)
        return OC_OVERFLOW_ERROR;
    oc_object *sum = oc_int_alloc(rt, a.count + 1);
    if (sum == NULL)
        return OC_NO_MEMORY;
    digit *digits = oc_int_writable_digits(sum);
    digit carry = oc_digits_add(digits, a.digits, a.count, b.digits, b.count);
    digits[a.count] = carry;
    /* `a` is not compact, so neither is the sum. */
    oc_int_set_shape(sum, a.negative, a.count + carry);
    *result = sum;
    return OC_OK;
}

/* Matches x_sub, which leaves out the top digits that cancel. `a` is at least as long as `b`. */
OC_INLINE oc_status subtract_magnitudes(oc_runtime *rt, operand a, operand b, oc_object **result) {
    if (a.count == b.count) {
        while (a.count > 0 && a.digits[a.count - 1] == b.digits[a.count - 1])
            b.count = --a.count;
        if (a.count == 0)
            return oc_int_box(rt, 0, result);
        if (a.digits[a.count - 1] < b.digits[a.count - 1]) {
            operand larger = b;
            b = a;
            a = larger;
        }
    }
    oc_object *difference = oc_int_alloc(rt, a.count);
    if (difference == NULL)
        return OC_NO_MEMORY;
    oc_digits_subtract(oc_int_writable_digits(difference), a.digits, a.count, b.digits, b.count);
    *result = oc_int_finish(rt, difference, a.negative);
    return OC_OK;
}

static OC_NOINLINE oc_status add_signed(oc_runtime *rt, const oc_object *left,
                                        const oc_object *right, bool subtract, oc_object **result) {
    bool swapped = oc_int_digit_count(left) < oc_int_digit_count(right);
    operand longer = operand_of(swapped ? right : left),
            shorter = operand_of(swapped ? left : right);
    longer.negative ^= subtract && swapped;
    shorter.negative ^= subtract && !swapped;
    return longer.negative == shorter.negative ? add_magnitudes(rt, longer, shorter, result)
                                               : subtract_magnitudes(rt, longer, shorter, result);
}

oc_status oc_int_add_slow(oc_runtime *rt, const oc_object *left, const oc_object *right,
                          bool subtract, oc_object **result) {
    /* Equal tags mean equal signs and lengths. */
    if (subtract || ((const oc_int *)left)->tag != ((const oc_int *)right)->tag)
        return add_signed(rt, left, right, subtract, result);
    operand a = operand_of(left), b = {oc_int_digits(right), a.count, a.negative};
    return add_magnitudes(rt, a, b, result);
}

oc_status oc_int_multiply_slow(oc_runtime *rt, const oc_object *left, const oc_object *right,
                               oc_object **result) {
    operand a = operand_of(left), b = operand_of(right);
    if (a.count == 0 || b.count == 0)
        return oc_int_box(rt, 0, result);
    if (a.count + b.count > OC_INT_MAX_DIGITS)
        return OC_OVERFLOW_ERROR;
    oc_object *product = oc_int_alloc(rt, a.count + b.count);
    digit *scratch;
    if (product == NULL ||
        !oc_int_scratch_alloc(rt, oc_digits_multiply_scratch(a.count, b.count), &scratch)) {
        oc_xdecref(rt, product);
        return OC_NO_MEMORY;
    }
    oc_digits_multiply(oc_int_writable_digits(product), a.digits, a.count, b.digits, b.count,
                       scratch);
    oc_int_scratch_release(rt, scratch);
    *result = oc_int_finish(rt, product, a.negative != b.negative);
    return OC_OK;
}

/* Owns both. While it is being made, either may be NULL. */
typedef struct {
    oc_object *quotient, *remainder;
} division;

/* These two divide magnitudes, and leave the quotient for oc_int_finish. */
static bool divide_by_digit(oc_runtime *rt, operand a, digit divisor, division *parts) {
    parts->quotient = oc_int_alloc(rt, a.count);
    if (parts->quotient == NULL)
        return false;
    digit *quotient = oc_int_writable_digits(parts->quotient);
    digit rest = oc_digits_divide_by_one(quotient, a.digits, a.count, divisor);
    parts->remainder = oc_int_from_i64(rt, rest);
    return parts->remainder != NULL;
}

/* Matches x_divrem: the block of the shifted divisor ends up holding the remainder. */
static bool divide_by_digits(oc_runtime *rt, operand a, operand b, division *parts) {
    oc_object *work = oc_int_alloc(rt, a.count + 1);
    if (work == NULL || (parts->remainder = oc_int_alloc(rt, b.count)) == NULL) {
        oc_xdecref(rt, work);
        return false;
    }
    digit *rest = oc_int_writable_digits(work), *divisor = oc_int_writable_digits(parts->remainder);
    int shift = oc_digit_headroom(b.digits[b.count - 1]);
    oc_digits_shift_left(divisor, b.digits, b.count, shift);
    rest[a.count] = oc_digits_shift_left(rest, a.digits, a.count, shift);
    bool one_more = rest[a.count] != 0 || rest[a.count - 1] >= divisor[b.count - 1];
    size_t count = a.count + one_more - b.count;

    digit *scratch;
    parts->quotient = oc_int_alloc(rt, count == 0 ? 1 : count);
    bool ready = parts->quotient != NULL &&
                 oc_int_scratch_alloc(rt, oc_digits_divide_scratch(count, b.count), &scratch);
    if (ready) {
        digit *quotient = oc_int_writable_digits(parts->quotient);
        quotient[0] = 0;
        oc_digits_divide(quotient, count, rest, divisor, b.count, scratch);
        oc_digits_shift_right(divisor, rest, b.count, shift);
        oc_int_scratch_release(rt, scratch);
    }
    oc_decref(rt, work);
    if (ready)
        parts->remainder = oc_int_finish(rt, parts->remainder, false);
    return ready;
}

/* Matches long_divrem, which rounds towards zero. */
static bool divide_truncating(oc_runtime *rt, oc_object *left, operand b, division *parts) {
    operand a = operand_of(left);
    if (a.count < b.count ||
        (a.count == b.count && a.digits[a.count - 1] < b.digits[b.count - 1])) {
        parts->quotient = oc_int_from_i64(rt, 0);
        parts->remainder = left->type == &oc_int_type ? oc_incref(left) : oc_int_copy(rt, left);
        return parts->remainder != NULL;
    }
    if (!(b.count == 1 ? divide_by_digit(rt, a, b.digits[0], parts)
                       : divide_by_digits(rt, a, b, parts)))
        return false;
    if (a.negative && oc_is_immortal(parts->remainder))
        parts->remainder = oc_int_negate(rt, parts->remainder);
    else if (a.negative)
        oc_int_set_shape(parts->remainder, true, oc_int_digit_count(parts->remainder));
    parts->quotient = oc_int_finish(rt, parts->quotient, a.negative != b.negative);
    return parts->remainder != NULL;
}

/* Replaces *number by *number + change, or *number - change. */
static oc_status adjust(oc_runtime *rt, oc_object **number, const oc_object *change,
                        bool subtract) {
    oc_object *old = *number;
    oc_status status =
        subtract ? oc_int_subtract(rt, old, change, number) : oc_int_add(rt, old, change, number);
    if (status == OC_OK)
        oc_decref(rt, old);
    return status;
}

oc_status oc_int_divmod_slow(oc_runtime *rt, oc_object *left, const oc_object *right,
                             oc_object **quotient, oc_object **remainder) {
    division parts = {0};
    oc_status status =
        divide_truncating(rt, left, operand_of(right), &parts) ? OC_OK : OC_NO_MEMORY;
    if (status == OC_OK && oc_int_sign(parts.remainder) == -oc_int_sign(right)) {
        status = adjust(rt, &parts.remainder, right, false);
        if (status == OC_OK)
            status = adjust(rt, &parts.quotient, oc_bool(true), true);
    }
    if (status != OC_OK) {
        oc_xdecref(rt, parts.quotient);
        oc_xdecref(rt, parts.remainder);
        return status;
    }
    *quotient = parts.quotient;
    *remainder = parts.remainder;
    return OC_OK;
}
