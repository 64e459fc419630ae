/* SipHash (Aumasson and Bernstein, 2012) with one round per word and three to finish. */
#include "siphash.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are read in memory order");

typedef struct {
    uint64_t v0, v1, v2, v3;
} sip_state;

void oc_siphash_key(uint32_t seed, uint64_t key[2]) {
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

static inline void mix(sip_state *s) {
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

static inline void absorb(sip_state *s, uint64_t word) {
    s->v3 ^= word;
    mix(s);
    s->v0 ^= word;
}

static inline uint64_t load(const unsigned char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* The last size % 8 bytes. Overlapping loads avoid a branch for each length. */
static inline uint64_t load_tail(const unsigned char *bytes, size_t size) {
    if (size >= 8)
        return load(bytes + size - 8, 8) >> 8 >> 8 * (7 - size % 8);
    if (size >= 4)
        return load(bytes, 4) | load(bytes + size - 4, 4) << 8 * (size - 4);
    return bytes[0] | load(bytes + size / 2, 1) << 8 * (size / 2) |
           load(bytes + size - 1, 1) << 8 * (size - 1);
}

oc_hash oc_siphash_cache(const uint64_t key[2], const void *data, size_t size,
                         oc_hash_cache *cache) {
    const unsigned char *bytes = data;
    sip_state s = {key[0] ^ UINT64_C(0x736f6d6570736575), key[1] ^ UINT64_C(0x646f72616e646f6d),
                   key[0] ^ UINT64_C(0x6c7967656e657261), key[1] ^ UINT64_C(0x7465646279746573)};
    for (size_t done = 0; size - done >= 8; done += 8)
        absorb(&s, load(bytes + done, 8));
    absorb(&s, load_tail(bytes, size) | (uint64_t)size << 56);
    s.v2 ^= 0xff;
    mix(&s);
    mix(&s);
    mix(&s);
    oc_hash hash = (oc_hash)(s.v0 ^ s.v1 ^ s.v2 ^ s.v3);
    hash = hash == OC_HASH_UNSET ? -2 : hash;
    oc_hash_cache_store(cache, hash);
    return hash;
}
