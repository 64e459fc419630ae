/* SipHash-1-3, the hash of str and bytes, keyed as by PYTHONHASHSEED. */
#pragma once

#include <oc/layout.h>

/* The key that CPython's lcg_urandom makes of a seed. Seed 0 gives the all-zero key. */
void oc_siphash_key(uint32_t seed, uint64_t key[2]);

/* Py_HashBuffer of one byte or more, which is never -1. Also stores the hash in `cache`. */
oc_hash oc_siphash_cache(const uint64_t key[2], const void *data, size_t size,
                         oc_hash_cache *cache);
