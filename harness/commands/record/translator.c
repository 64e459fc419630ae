/* A block has a slot from its allocation until it is freed or offered to a freelist. What the real
 * list then does with it is left out, as the replay's own list decides that. So is anything that
 * happens to a block older than the recording. */
#include "translator.h"

#include "address_map.h"
#include "site_table.h"

enum {
    LOOKUP_TALLIES = 1024,
    /* The tallies are written after so many records, since a trace that is cut short loses what
     * they hold. */
    RECORDS_PER_FLUSH = 1 << 16,
};

typedef struct lookup_tally {
    uint32_t site, type, lookups, collisions;
} lookup_tally;

struct translator {
    trace_writer *writer;
    bool writing;
    /* An address's slot, plus 1. */
    address_map slots;
    /* The trace's type for each entry of the recorder's table, and for each name. */
    uint32_t entry_types[RING_TYPE_ENTRIES];
    GHashTable *named_types;
    site_table *sites;
    /* The entry of the line that calls the library lines. */
    unsigned caller;
    bool threads_alive[TRACE_MAX_THREADS], threads_importing[TRACE_MAX_THREADS];
    translator_work *work;
    /* The program has ended, and the collection at exit is yet to begin, or has begun. */
    enum { RUNNING, LEAVING, COLLECTING_AT_EXIT } stage;
    /* A cache by site and type. */
    lookup_tally tallies[LOOKUP_TALLIES];
    size_t records_since_flush;
    trace_status status;
    /* Reused, since clearing it for every event would cost more than writing one. */
    trace_event event;
};

translator *translator_new(trace_writer *writer, bool hide_paths, translator_work *work) {
    translator *self = g_new0(translator, 1);
    self->writer = writer;
    self->writing = true;
    self->work = work;
    self->sites = site_table_new(writer, hide_paths);
    address_map_init(&self->slots);
    self->named_types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(self->named_types, g_strdup("tuple"), GUINT_TO_POINTER(TRACE_TYPE_TUPLE));
    return self;
}

static void put(translator *self, trace_event_kind kind) {
    self->event.kind = kind;
    self->writing = trace_write(self->writer, &self->event);
}

static void end_thread(translator *self, uint32_t thread) {
    self->threads_alive[thread] = self->threads_importing[thread] = false;
    self->event.thread = thread;
    put(self, TRACE_THREAD_END);
}

translator *translator_fork(const translator *parent, trace_writer *writer) {
    translator *self = g_memdup2(parent, sizeof *parent);
    self->writer = writer;
    self->sites = site_table_copy(parent->sites, writer);
    address_map_copy(&self->slots, &parent->slots);
    self->named_types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    gpointer name, type;
    g_hash_table_iter_init(&each, parent->named_types);
    while (g_hash_table_iter_next(&each, &name, &type))
        g_hash_table_insert(self->named_types, g_strdup(name), type);
    /* Only the thread that forks lives on. */
    for (uint32_t thread = 1; thread < TRACE_MAX_THREADS; thread++)
        if (self->threads_alive[thread] && thread != parent->event.thread)
            end_thread(self, thread);
    self->event.thread = parent->event.thread;
    return self;
}

static inline uint32_t site_of(translator *self, const ring_record *record) {
    return site_table_find(self->sites, record->line, self->caller, self->event.thread);
}

/* `list` is TRACE_LISTS for none. */
static void end_block(translator *self, uint32_t *entry, trace_list list) {
    if (*entry == 0)
        return;
    uint32_t slot = self->event.slot = *entry - 1;
    self->event.list = list;
    *entry = 0;
    bool offered = list != TRACE_LISTS && !trace_writer_block_is_native(self->writer, slot) &&
                   trace_list_accepts(list, trace_writer_block_bytes(self->writer, slot));
    put(self, offered ? TRACE_GIVE : TRACE_FREE);
}

static inline void count_work(translator *self, const ring_record *record) {
    *(self->threads_importing[self->event.thread] ? &self->work->imported : &self->work->own) +=
        record->line != 0;
}

static void allocate(translator *self, const ring_record *record, uint64_t address) {
    uint32_t *entry = address_map_entry(&self->slots, address);
    end_block(self, entry, TRACE_LISTS);
    bool aligned = record->kind == RECORD_ALIGNED;
    self->event.site = site_of(self, record);
    self->event.domain = aligned ? TRACE_NATIVE : record->detail % RING_ZEROED;
    self->event.zeroed = !aligned && record->detail >= RING_ZEROED;
    self->event.alignment_bits = aligned ? record->detail : 0;
    self->event.type = self->entry_types[record->type];
    self->event.bytes = record->bytes;
    count_work(self, record);
    put(self, TRACE_ALLOC);
    *entry = self->event.slot + 1;
}

static void take(translator *self, const ring_record *record) {
    uint32_t *entry = address_map_entry(&self->slots, record->address);
    /* Still live if its death was not announced, as for an object that was nested too deep. */
    end_block(self, entry, record->kind == RECORD_POP ? record->detail : TRACE_LISTS);
    self->event.site = site_of(self, record);
    self->event.list = record->detail;
    count_work(self, record);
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
    self->event.site = site_of(self, record);
    /* The raw domain is malloc, and some code counts on that. */
    self->event.domain = trace_writer_block_is_native(self->writer, moved - 1) ? TRACE_NATIVE
                         : record->detail == TRACE_NATIVE                      ? TRACE_RAW
                                                                               : record->detail;
    self->event.bytes = record->bytes;
    put(self, TRACE_RESIZE);
}

static bool find_block(translator *self, const ring_record *record) {
    self->event.slot = *address_map_entry(&self->slots, record->address) - 1;
    return self->event.slot != TRACE_NO_SLOT;
}

