/* CPython 3.14's small-object allocator. Given the same arenas and calls, it returns the same
 * addresses. Heaps share nothing, and each serves one thread at a time. */
#pragma once

#include "os.h"
#include "policy.h"

/* Larger requests, and empty ones, go to malloc. */
enum { PM_LARGEST_BLOCK = 512 };

typedef struct pm_heap pm_heap;

/* NULL when out of memory. `os` must outlive the heap. */
pm_heap *oc_pm_heap_open(const pm_policy *policy, const pm_os *os);

/* Frees the pools with whatever they hold. Blocks that went to malloc stay the caller's. */
void oc_pm_heap_close(pm_heap *heap);

/* The table's ctx is the heap. */
oc_allocator oc_pm_heap_allocator(pm_heap *heap);

/* The size of a block's class, or 0 if it is not in one of this heap's pools. */
size_t oc_pm_heap_block_size(const pm_heap *heap, const void *block);

/* Where the pools of a block's arena start, and their size. NULL if it is in no pool. */
char *oc_pm_heap_arena_of(const pm_heap *heap, const void *block, size_t *size);

/* Gives back the pages of every empty pool and arena. CPython has no such call. */
void oc_pm_heap_purge(pm_heap *heap);

/* Covers the pools, arenas and tables, but not the blocks that went to malloc. */
oc_backend_usage oc_pm_heap_usage(const pm_heap *heap);

/* Arenas in use, counting the empty one that CPython's rule spares. */
size_t oc_pm_heap_arena_count(const pm_heap *heap);
