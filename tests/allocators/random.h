/* A seeded source of numbers, the same on every machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline size_t random_below(uint64_t *state, size_t limit) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(*state >> 33) % limit;
}
