/* What str and bytes share: the cached hash, the order of byte arrays, and quoting. */
#pragma once

#include "hash_functions.h"

#include <oc/object.h>

#include <string.h>

/* Objects of one byte are static and serve runtimes with different keys, so the runtime caches. */
OC_INLINE oc_hash oc_buffer_hash(oc_runtime *rt, oc_hash_cache *cache, const void *data,
                                 size_t size) {
    oc_hash hash = oc_hash_cache_load(cache);
    if (hash != OC_HASH_UNSET)
        return hash;
    if (OC_LIKELY(size > rt->siphash13_above))
        return oc_siphash13_cache(rt->hash_key, data, size, cache);
    if (size > 1)
        return oc_chosen_hash_cache(rt, data, size, cache);
    oc_hash_cache *known = &rt->one_byte_hashes[*(const unsigned char *)data];
    hash = oc_hash_cache_load(known);
    return OC_LIKELY(hash != 0) ? hash : oc_chosen_hash_cache(rt, data, 1, known);
}

static inline int oc_buffer_order(const void *left, size_t left_size, const void *right,
                                  size_t right_size) {
    int order = memcmp(left, right, left_size < right_size ? left_size : right_size);
    return order != 0 ? order : (left_size > right_size) - (left_size < right_size);
}

/* Appends the literal for these code units: that of a bytes object if `is_bytes`, else of a str.
 * Fails with OC_NO_MEMORY. */
OC_CHECKED oc_status oc_append_quoted(oc_runtime *rt, oc_text *text, bool is_bytes,
                                      const void *units, size_t width, size_t length);
