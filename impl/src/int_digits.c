/* Multiplication and division of magnitudes: the school methods for small operands, and splitting
 * in halves (Karatsuba; Burnikel and Ziegler) above a cutoff, so that both cost O(n^1.585). */
#include "int_digits.h"

#include <string.h>

enum { MULTIPLY_CUTOFF = 70, DIVIDE_CUTOFF = 150 };

digit oc_digits_shift_left(digit *out, const digit *a, size_t count, int bits) {
    uint64_t carry = 0;
    for (size_t i = 0; i < count; i++) {
        carry |= (uint64_t)a[i] << bits;
        out[i] = carry & DIGIT_MASK;
        carry >>= DIGIT_BITS;
    }
    return (digit)carry;
}

void oc_digits_shift_right(digit *out, const digit *a, size_t count, int bits) {
    for (size_t i = 0; i < count; i++) {
        uint64_t above = i + 1 < count ? a[i + 1] : 0;
        out[i] = ((above << DIGIT_BITS | a[i]) >> bits) & DIGIT_MASK;
    }
}

/* Takes the rows two at a time, which halves the carries: two products still fit in 64 bits. */
static void multiply_by_rows(digit *out, const digit *a, size_t a_count, const digit *b,
                             size_t b_count) {
    size_t row = b_count % 2;
    uint64_t first = row ? b[0] : 0, carry = 0;
    for (size_t i = 0; i < a_count; i++) {
        carry += first * a[i];
        out[i] = carry & DIGIT_MASK;
        carry >>= DIGIT_BITS;
    }
    if (row)
        out[a_count] = (digit)carry;
    for (; row < b_count; row += 2) {
        uint64_t low = b[row], high = b[row + 1], previous = 0;
        digit *sum = out + row;
        carry = 0;
        for (size_t i = 0; i < a_count; i++) {
            carry += sum[i] + low * a[i] + high * previous;
            previous = a[i];
            sum[i] = carry & DIGIT_MASK;
            carry >>= DIGIT_BITS;
        }
        carry += high * previous;
        sum[a_count] = carry & DIGIT_MASK;
        sum[a_count + 1] = (digit)(carry >> DIGIT_BITS);
    }
}

/* For a much longer `a`: one balanced product per stretch of it. */
static void multiply_in_stretches(digit *out, const digit *a, size_t a_count, const digit *b,
                                  size_t b_count, digit *scratch) {
    memset(out, 0, b_count * sizeof *out);
    for (size_t done = 0; done < a_count; done += b_count) {
        size_t stretch = a_count - done < b_count ? a_count - done : b_count;
        oc_digits_multiply(scratch, a + done, stretch, b, b_count, scratch + 2 * b_count);
        oc_digits_add(out + done, scratch, stretch + b_count, out + done, b_count);
    }
}

static void multiply_by_halves(digit *out, const digit *a, size_t a_count, const digit *b,
                               size_t b_count, digit *scratch) {
    size_t half = (a_count + 1) / 2, total = a_count + b_count, middle_count = 2 * half + 2;
    oc_digits_multiply(out, a, half, b, half, scratch);
    oc_digits_multiply(out + 2 * half, a + half, a_count - half, b + half, b_count - half, scratch);

    digit *a_sum = scratch, *b_sum = a_sum + half + 1, *middle = b_sum + half + 1;
    a_sum[half] = oc_digits_add(a_sum, a, half, a + half, a_count - half);
    b_sum[half] = oc_digits_add(b_sum, b, half, b + half, b_count - half);
    oc_digits_multiply(middle, a_sum, half + 1, b_sum, half + 1, middle + middle_count);
    oc_digits_subtract(middle, middle, middle_count, out, 2 * half);
    oc_digits_subtract(middle, middle, middle_count, out + 2 * half, total - 2 * half);
    oc_digits_add(out + half, out + half, total - half, middle,
                  oc_digits_trim(middle, middle_count));
}

/* A level of halving takes 2n + 6 digits for operands of n, and passes on n / 2 + 2. */
size_t oc_digits_multiply_scratch(size_t a_count, size_t b_count) {
    size_t shorter = a_count < b_count ? a_count : b_count, longer = a_count + b_count - shorter;
    if (shorter <= MULTIPLY_CUTOFF)
        return 0;
    return 4 * (longer < 2 * shorter ? longer : 2 * shorter) + 512;
}

