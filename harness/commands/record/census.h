/* Counts a trace's events by type, size, tuple length and lifetime. */
#pragma once

#include "trace_reader.h"

#include <glib.h>

enum {
    /* Class n holds sizes up to 16 << n; the last holds the rest. */
    CENSUS_SIZE_CLASSES = 14,
    /* Length n is at n - 1; the last holds every longer tuple. */
    CENSUS_TUPLE_CLASSES = TRACE_LIST_TUPLE_20 + 2,
    /* Class n holds blocks that saw under 10^n later allocations; the last holds the rest. */
    CENSUS_LIFETIME_CLASSES = 8,
};

typedef struct census_amount {
    uint64_t count, bytes;
} census_amount;

typedef struct census_tally {
    census_amount made, live, at_peak;
} census_tally;

typedef struct census_type {
    char *name;
    census_tally tally;
} census_type;

typedef struct census {
    trace_outline outline;
    trace_ending ending;
    uint64_t events[TRACE_END];
    uint64_t collections[TRACE_GENERATIONS];
    uint64_t duration_us;
    trace_status first_status, last_status;
    /* The program's own anonymous mappings, at the highest RSS that a status shows since any fork.
     */
    uint64_t highest_rss_bytes, mmap_bytes_at_peak;
    /* The most that were alive at once. */
    uint32_t threads;

    /* census_type, in no order. */
    GPtrArray *types;
    census_tally all, sizes[CENSUS_SIZE_CLASSES], tuples[CENSUS_TUPLE_CLASSES];
    /* The tuples that the hash cache's 8 bytes push into a larger class of 16. */
    census_tally padded_tuples;
    census_tally native;
    uint64_t lifetimes[CENSUS_LIFETIME_CLASSES];

    uint64_t opaque_hashes;
    /* Nested tuples count too, where the outer one's hash was not cached. */
    uint64_t tuple_hashes, cached_tuple_hashes;
} census;

/* Clear the census afterwards, whether or not this succeeds. */
bool census_take(census *counts, const char *path, trace_error *error);
void census_clear(census *counts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(census, census_clear)
