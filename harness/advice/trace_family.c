#include "trace_family.h"

#include "trace_reader.h"

#include <string.h>

#define SUFFIX ".trace"

static size_t stem_length(const char *path) {
    return strlen(path) - (g_str_has_suffix(path, SUFFIX) ? strlen(SUFFIX) : 0);
}

char *trace_family_path(const char *first, unsigned number) {
    size_t stem = stem_length(first);
    return number == 0 ? g_strdup(first)
                       : g_strdup_printf("%.*s.%u%s", (int)stem, first, number, first + stem);
}

/* 0 if it has none, or is no trace. */
static uint64_t recording_of(const char *path) {
    trace_error error;
    trace_event event;
    trace_reader *reader = trace_reader_open(path, false, &error);
    bool has_one =
        reader != NULL && trace_read(reader, &event, &error) && event.kind == TRACE_RECORDING;
    trace_reader_close(reader);
    return has_one ? event.recording : 0;
}

static int lowest_first(gconstpointer left, gconstpointer right) {
    unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;
    return (a > b) - (a < b);
}

/* Numbers go unused, so the folder is read. */
static GArray *numbers_beside(const char *first) {
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_autofree char *folder = g_path_get_dirname(first), *base = g_path_get_basename(first);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    size_t stem = stem_length(base);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        unsigned number =
            strlen(name) > stem ? (unsigned)g_ascii_strtoull(name + stem + 1, NULL, 10) : 0;
        g_autofree char *expected = trace_family_path(base, number);
        if (number > 0 && g_str_equal(name, expected))
            g_array_append_val(numbers, number);
    }
    g_array_sort(numbers, lowest_first);
    return numbers;
}

GStrv trace_family_find(const char *first, unsigned *strangers) {
    g_autoptr(GStrvBuilder) family = g_strv_builder_new();
    g_strv_builder_add(family, first);
    g_autoptr(GArray) numbers = numbers_beside(first);
    uint64_t recording = recording_of(first);
    *strangers = 0;
    for (guint i = 0; i < numbers->len; i++) {
        g_autofree char *path = trace_family_path(first, g_array_index(numbers, unsigned, i));
        if (recording != 0 && recording_of(path) == recording)
            g_strv_builder_add(family, path);
        else
            ++*strangers;
    }
    return g_strv_builder_end(family);
}
