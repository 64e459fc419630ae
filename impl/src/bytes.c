/* The bytes type. */
#include "memory.h"
#include "scalar.h"
#include "str_common.h"

#include <oc/bytes.h>

/* oc_bytes with room for its data, which a flexible array cannot have in static storage. */
typedef struct {
    oc_object head;
    size_t length;
    oc_hash_cache hash;
    unsigned char data[2];
} static_bytes;

#define ONE_BYTE(byte)                                                                             \
    {                                                                                              \
        OC_STATIC_HEAD(&oc_bytes_type), 1, OC_HASH_UNSET, {                                        \
            byte                                                                                   \
        }                                                                                          \
    }

static static_bytes no_bytes = {OC_STATIC_HEAD(&oc_bytes_type), 0, 0, {0}};
static static_bytes single_bytes[256] = {OC_EACH_128(ONE_BYTE, 0), OC_EACH_128(ONE_BYTE, 128)};

oc_object *oc_bytes_new(oc_runtime *rt, const void *data, size_t length) {
    if (length <= 1)
        return length == 0 ? &no_bytes.head : &single_bytes[*(const unsigned char *)data].head;
    if (length > OC_MAX_BYTES / 8)
        return NULL;
    oc_object *bytes = oc_plain_object_alloc(rt, &oc_bytes_type, sizeof(oc_bytes) + length + 1);
    if (bytes == NULL)
        return NULL;
    oc_bytes *self = (oc_bytes *)bytes;
    self->length = length;
    oc_hash_cache_store(&self->hash, OC_HASH_UNSET);
    memcpy(self->data, data, length);
    self->data[length] = 0;
    return bytes;
}

oc_hash oc_bytes_hash(oc_runtime *rt, oc_object *bytes) {
    return oc_buffer_hash(rt, &((oc_bytes *)bytes)->hash, oc_bytes_data(bytes),
                          oc_bytes_length(bytes));
}

static oc_status bytes_hash(oc_runtime *rt, oc_object *self, oc_hash *hash) {
    *hash = oc_bytes_hash(rt, self);
    return OC_OK;
}

static oc_status bytes_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                               bool *result) {
    (void)rt;
    if (!oc_is_bytes(other))
        return OC_NOT_IMPLEMENTED;
    size_t length = oc_bytes_length(self), other_length = oc_bytes_length(other);
    bool differ = (op == OC_EQ || op == OC_NE) && length != other_length;
    int order =
        differ ? 1
               : oc_buffer_order(oc_bytes_data(self), length, oc_bytes_data(other), other_length);
    *result = oc_order_satisfies(order, op);
    return OC_OK;
}

static oc_status bytes_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    return oc_append_quoted(rt, text, true, oc_bytes_data(self), 1, oc_bytes_length(self));
}

static size_t bytes_size_of(const oc_object *self) {
    return sizeof(oc_bytes) + oc_bytes_length(self) + 1;
}

static void bytes_dealloc(oc_runtime *rt, oc_object *self) {
    oc_block_give(rt, self, bytes_size_of(self));
}

const oc_type oc_bytes_type = {
    .name = "bytes",
    .dealloc = bytes_dealloc,
    .hash = bytes_hash,
    .compare = bytes_compare,
    .repr = bytes_repr,
    .size_of = bytes_size_of,
};
