#include "scratch_trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

scratch_trace scratch_trace_open(void) {
    scratch_trace file = {.fd = memfd_create("trace", 0)};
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
    trace_header_pack(&(trace_header){.has_values = true}, bytes);
    trace_chunk_pack(&claims, bytes + TRACE_HEADER_BYTES);
    scratch_trace_set(file, bytes, HEADERS + packed);
}
