/* Decides which part of the system a stack frame's time belongs to. */
#pragma once

typedef enum {
    PART_ALLOCATOR,
    PART_CORE,
    PART_COLLECTOR,
    PART_KERNEL,
    PART_WORKLOAD,
    /* Nothing on the stack could be placed. */
    PART_UNKNOWN,
    PART_COUNT,
} profile_part;

const char *part_name(profile_part part);

/* One function on a sampled stack; it may have been inlined. What perf does not know is "". */
typedef struct stack_frame {
    const char *function;
    /* The path of the executable or shared object. */
    const char *object;
    const char *source;
} stack_frame;

/* The part of a frame whose caller is in `caller`. Shared helpers such as memset work for their
 * caller, and so does core code that the allocator or the collector calls. `malloc_library` is the
 * file name of the arm's malloc replacement, or NULL. */
profile_part frame_part(const stack_frame *frame, profile_part caller, const char *malloc_library);
