/* Gives each line of the recorder's table, as called from another, its site in the trace. */
#pragma once

#include "recording_ring.h"
#include "trace_writer.h"

typedef struct site_table site_table;

/* Borrows the writer, to which it adds texts and sites when they are first used. */
site_table *site_table_new(trace_writer *writer, bool hide_paths);
/* For the trace of a forked process. */
site_table *site_table_copy(const site_table *self, trace_writer *writer);
void site_table_free(site_table *self);

/* Takes a RECORD_LINE. `thread` is the one that the trace is on. */
void site_table_define(site_table *self, const ring_record *record, uint32_t thread);

/* `caller` counts only if `line` is in a library. Either may be 0. */
uint32_t site_table_find(site_table *self, unsigned line, unsigned caller, uint32_t thread);
