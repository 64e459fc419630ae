/* The one pass over a trace: what the program made and held, by line, type, size and lifetime.
 * Memory follows the most blocks alive at once and the number of lines, never the trace's length.
 */
#pragma once

#include "census_holders.h"
#include "trace_reader.h"

enum {
    /* Class n holds sizes up to 16 << n; the last holds the rest. */
    CENSUS_SIZE_CLASSES = 14,
    /* Length n is at n - 1; the last holds every longer tuple. */
    CENSUS_TUPLE_CLASSES = TRACE_LIST_TUPLE_20 + 2,
    /* Class n holds blocks that saw under 10^n later allocations; the last holds the rest. */
    CENSUS_LIFETIME_CLASSES = 8,
};

typedef struct census_moment {
    uint64_t clock_us, live_bytes, rss_bytes;
} census_moment;

typedef struct census_status {
    trace_status process;
    /* The shared library that has most of the program's own mappings, or NULL. */
    const char *mapper;
    uint64_t mapper_bytes;
} census_status;

typedef struct census {
    trace_outline outline;
    trace_ending ending;
    uint64_t events[TRACE_END];
    uint64_t collections[TRACE_GENERATIONS];
    uint64_t duration_us;
    /* The most that were alive at once. */
    uint32_t threads;
    /* All zeros if the trace has none. The highest RSS is that since any fork. */
    census_status first_status, last_status, highest_status;
    /* Of census_moment, thinned to a few hundred. */
    GArray *timeline;

    holders holders;
    census_tally sizes[CENSUS_SIZE_CLASSES], tuples[CENSUS_TUPLE_CLASSES];
    /* The tuples that the hash cache's 8 bytes push into a larger class of 16. */
    census_tally padded_tuples;
    /* The type of the blocks that C code took straight from malloc. */
    const holder *native;
    uint64_t lifetimes[CENSUS_LIFETIME_CLASSES];

    uint64_t opaque_hashes;
    /* Nested tuples count too, where the outer one's hash was not cached. */
    uint64_t tuple_hashes, cached_tuple_hashes;

    /* The rest needs CENSUS_TWICE, as do the holders' growth and waiting blocks. */

    /* What the program freed as it finished, if its growth is judged before that; or else 0. */
    uint64_t released_bytes;
    /* The collector's, when most bytes waited. 0 if it was off. */
    uint32_t gc_threshold;
    /* In a trace without phases: the most that was freed just before a collection ended. */
    uint64_t suspected_garbage_bytes;

    struct census_block *blocks;
} census;

typedef enum {
    /* Reads the trace again, knowing where the program finishes and which lines make cycles. */
    CENSUS_TWICE = 1 << 0,
    /* What a fork inherits goes to HOLDER_INHERITED, and not to the lines and types that made it.
     */
    CENSUS_INHERITED_APART = 1 << 1,
} census_option;

/* NULL, with a usage error that names the file, if it is damaged. */
census *census_take(const char *path, unsigned options, GError **error);
void census_free(census *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(census, census_free)

/* Adds what the block that is alive in `slot` at the end pins to its line and its type. */
void census_pin(census *self, uint32_t slot, uint32_t bytes);

static inline uint64_t census_rss_bytes(const census_status *status) {
    return status->process.anonymous_bytes + status->process.file_bytes;
}

/* The RSS that is in no heap: what the interpreter began with, and mapped files. */
static inline uint64_t census_outside_bytes(const census *self) {
    return self->first_status.process.anonymous_bytes + self->last_status.process.file_bytes;
}
