/* Encodes Python values as trace_value.h describes, without running any Python code. */
#pragma once

#include "interpreter.h"

#include "trace_value.h"

typedef struct value_buffer {
    size_t count;
    bool omit_paths;
    /* The spare bytes let a tag and its fields be written before the size is checked. */
    uint8_t bytes[TRACE_MAX_VALUE_BYTES + 2 * TRACE_MAX_VARINT_BYTES];
} value_buffer;

/* Appends a value. False if it or an item is of another type, a subclass, a NaN, too large or too
 * deep, or omitted; the buffer then holds nothing of use. */
bool value_encode(value_buffer *buffer, PyObject *object);

/* The tag for a value that could not be encoded. */
uint8_t value_opaque_tag(PyObject *object);
