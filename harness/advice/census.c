/* Reads the events, remembering each live block's line, type and birth. */
#include "census_pass.h"

#include "errors.h"
#include "plain_text.h"
#include "trace_value.h"

enum { MOST_MOMENTS = 512 };

/* Holders */

static uint32_t find_type(census_pass *pass, const char *name) {
    holders *known = &pass->counts->holders;
    uint32_t index = holders_find_type(known, name);
    for (guint i = pass->type_watches->len; i < known->types->len; i++)
        g_array_append_vals(pass->type_watches,
                            &(holder_watch){.held = &holder_at(known->types, i)->held}, 1);
    return index;
}

static void add_site(census_pass *pass, const holder *line) {
    holders *known = &pass->counts->holders;
    uint32_t index = holders_find_line(known, line);
    g_array_append_val(pass->line_of_site, index);
    for (guint i = pass->line_watches->len; i < known->lines->len; i++) {
        holder_watch watch = {.held = &holder_at(known->lines, i)->held};
        /* The file may have been written over since. */
        if (pass->earlier != NULL && i < pass->earlier->line_watches->len)
            garbage_recall_line(&watch, watch_at(pass->earlier->line_watches, i));
        g_array_append_val(pass->line_watches, watch);
    }
}

static uint32_t line_of(const census_pass *pass, uint32_t site) {
    return g_array_index(pass->line_of_site, uint32_t, site);
}

static holder *line_at_site(const census_pass *pass, uint32_t site) {
    return holder_at(pass->counts->holders.lines, line_of(pass, site));
}

static const char *text_of(census_pass *pass, const trace_event *event) {
    g_autofree char *raw = g_strndup((const char *)event->data, event->data_bytes);
    g_autofree char *text = plain_text(raw != NULL ? raw : "", "");
    return holders_intern(&pass->counts->holders, text);
}

static void define_site(census_pass *pass, const trace_site *place) {
    add_site(pass,
             &(holder){.file = pass->texts->pdata[place->file],
                       .function = pass->texts->pdata[place->function],
                       .line = place->line,
                       .in_library = place->in_library,
                       .caller = place->caller != TRACE_NO_SITE ? line_at_site(pass, place->caller)
                                                                : NULL});
}

static void know_first_holders(census_pass *pass) {
    census *counts = pass->counts;
    pass->type_of_id[TRACE_TYPE_NONE] =
        find_type(pass, counts->outline.header.has_types ? "(buffers and tables)" : "(any type)");
    pass->type_of_id[TRACE_TYPE_TUPLE] = find_type(pass, "tuple");
    pass->native_type = find_type(pass, "(malloc in C libraries)");
    counts->native = holder_at(counts->holders.types, pass->native_type);
    for (int list = 0; list < TRACE_LISTS; list++) {
        const char *name = trace_lists[list].type_name;
        pass->type_of_list[list] =
            name != NULL ? find_type(pass, name) : pass->type_of_id[TRACE_TYPE_NONE];
    }
    g_ptr_array_add(pass->texts, NULL);
    add_site(pass, &(holder){0});
}

/* Blocks */

/* `live` wraps around to subtract. */
typedef struct block_change {
    census_amount live, made;
} block_change;

static inline void apply(census_tally *into, block_change change) {
    into->live.count += change.live.count;
    into->live.bytes += change.live.bytes;
    into->made.count += change.made.count;
    into->made.bytes += change.made.bytes;
}

static inline void count_block(census_pass *pass, census_block block, uint64_t bytes,
                               block_change change) {
    census *counts = pass->counts;
    block_watches of = watches_of(pass, block);
    for (size_t i = 0; i < G_N_ELEMENTS(of.each); i++)
        apply(&of.each[i]->held->tally, change);
    unsigned size_class = bytes <= 16 ? 0 : g_bit_storage(bytes - 1) - 4;
    apply(&counts->sizes[MIN(size_class, CENSUS_SIZE_CLASSES - 1)], change);
    /* Other releases have tuples of other sizes. */
    if (block.type != pass->type_of_id[TRACE_TYPE_TUPLE] || !counts->outline.header.has_freelists ||
        bytes < trace_lists[TRACE_LIST_TUPLE_1].block_bytes)
        return;
    uint64_t length = (bytes - TRACE_TUPLE_BASE_BYTES) / 8;
    apply(&counts->tuples[MIN(length, CENSUS_TUPLE_CLASSES) - 1], change);
    if (bytes % 16 != 0)
        apply(&counts->padded_tuples, change);
}

