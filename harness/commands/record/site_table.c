/* Past the format's limits on texts and sites, new lines count as no line. */
#include "site_table.h"

#include <glib.h>

typedef struct line_entry {
    /* With the caller that it had last, for which `site` is the answer unless it is 0. */
    trace_site place;
    uint32_t site;
} line_entry;

struct site_table {
    trace_writer *writer;
    bool hide_paths;
    /* Names, and trace_sites, to their numbers. */
    GHashTable *texts, *sites;
    line_entry entries[RING_LINE_ENTRIES];
};

static guint hash_place(gconstpointer key) {
    const trace_site *place = key;
    return ((place->file * 8191 + place->function) * 8191 + place->line) * 8191 + place->caller;
}

static gboolean places_are_equal(gconstpointer left, gconstpointer right) {
    const trace_site *a = left, *b = right;
    return a->file == b->file && a->function == b->function && a->line == b->line &&
           a->in_library == b->in_library && a->caller == b->caller;
}

site_table *site_table_new(trace_writer *writer, bool hide_paths) {
    site_table *self = g_new0(site_table, 1);
    self->writer = writer;
    self->hide_paths = hide_paths;
    self->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->sites = g_hash_table_new_full(hash_place, places_are_equal, g_free, NULL);
    return self;
}

/* The child starts with an empty table of lines, so the entries stay behind. */
site_table *site_table_copy(const site_table *self, trace_writer *writer) {
    site_table *copy = site_table_new(writer, self->hide_paths);
    GHashTableIter each;
    gpointer key, number;
    for (g_hash_table_iter_init(&each, self->texts); g_hash_table_iter_next(&each, &key, &number);)
        g_hash_table_insert(copy->texts, g_strdup(key), number);
    for (g_hash_table_iter_init(&each, self->sites); g_hash_table_iter_next(&each, &key, &number);)
        g_hash_table_insert(copy->sites, g_memdup2(key, sizeof(trace_site)), number);
    return copy;
}

void site_table_free(site_table *self) {
    g_hash_table_unref(self->texts);
    g_hash_table_unref(self->sites);
    g_free(self);
}

static uint32_t find_text(site_table *self, const char *name, bool hidden, uint32_t thread) {
    /* No function has a slash in its name, so a hidden name never stands for one. */
    g_autofree char *key = g_strconcat(hidden ? "/" : "", name, NULL);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(self->texts, key));
    guint count = g_hash_table_size(self->texts);
    if (known != 0 || count + 1 >= TRACE_MAX_TEXTS)
        return known;
    g_autofree char *stand_in = hidden ? g_strdup_printf("<file %u>", count + 1) : NULL;
    const char *text = hidden ? stand_in : name;
    trace_event event = {.kind = TRACE_TEXT,
                         .thread = thread,
                         .data = (const uint8_t *)text,
                         .data_bytes = strlen(text)};
    trace_write(self->writer, &event);
    g_hash_table_insert(self->texts, g_steal_pointer(&key), GUINT_TO_POINTER(event.text));
    return event.text;
}

void site_table_define(site_table *self, const ring_record *record, uint32_t thread) {
    const char *file = (const char *)(record + 1), *function = file + strlen(file) + 1;
    line_entry *entry = &self->entries[record->line];
    *entry = (line_entry){.place = {.line = (uint32_t)record->address,
                                    .in_library = ring_line_is_in_library(record->line)}};
    entry->place.file = find_text(self, file, self->hide_paths, thread);
    entry->place.function = find_text(self, function, false, thread);
}

static uint32_t intern(site_table *self, const trace_site *place, uint32_t thread) {
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(self->sites, place));
    if (known != 0 || place->file == 0 || place->function == 0 ||
        g_hash_table_size(self->sites) + 1 >= TRACE_MAX_SITES)
        return known;
    trace_event event = {.kind = TRACE_SITE, .thread = thread, .place = *place};
    trace_write(self->writer, &event);
    g_hash_table_insert(self->sites, g_memdup2(place, sizeof *place), GUINT_TO_POINTER(event.site));
    return event.site;
}

static inline uint32_t site_of(site_table *self, unsigned line, uint32_t caller, uint32_t thread) {
    line_entry *entry = &self->entries[line];
    if (line != 0 && (entry->site == TRACE_NO_SITE || entry->place.caller != caller)) {
        entry->place.caller = caller;
        entry->site = intern(self, &entry->place, thread);
    }
    return entry->site;
}

uint32_t site_table_find(site_table *self, unsigned line, unsigned caller, uint32_t thread) {
    uint32_t calling_site = ring_line_is_in_library(line)
                                ? site_of(self, caller, TRACE_NO_SITE, thread)
                                : TRACE_NO_SITE;
    return site_of(self, line, calling_site, thread);
}
