/* The timed half of a replay: runs decoded steps against a runtime and its allocator. Tuples, ints,
 * floats and sets are objcore's own; other freelists are modelled; other blocks are only touched.
 * Every slot holds the start of a block, so a block may be born one way and die another. */
#pragma once

#include "replay_values.h"

typedef enum {
    /* `bytes` is at least 1, and for STEP_ALLOC at most REPLAY_PAGE_BYTES. */
    STEP_ALLOC,
    STEP_ALLOC_PAGES,
    STEP_ALLOC_ZEROED,
    /* The step after this holds the old size, and is not run itself. With a `list` of 1, the block
     * fills its size class. */
    STEP_RESIZE,
    STEP_FREE,
    /* For large blocks, which are touched by later steps alone. */
    STEP_ALLOC_LARGE,
    STEP_ALLOC_LARGE_ZEROED,
    /* The step after this holds where to start, and is not run itself. */
    STEP_TOUCH,
    /* Straight to the process's malloc. `list` is a replay_native_call, plus any
     * alignment's power of two. The step after the first two holds where to start touching. */
    STEP_NATIVE_ALLOC,
    STEP_NATIVE_RESIZE,
    STEP_NATIVE_FREE,
    STEP_NEW_TUPLE,
    STEP_NEW_INT,
    STEP_NEW_FLOAT,
    STEP_NEW_OTHER,
    /* Makes an object of `list` out of a block that was not born as one. */
    STEP_ADOPT,
    /* `bytes` is how far into its block the object lies. */
    STEP_DECREF,
    STEP_POP,
    STEP_PUSH,
    STEP_CLEAR_LISTS,
    /* Takes the next of the batch's checks. */
    STEP_CHECK,
    /* Under freelists=by_size, for the objects that are not objcore's own. */
    STEP_TAKE_BY_SIZE,
    STEP_TAKE_BY_SIZE_ZEROED,
    STEP_GIVE_BY_SIZE,
} replay_step_kind;

typedef enum { NATIVE_MALLOC, NATIVE_CALLOC, NATIVE_ALIGNED } replay_native_call;

enum {
    REPLAY_PAGE_BYTES = 4096,
    /* So many steps past a batch's end are read, though not run. */
    REPLAY_LOOKAHEAD = 8,
};

typedef struct replay_step {
    uint8_t kind;
    uint8_t list;
    uint32_t slot;
    uint64_t bytes;
} replay_step;

typedef struct replay_list {
    void *top;
    uint32_t room, capacity;
    /* Kept in the counting build alone. For objcore's lists, only the last is. */
    uint64_t hits, misses;
    uint32_t longest;
} replay_list;

typedef struct replay_heap {
    oc_runtime *rt;
    /* By slot. NULL where vacant, and 1 past its start for a native block. */
    uint8_t **blocks;
    replay_list lists[TRACE_LISTS];
    /* For each list by size. Kept in the counting build alone. */
    uint32_t longest_by_size[OC_SIZE_LISTS];
    /* Of the byte that marks each block, read back as it dies. */
    uint64_t checksum;
    /* Optional. Told of each native block after it is made, and with 0 bytes before it goes. */
    void (*note_native)(void *block, size_t bytes);
} replay_heap;

typedef enum { STEPS_DONE, STEPS_OUT_OF_MEMORY, STEPS_MISMATCH } replay_steps_status;

replay_steps_status replay_heap_run(replay_heap *heap, const replay_step *steps, size_t count,
                                    const replay_values *values, const replay_check *checks);

/* Frees every block in the first `slots` slots, and empties every freelist. */
void replay_heap_clear(replay_heap *heap, size_t slots);

/* objcore's list, where it has one. */
oc_freelist_id replay_core_list(trace_list list);

static inline size_t replay_object_offset(trace_list list) {
    return list >= TRACE_LIST_INT && list <= TRACE_LIST_FLOAT ? 0 : sizeof(oc_gc_head);
}
