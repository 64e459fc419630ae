#include "holdings.h"

#include "errors.h"
#include "plain_text.h"

enum { MOST_MOMENTS = 512 };

typedef struct held_block {
    /* Indexes into the lines and the types. */
    uint32_t line, type;
} held_block;

typedef struct reading {
    holdings *into;
    /* By the trace's numbers: strings, and indexes into the lines and the types. */
    GPtrArray *texts;
    GArray *line_of_site;
    uint32_t type_of_id[TRACE_MAX_TYPES], type_of_list[TRACE_LISTS], untyped, native;
    /* From a holder, and from a name, to an index. */
    GHashTable *known_lines, *known_types;
    uint64_t operations, clock_us;
    /* The part that is running, -1 before a fork, and the operation that begins the next. */
    int part;
    uint64_t next_part;
    /* One moment stands for `stride` readings, of which the last has seen `merged`. */
    unsigned stride, merged;
} reading;

static holder *holder_at(const GPtrArray *holders, uint32_t index) {
    return holders->pdata[index];
}

/* Strings are interned, so their addresses tell them apart. A line's functions count as one. */
static guint hash_line(gconstpointer key) {
    const holder *line = key;
    return (g_direct_hash(line->file) * 31 + g_direct_hash(line->caller)) * 31 + line->line;
}

static gboolean same_line(gconstpointer left, gconstpointer right) {
    const holder *a = left, *b = right;
    return a->file == b->file && a->line == b->line && a->caller == b->caller;
}

static guint hash_lookup(gconstpointer key) {
    const lookup_tally *tally = key;
    return g_direct_hash(tally->line) * 31 + g_direct_hash(tally->type);
}

static gboolean same_lookup(gconstpointer left, gconstpointer right) {
    const lookup_tally *a = left, *b = right;
    return a->line == b->line && a->type == b->type;
}

static const char *intern(reading *self, const trace_event *event) {
    g_autofree char *raw = g_strndup((const char *)event->data, event->data_bytes);
    g_autofree char *text = plain_text(raw != NULL ? raw : "", "");
    return g_string_chunk_insert_const(self->into->strings, text);
}

static uint32_t find_type(reading *self, const char *name) {
    GPtrArray *types = self->into->types;
    gpointer index;
    if (g_hash_table_lookup_extended(self->known_types, name, NULL, &index))
        return GPOINTER_TO_UINT(index);
    g_hash_table_insert(self->known_types, (gpointer)name, GUINT_TO_POINTER(types->len));
    g_ptr_array_add(types, g_memdup2(&(holder){.name = name}, sizeof(holder)));
    return types->len - 1;
}

static void add_site(reading *self, const holder *line) {
    GPtrArray *lines = self->into->lines;
    gpointer found;
    if (!g_hash_table_lookup_extended(self->known_lines, line, NULL, &found)) {
        found = GUINT_TO_POINTER(lines->len);
        g_ptr_array_add(lines, g_memdup2(line, sizeof *line));
        g_hash_table_insert(self->known_lines, lines->pdata[lines->len - 1], found);
    }
    uint32_t index = GPOINTER_TO_UINT(found);
    g_array_append_val(self->line_of_site, index);
}

static uint32_t line_of(const reading *self, uint32_t site) {
    return g_array_index(self->line_of_site, uint32_t, site);
}

static void define_site(reading *self, const trace_site *place) {
    add_site(self,
             &(holder){.file = self->texts->pdata[place->file],
                       .function = self->texts->pdata[place->function],
                       .line = place->line,
                       .in_library = place->in_library,
                       .caller = place->caller == TRACE_NO_SITE
                                     ? NULL
                                     : holder_at(self->into->lines, line_of(self, place->caller))});
}

/* The three holdings that a block counts in. */
typedef struct owners {
    holding *each[3];
} owners;

static owners owners_of(holdings *self, uint32_t slot) {
    held_block block = self->blocks[slot];
    return (owners){{&self->all, &holder_at(self->lines, block.line)->held,
                     &holder_at(self->types, block.type)->held}};
}

/* Of a resized block, only the bytes that it gained are newly allocated. */
static void add_block(reading *self, const trace_event *event, uint32_t type) {
    self->into->blocks[event->slot] = (held_block){line_of(self, event->site), type};
    bool resized = event->kind == TRACE_RESIZE;
    owners of = owners_of(self->into, event->slot);
    for (size_t i = 0; i < G_N_ELEMENTS(of.each); i++) {
        of.each[i]->live_bytes += event->bytes;
        of.each[i]->live_blocks++;
        of.each[i]->allocated_bytes +=
            event->bytes - (resized ? MIN(event->old_bytes, event->bytes) : 0);
        of.each[i]->allocated_blocks += !resized;
    }
}

static void lower_floors(const reading *self, owners of) {
    for (size_t i = 0; self->part >= 0 && i < G_N_ELEMENTS(of.each); i++)
        of.each[i]->floors[self->part] =
            MIN(of.each[i]->floors[self->part], of.each[i]->live_bytes);
}

