/* The allocator that a runtime gets when it is given none. */
#include <oc/runtime.h>

#include <stdlib.h>

static void *libc_alloc(void *ctx, size_t size) {
    (void)ctx;
    return malloc(size);
}

static void *libc_zalloc(void *ctx, size_t size) {
    (void)ctx;
    return calloc(1, size);
}

static void *libc_resize(void *ctx, void *block, size_t size) {
    (void)ctx;
    /* For a size of 0, realloc would free the block and still return NULL. */
    return realloc(block, size == 0 ? 1 : size);
}

static void libc_release(void *ctx, void *block) {
    (void)ctx;
    free(block);
}

const oc_allocator oc_libc_allocator = {
    .name = "libc",
    .alloc = libc_alloc,
    .zalloc = libc_zalloc,
    .resize = libc_resize,
    .release = libc_release,
};
