/* SipHash-1-3, the hash of str and bytes, keyed as by PYTHONHASHSEED. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The key that CPython's lcg_urandom makes of a seed. Seed 0 gives the all-zero key. */
void oc_siphash_key(uint32_t seed, uint64_t key[2]);

uint64_t oc_siphash13(const uint64_t key[2], const void *data, size_t size);

/* As CPython's Py_HashBuffer: 0 for no data, and never -1. */
static inline int64_t oc_siphash_buffer(const uint64_t key[2], const void *data, size_t size) {
    int64_t hash = size == 0 ? 0 : (int64_t)oc_siphash13(key, data, size);
    return hash == -1 ? -2 : hash;
}
