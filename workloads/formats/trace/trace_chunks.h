/* Reads a trace file's chunks in order, checked and decompressed. Never calls malloc. */
#pragma once

#include "trace_frame.h"

/* What the chunk headers say of the whole trace. Decoding checks it. */
typedef struct trace_outline {
    trace_header header;
    uint64_t file_bytes;
    /* Complete ones. */
    uint32_t chunks;
    uint32_t slots;
    uint64_t operations;
    /* After so many operations, the live bytes first reach their most since any fork. */
    uint64_t peak_operation;
    uint64_t peak_bytes;
    /* Of the history that a forked process inherited. */
    uint64_t inherited_operations, inherited_peak_bytes;
    /* Whether part of a chunk follows the complete ones. */
    bool ragged;
} trace_outline;

typedef struct trace_chunks {
    int fd;
    trace_outline outline;
    uint64_t offset;
    uint32_t loaded;
    /* The chunk last loaded, and its events. */
    trace_chunk chunk;
    uint8_t *events;
    uint8_t *packed;
    struct ZSTD_DCtx_s *decompressor;
    size_t mapped_bytes;
} trace_chunks;

/* Checks every header. On failure there is nothing to close. */
bool trace_chunks_open(trace_chunks *chunks, const char *path, bool resident, trace_error *error);
void trace_chunks_close(trace_chunks *chunks);
void trace_chunks_rewind(trace_chunks *chunks);
/* Only while `loaded` is below the outline's count. */
bool trace_chunks_load_next(trace_chunks *chunks, trace_error *error);
