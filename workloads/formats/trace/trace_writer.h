/* Writes a trace to a descriptor, a chunk at a time, so that any prefix of whole chunks is valid.
 */
#pragma once

#include "trace_format.h"

typedef struct trace_writer trace_writer;

enum { TRACE_DEFAULT_LEVEL = 1, TRACE_MAX_LEVEL = 19, TRACE_MIN_SIZE_LIMIT = 64 * 1024 };

typedef struct trace_writer_options {
    /* zstd's, from 1 to TRACE_MAX_LEVEL. */
    int level;
    /* The file stays within this. Zero, or at least TRACE_MIN_SIZE_LIMIT. */
    uint64_t max_bytes;
} trace_writer_options;

typedef struct trace_written {
    uint64_t bytes;
    /* Without those that a forked process inherited. */
    uint64_t operations;
    trace_ending ending;
    /* An errno, when `ending` is TRACE_ENDED_WITH_FILE. */
    int failure;
} trace_written;

/* Borrows `fd`. NULL when out of memory. */
trace_writer *trace_writer_new(int fd, const trace_header *header,
                               const trace_writer_options *options);

/* Starts the trace of a process that forked from `parent`'s just now, with a copy of all that
 * `parent` holds, whose descriptor must be readable. NULL when out of memory or `parent` has
 * stopped. */
trace_writer *trace_writer_fork(trace_writer *parent, int fd);

/* Adds any event but TRACE_END. Sets `slot` for ALLOC and TAKE, and the number that a TYPE_NAME,
 * TEXT or SITE defines. False once the size limit is reached or a write has failed; later events
 * are then ignored. */
bool trace_write(trace_writer *writer, trace_event *event);

uint64_t trace_writer_block_bytes(const trace_writer *writer, uint32_t slot);
bool trace_writer_block_is_native(const trace_writer *writer, uint32_t slot);

/* Ends the trace and frees the writer. The size limit or a failed write overrides `ending`. */
trace_written trace_writer_finish(trace_writer *writer, trace_ending ending);
