#include "ledger.h"

static GHashTable *sizes;
static GString *calls;

void ledger_open(void) {
    sizes = g_hash_table_new(NULL, NULL);
    calls = g_string_new("");
}

size_t ledger_close(void) {
    size_t live = g_hash_table_size(sizes);
    g_hash_table_destroy(sizes);
    g_string_free(calls, TRUE);
    return live;
}

size_t ledger_note(void *old, void *block, size_t size) {
    gpointer old_size = NULL;
    /* The interpreter's caches now and then let go of a block from before the ledger opened. */
    if (!g_hash_table_steal_extended(sizes, old, NULL, &old_size))
        old = NULL;
    if (block != NULL)
        g_hash_table_insert(sizes, block, GSIZE_TO_POINTER(size));

    if (old != NULL && block != NULL)
        g_string_append_printf(calls, " %zu>%zu", GPOINTER_TO_SIZE(old_size), size);
    else if (old != NULL)
        g_string_append_printf(calls, " -%zu", GPOINTER_TO_SIZE(old_size));
    else if (block != NULL)
        g_string_append_printf(calls, " +%zu", size);
    return GPOINTER_TO_SIZE(old_size);
}

const GString *ledger_calls(void) {
    return calls;
}

void ledger_forget(void) {
    g_string_truncate(calls, 0);
}
