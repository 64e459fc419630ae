#include "census_holders.h"

#define INHERITED_NAME "(inherited by a fork)"

/* Texts are interned, so their addresses tell them apart. A line's functions count as one. */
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

void holders_init(holders *self) {
    *self = (holders){.lines = g_ptr_array_new_with_free_func(g_free),
                      .types = g_ptr_array_new_with_free_func(g_free),
                      .lookups = g_hash_table_new_full(hash_lookup, same_lookup, g_free, NULL),
                      .strings = g_string_chunk_new(1 << 16),
                      .line_indexes = g_hash_table_new(hash_line, same_line),
                      .type_indexes = g_hash_table_new(g_str_hash, g_str_equal)};
    holders_find_type(self, INHERITED_NAME);
    holders_find_line(self, &(holder){.file = holders_intern(self, INHERITED_NAME)});
}

void holders_clear(holders *self) {
    g_hash_table_unref(self->line_indexes);
    g_hash_table_unref(self->type_indexes);
    g_hash_table_unref(self->lookups);
    g_ptr_array_unref(self->lines);
    g_ptr_array_unref(self->types);
    g_string_chunk_free(self->strings);
}

const char *holders_intern(holders *self, const char *text) {
    return text != NULL ? g_string_chunk_insert_const(self->strings, text) : NULL;
}

uint32_t holders_find_type(holders *self, const char *name) {
    gpointer index;
    if (g_hash_table_lookup_extended(self->type_indexes, name, NULL, &index))
        return GPOINTER_TO_UINT(index);
    name = holders_intern(self, name);
    g_hash_table_insert(self->type_indexes, (gpointer)name, GUINT_TO_POINTER(self->types->len));
    g_ptr_array_add(self->types, g_memdup2(&(holder){.name = name}, sizeof(holder)));
    return self->types->len - 1;
}

uint32_t holders_find_line(holders *self, const holder *line) {
    gpointer index;
    if (g_hash_table_lookup_extended(self->line_indexes, line, NULL, &index))
        return GPOINTER_TO_UINT(index);
    holder *added = g_memdup2(line, sizeof *line);
    g_hash_table_insert(self->line_indexes, added, GUINT_TO_POINTER(self->lines->len));
    g_ptr_array_add(self->lines, added);
    return self->lines->len - 1;
}

void holders_add_lookups(holders *self, lookup_tally tally) {
    lookup_tally *known = g_hash_table_lookup(self->lookups, &tally);
    if (known == NULL) {
        g_hash_table_add(self->lookups, g_memdup2(&tally, sizeof tally));
        return;
    }
    known->lookups += tally.lookups;
    known->unequal_comparisons += tally.unequal_comparisons;
}

static void add_amount(census_amount *sum, census_amount more) {
    sum->count += more.count;
    sum->bytes += more.bytes;
}

static void add_holding(holding *sum, const holding *more, bool is_inherited) {
    sum->pinned_bytes += more->pinned_bytes;
    if (is_inherited)
        return;
    add_amount(&sum->tally.made, more->tally.made);
    add_amount(&sum->tally.live, more->tally.live);
    add_amount(&sum->tally.at_peak, more->tally.at_peak);
    add_amount(&sum->collected, more->collected);
    add_amount(&sum->waiting, more->waiting);
    sum->cycles += more->cycles;
    sum->grown_bytes += more->grown_bytes;
}

/* A caller has no caller, unless the trace was made to. */
static holder *adopt_line(holders *self, const holder *line, bool with_caller) {
    holder place = {.file = holders_intern(self, line->file),
                    .function = holders_intern(self, line->function),
                    .line = line->line,
                    .in_library = line->in_library};
    if (with_caller && line->caller != NULL)
        place.caller = adopt_line(self, line->caller, false);
    uint32_t index = holders_find_line(self, &place);
    return holder_at(self->lines, index);
}

static holder *adopt_type(holders *self, const holder *type) {
    uint32_t index = holders_find_type(self, type->name);
    return holder_at(self->types, index);
}

void holders_add(holders *self, const holders *process) {
    for (guint i = 0; i < process->lines->len; i++) {
        const holder *line = holder_at(process->lines, i);
        add_holding(&adopt_line(self, line, true)->held, &line->held, i == HOLDER_INHERITED);
    }
    uint64_t grown_bytes = self->all.grown_bytes;
    for (guint i = 0; i < process->types->len; i++) {
        const holder *type = holder_at(process->types, i);
        holder *sum = adopt_type(self, type);
        if (type->held.cycles > sum->held.cycles)
            sum->cycle_line = adopt_line(self, type->cycle_line, true);
        add_holding(&sum->held, &type->held, i == HOLDER_INHERITED);
        add_holding(&self->all, &type->held, i == HOLDER_INHERITED);
    }
    /* One type's growth may be offset by another's fall. */
    self->all.grown_bytes = grown_bytes + process->all.grown_bytes;
    GHashTableIter each;
    gpointer key;
    for (g_hash_table_iter_init(&each, process->lookups);
         g_hash_table_iter_next(&each, &key, NULL);) {
        lookup_tally tally = *(const lookup_tally *)key;
        tally.line = adopt_line(self, tally.line, true);
        tally.type = adopt_type(self, tally.type);
        holders_add_lookups(self, tally);
    }
}
