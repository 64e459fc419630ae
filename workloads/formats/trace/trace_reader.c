/* Decodes events, and holds each chunk to what its header claimed. */
#include "trace_reader.h"

#include "support/off_heap.h"
#include "trace_slots.h"
#include "trace_value.h"

#include <unistd.h>

struct trace_reader {
    trace_chunks chunks;
    trace_cursor cursor;
    /* Of this chunk. */
    uint32_t operations;
    /* How many numbers are taken, 0 included. */
    uint32_t types, texts, sites;
    uint32_t site, thread;
    trace_slots slots;
};

static size_t table_bytes(const trace_reader *reader) {
    return ((size_t)reader->chunks.outline.slots + 1) * sizeof(trace_slot);
}

static bool map_table(trace_reader *reader, bool resident, trace_error *error) {
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    if (table_bytes(reader) < memory / 4)
        reader->slots.table = off_heap_map(table_bytes(reader), resident);
    return reader->slots.table != NULL ||
           trace_fail(error, "the trace has %u blocks alive at once, too many for this machine",
                      reader->chunks.outline.slots);
}

trace_reader *trace_reader_open(const char *path, bool resident, trace_error *error) {
    trace_reader *reader = off_heap_map(sizeof *reader, resident);
    if (reader == NULL) {
        trace_fail(error, "out of memory");
        return NULL;
    }
    if (!trace_chunks_open(&reader->chunks, path, resident, error)) {
        off_heap_unmap(reader, sizeof *reader);
        return NULL;
    }
    if (!map_table(reader, resident, error)) {
        trace_reader_close(reader);
        return NULL;
    }
    trace_reader_rewind(reader);
    return reader;
}

void trace_reader_close(trace_reader *reader) {
    if (reader == NULL)
        return;
    off_heap_unmap(reader->slots.table, table_bytes(reader));
    trace_chunks_close(&reader->chunks);
    off_heap_unmap(reader, sizeof *reader);
}

void trace_reader_rewind(trace_reader *reader) {
    trace_chunks_rewind(&reader->chunks);
    trace_slots_reset(&reader->slots);
    reader->cursor = (trace_cursor){0};
    reader->operations = 0;
    reader->types = TRACE_FIRST_NAMED_TYPE;
    reader->texts = reader->sites = 1;
    reader->site = reader->thread = 0;
}

const trace_outline *trace_reader_outline(const trace_reader *reader) {
    return &reader->chunks.outline;
}

bool trace_reader_fail(const trace_reader *reader, const char *fault, trace_error *error) {
    return trace_fail(error, "the trace is damaged: chunk %u %s", reader->chunks.chunk.sequence,
                      fault);
}

static inline bool is_version_1(const trace_reader *reader) {
    return reader->chunks.outline.header.version == 1;
}

/* A number that must be below `limit`. */
static inline uint32_t get_below(trace_reader *reader, uint64_t limit) {
    uint64_t number = trace_get_varint(&reader->cursor);
    reader->cursor.overrun |= number >= limit;
    return (uint32_t)number;
}

static inline bool occupy(trace_reader *reader, trace_event *event, bool native) {
    trace_slots *slots = &reader->slots;
    if (slots->vacant == TRACE_NO_SLOT && slots->used == reader->chunks.outline.slots)
        return false;
    event->slot = trace_slots_occupy(slots, event->bytes, native);
    return true;
}

static inline bool resolve(trace_reader *reader, trace_event *event) {
    event->slot = trace_slots_resolve(&reader->slots, trace_get_varint(&reader->cursor));
    return event->slot != TRACE_NO_SLOT;
}

static inline bool vacate(trace_reader *reader, trace_event *event) {
    if (!resolve(reader, event))
        return false;
    event->domain = reader->slots.table[event->slot].native ? TRACE_NATIVE : TRACE_RAW;
    event->bytes = trace_slots_vacate(&reader->slots, event->slot);
    return true;
}

