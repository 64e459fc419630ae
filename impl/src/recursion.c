/* Finds out how much stack the calling thread has left. */
#include "recursion.h"

#include <pthread.h>

enum {
    /* Whatever the stack's size, so that an unlimited one is not filled either. */
    MAX_DEPTH = 200000,
    /* On a stack that is not the thread's own, such as a coroutine's. */
    MAX_DEPTH_ON_UNKNOWN_STACK = 256,
    /* Left for the innermost call, a signal handler and unwinding with deallocations. */
    RESERVE_BYTES = 32 * 1024,
};

typedef struct stack_bounds {
    bool asked;
    uintptr_t low, high;
} stack_bounds;

/* Asked once, and only by a thread that goes deep: for the main thread, glibc reads /proc. */
static const stack_bounds *thread_stack(void) {
    static _Thread_local stack_bounds bounds;
    if (bounds.asked)
        return &bounds;
    bounds.asked = true;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return &bounds;
    void *low;
    size_t size;
    if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
        bounds.low = (uintptr_t)low;
        bounds.high = bounds.low + size;
    }
    pthread_attr_destroy(&attributes);
    return &bounds;
}

bool oc_stack_allows_depth(uint32_t depth) {
    const stack_bounds *stack = thread_stack();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (here < stack->low || here >= stack->high)
        return depth < MAX_DEPTH_ON_UNKNOWN_STACK;
    return depth < MAX_DEPTH && here - stack->low > RESERVE_BYTES;
}
