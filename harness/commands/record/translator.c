/* A block has a slot from its allocation until it is freed or offered to a freelist. What the real
 * list then does with it is left out, as the replay's own list decides that. So is anything that
 * happens to a block older than the recording. */
#include "translator.h"

#include "address_map.h"

struct translator {
    trace_writer *writer;
    bool writing;
    /* An address's slot, plus 1. */
    address_map slots;
    /* The trace's type for each entry of the recorder's table, and for each name. */
    uint32_t entry_types[RING_TYPE_ENTRIES];
    GHashTable *named_types;
    trace_status status;
    /* Reused, since clearing it for every event would cost more than writing one. */
    trace_event event;
};

translator *translator_new(trace_writer *writer) {
    translator *self = g_new0(translator, 1);
    self->writer = writer;
    self->writing = true;
    address_map_init(&self->slots);
    self->named_types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(self->named_types, g_strdup("tuple"), GUINT_TO_POINTER(TRACE_TYPE_TUPLE));
    return self;
}

static void put(translator *self, trace_event_kind kind) {
    self->event.kind = kind;
    self->writing = trace_write(self->writer, &self->event);
}

/* `list` is TRACE_LISTS for none. */
static void end_block(translator *self, uint32_t *entry, trace_list list) {
    if (*entry == 0)
        return;
    uint32_t slot = self->event.slot = *entry - 1;
    self->event.list = list;
    *entry = 0;
    bool offered = list != TRACE_LISTS &&
                   trace_list_accepts(list, trace_writer_block_bytes(self->writer, slot));
    put(self, offered ? TRACE_GIVE : TRACE_FREE);
}

static void allocate(translator *self, const ring_record *record, uint64_t address) {
    uint32_t *entry = address_map_entry(&self->slots, address);
    end_block(self, entry, TRACE_LISTS);
    self->event.domain = record->detail % RING_ZEROED;
    self->event.zeroed = record->detail >= RING_ZEROED;
    self->event.type = self->entry_types[record->type];
    self->event.bytes = record->bytes;
    put(self, TRACE_ALLOC);
    *entry = self->event.slot + 1;
}

static void take(translator *self, const ring_record *record) {
    uint32_t *entry = address_map_entry(&self->slots, record->address);
    /* Still live if its death was not announced, as for an object that was nested too deep. */
    end_block(self, entry, record->kind == RECORD_POP ? record->detail : TRACE_LISTS);
    self->event.list = record->detail;
    put(self, TRACE_TAKE);
    *entry = self->event.slot + 1;
}

static void release(translator *self, const ring_record *record) {
    uint32_t *entry = address_map_entry(&self->slots, record->address);
    trace_list list = TRACE_LISTS;
    for (int i = 0; i < RING_PLAIN_LISTS && record->detail != 0 && *entry != 0; i++) {
        uint64_t bytes = trace_writer_block_bytes(self->writer, *entry - 1);
        if ((record->detail >> i & 1) && bytes == trace_lists[ring_plain_lists[i]].block_bytes)
            list = ring_plain_lists[i];
    }
    end_block(self, entry, list);
}

static void resize(translator *self, const ring_record *record, uint64_t new_address) {
    uint32_t *entry = address_map_entry(&self->slots, record->address);
    uint32_t moved = *entry;
    if (moved == 0) {
        allocate(self, record, new_address);
        return;
    }
    *entry = 0;
    entry = address_map_entry(&self->slots, new_address);
    end_block(self, entry, TRACE_LISTS);
    *entry = moved;
    self->event.slot = moved - 1;
    self->event.domain = record->detail;
    self->event.bytes = record->bytes;
    put(self, TRACE_RESIZE);
}

/* Classes of one name are one type, so that a program that makes them without end stays small. */
static uint32_t name_type(translator *self, const ring_record *record) {
    g_autofree char *name = g_strndup((const char *)(record + 1), record->bytes);
    gpointer known = g_hash_table_lookup(self->named_types, name);
    if (known != NULL || g_hash_table_size(self->named_types) + 1 >= TRACE_MAX_TYPES)
        return GPOINTER_TO_UINT(known);
    self->event.data = (const uint8_t *)name;
    self->event.data_bytes = strlen(name);
    put(self, TRACE_TYPE_NAME);
    g_hash_table_insert(self->named_types, g_steal_pointer(&name),
                        GUINT_TO_POINTER(self->event.type));
    return self->event.type;
}

static void put_status(translator *self) {
    self->event.status = self->status;
    put(self, TRACE_STATUS);
}

static void put_hash(translator *self, const ring_record *record) {
    trace_event *event = &self->event;
    memcpy(&event->hash, record + 1, sizeof event->hash);
    event->data = (const uint8_t *)(record + 1) + sizeof event->hash;
    event->data_bytes = record->bytes - sizeof event->hash;
    if (record->detail != TRACE_HASH)
        event->slot = *address_map_entry(&self->slots, record->address) - 1;
    put(self, record->detail);
}

static void translate(translator *self, const ring_record *record) {
    trace_event *event = &self->event;
    uint64_t calls = self->status.allocator_calls;
    switch ((record_kind)record->kind) {
    case RECORD_NOTHING:
        return;
    case RECORD_MALLOC:
        self->status.allocator_calls++;
        allocate(self, record, record->address);
        return;
    case RECORD_MISS:
    case RECORD_POP:
        self->status.allocator_calls += record->kind == RECORD_MISS;
        take(self, record);
        return;
    case RECORD_PUSH:
        end_block(self, address_map_entry(&self->slots, record->address), record->detail);
        return;
    case RECORD_FREE:
        self->status.allocator_calls++;
        release(self, record);
        return;
    case RECORD_REALLOC:
        self->status.allocator_calls++;
        resize(self, record, record[1].address);
        return;
    case RECORD_COLLECT:
        event->generation = record->detail;
        put(self, TRACE_COLLECT);
        return;
    case RECORD_CLOCK:
        event->elapsed_us = record->bytes;
        put(self, TRACE_CLOCK);
        return;
    case RECORD_TYPE:
        self->entry_types[record->type] = name_type(self, record);
        return;
    case RECORD_STATUS:
        memcpy(&self->status, record + 1, sizeof self->status);
        self->status.allocator_calls = calls;
        put_status(self);
        return;
    case RECORD_HASH:
        put_hash(self, record);
        return;
    case RECORD_COMPARE:
        event->comparison = record->detail / 2;
        event->outcome = record->detail % 2;
        event->data = (const uint8_t *)(record + 1);
        event->data_bytes = record->bytes;
        put(self, TRACE_COMPARE);
        return;
    }
}

bool translator_feed(translator *self, const ring_record *records, size_t count) {
    for (size_t i = 0; i < count && self->writing; i++) {
        const ring_record *record = &records[i];
        translate(self, record);
        if (record->kind >= RECORD_TYPE)
            i += ring_payload_records(record->bytes);
    }
    return self->writing;
}

trace_status translator_finish(translator *self) {
    put_status(self);
    trace_status last = self->status;
    address_map_clear(&self->slots);
    g_hash_table_unref(self->named_types);
    g_free(self);
    return last;
}