static inline void count_departure(census_pass *pass, census_block block, uint64_t bytes) {
    count_block(pass, block, bytes, (block_change){.live = {UINT64_MAX, 0 - bytes}});
}

static inline bool is_inherited(const census_pass *pass) {
    return pass->operations < pass->counts->outline.inherited_operations;
}

/* A block belongs to the line that made it or last resized it, as in tracemalloc. */
static inline void place_block(census_pass *pass, const trace_event *event, uint32_t type,
                               uint64_t birth, census_amount made) {
    bool is_apart = pass->inherited_apart && is_inherited(pass);
    census_block *block = &pass->counts->blocks[event->slot];
    *block = (census_block){.birth = birth,
                            .type = is_apart ? HOLDER_INHERITED : type,
                            .line = is_apart ? HOLDER_INHERITED : line_of(pass, event->site),
                            .is_own = !is_inherited(pass) && !pass->importing[event->thread]};
    count_block(pass, *block, event->bytes, (block_change){{1, event->bytes}, made});
    pass->garbage.fall_bytes = 0;
    if (block->is_own)
        growth_add(pass, block, event->bytes);
}

static void count_birth(census_pass *pass, const trace_event *event, uint32_t type) {
    place_block(pass, event, type, ++pass->births, (census_amount){1, event->bytes});
    if (pass->counts->blocks[event->slot].is_own)
        growth_step(pass);
}

/* The kept bytes take the new size first, lest they dip. */
static void count_resize(census_pass *pass, const trace_event *event) {
    census_block old = pass->counts->blocks[event->slot];
    count_departure(pass, old, event->old_bytes);
    place_block(pass, event,
                old.type != HOLDER_INHERITED ? old.type : pass->type_of_id[TRACE_TYPE_NONE],
                old.birth, (census_amount){0, event->bytes - MIN(event->old_bytes, event->bytes)});
    if (old.is_kept)
        growth_remove(pass, old, event->old_bytes);
    if (pass->counts->blocks[event->slot].is_own)
        growth_step(pass);
}

static void count_death(census_pass *pass, const trace_event *event) {
    census_block block = pass->counts->blocks[event->slot];
    uint64_t later = pass->births - block.birth;
    int lifetime = 0;
    for (uint64_t bound = 1; later >= bound && lifetime < CENSUS_LIFETIME_CLASSES - 1; bound *= 10)
        lifetime++;
    pass->counts->lifetimes[lifetime]++;
    count_departure(pass, block, event->bytes);
    if (block.is_kept)
        growth_remove(pass, block, event->bytes);
    garbage_note_death(pass, block, event);
}

static void mark_peaks(census_tally *tallies, size_t count) {
    for (size_t i = 0; i < count; i++)
        tallies[i].at_peak = tallies[i].live;
}

static void mark_all_peaks(census *counts) {
    holders *known = &counts->holders;
    mark_peaks(&known->all.tally, 1);
    mark_peaks(&counts->padded_tuples, 1);
    mark_peaks(counts->sizes, CENSUS_SIZE_CLASSES);
    mark_peaks(counts->tuples, CENSUS_TUPLE_CLASSES);
    for (guint i = 0; i < known->types->len; i++)
        mark_peaks(&holder_at(known->types, i)->held.tally, 1);
    for (guint i = 0; i < known->lines->len; i++)
        mark_peaks(&holder_at(known->lines, i)->held.tally, 1);
}

/* The process */

static census_moment higher(census_moment a, census_moment b) {
    return a.live_bytes + a.rss_bytes > b.live_bytes + b.rss_bytes ? a : b;
}

static census_moment moment_now(const census *counts) {
    return (census_moment){counts->duration_us, counts->holders.all.tally.live.bytes,
                           census_rss_bytes(&counts->last_status)};
}

