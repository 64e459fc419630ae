/* Raw blocks that workloads fill and check, so that their pages are really used. */
#pragma once

#include "objects.h"

typedef struct wl_block {
    /* NULL, with a size of 0, when there is none. */
    unsigned char *bytes;
    size_t size;
} wl_block;

/* Allocates the block or makes it larger, and fills the new part with `tag`, as a program fills its
 * buffers. A failure leaves the block as it was. */
static inline bool wl_block_grow(wl_env *env, wl_block *block, size_t size, size_t tag) {
    unsigned char *bytes =
        block->bytes != NULL ? wl_block_resize(env, block->bytes, size) : wl_block_new(env, size);
    if (bytes == NULL)
        return false;
    memset(bytes + block->size, (unsigned char)tag, size - block->size);
    wl_escape(bytes);
    *block = (wl_block){bytes, size};
    return true;
}

/* Frees the blocks that there are, and mixes their sizes and ends into `sum`. */
static inline uint64_t wl_blocks_drop(wl_env *env, wl_block *blocks, size_t count, uint64_t sum) {
    for (wl_block *block = blocks; block < blocks + count; block++) {
        if (block->bytes == NULL)
            continue;
        sum = wl_mix(sum, block->size << 16 | block->bytes[0] << 8 | block->bytes[block->size - 1]);
        wl_block_free(env, block->bytes);
        *block = (wl_block){0};
    }
    return sum;
}
