/* The built-in hash functions, and the one table of their facts. */
#include "hash_functions.h"

#include "memory.h"

#include <oc/str.h>

#include <string.h>

#ifdef OC_HAVE_XXH3
/* Compiled in from its header, so that the core links libc alone. */
#define XXH_INLINE_ALL
#include <xxhash.h>
#endif

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are read in memory order");

typedef struct {
    uint64_t v0, v1, v2, v3;
} sip_state;

void oc_hash_key_from_seed(uint32_t seed, uint64_t key[2]) {
    key[0] = key[1] = 0;
    if (seed == 0)
        return;
    for (int byte = 0; byte < 16; byte++) {
        seed = seed * 214013 + 2531011;
        key[byte / 8] |= (uint64_t)(seed >> 16 & 0xff) << 8 * (byte % 8);
    }
}

static inline uint64_t rotate(uint64_t word, int bits) {
    return word << bits | word >> (64 - bits);
}

OC_INLINE void mix(sip_state *s) {
    s->v0 += s->v1;
    s->v2 += s->v3;
    s->v1 = rotate(s->v1, 13) ^ s->v0;
    s->v3 = rotate(s->v3, 16) ^ s->v2;
    s->v0 = rotate(s->v0, 32) + s->v3;
    s->v2 += s->v1;
    s->v1 = rotate(s->v1, 17) ^ s->v2;
    s->v3 = rotate(s->v3, 21) ^ s->v0;
    s->v2 = rotate(s->v2, 32);
}

OC_INLINE void absorb(sip_state *s, uint64_t word, bool twice) {
    s->v3 ^= word;
    mix(s);
    if (twice)
        mix(s);
    s->v0 ^= word;
}

