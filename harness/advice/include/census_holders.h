/* Who holds a recorded program's blocks: its lines and its types. Bytes are requested sizes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct census_amount {
    uint64_t count, bytes;
} census_amount;

typedef struct census_tally {
    /* Of a resized block, the bytes that it gains are made too. */
    census_amount made, live, at_peak;
} census_tally;

/* The blocks of one line, of one type or of the whole program. */
typedef struct holding {
    census_tally tally;
    /* Freed by collections, that at exit included; and dead together when most bytes were. */
    census_amount collected, waiting;
    /* The cycles that the collector broke at these objects, where they had waited. */
    uint64_t cycles;
    /* What piled up and went on rising. */
    uint64_t grown_bytes;
    /* The free memory that a replay found them to keep resident. */
    uint64_t pinned_bytes;
} holding;

typedef struct holder {
    holding held;
    /* A type's name. NULL for a line. */
    const char *name;
    /* For a type that has cycles: the line that made its objects, if one made most. */
    const struct holder *cycle_line;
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

typedef struct holders {
    holding all;
    /* Of holder. A line has one for each line that calls it. */
    GPtrArray *lines, *types;
    /* A set of lookup_tally. */
    GHashTable *lookups;

    GStringChunk *strings;
    GHashTable *line_indexes, *type_indexes;
} holders;

/* The line and the type of what a forked process has from its parent, where that is kept apart. */
enum { HOLDER_INHERITED = 0 };

void holders_init(holders *self);
void holders_clear(holders *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(holders, holders_clear)

/* A copy that lasts as long as the holders. NULL stays NULL. */
const char *holders_intern(holders *self, const char *text);
/* Each gives an index, and adds the holder if it is new. A line's texts must be interned. */
uint32_t holders_find_type(holders *self, const char *name);
uint32_t holders_find_line(holders *self, const holder *line);
void holders_add_lookups(holders *self, lookup_tally tally);

static inline holder *holder_at(const GPtrArray *list, uint32_t index) {
    return list->pdata[index];
}

/* Adds another process's. What it inherited is its parent's, and counts only for what it pins. */
void holders_add(holders *self, const holders *process);
