/* What the parts of a census share while it reads. */
#pragma once

#include "census.h"

typedef struct __attribute__((packed)) census_block {
    /* How many blocks had been made by then. */
    uint64_t birth : 40;
    /* Indexes into the holders. */
    uint64_t type : 22;
    /* The process's own work made it: neither an import nor the parent of a fork. */
    uint64_t is_own : 1;
    /* It counts towards growth. */
    uint64_t is_kept : 1;
    uint32_t line;
} census_block;

/* The process's own work, up to its final release, is cut into parts of equally many steps. A step
 * makes or resizes a block. */
enum { GROWTH_PARTS = 8, GROWTH_STRETCHES = 1024 };

/* What is known of a holder only while reading. */
typedef struct holder_watch {
    holding *held;
    census_amount kept, kept_at_release;
    /* The fewest kept bytes in each part, and after the release. */
    uint64_t floors[GROWTH_PARTS + 1];
    /* For a line: its steps, and how many of them came after another line's. */
    uint64_t steps, visits;
    uint64_t most_live_bytes;
    /* What the running collection has freed, and how much of it no collection had met alive. */
    census_amount batch;
    uint64_t young_batch_bytes;
    /* For a type: by how many its cycle_line leads. */
    uint64_t cycle_votes;
    uint64_t largest_batch_bytes, young_bytes;
    /* For a line in a second reading: what collections free of it had been waiting for them; and
     * that is so much that any of its blocks may be dead. */
    bool makes_cycles, is_mostly_cycles;
} holder_watch;

typedef struct growth_stretch {
    /* The most live bytes in it, and the step that reached them. */
    uint64_t most_bytes, most_step;
    /* Births before the last full collection that came before it. */
    uint64_t proven_births;
} growth_stretch;

typedef struct growth_moment {
    uint64_t step, clock_us;
    census_amount kept;
} growth_moment;

typedef struct growth_watch {
    uint64_t steps;
    uint32_t last_line;
    /* A first reading keeps these, of `stride` steps each, to find the release. */
    growth_stretch stretches[GROWTH_STRETCHES];
    uint64_t stride;
    /* A second reading knows it. `part` is -1 before the first step. */
    uint64_t release_step, proven_births, next_part_step;
    int part;
    uint64_t first_clock_us, release_live_bytes;
    /* Where the last part began, which in the end is the release; and the last marked rise. */
    growth_moment release, top;
    /* Steps since the kept bytes have stayed near the top for longer than they took to get there.
     */
    uint64_t level_steps;
} growth_watch;

typedef struct garbage_watch {
    bool is_collecting;
    uint32_t thread, threshold;
    /* Births before this collection, before the last one's end, and before the last full one's. */
    uint64_t births_at_start, met_births, proven_births;
    /* Bytes freed since a cycle was broken, and the most in this collection. */
    uint64_t run_bytes, longest_run_bytes;
    /* Bytes freed since a block was made. */
    uint64_t fall_bytes;
    /* Of uint32_t: the lines and the types that are in this collection's batch. */
    GArray *batch_lines, *batch_types;
    /* Of holding: those that have waiting blocks. */
    GPtrArray *waiting;
} garbage_watch;

typedef struct census_pass {
    census *counts;
    /* The first reading, during the second. The two number their holders alike. */
    const struct census_pass *earlier;
    bool inherited_apart;
    uint64_t operations, births;
    /* Of holder_watch, as the holders are numbered. */
    GArray *line_watches, *type_watches;
    holder_watch all;
    growth_watch growth;
    garbage_watch garbage;

    /* By the trace's numbers: texts, and indexes into the holders. */
    GPtrArray *texts;
    GArray *line_of_site;
    uint32_t type_of_id[TRACE_MAX_TYPES], type_of_list[TRACE_LISTS], native_type;
    bool importing[TRACE_MAX_THREADS];
    census_status status;
    /* One moment stands for `stride` statuses, of which the last has seen `merged`. */
    unsigned stride, merged;
} census_pass;

static inline holder_watch *watch_at(const GArray *watches, uint32_t index) {
    return &g_array_index(watches, holder_watch, index);
}

/* Those that a block counts in: the whole program, its line and its type. */
typedef struct block_watches {
    holder_watch *each[3];
} block_watches;

static inline block_watches watches_of(census_pass *pass, census_block block) {
    return (block_watches){{&pass->all, watch_at(pass->line_watches, block.line),
                            watch_at(pass->type_watches, block.type)}};
}

/* census_growth.c */
void growth_begin(census_pass *pass);
void growth_add(census_pass *pass, census_block *block, uint64_t bytes);
void growth_remove(census_pass *pass, census_block block, uint64_t bytes);
/* After each step. */
void growth_step(census_pass *pass);
void growth_conclude(census_pass *pass);

/* census_garbage.c */
void garbage_recall_line(holder_watch *line, const holder_watch *earlier);
void garbage_begin_collection(census_pass *pass, const trace_event *event);
void garbage_note_cycle(census_pass *pass, census_block block);
void garbage_note_death(census_pass *pass, census_block block, const trace_event *event);
void garbage_end_collection(census_pass *pass, bool is_full);
