#include "radix_sort.h"

#define DIGIT_BITS 11u

void radix_sort(hashed_key **records, hashed_key **spare, size_t count, unsigned low,
                unsigned high) {
    for (unsigned shift = low; shift < high && count > 0; shift += DIGIT_BITS) {
        uint64_t mask = (1u << (high - shift < DIGIT_BITS ? high - shift : DIGIT_BITS)) - 1;
        hashed_key *from = *records, *to = *spare;
        uint32_t next[1u << DIGIT_BITS] = {0};
        for (size_t i = 0; i < count; i++)
            next[from[i].hash >> shift & mask]++;
        if (next[from[0].hash >> shift & mask] == count)
            continue;

        uint32_t start = 0;
        for (size_t digit = 0; digit <= mask; digit++) {
            uint32_t size = next[digit];
            next[digit] = start;
            start += size;
        }
        for (size_t i = 0; i < count; i++)
            to[next[from[i].hash >> shift & mask]++] = from[i];
        *records = to;
        *spare = from;
    }
}
