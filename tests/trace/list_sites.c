/* For script tests: prints a JSON line for each site and type in a trace, with what happened there.
 */
#include "trace_reader.h"

#include <glib.h>
#include <stdio.h>

typedef struct tally {
    uint64_t blocks, bytes, native_bytes, alignment, lookups, unequal;
} tally;

static GPtrArray *texts, *types;
static GArray *sites;

static void print_site(const char *prefix, uint32_t site) {
    trace_site place = g_array_index(sites, trace_site, site);
    printf("\"%sfile\":\"%s\",\"%sfunction\":\"%s\",\"%sline\":%u,", prefix,
           (char *)texts->pdata[place.file], prefix, (char *)texts->pdata[place.function], prefix,
           place.line);
}

static void print_tally(gpointer key, gpointer value, gpointer unused) {
    (void)unused;
    const tally *sum = value;
    uint32_t site = (uint32_t)(GPOINTER_TO_SIZE(key) / TRACE_MAX_TYPES);
    putchar('{');
    print_site("", site);
    print_site("caller_", g_array_index(sites, trace_site, site).caller);
    printf("\"type\":\"%s\",\"blocks\":%lu,\"bytes\":%lu,\"native_bytes\":%lu,\"alignment\":%lu,"
           "\"lookups\":%lu,\"unequal\":%lu}\n",
           (char *)types->pdata[GPOINTER_TO_SIZE(key) % TRACE_MAX_TYPES], sum->blocks, sum->bytes,
           sum->native_bytes, sum->alignment, sum->lookups, sum->unequal);
}

static void count(GHashTable *tallies, const trace_event *event) {
    uint32_t type = event->kind == TRACE_TAKE || event->kind == TRACE_RESIZE ? 0 : event->type;
    gpointer key = GSIZE_TO_POINTER((gsize)event->site * TRACE_MAX_TYPES + type);
    tally *sum = g_hash_table_lookup(tallies, key);
    if (sum == NULL)
        g_hash_table_insert(tallies, key, sum = g_new0(tally, 1));
    if (event->kind == TRACE_LOOKUPS) {
        sum->lookups += event->lookups;
        sum->unequal += event->unequal_comparisons;
        return;
    }
    sum->blocks++;
    sum->bytes += event->bytes;
    if ((event->kind == TRACE_ALLOC || event->kind == TRACE_RESIZE) &&
        event->domain == TRACE_NATIVE)
        sum->native_bytes += event->bytes;
    if (event->kind == TRACE_ALLOC && event->alignment_bits > 0)
        sum->alignment = UINT64_C(1) << event->alignment_bits;
}

int main(int argc, char **argv) {
    trace_error error = {"give one trace"};
    trace_reader *reader = argc == 2 ? trace_reader_open(argv[1], false, &error) : NULL;
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_ptr_array_add(texts = g_ptr_array_new(), "");
    g_ptr_array_add(types = g_ptr_array_new(), "");
    g_ptr_array_add(types, "tuple");
    sites = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(trace_site)), 1);
    trace_event event = {0};
    while (reader != NULL && trace_read(reader, &event, &error) && event.kind != TRACE_END) {
        if (event.kind == TRACE_TEXT || event.kind == TRACE_TYPE_NAME)
            g_ptr_array_add(event.kind == TRACE_TEXT ? texts : types,
                            g_strndup((const char *)event.data, event.data_bytes));
        else if (event.kind == TRACE_SITE)
            g_array_append_val(sites, event.place);
        else if (event.kind <= TRACE_RESIZE || event.kind == TRACE_REUSE ||
                 event.kind == TRACE_LOOKUPS)
            count(tallies, &event);
    }
    trace_reader_close(reader);
    if (event.kind != TRACE_END) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    g_hash_table_foreach(tallies, print_tally, NULL);
    return 0;
}