static void touch(translator *self, const ring_record *record) {
    if (!find_block(self, record) ||
        trace_writer_block_bytes(self->writer, self->event.slot) < TRACE_LARGE_BLOCK_BYTES)
        return;
    self->event.old_bytes = record[1].bytes;
    self->event.bytes =
        MIN((uint64_t)record->bytes, trace_writer_block_bytes(self->writer, self->event.slot));
    if (self->event.old_bytes < self->event.bytes)
        put(self, TRACE_TOUCH);
}

static void reuse(translator *self, const ring_record *record) {
    if (!find_block(self, record))
        return;
    self->event.site = site_of(self, record);
    self->event.type = self->entry_types[record->type];
    put(self, TRACE_REUSE);
}

static void put_tally(translator *self, lookup_tally *tally) {
    if (tally->lookups == 0 && tally->collisions == 0)
        return;
    self->event.site = tally->site;
    self->event.type = tally->type;
    self->event.lookups = tally->lookups;
    self->event.unequal_comparisons = tally->collisions;
    put(self, TRACE_LOOKUPS);
    tally->lookups = tally->collisions = 0;
}

static void put_tallies(translator *self) {
    for (int i = 0; i < LOOKUP_TALLIES; i++)
        put_tally(self, &self->tallies[i]);
    self->records_since_flush = 0;
}

static void count_lookup(translator *self, const ring_record *record) {
    uint32_t site = site_of(self, record), type = self->entry_types[record->type];
    lookup_tally *tally = &self->tallies[(site * 31 + type) % LOOKUP_TALLIES];
    if (tally->site != site || tally->type != type) {
        put_tally(self, tally);
        *tally = (lookup_tally){.site = site, .type = type};
    }
    ++*(record->kind == RECORD_LOOKUP ? &tally->lookups : &tally->collisions);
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
        self->status.allocator_calls += record->detail % RING_ZEROED != TRACE_NATIVE;
        allocate(self, record, record->address);
        return;
    case RECORD_ALIGNED:
        allocate(self, record, record->address);
        return;
    case RECORD_REUSE:
        reuse(self, record);
        return;
    case RECORD_NATIVE_FREE:
        release(self, record);
        return;
    case RECORD_TOUCH:
        touch(self, record);
        return;
    case RECORD_CALLER:
        self->caller = record->line;
        return;
    case RECORD_LOOKUP:
    case RECORD_COLLISION:
        count_lookup(self, record);
        return;
    case RECORD_THREAD:
        event->thread = (uint32_t)record->bytes;
        self->threads_alive[event->thread] = true;
        return;
    case RECORD_THREAD_END:
        end_thread(self, event->thread);
        event->thread = 0;
        return;
    case RECORD_FORK:
        put_tallies(self);
        return;
    case RECORD_LINE:
        site_table_define(self->sites, record, event->thread);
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
        self->status.allocator_calls += record->detail != TRACE_NATIVE;
        resize(self, record, record[1].address);
        return;
    case RECORD_COLLECT:
        event->generation = record->detail;
        put(self, TRACE_COLLECT);
        return;
    case RECORD_COLLECTING:
        event->threshold = (uint32_t)record->bytes;
        put(self, TRACE_COLLECTING);
        return;
    case RECORD_CYCLE:
        if (find_block(self, record))
            put(self, TRACE_CYCLE);
        return;
    case RECORD_LEAVING:
        event->threshold = (uint32_t)record->bytes;
        self->stage = LEAVING;
        return;
    case RECORD_IMPORTING:
        event->importing = self->threads_importing[event->thread] = record->detail;
        put(self, TRACE_IMPORTING);
        return;
    case RECORD_MAPPER:
        event->bytes = record->address;
        event->data = (const uint8_t *)(record + 1);
        event->data_bytes = record->bytes;
        put(self, TRACE_MAPPER);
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

/* The trace keeps the heap as the program left it, and only marks what the collector then frees. */
static void translate_exit(translator *self, const ring_record *record) {
    if (record->kind == RECORD_COLLECTING) {
        self->stage = COLLECTING_AT_EXIT;
        put(self, TRACE_COLLECTING);
    } else if (record->kind == RECORD_CYCLE) {
        translate(self, record);
    } else if (record->kind == RECORD_COLLECT) {
        self->stage = LEAVING;
    } else if (record->kind == RECORD_FREE || record->kind == RECORD_NATIVE_FREE ||
               record->kind == RECORD_PUSH || record->kind == RECORD_REALLOC) {
        if (find_block(self, record) && self->stage == COLLECTING_AT_EXIT)
            put(self, TRACE_GARBAGE);
        *address_map_entry(&self->slots, record->address) = 0;
    }
}

bool translator_feed(translator *self, const ring_record *records, size_t count,
                     translator_on_fork *on_fork, void *context) {
    for (size_t i = 0; i < count && self->writing; i++) {
        const ring_record *record = &records[i];
        if (self->stage == RUNNING)
            translate(self, record);
        else
            translate_exit(self, record);
        if (record->kind == RECORD_FORK)
            on_fork(context, (unsigned)record->bytes);
        if (record->kind >= RECORD_TYPE)
            i += ring_payload_records(record->bytes);
    }
    if ((self->records_since_flush += count) >= RECORDS_PER_FLUSH)
        put_tallies(self);
    return self->writing;
}

void translator_finish(translator *self) {
    put_tallies(self);
    put_status(self);
    site_table_free(self->sites);
    address_map_clear(&self->slots);
    g_hash_table_unref(self->named_types);
    g_free(self);
}
