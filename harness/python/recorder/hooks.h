/* The recorder's parts. Each installs its hooks for good: another tool may have wrapped them by
 * the time that the recording stops. */
#pragma once

#include "interpreter.h"

#include "emitter.h"
#include "interpose.h"

#pragma GCC visibility push(hidden)

/* The three allocator domains, and through `observer` malloc and its relatives. */
void block_hooks_install(interpose_observer *observer);

/* Forks, other programs, and the ways out that skip Python's shutdown. */
void process_hooks_install(interpose_observer *observer);

/* The object tracer, which says what each block is and shows the object freelists at work. */
void object_hooks_install(void);
/* With the lock held, before the record: CPython resized this block, and is about to announce its
 * object anew. */
void object_hooks_note_resize(const void *old_block, const void *new_block);

#if CPYTHON_HAS_REF_TRACER
int object_hooks_trace(PyObject *object, PyRefTracerEvent event, void *data);
/* With the lock held. */
unsigned object_hooks_type_entry(PyTypeObject *type);
/* With the lock held: counts the lookups of this type's objects from now on. */
void lookup_hooks_watch(PyTypeObject *type);
#endif
/* Set while a key is hashed or compared. What that does to its parts is no lookup. */
extern RECORDER_THREAD_LOCAL bool inside_lookup;

/* The hash, comparison and set slots, for their values. */
void value_hooks_install(void);

#pragma GCC visibility pop

/* Whether another tool has taken the interpreter's one object tracer. */
static inline bool object_hooks_are_lost(void) {
#if CPYTHON_HAS_REF_TRACER
    return cpython_ref_tracer() != object_hooks_trace;
#else
    return false;
#endif
}