void oc_digits_multiply(digit *out, const digit *a, size_t a_count, const digit *b, size_t b_count,
                        digit *scratch) {
    if (a_count < b_count)
        oc_digits_multiply(out, b, b_count, a, a_count, scratch);
    else if (b_count <= MULTIPLY_CUTOFF)
        multiply_by_rows(out, a, a_count, b, b_count);
    else if (b_count <= (a_count + 1) / 2)
        multiply_in_stretches(out, a, a_count, b, b_count, scratch);
    else
        multiply_by_halves(out, a, a_count, b, b_count, scratch);
}

/* One digit of long division (Knuth's algorithm D), on the count + 1 digits of `window`. */
static digit divide_window(digit *window, const digit *divisor, size_t count) {
    uint64_t top = divisor[count - 1], second = divisor[count - 2];
    uint64_t head = (uint64_t)window[count] << DIGIT_BITS | window[count - 1];
    uint64_t guess = head / top, left = head % top;
    while (left <= DIGIT_MASK && guess * second > (left << DIGIT_BITS | window[count - 2])) {
        guess--;
        left += top;
    }
    int64_t carry = 0;
    for (size_t i = 0; i < count; i++) {
        carry += (int64_t)window[i] - (int64_t)(guess * divisor[i]);
        window[i] = carry & DIGIT_MASK;
        carry >>= DIGIT_BITS;
    }
    if (carry + window[count] < 0) {
        oc_digits_add(window, window, count, divisor, count);
        guess--;
    }
    window[count] = 0;
    return (digit)guess;
}

/* For a quotient shorter than the divisor. Dividing by the divisor's top digits alone gives a guess
 * that is at most two too large, and one product then accounts for the digits left out. */
static void divide_by_top(digit *quotient, size_t count, digit *rest, const digit *divisor,
                          size_t divisor_count, digit *scratch) {
    static const digit one = 1;
    size_t skipped = divisor_count - count;
    const digit *top = divisor + skipped;
    if (oc_digits_compare(rest + divisor_count, top, count) < 0) {
        oc_digits_divide(quotient, count, rest + skipped, top, count, scratch);
    } else {
        /* The guess would not fit, so take the largest that does. */
        for (size_t i = 0; i < count; i++)
            quotient[i] = DIGIT_MASK;
        memset(rest + divisor_count, 0, count * sizeof *rest);
        rest[divisor_count] = oc_digits_add(rest + skipped, rest + skipped, count, top, count);
    }
    oc_digits_multiply(scratch, quotient, count, divisor, skipped, scratch + divisor_count);
    digit negative = oc_digits_subtract(rest, rest, divisor_count + 1, scratch, divisor_count);
    while (negative) {
        oc_digits_subtract(quotient, quotient, count, &one, 1);
        negative -= oc_digits_add(rest, rest, divisor_count + 1, divisor, divisor_count);
    }
}

size_t oc_digits_divide_scratch(size_t quotient_count, size_t divisor_count) {
    if (quotient_count <= DIVIDE_CUTOFF || divisor_count <= DIVIDE_CUTOFF)
        return 0;
    return divisor_count + oc_digits_multiply_scratch(divisor_count, divisor_count);
}

void oc_digits_divide(digit *quotient, size_t quotient_count, digit *rest, const digit *divisor,
                      size_t divisor_count, digit *scratch) {
    if (quotient_count <= DIVIDE_CUTOFF || divisor_count <= DIVIDE_CUTOFF) {
        for (size_t i = quotient_count; i-- > 0;)
            quotient[i] = divide_window(rest + i, divisor, divisor_count);
    } else if (quotient_count < divisor_count) {
        divide_by_top(quotient, quotient_count, rest, divisor, divisor_count, scratch);
    } else {
        size_t low = quotient_count / 2;
        oc_digits_divide(quotient + low, quotient_count - low, rest + low, divisor, divisor_count,
                         scratch);
        oc_digits_divide(quotient, low, rest, divisor, divisor_count, scratch);
    }
}