static inline bool get_alloc(trace_reader *reader, unsigned variant, trace_event *event) {
    event->kind = TRACE_ALLOC;
    event->domain = variant % 4;
    event->zeroed = variant >= 4;
    event->alignment_bits = 0;
    event->type = get_below(reader, reader->types);
    event->bytes = trace_get_varint(&reader->cursor);
    bool native = event->domain == TRACE_NATIVE;
    return !(native && is_version_1(reader)) && event->bytes <= TRACE_MAX_BLOCK_BYTES &&
           occupy(reader, event, native);
}

static bool get_aligned(trace_reader *reader, trace_event *event) {
    uint32_t bits = get_below(reader, TRACE_MAX_ALIGNMENT_BITS + 1);
    bool valid = get_alloc(reader, TRACE_NATIVE, event);
    event->alignment_bits = (uint8_t)bits;
    return valid && bits > 0;
}

static bool get_resize(trace_reader *reader, trace_domain domain, trace_event *event) {
    event->kind = TRACE_RESIZE;
    event->domain = domain;
    if (!resolve(reader, event) ||
        reader->slots.table[event->slot].native != (domain == TRACE_NATIVE))
        return false;
    event->bytes = trace_get_varint(&reader->cursor);
    if (event->bytes > TRACE_MAX_BLOCK_BYTES)
        return false;
    event->old_bytes = trace_slots_resize(&reader->slots, event->slot, event->bytes);
    return true;
}

static bool get_data(trace_reader *reader, size_t limit, trace_event *event) {
    event->data_bytes = trace_get_varint(&reader->cursor);
    event->data = trace_get_bytes(&reader->cursor, event->data_bytes);
    return event->data != NULL && event->data_bytes <= limit;
}

static bool get_values(trace_reader *reader, trace_event *event) {
    return reader->chunks.outline.header.has_values &&
           get_data(reader, TRACE_MAX_VALUE_BYTES, event);
}

static bool get_hash(trace_reader *reader, trace_event_kind kind, trace_event *event) {
    event->kind = kind;
    if (kind != TRACE_HASH) {
        uint64_t set = trace_get_varint(&reader->cursor);
        if (set > reader->slots.used)
            return false;
        event->slot = (uint32_t)set - 1;
    }
    if (!get_values(reader, event))
        return false;
    event->hash = trace_unzigzag(trace_get_varint(&reader->cursor));
    return true;
}

static bool get_end(trace_reader *reader, trace_event *event) {
    const trace_chunks *chunks = &reader->chunks;
    uint64_t ending = trace_get_varint(&reader->cursor);
    event->kind = TRACE_END;
    event->ending = (trace_ending)ending;
    return ending < (is_version_1(reader) ? TRACE_ENDED_BY_EXEC : TRACE_ENDED_WITH_FILE) &&
           reader->cursor.at == reader->cursor.end && chunks->chunk.operations == 0 &&
           chunks->loaded == chunks->outline.chunks && !chunks->outline.ragged;
}

static bool get_site(trace_reader *reader, trace_event *event) {
    trace_site *place = &event->place;
    event->kind = TRACE_SITE;
    place->file = get_below(reader, reader->texts);
    place->function = get_below(reader, reader->texts);
    place->line = get_below(reader, UINT32_MAX);
    uint32_t library = get_below(reader, reader->sites + 1);
    place->in_library = library > 0;
    place->caller = library > 0 ? library - 1 : TRACE_NO_SITE;
    event->site = reader->sites++;
    return place->file != 0 && place->function != 0 && event->site < TRACE_MAX_SITES;
}

static bool resolve_with_size(trace_reader *reader, trace_event *event) {
    if (!resolve(reader, event))
        return false;
    event->bytes = reader->slots.table[event->slot].bytes_or_next;
    return true;
}

