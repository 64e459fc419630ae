/* Keeps measured work alive, and sums up what it computed. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Folds a value into a checksum, in an order-sensitive way. The multiplication does not depend on
 * `sum`, so successive calls chain through only a rotate and an add: two cycles, less than any
 * measured operation. Keep `sum` in a local variable and store it once, after the loop. */
static inline uint64_t wl_mix(uint64_t sum, uint64_t value) {
    return ((sum << 5) | (sum >> 59)) + (value + 1) * 0x9e3779b97f4a7c15u;
}

static inline uint64_t wl_bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Makes the compiler assume that unknown code reads and writes through `pointer`, at the cost of
 * no instruction. Our core is inlined into the loop and CPython is not, so without this an object
 * that is made and dropped might never be written at all. */
static inline void wl_escape(const void *pointer) {
    __asm__ volatile("" : : "r"(pointer) : "memory");
}

/* Returns `value`, hiding it from constant folding and loop-invariant code motion. */
static inline uint64_t wl_opaque(uint64_t value) {
    __asm__ volatile("" : "+r"(value));
    return value;
}
