#include "model.h"

#include <math.h>
#include <string.h>

/* Lookup tables over the run's arrays, which own the keys and values. */
struct results_index {
    GHashTable *context;
    GHashTable *arms;
    GHashTable *workloads;
    GHashTable *rows; /* a set, hashed by workload and arm */
    GHashTable *notes;
    GHashTable *warnings;
};

static void free_fact(void *data) {
    results_fact *fact = data;
    g_free(fact->key);
    g_free(fact->value);
    g_free(fact);
}

static void free_arm(void *data) {
    results_arm *arm = data;
    g_free(arm->name);
    g_free(arm->family);
    g_free(arm->version);
    g_free(arm->python);
    g_free(arm->build);
    g_free(arm->settings);
    g_free(arm->checksum_class);
    g_free(arm->missing);
    arm_spec_clear(&arm->spec);
    g_free(arm);
}

static void free_workload(void *data) {
    results_workload *workload = data;
    g_free(workload->name);
    g_free(workload->summary);
    g_free(workload->series);
    g_free(workload->unboxes);
    g_free(workload);
}

static void free_series(void *data) {
    results_series *series = data;
    g_free(series->metric);
    g_array_unref(series->samples);
    g_free(series);
}

static void free_row(void *data) {
    results_row *row = data;
    g_free(row->workload);
    g_free(row->arm);
    g_free(row->checksum);
    g_free(row->error);
    g_free(row->same_as);
    g_ptr_array_unref(row->series);
    g_array_unref(row->timeline);
    g_free(row);
}

static guint hash_row(const void *data) {
    const results_row *row = data;
    return g_str_hash(row->workload) * 1000003U + g_str_hash(row->arm);
}

static gboolean rows_are_equal(const void *left, const void *right) {
    const results_row *a = left, *b = right;
    return g_str_equal(a->workload, b->workload) && g_str_equal(a->arm, b->arm);
}

results_run *results_run_new(void) {
    results_run *run = g_new0(results_run, 1);
    run->context = g_ptr_array_new_with_free_func(free_fact);
    run->arms = g_ptr_array_new_with_free_func(free_arm);
    run->workloads = g_ptr_array_new_with_free_func(free_workload);
    run->rows = g_ptr_array_new_with_free_func(free_row);
    run->notes = g_ptr_array_new_with_free_func(g_free);
    run->warnings = g_ptr_array_new_with_free_func(g_free);
    run->sections = json_object_new_object();
    run->index = g_new0(struct results_index, 1);
    run->index->context = g_hash_table_new(g_str_hash, g_str_equal);
    run->index->arms = g_hash_table_new(g_str_hash, g_str_equal);
    run->index->workloads = g_hash_table_new(g_str_hash, g_str_equal);
    run->index->rows = g_hash_table_new(hash_row, rows_are_equal);
    run->index->notes = g_hash_table_new(g_str_hash, g_str_equal);
    run->index->warnings = g_hash_table_new(g_str_hash, g_str_equal);
    return run;
}

void results_run_free(results_run *run) {
    if (run == NULL)
        return;
    g_hash_table_unref(run->index->context);
    g_hash_table_unref(run->index->arms);
    g_hash_table_unref(run->index->workloads);
    g_hash_table_unref(run->index->rows);
    g_hash_table_unref(run->index->notes);
    g_hash_table_unref(run->index->warnings);
    g_free(run->index);
    g_ptr_array_unref(run->context);
    g_ptr_array_unref(run->arms);
    g_ptr_array_unref(run->workloads);
    g_ptr_array_unref(run->rows);
    g_ptr_array_unref(run->notes);
    g_ptr_array_unref(run->warnings);
    json_object_put(run->sections);
    g_free(run->kind);
    g_free(run);
}

void results_set_text(char **field, const char *text) {
    char *copy = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
    g_free(*field);
    *field = copy;
}

/* Names are stored as valid UTF-8, so they are looked up that way too. */
static void *look_up(GHashTable *table, const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_hash_table_lookup(table, valid);
}

void results_set_context(results_run *run, const char *key, const char *value) {
    results_fact *fact = look_up(run->index->context, key);
    if (value == NULL) {
        if (fact != NULL) {
            g_hash_table_remove(run->index->context, fact->key);
            g_ptr_array_remove(run->context, fact);
        }
        return;
    }
    if (fact == NULL) {
        fact = g_new0(results_fact, 1);
        results_set_text(&fact->key, key);
        g_ptr_array_add(run->context, fact);
        g_hash_table_insert(run->index->context, fact->key, fact);
    }
    results_set_text(&fact->value, value);
}

const char *results_context(const results_run *run, const char *key) {
    const results_fact *fact = look_up(run->index->context, key);
    return fact != NULL ? fact->value : NULL;
}

G_GNUC_PRINTF(3, 0)
static void add_once(GPtrArray *texts, GHashTable *seen, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    if (look_up(seen, text) != NULL)
        return;
    char *valid = g_utf8_make_valid(text, -1);
    g_ptr_array_add(texts, valid);
    g_hash_table_add(seen, valid);
}

