/* Strings, stored as code units of the narrowest width that holds them. */
#pragma once

#include <oc/object.h>

OC_BEGIN_DECLS

/* The bits of oc_str.state. */
enum {
    OC_STR_WIDTH_SHIFT = 2,
    OC_STR_COMPACT = 1 << 5,
    OC_STR_ASCII = 1 << 6,
    OC_STR_STATIC = 1 << 7,
};

/* The code units and a NUL follow an oc_str if the text is ASCII, and otherwise one of these. */
typedef struct oc_wide_str {
    oc_str base;
    /* CPython caches the UTF-8 form here. Only the static one-character strings have it. */
    size_t utf8_length;
    const unsigned char *utf8;
} oc_wide_str;

OC_INLINE bool oc_is_str(const oc_object *object) {
    return object->type == &oc_str_type;
}

/* In code points. */
OC_INLINE size_t oc_str_length(const oc_object *str) {
    return ((const oc_str *)str)->length;
}

/* Bytes for each code point: 1, 2 or 4. */
OC_INLINE size_t oc_str_width(const oc_object *str) {
    return ((const oc_str *)str)->state >> OC_STR_WIDTH_SHIFT & 7;
}

/* The code units, borrowed. */
OC_INLINE const void *oc_str_units(const oc_object *str) {
    bool ascii = ((const oc_str *)str)->state & OC_STR_ASCII;
    return (const char *)str + (ascii ? sizeof(oc_str) : sizeof(oc_wide_str));
}

OC_INLINE uint32_t oc_code_point_at(const void *units, size_t width, size_t index) {
    return width == 1   ? ((const uint8_t *)units)[index]
           : width == 2 ? ((const uint16_t *)units)[index]
                        : ((const uint32_t *)units)[index];
}

/* Fails with OC_VALUE_ERROR if the bytes are not UTF-8, or OC_NO_MEMORY. */
OC_CHECKED oc_status oc_str_from_utf8(oc_runtime *rt, const char *bytes, size_t count,
                                      oc_object **str);

/* PyUnicode_FromKindAndData: copies `length` aligned units of `width` bytes, each one code point.
 * Surrogates are allowed and never paired. Fails with OC_VALUE_ERROR for a width other than 1, 2 or
 * 4 or a unit above U+10FFFF, or with OC_NO_MEMORY. */
OC_CHECKED oc_status oc_str_from_units(oc_runtime *rt, size_t width, const void *units,
                                       size_t length, oc_object **str);

/* Cached. Cannot fail. */
oc_hash oc_str_hash(oc_runtime *rt, oc_object *str);

/* Neither can fail. The order, by code point, is negative, zero or positive. */
bool oc_str_equal(const oc_object *left, const oc_object *right);
int oc_str_order(const oc_object *left, const oc_object *right);

OC_END_DECLS
