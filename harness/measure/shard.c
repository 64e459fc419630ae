#include "shard.h"

#include "errors.h"
#include "input_identity.h"

enum { MAX_SHARDS = 1000 };

gboolean shard_parse(const char *text, shard *part, GError **error) {
    g_auto(GStrv) halves = g_strsplit(text, "/", 2);
    guint64 index, count;
    if (g_strv_length(halves) != 2 ||
        !g_ascii_string_to_unsigned(halves[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(halves[0], 10, 1, count, &index, NULL))
        return fail_input(error, "--shard takes I/N with I from 1 to N, such as 2/4, not '%s'",
                          text);
    *part = (shard){(guint)index, (guint)count};
    return TRUE;
}

/* The threaded workloads differ with a machine's cores and are read against one another. So they
 * stay out of the id and of the dealing, and all go to the last shard. */
static gboolean is_dealt(const job *work) {
    return !work->workload->threaded;
}

char *shard_plan_id(const measure_plan *plan) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%a %" G_GUINT64_FORMAT " %u", plan->options.scale, plan->options.seed,
                    plan->options.hash_seed);
    for (guint i = 0; i < plan->jobs->len; i++) {
        const job *work = plan->jobs->pdata[i];
        if (is_dealt(work))
            g_string_append_printf(text, "\n%s", work->name);
        if (input_digest(work) != NULL)
            g_string_append_printf(text, " %s", input_digest(work));
    }
    for (guint i = 0; i < plan->arms->len; i++)
        g_string_append_printf(text, "\n%s", ((const arm *)plan->arms->pdata[i])->name);
    char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    id[12] = '\0';
    return id;
}

gboolean shard_keep(shard part, GPtrArray *jobs, GError **error) {
    guint dealt = 0, total = jobs->len;
    for (guint i = 0; i < jobs->len;) {
        guint owner = is_dealt(jobs->pdata[i]) ? dealt++ % part.count + 1 : part.count;
        if (owner == part.index)
            i++;
        else
            g_ptr_array_remove_index(jobs, i);
    }
    guint most = dealt + (dealt < total);
    return part.count <= most ||
           fail_input(error, "--shard: these workloads fill at most %u shards, not %u", most,
                      part.count);
}
