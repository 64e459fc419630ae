#include "merge.h"

#include "context.h"
#include "errors.h"
#include "merge_shards.h"
#include "results_json.h"

static void free_file(void *data) {
    results_file *file = data;
    g_free(file->path);
    results_run_free(file->run);
    g_free(file);
}

static void free_stored(void *data) {
    stored_run *stored = data;
    results_run_free(stored->run);
    g_ptr_array_unref(stored->paths);
    g_free(stored->missing);
    g_free(stored);
}

static gint64 start_of(const results_run *run) {
    const char *text = results_context(run, "date");
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) date = text != NULL ? g_date_time_new_from_iso8601(text, utc) : NULL;
    if (date == NULL)
        return 0;
    return g_date_time_to_unix(date) * G_TIME_SPAN_SECOND + g_date_time_get_microsecond(date);
}

static bool read_shard_number(results_file *file, GError **error) {
    const char *text = results_context(file->run, "shard");
    if (text == NULL)
        return true;
    g_auto(GStrv) halves = g_strsplit(text, "/", 2);
    guint64 index, count;
    if (g_strv_length(halves) != 2 ||
        !g_ascii_string_to_unsigned(halves[1], 10, 1, MERGE_MAX_FILES, &count, NULL) ||
        !g_ascii_string_to_unsigned(halves[0], 10, 1, count, &index, NULL))
        return fail_input(error, "%s: \"shard\" must be I/N with I from 1 to N, not '%.40s'",
                          file->path, text);
    if (results_context(file->run, "plan") == NULL)
        return fail_input(error, "%s: a shard needs a \"plan\" in its context", file->path);
    file->index = (guint)index;
    file->count = (guint)count;
    return true;
}

static bool read_file(GPtrArray *files, const char *typed, results_reader *read, GError **error) {
    results_file *file = g_new0(results_file, 1);
    file->position = files->len;
    g_ptr_array_add(files, file);
    file->run = read(typed, &file->path, error);
    if (file->run == NULL)
        return false;
    file->started = start_of(file->run);
    return read_shard_number(file, error);
}

static int files_by_date(const void *left, const void *right) {
    const results_file *a = *(results_file *const *)left, *b = *(results_file *const *)right;
    return (a->started > b->started) - (a->started < b->started);
}

static int files_by_index(const void *left, const void *right) {
    const results_file *a = *(results_file *const *)left, *b = *(results_file *const *)right;
    return (a->index > b->index) - (a->index < b->index);
}

static int runs_by_date(const void *left, const void *right) {
    const stored_run *a = *(stored_run *const *)left, *b = *(stored_run *const *)right;
    return (a->started > b->started) - (a->started < b->started);
}

static stored_run *add_run(GPtrArray *runs, results_run *run, const results_file *first) {
    stored_run *stored = g_new0(stored_run, 1);
    stored->run = run;
    stored->paths = g_ptr_array_new_with_free_func(g_free);
    stored->started = start_of(run);
    stored->position = first->position;
    g_ptr_array_add(runs, stored);
    return stored;
}

static bool belong_together(const results_file *a, const results_file *b) {
    return a->count == b->count && context_agrees(a->run, b->run, SHARED_BY_SHARDS);
}

/* Each of the next three takes shards in order of index. */
static bool refuse_doubled(const GPtrArray *shards, GError **error) {
    g_autoptr(GString) doubled = g_string_new(NULL);
    for (guint i = 1; i < shards->len; i++) {
        const results_file *first = shards->pdata[i - 1], *second = shards->pdata[i];
        if (first->index == second->index)
            g_string_append_printf(doubled, "shard %u/%u is doubled, in %s and %s; ", first->index,
                                   first->count, first->path, second->path);
    }
    return doubled->len == 0 ||
           fail_input(error, "%sgive each shard once, and merge different runs one at a time",
                      doubled->str);
}

static char *name_missing(const GPtrArray *shards) {
    guint count = ((const results_file *)shards->pdata[0])->count;
    guint missing = count - shards->len, named = 0;
    if (missing == 0)
        return NULL;
    GString *text = g_string_new(missing == 1 ? "shard " : "shards ");
    for (guint index = 1; index <= count; index++) {
        guint next = index - 1 - named;
        if (next < shards->len && ((const results_file *)shards->pdata[next])->index == index)
            continue;
        named++;
        const char *before = named == missing ? " and " : ", ";
        g_string_append_printf(text, "%s%u/%u", named == 1 ? "" : before, index, count);
    }
    g_string_append(text, missing == 1 ? " is missing" : " are missing");
    return g_string_free(text, false);
}

