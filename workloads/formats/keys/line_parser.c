/* What the parsers of values, numbers and strings share: characters, refusals and output. */
#include "line_parser.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

size_t utf8_decode(const unsigned char *at, uint32_t *character) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = *at;
    if (*at < 0x80)
        return 1;
    if (*at < 0xC0 || *at > 0xF4)
        return 0;
    size_t length = *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : 2;
    uint32_t value = *at & (0x7Fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (at[i] & 0x3F);
    }
    if (value < least[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *character = value;
    return length;
}

/* Text pasted from a web page brings no-break spaces; joined files bring a BOM in the middle. */
static bool is_wide_spacing(uint32_t character) {
    return character == 0xA0 || character == 0xFEFF || character == 0x202F || character == 0x3000 ||
           (character >= 0x2000 && character <= 0x200B);
}

void skip_spacing(line_parser *parser) {
    for (;;) {
        uint32_t character = *parser->at;
        size_t length = character < 0x80 ? 1 : utf8_decode(parser->at, &character);
        bool spacing = character == ' ' || character == '\t' || character == '\f' ||
                       (length > 1 && is_wide_spacing(character));
        if (!spacing)
            return;
        parser->at += length;
    }
}

bool refuse(line_parser *parser, const unsigned char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->cause, sizeof parser->cause, format, arguments);
    va_end(arguments);
    parser->error_at = at;
    return false;
}

bool refuse_for_memory(line_parser *parser) {
    parser->out_of_memory = true;
    return refuse(parser, parser->at, "out of memory");
}

bool emit(line_parser *parser, key_step_kind kind, const void *operand, size_t size) {
    unsigned char step[1 + sizeof(int64_t)] = {kind};
    if (size > 0)
        memcpy(step + 1, operand, size);
    if (!mapped_buffer_append(parser->code, step, sizeof step))
        return refuse_for_memory(parser);
    parser->code->size -= sizeof(int64_t) - size;
    return true;
}

bool emit_float(line_parser *parser, double value) {
    if (isnan(value))
        parser->holds_nan = true;
    return emit(parser, KEY_FLOAT, &value, sizeof value);
}

bool emit_units(line_parser *parser, key_step_kind kind, const uint32_t *units, uint32_t count) {
    size_t unit_bytes = key_unit_bytes(kind);
    mapped_buffer *code = parser->code;
    if (!emit(parser, kind, &count, sizeof count))
        return false;
    if (!mapped_buffer_reserve(code, (count + 1) * unit_bytes))
        return refuse_for_memory(parser);
    while (code->size % unit_bytes != 0)
        code->data[code->size++] = 0;

    void *out = code->data + code->size;
    for (size_t i = 0; i < count; i++) {
        if (unit_bytes == 1)
            ((uint8_t *)out)[i] = (uint8_t)units[i];
        else if (unit_bytes == 2)
            ((uint16_t *)out)[i] = (uint16_t)units[i];
        else
            ((uint32_t *)out)[i] = units[i];
    }
    code->size += count * unit_bytes;
    return true;
}
