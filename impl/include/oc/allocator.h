/* The table through which a runtime gets all of its memory. */
#pragma once

#include <oc/linkage.h>

#include <stddef.h>

OC_BEGIN_DECLS

/* Blocks are 16-byte aligned when at least that large. A call that returns NULL changed nothing.
 * As in CPython, release and resize are not told the old size: an int's block can be larger than
 * its digits suggest. */
typedef struct oc_allocator {
    const char *name;
    void *ctx;
    void *(*alloc)(void *ctx, size_t size);
    void *(*zalloc)(void *ctx, size_t size);
    /* A NULL block makes this alloc. */
    void *(*resize)(void *ctx, void *block, size_t size);
    /* A NULL block is ignored. */
    void (*release)(void *ctx, void *block);
} oc_allocator;

OC_END_DECLS
