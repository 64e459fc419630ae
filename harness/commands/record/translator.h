/* Turns the recorder's raw records into a trace's events. */
#pragma once

#include "recording_ring.h"
#include "trace_writer.h"

typedef struct translator translator;

/* Borrows the writer. */
translator *translator_new(trace_writer *writer);

/* False once the writer takes no more. */
bool translator_feed(translator *self, const ring_record *records, size_t count);

/* Writes the final status and frees the translator. */
/* Frees it, and gives what the process last said of itself. */
trace_status translator_finish(translator *self);
