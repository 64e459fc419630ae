/* The str type. Equal strings have equal widths, because each is stored as narrowly as it can be.
 */
#include "memory.h"
#include "scalar.h"
#include "str_common.h"

#include <oc/str.h>

enum { MAX_CODE_POINT = 0x10ffff, NOT_UTF8 = MAX_CODE_POINT + 1 };

typedef struct {
    oc_str head;
    unsigned char units[2];
} static_ascii;

typedef struct {
    oc_wide_str head;
    unsigned char units[2], utf8[3];
} static_latin1;

#define STATIC_STR(length, hash, ascii)                                                            \
    {                                                                                              \
        OC_STATIC_HEAD(&oc_str_type), length, hash,                                                \
            1 << OC_STR_WIDTH_SHIFT | OC_STR_COMPACT | OC_STR_STATIC | (ascii)                     \
    }
#define ASCII(point)                                                                               \
    {                                                                                              \
        STATIC_STR(1, OC_HASH_UNSET, OC_STR_ASCII), {                                              \
            point                                                                                  \
        }                                                                                          \
    }
#define LATIN1(point)                                                                              \
    {                                                                                              \
        {STATIC_STR(1, OC_HASH_UNSET, 0), 2, latin1_strs[(point)-128].utf8}, {point}, {            \
            0xc0 | (point) >> 6, 0x80 | ((point)&0x3f)                                             \
        }                                                                                          \
    }

static static_ascii empty_str = {STATIC_STR(0, 0, OC_STR_ASCII), {0}};
static static_ascii ascii_strs[128] = {OC_EACH_128(ASCII, 0)};
static static_latin1 latin1_strs[128] = {OC_EACH_128(LATIN1, 128)};

/* The static string with this content, if there is one. `bits` is the OR of its code points. */
static oc_object *static_str(size_t length, uint32_t bits) {
    if (length > 1 || bits > 0xff)
        return NULL;
    if (length == 0)
        return &empty_str.head.head;
    return bits < 128 ? &ascii_strs[bits].head.head : &latin1_strs[bits - 128].head.base.head;
}

OC_INLINE void put_unit(void *units, size_t width, size_t index, uint32_t point) {
    if (width == 1)
        ((uint8_t *)units)[index] = (uint8_t)point;
    else if (width == 2)
        ((uint16_t *)units)[index] = (uint16_t)point;
    else
        ((uint32_t *)units)[index] = point;
}

/* As PyUnicode_New: a string whose code units are not set yet. */
OC_INLINE oc_object *str_alloc(oc_runtime *rt, size_t length, uint32_t bits) {
    size_t width = bits <= 0xff ? 1 : bits <= 0xffff ? 2 : 4;
    size_t header = bits < 128 ? sizeof(oc_str) : sizeof(oc_wide_str);
    oc_object *str = oc_plain_object_alloc(rt, &oc_str_type, header + (length + 1) * width);
    if (OC_UNLIKELY(str == NULL))
        return NULL;
    oc_str *self = (oc_str *)str;
    self->length = length;
    oc_hash_cache_store(&self->hash, OC_HASH_UNSET);
    self->state = (uint32_t)width << OC_STR_WIDTH_SHIFT | OC_STR_COMPACT;
    if (bits < 128) {
        self->state |= OC_STR_ASCII;
    } else {
        ((oc_wide_str *)str)->utf8_length = 0;
        ((oc_wide_str *)str)->utf8 = NULL;
    }
    put_unit((char *)str + header, width, length, 0);
    return str;
}

/* The OR of all the units, found a word at a time. */
OC_INLINE uint32_t unit_bits(const void *units, size_t width, size_t length) {
    uint64_t bits = 0;
    size_t size = length * width;
    if (size < sizeof bits) {
        for (size_t i = 0; i < length; i++)
            bits |= oc_code_point_at(units, width, i);
        return (uint32_t)bits;
    }
    /* The last word may overlap the one before it. */
    memcpy(&bits, (const char *)units + size - sizeof bits, sizeof bits);
    for (size_t done = 0; done + sizeof bits < size; done += sizeof bits) {
        uint64_t word;
        memcpy(&word, (const char *)units + done, sizeof word);
        bits |= word;
    }
#pragma GCC unroll 3
    for (size_t half = 32; half >= 8 * width; half /= 2)
        bits = (bits | bits >> half) & ((UINT64_C(1) << half) - 1);
    return (uint32_t)bits;
}

