/* Streams a trace's events. Memory follows the most blocks alive at once, and is outside malloc.
 * Whatever the file holds, an event names only live slots, known types, texts and sites, and lists
 * whose blocks are no larger than its own, and a native block stays one. A version 1 trace has site
 * 0 and thread 0 throughout. Values are checked apart, by trace_values_are_valid. */
#pragma once

#include "trace_chunks.h"

typedef struct trace_reader trace_reader;

/* With `resident`, all of the reader's memory is faulted in now. NULL on failure. */
trace_reader *trace_reader_open(const char *path, bool resident, trace_error *error);
void trace_reader_close(trace_reader *reader);
void trace_reader_rewind(trace_reader *reader);
const trace_outline *trace_reader_outline(const trace_reader *reader);

/* False if the trace is damaged. The last event is always TRACE_END; do not read past it. An
 * event's `data` lasts until the next call. */
bool trace_read(trace_reader *reader, trace_event *event, trace_error *error);

/* For a caller that finds a fault in the event just read. Gives false. */
bool trace_reader_fail(const trace_reader *reader, const char *fault, trace_error *error);