void results_add_note(results_run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_once(run->notes, run->index->notes, format, arguments);
    va_end(arguments);
}

void results_add_warning(results_run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_once(run->warnings, run->index->warnings, format, arguments);
    va_end(arguments);
}

void results_set_section(results_run *run, const char *name, json_object *value) {
    json_object_object_add(run->sections, name, value);
}

json_object *results_section(const results_run *run, const char *name) {
    return json_object_object_get(run->sections, name);
}

results_arm *results_find_arm(const results_run *run, const char *name) {
    return look_up(run->index->arms, name);
}

results_workload *results_find_workload(const results_run *run, const char *name) {
    return look_up(run->index->workloads, name);
}

results_row *results_find_row(const results_run *run, const char *workload, const char *arm) {
    g_autofree char *valid_workload = g_utf8_make_valid(workload, -1);
    g_autofree char *valid_arm = g_utf8_make_valid(arm, -1);
    results_row key = {.workload = valid_workload, .arm = valid_arm};
    return g_hash_table_lookup(run->index->rows, &key);
}

results_row *results_standing_row(const results_run *run, const char *workload, const char *arm,
                                  const char *metric) {
    results_row *row = results_find_row(run, workload, arm);
    bool stands_itself =
        row == NULL || row->same_as == NULL || results_find_series(row, metric) != NULL;
    return stands_itself ? row : results_find_row(run, workload, row->same_as);
}

results_arm *results_add_arm(results_run *run, const char *name) {
    results_arm *arm = results_find_arm(run, name);
    if (arm == NULL) {
        arm = g_new0(results_arm, 1);
        results_set_text(&arm->name, name);
        arm->freelists = true;
        arm_spec_of_name(&arm->spec, arm->name);
        g_ptr_array_add(run->arms, arm);
        g_hash_table_insert(run->index->arms, arm->name, arm);
    }
    return arm;
}

results_workload *results_add_workload(results_run *run, const char *name) {
    results_workload *workload = results_find_workload(run, name);
    if (workload == NULL) {
        workload = g_new0(results_workload, 1);
        workload->name = g_utf8_make_valid(name, -1);
        workload->revision = 1;
        workload->threads = NAN;
        g_ptr_array_add(run->workloads, workload);
        g_hash_table_insert(run->index->workloads, workload->name, workload);
    }
    return workload;
}

results_row *results_add_row(results_run *run, const char *workload, const char *arm) {
    results_row *row = results_find_row(run, workload, arm);
    if (row == NULL) {
        row = g_new0(results_row, 1);
        row->workload = g_strdup(results_add_workload(run, workload)->name);
        row->arm = g_strdup(results_add_arm(run, arm)->name);
        row->series = g_ptr_array_new_with_free_func(free_series);
        row->timeline = g_array_new(false, false, sizeof(results_point));
        g_ptr_array_add(run->rows, row);
        g_hash_table_add(run->index->rows, row);
    }
    return row;
}

static results_series *find_series(const results_row *row, const char *metric) {
    for (guint i = 0; i < row->series->len; i++) {
        results_series *series = g_ptr_array_index(row->series, i);
        if (g_str_equal(series->metric, metric))
            return series;
    }
    return NULL;
}

const results_series *results_find_series(const results_row *row, const char *metric) {
    const results_series *series = row != NULL ? find_series(row, metric) : NULL;
    return series != NULL && !series->is_withheld ? series : NULL;
}

void results_add_sample(results_row *row, const char *metric, unsigned round, double value) {
    if (!isfinite(value))
        return;
    g_autofree char *name = g_utf8_make_valid(metric, -1);
    results_series *series = find_series(row, name);
    if (series == NULL) {
        series = g_new0(results_series, 1);
        series->metric = g_steal_pointer(&name);
        series->samples = g_array_new(false, false, sizeof(results_sample));
        g_ptr_array_add(row->series, series);
    }
    results_sample sample = {round, value};
    g_array_append_val(series->samples, sample);
}

void results_copy_row(results_row *into, const results_row *from) {
    if (from->error != NULL)
        results_set_text(&into->error, from->error);
    results_set_text(&into->checksum, from->checksum);
    results_set_text(&into->same_as, from->same_as);
    into->operations = from->operations;
    for (guint s = 0; s < from->series->len; s++) {
        const results_series *series = from->series->pdata[s];
        const results_series *had = find_series(into, series->metric);
        for (guint i = had != NULL ? had->samples->len : 0; i < series->samples->len; i++) {
            results_sample sample = results_sample_at(series, i);
            results_add_sample(into, series->metric, sample.round, sample.value);
        }
        find_series(into, series->metric)->is_withheld = series->is_withheld;
    }
    if (into->timeline->len == 0)
        g_array_append_vals(into->timeline, from->timeline->data, from->timeline->len);
}

void results_add_point(results_row *row, double time_ms, double rss_bytes) {
    results_point point = {time_ms, rss_bytes};
    if (isfinite(time_ms) && isfinite(rss_bytes))
        g_array_append_val(row->timeline, point);
}

char *results_group_of(const char *workload) {
    return g_strndup(workload, strcspn(workload, "/"));
}
