#include "system_malloc.h"

#include "proof.h"

#include <malloc.h>
#include <stdlib.h>

static void *alloc(void *ctx, size_t size) {
    (void)ctx;
    return malloc(size);
}

static void *zalloc(void *ctx, size_t size) {
    (void)ctx;
    return calloc(1, size);
}

/* realloc to nothing may free the block and return NULL, which would read as a failure. */
static void *resize(void *ctx, void *block, size_t size) {
    (void)ctx;
    return realloc(block, size != 0 ? size : 1);
}

static void release(void *ctx, void *block) {
    (void)ctx;
    free(block);
}

oc_allocator oc_system_malloc_table(const char *name) {
    return (oc_allocator){
        .name = name, .alloc = alloc, .zalloc = zalloc, .resize = resize, .release = release};
}

size_t oc_system_malloc_usable_size(const oc_allocator *allocator, void *block) {
    (void)allocator;
    return malloc_usable_size(block);
}

bool oc_system_malloc_can_purge(void) {
    return oc_backend_malloc_symbol("mallctl") != NULL ||
           oc_backend_malloc_symbol("mi_collect") != NULL ||
           (oc_backend_malloc_symbol("MallocExtension_MarkThreadIdle") != NULL &&
            oc_backend_malloc_symbol("MallocExtension_ReleaseFreeMemory") != NULL) ||
           oc_backend_malloc_symbol("malloc_trim") != NULL;
}

void oc_system_malloc_purge(const oc_allocator *allocator) {
    (void)allocator;
    int (*jemalloc_control)(const char *, void *, size_t *, void *, size_t) =
        oc_backend_malloc_symbol("mallctl");
    void (*mimalloc_collect)(bool) = oc_backend_malloc_symbol("mi_collect");
    void (*tcmalloc_idle)(void) = oc_backend_malloc_symbol("MallocExtension_MarkThreadIdle");
    void (*tcmalloc_release)(void) = oc_backend_malloc_symbol("MallocExtension_ReleaseFreeMemory");

    if (jemalloc_control != NULL) {
        jemalloc_control("thread.tcache.flush", NULL, NULL, NULL, 0);
        /* 4096 is MALLCTL_ARENAS_ALL. */
        jemalloc_control("arena.4096.purge", NULL, NULL, NULL, 0);
    } else if (mimalloc_collect != NULL) {
        mimalloc_collect(true);
    } else if (tcmalloc_idle != NULL && tcmalloc_release != NULL) {
        tcmalloc_idle();
        tcmalloc_release();
    } else {
        malloc_trim(0);
    }
}
