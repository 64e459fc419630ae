/* Every call that pymalloc makes to the system, as a table that a test can replace. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { PM_HUGE_PAGE_SIZE = 2 << 20 };

typedef enum {
    /* Give the pages back but keep the addresses. */
    PM_DISCARD,
    /* Fault the pages in now, in one call. */
    PM_PREFAULT,
    /* Fault the pages in now, as huge ones, and never make them huge again: the kernel would do
     * that after a fork too, by copying what parent and child still share. */
    PM_USE_HUGE_PAGES,
} pm_advice;

typedef struct pm_os {
    void *ctx;
    /* Page-aligned memory for arenas, or NULL. */
    void *(*map)(void *ctx, size_t size);
    void (*unmap)(void *ctx, void *start, size_t size);
    /* Affects only the pages that lie wholly inside the range. */
    void (*advise)(void *ctx, void *start, size_t size, pm_advice advice);
    /* Zeroed memory for the heap's own tables, or NULL. */
    void *(*map_table)(void *ctx, size_t size);
    void (*unmap_table)(void *ctx, void *start, size_t size);
    /* Never goes backwards. */
    uint64_t (*now_ms)(void *ctx);
} pm_os;

extern const pm_os oc_pm_linux;

/* NULL when this kernel follows the advice; otherwise why it does not. */
const char *oc_pm_linux_obstacle(pm_advice advice);
