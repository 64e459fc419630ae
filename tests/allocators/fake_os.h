/* Real memory behind counted calls, chosen alignment, planned failures and a hand-wound clock. */
#pragma once

#include "pymalloc/pymalloc.h"

typedef struct fake_os {
    pm_os calls;
    uint64_t now_ms;
    /* Arenas begin this many pages past a pool boundary. */
    size_t skew_pages;
    /* The mapping that fails, counting arenas and tables from 1; 0 for none. */
    size_t failing_request;

    size_t requests, maps, unmaps, mapped_bytes;
    size_t advice_calls[3], advised_bytes[3];
} fake_os;

typedef struct test_heap {
    fake_os os;
    pm_heap *heap;
    oc_allocator allocator;
} test_heap;

void fake_os_init(fake_os *os);

/* `settings` is "name=value:name=value". */
void test_heap_open(test_heap *self, const char *settings);
/* Fails the test if anything stays mapped. */
void test_heap_close(test_heap *self);

void *test_alloc(const test_heap *self, size_t size);
void test_release(const test_heap *self, void *block);

/* A new array of `count` blocks, which test_release_all frees with them. NULLs are skipped. */
void **test_alloc_many(const test_heap *self, size_t count, size_t size);
void test_release_all(const test_heap *self, void **blocks, size_t count);

/* Of 512-byte blocks. */
enum { BLOCKS_PER_POOL = 31, BLOCKS_PER_ARENA = 64 * BLOCKS_PER_POOL };
