/* Encodes events into chunks and compresses them. */
#include "trace_writer.h"

#include "trace_frame.h"
#include "trace_slots.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

enum {
    MAX_EVENT_BYTES = TRACE_MAX_VALUE_BYTES + 64,
    /* Kept free under a size limit, for the chunk that holds the end event. */
    END_CHUNK_BYTES = 128,
};
_Static_assert(ZSTD_COMPRESSBOUND(TRACE_MAX_CHUNK_BYTES) <= TRACE_MAX_PACKED_BYTES,
               "a chunk must fit after compression");

struct trace_writer {
    int fd;
    trace_header header;
    trace_writer_options options;
    trace_written written;
    bool stopped;
    ZSTD_CCtx *compressor;
    /* How many numbers are taken, 0 included. */
    uint32_t types, texts, sites;
    /* As the reader will have them. */
    uint32_t site, thread;
    size_t slot_capacity;
    trace_slots slots;
    trace_chunk chunk;
    size_t chunk_capacity;
    uint8_t events[TRACE_MAX_CHUNK_BYTES];
    uint8_t output[TRACE_CHUNK_HEADER_BYTES + TRACE_MAX_PACKED_BYTES];
};

static bool stop(trace_writer *writer, trace_ending ending, int failure) {
    writer->stopped = true;
    writer->written.ending = ending;
    writer->written.failure = failure;
    return false;
}

static bool write_output(trace_writer *writer, size_t count) {
    for (size_t done = 0; done < count;) {
        ssize_t step = write(writer->fd, writer->output + done, count - done);
        if (step < 0 && errno == EINTR)
            continue;
        if (step < 0)
            return stop(writer, TRACE_ENDED_WITH_FILE, errno);
        done += (size_t)step;
        writer->written.bytes += (uint64_t)step;
    }
    return true;
}

/* `reserve` more bytes must still fit under the size limit. */
static bool flush_chunk(trace_writer *writer, size_t reserve) {
    trace_chunk *chunk = &writer->chunk;
    uint8_t *packed = writer->output + TRACE_CHUNK_HEADER_BYTES;
    size_t packed_bytes = ZSTD_compressCCtx(writer->compressor, packed, TRACE_MAX_PACKED_BYTES,
                                            writer->events, chunk->bytes, writer->options.level);
    if (ZSTD_isError(packed_bytes))
        return stop(writer, TRACE_ENDED_WITH_FILE, ENOMEM);
    size_t total = TRACE_CHUNK_HEADER_BYTES + packed_bytes;
    uint64_t limit = writer->options.max_bytes;
    if (limit != 0 && writer->written.bytes + total + reserve > limit) {
        *chunk = (trace_chunk){.sequence = chunk->sequence, .slots = chunk->slots};
        return stop(writer, TRACE_ENDED_AT_SIZE_LIMIT, 0);
    }
    if (!writer->stopped)
        chunk->slots = writer->slots.used;
    chunk->packed_bytes = (uint32_t)packed_bytes;
    chunk->packed_crc = trace_crc32(packed, packed_bytes);
    trace_chunk_pack(chunk, writer->output);
    if (!write_output(writer, total))
        return false;
    writer->written.operations += chunk->operations;
    *chunk = (trace_chunk){.sequence = chunk->sequence + 1, .slots = chunk->slots};
    return true;
}

trace_writer *trace_writer_new(int fd, const trace_header *header,
                               const trace_writer_options *options) {
    trace_writer *writer = calloc(1, sizeof *writer);
    if (writer == NULL || (writer->compressor = ZSTD_createCCtx()) == NULL) {
        free(writer);
        return NULL;
    }
    writer->fd = fd;
    writer->header = *header;
    writer->options = *options;
    writer->texts = writer->sites = 1;
    writer->types = TRACE_FIRST_NAMED_TYPE;
    /* The chunk that crosses the limit is lost, so under a small limit chunks are small. */
    uint64_t quarter = options->max_bytes / 4;
    writer->chunk_capacity =
        quarter != 0 && quarter < TRACE_MAX_CHUNK_BYTES ? quarter : TRACE_MAX_CHUNK_BYTES;
    trace_slots_reset(&writer->slots);
    trace_header_pack(header, writer->output);
    write_output(writer, TRACE_HEADER_BYTES);
    return writer;
}

static void copy_chunks(trace_writer *writer, const trace_writer *parent) {
    while (!writer->stopped && writer->written.bytes < parent->written.bytes) {
        ssize_t count =
            pread(parent->fd, writer->output, sizeof writer->output, (off_t)writer->written.bytes);
        if (count > 0)
            write_output(writer, (size_t)count);
        else
            stop(writer, TRACE_ENDED_WITH_FILE, count == 0 ? EIO : errno);
    }
}

