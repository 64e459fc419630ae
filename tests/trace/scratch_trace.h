/* Traces for tests, in a file that exists only in memory. */
#pragma once

#include "trace_frame.h"

typedef struct scratch_trace {
    int fd;
    char path[32];
    /* Of the format, for scratch_trace_set_events. It starts as the latest. */
    uint8_t version;
} scratch_trace;

scratch_trace scratch_trace_open(void);
/* Replaces the file's contents. */
void scratch_trace_set(const scratch_trace *file, const void *bytes, size_t count);
/* The same with one chunk of encoded events, under valid checksums. `claims` gives the chunk
 * header's counts. */
void scratch_trace_set_events(const scratch_trace *file, trace_chunk claims, const uint8_t *events,
                              size_t count);
