/* Gives the pages of empty pools back while their arena is still in use. CPython never does. */
#include "heap.h"
#include "poison.h"

#include <string.h>

/* One call for each run of neighbours. */
static void discard_pools(const pm_os *os, const pm_arena *arena, const pm_pool_set *pools) {
    if (memcmp(pools, &(pm_pool_set){0}, sizeof *pools) == 0)
        return;
    size_t run = 0;
    for (size_t i = 0; i <= arena->pool_count; i++) {
        if (i < arena->pool_count && pm_pool_set_has(pools, i)) {
            run++;
        } else if (run > 0) {
            os->advise(os->ctx, pm_pool_at(arena, i - run), run * PM_POOL_SIZE, PM_DISCARD);
            run = 0;
        }
    }
}

void oc_pm_purge_pools(pm_heap *heap, pm_arena *arena, uint64_t emptied_by_ms) {
    /* The stack is in order of age, so the pools to purge are its tail. */
    pm_pool **tail = &arena->empty;
    while (*tail != NULL && (*tail)->emptied_ms > emptied_by_ms)
        tail = &(*tail)->next;

    pm_pool_set purged = {0};
    if (arena->warm_ms <= emptied_by_ms) {
        purged = arena->warm;
        arena->warm = (pm_pool_set){0};
    }
    for (pm_pool *pool = *tail, *next; pool != NULL; pool = next) {
        size_t index = (size_t)((char *)pool - arena->first_pool) / PM_POOL_SIZE;
        next = pool->next;
        pm_poison(pool, sizeof *pool);
        pm_pool_set_add(&purged, index);
        pm_pool_set_add(&arena->blank, index);
    }
    *tail = NULL;
    discard_pools(heap->source.os, arena, &purged);
}

/* Any blank pool can be resident, since malloc and the kernel too reuse and merge pages. */
void oc_pm_heap_purge(pm_heap *heap) {
    for (pm_arena *arena = heap->usable; arena != NULL; arena = arena->next) {
        discard_pools(heap->source.os, arena, &arena->blank);
        oc_pm_purge_pools(heap, arena, UINT64_MAX);
    }
    oc_pm_source_purge(&heap->source);
}

void oc_pm_tick(pm_heap *heap) {
    oc_pm_source_expire(&heap->source);
    uint64_t limit_ms = heap->source.policy.purge_pools_ms;
    if (limit_ms == PM_UNLIMITED || limit_ms == 0)
        return;
    uint64_t now_ms = heap->source.os->now_ms(heap->source.os->ctx);
    if (now_ms < heap->next_sweep_ms || now_ms < limit_ms)
        return;
    heap->next_sweep_ms = now_ms + limit_ms / 4 + 1;
    for (pm_arena *arena = heap->usable; arena != NULL; arena = arena->next)
        oc_pm_purge_pools(heap, arena, now_ms - limit_ms);
}
