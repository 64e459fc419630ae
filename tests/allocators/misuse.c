/* Commits the named fault on a pooled block, for the sanitizers to find. */
#include "pymalloc/pymalloc.h"

#include <string.h>

static oc_allocator pools;

/* Out of line, so that no copy of the pointer stays in main's frame. */
static __attribute__((noinline)) void hold_large_block(void **holder) {
    *holder = pools.alloc(pools.ctx, 3000);
}

int main(int argc, char **argv) {
    const char *fault = argc > 1 ? argv[1] : "";
    pm_heap *heap = oc_pm_heap_open(&oc_pm_cpython_policy, &oc_pm_linux);
    pools = oc_pm_heap_allocator(heap);
    void *neighbour = pools.alloc(heap, 40);
    volatile char *block = pools.alloc(heap, 40);
    block[39] = 1;

    if (strcmp(fault, "overflow") == 0)
        block[40] = 1;
    if (strcmp(fault, "overflow-after-shrink") == 0)
        ((volatile char *)pools.resize(heap, (void *)block, 37))[38] = 1;
    if (strcmp(fault, "left-open") == 0) {
        hold_large_block((void **)block);
        return 0;
    }
    if (strcmp(fault, "leak") != 0)
        pools.release(heap, (void *)block);
    if (strcmp(fault, "use-after-free") == 0)
        block[0] = 1;
    if (strcmp(fault, "double-free") == 0)
        pools.release(heap, (void *)block);
    pools.release(heap, neighbour);
    oc_pm_heap_close(heap);
    return 0;
}
