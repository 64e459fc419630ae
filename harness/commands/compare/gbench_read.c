/* Google Benchmark's JSON, of any project and any release of the library. */
#include "errors.h"
#include "foreign_results.h"
#include "gate_thresholds.h"
#include "json_file.h"
#include "results_json.h"

#include <math.h>
#include <string.h>

typedef struct {
    results_run *run;
    bool real_time;
    /* "family/instance/name" -> row name, and name -> how many benchmarks have taken it. */
    GHashTable *row_names, *name_uses;
    /* The rows that the library skipped on purpose. */
    GHashTable *skipped;
    guint fits;
} reader;

bool gbench_json_fits(json_object *root) {
    return json_member(root, "benchmarks", json_type_array) != NULL;
}

static double nanoseconds_per(const char *unit) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (strcmp(unit, units[i]) == 0)
            return pow(1000, (double)i);
    return NAN;
}

/* The aggregate that an entry holds, or NULL for a repetition. Files from before the library
 * wrote run_type show it only in the name. */
static const char *aggregate_of(json_object *entry, const char *name) {
    const char *type = json_member_text(entry, "run_type");
    const char *named = json_member_text(entry, "aggregate_name");
    if (g_strcmp0(type, "iteration") == 0)
        return NULL;
    if (named != NULL && *named != '\0')
        return named;
    const char *suffix = strrchr(name, '_');
    const char *const known[] = {"mean", "median", "stddev", "cv", "BigO", "RMS", NULL};
    if (suffix != NULL && g_strv_contains(known, suffix + 1))
        return suffix + 1;
    return type != NULL ? "mean" : NULL;
}

static char *benchmark_name(json_object *entry, const char *name, const char *aggregate) {
    if (aggregate == NULL)
        return g_strdup(name);
    const char *run_name = json_member_text(entry, "run_name");
    if (run_name != NULL)
        return g_strdup(run_name);
    g_autofree char *suffix = g_strconcat("_", aggregate, NULL);
    return g_strndup(name, strlen(name) - (g_str_has_suffix(name, suffix) ? strlen(suffix) : 0));
}

char *gbench_row_name(const char *name, guint use) {
    return use == 1 ? g_strdup(name) : g_strdup_printf("%s #%u", name, use);
}

/* The library lets two benchmarks share a name. Their samples must stay apart. */
static results_row *row_for(reader *self, json_object *entry, const char *name) {
    double family = json_member_number(entry, "family_index");
    double instance = json_member_number(entry, "per_family_instance_index");
    if (isnan(family))
        return results_add_row(self->run, name, FOREIGN_ARM);
    g_autofree char *key = g_strdup_printf("%.0f/%.0f/%s", family, instance, name);
    char *row_name = g_hash_table_lookup(self->row_names, key);
    if (row_name == NULL) {
        guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(self->name_uses, name)) + 1;
        g_hash_table_insert(self->name_uses, g_strdup(name), GUINT_TO_POINTER(uses));
        row_name = gbench_row_name(name, uses);
        g_hash_table_insert(self->row_names, g_steal_pointer(&key), row_name);
    }
    return results_add_row(self->run, row_name, FOREIGN_ARM);
}

/* Null passes, since tools such as jq rewrite NaN as that. */
static bool check_number(json_object *entry, const char *key, GError **error) {
    json_type type = json_object_get_type(json_object_object_get(entry, key));
    return type == json_type_null || type == json_type_double || type == json_type_int ||
           fail_input(error, "its %s is not a number", key);
}

bool gbench_uses_wall_clock(const char *name) {
    return strstr(name, "/real_time") != NULL || strstr(name, "/manual_time") != NULL;
}

/* `prefix` is empty, or that of an aggregate. */
static void append_sample(results_row *row, const char *prefix, const char *key, double value) {
    g_autofree char *metric = g_strconcat(prefix, key, NULL);
    const results_series *series = results_find_series(row, metric);
    results_add_sample(row, metric, series != NULL ? series->samples->len : 0, value);
}

static bool read_times(const reader *self, json_object *entry, results_row *row, const char *prefix,
                       GError **error) {
    bool real = self->real_time || gbench_uses_wall_clock(row->workload) ||
                !json_object_object_get_ex(entry, "cpu_time", NULL);
    const char *key = real ? "real_time" : "cpu_time";
    if (!json_object_object_get_ex(entry, key, NULL))
        return fail_input(error, "it has no %s", key);
    if (!check_number(entry, key, error) || !check_number(entry, "repetitions", error))
        return false;
    json_object *written_unit = json_object_object_get(entry, "time_unit");
    const char *unit = written_unit != NULL ? json_object_get_string(written_unit) : "ns";
    double ns = nanoseconds_per(unit);
    if (isnan(ns))
        return fail_input(error, "its time_unit is '%s', not ns, us, ms or s", unit);
    if (json_member_number(entry, key) < 0 && isfinite(json_member_number(entry, key)))
        return fail_input(error, "its %s is negative", key);
    append_sample(row, prefix, METRIC_TIME, json_member_number(entry, key) * ns);
    append_sample(row, prefix, real ? METRIC_UNJUDGED_CPU_TIME : METRIC_WALL_TIME,
                  json_member_number(entry, real ? "cpu_time" : "real_time") * ns);
    return true;
}

