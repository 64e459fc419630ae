/* The recorder's parts. Each installs its hooks for good: another tool may have wrapped them by
 * the time that the recording stops. */
#pragma once

#include "interpreter.h"

#include "emitter.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include <pycore_interp_structs.h>
#include <pycore_runtime.h>
#pragma GCC diagnostic pop

#pragma GCC visibility push(hidden)

/* The three allocator domains. */
void block_hooks_install(void);

/* The object tracer, which says what each block is and shows the object freelists at work. */
void object_hooks_install(void);
int object_hooks_trace(PyObject *object, PyRefTracerEvent event, void *data);
/* With the lock held: CPython resized this block, and is about to announce its object anew. */
void object_hooks_note_resize(const void *old_block, const void *new_block);

/* The hash, comparison and set slots. */
void value_hooks_install(void);

#pragma GCC visibility pop

/* The block that holds an object: the collector's header and the managed dict come before it. */
static inline const void *block_of(PyObject *object) {
    unsigned long flags = Py_TYPE(object)->tp_flags;
    return (char *)object - (flags & Py_TPFLAGS_HAVE_GC ? sizeof(PyGC_Head) : 0) -
           (flags & Py_TPFLAGS_PREHEADER ? 2 * sizeof(PyObject *) : 0);
}