static bool get_version_3_event(trace_reader *reader, unsigned op, trace_event *event) {
    switch (op) {
    case TRACE_OP_COLLECTING:
        event->kind = TRACE_COLLECTING;
        event->threshold = get_below(reader, UINT32_MAX);
        return true;
    case TRACE_OP_IMPORTING:
        event->kind = TRACE_IMPORTING;
        event->importing = get_below(reader, 2);
        return true;
    case TRACE_OP_GARBAGE:
    case TRACE_OP_CYCLE:
        event->kind = op == TRACE_OP_CYCLE ? TRACE_CYCLE : TRACE_GARBAGE;
        return resolve_with_size(reader, event);
    case TRACE_OP_MAPPER:
        event->kind = TRACE_MAPPER;
        event->bytes = trace_get_varint(&reader->cursor);
        return get_data(reader, TRACE_MAX_NAME_BYTES, event);
    case TRACE_OP_RECORDING:
        event->kind = TRACE_RECORDING;
        event->recording = trace_get_varint(&reader->cursor);
        return event->recording != 0;
    default:
        return false;
    }
}

static bool get_version_2_event(trace_reader *reader, unsigned op, trace_event *event) {
    const trace_header *header = &reader->chunks.outline.header;
    switch (op) {
    case TRACE_OP_ALIGNED:
        return get_aligned(reader, event);
    case TRACE_OP_TOUCH:
        event->kind = TRACE_TOUCH;
        if (!header->has_touches || !resolve(reader, event) ||
            reader->slots.table[event->slot].bytes_or_next < TRACE_LARGE_BLOCK_BYTES)
            return false;
        event->old_bytes = trace_get_varint(&reader->cursor);
        event->bytes = trace_get_varint(&reader->cursor);
        return event->old_bytes < event->bytes &&
               event->bytes <= reader->slots.table[event->slot].bytes_or_next;
    case TRACE_OP_REUSE:
        event->kind = TRACE_REUSE;
        event->type = get_below(reader, reader->types);
        return resolve_with_size(reader, event);
    case TRACE_OP_TEXT:
        event->kind = TRACE_TEXT;
        event->text = reader->texts++;
        return event->text < TRACE_MAX_TEXTS && get_data(reader, TRACE_MAX_TEXT_BYTES, event);
    case TRACE_OP_SITE:
        return get_site(reader, event);
    case TRACE_OP_LOOKUPS:
        event->kind = TRACE_LOOKUPS;
        event->type = get_below(reader, reader->types);
        event->lookups = get_below(reader, UINT32_MAX);
        event->unequal_comparisons = get_below(reader, UINT32_MAX);
        return true;
    case TRACE_OP_THREAD_END:
        event->kind = TRACE_THREAD_END;
        reader->thread = 0;
        return event->thread != 0;
    case TRACE_OP_FORKED:
        event->kind = TRACE_FORKED;
        return reader->chunks.chunk.sequence <= header->inherited_chunks;
    default:
        return header->version >= 3 && get_version_3_event(reader, op, event);
    }
}

static bool get_rare_event(trace_reader *reader, unsigned op, trace_event *event) {
    trace_cursor *cursor = &reader->cursor;
    switch (op) {
    case TRACE_OP_TYPE_NAME:
        event->kind = TRACE_TYPE_NAME;
        event->type = reader->types++;
        return event->type < TRACE_MAX_TYPES && get_data(reader, TRACE_MAX_NAME_BYTES, event);
    case TRACE_OP_CLOCK:
        event->kind = TRACE_CLOCK;
        event->elapsed_us = trace_get_varint(cursor);
        return event->elapsed_us < UINT64_C(1) << 40;
    case TRACE_OP_STATUS:
        event->kind = TRACE_STATUS;
        event->status.anonymous_bytes = trace_get_varint(cursor);
        event->status.file_bytes = trace_get_varint(cursor);
        event->status.peak_rss_bytes = trace_get_varint(cursor);
        event->status.allocator_calls = trace_get_varint(cursor);
        event->status.cpu_us = trace_get_varint(cursor);
        event->status.mmap_bytes = is_version_1(reader) ? 0 : trace_get_varint(cursor);
        return true;
    case TRACE_OP_END:
        return get_end(reader, event);
    default:
        if (op > TRACE_OP_END)
            return !is_version_1(reader) && get_version_2_event(reader, op, event);
        event->kind = TRACE_COLLECT;
        event->generation = op - TRACE_OP_COLLECT;
        return event->generation < TRACE_GENERATIONS;
    }
}

