/* Turns the recorder's raw records into a trace's events. */
#pragma once

#include "recording_ring.h"
#include "trace_writer.h"

typedef struct translator translator;

/* Called at the point where the process forks a child that writes to `ring`. */
typedef void translator_on_fork(void *context, unsigned ring);

/* The blocks that a process has made at lines of Python: to load modules, and otherwise. */
typedef struct translator_work {
    uint64_t imported, own;
} translator_work;

/* Borrows the writer. Adds to `work`, as the translators of its forks do. */
translator *translator_new(trace_writer *writer, bool hide_paths, translator_work *work);
/* From within translator_on_fork: goes on for the child, whose writer trace_writer_fork made. */
translator *translator_fork(const translator *parent, trace_writer *writer);

/* False once the writer takes no more. */
bool translator_feed(translator *self, const ring_record *records, size_t count,
                     translator_on_fork *on_fork, void *context);

/* Writes the final status and frees the translator. */
void translator_finish(translator *self);
