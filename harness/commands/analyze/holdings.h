/* Who holds a recorded program's memory, and who makes its slow lookups: one pass over a trace.
 * Memory follows the most blocks alive at once and the number of lines, never the trace's length.
 */
#pragma once

#include "trace_reader.h"

#include <glib.h>

/* The run is cut into parts with equal numbers of operations, from any fork on. */
enum { HOLDING_PARTS = 8 };

/* The blocks of one line, of one type or of the whole program, by their requested sizes. */
typedef struct holding {
    uint64_t live_bytes, live_blocks, peak_bytes, pinned_bytes;
    uint64_t allocated_bytes, allocated_blocks;
    /* The fewest live bytes in each part. What comes and goes does not raise them. */
    uint64_t floors[HOLDING_PARTS];
} holding;

typedef struct holder {
    holding held;
    /* A type's name. NULL for a line. */
    const char *name;
    /* NULL for a type, and for what no Python line made. */
    const char *file, *function;
    uint32_t line;
    bool in_library;
    /* For a line in a library: the nearest calling line that is in none, or NULL. */
    const struct holder *caller;
} holder;

typedef struct lookup_tally {
    const holder *line, *type;
    uint64_t lookups, unequal_comparisons;
} lookup_tally;

typedef struct moment {
    uint64_t clock_us, live_bytes, rss_bytes;
} moment;

typedef struct holdings {
    trace_outline outline;
    trace_ending ending;
    bool has_threads;
    holding all;
    /* Of holder. A line has one for each line that calls it. */
    GPtrArray *lines, *types;
    /* A set of lookup_tally. */
    GHashTable *lookups;
    /* Of moment, thinned to a few hundred. */
    GArray *timeline;
    /* All zeros if the trace has none. The highest is since any fork. */
    trace_status first_status, last_status, highest_status;

    GStringChunk *strings;
    struct held_block *blocks;
} holdings;

/* NULL with an error that names the file. */
holdings *holdings_read(const char *path, GError **error);
void holdings_free(holdings *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(holdings, holdings_free)

/* Adds what the block that is alive in `slot` at the end pins to its line and its type. */
void holdings_pin(holdings *self, uint32_t slot, uint32_t bytes);

/* How much has piled up since the first quarter of the run. 0 unless it goes on rising. */
uint64_t holding_growth(const holding *self);
