/* The structures behind pymalloc.h: a heap has arenas, an arena has pools, a pool has blocks. */
#pragma once

#include "address_map.h"
#include "arena_source.h"
#include "pymalloc.h"

enum {
    PM_ALIGNMENT = 16,
    PM_CLASS_COUNT = PM_LARGEST_BLOCK / PM_ALIGNMENT,
    PM_POOL_SIZE = 1 << PM_POOL_SHIFT,
    PM_MOST_POOLS = PM_LARGEST_ARENA_SIZE / PM_POOL_SIZE,
};

typedef struct pm_arena pm_arena;

typedef struct pm_block {
    struct pm_block *next;
} pm_block;

/* The header at the start of a pool. */
typedef struct pm_pool {
    /* Free blocks. NULL only when the pool is full. */
    pm_block *chain;
    uint32_t used;
    /* 0 in a pool that has served no class. */
    uint32_t block_size;
    /* The class's list while partly used, and the arena's stack while empty. */
    struct pm_pool *next;
    union {
        /* Not kept up for the first of a list, which spares a write to another pool's header. */
        struct pm_pool *previous;
        uint64_t emptied_ms;
    };
    pm_arena *arena;
    /* Where the first block that was never chained begins, and the last that fits. */
    uint32_t fresh_offset, last_offset;
} pm_pool;

_Static_assert(sizeof(pm_pool) == 48, "CPython's header size decides how many blocks fit");

typedef struct pm_pool_set {
    uint64_t words[PM_MOST_POOLS / 64];
} pm_pool_set;

struct pm_arena {
    /* The usable list, or through `next` the list of spare records. */
    pm_arena *next, *previous;
    /* Pools that were used and are now empty, the latest first. */
    pm_pool *empty;
    uint32_t free_pools, pool_count;
    /* NULL in a spare record. */
    char *memory;
    char *first_pool;
    /* For leak reports; see poison.h. */
    void **tokens;
    /* Free pools without a header: never used, or purged since. */
    pm_pool_set blank;
    /* Blank pools that may be resident, and when one last became so or was taken. */
    pm_pool_set warm;
    uint64_t warm_ms;
};

enum { PM_RECORDS_PER_SHEET = 1024 };

/* Arena records stay out of malloc, where they would pin the heap beneath. */
typedef struct pm_record_sheet {
    struct pm_record_sheet *next;
    size_t count;
    pm_arena records[PM_RECORDS_PER_SHEET];
} pm_record_sheet;

struct pm_heap {
    /* For each class, its partly used pools. */
    pm_pool *partial[PM_CLASS_COUNT];
    pm_address_map map;
    uint32_t releases_until_tick;

    /* Arenas with a free pool, fullest first. */
    pm_arena *usable;
    size_t arena_count;
    pm_record_sheet *sheets;
    pm_arena *spare_records;
    pm_arena_source source;
    uint64_t next_sweep_ms;
    /* The last usable arena with each number of free pools, so that sorting needs no search. */
    pm_arena *last_with[PM_MOST_POOLS + 1];
};

static inline pm_pool *pm_pool_of(const void *block) {
    return (pm_pool *)((uintptr_t)block & ~(uintptr_t)(PM_POOL_SIZE - 1));
}

static inline pm_pool *pm_pool_at(const pm_arena *arena, size_t index) {
    return (pm_pool *)(arena->first_pool + index * PM_POOL_SIZE);
}

static inline bool pm_pool_set_has(const pm_pool_set *set, size_t index) {
    return set->words[index / 64] >> (index % 64) & 1;
}

static inline void pm_pool_set_add(pm_pool_set *set, size_t index) {
    set->words[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void pm_pool_set_remove(pm_pool_set *set, size_t index) {
    set->words[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

/* An empty pool, with `arena` and `block_size` set. NULL when no arena can be had. */
pm_pool *oc_pm_take_pool(pm_heap *heap);
void oc_pm_give_back_pool(pm_heap *heap, pm_pool *pool);

/* Hands an arena to the source, whatever it holds. It must be off the usable list or closing. */
void oc_pm_retire_arena(pm_heap *heap, pm_arena *arena);

/* Gives back the pages of the arena's pools that have lain free since that time or before. */
void oc_pm_purge_pools(pm_heap *heap, pm_arena *arena, uint64_t emptied_by_ms);

/* Lets the policy's time limits act. */
void oc_pm_tick(pm_heap *heap);
