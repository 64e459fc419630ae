/* glibc's malloc with one flaw planted in every PERIOD-th call. Build it with -DFLAW=<function>
 * and -DPERIOD=<calls>. Counting down costs the same whatever the flaw, so two builds differ by
 * the flaw alone. For one thread only. */
#include <dlfcn.h>
#include <malloc.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

/* Each flaw returns the bytes to add to the block. */
size_t flaw_none(void) {
    return 0;
}

size_t flaw_instructions(void) {
    for (volatile int i = 0; i < 100; i++)
        continue;
    return 0;
}

size_t flaw_rss(void) {
    return 512;
}

/* Gives a page back and touches it again, as an allocator that purges too eagerly does. The time
 * goes to the kernel, where no instruction is counted. */
size_t flaw_time(void) {
    enum { LARGEST_PAGE = 64 << 10 };
    static _Alignas(LARGEST_PAGE) volatile char page[LARGEST_PAGE];
    madvise((void *)page, sizeof page, MADV_DONTNEED);
    page[0] = 1;
    return 0;
}

size_t flaw_crash(void) {
    return (size_t)raise(SIGSEGV);
}

/* Takes memory as the process starts, from which later blocks are served with no growth. */
size_t flaw_startup(void) {
    return 0;
}

static long calls_left = PERIOD;
static size_t (*volatile const flaw)(void) = FLAW;

__attribute__((constructor)) static void start(void) {
    enum { HOARD_BYTES = 32 << 20 };
    if (flaw != flaw_startup)
        return;
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 2 * HOARD_BYTES);
    volatile char *hoard = __libc_malloc(HOARD_BYTES);
    for (size_t i = 0; i < HOARD_BYTES; i += 1024)
        hoard[i] = 1;
    __libc_free((void *)hoard);
}

/* Like most allocators, the one that hoards cannot be asked to give back. */
int malloc_trim(size_t pad) {
    int (*glibcs)(size_t) = dlsym(RTLD_NEXT, "malloc_trim");
    return flaw != flaw_startup && glibcs(pad);
}

void *malloc(size_t size) {
    if (--calls_left > 0)
        return __libc_malloc(size);
    calls_left = PERIOD;
    return __libc_malloc(size + flaw());
}

void *calloc(size_t count, size_t size) {
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    return __libc_realloc(block, size);
}

void free(void *block) {
    __libc_free(block);
}