trace_writer *trace_writer_fork(trace_writer *parent, int fd) {
    if (parent->stopped || !flush_chunk(parent, END_CHUNK_BYTES) ||
        parent->chunk.sequence > TRACE_MAX_INHERITED_CHUNKS)
        return NULL;
    trace_header header = parent->header;
    header.inherited_chunks = parent->chunk.sequence;
    trace_slot *table = malloc(((size_t)parent->slots.used + 1) * sizeof *table);
    trace_writer *writer = table == NULL ? NULL : trace_writer_new(fd, &header, &parent->options);
    if (writer == NULL) {
        free(table);
        return NULL;
    }
    copy_chunks(writer, parent);
    if (parent->slots.used > 0)
        memcpy(table, parent->slots.table, parent->slots.used * sizeof *table);
    writer->slots = parent->slots;
    writer->slots.table = table;
    writer->slot_capacity = (size_t)parent->slots.used + 1;
    writer->chunk = parent->chunk;
    writer->types = parent->types;
    writer->texts = parent->texts;
    writer->sites = parent->sites;
    writer->site = parent->site;
    writer->thread = parent->thread;
    trace_write(writer, &(trace_event){.kind = TRACE_FORKED, .thread = writer->thread});
    return writer;
}

static bool grow_slots(trace_writer *writer) {
    if (writer->slot_capacity > UINT32_MAX / 2)
        return stop(writer, TRACE_ENDED_WITH_FILE, EOVERFLOW);
    size_t capacity = writer->slot_capacity == 0 ? 4096 : 2 * writer->slot_capacity;
    trace_slot *table = realloc(writer->slots.table, capacity * sizeof *table);
    if (table == NULL)
        return stop(writer, TRACE_ENDED_WITH_FILE, ENOMEM);
    writer->slots.table = table;
    writer->slot_capacity = capacity;
    return true;
}

static uint8_t *put_data(uint8_t *at, const trace_event *event) {
    at = trace_put_varint(at, event->data_bytes);
    memcpy(at, event->data, event->data_bytes);
    return at + event->data_bytes;
}

static uint8_t *put_whereabouts(trace_writer *writer, uint8_t *at, const trace_event *event) {
    if (event->thread != writer->thread) {
        *at++ = TRACE_OP_ON_THREAD;
        at = trace_put_varint(at, writer->thread = event->thread);
    }
    bool has_site =
        event->kind <= TRACE_RESIZE || event->kind == TRACE_REUSE || event->kind == TRACE_LOOKUPS;
    if (has_site && event->site != writer->site) {
        *at++ = TRACE_OP_AT_SITE;
        at = trace_put_varint(at, writer->site = event->site);
    }
    return at;
}

