/* Reads values, and accepts only those that CPython could have held. */
#include "trace_value.h"

#include <math.h>
#include <string.h>

static bool read_units(trace_cursor *cursor, trace_value *value, uint64_t length, size_t width) {
    if (length > TRACE_MAX_VALUE_BYTES)
        return false;
    value->length = length;
    value->width = width;
    value->units = trace_get_bytes(cursor, length * width);
    return !cursor->overrun;
}

static bool units_are_below(const trace_value *value, uint64_t limit) {
    for (size_t i = 0; i < value->length; i++)
        if (trace_load(value->units + i * value->width, value->width) >= limit)
            return false;
    return true;
}

static bool read_big_int(trace_cursor *cursor, trace_value *value) {
    uint64_t head = trace_get_varint(cursor);
    value->negative = head % 2 == 1;
    return read_units(cursor, value, head / 2, 4) && units_are_below(value, 1u << TRACE_DIGIT_BITS);
}

static bool read_str(trace_cursor *cursor, trace_value *value) {
    uint64_t head = trace_get_varint(cursor);
    size_t width = (size_t)1 << (head % 4);
    return width <= 4 && read_units(cursor, value, head / 4, width) &&
           (width < 4 || units_are_below(value, 0x110000));
}

/* A NaN hashes by its address, so none is stored. */
static bool read_float(trace_cursor *cursor, trace_value *value) {
    const uint8_t *bytes = trace_get_bytes(cursor, 8);
    if (bytes == NULL)
        return false;
    uint64_t bits = trace_load(bytes, 8);
    memcpy(&value->real, &bits, sizeof bits);
    return !isnan(value->real);
}

bool trace_value_read(trace_cursor *cursor, trace_value *value) {
    uint8_t tag = trace_get_byte(cursor);
    value->kind = tag & ~TRACE_VALUE_CACHED;
    value->cached = tag & TRACE_VALUE_CACHED;
    switch (value->kind) {
    case TRACE_VALUE_NONE:
    case TRACE_VALUE_FALSE:
    case TRACE_VALUE_TRUE:
    case TRACE_VALUE_OPAQUE:
    case TRACE_VALUE_OPAQUE_TUPLE:
        return !cursor->overrun;
    case TRACE_VALUE_INT:
        value->integer = trace_unzigzag(trace_get_varint(cursor));
        return !cursor->overrun;
    case TRACE_VALUE_BIG_INT:
        return read_big_int(cursor, value);
    case TRACE_VALUE_FLOAT:
        return read_float(cursor, value);
    case TRACE_VALUE_STR:
        return read_str(cursor, value);
    case TRACE_VALUE_BYTES:
        return read_units(cursor, value, trace_get_varint(cursor), 1);
    case TRACE_VALUE_TUPLE:
    case TRACE_VALUE_FROZENSET:
        value->length = trace_get_varint(cursor);
        return !cursor->overrun && value->length <= (size_t)(cursor->end - cursor->at);
    }
    return false;
}

static bool skip_value(trace_cursor *cursor, int depth, bool may_be_opaque) {
    trace_value value;
    if (depth > TRACE_MAX_VALUE_DEPTH || !trace_value_read(cursor, &value))
        return false;
    if (trace_value_has_items(&value))
        for (size_t i = 0; i < value.length; i++)
            if (!skip_value(cursor, depth + 1, false))
                return false;
    return may_be_opaque || !trace_value_is_opaque(&value);
}

bool trace_values_are_valid(const trace_event *event) {
    trace_cursor cursor = {.at = event->data, .end = event->data + event->data_bytes};
    bool two = event->kind == TRACE_COMPARE;
    return skip_value(&cursor, 1, !two) && (!two || skip_value(&cursor, 1, false)) &&
           cursor.at == cursor.end;
}
