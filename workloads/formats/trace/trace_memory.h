/* Zeroed memory outside every heap, so that reading a trace leaves the measured allocator alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>

/* NULL on failure. Resident memory is faulted in now, and so never shows as growth of the RSS. */
static inline void *trace_map(size_t bytes, bool resident) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (resident ? MAP_POPULATE : MAP_NORESERVE);
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static inline void trace_unmap(void *memory, size_t bytes) {
    if (memory != NULL)
        munmap(memory, bytes);
}
