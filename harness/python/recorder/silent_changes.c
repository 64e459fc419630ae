/* Compares the main interpreter with how it was at the last event. */
#include "silent_changes.h"

silent_state silent;

#if CPYTHON_IS_MODELLED
/* The blocks on each plain list when we last looked, oldest first. */
static void *held[RING_PLAIN_LISTS][CPYTHON_LONGEST_PLAIN_FREELIST];
static Py_ssize_t held_count[RING_PLAIN_LISTS];

static void emit_list_changes(int index, const void *freed) {
    const cpython_freelist *list = silent.lists[index];
    void *pushed[CPYTHON_LONGEST_PLAIN_FREELIST];
    Py_ssize_t pushes = 0, kept = cpython_freelist_length(list);
    for (void *block = cpython_freelist_top(list); kept > 0;
         block = cpython_freelist_beneath(block), kept--) {
        if (kept <= held_count[index] && held[index][kept - 1] == block)
            break;
        pushed[pushes++] = block;
    }
    while (held_count[index] > 0 && held_count[index] > kept) {
        void *block = held[index][--held_count[index]];
        /* A block that goes from the list straight to the allocator is the collector's doing. */
        if (block != freed)
            emit(RECORD_POP, block, ring_plain_lists[index], 0);
    }
    while (pushes > 0) {
        void *block = held[index][held_count[index]++] = pushed[--pushes];
        emit(RECORD_PUSH, block, ring_plain_lists[index], 0);
    }
    silent.heads[index] = cpython_freelist_top(list);
}
#endif

/* The collector counts a collection before it calls gc.callbacks, and is still running then. */
static void emit_collections(void) {
    bool ended = false;
    for (int i = 0; i < TRACE_GENERATIONS; i++) {
        Py_ssize_t collections = cpython_collections(silent.interpreter, i);
        if (collections != silent.collections[i]) {
            emit(RECORD_COLLECT, NULL, (unsigned)i, 0);
            ended = true;
        }
        silent.collections[i] = collections;
    }
    bool collecting = cpython_is_collecting(silent.interpreter);
    if (collecting && !silent.collecting && !ended) {
        silent.shallowest_death = 0;
        emit(RECORD_COLLECTING, NULL, 0, (size_t)cpython_gc_threshold(silent.interpreter));
    }
    silent.collecting = collecting;
    if (ended && emitter.leaving)
        emitter_stop(TRACE_ENDED_NORMALLY);
}

void silent_changes_emit(const void *freed) {
    if (object_hooks_are_lost()) {
        emitter_stop(TRACE_ENDED_WITHOUT_TRACER);
        return;
    }
    /* A subinterpreter's GIL does not hold the main interpreter still. */
    PyThreadState *thread = PyThreadState_GetUnchecked();
    if (thread == NULL || thread->interp != silent.interpreter)
        return;
    emit_collections();
#if CPYTHON_IS_MODELLED
    for (int i = 0; i < RING_PLAIN_LISTS; i++)
        if (cpython_freelist_top(silent.lists[i]) != silent.heads[i])
            emit_list_changes(i, freed);
#else
    (void)freed;
#endif
}

void silent_changes_start(void) {
    silent.interpreter = PyInterpreterState_Main();
#if CPYTHON_IS_MODELLED
    for (int i = 0; i < RING_PLAIN_LISTS; i++)
        silent.lists[i] = cpython_freelist_named(trace_lists[ring_plain_lists[i]].name);
#endif
    for (int i = 0; i < TRACE_GENERATIONS; i++)
        silent.collections[i] = cpython_collections(silent.interpreter, i);
}
