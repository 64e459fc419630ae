/* The repr of str and bytes. Matches unicode_repr and PyBytes_Repr. */
#include "str_common.h"

#include <oc/str.h>

/* Where each run of printable or unprintable code points starts. Odd runs are printable. */
static const uint32_t run_starts[] = {
    0,
#include "str_printable.inc"
    UINT32_MAX,
};

/* Text tends to stay in one script, so the run of the last code point is tried first. */
static bool is_printable(uint32_t point, size_t *run) {
    if (point < run_starts[*run] || point >= run_starts[*run + 1]) {
        size_t low = 0;
        for (size_t span = sizeof run_starts / sizeof *run_starts; span > 1; span -= span / 2)
            low += run_starts[low + span / 2] <= point ? span / 2 : 0;
        *run = low;
    }
    return *run % 2 == 1;
}

static char *put_utf8(char *out, uint32_t point) {
    int trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    *out++ = (char)((0xff80 >> trailing & 0xff) | point >> 6 * trailing);
    while (trailing-- > 0)
        *out++ = (char)(0x80 | (point >> 6 * trailing & 0x3f));
    return out;
}

static char *put_escape(char *out, uint32_t point) {
    *out++ = '\\';
    if (point == '\t' || point == '\n' || point == '\r') {
        *out++ = point == '\t' ? 't' : point == '\n' ? 'n' : 'r';
        return out;
    }
    int places = point < 0x100 ? 2 : point < 0x10000 ? 4 : 8;
    *out++ = places == 2 ? 'x' : places == 4 ? 'u' : 'U';
    while (places-- > 0)
        *out++ = "0123456789abcdef"[point >> 4 * places & 15];
    return out;
}

static bool holds(const void *units, size_t width, size_t length, char wanted) {
    if (width == 1)
        return memchr(units, wanted, length) != NULL;
    for (size_t i = 0; i < length; i++) {
        if (oc_code_point_at(units, width, i) == (uint32_t)wanted)
            return true;
    }
    return false;
}

oc_status oc_append_quoted(oc_runtime *rt, oc_text *text, bool is_bytes, const void *units,
                           size_t width, size_t length) {
    /* The longest escape for a unit is a backslash, a letter and its hexadecimal digits. */
    if (oc_text_reserve(rt, text, length * (2 + 2 * width) + 3) != OC_OK)
        return OC_NO_MEMORY;
    char quote =
        holds(units, width, length, '\'') && !holds(units, width, length, '"') ? '"' : '\'';
    char *out = text->data + text->length;
    if (is_bytes)
        *out++ = 'b';
    *out++ = quote;
    size_t run = 0;
    for (size_t i = 0; i < length; i++) {
        uint32_t point = oc_code_point_at(units, width, i);
        if (point >= ' ' && point <= '~') {
            if (point == (uint32_t)quote || point == '\\')
                *out++ = '\\';
            *out++ = (char)point;
        } else {
            out = !is_bytes && is_printable(point, &run) ? put_utf8(out, point)
                                                         : put_escape(out, point);
        }
    }
    *out++ = quote;
    oc_text_resize(text, (size_t)(out - text->data));
    return OC_OK;
}
