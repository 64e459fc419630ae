#include "scratch_trace.h"

#include "trace_encoding.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

scratch_trace scratch_trace_open(void) {
    scratch_trace file = {.fd = memfd_create("trace", 0), .version = TRACE_VERSION};
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

void scratch_trace_set(const scratch_trace *file, const void *bytes, size_t count) {
    if (ftruncate(file->fd, 0) != 0 || pwrite(file->fd, bytes, count, 0) != (ssize_t)count)
        abort();
}

void scratch_trace_set_events(const scratch_trace *file, trace_chunk claims, const uint8_t *events,
                              size_t count) {
    enum { HEADERS = TRACE_HEADER_BYTES + TRACE_CHUNK_HEADER_BYTES };
    static uint8_t bytes[HEADERS + TRACE_MAX_PACKED_BYTES];
    size_t packed = ZSTD_compress(bytes + HEADERS, TRACE_MAX_PACKED_BYTES, events, count, 1);
    claims.bytes = (uint32_t)count;
    claims.packed_bytes = (uint32_t)packed;
    claims.packed_crc = trace_crc32(bytes + HEADERS, packed);
    trace_header_pack(&(trace_header){.has_values = true, .has_touches = file->version > 1}, bytes);
    bytes[8] = file->version;
    trace_store(bytes + TRACE_HEADER_BYTES - 4, trace_crc32(bytes, TRACE_HEADER_BYTES - 4), 4);
    trace_chunk_pack(&claims, bytes + TRACE_HEADER_BYTES);
    scratch_trace_set(file, bytes, HEADERS + packed);
}
