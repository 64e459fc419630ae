/* Preloaded into a runner that takes turns: its clocks stand still while it waits. Allocators purge
 * by the clock, and would otherwise do in every turn what they really do once in many. */
#include "turn_protocol.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define BILLION 1000000000

static int (*real_clock)(clockid_t, struct timespec *);
static const turn_clock *shared;
static int64_t coarse_step_ns;

/* The code of malloc's library, and of the arena policy. */
static struct code_range { uintptr_t inside, start, end; } allocators[2];
static bool for_allocators_only;

static int find_code(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct code_range *range = data;
    /* In the executable, an allocator cannot be told from the program. */
    for (int i = 0; *object->dlpi_name != '\0' && i < object->dlpi_phnum; i++) {
        uintptr_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        uintptr_t end = start + object->dlpi_phdr[i].p_memsz;
        if (object->dlpi_phdr[i].p_type == PT_LOAD && range->inside >= start && range->inside < end)
            *range = (struct code_range){range->inside, start, end};
    }
    return 0;
}

static bool is_in_allocator(const void *code) {
    for (size_t i = 0; i < sizeof allocators / sizeof *allocators; i++)
        if ((uintptr_t)code >= allocators[i].start && (uintptr_t)code < allocators[i].end)
            return true;
    return false;
}

static void find_allocators(void) {
    allocators[0].inside = (uintptr_t)dlsym(RTLD_NEXT, "malloc");
    allocators[1].inside = (uintptr_t)dlsym(RTLD_NEXT, "objbench_arenas_served");
    dlerror();
    for (size_t i = 0; i < sizeof allocators / sizeof *allocators; i++)
        dl_iterate_phdr(find_code, &allocators[i]);
}

__attribute__((constructor)) static void attach(void) {
    const char *path = getenv(TURN_CLOCK_VARIABLE);
    int fd = path != NULL ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    void *page = mmap(NULL, sizeof *shared, PROT_READ, MAP_SHARED, fd, 0);
    for_allocators_only = getenv(TURN_CLOCK_ALLOCATORS_VARIABLE) != NULL;
    if (for_allocators_only && page == MAP_FAILED)
        return;
    if (for_allocators_only)
        find_allocators();
    if (page == MAP_FAILED) {
        perror("cannot share a clock with objbench; try --timing plain");
        _exit(3);
    }
    close(fd);
    struct timespec step;
    clock_getres(CLOCK_MONOTONIC_COARSE, &step);
    coarse_step_ns = step.tv_nsec;
    real_clock = (int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime");
    shared = page;
}

/* A coarse clock less the waits would step back and forth, so it is made from the fine one. */
static clockid_t fine_clock_of(clockid_t clock) {
    return clock == CLOCK_MONOTONIC_COARSE  ? CLOCK_MONOTONIC
           : clock == CLOCK_REALTIME_COARSE ? CLOCK_REALTIME
                                            : clock;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now) {
    /* An allocator may start before this library does. */
    if (shared == NULL)
        return (int)syscall(SYS_clock_gettime, clock, now);
    if (for_allocators_only && !is_in_allocator(__builtin_return_address(0)))
        return real_clock(clock, now);
    clockid_t fine = fine_clock_of(clock);
    if (fine != CLOCK_MONOTONIC && fine != CLOCK_REALTIME && fine != CLOCK_MONOTONIC_RAW &&
        fine != CLOCK_BOOTTIME)
        return real_clock(clock, now);
    /* The process may be stopped between any two of these reads. */
    int64_t waited_ns;
    do {
        waited_ns = shared->waited_ns;
        real_clock(fine, now);
    } while (waited_ns != shared->waited_ns);
    int64_t ns = now->tv_sec * BILLION + now->tv_nsec - waited_ns;
    if (fine != clock)
        ns -= ns % coarse_step_ns;
    *now = (struct timespec){.tv_sec = ns / BILLION, .tv_nsec = ns % BILLION};
    return 0;
}