static bool add_merged(GPtrArray *runs, const GPtrArray *shards, GError **error) {
    results_run *run = refuse_doubled(shards, error) ? merge_shards(shards, error) : NULL;
    if (run == NULL)
        return false;
    stored_run *stored = add_run(runs, run, shards->pdata[0]);
    for (guint i = 0; i < shards->len; i++)
        g_ptr_array_add(stored->paths, g_strdup(((results_file *)shards->pdata[i])->path));
    stored->from_shards = true;
    stored->missing = name_missing(shards);
    if (stored->missing != NULL) {
        run->complete = false;
        results_add_warning(run, "This is only part of a run: %s.", stored->missing);
    }
    return true;
}

static GPtrArray *slice_by_index(const GPtrArray *shards, guint first, guint length) {
    GPtrArray *slice = g_ptr_array_new();
    for (guint i = first; i < first + length; i++)
        g_ptr_array_add(slice, shards->pdata[i]);
    g_ptr_array_sort(slice, files_by_index);
    return slice;
}

/* One plan may be run again on one commit. Only the dates tell such runs apart, so they are taken
 * for separate runs only if each is a full set that began after all of the one before. */
static bool are_successive_runs(const GPtrArray *by_date, guint count) {
    if (by_date->len % count != 0)
        return false;
    for (guint first = 0; first < by_date->len; first += count) {
        g_autoptr(GPtrArray) set = slice_by_index(by_date, first, count);
        if (!refuse_doubled(set, NULL) ||
            (first > 0 && files_by_date(&by_date->pdata[first - 1], &by_date->pdata[first]) == 0))
            return false;
    }
    return true;
}

/* Merges the first of `files` with the shards that belong with it, and removes them all. */
static bool take_shards(GPtrArray *runs, GPtrArray *files, GError **error) {
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func(free_file);
    const results_file *first = files->pdata[0];
    for (guint i = 0; i < files->len;) {
        if (belong_together(first, files->pdata[i]))
            g_ptr_array_add(shards, g_ptr_array_steal_index(files, i));
        else
            i++;
    }
    guint size = are_successive_runs(shards, first->count) ? first->count : shards->len;
    for (guint start = 0; start < shards->len; start += size) {
        g_autoptr(GPtrArray) set = slice_by_index(shards, start, size);
        if (!add_merged(runs, set, error))
            return false;
    }
    return true;
}

static void take_whole_run(GPtrArray *runs, GPtrArray *files) {
    results_file *file = files->pdata[0];
    stored_run *stored = add_run(runs, g_steal_pointer(&file->run), file);
    g_ptr_array_add(stored->paths, g_steal_pointer(&file->path));
    g_ptr_array_remove_index(files, 0);
}

/* A glob over results/ finds the newest run twice, since `latest` points at it. */
static void drop_copies(GPtrArray *runs) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; runs->len > 1 && i < runs->len;) {
        g_autofree char *text = results_to_text(((stored_run *)runs->pdata[i])->run);
        if (g_hash_table_add(seen, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1)))
            i++;
        else
            g_ptr_array_remove_index(runs, i);
    }
}

GPtrArray *merge_read_runs(const char *const *paths, results_reader *read, GError **error) {
    if (g_strv_length((char **)paths) > MERGE_MAX_FILES) {
        (void)fail_input(error, "that is more files than the limit of %d", MERGE_MAX_FILES);
        return NULL;
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(free_file);
    for (; *paths != NULL; paths++)
        if (!read_file(files, *paths, read, error))
            return NULL;
    g_ptr_array_sort(files, files_by_date);

    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(free_stored);
    while (files->len > 0) {
        if (((results_file *)files->pdata[0])->count == 0)
            take_whole_run(runs, files);
        else if (!take_shards(runs, files, error))
            return NULL;
    }
    g_ptr_array_sort(runs, runs_by_date);
    drop_copies(runs);
    return g_steal_pointer(&runs);
}
