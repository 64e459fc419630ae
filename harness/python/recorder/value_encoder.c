/* Reads objects through their layouts, so that encoding allocates nothing. */
#include "value_encoder.h"

#include <math.h>

_Static_assert(PyLong_SHIFT == TRACE_DIGIT_BITS && PY_LITTLE_ENDIAN,
               "digits and code points are copied as they are");

static bool put_tag(value_buffer *buffer, trace_value_kind kind, bool cached) {
    buffer->bytes[buffer->count++] = kind + (cached ? TRACE_VALUE_CACHED : 0);
    return buffer->count <= TRACE_MAX_VALUE_BYTES;
}

static bool put_head(value_buffer *buffer, trace_value_kind kind, bool cached, uint64_t number) {
    put_tag(buffer, kind, cached);
    buffer->count =
        (size_t)(trace_put_varint(buffer->bytes + buffer->count, number) - buffer->bytes);
    return buffer->count <= TRACE_MAX_VALUE_BYTES;
}

static bool put_bytes(value_buffer *buffer, const void *data, size_t count) {
    if (count > TRACE_MAX_VALUE_BYTES - buffer->count)
        return false;
    memcpy(buffer->bytes + buffer->count, data, count);
    buffer->count += count;
    return true;
}

/* A bare name counts if it has an extension: each import hashes those of whole folders. */
static bool may_name_a_file(const void *data, size_t length, size_t width) {
    bool in_extension = false, has_letter = false;
    for (size_t i = 0; i < length; i++) {
        Py_UCS4 point = PyUnicode_READ((int)width, data, (Py_ssize_t)i);
        if (point == '/')
            return true;
        bool is_letter = point < 0x80 && Py_ISALPHA(point);
        has_letter = point != '.' && (has_letter || is_letter);
        in_extension = point == '.' || (in_extension && point < 0x80 && Py_ISALNUM(point));
    }
    return in_extension && has_letter;
}

static bool put_text(value_buffer *buffer, const void *data, size_t length, size_t width) {
    return put_bytes(buffer, data, length * width) &&
           !(buffer->omit_paths && may_name_a_file(data, length, width));
}

static bool put_int(value_buffer *buffer, PyObject *number) {
    const digit *digits = cpython_int_digits(number);
    size_t count = cpython_int_digit_count(number);
    bool negative = cpython_int_is_negative(number);
    if (count > 2)
        return put_head(buffer, TRACE_VALUE_BIG_INT, false, 2 * count + negative) &&
               put_bytes(buffer, digits, count * sizeof *digits);
    int64_t size = count == 0 ? 0 : digits[0];
    if (count == 2)
        size += (int64_t)digits[1] << PyLong_SHIFT;
    return put_head(buffer, TRACE_VALUE_INT, false, trace_zigzag(negative ? -size : size));
}

static bool put_str(value_buffer *buffer, PyObject *text) {
    size_t length = (size_t)PyUnicode_GET_LENGTH(text), width = PyUnicode_KIND(text);
    return put_head(buffer, TRACE_VALUE_STR, cpython_str_has_hash(text), 4 * length + width / 2) &&
           put_text(buffer, PyUnicode_DATA(text), length, width);
}

static bool put_value(value_buffer *buffer, PyObject *object, int depth);

static bool put_tuple(value_buffer *buffer, PyObject *tuple, int depth) {
    if (!put_head(buffer, TRACE_VALUE_TUPLE, cpython_tuple_has_hash(tuple),
                  (uint64_t)Py_SIZE(tuple)))
        return false;
    for (Py_ssize_t i = 0; i < Py_SIZE(tuple); i++)
        if (PyTuple_GET_ITEM(tuple, i) == NULL ||
            !put_value(buffer, PyTuple_GET_ITEM(tuple, i), depth + 1))
            return false;
    return true;
}

static bool put_frozenset(value_buffer *buffer, PyObject *set, int depth) {
    Py_ssize_t size = PySet_GET_SIZE(set), slot = 0;
    if (size > TRACE_MAX_VALUE_BYTES ||
        !put_head(buffer, TRACE_VALUE_FROZENSET, cpython_frozenset_has_hash(set), (uint64_t)size))
        return false;
    for (PyObject *key; (key = cpython_set_next_key(set, &slot)) != NULL;)
        if (!put_value(buffer, key, depth + 1))
            return false;
    return true;
}

static bool put_value(value_buffer *buffer, PyObject *object, int depth) {
    if (depth > TRACE_MAX_VALUE_DEPTH)
        return false;
    if (PyLong_CheckExact(object))
        return put_int(buffer, object);
    if (PyUnicode_CheckExact(object))
        return put_str(buffer, object);
    if (PyTuple_CheckExact(object))
        return put_tuple(buffer, object, depth);
    if (PyFloat_CheckExact(object)) {
        double real = PyFloat_AS_DOUBLE(object);
        return !isnan(real) && put_tag(buffer, TRACE_VALUE_FLOAT, false) &&
               put_bytes(buffer, &real, sizeof real);
    }
    if (PyBytes_CheckExact(object))
        return put_head(buffer, TRACE_VALUE_BYTES, false, (uint64_t)Py_SIZE(object)) &&
               put_text(buffer, PyBytes_AS_STRING(object), (size_t)Py_SIZE(object), 1);
    if (PyFrozenSet_CheckExact(object))
        return put_frozenset(buffer, object, depth);
    if (PyBool_Check(object))
        return put_tag(buffer, object == Py_True ? TRACE_VALUE_TRUE : TRACE_VALUE_FALSE, false);
    return object == Py_None && put_tag(buffer, TRACE_VALUE_NONE, false);
}

bool value_encode(value_buffer *buffer, PyObject *object) {
    return put_value(buffer, object, 1);
}

uint8_t value_opaque_tag(PyObject *object) {
    if (!PyTuple_CheckExact(object))
        return TRACE_VALUE_OPAQUE;
    bool cached = cpython_tuple_has_hash(object);
    return TRACE_VALUE_OPAQUE_TUPLE + (cached ? TRACE_VALUE_CACHED : 0);
}
