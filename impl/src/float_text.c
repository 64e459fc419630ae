/* Finds the shortest decimal that reads back as a given double, and among those the nearest. The
 * double and the two ends of its rounding interval are scaled exactly to 64-bit integers, and
 * decimal places are dropped for as long as the interval still holds an integer. */
#include "float_text.h"

#include "scalar.h"

#include <math.h>
#include <string.h>

/* Room for 55 bits times 5^326, or times 2^679. */
enum { LIMBS = 28, FIVES_PER_LIMB = 13 };

typedef struct {
    uint32_t limbs[LIMBS];
    int count;
} wide;

/* A real number rounded down, and whether nothing was lost. */
typedef struct {
    uint64_t floor;
    bool exact;
} scaled;

typedef struct {
    uint64_t digits;
    int exponent;
} decimal;

static const uint32_t powers_of_five[FIVES_PER_LIMB + 1] = {
    1,     5,      25,      125,     625,      3125,      15625,
    78125, 390625, 1953125, 9765625, 48828125, 244140625, 1220703125};

static void multiply(wide *number, uint32_t factor) {
    uint64_t carry = 0;
    for (int i = 0; i < number->count; i++) {
        carry += (uint64_t)number->limbs[i] * factor;
        number->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry != 0)
        number->limbs[number->count++] = (uint32_t)carry;
}

/* Returns whether the division was exact. */
static inline bool divide(wide *number, uint32_t divisor) {
    uint64_t rest = 0;
    for (int i = number->count; i-- > 0;) {
        rest = rest << 32 | number->limbs[i];
        number->limbs[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    number->count -= number->limbs[number->count - 1] == 0;
    return rest == 0;
}

/* value * 2^twos * 5^fives, which must be at least 1 and fit in 64 bits. */
static scaled scale(uint64_t value, int twos, int fives) {
    /* Shifting left by `padding` bits first leaves only whole limbs to drop at the end. */
    int dropped = twos < 0 ? (31 - twos) / 32 : 0, padding = twos + 32 * dropped;
    wide number = {.count = padding / 32 + 2};
    number.limbs[number.count - 2] = (uint32_t)value;
    number.limbs[number.count - 1] = (uint32_t)(value >> 32);
    multiply(&number, UINT32_C(1) << padding % 32);

    bool exact = true;
    for (; fives >= FIVES_PER_LIMB; fives -= FIVES_PER_LIMB)
        multiply(&number, powers_of_five[FIVES_PER_LIMB]);
    for (; fives <= -FIVES_PER_LIMB; fives += FIVES_PER_LIMB)
        exact &= divide(&number, powers_of_five[FIVES_PER_LIMB]);
    if (fives >= 0)
        multiply(&number, powers_of_five[fives]);
    else
        exact &= divide(&number, powers_of_five[-fives]);
    for (int i = 0; i < dropped; i++)
        exact &= number.limbs[i] == 0;
    return (scaled){(uint64_t)number.limbs[dropped + 1] << 32 | number.limbs[dropped], exact};
}

/* For a finite, nonzero value. The sign is ignored. */
static decimal shortest(double value) {
    oc_float_parts parts = oc_float_split(value);
    /* Count in quarters of the last place: below a power of two the gap is half as wide. */
    uint64_t quarters = 4 * parts.mantissa;
    int twos = parts.exponent - 2;
    uint64_t reach_down = parts.mantissa == UINT64_C(1) << 52 && parts.exponent > -1074 ? 1 : 2;
    /* Makes a quarter worth 10 to 100 units. The factor is log10(2) * 2^20. */
    int exponent = (twos * 315653 >> 20) - 1;

    scaled lower = scale(quarters - reach_down, twos - exponent, -exponent);
    scaled middle = scale(quarters, twos - exponent, -exponent);
    scaled upper = scale(quarters + 2, twos - exponent, -exponent);
    /* Reading rounds ties to even, so an even double owns the ends of its interval. */
    bool owns_ends = parts.mantissa % 2 == 0;
    uint64_t low = lower.floor + !(lower.exact && owns_ends);
    uint64_t high = upper.floor - (upper.exact && !owns_ends);

    uint64_t unit = 1;
    for (; (low + 9) / 10 <= high / 10; exponent++) {
        low = (low + 9) / 10;
        high /= 10;
        unit *= 10;
    }
    uint64_t digits = middle.floor / unit, twice_rest = 2 * (middle.floor % unit);
    digits += twice_rest > unit || (twice_rest == unit && (!middle.exact || digits % 2 == 1));
    return (decimal){digits < low ? low : digits > high ? high : digits, exponent};
}

static char *put(char *out, const char *text, int length) {
    memcpy(out, text, (size_t)length);
    return out + length;
}

static char *put_scientific(char *out, const char *digits, int count, int exponent) {
    *out++ = digits[0];
    if (count > 1)
        out = put(put(out, ".", 1), digits + 1, count - 1);
    out = put(out, exponent < 0 ? "e-" : "e+", 2);
    int size = exponent < 0 ? -exponent : exponent;
    if (size >= 100)
        *out++ = (char)('0' + size / 100);
    *out++ = (char)('0' + size / 10 % 10);
    *out++ = (char)('0' + size % 10);
    return out;
}

/* CPython's float_repr switches to an exponent below 1e-4 and from 1e16. */
static char *put_decimal(char *out, decimal number) {
    static const char zeros[] = "0000000000000000";
    char buffer[20], *digits = buffer + sizeof buffer;
    do
        *--digits = (char)('0' + number.digits % 10);
    while ((number.digits /= 10) != 0);
    int count = (int)(buffer + sizeof buffer - digits), point = count + number.exponent;
    if (point < -3 || point > 16)
        return put_scientific(out, digits, count, point - 1);
    if (point <= 0)
        return put(put(put(out, "0.", 2), zeros, -point), digits, count);
    if (point >= count)
        return put(put(put(out, digits, count), zeros, point - count), ".0", 2);
    return put(put(put(out, digits, point), ".", 1), digits + point, count - point);
}

size_t oc_float_text(double value, char text[FLOAT_TEXT_SIZE]) {
    char *out = text;
    if (signbit(value) && !isnan(value))
        *out++ = '-';
    if (isfinite(value) && value != 0)
        out = put_decimal(out, shortest(value));
    else
        out = put(out, isnan(value) ? "nan" : value == 0 ? "0.0" : "inf", 3);
    return (size_t)(out - text);
}
