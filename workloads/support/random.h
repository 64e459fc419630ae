/* Seeded random numbers (SplitMix64), the same on every machine and arm. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Start one as `wl_random random = {context->seed}`. */
typedef struct wl_random {
    uint64_t state;
} wl_random;

static inline uint64_t wl_random_next(wl_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

/* Below `limit`, which is at most 2^32. Multiplies, since a division costs as much as a tuple. */
static inline size_t wl_random_below(wl_random *random, size_t limit) {
    return (size_t)(((wl_random_next(random) >> 32) * limit) >> 32);
}

/* In [0, 1). */
static inline double wl_random_unit(wl_random *random) {
    return (double)(wl_random_next(random) >> 11) * 0x1p-53;
}

/* Shuffles `count` items of `item_size` bytes each. */
void wl_shuffle(wl_random *random, void *items, size_t count, size_t item_size);