/* The library writes counters among its own members. */
static bool read_counters(json_object *entry, results_row *row, const char *prefix,
                          GError **error) {
    const char *const own[] = {"family_index",
                               "per_family_instance_index",
                               "repetitions",
                               "repetition_index",
                               "threads",
                               "iterations",
                               "real_time",
                               "cpu_time",
                               NULL};
    json_object_object_foreach (entry, name, value) {
        if (g_strv_contains(own, name))
            continue;
        g_autofree char *key = g_strconcat(COUNTER_PREFIX, name, NULL);
        append_sample(row, prefix, key, json_number_value(value));
        if (row->series->len > RESULTS_MAX_METRICS)
            return fail_input(error, "it has more counters than the limit of %d",
                              RESULTS_MAX_METRICS);
    }
    return true;
}

/* NULL for an aggregate that says nothing of the typical value or its spread. */
static const char *prefix_for(const char *aggregate) {
    if (aggregate == NULL)
        return "";
    if (strcmp(aggregate, "mean") == 0)
        return AGGREGATE_MEAN;
    if (strcmp(aggregate, "median") == 0)
        return AGGREGATE_MEDIAN;
    return strcmp(aggregate, "stddev") == 0 ? AGGREGATE_DEVIATION : NULL;
}

static bool read_entry(reader *self, json_object *entry, GError **error) {
    const char *full_name = json_member_text(entry, "name");
    if (full_name == NULL)
        return fail_input(error, "it has no name, so this is not Google Benchmark's JSON");
    const char *aggregate = aggregate_of(entry, full_name);
    if (g_strcmp0(aggregate, "BigO") == 0 || g_strcmp0(aggregate, "RMS") == 0)
        self->fits++;
    const char *prefix = prefix_for(aggregate);
    if (prefix == NULL)
        return true;

    g_autofree char *name = benchmark_name(entry, full_name, aggregate);
    results_row *row = row_for(self, entry, name);
    if (json_member_flag(entry, "error_occurred")) {
        const char *message = json_member_text(entry, "error_message");
        results_set_text(&row->error, message != NULL && *message != '\0' ? message : "an error");
        return true;
    }
    if (json_member_flag(entry, "skipped")) {
        g_hash_table_add(self->skipped, row);
        return true;
    }
    if (!read_times(self, entry, row, prefix, error) || !read_counters(entry, row, prefix, error)) {
        g_prefix_error(error, "%.200s: ", full_name);
        return false;
    }
    if (strcmp(prefix, AGGREGATE_DEVIATION) == 0)
        append_sample(row, "", METRIC_REPETITIONS, json_member_number(entry, "repetitions"));
    return true;
}

static void read_context(results_run *run, json_object *context) {
    if (context == NULL)
        return;
    /* Under the names that our own results use for the same facts. */
    const char *const renamed[][2] = {{"host_name", "host"}, {"num_cpus", "cores"}};
    json_object_object_foreach (context, written_key, value) {
        const char *key = written_key;
        for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
            key = strcmp(key, renamed[i][0]) == 0 ? renamed[i][1] : key;
        /* So that 8.0 and 8 are one fact. */
        g_autoptr(json_object) number = json_number_new(json_member_number(context, written_key));
        if (!json_object_is_type(value, json_type_array) &&
            !json_object_is_type(value, json_type_object))
            results_set_context(run, key, json_object_get_string(number != NULL ? number : value));
    }
    if (json_member_flag(context, "cpu_scaling_enabled"))
        results_add_warning(run, "CPU frequency scaling was on, which adds noise.");
}

static bool has_time(const results_row *row) {
    return results_find_series(row, METRIC_TIME) != NULL ||
           results_find_series(row, AGGREGATE_MEAN METRIC_TIME) != NULL ||
           results_find_series(row, AGGREGATE_MEDIAN METRIC_TIME) != NULL;
}

static bool read_entries(reader *self, json_object *entries, GError **error) {
    for (size_t i = 0; i < json_object_array_length(entries); i++) {
        if (!read_entry(self, json_object_array_get_idx(entries, i), error)) {
            g_prefix_error(error, "benchmarks[%zu]: ", i);
            return false;
        }
    }
    for (guint i = 0; i < self->run->rows->len; i++) {
        results_row *row = results_row_at(self->run, i);
        if (!has_time(row) && row->error == NULL && !g_hash_table_contains(self->skipped, row))
            results_set_text(&row->error, "its time is not a finite number");
    }
    if (self->fits > 0)
        results_add_note(self->run, "Complexity fits (BigO and RMS) are not judged.");
    return self->run->rows->len > 0 || fail_input(error, "it holds no benchmark with a time");
}

results_run *gbench_from_json(json_object *root, const char *path, bool real_time, GError **error) {
    g_autoptr(results_run) run = results_run_new();
    g_autoptr(GHashTable) row_names =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) name_uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) skipped = g_hash_table_new(NULL, NULL);
    reader self = {run, real_time, row_names, name_uses, skipped, 0};

    bool read = gbench_json_fits(root)
                    ? read_entries(&self, json_object_object_get(root, "benchmarks"), error)
                    : fail_input(error, "it has no \"benchmarks\" array");
    if (!read) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    read_context(run, json_member(root, "context", json_type_object));
    run->complete = true;
    return g_steal_pointer(&run);
}
