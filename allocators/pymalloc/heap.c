/* Opens and closes a heap, and accounts for its resident memory. */
#include "heap.h"

#include "support/pages.h"

pm_heap *oc_pm_heap_open(const pm_policy *policy, const pm_os *os) {
    pm_heap *heap = os->map_table(os->ctx, sizeof *heap);
    if (heap != NULL) {
        heap->map = oc_pm_map_new(os);
        heap->source = oc_pm_source_new(policy, os);
    }
    return heap;
}

void oc_pm_heap_close(pm_heap *heap) {
    const pm_os *os = heap->source.os;
    for (pm_record_sheet *sheet = heap->sheets, *next; sheet != NULL; sheet = next) {
        for (size_t i = 0; i < sheet->count; i++)
            if (sheet->records[i].memory != NULL)
                oc_pm_retire_arena(heap, &sheet->records[i]);
        next = sheet->next;
        os->unmap_table(os->ctx, sheet, sizeof *sheet);
    }
    oc_pm_source_purge(&heap->source);
    oc_pm_map_close(&heap->map);
    os->unmap_table(os->ctx, heap, sizeof *heap);
}

size_t oc_pm_heap_arena_count(const pm_heap *heap) {
    return heap->arena_count;
}

static void count_arena(const pm_arena *arena, size_t arena_size, oc_backend_usage *usage) {
    size_t idle = oc_pages_resident_bytes(arena->memory, arena_size);
    for (size_t i = 0; i < arena->pool_count; i++) {
        const pm_pool *pool = pm_pool_at(arena, i);
        if (pm_pool_set_has(&arena->blank, i) || pool->used == 0)
            continue;
        size_t resident = oc_pages_resident_bytes(pool, PM_POOL_SIZE);
        size_t allocated = (size_t)pool->used * pool->block_size;
        size_t taken = allocated + sizeof *pool;
        usage->allocated += allocated;
        usage->metadata += sizeof *pool;
        usage->pinned += resident > taken ? resident - taken : 0;
        idle -= resident;
    }
    usage->awaiting_purge += idle;
}

oc_backend_usage oc_pm_heap_usage(const pm_heap *heap) {
    oc_backend_usage usage = {
        .awaiting_purge = oc_pm_source_idle_bytes(&heap->source),
        .metadata =
            oc_pages_resident_bytes(heap, sizeof *heap) + oc_pm_map_resident_bytes(&heap->map),
    };
    for (const pm_record_sheet *sheet = heap->sheets; sheet != NULL; sheet = sheet->next) {
        usage.metadata += oc_pages_resident_bytes(sheet, sizeof *sheet);
        for (size_t i = 0; i < sheet->count; i++)
            if (sheet->records[i].memory != NULL)
                count_arena(&sheet->records[i], heap->source.policy.arena_size, &usage);
    }
    return usage;
}
