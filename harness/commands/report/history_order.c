#include "history_order.h"

#include "child.h"
#include "merge.h"

#include <string.h>

enum { BY_DATE, BY_DEPTH, BY_POSITION, KEY_COUNT };

typedef struct {
    stored_run *stored;
    gint64 keys[KEY_COUNT];
} place;

/* NULL if git fails, as it does outside the repository. */
static char *ask_git(const char *const *argv) {
    g_auto(child_result) result = {0};
    return child_run(&(child_request){.argv = argv}, &result, NULL) && result.failure == NULL
               ? g_strchomp(g_strdup(result.output->str))
               : NULL;
}

static bool set_place(place *self, const char *date, const char *depth) {
    g_autoptr(GDateTime) made = date != NULL ? g_date_time_new_from_iso8601(date, NULL) : NULL;
    if (made == NULL)
        return false;
    self->keys[BY_DATE] = g_date_time_to_unix(made) * G_TIME_SPAN_SECOND;
    self->keys[BY_DEPTH] = depth != NULL ? g_ascii_strtoll(depth, NULL, 10) : 0;
    return true;
}

static bool find_place(place *self, const char *commit) {
    const results_run *run = self->stored->run;
    if (set_place(self, results_context(run, "commit_date"), results_context(run, "commit_depth")))
        return true;
    g_autofree char *name = g_strndup(
        commit, strlen(commit) - (g_str_has_suffix(commit, "-dirty") ? strlen("-dirty") : 0));
    g_autofree char *date =
        ask_git((const char *[]){"git", "log", "-1", "--no-show-signature", "--format=%cI",
                                 "--end-of-options", name, "--", NULL});
    g_autofree char *depth = date != NULL
                                 ? ask_git((const char *[]){"git", "rev-list", "--count",
                                                            "--end-of-options", name, "--", NULL})
                                 : NULL;
    return set_place(self, date, depth);
}

static gint by_keys(gconstpointer left, gconstpointer right) {
    const place *a = left, *b = right;
    for (int key = 0; key < KEY_COUNT; key++)
        if (a->keys[key] != b->keys[key])
            return a->keys[key] < b->keys[key] ? -1 : 1;
    return 0;
}

GPtrArray *history_order(const GPtrArray *by_date) {
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(place));
    /* The runs of one commit share the position of its first, and so stay in order of date. */
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < by_date->len; i++) {
        place each = {.stored = by_date->pdata[i]};
        const char *commit = results_context(each.stored->run, "commit");
        if (commit != NULL && find_place(&each, commit)) {
            if (!g_hash_table_contains(firsts, commit))
                g_hash_table_insert(firsts, (char *)commit, each.stored);
            each.keys[BY_POSITION] = ((stored_run *)g_hash_table_lookup(firsts, commit))->position;
        } else {
            each.keys[BY_DATE] = each.stored->started;
        }
        g_array_append_val(places, each);
    }
    g_array_sort(places, by_keys);
    GPtrArray *runs = g_ptr_array_new();
    for (guint i = 0; i < places->len; i++)
        g_ptr_array_add(runs, g_array_index(places, place, i).stored);
    return runs;
}
