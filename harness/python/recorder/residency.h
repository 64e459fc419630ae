/* Asks the kernel how much the program has used of its large blocks and of its own anonymous
 * mappings, since both are often far larger than what is written to them. */
#pragma once

#include "emitter.h"

enum { RESIDENCY_ENTRIES = 1024 };

#pragma GCC visibility push(hidden)

/* The large blocks that are watched, by a hash of their address. */
extern const void *residency_blocks[RESIDENCY_ENTRIES];

/* These need the emitter's lock. */

/* After the record of a large block's allocation. */
void residency_watch(const void *block, size_t bytes);
/* Before a watched block is freed. The RSS is at its highest then, so the others are measured too.
 */
void residency_forget(const void *block);
/* Before a watched block is resized. Gives how much of it is known to be resident. */
size_t residency_before_resize(const void *block, size_t bytes);
/* After the record of a resize that leaves a large block. */
void residency_after_resize(const void *block, size_t bytes, size_t resident_bytes);
/* For emitter.on_status. */
void residency_measure(trace_status *status, bool last);

/* These do not, since an allocator may map memory while it holds a lock of its own. */

/* As interpose_observer's `remapped`. */
void residency_remap(void *old_start, size_t old_bytes, void *start, size_t bytes,
                     const void *caller);
/* Around a fork. */
void residency_lock_mappings(void);
void residency_unlock_mappings(void);

#pragma GCC visibility pop

static inline size_t residency_entry(const void *block) {
    return ((uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> 32) % RESIDENCY_ENTRIES;
}

static inline bool residency_is_watched(const void *block) {
    return block != NULL && residency_blocks[residency_entry(block)] == block;
}