static inline bool get_event(trace_reader *reader, trace_event *event) {
    unsigned op = *reader->cursor.at++;
    while ((op == TRACE_OP_AT_SITE || op == TRACE_OP_ON_THREAD) && !is_version_1(reader)) {
        if (op == TRACE_OP_AT_SITE)
            reader->site = get_below(reader, reader->sites);
        else
            reader->thread = get_below(reader, TRACE_MAX_THREADS);
        op = trace_get_byte(&reader->cursor);
    }
    event->site = reader->site;
    event->thread = reader->thread;
    if (op >= TRACE_OP_GIVE) {
        event->kind = TRACE_GIVE;
        event->list = op - TRACE_OP_GIVE;
        return event->list < TRACE_LISTS && vacate(reader, event) &&
               event->domain != TRACE_NATIVE && trace_list_accepts(event->list, event->bytes);
    }
    if (op >= TRACE_OP_TAKE) {
        event->kind = TRACE_TAKE;
        event->list = op - TRACE_OP_TAKE;
        if (event->list >= TRACE_LISTS)
            return false;
        event->bytes = trace_lists[event->list].block_bytes;
        return occupy(reader, event, false);
    }
    if (op < TRACE_OP_RESIZE)
        return get_alloc(reader, op - TRACE_OP_ALLOC, event);
    if (op == TRACE_OP_FREE) {
        event->kind = TRACE_FREE;
        return vacate(reader, event);
    }
    if (op < TRACE_OP_FREE)
        return get_resize(reader, op - TRACE_OP_RESIZE, event);
    if (op < TRACE_OP_COMPARE)
        return get_hash(reader, TRACE_HASH + (op - TRACE_OP_HASH), event);
    if (op < TRACE_OP_COLLECT) {
        event->kind = TRACE_COMPARE;
        event->comparison = (op - TRACE_OP_COMPARE) / 2;
        event->outcome = op % 2 == 1;
        return get_values(reader, event);
    }
    return get_rare_event(reader, op, event);
}

/* Leaves the cursor empty only when no chunk remains. */
static bool next_chunk(trace_reader *reader, trace_error *error) {
    trace_chunks *chunks = &reader->chunks;
    while (reader->cursor.at == reader->cursor.end) {
        if (reader->operations != chunks->chunk.operations ||
            reader->slots.used != chunks->chunk.slots)
            return trace_reader_fail(reader, "does not match its header", error);
        if (chunks->loaded == chunks->outline.chunks)
            break;
        if (!trace_chunks_load_next(chunks, error))
            return false;
        reader->cursor =
            (trace_cursor){.at = chunks->events, .end = chunks->events + chunks->chunk.bytes};
        reader->operations = 0;
    }
    return true;
}

bool trace_read(trace_reader *reader, trace_event *event, trace_error *error) {
    if (reader->cursor.at == reader->cursor.end) {
        if (!next_chunk(reader, error))
            return false;
        if (reader->cursor.at == reader->cursor.end) {
            *event = (trace_event){.kind = TRACE_END, .ending = TRACE_ENDED_WITH_FILE};
            return true;
        }
    }
    if (!get_event(reader, event) || reader->cursor.overrun)
        return trace_reader_fail(reader, "holds an impossible event, or has data after the end",
                                 error);
    if (event->kind > TRACE_COLLECT)
        return true;
    const trace_chunk *chunk = &reader->chunks.chunk;
    if (++reader->operations > chunk->operations || reader->slots.live_bytes > chunk->peak_bytes)
        return trace_reader_fail(reader, "does not match its header", error);
    return true;
}

bool trace_check(const char *path, const char **warning, trace_error *error) {
    trace_reader *reader = trace_reader_open(path, false, error);
    if (reader == NULL)
        return false;
    trace_event event = {0};
    bool valid;
    do {
        valid = trace_read(reader, &event, error);
        if (valid && event.kind >= TRACE_HASH && event.kind <= TRACE_COMPARE &&
            !trace_values_are_valid(&event))
            valid = trace_reader_fail(reader, "holds a malformed value", error);
    } while (valid && event.kind != TRACE_END);
    if (valid)
        *warning = trace_ending_warning(event.ending);
    trace_reader_close(reader);
    return valid;
}