OC_INLINE oc_status copy_units(oc_runtime *rt, size_t width, const void *units, size_t length,
                               uint32_t bits, oc_object **str) {
    oc_object *made = static_str(length, bits);
    if (made == NULL) {
        if ((made = str_alloc(rt, length, bits)) == NULL)
            return OC_NO_MEMORY;
        void *copy = (void *)oc_str_units(made);
        size_t narrow = oc_str_width(made);
        if (narrow == width)
            memcpy(copy, units, length * width);
        for (size_t i = 0; narrow != width && i < length; i++)
            put_unit(copy, narrow, i, oc_code_point_at(units, width, i));
    }
    *str = made;
    return OC_OK;
}

oc_status oc_str_from_units(oc_runtime *rt, size_t width, const void *units, size_t length,
                            oc_object **str) {
    if (length > OC_MAX_BYTES / 8)
        return OC_NO_MEMORY;
    if (width == 1)
        return copy_units(rt, 1, units, length, unit_bits(units, 1, length), str);
    if (width == 2)
        return copy_units(rt, 2, units, length, unit_bits(units, 2, length), str);
    if (width != 4)
        return OC_VALUE_ERROR;
    uint32_t bits = unit_bits(units, 4, length);
    for (size_t i = 0; bits > MAX_CODE_POINT && i < length; i++) {
        if (oc_code_point_at(units, 4, i) > MAX_CODE_POINT)
            return OC_VALUE_ERROR;
    }
    return copy_units(rt, 4, units, length, bits, str);
}

/* Reads one code point. Overlong forms and surrogates give NOT_UTF8. */
OC_INLINE uint32_t decode(const unsigned char **cursor, const unsigned char *end) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t point = *(*cursor)++;
    if (point < 0x80)
        return point;
    int trailing = point >= 0xf0 ? 3 : point >= 0xe0 ? 2 : 1;
    if (point < 0xc0 || point > 0xf4 || end - *cursor < trailing)
        return NOT_UTF8;
    point &= 0x3fu >> trailing;
    for (int i = 0; i < trailing; i++) {
        uint32_t payload = *(*cursor)++ ^ 0x80u;
        if (payload > 0x3f)
            return NOT_UTF8;
        point = point << 6 | payload;
    }
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < least[trailing] || point > MAX_CODE_POINT || surrogate ? NOT_UTF8 : point;
}

/* False if the bytes are not UTF-8. Never writes more units than there are leading bytes. */
OC_INLINE bool decode_all(void *units, size_t width, const unsigned char *bytes,
                          const unsigned char *end) {
    for (size_t i = 0; bytes < end; i++) {
        uint32_t point = decode(&bytes, end);
        if (OC_UNLIKELY(point == NOT_UTF8))
            return false;
        put_unit(units, width, i, point);
    }
    return true;
}

/* The leading bytes tell the length and width, so the string takes one block of its final size. */
static OC_NOINLINE oc_status from_multibyte(oc_runtime *rt, const unsigned char *bytes,
                                            const unsigned char *end, oc_object **str) {
    size_t length = 0;
    unsigned char largest = 0;
    for (const unsigned char *cursor = bytes; cursor < end; cursor++) {
        length += (*cursor & 0xc0) != 0x80;
        largest = *cursor > largest ? *cursor : largest;
    }
    uint32_t bound = largest < 0xc4 ? 0xff : largest < 0xf0 ? 0xffff : MAX_CODE_POINT;
    if (length == 1 && bound == 0xff) {
        uint8_t point = 0;
        return decode_all(&point, 1, bytes, end) ? copy_units(rt, 1, &point, 1, point, str)
                                                 : OC_VALUE_ERROR;
    }
    oc_object *made = str_alloc(rt, length, bound);
    if (made == NULL)
        return OC_NO_MEMORY;
    void *units = (void *)oc_str_units(made);
    bool valid = bound == 0xff     ? decode_all(units, 1, bytes, end)
                 : bound == 0xffff ? decode_all(units, 2, bytes, end)
                                   : decode_all(units, 4, bytes, end);
    if (!valid) {
        oc_decref(rt, made);
        return OC_VALUE_ERROR;
    }
    *str = made;
    return OC_OK;
}

