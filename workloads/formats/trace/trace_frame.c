/* Packs and checks the headers. Each ends with a CRC of its other bytes. */
#include "trace_frame.h"

#include "trace_encoding.h"

#include <pthread.h>
#include <string.h>

static const uint8_t magic[8] = {'O', 'B', 'J', 'T', 'R', 'A', 'C', 'E'};
enum { CRC_OFFSET = 36 };
enum {
    FLAG_VALUES = 1,
    FLAG_HIDES_PATHS = 2,
    FLAG_FREELISTS = 4,
    FLAG_TYPES = 8,
    FLAG_LOOKUPS = 16,
    FLAG_TOUCHES = 32,
    FLAG_OTHER_ALLOCATOR = 64,
};
static const unsigned last_flag_of_version[TRACE_VERSION + 1] = {0, FLAG_VALUES, FLAG_TOUCHES,
                                                                 FLAG_OTHER_ALLOCATOR};

/* Row n advances a byte that has n more after it, so that eight bytes go in one step. */
static uint32_t crc_table[8][256];

static void fill_crc_table(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int row = 0; row < 8; row++) {
            for (int bit = 0; bit < 8; bit++)
                crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320u : 0);
            crc_table[row][byte] = crc;
        }
    }
}

uint32_t trace_crc32(const uint8_t *data, size_t count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_crc_table);
    uint32_t crc = UINT32_MAX;
    for (; count >= 8; data += 8, count -= 8) {
        uint64_t word = trace_load(data, 8) ^ crc;
        crc = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            crc ^= crc_table[7 - i][(word >> (8 * i)) & 0xff];
    }
    for (size_t i = 0; i < count; i++)
        crc = (crc >> 8) ^ crc_table[0][(crc ^ data[i]) & 0xff];
    return ~crc;
}

static void seal(uint8_t *bytes) {
    trace_store(bytes + CRC_OFFSET, trace_crc32(bytes, CRC_OFFSET), 4);
}

static bool is_sealed(const uint8_t *bytes) {
    return trace_load(bytes + CRC_OFFSET, 4) == trace_crc32(bytes, CRC_OFFSET);
}

void trace_header_pack(const trace_header *header, uint8_t *bytes) {
    memcpy(bytes, magic, sizeof magic);
    trace_store(bytes + 8, TRACE_VERSION, 4);
    bytes[12] = header->has_values * FLAG_VALUES | header->hides_paths * FLAG_HIDES_PATHS |
                header->has_freelists * FLAG_FREELISTS | header->has_types * FLAG_TYPES |
                header->has_lookups * FLAG_LOOKUPS | header->has_touches * FLAG_TOUCHES |
                header->on_other_allocator * FLAG_OTHER_ALLOCATOR;
    trace_store(bytes + 13, header->inherited_chunks, 3);
    trace_store(bytes + 16, header->hash_key[0], 8);
    trace_store(bytes + 24, header->hash_key[1], 8);
    trace_store(bytes + 32, header->python_version, 4);
    seal(bytes);
}

bool trace_has_magic(const uint8_t *bytes, size_t count) {
    return count >= sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
}

bool trace_header_unpack(const uint8_t *bytes, size_t count, trace_header *header,
                         trace_error *error) {
    if (count == 0)
        return trace_fail(error, "the file is empty, not a trace; make one with objbench record");
    if (!trace_has_magic(bytes, count))
        return trace_fail(error, "not an objbench trace; make one with objbench record");
    if (count < TRACE_HEADER_BYTES)
        return trace_fail(error, "the trace is truncated inside its header");
    unsigned version = (unsigned)trace_load(bytes + 8, 4);
    if (version < 1 || version > TRACE_VERSION)
        return trace_fail(error,
                          "the trace is damaged or has format version %u, and this objbench reads "
                          "versions 1 to %d; record it again",
                          version, TRACE_VERSION);
    uint64_t flags = trace_load(bytes + 12, 4);
    if (!is_sealed(bytes) ||
        (version == 1 ? flags : bytes[12]) >= 2 * (uint64_t)last_flag_of_version[version])
        return trace_fail(error, "the trace is damaged: its header fails its checksum");
    if (version == 1)
        flags |= FLAG_FREELISTS | FLAG_TYPES;
    *header = (trace_header){
        .version = version,
        .has_values = flags & FLAG_VALUES,
        .hides_paths = flags & FLAG_HIDES_PATHS,
        .has_freelists = flags & FLAG_FREELISTS,
        .has_types = flags & FLAG_TYPES,
        .has_lookups = flags & FLAG_LOOKUPS,
        .has_touches = flags & FLAG_TOUCHES,
        .has_phases = version >= 3,
        .on_other_allocator = flags & FLAG_OTHER_ALLOCATOR,
        .inherited_chunks = (uint32_t)(flags >> 8),
        .hash_key = {trace_load(bytes + 16, 8), trace_load(bytes + 24, 8)},
        .python_version = (uint32_t)trace_load(bytes + 32, 4),
    };
    return true;
}

void trace_chunk_pack(const trace_chunk *chunk, uint8_t *bytes) {
    trace_store(bytes, chunk->sequence, 4);
    trace_store(bytes + 4, chunk->packed_bytes, 4);
    trace_store(bytes + 8, chunk->bytes, 4);
    trace_store(bytes + 12, chunk->operations, 4);
    trace_store(bytes + 16, chunk->slots, 4);
    trace_store(bytes + 20, chunk->peak_operation, 4);
    trace_store(bytes + 24, chunk->peak_bytes, 8);
    trace_store(bytes + 32, chunk->packed_crc, 4);
    seal(bytes);
}

bool trace_chunk_unpack(const uint8_t *bytes, trace_chunk *chunk) {
    *chunk = (trace_chunk){
        .sequence = (uint32_t)trace_load(bytes, 4),
        .packed_bytes = (uint32_t)trace_load(bytes + 4, 4),
        .bytes = (uint32_t)trace_load(bytes + 8, 4),
        .operations = (uint32_t)trace_load(bytes + 12, 4),
        .slots = (uint32_t)trace_load(bytes + 16, 4),
        .peak_operation = (uint32_t)trace_load(bytes + 20, 4),
        .peak_bytes = trace_load(bytes + 24, 8),
        .packed_crc = (uint32_t)trace_load(bytes + 32, 4),
    };
    return is_sealed(bytes) && chunk->packed_bytes <= TRACE_MAX_PACKED_BYTES &&
           chunk->bytes <= TRACE_MAX_CHUNK_BYTES && chunk->operations <= chunk->bytes &&
           chunk->peak_operation <= chunk->operations && chunk->slots != TRACE_NO_SLOT;
}
