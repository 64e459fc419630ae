/* Lets AddressSanitizer and LeakSanitizer see through the pools. Without them it is all no-ops.
 *
 * Every byte of a pool but its header and the requested bytes of live blocks is poisoned. Each live
 * block also has a token from malloc, of its size. Closing a heap abandons the tokens of the blocks
 * still live, so LeakSanitizer reports them with the stack that allocated the block. */
#pragma once

#include "heap.h"
#include "support/sanitizer.h"

#if BACKEND_ASAN

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <stdlib.h>

static inline void pm_poison(const void *start, size_t size) {
    __asan_poison_memory_region(start, size);
}

static inline void pm_unpoison(const void *start, size_t size) {
    __asan_unpoison_memory_region(start, size);
}

static inline size_t pm_pool_bytes(const pm_arena *arena) {
    return (size_t)arena->pool_count * PM_POOL_SIZE;
}

static inline size_t pm_token_bytes(const pm_arena *arena) {
    return pm_pool_bytes(arena) / PM_ALIGNMENT * sizeof(void *);
}

static inline void **pm_token_of(const void *block) {
    const pm_arena *arena = pm_pool_of(block)->arena;
    return &arena->tokens[((const char *)block - arena->first_pool) / PM_ALIGNMENT];
}

/* As roots, the pools keep alive the large blocks that their objects point to. */
static inline bool pm_watch_arena(pm_arena *arena) {
    arena->tokens = oc_pm_linux.map_table(NULL, pm_token_bytes(arena));
    if (arena->tokens == NULL)
        return false;
    __lsan_register_root_region(arena->tokens, pm_token_bytes(arena));
    __lsan_register_root_region(arena->first_pool, pm_pool_bytes(arena));
    pm_poison(arena->first_pool, pm_pool_bytes(arena));
    return true;
}

static inline void pm_unwatch_arena(pm_arena *arena) {
    pm_unpoison(arena->first_pool, pm_pool_bytes(arena));
    __lsan_unregister_root_region(arena->first_pool, pm_pool_bytes(arena));
    __lsan_unregister_root_region(arena->tokens, pm_token_bytes(arena));
    oc_pm_linux.unmap_table(NULL, arena->tokens, pm_token_bytes(arena));
}

static inline void pm_watch_block(void *block, size_t size) {
    pm_unpoison(block, size);
    *pm_token_of(block) = malloc(size);
}

static inline void pm_unwatch_block(void *block) {
    /* Reading a block that is already free reports the double free. */
    (void)*(volatile char *)block;
    free(*pm_token_of(block));
    *pm_token_of(block) = NULL;
    pm_poison(block, pm_pool_of(block)->block_size);
}

#else

static inline void pm_poison(const void *start, size_t size) {
    (void)start, (void)size;
}

static inline void pm_unpoison(const void *start, size_t size) {
    (void)start, (void)size;
}

static inline bool pm_watch_arena(pm_arena *arena) {
    (void)arena;
    return true;
}

static inline void pm_unwatch_arena(pm_arena *arena) {
    (void)arena;
}

static inline void pm_watch_block(void *block, size_t size) {
    (void)block, (void)size;
}

static inline void pm_unwatch_block(void *block) {
    (void)block;
}

#endif
