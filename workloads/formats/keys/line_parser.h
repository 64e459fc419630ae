/* Turns one line of a keys file into steps. The line is followed by a CR or an LF and holds
 * neither, so looking one byte ahead is always safe. */
#pragma once

#include "keys_file.h"

typedef struct {
    const unsigned char *at, *end;
    mapped_buffer *code;
    /* Holds a literal while it is decoded. */
    mapped_buffer scratch;
    unsigned depth;
    size_t values, most_values;
    bool holds_nan;

    const unsigned char *error_at;
    char cause[220];
    bool out_of_memory;
} line_parser;

/* Each parses from `at`, moves past what it read and appends its steps, or fails. */
bool parse_value(line_parser *parser);
bool parse_number(line_parser *parser);
bool parse_string(line_parser *parser);
/* A decimal hash, as a KEY_INT64, and the spacing before its label. */
bool parse_hash(line_parser *parser);
/* Succeeds if only spacing and a comment remain after a key. */
bool parse_line_end(line_parser *parser);

bool starts_string(const unsigned char *at);
/* The length of inf, infinity or nan, in any case, if that is the word at `at`; else 0. */
size_t nonfinite_word_bytes(const unsigned char *at);
void skip_spacing(line_parser *parser);

/* Decodes one character. Returns its length in bytes, or 0 if it is not UTF-8. */
size_t utf8_decode(const unsigned char *at, uint32_t *character);

/* Both record why the line is refused, and return false. */
bool refuse(line_parser *parser, const unsigned char *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool refuse_for_memory(line_parser *parser);

/* Each appends one step. */
bool emit(line_parser *parser, key_step_kind kind, const void *operand, size_t size);
bool emit_float(line_parser *parser, double value);
/* Narrows `units` to the size that `kind` calls for. */
bool emit_units(line_parser *parser, key_step_kind kind, const uint32_t *units, uint32_t count);

static inline bool is_digit(unsigned char c) {
    return c >= '0' && c <= '9';
}

static inline unsigned char lower_case(unsigned char c) {
    return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

static inline bool is_name_character(unsigned char c) {
    return is_digit(c) || c == '_' || (lower_case(c) >= 'a' && lower_case(c) <= 'z');
}

/* 0 to 15, or 16 for what is no digit in any base. */
static inline unsigned digit_value(unsigned char c) {
    if (is_digit(c))
        return c - '0';
    return lower_case(c) >= 'a' && lower_case(c) <= 'f' ? lower_case(c) - 'a' + 10u : 16;
}