/* Thinning keeps the higher of two readings, so the peak survives it. */
static void add_moment(census_pass *pass) {
    GArray *timeline = pass->counts->timeline;
    census_moment *points = (census_moment *)timeline->data, now = moment_now(pass->counts);
    if (pass->merged > 0 && pass->merged < pass->stride) {
        points[timeline->len - 1] = higher(points[timeline->len - 1], now);
        pass->merged++;
        return;
    }
    if (timeline->len == MOST_MOMENTS) {
        for (size_t i = 0; i < MOST_MOMENTS / 2; i++)
            points[i] = higher(points[2 * i], points[2 * i + 1]);
        g_array_set_size(timeline, MOST_MOMENTS / 2);
        pass->stride *= 2;
    }
    g_array_append_val(timeline, now);
    pass->merged = 1;
}

static void count_status(census_pass *pass, const trace_status *process) {
    census *counts = pass->counts;
    pass->status.process = *process;
    if (counts->events[TRACE_STATUS] == 0)
        counts->first_status = pass->status;
    counts->last_status = pass->status;
    if (census_rss_bytes(&pass->status) >= census_rss_bytes(&counts->highest_status))
        counts->highest_status = pass->status;
    add_moment(pass);
}

/* Events */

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

static void count_collection(census_pass *pass, const trace_event *event) {
    census *counts = pass->counts;
    counts->collections[event->generation]++;
    if (!counts->outline.header.has_phases)
        counts->suspected_garbage_bytes =
            MAX(counts->suspected_garbage_bytes, pass->garbage.fall_bytes);
    garbage_end_collection(pass, event->generation == TRACE_GENERATIONS - 1);
}

static void count_description(census_pass *pass, const trace_event *event) {
    census *counts = pass->counts;
    switch (event->kind) {
    case TRACE_TYPE_NAME:
        pass->type_of_id[event->type] = find_type(pass, text_of(pass, event));
        break;
    case TRACE_TEXT:
        g_ptr_array_add(pass->texts, (gpointer)text_of(pass, event));
        break;
    case TRACE_SITE:
        define_site(pass, &event->place);
        break;
    case TRACE_LOOKUPS:
        holders_add_lookups(
            &counts->holders,
            (lookup_tally){line_at_site(pass, event->site),
                           holder_at(counts->holders.types, pass->type_of_id[event->type]),
                           event->lookups, event->unequal_comparisons});
        break;
    case TRACE_CLOCK:
        counts->duration_us += event->elapsed_us;
        break;
    case TRACE_MAPPER:
        pass->status.mapper = event->data_bytes > 0 ? text_of(pass, event) : NULL;
        pass->status.mapper_bytes = event->bytes;
        break;
    case TRACE_STATUS:
        count_status(pass, &event->status);
        break;
    case TRACE_FORKED:
        counts->highest_status = (census_status){0};
        if (pass->inherited_apart)
            g_hash_table_remove_all(counts->holders.lookups);
        break;
    case TRACE_IMPORTING:
    case TRACE_THREAD_END:
        pass->importing[event->thread] = event->kind == TRACE_IMPORTING && event->importing;
        break;
    case TRACE_COLLECTING:
        garbage_begin_collection(pass, event);
        break;
    case TRACE_CYCLE:
        garbage_note_cycle(pass, counts->blocks[event->slot]);
        break;
    case TRACE_GARBAGE:
        garbage_note_death(pass, counts->blocks[event->slot], event);
        break;
    default:
        break;
    }
}

/* False for a malformed value. */
static inline bool count_event(census_pass *pass, const trace_event *event) {
    switch (event->kind) {
    case TRACE_ALLOC:
        count_birth(pass, event,
                    event->domain == TRACE_NATIVE ? pass->native_type
                                                  : pass->type_of_id[event->type]);
        return true;
    case TRACE_TAKE:
        count_birth(pass, event, pass->type_of_list[event->list]);
        return true;
    case TRACE_RESIZE:
        count_resize(pass, event);
        return true;
    case TRACE_FREE:
    case TRACE_GIVE:
        count_death(pass, event);
        return true;
    case TRACE_REUSE:
        count_death(pass, event);
        count_birth(pass, event, pass->type_of_id[event->type]);
        return true;
    case TRACE_HASH:
    case TRACE_SET_ADD:
    case TRACE_SET_LOOKUP:
        if (!trace_values_are_valid(event))
            return false;
        count_hashed_value(pass->counts,
                           &(trace_cursor){event->data, event->data + event->data_bytes, 0}, true);
        return true;
    case TRACE_COLLECT:
        count_collection(pass, event);
        return true;
    default:
        count_description(pass, event);
        return true;
    }
}

