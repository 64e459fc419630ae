/* Questions about four neighbouring slots, answered with a bit for each and no branch. What a slot
 * holds is as good as random, so a branch on it would be mispredicted about half the time.
 *
 * Keys and hashes are matched by their low 32 bits, so a match only makes a slot worth a look. */
#pragma once

#include <oc/set.h>

enum { OC_SET_QUAD = 4 };

#ifdef __SSE2__
#include <emmintrin.h>

/* The low halves of the keys and of the hashes. */
typedef struct oc_set_quad {
    __m128 keys, hashes;
} oc_set_quad;

OC_INLINE oc_set_quad oc_set_quad_at(const oc_set_entry *slots) {
    enum { EVEN = _MM_SHUFFLE(2, 0, 2, 0), ODD = _MM_SHUFFLE(3, 1, 3, 1) };
    const float *lanes = (const float *)slots;
    __m128 front = _mm_shuffle_ps(_mm_loadu_ps(lanes), _mm_loadu_ps(lanes + 4), EVEN);
    __m128 back = _mm_shuffle_ps(_mm_loadu_ps(lanes + 8), _mm_loadu_ps(lanes + 12), EVEN);
    return (oc_set_quad){_mm_shuffle_ps(front, back, EVEN), _mm_shuffle_ps(front, back, ODD)};
}

OC_INLINE unsigned oc_set_lanes_equal(__m128 lanes, uint32_t value) {
    __m128i equal = _mm_cmpeq_epi32(_mm_castps_si128(lanes), _mm_set1_epi32((int)value));
    return (unsigned)_mm_movemask_ps(_mm_castsi128_ps(equal));
}
#else
typedef struct oc_set_quad {
    uint32_t keys[OC_SET_QUAD], hashes[OC_SET_QUAD];
} oc_set_quad;

OC_INLINE oc_set_quad oc_set_quad_at(const oc_set_entry *slots) {
    oc_set_quad quad;
#pragma GCC unroll 4
    for (size_t i = 0; i < OC_SET_QUAD; i++) {
        quad.keys[i] = (uint32_t)(uintptr_t)slots[i].key;
        quad.hashes[i] = (uint32_t)slots[i].hash;
    }
    return quad;
}

OC_INLINE unsigned oc_set_lanes_equal(const uint32_t *lanes, uint32_t value) {
    return (lanes[0] == value) | (lanes[1] == value) << 1 | (lanes[2] == value) << 2 |
           (lanes[3] == value) << 3;
}
#endif

OC_INLINE unsigned oc_set_quad_empties(oc_set_quad quad) {
    return oc_set_lanes_equal(quad.keys, 0);
}

/* Exact, since no object has an odd address. */
OC_INLINE unsigned oc_set_quad_dummies(oc_set_quad quad) {
    return oc_set_lanes_equal(quad.keys, (uint32_t)(uintptr_t)OC_SET_DUMMY);
}

OC_INLINE unsigned oc_set_quad_matches(oc_set_quad quad, oc_hash hash) {
    return oc_set_lanes_equal(quad.hashes, (uint32_t)hash);
}

/* Appends a bit for each of `count` slots to `bits`, the first slot's lowest: whether it is live.
 */
OC_INLINE uint64_t oc_set_live_bits(uint64_t bits, const oc_set_entry *slots, size_t count) {
#pragma GCC unroll 8
    for (size_t i = 1; i <= count; i++) {
#if defined(__x86_64__) && defined(__SSE2__)
        /* The comparison's borrow is the bit. Compilers take twice the instructions. */
        __asm__("cmp %[key], %[dummy]\n\tadc %[bits], %[bits]"
                : [bits] "+r"(bits)
                : [key] "rm"(slots[count - i].key), [dummy] "r"(OC_SET_DUMMY)
                : "cc");
#else
        bits = bits + bits + oc_set_entry_is_live(&slots[count - i]);
#endif
    }
    return bits;
}
