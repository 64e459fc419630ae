/* One pass over a trace, remembering each live block's type and birth. */
#include "census.h"

#include "trace_value.h"

typedef struct block_record {
    uint64_t birth : 40;
    /* An index into the census's types. */
    uint64_t type : 24;
} block_record;

typedef struct census_pass {
    census *counts;
    block_record *blocks;
    GHashTable *type_by_name;
    /* Indexes into the census's types. */
    uint32_t tuple_type, of_domain[TRACE_DOMAINS], of_list[TRACE_LISTS], of_id[TRACE_MAX_TYPES];
} census_pass;

static void free_type(gpointer type) {
    g_free(((census_type *)type)->name);
    g_free(type);
}

static uint32_t find_type(census_pass *pass, const char *name) {
    gpointer index;
    if (g_hash_table_lookup_extended(pass->type_by_name, name, NULL, &index))
        return GPOINTER_TO_UINT(index);
    GPtrArray *types = pass->counts->types;
    census_type *type = g_new0(census_type, 1);
    type->name = g_strdup(name);
    g_hash_table_insert(pass->type_by_name, type->name, GUINT_TO_POINTER(types->len));
    g_ptr_array_add(types, type);
    return types->len - 1;
}

static void add_known_types(census_pass *pass) {
    pass->tuple_type = pass->of_id[TRACE_TYPE_TUPLE] = find_type(pass, "tuple");
    pass->of_domain[TRACE_RAW] = find_type(pass, "(raw buffers)");
    pass->of_domain[TRACE_MEM] = find_type(pass, "(arrays and tables)");
    pass->of_domain[TRACE_OBJECT] = find_type(pass, "(other object memory)");
    pass->of_domain[TRACE_NATIVE] = find_type(pass, "(malloc in C libraries)");
    for (int list = 0; list < TRACE_LISTS; list++) {
        const char *name = trace_lists[list].type_name;
        pass->of_list[list] = name != NULL ? find_type(pass, name) : pass->of_domain[TRACE_MEM];
    }
}

static void name_type(census_pass *pass, const trace_event *event) {
    g_autofree char *name = g_utf8_make_valid((const char *)event->data, (gssize)event->data_bytes);
    for (char *c = name; *c != '\0'; c++)
        if (g_ascii_iscntrl(*c))
            *c = '?';
    pass->of_id[event->type] = find_type(pass, name);
}

typedef enum { BORN, GREW_INTO, LEFT } block_change;

static inline void tally(census_tally *into, uint64_t bytes, block_change change) {
    into->live.count += change == LEFT ? UINT64_MAX : 1;
    into->live.bytes += change == LEFT ? 0 - bytes : bytes;
    into->made.count += change == BORN;
    into->made.bytes += change == BORN ? bytes : 0;
}

static inline void count_block(census_pass *pass, uint32_t type, uint64_t bytes,
                               block_change change) {
    census *counts = pass->counts;
    unsigned size_class = bytes <= 16 ? 0 : g_bit_storage(bytes - 1) - 4;
    tally(&counts->all, bytes, change);
    tally(&counts->sizes[MIN(size_class, CENSUS_SIZE_CLASSES - 1)], bytes, change);
    tally(&((census_type *)counts->types->pdata[type])->tally, bytes, change);
    if (type == pass->of_domain[TRACE_NATIVE])
        tally(&counts->native, bytes, change);
    /* Other releases have tuples of other sizes. */
    if (type != pass->tuple_type || !counts->outline.header.has_freelists ||
        bytes < trace_lists[TRACE_LIST_TUPLE_1].block_bytes)
        return;
    uint64_t length = (bytes - TRACE_TUPLE_BASE_BYTES) / 8;
    tally(&counts->tuples[MIN(length, CENSUS_TUPLE_CLASSES) - 1], bytes, change);
    if (bytes % 16 != 0)
        tally(&counts->padded_tuples, bytes, change);
}

static void count_birth(census_pass *pass, const trace_event *event) {
    uint32_t type = event->kind == TRACE_TAKE        ? pass->of_list[event->list]
                    : event->type == TRACE_TYPE_NONE ? pass->of_domain[event->domain]
                                                     : pass->of_id[event->type];
    count_block(pass, type, event->bytes, BORN);
    pass->blocks[event->slot] = (block_record){pass->counts->all.made.count, type};
}

static void count_death(census_pass *pass, const trace_event *event) {
    block_record block = pass->blocks[event->slot];
    uint64_t later = pass->counts->all.made.count - block.birth;
    int lifetime = 0;
    for (uint64_t bound = 1; later >= bound && lifetime < CENSUS_LIFETIME_CLASSES - 1; bound *= 10)
        lifetime++;
    pass->counts->lifetimes[lifetime]++;
    count_block(pass, block.type, event->bytes, LEFT);
}

