/* A file that stops inside a chunk is cut short. Any other fault is damage. */
#include "trace_chunks.h"

#include "support/off_heap.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For a decompressor in memory of our own. */
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

static bool read_at(const trace_chunks *chunks, uint64_t offset, uint8_t *bytes, size_t count,
                    trace_error *error) {
    for (size_t done = 0; done < count;) {
        ssize_t step = pread(chunks->fd, bytes + done, count - done, (off_t)(offset + done));
        if (step <= 0)
            return trace_fail(error, "cannot read the trace: %s",
                              step == 0 ? "it shrank while it was read" : strerror(errno));
        done += (size_t)step;
    }
    return true;
}

static bool fail_chunk(trace_error *error, uint32_t sequence, uint64_t offset, const char *fault) {
    return trace_fail(error, "the trace is damaged: chunk %u, at byte %llu, %s", sequence,
                      (unsigned long long)offset, fault);
}

static bool read_chunk_header(const trace_chunks *chunks, uint64_t offset, uint32_t sequence,
                              trace_chunk *chunk, trace_error *error) {
    uint8_t bytes[TRACE_CHUNK_HEADER_BYTES];
    if (!read_at(chunks, offset, bytes, sizeof bytes, error))
        return false;
    if (!trace_chunk_unpack(bytes, chunk))
        return fail_chunk(error, sequence, offset, "has a header that fails its checksum");
    return chunk->sequence == sequence || fail_chunk(error, sequence, offset, "is out of order");
}

static bool read_outline(trace_chunks *chunks, trace_error *error) {
    trace_outline *outline = &chunks->outline;
    uint64_t offset = TRACE_HEADER_BYTES;
    while (outline->file_bytes - offset >= TRACE_CHUNK_HEADER_BYTES) {
        trace_chunk chunk;
        if (!read_chunk_header(chunks, offset, outline->chunks, &chunk, error))
            return false;
        if (chunk.slots < outline->slots || chunk.slots - outline->slots > chunk.operations)
            return fail_chunk(error, outline->chunks, offset, "miscounts its blocks");
        if (outline->file_bytes - offset - TRACE_CHUNK_HEADER_BYTES < chunk.packed_bytes)
            break;
        if (outline->chunks < outline->header.inherited_chunks) {
            outline->inherited_operations += chunk.operations;
            if (chunk.peak_bytes > outline->inherited_peak_bytes)
                outline->inherited_peak_bytes = chunk.peak_bytes;
        } else if (chunk.peak_bytes > outline->peak_bytes) {
            outline->peak_bytes = chunk.peak_bytes;
            outline->peak_operation = outline->operations + chunk.peak_operation;
        }
        outline->chunks++;
        outline->slots = chunk.slots;
        outline->operations += chunk.operations;
        offset += TRACE_CHUNK_HEADER_BYTES + chunk.packed_bytes;
    }
    outline->ragged = offset != outline->file_bytes;
    return outline->operations > outline->inherited_operations ||
           trace_fail(error, "the trace is truncated before its first complete chunk of events");
}

static bool read_header(trace_chunks *chunks, trace_error *error) {
    struct stat status;
    if (fstat(chunks->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return trace_fail(error, "not a regular file, as a trace must be");
    chunks->outline.file_bytes = (uint64_t)status.st_size;
    uint8_t bytes[TRACE_HEADER_BYTES];
    size_t count = status.st_size < TRACE_HEADER_BYTES ? (size_t)status.st_size : sizeof bytes;
    return read_at(chunks, 0, bytes, count, error) &&
           trace_header_unpack(bytes, count, &chunks->outline.header, error);
}

static bool map_buffers(trace_chunks *chunks, bool resident, trace_error *error) {
    size_t context_bytes = ZSTD_estimateDCtxSize();
    chunks->mapped_bytes = TRACE_MAX_CHUNK_BYTES + TRACE_MAX_PACKED_BYTES + context_bytes;
    chunks->events = off_heap_map(chunks->mapped_bytes, resident);
    if (chunks->events == NULL)
        return trace_fail(error, "out of memory");
    chunks->packed = chunks->events + TRACE_MAX_CHUNK_BYTES;
    chunks->decompressor =
        ZSTD_initStaticDCtx(chunks->packed + TRACE_MAX_PACKED_BYTES, context_bytes);
    return chunks->decompressor != NULL || trace_fail(error, "zstd cannot start");
}

bool trace_chunks_open(trace_chunks *chunks, const char *path, bool resident, trace_error *error) {
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *chunks = (trace_chunks){.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (chunks->fd < 0)
        return trace_fail(error, "cannot open the trace: %s", strerror(errno));
    if (!read_header(chunks, error) || !read_outline(chunks, error) ||
        !map_buffers(chunks, resident, error)) {
        trace_chunks_close(chunks);
        return false;
    }
    trace_chunks_rewind(chunks);
    return true;
}

void trace_chunks_close(trace_chunks *chunks) {
    off_heap_unmap(chunks->events, chunks->mapped_bytes);
    close(chunks->fd);
}

void trace_chunks_rewind(trace_chunks *chunks) {
    chunks->offset = TRACE_HEADER_BYTES;
    chunks->loaded = 0;
    chunks->chunk = (trace_chunk){0};
}

bool trace_chunks_load_next(trace_chunks *chunks, trace_error *error) {
    trace_chunk *chunk = &chunks->chunk;
    uint64_t offset = chunks->offset;
    if (!read_chunk_header(chunks, offset, chunks->loaded, chunk, error) ||
        !read_at(chunks, offset + TRACE_CHUNK_HEADER_BYTES, chunks->packed, chunk->packed_bytes,
                 error))
        return false;
    if (trace_crc32(chunks->packed, chunk->packed_bytes) != chunk->packed_crc)
        return fail_chunk(error, chunks->loaded, offset, "fails its checksum");
    if (ZSTD_decompressDCtx(chunks->decompressor, chunks->events, TRACE_MAX_CHUNK_BYTES,
                            chunks->packed, chunk->packed_bytes) != chunk->bytes)
        return fail_chunk(error, chunks->loaded, offset, "does not decompress");
    chunks->offset += TRACE_CHUNK_HEADER_BYTES + chunk->packed_bytes;
    chunks->loaded++;
    return true;
}
