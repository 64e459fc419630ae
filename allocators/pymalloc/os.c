#include "os.h"

#include "support/pages.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

static void *map(void *ctx, size_t size) {
    (void)ctx;
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start != MAP_FAILED ? start : NULL;
}

static void unmap(void *ctx, void *start, size_t size) {
    (void)ctx;
    munmap(start, size);
}

static void fault_in_huge(char *start, size_t size) {
    madvise(start, size, MADV_HUGEPAGE);
    for (size_t at = 0; at < size; at += PM_HUGE_PAGE_SIZE)
        *(volatile char *)(start + at) = 0;
    madvise(start, size, MADV_NOHUGEPAGE);
}

/* Rounds inwards, since a page can be larger than a pool and so hold live blocks too. */
static void advise(void *ctx, void *start, size_t size, pm_advice advice) {
    (void)ctx;
    size_t page = oc_pages_size();
    uintptr_t first = ((uintptr_t)start + page - 1) / page * page;
    uintptr_t end = ((uintptr_t)start + size) / page * page;
    if (first >= end)
        return;
    if (advice == PM_USE_HUGE_PAGES)
        fault_in_huge((char *)first, end - first);
    else
        madvise((void *)first, end - first,
                advice == PM_DISCARD ? MADV_DONTNEED : MADV_POPULATE_WRITE);
}

/* The coarse clock costs a few nanoseconds and is right to within a scheduler tick. */
static uint64_t now_ms(void *ctx) {
    (void)ctx;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

const pm_os oc_pm_linux = {.map = map,
                           .unmap = unmap,
                           .advise = advise,
                           .map_table = map,
                           .unmap_table = unmap,
                           .now_ms = now_ms};

static bool has_huge_pages(void) {
    char modes[64] = "";
    FILE *file = fopen("/sys/kernel/mm/transparent_hugepage/enabled", "re");
    if (file == NULL)
        return false;
    bool enabled = fgets(modes, sizeof modes, file) != NULL && strstr(modes, "[never]") == NULL;
    fclose(file);
    return enabled && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) != 1;
}

const char *oc_pm_linux_obstacle(pm_advice advice) {
    if (advice == PM_USE_HUGE_PAGES && !has_huge_pages())
        return "transparent huge pages are off; see /sys/kernel/mm/transparent_hugepage/enabled";
    /* An empty range is refused only when the advice is unknown. */
    if (advice == PM_PREFAULT && madvise(NULL, 0, MADV_POPULATE_WRITE) != 0)
        return "it needs Linux 5.14 or later";
    return NULL;
}