static owners remove_block(reading *self, uint32_t slot, uint64_t bytes) {
    owners of = owners_of(self->into, slot);
    for (size_t i = 0; i < G_N_ELEMENTS(of.each); i++) {
        of.each[i]->live_bytes -= bytes;
        of.each[i]->live_blocks--;
    }
    return of;
}

/* A block belongs to the line that last resized it, as in tracemalloc. */
static void replace_block(reading *self, const trace_event *event, uint64_t old_bytes,
                          uint32_t type) {
    owners before = remove_block(self, event->slot, old_bytes);
    add_block(self, event, type);
    lower_floors(self, before);
}

static void count_lookups(reading *self, const trace_event *event) {
    holdings *into = self->into;
    lookup_tally key = {.line = holder_at(into->lines, line_of(self, event->site)),
                        .type = holder_at(into->types, self->type_of_id[event->type])};
    lookup_tally *tally = g_hash_table_lookup(into->lookups, &key);
    if (tally == NULL)
        g_hash_table_add(into->lookups, tally = g_memdup2(&key, sizeof key));
    tally->lookups += event->lookups;
    tally->unequal_comparisons += event->unequal_comparisons;
}

static moment higher(moment a, moment b) {
    return a.live_bytes + a.rss_bytes > b.live_bytes + b.rss_bytes ? a : b;
}

static moment moment_now(const reading *self) {
    const trace_status *status = &self->into->last_status;
    return (moment){self->clock_us, self->into->all.live_bytes,
                    status->anonymous_bytes + status->file_bytes};
}

/* Thinning keeps the higher of two readings, so the peak survives it. */
static void add_moment(reading *self) {
    GArray *timeline = self->into->timeline;
    moment *points = (moment *)timeline->data, now = moment_now(self);
    if (self->merged > 0 && self->merged < self->stride) {
        points[timeline->len - 1] = higher(points[timeline->len - 1], now);
        self->merged++;
        return;
    }
    if (timeline->len == MOST_MOMENTS) {
        for (size_t i = 0; i < MOST_MOMENTS / 2; i++)
            points[i] = higher(points[2 * i], points[2 * i + 1]);
        g_array_set_size(timeline, MOST_MOMENTS / 2);
        self->stride *= 2;
    }
    g_array_append_val(timeline, now);
    self->merged = 1;
}

static void note_status(reading *self, const trace_status *status) {
    holdings *into = self->into;
    if (into->first_status.peak_rss_bytes == 0)
        into->first_status = *status;
    into->last_status = *status;
    if (status->anonymous_bytes >= into->highest_status.anonymous_bytes)
        into->highest_status = *status;
    add_moment(self);
}

static void take_event(reading *self, const trace_event *event) {
    switch (event->kind) {
    case TRACE_ALLOC:
        add_block(self, event,
                  event->domain == TRACE_NATIVE ? self->native : self->type_of_id[event->type]);
        break;
    case TRACE_TAKE:
        add_block(self, event, self->type_of_list[event->list]);
        break;
    case TRACE_RESIZE:
        replace_block(self, event, event->old_bytes, self->into->blocks[event->slot].type);
        break;
    case TRACE_REUSE:
        replace_block(self, event, event->bytes, self->type_of_id[event->type]);
        break;
    case TRACE_FREE:
    case TRACE_GIVE:
        lower_floors(self, remove_block(self, event->slot, event->bytes));
        break;
    case TRACE_TYPE_NAME:
        self->type_of_id[event->type] = find_type(self, intern(self, event));
        break;
    case TRACE_TEXT:
        g_ptr_array_add(self->texts, (gpointer)intern(self, event));
        break;
    case TRACE_SITE:
        define_site(self, &event->place);
        break;
    case TRACE_LOOKUPS:
        count_lookups(self, event);
        break;
    case TRACE_CLOCK:
        self->clock_us += event->elapsed_us;
        break;
    case TRACE_STATUS:
        note_status(self, &event->status);
        break;
    case TRACE_FORKED:
        self->into->highest_status = (trace_status){0};
        break;
    default:
        break;
    }
    self->into->has_threads |= event->thread != 0;
}

static void for_each_holding(reading *self, void (*visit)(holding *held, int part)) {
    holdings *into = self->into;
    visit(&into->all, self->part);
    for (guint i = 0; i < into->lines->len; i++)
        visit(&holder_at(into->lines, i)->held, self->part);
    for (guint i = 0; i < into->types->len; i++)
        visit(&holder_at(into->types, i)->held, self->part);
}

static void begin_floor(holding *held, int part) {
    held->floors[part] = held->live_bytes;
}

static void mark_peak(holding *held, int part) {
    (void)part;
    held->peak_bytes = held->live_bytes;
}

