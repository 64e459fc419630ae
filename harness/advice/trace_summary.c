/* Writes a census as JSON. */
#include "trace_summary.h"

#include "errors.h"
#include "jobs.h"
#include "json_file.h"

enum { LISTED_TYPES = 14 };

static void put_count(json_object *into, const char *key, uint64_t count) {
    json_object_object_add(into, key, json_object_new_uint64(count));
}

static json_object *add_row(json_object *rows, const char *name, uint64_t count) {
    json_object *row = json_object_new_object();
    json_object_object_add(row, "name", json_object_new_string(name));
    put_count(row, "count", count);
    json_object_array_add(rows, row);
    return row;
}

static void add_tally(json_object *rows, const char *name, const census_tally *tally) {
    json_object *row = add_row(rows, name, tally->made.count);
    put_count(row, "bytes", tally->made.bytes);
    put_count(row, "peak_count", tally->at_peak.count);
    put_count(row, "peak_bytes", tally->at_peak.bytes);
}

/* A type matters for its traffic or for its part of the peak. */
static double weight(const holder *type, const census_tally *all) {
    return (double)type->held.tally.made.count / (double)MAX(all->made.count, 1) +
           (double)type->held.tally.at_peak.bytes / (double)MAX(all->at_peak.bytes, 1);
}

static int heaviest_first(gconstpointer left, gconstpointer right, gpointer all) {
    double a = weight(*(holder *const *)left, all), b = weight(*(holder *const *)right, all);
    return (a < b) - (a > b);
}

static void put_types(json_object *summary, const census *counts) {
    json_object *rows = json_add_child(summary, "types", json_object_new_array());
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    g_ptr_array_extend(types, counts->holders.types, NULL, NULL);
    g_ptr_array_sort_with_data(types, heaviest_first, (gpointer)&counts->holders.all.tally);
    census_tally rest = {0};
    for (guint i = 0; i < types->len; i++) {
        const holder *type = types->pdata[i];
        if (i < LISTED_TYPES && type->held.tally.made.count > 0) {
            add_tally(rows, type->name, &type->held.tally);
            continue;
        }
        rest.made.count += type->held.tally.made.count;
        rest.made.bytes += type->held.tally.made.bytes;
        rest.at_peak.count += type->held.tally.at_peak.count;
        rest.at_peak.bytes += type->held.tally.at_peak.bytes;
    }
    if (rest.made.count > 0)
        add_tally(rows, "(all other types)", &rest);
}

static void put_distributions(json_object *summary, const census *counts) {
    char name[32];
    json_object *rows = json_add_child(summary, "sizes", json_object_new_array());
    for (int i = 0; i < CENSUS_SIZE_CLASSES; i++) {
        bool last = i == CENSUS_SIZE_CLASSES - 1;
        int bound = 16 << (i - last);
        g_snprintf(name, sizeof name, "%s %d %s", last ? "over" : "to",
                   bound < 1024 ? bound : bound / 1024, bound < 1024 ? "B" : "KiB");
        add_tally(rows, name, &counts->sizes[i]);
    }
    rows = json_add_child(summary, "tuple_lengths", json_object_new_array());
    for (int i = 0; i < CENSUS_TUPLE_CLASSES; i++) {
        g_snprintf(name, sizeof name, "%d%s", i + 1, i == CENSUS_TUPLE_CLASSES - 1 ? "+" : "");
        add_tally(rows, name, &counts->tuples[i]);
    }
    static const char *const lifetimes[CENSUS_LIFETIME_CLASSES] = {"0",
                                                                   "1 to 9",
                                                                   "10 to 99",
                                                                   "100 to 999",
                                                                   "1,000 to 9,999",
                                                                   "10,000 to 99,999",
                                                                   "100,000 to 999,999",
                                                                   "a million or more"};
    rows = json_add_child(summary, "lifetimes", json_object_new_array());
    for (int i = 0; i < CENSUS_LIFETIME_CLASSES; i++)
        add_row(rows, lifetimes[i], counts->lifetimes[i]);
    add_row(rows, "never freed", counts->holders.all.tally.live.count);
}

static void put_events(json_object *summary, const census *counts) {
    const uint64_t *n = counts->events;
    json_object *events = json_add_child(summary, "events", json_object_new_object());
    put_count(events, "all", counts->outline.operations);
    put_count(events, "allocations", n[TRACE_ALLOC] + n[TRACE_TAKE] + n[TRACE_REUSE]);
    put_count(events, "native_allocations", counts->native->held.tally.made.count);
    put_count(events, "inherited", counts->outline.inherited_operations);
    put_count(events, "resizes", n[TRACE_RESIZE]);
    put_count(events, "frees", n[TRACE_FREE] + n[TRACE_GIVE]);
    put_count(events, "hashes", n[TRACE_HASH] + n[TRACE_SET_ADD] + n[TRACE_SET_LOOKUP]);
    put_count(events, "opaque_hashes", counts->opaque_hashes);
    put_count(events, "set_adds", n[TRACE_SET_ADD]);
    put_count(events, "set_lookups", n[TRACE_SET_LOOKUP]);
    put_count(events, "comparisons", n[TRACE_COMPARE]);
    put_count(events, "collections", n[TRACE_COLLECT]);
    put_count(events, "full_collections", counts->collections[TRACE_GENERATIONS - 1]);
}

