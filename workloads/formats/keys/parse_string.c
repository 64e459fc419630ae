/* Str and bytes literals on one line: any prefix but f and t, any quote, and Python's escapes. */
#include "line_parser.h"

typedef struct {
    bool is_bytes, raw;
    unsigned char quote;
    size_t quote_bytes;
    /* Has room for a unit per byte left on the line. */
    uint32_t *units;
    uint32_t count;
} literal;

static bool is_quote(unsigned char c) {
    return c == '\'' || c == '"';
}

bool starts_string(const unsigned char *at) {
    if (is_quote(at[0]))
        return true;
    unsigned char first = lower_case(at[0]);
    if (first != 'b' && first != 'r' && first != 'u')
        return false;
    unsigned char second = lower_case(at[1]);
    bool raw_bytes = (first == 'b' && second == 'r') || (first == 'r' && second == 'b');
    return is_quote(at[raw_bytes ? 2 : 1]);
}

static bool is_tripled(const unsigned char *at) {
    return at[1] == at[0] && at[2] == at[0];
}

static bool read_character(line_parser *parser, literal *text) {
    uint32_t character;
    size_t length = utf8_decode(parser->at, &character);
    if (length == 0)
        return refuse(parser, parser->at, "not UTF-8");
    if (text->is_bytes && length > 1)
        return refuse(parser, parser->at, "bytes hold only ASCII; write other bytes as \\xNN");
    text->units[text->count++] = character;
    parser->at += length;
    return true;
}

static bool read_hex_escape(line_parser *parser, literal *text, int digits) {
    const unsigned char *start = parser->at;
    uint32_t value = 0;
    for (int i = 0; i < digits; i++) {
        unsigned digit = digit_value(start[2 + i]);
        if (digit > 15)
            return refuse(parser, start, "\\%c needs %d hex digits; write a backslash as \\\\",
                          start[1], digits);
        value = value << 4 | digit;
    }
    if (value > 0x10FFFF)
        return refuse(parser, start, "this escape is past the last character, \\U0010ffff");
    text->units[text->count++] = value;
    parser->at += 2 + digits;
    return true;
}

static void read_octal_escape(line_parser *parser, literal *text) {
    uint32_t value = 0;
    parser->at++;
    for (int i = 0; i < 3 && digit_value(*parser->at) < 8; i++)
        value = value * 8 + digit_value(*parser->at++);
    text->units[text->count++] = text->is_bytes ? value & 0xFF : value;
}

static bool read_escape(line_parser *parser, literal *text) {
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    unsigned char letter = parser->at[1];
    if (!text->raw) {
        const char *simple = memchr(letters, letter, sizeof letters - 1);
        if (simple != NULL) {
            text->units[text->count++] = (unsigned char)meanings[simple - letters];
            parser->at += 2;
            return true;
        }
        if (digit_value(letter) < 8) {
            read_octal_escape(parser, text);
            return true;
        }
        if (letter == 'x')
            return read_hex_escape(parser, text, 2);
        if (!text->is_bytes && lower_case(letter) == 'u')
            return read_hex_escape(parser, text, letter == 'u' ? 4 : 8);
        if (!text->is_bytes && letter == 'N')
            return refuse(parser, parser->at,
                          "\\N{name} is not supported; write the character itself or \\uXXXX");
    }
    /* Python keeps the backslash of what is no escape. What follows it never ends the literal. */
    text->units[text->count++] = *parser->at++;
    return parser->at == parser->end || read_character(parser, text);
}

static key_step_kind narrowest_kind(const literal *text) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < text->count; i++)
        bits |= text->units[i];
    return text->is_bytes  ? KEY_BYTES
           : bits > 0xFFFF ? KEY_STR4
           : bits > 0xFF   ? KEY_STR2
                           : KEY_STR1;
}

bool parse_string(line_parser *parser) {
    const unsigned char *start = parser->at;
    if (!mapped_buffer_reserve(&parser->scratch, (size_t)(parser->end - start) * sizeof(uint32_t)))
        return refuse_for_memory(parser);
    literal text = {.units = (void *)parser->scratch.data};
    for (; !is_quote(*parser->at); parser->at++) {
        text.is_bytes |= lower_case(*parser->at) == 'b';
        text.raw |= lower_case(*parser->at) == 'r';
    }
    text.quote = *parser->at;
    text.quote_bytes = is_tripled(parser->at) ? 3 : 1;
    parser->at += text.quote_bytes;

    while (*parser->at != text.quote || (text.quote_bytes == 3 && !is_tripled(parser->at))) {
        if (parser->at == parser->end)
            return refuse(parser, start, "this string is not closed; a key takes one line");
        if (!(*parser->at == '\\' ? read_escape(parser, &text) : read_character(parser, &text)))
            return false;
    }
    parser->at += text.quote_bytes;
    return emit_units(parser, narrowest_kind(&text), text.units, text.count);
}
