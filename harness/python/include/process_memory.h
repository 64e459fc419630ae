/* The interpreter's RSS, split into what a heap can explain and what it cannot. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zero if /proc cannot be read. */
typedef struct process_memory {
    uint64_t peak_bytes, resident_bytes;
    /* The pages of a mapped file stay `file_bytes` once written to. The kernel calls those
     * anonymous, and a large extension module has megabytes of them. */
    uint64_t anonymous_bytes, file_bytes;
} process_memory;

/* Allocates nothing and needs little stack, but is not for two threads at once. Finding the written
 * pages walks the whole address space, so without `exact` that is done only after much was mapped.
 */
process_memory process_memory_read(bool exact);
