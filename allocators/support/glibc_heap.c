/* mallinfo2 gives the totals, but not which free bytes a trim could return or which are resident.
 * For that we follow the size words that chain the main heap's chunks, and believe the walk only
 * if it arrives at mallinfo2's total. */
#include "glibc_heap.h"

#include "pages.h"
#include "proof.h"

#include <malloc.h>
#include <stdint.h>
#include <unistd.h>

typedef struct chunk {
    size_t previous_size;
    size_t size_and_flags;
} chunk;

enum { PREVIOUS_IN_USE = 1, FLAG_BITS = 7, FREE_CHUNK_HEAD = 6 * sizeof(size_t) };

size_t oc_glibc_bytes_in_use(void) {
    struct mallinfo2 totals = mallinfo2();
    return totals.uordblks + totals.hblkhd;
}

static void count_free_chunk(uintptr_t start, size_t size, oc_backend_usage *usage) {
    size_t page = oc_pages_size();
    uintptr_t first = (start + FREE_CHUNK_HEAD + page - 1) / page * page;
    uintptr_t end = (start + size) / page * page;
    size_t whole_pages = end > first ? end - first : 0;
    usage->pinned += size - whole_pages;
    usage->awaiting_purge += oc_pages_resident_bytes((const void *)first, whole_pages);
}

static bool walk_main_heap(const struct mallinfo2 *totals, oc_backend_usage *usage) {
    const uintptr_t end = (uintptr_t)sbrk(0);
    uintptr_t at = end - totals->arena;
    if (totals->arena > end || oc_pages_resident_bytes((const void *)at, totals->arena) == SIZE_MAX)
        return false;
    at = (at + sizeof(chunk) - 1) / sizeof(chunk) * sizeof(chunk);

    size_t free_bytes = 0;
    while (end - at >= sizeof(chunk)) {
        size_t size = ((const chunk *)at)->size_and_flags & ~(size_t)FLAG_BITS;
        if (size < sizeof(chunk) || size > end - at)
            return false;
        bool is_top = end - (at + size) < sizeof(chunk);
        if (is_top || !(((const chunk *)(at + size))->size_and_flags & PREVIOUS_IN_USE)) {
            count_free_chunk(at, size, usage);
            free_bytes += size;
        } else {
            usage->allocated += size - sizeof(size_t);
            usage->metadata += sizeof(size_t);
        }
        at += size;
    }
    return free_bytes == totals->fordblks;
}

bool oc_glibc_heap_usage(oc_backend_usage *usage) {
    if (!oc_backend_malloc_is_glibc())
        return false;
    /* Chunks in fast bins look taken. Any mallopt merges them, and this one does nothing else. */
    mallopt(M_KEEP, 0);
    struct mallinfo2 totals = mallinfo2();
    *usage = (oc_backend_usage){.allocated = totals.hblkhd};
    if (!walk_main_heap(&totals, usage))
        *usage = (oc_backend_usage){.allocated = totals.uordblks + totals.hblkhd,
                                    .pinned = totals.fordblks - totals.keepcost,
                                    .awaiting_purge = totals.keepcost,
                                    .awaiting_purge_is_ceiling = true,
                                    .metadata = SIZE_MAX};
    return true;
}