static void put_memory(json_object *summary, const census *counts) {
    const trace_status *last = &counts->last_status.process;
    json_object *memory = json_add_child(summary, "memory", json_object_new_object());
    put_count(memory, "peak_live_bytes", counts->holders.all.tally.at_peak.bytes);
    put_count(memory, "end_live_bytes", counts->holders.all.tally.live.bytes);
    bool sees_native = counts->outline.header.version > 1;
    if (sees_native)
        put_count(memory, "peak_native_bytes", counts->native->held.tally.at_peak.bytes);
    if (counts->events[TRACE_STATUS] == 0)
        return;
    put_count(summary, "allocator_calls", last->allocator_calls);
    /* Where /proc could not be read, the recorder had no figures. */
    if (last->peak_rss_bytes == 0)
        return;
    put_count(summary, "cpu_ns", last->cpu_us * 1000);
    put_count(memory, "recorded_peak_bytes", last->peak_rss_bytes);
    put_count(memory, "recorded_end_bytes", census_rss_bytes(&counts->last_status));
    put_count(memory, "outside_bytes", census_outside_bytes(counts));
    if (!sees_native)
        return;
    put_count(memory, "peak_mmap_bytes", counts->highest_status.process.mmap_bytes);
    put_count(memory, "end_mmap_bytes", last->mmap_bytes);
}

static void put_hash_cache(json_object *summary, const census *counts) {
    json_object *cache = json_add_child(summary, "hash_cache", json_object_new_object());
    uint64_t tuples = 0;
    for (int i = 0; i < CENSUS_TUPLE_CLASSES; i++)
        tuples += counts->tuples[i].at_peak.count;
    put_count(cache, "peak_tuples", tuples);
    put_count(cache, "peak_field_bytes", 8 * tuples);
    put_count(cache, "peak_rounded_bytes", 16 * counts->padded_tuples.at_peak.count);
    if (!counts->outline.header.has_values)
        return;
    put_count(cache, "tuple_hashes", counts->tuple_hashes);
    put_count(cache, "tuple_hashes_cached", counts->cached_tuple_hashes);
}

static json_object *summarise(const census *counts) {
    json_object *summary = json_object_new_object();
    uint32_t version = counts->outline.header.python_version;
    g_autofree char *python =
        g_strdup_printf("%u.%u.%u", version >> 24, version >> 16 & 0xff, version >> 8 & 0xff);
    const char *warning = trace_ending_warning(counts->ending);
    json_add_child(summary, "python", json_object_new_string(python));
    json_add_child(summary, "has_values",
                   json_object_new_boolean(counts->outline.header.has_values));
    json_add_child(summary, "has_freelists",
                   json_object_new_boolean(counts->outline.header.has_freelists));
    put_count(summary, "format_version", counts->outline.header.version);
    put_count(summary, "threads", counts->threads);
    if (warning != NULL)
        json_add_child(summary, "warning", json_object_new_string(warning));
    put_count(summary, "file_bytes", counts->outline.file_bytes);
    put_count(summary, "duration_ns", counts->duration_us * 1000);
    put_events(summary, counts);
    put_memory(summary, counts);
    put_hash_cache(summary, counts);
    put_types(summary, counts);
    put_distributions(summary, counts);
    return summary;
}

json_object *trace_summarise(const char *path, GError **error) {
    g_autoptr(census) counts = census_take(path, 0, error);
    return counts != NULL ? summarise(counts) : NULL;
}

void trace_summary_add(const census *counts, const char *workload, results_run *run) {
    if (results_section(run, "traces") == NULL)
        results_set_section(run, "traces", json_object_new_object());
    json_object_object_add(results_section(run, "traces"), workload, summarise(counts));
}

/* NULL if every arm hashes as CPython does. */
static const char *arm_with_another_hash(const results_run *run) {
    for (guint i = 0; i < run->arms->len; i++) {
        const results_arm *each = results_arm_at(run, i);
        for (guint s = 0; s < each->spec.settings->len; s++)
            if (g_str_has_suffix(named_text_at(each->spec.settings, s)->name, "_hash"))
                return each->name;
    }
    return NULL;
}

bool trace_summaries_add(const GPtrArray *jobs, results_run *run, GError **error) {
    for (guint i = 0; i < jobs->len; i++) {
        const job *work = jobs->pdata[i];
        if (!work->workload->reads_trace)
            continue;
        g_autoptr(census) counts = census_take(work->input, 0, error);
        if (counts == NULL)
            return false;
        trace_summary_add(counts, work->name, run);
        if (!counts->outline.header.has_values && arm_with_another_hash(run) != NULL)
            return fail_input(
                error,
                "%s holds no values, so its replay would hash nothing on `%s`; record it again with --values",
                work->input, arm_with_another_hash(run));
    }
    return true;
}