static bool count_events(census_pass *pass, trace_reader *reader, trace_error *error) {
    census *counts = pass->counts;
    trace_event event;
    while (trace_read(reader, &event, error)) {
        if (event.kind == TRACE_END) {
            counts->ending = event.ending;
            garbage_end_collection(pass, false);
            growth_conclude(pass);
            g_array_append_vals(counts->timeline, (census_moment[]){moment_now(counts)}, 1);
            return true;
        }
        if (!count_event(pass, &event))
            return trace_reader_fail(reader, "holds a malformed value", error);
        counts->events[event.kind]++;
        counts->threads = MAX(counts->threads, event.thread + 1);
        if (event.kind <= TRACE_COLLECT && ++pass->operations == counts->outline.peak_operation)
            mark_all_peaks(counts);
    }
    return false;
}

static void pass_free(census_pass *pass) {
    g_clear_pointer(&pass->counts, census_free);
    g_array_unref(pass->line_watches);
    g_array_unref(pass->type_watches);
    g_array_unref(pass->garbage.batch_lines);
    g_array_unref(pass->garbage.batch_types);
    g_ptr_array_unref(pass->garbage.waiting);
    g_ptr_array_unref(pass->texts);
    g_array_unref(pass->line_of_site);
    g_free(pass);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(census_pass, pass_free)

static census_pass *pass_new(const trace_outline *outline, unsigned options,
                             const census_pass *earlier) {
    census_pass *pass = g_new0(census_pass, 1);
    census *counts = pass->counts = g_new0(census, 1);
    counts->outline = *outline;
    counts->timeline = g_array_new(FALSE, FALSE, sizeof(census_moment));
    holders_init(&counts->holders);
    pass->earlier = earlier;
    pass->inherited_apart = options & CENSUS_INHERITED_APART;
    pass->all.held = &counts->holders.all;
    pass->line_watches = g_array_new(FALSE, FALSE, sizeof(holder_watch));
    pass->type_watches = g_array_new(FALSE, FALSE, sizeof(holder_watch));
    pass->garbage.batch_lines = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    pass->garbage.batch_types = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    pass->garbage.waiting = g_ptr_array_new();
    pass->texts = g_ptr_array_new();
    pass->line_of_site = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    pass->stride = 1;
    know_first_holders(pass);
    growth_begin(pass);
    return pass;
}

static census *read_trace(trace_reader *reader, unsigned options, trace_error *error) {
    const trace_outline *outline = trace_reader_outline(reader);
    g_autoptr(census_pass) first = pass_new(outline, options, NULL);
    if ((first->counts->blocks = g_try_new0(census_block, (size_t)outline->slots + 1)) == NULL) {
        trace_fail(error, "out of memory");
        return NULL;
    }
    if (!count_events(first, reader, error))
        return NULL;
    if (!(options & CENSUS_TWICE))
        return g_steal_pointer(&first->counts);
    g_autoptr(census_pass) second = pass_new(outline, options, first);
    second->counts->blocks = g_steal_pointer(&first->counts->blocks);
    trace_reader_rewind(reader);
    return count_events(second, reader, error) ? g_steal_pointer(&second->counts) : NULL;
}

census *census_take(const char *path, unsigned options, GError **error) {
    trace_error problem;
    trace_reader *reader = trace_reader_open(path, false, &problem);
    census *counts = reader != NULL ? read_trace(reader, options, &problem) : NULL;
    trace_reader_close(reader);
    if (counts == NULL)
        (void)fail_input(error, "%s: %s", path, problem.text);
    return counts;
}

void census_free(census *self) {
    holders_clear(&self->holders);
    g_array_unref(self->timeline);
    g_free(self->blocks);
    g_free(self);
}

void census_pin(census *self, uint32_t slot, uint32_t bytes) {
    census_block block = self->blocks[slot];
    self->holders.all.pinned_bytes += bytes;
    holder_at(self->holders.lines, block.line)->held.pinned_bytes += bytes;
    holder_at(self->holders.types, block.type)->held.pinned_bytes += bytes;
}
