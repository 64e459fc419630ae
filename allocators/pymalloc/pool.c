/* Blocks within pools: the four calls of the allocator table. The order in which blocks and pools
 * are reused is that of CPython's pymalloc_alloc, pymalloc_free and pymalloc_realloc. */
#include "heap.h"
#include "poison.h"

#include <stdlib.h>
#include <string.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SLOW_PATH __attribute__((noinline))

/* A heap with time limits looks at the clock after this many releases. */
enum { RELEASES_PER_TICK = 256 };

static inline pm_block *next_of(const pm_block *block) {
    pm_unpoison(block, sizeof *block);
    pm_block *next = block->next;
    pm_poison(block, sizeof *block);
    return next;
}

static inline void set_next(pm_block *block, pm_block *next) {
    pm_unpoison(block, sizeof *block);
    block->next = next;
    pm_poison(block, sizeof *block);
}

static inline bool is_pooled_size(size_t size) {
    return size - 1 < PM_LARGEST_BLOCK;
}

static inline pm_pool **list_for(pm_heap *heap, size_t size) {
    return &heap->partial[(size - 1) / PM_ALIGNMENT];
}

static inline pm_block *chain_fresh_block(pm_pool *pool) {
    pm_block *block = (pm_block *)((char *)pool + pool->fresh_offset);
    pool->fresh_offset += pool->block_size;
    set_next(block, NULL);
    return block;
}

static inline void *pop_block(pm_pool **list, size_t size) {
    pm_pool *pool = *list;
    pm_block *block = pool->chain, *next = next_of(block);
    pool->used++;
    if (next == NULL) {
        if (pool->fresh_offset <= pool->last_offset)
            next = chain_fresh_block(pool);
        else
            *list = pool->next;
    }
    pool->chain = next;
    pm_watch_block(block, size);
    return block;
}

/* As in CPython, malloc gets the request when no arena can be had. */
static SLOW_PATH void *alloc_from_new_pool(pm_heap *heap, size_t size) {
    pm_pool *pool = oc_pm_take_pool(heap);
    if (pool == NULL)
        return malloc(size);
    uint32_t block_size = (uint32_t)(size + PM_ALIGNMENT - 1) / PM_ALIGNMENT * PM_ALIGNMENT;
    if (pool->block_size != block_size || heap->source.policy.rewind_pools) {
        pool->block_size = block_size;
        pool->fresh_offset = sizeof *pool;
        pool->last_offset = PM_POOL_SIZE - block_size;
        pool->chain = chain_fresh_block(pool);
    }
    pool->next = NULL;
    *list_for(heap, size) = pool;
    return pop_block(list_for(heap, size), size);
}

static inline void *alloc(void *ctx, size_t size) {
    if (!LIKELY(is_pooled_size(size)))
        return malloc(size != 0 ? size : 1);
    pm_pool **list = list_for(ctx, size);
    return LIKELY(*list != NULL) ? pop_block(list, size) : alloc_from_new_pool(ctx, size);
}

static void *zalloc(void *ctx, size_t size) {
    if (!is_pooled_size(size))
        return calloc(1, size != 0 ? size : 1);
    void *block = alloc(ctx, size);
    /* Knowing that the size is small, gcc would inline a slow `rep stos` for memset. */
    __asm__("" : "+r"(size));
    return block != NULL ? memset(block, 0, size) : NULL;
}

static SLOW_PATH void retire_pool(pm_heap *heap, pm_pool *pool) {
    pm_pool **list = list_for(heap, pool->block_size);
    if (*list == pool) {
        *list = pool->next;
    } else {
        pool->previous->next = pool->next;
        if (pool->next != NULL)
            pool->next->previous = pool->previous;
    }
    oc_pm_give_back_pool(heap, pool);
}

static inline void push_block(pm_heap *heap, pm_block *block) {
    pm_pool *pool = pm_pool_of(block);
    pm_block *chain = pool->chain;
    pm_unwatch_block(block);
    set_next(block, chain);
    pool->chain = block;
    uint32_t used = --pool->used;
    if (!LIKELY(chain != NULL)) {
        pm_pool **list = list_for(heap, pool->block_size);
        pool->next = *list;
        if (*list != NULL)
            (*list)->previous = pool;
        *list = pool;
    } else if (!LIKELY(used != 0)) {
        retire_pool(heap, pool);
    }
}

static SLOW_PATH void release_after_search(pm_heap *heap, void *block) {
    if (oc_pm_map_contains(&heap->map, block))
        push_block(heap, block);
    else
        free(block);
}

static inline void release(void *ctx, void *block) {
    pm_heap *heap = ctx;
    if (LIKELY(pm_map_surely_contains(&heap->map, block)))
        push_block(heap, block);
    else
        release_after_search(heap, block);
}

static SLOW_PATH void tick_and_release(pm_heap *heap, void *block) {
    heap->releases_until_tick = RELEASES_PER_TICK - 1;
    oc_pm_tick(heap);
    release(heap, block);
}

/* Steady use can stay inside one pool for ever, so the slow paths alone would miss deadlines. */
static void release_and_count(void *ctx, void *block) {
    pm_heap *heap = ctx;
    if (LIKELY(heap->releases_until_tick-- != 0))
        release(heap, block);
    else
        tick_and_release(heap, block);
}

size_t oc_pm_heap_block_size(const pm_heap *heap, const void *block) {
    bool pooled =
        pm_map_surely_contains(&heap->map, block) || oc_pm_map_contains(&heap->map, block);
    return pooled ? pm_pool_of(block)->block_size : 0;
}

char *oc_pm_heap_arena_of(const pm_heap *heap, const void *block, size_t *size) {
    if (oc_pm_heap_block_size(heap, block) == 0)
        return NULL;
    const pm_arena *arena = pm_pool_of(block)->arena;
    *size = (size_t)arena->pool_count * PM_POOL_SIZE;
    return arena->first_pool;
}

static void *resize(void *ctx, void *block, size_t size) {
    if (block == NULL)
        return alloc(ctx, size);
    size_t block_size = oc_pm_heap_block_size(ctx, block);
    if (block_size == 0)
        return realloc(block, size != 0 ? size : 1);
    if (size <= block_size && 4 * size > 3 * block_size) {
        pm_unwatch_block(block);
        pm_watch_block(block, size);
        return block;
    }
    void *moved = alloc(ctx, size);
    if (moved == NULL)
        return NULL;
    pm_unpoison(block, block_size);
    memcpy(moved, block, size < block_size ? size : block_size);
    push_block(ctx, block);
    return moved;
}

oc_allocator oc_pm_heap_allocator(pm_heap *heap) {
    const pm_policy *policy = &heap->source.policy;
    bool has_deadlines = policy->keep_ms != PM_UNLIMITED || policy->purge_pools_ms != PM_UNLIMITED;
    return (oc_allocator){.name = "pymalloc",
                          .ctx = heap,
                          .alloc = alloc,
                          .zalloc = zalloc,
                          .resize = resize,
                          .release = has_deadlines ? release_and_count : release};
}
