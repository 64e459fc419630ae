#include "baseline.h"

#include "errors.h"
#include "json_file.h"
#include "metric.h"
#include "output_file.h"
#include "results_json.h"

#include <math.h>
#include <string.h>

static const char *const counts[] = {METRIC_CALLS, "bytes_requested", "freelist_hits", "probes",
                                     "comparisons"};

baseline *baseline_new(double scale, const char *workloads) {
    baseline made = {scale, g_strdup(workloads), results_run_new()};
    made.counts->complete = true;
    return g_memdup2(&made, sizeof made);
}

void baseline_free(baseline *self) {
    if (self == NULL)
        return;
    g_free(self->workloads);
    results_run_free(self->counts);
    g_free(self);
}

void baseline_copy_row(results_run *into, const results_run *from, const results_row *row) {
    results_add_workload(into, row->workload)->revision =
        results_find_workload(from, row->workload)->revision;
    results_row *copy = results_add_row(into, row->workload, row->arm);
    results_set_text(&copy->checksum, row->checksum);
    results_set_text(&copy->error, row->error);
    copy->operations = row->operations;
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        const results_series *series = results_find_series(row, counts[i]);
        if (series != NULL)
            results_add_sample(copy, counts[i], 0, results_sample_at(series, 0).value);
    }
}

static bool read_count(json_object *entry, const char *key, double *count, GError **error) {
    *count = json_member_number(entry, key);
    return (*count >= 0 && *count <= 0x1p53 && *count == floor(*count)) ||
           fail_input(error, "its %s is not a whole number", key);
}

static bool read_row(results_run *run, json_object *entry, GError **error) {
    const char *workload = json_member_text(entry, "workload");
    const char *arm = json_member_text(entry, "arm");
    const char *checksum = json_member_text(entry, "checksum");
    if (workload == NULL || arm == NULL || checksum == NULL)
        return fail_input(error, "it needs a workload, an arm and a checksum");
    if (results_find_row(run, workload, arm) != NULL)
        return fail_input(error, "%s on %s is there twice", workload, arm);
    unsigned revision;
    if (!results_revision_from_json(entry, &revision, error))
        return false;
    const results_workload *known = results_find_workload(run, workload);
    if (known != NULL && known->revision != revision)
        return fail_input(error, "%s is there in two revisions", workload);
    results_add_workload(run, workload)->revision = revision;
    results_row *row = results_add_row(run, workload, arm);
    results_set_text(&row->checksum, checksum);
    double count;
    if (!read_count(entry, "operations", &count, error))
        return false;
    row->operations = (uint64_t)count;
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        if (!json_object_object_get_ex(entry, counts[i], NULL))
            continue;
        if (!read_count(entry, counts[i], &count, error))
            return false;
        results_add_sample(row, counts[i], 0, count);
    }
    return true;
}

static bool read_contents(baseline *self, json_object *root, GError **error) {
    if (g_strcmp0(json_member_text(root, "format"), BASELINE_FORMAT) != 0)
        return fail_input(error, "this is not a baseline of objbench");
    double version;
    if (!read_count(root, "version", &version, error))
        return false;
    if (version != BASELINE_VERSION)
        return fail_input(error, "this objbench reads version %d of the baseline, and no other",
                          BASELINE_VERSION);
    self->scale = json_member_number(root, "scale");
    if (!(self->scale > 0 && self->scale <= 100))
        return fail_input(error, "its scale is not a number above 0 and up to 100");
    self->workloads = g_strdup(json_member_text(root, "workloads"));
    json_object *rows = json_member(root, "rows", json_type_array);
    if (rows == NULL || json_object_array_length(rows) == 0)
        return fail_input(error, "it has no rows");
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        if (!read_row(self->counts, json_object_array_get_idx(rows, i), error)) {
            g_prefix_error(error, "rows[%zu]: ", i);
            return false;
        }
    }
    return true;
}

baseline *baseline_read(const char *path, GError **error) {
    g_autoptr(json_object) root = json_file_read(path, error);
    if (root == NULL)
        return NULL;
    g_autoptr(baseline) self = baseline_new(NAN, NULL);
    if (read_contents(self, root, error))
        return g_steal_pointer(&self);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

/* Takes the reference to `value`. */
static void append_json(GString *text, const char *before, json_object *value) {
    g_string_append(text, before);
    g_string_append(text, json_object_to_json_string_ext(
                              value, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(value);
}

static json_object *row_to_json(const results_run *run, const results_row *row) {
    json_object *entry = json_object_new_object();
    json_add_text(entry, "workload", row->workload);
    results_revision_to_json(entry, results_find_workload(run, row->workload)->revision);
    json_add_text(entry, "arm", row->arm);
    json_add_text(entry, "checksum", row->checksum);
    json_object_object_add(entry, "operations", json_object_new_uint64(row->operations));
    for (guint i = 0; i < row->series->len; i++) {
        const results_series *series = row->series->pdata[i];
        uint64_t count = (uint64_t)results_sample_at(series, 0).value;
        json_object_object_add(entry, series->metric, json_object_new_uint64(count));
    }
    return entry;
}

static gint by_workload_and_arm(gconstpointer left, gconstpointer right) {
    const results_row *a = *(results_row *const *)left, *b = *(results_row *const *)right;
    int order = strcmp(a->workload, b->workload);
    return order != 0 ? order : strcmp(a->arm, b->arm);
}

bool baseline_write(const baseline *self, const char *path, GError **error) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_extend(rows, self->counts->rows, NULL, NULL);
    g_ptr_array_sort(rows, by_workload_and_arm);

    g_autoptr(GString) text = g_string_new(NULL);
    append_json(text, "{\n  \"format\": ", json_object_new_string(BASELINE_FORMAT));
    append_json(text, ",\n  \"version\": ", json_object_new_int(BASELINE_VERSION));
    append_json(text, ",\n  \"scale\": ", json_number_new(self->scale));
    if (self->workloads != NULL)
        append_json(text, ",\n  \"workloads\": ", json_object_new_string(self->workloads));
    g_string_append(text, ",\n  \"rows\": [");
    for (guint i = 0; i < rows->len; i++)
        append_json(text, i > 0 ? ",\n    " : "\n    ", row_to_json(self->counts, rows->pdata[i]));
    g_string_append(text, "\n  ]\n}\n");
    return output_write(path, text->str, (gssize)text->len, error);
}
