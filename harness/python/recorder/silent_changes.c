/* Compares the main interpreter with how it was at the last event. */
#include "silent_changes.h"

silent_state silent;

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

void silent_changes_emit(const void *freed) {
    if (_PyRuntime.ref_tracer.tracer_func != object_hooks_trace) {
        emitter_stop(TRACE_ENDED_WITHOUT_TRACER);
        return;
    }
    /* A subinterpreter's GIL does not hold the main interpreter still. */
    PyThreadState *thread = PyThreadState_GetUnchecked();
    if (thread == NULL || thread->interp != silent.interpreter)
        return;
    for (int i = 0; i < TRACE_GENERATIONS; i++) {
        Py_ssize_t collections = silent.interpreter->gc.generation_stats[i].collections;
        if (collections != silent.collections[i])
            emit(RECORD_COLLECT, NULL, (unsigned)i, 0);
        silent.collections[i] = collections;
    }
    for (int i = 0; i < RING_PLAIN_LISTS; i++)
        if (silent.lists[i]->freelist != silent.heads[i])
            emit_list_changes(i, freed);
}

void silent_changes_start(void) {
    PyInterpreterState *interpreter = PyInterpreterState_Main();
    silent = (silent_state){
        .interpreter = interpreter,
        .lists = {&interpreter->object_state.freelists.dictkeys,
                  &interpreter->object_state.freelists.unicode_writers},
    };
    for (int i = 0; i < TRACE_GENERATIONS; i++)
        silent.collections[i] = interpreter->gc.generation_stats[i].collections;
}
