/* Radix conversion. A long number is split at 10^(9 * 2^level), so the work is a few large
 * multiplications or divisions and not quadratic. */
#include "int_decimal.h"

#include <string.h>

enum { MAX_LEVELS = 40 };

typedef struct {
    const digit *digits;
    size_t count;
} power;

/* The largest level that leaves some of `count` groups above the split. */
static int split_level(size_t count) {
    return 63 - __builtin_clzll(count - 1);
}

/* Fills powers[level] with 10^(9 * 2^level), and returns the scratch that is left. */
static digit *square_up(power *powers, size_t count, digit *scratch) {
    *scratch = GROUP_BASE;
    powers[0] = (power){scratch++, 1};
    for (int level = 1; level <= split_level(count); level++) {
        power root = powers[level - 1];
        oc_digits_multiply(scratch, root.digits, root.count, root.digits, root.count,
                           scratch + 2 * root.count);
        powers[level] = (power){scratch, oc_digits_trim(scratch, 2 * root.count)};
        scratch += powers[level].count;
    }
    return scratch;
}

/* The powers take 2n digits, and a division's operands and quotient 3n + 2. */
size_t oc_decimal_scratch(size_t count) {
    if (count <= DECIMAL_CUTOFF)
        return 0;
    return 6 * count + 2 + oc_digits_multiply_scratch(count, count);
}

/* Horner's rule. The digits found so far sit just above the groups still to be read. */
static void short_to_digits(digit *number, size_t count) {
    for (size_t low = count; low-- > 0;) {
        uint64_t carry = number[low];
        for (size_t i = low + 1; i < count; i++) {
            carry += (uint64_t)number[i] * GROUP_BASE;
            number[i - 1] = carry & DIGIT_MASK;
            carry >>= DIGIT_BITS;
        }
        number[count - 1] = (digit)carry;
    }
}

static void join_halves(digit *number, size_t count, const power *powers, digit *scratch) {
    if (count <= DECIMAL_CUTOFF) {
        short_to_digits(number, count);
        return;
    }
    int level = split_level(count);
    size_t low = (size_t)1 << level, high = count - low;
    power scale = powers[level];
    join_halves(number, low, powers, scratch);
    join_halves(number + low, high, powers, scratch);
    oc_digits_multiply(scratch, number + low, high, scale.digits, scale.count, scratch + count);
    memset(number + low, 0, high * sizeof *number);
    oc_digits_add(number, number, count, scratch, high + scale.count);
}

void oc_decimal_to_digits(digit *number, size_t count, digit *scratch) {
    power powers[MAX_LEVELS];
    if (count <= DECIMAL_CUTOFF)
        short_to_digits(number, count);
    else
        join_halves(number, count, powers, square_up(powers, count, scratch));
}

static void short_from_digits(digit *number, size_t count) {
    digit rest[DECIMAL_CUTOFF];
    size_t left = oc_digits_trim(number, count);
    memcpy(rest, number, left * sizeof *rest);
    for (size_t i = 0; i < count; i++) {
        number[i] = oc_digits_divide_by_one(rest, rest, left, GROUP_BASE);
        left = oc_digits_trim(rest, left);
    }
}

/* Leaves the remainder by `scale` in the first `low` digits, and the quotient above it. */
static void divide_in_place(digit *number, size_t count, size_t low, power scale, digit *scratch) {
    size_t used = oc_digits_trim(number, count);
    if (used < scale.count)
        return;
    size_t quotient_count = used + 1 - scale.count;
    digit *rest = scratch, *divisor = rest + used + 1, *quotient = divisor + scale.count;
    int shift = oc_digit_headroom(scale.digits[scale.count - 1]);
    oc_digits_shift_left(divisor, scale.digits, scale.count, shift);
    rest[used] = oc_digits_shift_left(rest, number, used, shift);
    oc_digits_divide(quotient, quotient_count, rest, divisor, scale.count,
                     quotient + quotient_count);
    memset(number, 0, count * sizeof *number);
    oc_digits_shift_right(number, rest, scale.count, shift);
    memcpy(number + low, quotient, oc_digits_trim(quotient, quotient_count) * sizeof *number);
}

static void split_halves(digit *number, size_t count, const power *powers, digit *scratch) {
    if (count <= DECIMAL_CUTOFF) {
        short_from_digits(number, count);
        return;
    }
    int level = split_level(count);
    size_t low = (size_t)1 << level;
    divide_in_place(number, count, low, powers[level], scratch);
    split_halves(number, low, powers, scratch);
    split_halves(number + low, count - low, powers, scratch);
}

void oc_decimal_from_digits(digit *number, size_t count, digit *scratch) {
    power powers[MAX_LEVELS];
    if (count <= DECIMAL_CUTOFF)
        short_from_digits(number, count);
    else
        split_halves(number, count, powers, square_up(powers, count, scratch));
}
