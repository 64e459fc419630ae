/* Int and float literals, in every form that Python reads, and inf and nan as repr prints them. */
#include "line_parser.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define DIGIT_MASK ((UINT32_C(1) << KEY_DIGIT_BITS) - 1)
#define DECIMALS_PER_DIGIT 9

size_t nonfinite_word_bytes(const unsigned char *at) {
    static const char *const words[] = {"inf", "infinity", "nan"};
    size_t length = 0;
    while (is_name_character(at[length]))
        length++;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (length == strlen(words[i]) && strncasecmp((const char *)at, words[i], length) == 0)
            return length;
    return 0;
}

/* An underscore counts only between two digits. */
static const unsigned char *skip_digits(const unsigned char *at, unsigned base) {
    while (digit_value(*at) < base)
        at += at[1] == '_' && digit_value(at[2]) < base ? 2 : 1;
    return at;
}

static bool emit_int64(line_parser *parser, uint64_t magnitude, bool negative) {
    int64_t wide = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    int32_t narrow = (int32_t)wide;
    return narrow == wide ? emit(parser, KEY_INT32, &narrow, sizeof narrow)
                          : emit(parser, KEY_INT64, &wide, sizeof wide);
}

static uint32_t digits_from_decimal(const unsigned char *at, const unsigned char *end,
                                    uint32_t *digits) {
    uint32_t count = 0;
    while (at < end) {
        uint64_t carry = 0, scale = 1;
        for (int taken = 0; taken < DECIMALS_PER_DIGIT && at < end; at++) {
            if (*at == '_')
                continue;
            carry = carry * 10 + digit_value(*at);
            scale *= 10;
            taken++;
        }
        for (uint32_t i = 0; i < count; i++) {
            carry += digits[i] * scale;
            digits[i] = carry & DIGIT_MASK;
            carry >>= KEY_DIGIT_BITS;
        }
        if (carry != 0)
            digits[count++] = (uint32_t)carry;
    }
    return count;
}

static uint32_t digits_from_bits(const unsigned char *start, const unsigned char *at, unsigned base,
                                 uint32_t *digits) {
    uint32_t count = 0;
    uint64_t pending = 0;
    unsigned pending_bits = 0;
    while (at-- > start) {
        if (*at == '_')
            continue;
        pending |= (uint64_t)digit_value(*at) << pending_bits;
        pending_bits += (unsigned)__builtin_ctz(base);
        if (pending_bits >= KEY_DIGIT_BITS) {
            digits[count++] = pending & DIGIT_MASK;
            pending >>= KEY_DIGIT_BITS;
            pending_bits -= KEY_DIGIT_BITS;
        }
    }
    digits[count++] = (uint32_t)pending;
    while (digits[count - 1] == 0)
        count--;
    return count;
}

static bool emit_big_int(line_parser *parser, const unsigned char *start, unsigned base,
                         bool negative) {
    size_t length = 0;
    for (const unsigned char *at = start; at < parser->at; at++)
        length += *at != '_';
    if (base == 10 && length > KEYS_MAX_DECIMAL_DIGITS)
        return refuse(parser, start,
                      "this int is past the limit of %d decimal digits; write it in hex",
                      KEYS_MAX_DECIMAL_DIGITS);
    if (!mapped_buffer_reserve(&parser->scratch, (length / 7 + 2) * sizeof(uint32_t)))
        return refuse_for_memory(parser);
    uint32_t *digits = (void *)parser->scratch.data;
    uint32_t count = base == 10 ? digits_from_decimal(start, parser->at, digits)
                                : digits_from_bits(start, parser->at, base, digits);
    return emit_units(parser, negative ? KEY_BIG_NEGATIVE : KEY_BIG_POSITIVE, digits, count);
}

/* The digits run from `start` to the parser's position. */
static bool emit_int(line_parser *parser, const unsigned char *start, unsigned base,
                     bool negative) {
    int64_t magnitude = 0;
    for (const unsigned char *at = start; at < parser->at; at++)
        if (*at != '_' && (__builtin_mul_overflow(magnitude, base, &magnitude) ||
                           __builtin_add_overflow(magnitude, digit_value(*at), &magnitude)))
            return emit_big_int(parser, start, base, negative);
    return emit_int64(parser, (uint64_t)magnitude, negative);
}

static bool emit_decimal_float(line_parser *parser, const unsigned char *start, bool negative) {
    if (!mapped_buffer_reserve(&parser->scratch, (size_t)(parser->at - start) + 1))
        return refuse_for_memory(parser);
    unsigned char *out = parser->scratch.data;
    for (const unsigned char *at = start; at < parser->at; at++)
        if (*at != '_')
            *out++ = *at;
    *out = '\0';
    double value = strtod((const char *)parser->scratch.data, NULL);
    return emit_float(parser, negative ? -value : value);
}

static bool check_number_end(line_parser *parser, const unsigned char *start) {
    if (lower_case(*parser->at) == 'j')
        return refuse(parser, start, "complex numbers are not supported; write (real, imag)");
    if (is_name_character(*parser->at) || *parser->at == '.')
        return refuse(parser, start, "this is not a number; text needs quotes");
    return true;
}

static unsigned base_of_prefix(const unsigned char *at) {
    if (at[0] != '0')
        return 10;
    unsigned char letter = lower_case(at[1]);
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

static bool parse_prefixed_int(line_parser *parser, unsigned base, bool negative) {
    const unsigned char *start = parser->at;
    const unsigned char *digits = start + (start[2] == '_' ? 3 : 2);
    parser->at = skip_digits(digits, base);
    if (parser->at == digits)
        return refuse(parser, start, "expected digits after 0%c", start[1]);
    return check_number_end(parser, start) && emit_int(parser, digits, base, negative);
}

static bool has_leading_zero(const unsigned char *start, const unsigned char *end) {
    const unsigned char *at = start;
    while (at < end && (*at == '0' || *at == '_'))
        at++;
    return at != start && at != end;
}

static bool parse_decimal(line_parser *parser, bool negative) {
    const unsigned char *start = parser->at;
    const unsigned char *whole_end = skip_digits(start, 10);
    const unsigned char *at = *whole_end == '.' ? skip_digits(whole_end + 1, 10) : whole_end;
    if (lower_case(*at) == 'e') {
        const unsigned char *exponent = at + (at[1] == '+' || at[1] == '-' ? 2 : 1);
        if (is_digit(*exponent))
            at = skip_digits(exponent, 10);
    }
    parser->at = at;
    if (!check_number_end(parser, start))
        return false;
    if (at != whole_end)
        return emit_decimal_float(parser, start, negative);
    if (has_leading_zero(start, at))
        return refuse(parser, start, "an int has no leading zeros; drop them, or quote it as text");
    return emit_int(parser, start, 10, negative);
}

bool parse_number(line_parser *parser) {
    const unsigned char *start = parser->at;
    bool negative = *start == '-';
    if (negative || *start == '+') {
        parser->at++;
        skip_spacing(parser);
    }
    const unsigned char *at = parser->at;
    if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        unsigned base = base_of_prefix(at);
        return base == 10 ? parse_decimal(parser, negative)
                          : parse_prefixed_int(parser, base, negative);
    }
    size_t word_bytes = nonfinite_word_bytes(at);
    if (word_bytes == 0)
        return refuse(parser, start, "expected a number after '%c'", *start);
    parser->at += word_bytes;
    return emit_float(parser, lower_case(*at) == 'n' ? NAN : negative ? -INFINITY : INFINITY);
}