static inline uint64_t load(const unsigned char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* The last size % 8 bytes, if the 8 before the end can be read. */
OC_INLINE uint64_t tail_of_last_word(const unsigned char *bytes, size_t size) {
    return load(bytes + size - 8, 8) >> 8 >> 8 * (7 - size % 8);
}

/* The last size % 8 bytes. Overlapping loads avoid a branch for each length. */
OC_INLINE uint64_t load_tail(const unsigned char *bytes, size_t size) {
    if (size >= 8)
        return tail_of_last_word(bytes, size);
    if (size >= 4)
        return load(bytes, 4) | load(bytes + size - 4, 4) << 8 * (size - 4);
    return bytes[0] | load(bytes + size / 2, 1) << 8 * (size / 2) |
           load(bytes + size - 1, 1) << 8 * (size - 1);
}

/* SipHash (Aumasson and Bernstein, 2012): 2-4 if `full`, else 1-3. */
OC_INLINE int64_t siphash(const uint64_t key[2], const unsigned char *bytes, size_t size,
                          uint64_t tail, bool full) {
    sip_state s = {key[0] ^ UINT64_C(0x736f6d6570736575), key[1] ^ UINT64_C(0x646f72616e646f6d),
                   key[0] ^ UINT64_C(0x6c7967656e657261), key[1] ^ UINT64_C(0x7465646279746573)};
    for (size_t done = 0; size - done >= 8; done += 8)
        absorb(&s, load(bytes + done, 8), full);
    absorb(&s, tail | (uint64_t)size << 56, full);
    s.v2 ^= 0xff;
    mix(&s);
    mix(&s);
    mix(&s);
    if (full)
        mix(&s);
    return (int64_t)(s.v0 ^ s.v1 ^ s.v2 ^ s.v3);
}

static int64_t siphash13(const void *data, size_t size, const uint64_t key[2]) {
    return siphash(key, data, size, load_tail(data, size), false);
}

static int64_t siphash24(const void *data, size_t size, const uint64_t key[2]) {
    return siphash(key, data, size, load_tail(data, size), true);
}

/* What CPython calls FNV is not FNV-1: it has a multiplier of its own, and takes whole words up to
 * the last 1 to 8 bytes. */
static int64_t fnv(const void *data, size_t size, const uint64_t key[2]) {
    const uint64_t multiplier = 1000003;
    const unsigned char *bytes = data;
    uint64_t state = key[0] ^ (uint64_t)bytes[0] << 7;
    size_t done = 0;
    for (; size - done > 8; done += 8)
        state = state * multiplier ^ load(bytes + done, 8);
    for (; done < size; done++)
        state = state * multiplier ^ bytes[done];
    return (int64_t)(state ^ size ^ key[1]);
}

#ifdef OC_HAVE_XXH3
static int64_t xxh3(const void *data, size_t size, const uint64_t key[2]) {
    return (int64_t)XXH3_64bits_withSeed(data, size, key[0]);
}
#endif

static int64_t xxhash(const int64_t *item_hashes, size_t count) {
    uint64_t state = OC_XXHASH_START;
    for (size_t i = 0; i < count; i++)
        state = oc_xxhash_round(state, item_hashes[i]);
    return oc_xxhash_finish(state, count);
}

static int64_t legacy(const int64_t *item_hashes, size_t count) {
    oc_legacy_state state = OC_LEGACY_START;
    for (size_t i = 0; i < count; i++)
        oc_legacy_round(&state, item_hashes[i], count - 1 - i);
    return oc_legacy_finish(state);
}

const oc_hash_function oc_hash_functions[] = {
    [OC_TUPLE_HASH_XXHASH] = {"xxhash", "CPython's since 3.8", xxhash, NULL, OC_PROTECTION_NONE},
    [OC_TUPLE_HASH_LEGACY] = {"legacy", "CPython's before 3.8", legacy, NULL, OC_PROTECTION_NONE},
    [OC_SIPHASH13_INDEX] = {"siphash13", "SipHash-1-3, CPython's since 3.11", NULL, siphash13,
                            OC_PROTECTION_KEYED},
    {"siphash24", "SipHash-2-4, CPython's from 3.4 to 3.10", NULL, siphash24, OC_PROTECTION_KEYED},
    {"fnv", "CPython's FNV, a build option", NULL, fnv, OC_PROTECTION_NONE},
#ifdef OC_HAVE_XXH3
    {"xxh3", "XXH3 from libxxhash, 64 bits", NULL, xxh3, OC_PROTECTION_NONE},
#endif
    {NULL, NULL, NULL, NULL, OC_PROTECTION_UNKNOWN},
};

oc_hash oc_siphash13_cache(const uint64_t key[2], const void *data, size_t size,
                           oc_hash_cache *cache) {
    oc_hash hash = oc_hash_never_unset(siphash(key, data, size, load_tail(data, size), false));
    oc_hash_cache_store(cache, hash);
    return hash;
}

/* A str's header lets SipHash read short text with no branch on the length, which real keys would
 * mispredict. Static strs, which have at most one character, go the long way. */
OC_NOINLINE oc_hash oc_hash_new_str(oc_runtime *rt, oc_object *object) {
    oc_str *str = (oc_str *)object;
    size_t size = oc_str_length(object);
    const unsigned char *text = (const unsigned char *)(str + 1);
    if (OC_UNLIKELY(!(str->state & OC_STR_ASCII))) {
        size *= oc_str_width(object);
        text = oc_str_units(object);
    }
    if (OC_UNLIKELY(size <= rt->siphash13_above))
        return oc_str_hash(rt, object);
    oc_hash hash = siphash(rt->hash_key, text, size, tail_of_last_word(text, size), false);
    hash = oc_hash_never_unset(hash);
    oc_hash_cache_store(&str->hash, hash);
    return hash;
}

OC_NOINLINE oc_hash oc_chosen_hash_cache(const oc_runtime *rt, const void *data, size_t size,
                                         oc_hash_cache *cache) {
    oc_hash hash = oc_hash_never_unset(rt->config.str_hash->bytes(data, size, rt->hash_key));
    oc_hash_cache_store(cache, hash);
    return hash;
}
