/* The values in hash and comparison events: a tag, its fields, then a container's items. */
#pragma once

#include "trace_encoding.h"
#include "trace_format.h"

typedef enum {
    TRACE_VALUE_NONE,
    TRACE_VALUE_FALSE,
    TRACE_VALUE_TRUE,
    TRACE_VALUE_INT,
    TRACE_VALUE_BIG_INT,
    TRACE_VALUE_FLOAT,
    TRACE_VALUE_STR,
    TRACE_VALUE_BYTES,
    TRACE_VALUE_TUPLE,
    TRACE_VALUE_FROZENSET,
    /* Values that were not stored. They stand alone, never as an item or an operand. */
    TRACE_VALUE_OPAQUE,
    TRACE_VALUE_OPAQUE_TUPLE,
} trace_value_kind;

enum {
    /* Added to a tag: the object already had its hash. */
    TRACE_VALUE_CACHED = 0x80,
    TRACE_DIGIT_BITS = 30,
};

typedef struct trace_value {
    trace_value_kind kind;
    bool cached;
    /* BIG_INT. */
    bool negative;
    int64_t integer;
    double real;
    /* Digits, code points, bytes or items. */
    size_t length;
    /* BIG_INT, STR, BYTES: `length` little-endian units of `width` bytes, unaligned. */
    const uint8_t *units;
    size_t width;
} trace_value;

/* Reads one value, but not its items. False if it is malformed. */
bool trace_value_read(trace_cursor *cursor, trace_value *value);

/* A short cut for the commonest item. False, having read nothing, if the next value is no such int.
 * The caller checks for an overrun. */
static inline bool trace_value_read_int(trace_cursor *cursor, int64_t *integer) {
    if (cursor->at == cursor->end || *cursor->at != TRACE_VALUE_INT)
        return false;
    cursor->at++;
    *integer = trace_unzigzag(trace_get_varint(cursor));
    return true;
}

static inline bool trace_value_is_opaque(const trace_value *value) {
    return value->kind >= TRACE_VALUE_OPAQUE;
}

static inline bool trace_value_has_items(const trace_value *value) {
    return value->kind == TRACE_VALUE_TUPLE || value->kind == TRACE_VALUE_FROZENSET;
}

/* Whether a hash, set or comparison event holds just the values that it should, well formed. */
bool trace_values_are_valid(const trace_event *event);