/* The value is known to be well formed. */
static void count_hashed_value(census *counts, trace_cursor *cursor, bool hashed) {
    trace_value value;
    trace_value_read(cursor, &value);
    bool is_tuple = value.kind == TRACE_VALUE_TUPLE || value.kind == TRACE_VALUE_OPAQUE_TUPLE;
    counts->opaque_hashes += trace_value_is_opaque(&value);
    counts->tuple_hashes += hashed && is_tuple;
    counts->cached_tuple_hashes += hashed && is_tuple && value.cached;
    for (size_t i = 0; trace_value_has_items(&value) && i < value.length; i++)
        count_hashed_value(counts, cursor, hashed && is_tuple && !value.cached);
}

static void count_status(census *counts, const trace_status *status) {
    if (counts->events[TRACE_STATUS] == 0)
        counts->first_status = *status;
    counts->last_status = *status;
    uint64_t rss_bytes = status->anonymous_bytes + status->file_bytes;
    if (rss_bytes >= counts->highest_rss_bytes) {
        counts->highest_rss_bytes = rss_bytes;
        counts->mmap_bytes_at_peak = status->mmap_bytes;
    }
}

static bool count_event(census_pass *pass, const trace_event *event) {
    census *counts = pass->counts;
    counts->threads = MAX(counts->threads, event->thread + 1);
    switch (event->kind) {
    case TRACE_ALLOC:
    case TRACE_TAKE:
        count_birth(pass, event);
        break;
    case TRACE_RESIZE:
        count_block(pass, pass->blocks[event->slot].type, event->old_bytes, LEFT);
        count_block(pass, pass->blocks[event->slot].type, event->bytes, GREW_INTO);
        break;
    case TRACE_FREE:
    case TRACE_GIVE:
        count_death(pass, event);
        break;
    case TRACE_HASH:
    case TRACE_SET_ADD:
    case TRACE_SET_LOOKUP:
        if (!trace_values_are_valid(event))
            return false;
        count_hashed_value(counts, &(trace_cursor){event->data, event->data + event->data_bytes, 0},
                           true);
        break;
    case TRACE_REUSE:
        count_death(pass, event);
        count_block(pass, pass->of_id[event->type], event->bytes, BORN);
        pass->blocks[event->slot] =
            (block_record){counts->all.made.count, pass->of_id[event->type]};
        break;
    case TRACE_FORKED:
        counts->highest_rss_bytes = 0;
        break;
    case TRACE_COMPARE:
    case TRACE_TOUCH:
    case TRACE_TEXT:
    case TRACE_SITE:
    case TRACE_LOOKUPS:
    case TRACE_THREAD_END:
    case TRACE_COLLECTING:
    case TRACE_IMPORTING:
    case TRACE_GARBAGE:
    case TRACE_MAPPER:
    case TRACE_RECORDING:
        break;
    case TRACE_COLLECT:
        counts->collections[event->generation]++;
        break;
    case TRACE_TYPE_NAME:
        name_type(pass, event);
        break;
    case TRACE_CLOCK:
        counts->duration_us += event->elapsed_us;
        break;
    case TRACE_STATUS:
        count_status(counts, &event->status);
        break;
    case TRACE_END:
        counts->ending = event->ending;
        return true;
    }
    counts->events[event->kind]++;
    return true;
}

static void mark_peak(census_tally *tallies, size_t count) {
    for (size_t i = 0; i < count; i++)
        tallies[i].at_peak = tallies[i].live;
}

static void mark_all_peaks(census *counts) {
    mark_peak(&counts->all, 1);
    mark_peak(&counts->native, 1);
    mark_peak(&counts->padded_tuples, 1);
    mark_peak(counts->sizes, CENSUS_SIZE_CLASSES);
    mark_peak(counts->tuples, CENSUS_TUPLE_CLASSES);
    for (guint i = 0; i < counts->types->len; i++)
        mark_peak(&((census_type *)counts->types->pdata[i])->tally, 1);
}

static bool count_events(census_pass *pass, trace_reader *reader, trace_error *error) {
    uint64_t operations = 0;
    trace_event event;
    do {
        if (!trace_read(reader, &event, error))
            return false;
        if (!count_event(pass, &event))
            return trace_reader_fail(reader, "holds a malformed value", error);
        if (event.kind <= TRACE_COLLECT && ++operations == pass->counts->outline.peak_operation)
            mark_all_peaks(pass->counts);
    } while (event.kind != TRACE_END);
    return true;
}

bool census_take(census *counts, const char *path, trace_error *error) {
    *counts = (census){.types = g_ptr_array_new_with_free_func(free_type)};
    trace_reader *reader = trace_reader_open(path, false, error);
    if (reader == NULL)
        return false;
    counts->outline = *trace_reader_outline(reader);
    census_pass *pass = g_new0(census_pass, 1);
    pass->counts = counts;
    pass->blocks = g_try_new(block_record, (size_t)counts->outline.slots + 1);
    pass->type_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    add_known_types(pass);
    bool counted = pass->blocks != NULL ? count_events(pass, reader, error)
                                        : trace_fail(error, "out of memory");
    g_hash_table_unref(pass->type_by_name);
    g_free(pass->blocks);
    g_free(pass);
    trace_reader_close(reader);
    return counted;
}

void census_clear(census *counts) {
    g_clear_pointer(&counts->types, g_ptr_array_unref);
}