oc_status oc_str_from_utf8(oc_runtime *rt, const char *bytes, size_t count, oc_object **str) {
    if (count > OC_MAX_BYTES / 8)
        return OC_NO_MEMORY;
    uint32_t bits = unit_bits(bytes, 1, count);
    if (bits < 128)
        return copy_units(rt, 1, bytes, count, bits, str);
    const unsigned char *start = (const unsigned char *)bytes;
    return from_multibyte(rt, start, start + count, str);
}

/* Compares the eight bytes before each end, less the first `8 - size`. A header precedes them. */
static bool short_texts_equal(const char *a_end, const char *b_end, size_t size) {
    uint64_t a, b;
    memcpy(&a, a_end - sizeof a, sizeof a);
    memcpy(&b, b_end - sizeof b, sizeof b);
    return size == 0 || (a ^ b) >> 8 * (sizeof a - size) == 0;
}

bool oc_str_equal(const oc_object *left, const oc_object *right) {
    size_t length = oc_str_length(left), width = oc_str_width(left), size = length * width;
    if (length != oc_str_length(right) || width != oc_str_width(right))
        return false;
    const char *a = oc_str_units(left), *b = oc_str_units(right);
    return size <= 8 ? short_texts_equal(a + size, b + size, size) : memcmp(a, b, size) == 0;
}

/* The bytes in the whole words that both start with. */
static size_t equal_words(const char *a, const char *b, size_t size) {
    size_t done = 0;
    while (size - done >= 8 && memcmp(a + done, b + done, 8) == 0)
        done += 8;
    return done;
}

int oc_str_order(const oc_object *left, const oc_object *right) {
    const void *a = oc_str_units(left), *b = oc_str_units(right);
    size_t a_length = oc_str_length(left), b_length = oc_str_length(right);
    size_t a_width = oc_str_width(left), b_width = oc_str_width(right);
    if (a_width == 1 && b_width == 1)
        return oc_buffer_order(a, a_length, b, b_length);
    size_t shared = a_length < b_length ? a_length : b_length;
    for (size_t i = a_width == b_width ? equal_words(a, b, shared * a_width) >> a_width / 2 : 0;
         i < shared; i++) {
        uint32_t first = oc_code_point_at(a, a_width, i), second = oc_code_point_at(b, b_width, i);
        if (first != second)
            return first < second ? -1 : 1;
    }
    return (a_length > b_length) - (a_length < b_length);
}

OC_NOINLINE oc_hash oc_str_hash(oc_runtime *rt, oc_object *str) {
    return oc_buffer_hash(rt, &((oc_str *)str)->hash, oc_str_units(str),
                          oc_str_length(str) * oc_str_width(str));
}

static oc_status str_hash(oc_runtime *rt, oc_object *self, oc_hash *hash) {
    *hash = oc_str_hash(rt, self);
    return OC_OK;
}

static oc_status str_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                             bool *result) {
    (void)rt;
    if (!oc_is_str(other))
        return OC_NOT_IMPLEMENTED;
    bool equality = op == OC_EQ || op == OC_NE;
    int order = self == other ? 0
                : equality    ? !oc_str_equal(self, other)
                              : oc_str_order(self, other);
    *result = oc_order_satisfies(order, op);
    return OC_OK;
}

static oc_status str_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    return oc_append_quoted(rt, text, false, oc_str_units(self), oc_str_width(self),
                            oc_str_length(self));
}

static size_t str_size_of(const oc_object *self) {
    size_t units = (oc_str_length(self) + 1) * oc_str_width(self);
    if (((const oc_str *)self)->state & OC_STR_ASCII)
        return sizeof(oc_str) + units;
    const oc_wide_str *wide = (const oc_wide_str *)self;
    return sizeof *wide + units + (wide->utf8 != NULL ? wide->utf8_length + 1 : 0);
}

static void str_dealloc(oc_runtime *rt, oc_object *self) {
    if (OC_UNLIKELY(rt->config.freelists_by_size))
        oc_size_lists_give(rt, self, str_size_of(self));
    else
        oc_memory_release(rt, self);
}

const oc_type oc_str_type = {
    .name = "str",
    .dealloc = str_dealloc,
    .hash = str_hash,
    .compare = str_compare,
    .repr = str_repr,
    .size_of = str_size_of,
};
