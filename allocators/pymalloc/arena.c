/* Pools within arenas. As in CPython's allocate_from_new_pool and insert_to_freepool, pools come
 * from the fullest arena, which gives the emptier ones a chance to drain. */
#include "heap.h"
#include "poison.h"

static pm_arena *new_record(pm_heap *heap) {
    pm_arena *record = heap->spare_records;
    if (record != NULL) {
        heap->spare_records = record->next;
        return record;
    }
    if (heap->sheets == NULL || heap->sheets->count == PM_RECORDS_PER_SHEET) {
        const pm_os *os = heap->source.os;
        pm_record_sheet *sheet = os->map_table(os->ctx, sizeof *sheet);
        if (sheet == NULL)
            return NULL;
        sheet->next = heap->sheets;
        heap->sheets = sheet;
    }
    return &heap->sheets->records[heap->sheets->count++];
}

static void spare_record(pm_heap *heap, pm_arena *record) {
    record->memory = NULL;
    record->next = heap->spare_records;
    heap->spare_records = record;
}

/* Memory that is not aligned to a pool loses one. */
static bool lay_out_arena(pm_heap *heap, pm_arena *arena, char *memory) {
    size_t skipped = -(uintptr_t)memory % PM_POOL_SIZE;
    uint32_t count = (uint32_t)((heap->source.policy.arena_size - skipped) / PM_POOL_SIZE);
    *arena = (pm_arena){
        .memory = memory, .first_pool = memory + skipped, .pool_count = count, .free_pools = count};
    for (size_t i = 0; i < count; i++)
        pm_pool_set_add(&arena->blank, i);
    if (heap->source.latest_is_warm)
        arena->warm = arena->blank;
    if (!oc_pm_map_add(&heap->map, arena->first_pool, count))
        return false;
    if (pm_watch_arena(arena))
        return true;
    oc_pm_map_remove(&heap->map, arena->first_pool, count);
    return false;
}

static pm_arena *new_arena(pm_heap *heap) {
    pm_arena *arena = new_record(heap);
    if (arena == NULL)
        return NULL;
    char *memory = oc_pm_source_take(&heap->source);
    if (memory != NULL && lay_out_arena(heap, arena, memory)) {
        heap->arena_count++;
        return arena;
    }
    if (memory != NULL)
        oc_pm_source_give_back(&heap->source, memory);
    spare_record(heap, arena);
    return NULL;
}

void oc_pm_retire_arena(pm_heap *heap, pm_arena *arena) {
    pm_unwatch_arena(arena);
    oc_pm_map_remove(&heap->map, arena->first_pool, arena->pool_count);
    oc_pm_source_give_back(&heap->source, arena->memory);
    spare_record(heap, arena);
    heap->arena_count--;
}

static void unlink_usable(pm_heap *heap, pm_arena *arena) {
    pm_arena *previous = arena->previous;
    if (heap->last_with[arena->free_pools] == arena) {
        bool has_peer = previous != NULL && previous->free_pools == arena->free_pools;
        heap->last_with[arena->free_pools] = has_peer ? previous : NULL;
    }
    *(previous != NULL ? &previous->next : &heap->usable) = arena->next;
    if (arena->next != NULL)
        arena->next->previous = previous;
}

/* `previous` is the last arena with fewer free pools, or NULL if there is none. */
static void link_usable(pm_heap *heap, pm_arena *arena, pm_arena *previous) {
    pm_arena **link = previous != NULL ? &previous->next : &heap->usable;
    arena->previous = previous;
    arena->next = *link;
    if (arena->next != NULL)
        arena->next->previous = arena;
    *link = arena;
    if (heap->last_with[arena->free_pools] == NULL)
        heap->last_with[arena->free_pools] = arena;
}

/* 0 unless pools are purged on a timer. */
static uint64_t pool_clock_ms(const pm_arena_source *source) {
    return source->policy.purge_pools_ms != PM_UNLIMITED ? source->os->now_ms(source->os->ctx) : 0;
}

/* One call for a run of pages costs much less than a fault for each. */
static void prefault_pools(const pm_arena_source *source, pm_arena *arena, size_t first) {
    size_t count = 0, most = source->prefault_step / PM_POOL_SIZE;
    for (; count < most && first + count < arena->pool_count; count++) {
        if (!pm_pool_set_has(&arena->blank, first + count))
            break;
        pm_pool_set_add(&arena->warm, first + count);
    }
    if (count > 0)
        source->os->advise(source->os->ctx, pm_pool_at(arena, first), count * PM_POOL_SIZE,
                           PM_PREFAULT);
}

static pm_pool *take_blank_pool(const pm_arena_source *source, pm_arena *arena) {
    const uint64_t *word = arena->blank.words;
    while (*word == 0)
        word++;
    size_t index = (size_t)(word - arena->blank.words) * 64 + (size_t)__builtin_ctzll(*word);
    if (!pm_pool_set_has(&arena->warm, index))
        prefault_pools(source, arena, index);
    pm_pool_set_remove(&arena->blank, index);
    pm_pool_set_remove(&arena->warm, index);
    arena->warm_ms = pool_clock_ms(source);
    pm_pool *pool = pm_pool_at(arena, index);
    pm_unpoison(pool, sizeof *pool);
    *pool = (pm_pool){.arena = arena};
    return pool;
}

pm_pool *oc_pm_take_pool(pm_heap *heap) {
    pm_arena *arena = heap->usable;
    if (arena != NULL)
        unlink_usable(heap, arena);
    else
        arena = new_arena(heap);
    if (arena == NULL)
        return NULL;
    if (--arena->free_pools > 0)
        link_usable(heap, arena, NULL);

    pm_pool *pool = arena->empty;
    if (pool == NULL)
        return take_blank_pool(&heap->source, arena);
    arena->empty = pool->next;
    return pool;
}

void oc_pm_give_back_pool(pm_heap *heap, pm_pool *pool) {
    const pm_arena_source *source = &heap->source;
    pm_arena *arena = pool->arena;
    pool->emptied_ms = pool_clock_ms(source);
    pool->next = arena->empty;
    arena->empty = pool;

    pm_arena *last_fuller = NULL;
    if (arena->free_pools > 0) {
        bool is_last = arena->next == NULL;
        pm_arena *last_peer = heap->last_with[arena->free_pools];
        last_fuller = last_peer != arena ? last_peer : arena->previous;
        unlink_usable(heap, arena);
        /* Sparing the last keeps a loop that fills and empties one arena from mapping each time. */
        if (arena->free_pools + 1 == arena->pool_count && !is_last) {
            oc_pm_retire_arena(heap, arena);
            return;
        }
    }
    arena->free_pools++;
    link_usable(heap, arena, last_fuller);
    if (source->policy.purge_pools_ms == 0)
        oc_pm_purge_pools(heap, arena, UINT64_MAX);
}
