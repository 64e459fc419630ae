/* The file that a recording goes to. An earlier trace of that name stays until the new one is
 * known to be good. Without one, the file has its name from the start, so that whatever becomes
 * of objbench, its whole chunks are there. */
#pragma once

#include "output_file.h"

typedef struct trace_file {
    staged_file *staged;
    bool replaces;
} trace_file;

/* A usage error if the place cannot be written to, or holds something other than a trace. */
bool trace_file_open(trace_file *self, const char *path, GError **error);
/* Call when there is something to write. */
void trace_file_begin(trace_file *self);
/* Both close it. */
bool trace_file_keep(trace_file *self, GError **error);
void trace_file_discard(trace_file *self);