static void begin_parts(reading *self) {
    const trace_outline *outline = &self->into->outline;
    uint64_t own = outline->operations - outline->inherited_operations;
    while (self->part < HOLDING_PARTS - 1 && self->operations >= self->next_part) {
        self->part++;
        for_each_holding(self, begin_floor);
        self->next_part = outline->inherited_operations + own * (self->part + 1) / HOLDING_PARTS;
    }
}

static bool read_events(reading *self, trace_reader *reader, trace_error *error) {
    trace_event event;
    do {
        begin_parts(self);
        if (!trace_read(reader, &event, error))
            return false;
        take_event(self, &event);
        if (event.kind <= TRACE_COLLECT && ++self->operations == self->into->outline.peak_operation)
            for_each_holding(self, mark_peak);
    } while (event.kind != TRACE_END);
    self->into->ending = event.ending;
    moment last = moment_now(self);
    g_array_append_val(self->into->timeline, last);
    return true;
}

static void know_first_holders(reading *self) {
    bool has_types = self->into->outline.header.has_types;
    self->untyped = self->type_of_id[TRACE_TYPE_NONE] =
        find_type(self, has_types ? "(buffers and tables)" : "(any type)");
    self->native = find_type(self, "(malloc in C libraries)");
    self->type_of_id[TRACE_TYPE_TUPLE] = find_type(self, "tuple");
    for (int list = 0; list < TRACE_LISTS; list++) {
        const char *name = trace_lists[list].type_name;
        self->type_of_list[list] = name != NULL ? find_type(self, name) : self->untyped;
    }
    g_ptr_array_add(self->texts, NULL);
    add_site(self, &(holder){0});
}

static bool read_all(holdings *into, trace_reader *reader, trace_error *error) {
    into->outline = *trace_reader_outline(reader);
    if ((into->blocks = g_try_new0(held_block, (size_t)into->outline.slots + 1)) == NULL)
        return trace_fail(error, "out of memory");
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    g_autoptr(GArray) line_of_site = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) known_lines = g_hash_table_new(hash_line, same_line);
    g_autoptr(GHashTable) known_types = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree reading *self = g_new(reading, 1);
    *self = (reading){.into = into,
                      .texts = texts,
                      .line_of_site = line_of_site,
                      .known_lines = known_lines,
                      .known_types = known_types,
                      .part = -1,
                      .next_part = into->outline.inherited_operations,
                      .stride = 1};
    know_first_holders(self);
    return read_events(self, reader, error);
}

holdings *holdings_read(const char *path, GError **error) {
    g_autoptr(holdings) self = g_new(holdings, 1);
    *self = (holdings){.lines = g_ptr_array_new_with_free_func(g_free),
                       .types = g_ptr_array_new_with_free_func(g_free),
                       .lookups = g_hash_table_new_full(hash_lookup, same_lookup, g_free, NULL),
                       .timeline = g_array_new(FALSE, FALSE, sizeof(moment)),
                       .strings = g_string_chunk_new(1 << 16)};
    trace_error problem;
    trace_reader *reader = trace_reader_open(path, false, &problem);
    bool whole = reader != NULL && read_all(self, reader, &problem);
    trace_reader_close(reader);
    if (whole)
        return g_steal_pointer(&self);
    (void)fail_input(error, "%s: %s", path, problem.text);
    return NULL;
}

void holdings_free(holdings *self) {
    g_ptr_array_unref(self->lines);
    g_ptr_array_unref(self->types);
    g_hash_table_unref(self->lookups);
    g_array_unref(self->timeline);
    g_string_chunk_free(self->strings);
    g_free(self->blocks);
    g_free(self);
}

void holdings_pin(holdings *self, uint32_t slot, uint32_t bytes) {
    owners of = owners_of(self, slot);
    for (size_t i = 0; i < G_N_ELEMENTS(of.each); i++)
        of.each[i]->pinned_bytes += bytes;
}

/* A part's step is what it made that outlasted it: the rise of the level below which the live bytes
 * never fell again. Data that is loaded and then kept, and a cache that has filled, have no late
 * steps. A result that is built at the end has just one. */
uint64_t holding_growth(const holding *self) {
    enum { FIRST_PART = 2, FIRST_LATE_PART = 5, STEP_DIVISOR = 20, LATE_DIVISOR = 10 };
    uint64_t levels[HOLDING_PARTS + 1] = {[HOLDING_PARTS] = self->live_bytes};
    for (int part = HOLDING_PARTS - 1; part >= FIRST_PART; part--)
        levels[part] = MIN(levels[part + 1], self->floors[part]);
    uint64_t rise = self->live_bytes - levels[FIRST_PART];
    int steps = 0;
    for (int part = FIRST_PART; part < HOLDING_PARTS; part++)
        steps += levels[part + 1] - levels[part] > rise / STEP_DIVISOR;
    bool goes_on = self->live_bytes - levels[FIRST_LATE_PART] > rise / LATE_DIVISOR;
    return steps >= 2 && goes_on ? rise : 0;
}
