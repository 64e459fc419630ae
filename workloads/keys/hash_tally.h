/* Counts keys by hash, to bound the work that keys of one hash cause in a set. */
#pragma once

#include "support/off_heap.h"
#include "support/random.h"

#include <stdint.h>

typedef struct {
    mapped_buffer cells;
    size_t mask;
} hash_tally;

/* Starts a tally with room for `hashes` different hashes. False if memory runs out. */
bool hash_tally_open(hash_tally *tally, size_t hashes);
/* The count for a hash, at first 0, to read or raise. */
size_t *hash_tally_count(hash_tally *tally, int64_t hash);
void hash_tally_close(hash_tally *tally);

/* A bijection in which every bit of the result depends on every bit of the argument. */
static inline uint64_t scramble(uint64_t bits) {
    return wl_random_next(&(wl_random){bits});
}
