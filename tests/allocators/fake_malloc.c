/* Libraries to preload: a malloc with a heap of its own that never frees, the same WITHOUT_CALLOC,
 * and one that only has malloc FORWARD_TO_GLIBC. */
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#ifdef FORWARD_TO_GLIBC

void *__libc_malloc(size_t size);

void *malloc(size_t size) {
    return __libc_malloc(size);
}

#else

enum { HEADER = 16, CAPACITY = 256 << 20 };

static _Alignas(16) char heap[CAPACITY];
static atomic_size_t used;

void *malloc(size_t size) {
    if (size > CAPACITY)
        return NULL;
    size_t span = HEADER + (size + 15) / 16 * 16;
    size_t start = atomic_fetch_add(&used, span);
    if (start + span > CAPACITY)
        return NULL;
    memcpy(heap + start, &size, sizeof size);
    return heap + start + HEADER;
}

void free(void *block) {
    (void)block;
}

#ifndef WITHOUT_CALLOC
void *calloc(size_t count, size_t size) {
    return malloc(count * size);
}
#endif

void *realloc(void *block, size_t size) {
    void *moved = malloc(size);
    if (moved != NULL && block != NULL) {
        size_t old_size;
        memcpy(&old_size, (char *)block - HEADER, sizeof old_size);
        memcpy(moved, block, size < old_size ? size : old_size);
    }
    return moved;
}

#endif
