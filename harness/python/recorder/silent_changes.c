/* Compares the main interpreter with how it was at the last event. */
#include "silent_changes.h"

silent_state silent;

#if CPYTHON_IS_MODELLED
/* The blocks on each plain list when we last looked, oldest first. */
static void *held[RING_PLAIN_LISTS][Py_dictkeys_MAXFREELIST];
static Py_ssize_t held_count[RING_PLAIN_LISTS];
_Static_assert(Py_unicode_writers_MAXFREELIST <= Py_dictkeys_MAXFREELIST, "held is too small");

static void emit_list_changes(int index, const void *freed) {
    const struct _Py_freelist *list = silent.lists[index];
    void *pushed[Py_dictkeys_MAXFREELIST];
    Py_ssize_t pushes = 0, kept = list->size;
    for (void *block = list->freelist; kept > 0; block = *(void **)block, kept--) {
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
    silent.heads[index] = list->freelist;
}
#endif

void silent_changes_emit(const void *freed) {
    if (object_hooks_are_lost()) {
        emitter_stop(TRACE_ENDED_WITHOUT_TRACER);
        return;
    }
    /* A subinterpreter's GIL does not hold the main interpreter still. */
    PyThreadState *thread = PyThreadState_GetUnchecked();
    if (thread == NULL || thread->interp != silent.interpreter)
        return;
    for (int i = 0; i < TRACE_GENERATIONS; i++) {
        Py_ssize_t collections = cpython_collections(silent.interpreter, i);
        if (collections != silent.collections[i])
            emit(RECORD_COLLECT, NULL, (unsigned)i, 0);
        silent.collections[i] = collections;
    }
#if CPYTHON_IS_MODELLED
    for (int i = 0; i < RING_PLAIN_LISTS; i++)
        if (silent.lists[i]->freelist != silent.heads[i])
            emit_list_changes(i, freed);
#else
    (void)freed;
#endif
}

void silent_changes_start(void) {
    silent.interpreter = PyInterpreterState_Main();
#if CPYTHON_IS_MODELLED
    silent.lists[0] = &cpython_freelists()->dictkeys;
    silent.lists[1] = &cpython_freelists()->unicode_writers;
#endif
    for (int i = 0; i < TRACE_GENERATIONS; i++)
        silent.collections[i] = cpython_collections(silent.interpreter, i);
}
