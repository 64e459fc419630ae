/* The fixed-size parts of a trace file: its header, and the one before each chunk. */
#pragma once

#include "trace_format.h"

enum {
    TRACE_HEADER_BYTES = 40,
    TRACE_CHUNK_HEADER_BYTES = 40,
    TRACE_MAX_CHUNK_BYTES = 1 << 20,
    TRACE_MAX_INHERITED_CHUNKS = (1 << 24) - 1,
    /* Above what zstd can make of a full chunk. */
    TRACE_MAX_PACKED_BYTES = TRACE_MAX_CHUNK_BYTES + (1 << 13),
};

/* Says enough for a replay to size its tables and find the peak without decompressing. */
typedef struct trace_chunk {
    uint32_t sequence;
    uint32_t packed_bytes;
    uint32_t bytes;
    /* Events of the kinds up to TRACE_COLLECT. */
    uint32_t operations;
    /* Slots used from the start of the trace to the end of this chunk. */
    uint32_t slots;
    /* After so many of this chunk's operations, the live bytes first reach their most in it. */
    uint32_t peak_operation;
    uint64_t peak_bytes;
    uint32_t packed_crc;
} trace_chunk;

/* The CRC-32 of zlib and PNG. */
uint32_t trace_crc32(const uint8_t *data, size_t count);

void trace_header_pack(const trace_header *header, uint8_t *bytes);
/* Whether a file that starts with these bytes is a trace of any version. */
bool trace_has_magic(const uint8_t *bytes, size_t count);
/* `count` is how many bytes the file had, up to TRACE_HEADER_BYTES. */
bool trace_header_unpack(const uint8_t *bytes, size_t count, trace_header *header,
                         trace_error *error);

void trace_chunk_pack(const trace_chunk *chunk, uint8_t *bytes);
/* False if the checksum is wrong or a size is impossible. */
bool trace_chunk_unpack(const uint8_t *bytes, trace_chunk *chunk);