static uint8_t *put_event(trace_writer *writer, uint8_t *at, trace_event *event) {
    trace_slots *slots = &writer->slots;
    at = put_whereabouts(writer, at, event);
    switch (event->kind) {
    case TRACE_ALLOC:
        if (event->alignment_bits != 0) {
            *at++ = TRACE_OP_ALIGNED;
            *at++ = event->alignment_bits;
        } else {
            *at++ = TRACE_OP_ALLOC + event->domain + (event->zeroed ? 4 : 0);
        }
        event->slot = trace_slots_occupy(slots, event->bytes, event->domain == TRACE_NATIVE);
        return trace_put_varint(trace_put_varint(at, event->type), event->bytes);
    case TRACE_TAKE:
        *at++ = TRACE_OP_TAKE + event->list;
        event->slot = trace_slots_occupy(slots, trace_lists[event->list].block_bytes, false);
        return at;
    case TRACE_RESIZE:
        *at++ = TRACE_OP_RESIZE + event->domain;
        at = trace_put_varint(at, trace_slots_refer(slots, event->slot));
        trace_slots_resize(slots, event->slot, event->bytes);
        return trace_put_varint(at, event->bytes);
    case TRACE_FREE:
    case TRACE_GIVE:
        *at++ = event->kind == TRACE_FREE ? TRACE_OP_FREE : TRACE_OP_GIVE + event->list;
        at = trace_put_varint(at, trace_slots_refer(slots, event->slot));
        trace_slots_vacate(slots, event->slot);
        return at;
    case TRACE_HASH:
        *at++ = TRACE_OP_HASH;
        return trace_put_varint(put_data(at, event), trace_zigzag(event->hash));
    case TRACE_SET_ADD:
    case TRACE_SET_LOOKUP:
        *at++ = event->kind == TRACE_SET_ADD ? TRACE_OP_SET_ADD : TRACE_OP_SET_LOOKUP;
        at = trace_put_varint(at, (uint32_t)(event->slot + 1));
        return trace_put_varint(put_data(at, event), trace_zigzag(event->hash));
    case TRACE_COMPARE:
        *at++ = TRACE_OP_COMPARE + 2 * event->comparison + event->outcome;
        return put_data(at, event);
    case TRACE_COLLECT:
        *at++ = TRACE_OP_COLLECT + event->generation;
        return at;
    case TRACE_TYPE_NAME:
        *at++ = TRACE_OP_TYPE_NAME;
        event->type = writer->types++;
        return put_data(at, event);
    case TRACE_CLOCK:
        *at++ = TRACE_OP_CLOCK;
        return trace_put_varint(at, event->elapsed_us);
    case TRACE_STATUS:
        *at++ = TRACE_OP_STATUS;
        at = trace_put_varint(at, event->status.anonymous_bytes);
        at = trace_put_varint(at, event->status.file_bytes);
        at = trace_put_varint(at, event->status.peak_rss_bytes);
        at = trace_put_varint(at, event->status.allocator_calls);
        at = trace_put_varint(at, event->status.cpu_us);
        return trace_put_varint(at, event->status.mmap_bytes);
    case TRACE_TOUCH:
        *at++ = TRACE_OP_TOUCH;
        at = trace_put_varint(at, trace_slots_refer(slots, event->slot));
        return trace_put_varint(trace_put_varint(at, event->old_bytes), event->bytes);
    case TRACE_REUSE:
        *at++ = TRACE_OP_REUSE;
        at = trace_put_varint(at, event->type);
        return trace_put_varint(at, trace_slots_refer(slots, event->slot));
    case TRACE_TEXT:
        *at++ = TRACE_OP_TEXT;
        event->text = writer->texts++;
        return put_data(at, event);
    case TRACE_SITE:
        *at++ = TRACE_OP_SITE;
        event->site = writer->sites++;
        at = trace_put_varint(at, event->place.file);
        at = trace_put_varint(at, event->place.function);
        at = trace_put_varint(at, event->place.line);
        return trace_put_varint(at, event->place.in_library ? event->place.caller + 1 : 0);
    case TRACE_LOOKUPS:
        *at++ = TRACE_OP_LOOKUPS;
        at = trace_put_varint(at, event->type);
        at = trace_put_varint(at, event->lookups);
        return trace_put_varint(at, event->unequal_comparisons);
    case TRACE_THREAD_END:
        *at++ = TRACE_OP_THREAD_END;
        writer->thread = 0;
        return at;
    case TRACE_FORKED:
        *at++ = TRACE_OP_FORKED;
        return at;
    case TRACE_COLLECTING:
        *at++ = TRACE_OP_COLLECTING;
        return trace_put_varint(at, event->threshold);
    case TRACE_IMPORTING:
        *at++ = TRACE_OP_IMPORTING;
        return trace_put_varint(at, event->importing);
    case TRACE_GARBAGE:
    case TRACE_CYCLE:
        *at++ = event->kind == TRACE_CYCLE ? TRACE_OP_CYCLE : TRACE_OP_GARBAGE;
        return trace_put_varint(at, trace_slots_refer(slots, event->slot));
    case TRACE_MAPPER:
        *at++ = TRACE_OP_MAPPER;
        return put_data(trace_put_varint(at, event->bytes), event);
    case TRACE_RECORDING:
        *at++ = TRACE_OP_RECORDING;
        return trace_put_varint(at, event->recording);
    case TRACE_END:
        *at++ = TRACE_OP_END;
        return trace_put_varint(at, event->ending);
    }
    return at;
}

static void append(trace_writer *writer, trace_event *event) {
    trace_chunk *chunk = &writer->chunk;
    chunk->bytes =
        (uint32_t)(put_event(writer, writer->events + chunk->bytes, event) - writer->events);
    if (event->kind > TRACE_COLLECT)
        return;
    chunk->operations++;
    if (writer->slots.live_bytes > chunk->peak_bytes) {
        chunk->peak_bytes = writer->slots.live_bytes;
        chunk->peak_operation = chunk->operations;
    }
}

bool trace_write(trace_writer *writer, trace_event *event) {
    if (writer->stopped || (writer->slots.used == writer->slot_capacity && !grow_slots(writer)))
        return false;
    if (writer->chunk.bytes + MAX_EVENT_BYTES > writer->chunk_capacity &&
        !flush_chunk(writer, END_CHUNK_BYTES))
        return false;
    append(writer, event);
    return true;
}

uint64_t trace_writer_block_bytes(const trace_writer *writer, uint32_t slot) {
    return writer->slots.table[slot].bytes_or_next;
}

bool trace_writer_block_is_native(const trace_writer *writer, uint32_t slot) {
    return writer->slots.table[slot].native;
}

trace_written trace_writer_finish(trace_writer *writer, trace_ending ending) {
    if (!writer->stopped && flush_chunk(writer, END_CHUNK_BYTES))
        writer->written.ending = ending;
    if (writer->written.ending != TRACE_ENDED_WITH_FILE) {
        append(writer, &(trace_event){.kind = TRACE_END, .ending = writer->written.ending});
        flush_chunk(writer, 0);
    }
    trace_written written = writer->written;
    ZSTD_freeCCtx(writer->compressor);
    free(writer->slots.table);
    free(writer);
    return written;
}
