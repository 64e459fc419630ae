/* Sorts hashes in linear time, however they are distributed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t hash;
    uint32_t key;
} hashed_key;

/* A stable sort by the bits of the hash from `low` up to, but not with, `high`. `spare` is as large
 * as `records`; the two may change places. */
void radix_sort(hashed_key **records, hashed_key **spare, size_t count, unsigned low,
                unsigned high);
