/* Numbers as bytes, and the opcodes of events. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    /* Plus the domain, and 4 if zeroed. */
    TRACE_OP_ALLOC = 0x00,
    /* Plus the domain. */
    TRACE_OP_RESIZE = 0x08,
    TRACE_OP_FREE = 0x0c,
    TRACE_OP_HASH = 0x0d,
    TRACE_OP_SET_ADD = 0x0e,
    TRACE_OP_SET_LOOKUP = 0x0f,
    /* Plus twice the operator, and 1 if it held. */
    TRACE_OP_COMPARE = 0x10,
    /* Plus the generation. */
    TRACE_OP_COLLECT = 0x1c,
    TRACE_OP_TYPE_NAME = 0x20,
    TRACE_OP_CLOCK = 0x21,
    TRACE_OP_STATUS = 0x22,
    TRACE_OP_END = 0x23,
    /* From version 2. */
    TRACE_OP_ALIGNED = 0x24,
    TRACE_OP_TOUCH = 0x25,
    TRACE_OP_REUSE = 0x26,
    TRACE_OP_TEXT = 0x27,
    TRACE_OP_SITE = 0x28,
    TRACE_OP_LOOKUPS = 0x29,
    TRACE_OP_THREAD_END = 0x2a,
    TRACE_OP_FORKED = 0x2b,
    /* These two are no events. They say where the events after them happen. */
    TRACE_OP_AT_SITE = 0x2c,
    TRACE_OP_ON_THREAD = 0x2d,
    /* From version 3. */
    TRACE_OP_COLLECTING = 0x2e,
    TRACE_OP_IMPORTING = 0x2f,
    TRACE_OP_GARBAGE = 0x30,
    TRACE_OP_MAPPER = 0x31,
    TRACE_OP_RECORDING = 0x32,
    TRACE_OP_CYCLE = 0x33,
    /* Each plus the list. */
    TRACE_OP_TAKE = 0x40,
    TRACE_OP_GIVE = 0x80,

    /* So many of the newest blocks can be named by age. */
    TRACE_RECENT_BLOCKS = 4096,
    TRACE_MAX_VARINT_BYTES = 10,
};

/* Reading past the end gives zeros and sets `overrun`, so that callers check once. */
typedef struct trace_cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool overrun;
} trace_cursor;

static inline uint8_t trace_get_byte(trace_cursor *cursor) {
    if (cursor->at < cursor->end)
        return *cursor->at++;
    cursor->overrun = true;
    return 0;
}

static inline uint64_t trace_get_varint(trace_cursor *cursor) {
    if (__builtin_expect(cursor->at < cursor->end && *cursor->at < 0x80, true))
        return *cursor->at++;
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = trace_get_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->overrun = true;
    return 0;
}

/* NULL if fewer remain. */
static inline const uint8_t *trace_get_bytes(trace_cursor *cursor, uint64_t count) {
    if (count > (size_t)(cursor->end - cursor->at)) {
        cursor->overrun = true;
        return NULL;
    }
    cursor->at += count;
    return cursor->at - count;
}

/* Returns the byte after the number. */
static inline uint8_t *trace_put_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint64_t trace_zigzag(int64_t value) {
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t trace_unzigzag(uint64_t value) {
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

/* Little-endian, `count` bytes wide. */
static inline void trace_store(uint8_t *at, uint64_t value, size_t count) {
    for (size_t i = 0; i < count; i++)
        at[i] = (uint8_t)(value >> (8 * i));
}

static inline uint64_t trace_load(const uint8_t *at, size_t count) {
    uint64_t value = 0;
    memcpy(&value, at, count);
    return le64toh(value);
}
