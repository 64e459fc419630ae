/* What the interpreter does without calling any hook: collections, the freelists of blocks that are
 * not objects, and filling in a new int. Each hook that holds the GIL looks for them first. */
#pragma once

#include "hooks.h"

typedef struct silent_state {
    PyInterpreterState *interpreter;
    Py_ssize_t collections[TRACE_GENERATIONS];
    bool collecting;
    /* The highest stack address at which the running collection's garbage has died. */
    uintptr_t shallowest_death;
#if CPYTHON_IS_MODELLED
    /* For each of ring_plain_lists: the real list, and its head when we last looked. */
    const cpython_freelist *lists[RING_PLAIN_LISTS];
    void *heads[RING_PLAIN_LISTS];
#endif
} silent_state;

#pragma GCC visibility push(hidden)
extern silent_state silent;

void silent_changes_start(void);
void silent_changes_emit(const void *freed);
#pragma GCC visibility pop

/* With the lock held. `freed` is the block that this hook is about to free, if any. */
static inline void silent_changes_poll(const void *freed) {
    if (emitter.fresh_int != NULL) {
        /* One digit and two take the same 32 bytes, and only now are the digits there to see. */
        if (cpython_int_digit_count((PyObject *)(uintptr_t)emitter.fresh_int->address) > 1)
            emitter.fresh_int->detail = TRACE_LIST_INT2;
        emitter.fresh_int = NULL;
    }
    /* A program that embeds Python is recorded while its interpreter is torn down. */
    if (cpython_is_finalizing() && !emitter.leaving)
        return;
    bool changed =
        object_hooks_are_lost() || cpython_is_collecting(silent.interpreter) != silent.collecting;
    for (int i = 0; i < TRACE_GENERATIONS; i++)
        changed |= cpython_collections(silent.interpreter, i) != silent.collections[i];
#if CPYTHON_IS_MODELLED
    for (int i = 0; i < RING_PLAIN_LISTS; i++)
        changed |= cpython_freelist_top(silent.lists[i]) != silent.heads[i];
#endif
    if (changed)
        silent_changes_emit(freed);
}
