/* Writes results.json with a line per arm, workload and row: small, and kind to diff and grep. */
#include "context.h"
#include "json_file.h"
#include "results_json.h"

static void append_and_release(GString *text, json_object *value) {
    int flags = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
    g_string_append(text, json_object_to_json_string_ext(value, flags));
    json_object_put(value);
}

static json_object *text_to_json(const void *text) {
    return json_object_new_string(text);
}

static json_object *arm_to_json(const void *data) {
    const results_arm *arm = data;
    json_object *object = json_object_new_object();
    json_add_text(object, "name", arm->name);
    json_add_text(object, "family", arm->family);
    json_add_text(object, "version", arm->version);
    json_add_text(object, "python", arm->python);
    json_add_text(object, "build", arm->build);
    json_add_text(object, "settings", arm->settings);
    json_add_flag(object, "freelists", arm->freelists);
    json_add_text(object, "checksum_class", arm->checksum_class);
    json_add_text(object, "missing", arm->missing);
    arm_spec_to_json(&arm->spec, object);
    return object;
}

void results_revision_to_json(json_object *item, unsigned revision) {
    if (revision > 1)
        json_object_object_add(item, "revision", json_object_new_uint64(revision));
}

static json_object *workload_to_json(const void *data) {
    const results_workload *workload = data;
    json_object *object = json_object_new_object();
    json_add_text(object, "name", workload->name);
    json_add_text(object, "summary", workload->summary);
    results_revision_to_json(object, workload->revision);
    json_add_flag(object, "headline", workload->headline);
    json_add_flag(object, "threaded", workload->threaded);
    json_add_flag(object, "replays_trace", workload->replays_trace);
    if (workload->regrows)
        json_add_flag(object, "regrows", true);
    if (workload->is_program)
        json_add_flag(object, "is_program", true);
    json_add_text(object, "series", workload->series);
    json_add_number(object, "threads", workload->threads);
    json_add_text(object, "unboxes", workload->unboxes);
    return object;
}

/* The rounds are spelt out only when they are not 0, 1, 2... */
static json_object *series_to_json(const results_series *series) {
    g_autoptr(json_object) rounds = json_object_new_array();
    json_object *values = json_object_new_array();
    bool consecutive = true;
    for (guint i = 0; i < series->samples->len; i++) {
        results_sample sample = results_sample_at(series, i);
        json_object_array_add(rounds, json_object_new_int64(sample.round));
        json_object_array_add(values, json_number_new(sample.value));
        consecutive = consecutive && sample.round == i;
    }
    if (consecutive)
        return values;
    json_object *object = json_object_new_object();
    json_object_object_add(object, "rounds", g_steal_pointer(&rounds));
    json_object_object_add(object, "values", values);
    return object;
}

static json_object *timeline_to_json(const GArray *timeline) {
    json_object *points = json_object_new_array();
    for (guint i = 0; i < timeline->len; i++) {
        results_point point = g_array_index(timeline, results_point, i);
        json_object *pair = json_object_new_array();
        json_object_array_add(pair, json_number_new(point.time_ms));
        json_object_array_add(pair, json_number_new(point.rss_bytes));
        json_object_array_add(points, pair);
    }
    return points;
}

static json_object *row_to_json(const void *data) {
    const results_row *row = data;
    json_object *object = json_object_new_object();
    json_add_text(object, "workload", row->workload);
    json_add_text(object, "arm", row->arm);
    json_add_text(object, "checksum", row->checksum);
    if (row->operations > 0)
        json_object_object_add(object, "operations", json_object_new_uint64(row->operations));
    json_add_text(object, "error", row->error);
    json_add_text(object, "same_as", row->same_as);
    json_object *metrics = json_object_new_object();
    for (guint i = 0; i < row->series->len; i++) {
        const results_series *series = g_ptr_array_index(row->series, i);
        json_object_object_add(metrics, series->metric, series_to_json(series));
    }
    json_object_object_add(object, "metrics", metrics);
    if (row->timeline->len > 0)
        json_object_object_add(object, "timeline", timeline_to_json(row->timeline));
    return object;
}

static void append_list(GString *text, const char *key, const GPtrArray *items,
                        json_object *(*to_json)(const void *)) {
    g_string_append_printf(text, "\"%s\": [", key);
    for (guint i = 0; i < items->len; i++) {
        g_string_append(text, i > 0 ? ",\n " : "\n ");
        append_and_release(text, to_json(g_ptr_array_index(items, i)));
    }
    g_string_append(text, items->len > 0 ? "\n],\n" : "],\n");
}

static void append_context(GString *text, const GPtrArray *context) {
    g_string_append(text, "\"context\": {");
    for (guint i = 0; i < context->len; i++) {
        const results_fact *fact = g_ptr_array_index(context, i);
        g_string_append(text, i > 0 ? ",\n " : "\n ");
        append_and_release(text, text_to_json(fact->key));
        g_string_append(text, ": ");
        append_and_release(text, text_to_json(fact->value));
    }
    g_string_append(text, "\n},\n");
}

char *results_to_text(const results_run *run) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "{\n\"format\": \"%s\",\n\"version\": %d,\n\"complete\": %s,\n",
                           RESULTS_FORMAT, RESULTS_VERSION, run->complete ? "true" : "false");
    g_string_append(text, "\"kind\": ");
    append_and_release(text, text_to_json(results_kind(run)));
    g_string_append(text, ",\n");
    append_context(text, run->context);
    append_list(text, "warnings", run->warnings, text_to_json);
    append_list(text, "notes", run->notes, text_to_json);
    append_list(text, "arms", run->arms, arm_to_json);
    append_list(text, "workloads", run->workloads, workload_to_json);
    append_list(text, "rows", run->rows, row_to_json);
    g_string_append(text, "\"sections\": ");
    append_and_release(text, json_object_get(run->sections));
    g_string_append(text, "\n}\n");
    /* Sections are free-form, so they alone may hold a file name that is not UTF-8. */
    g_autofree char *unchecked = g_string_free(text, false);
    return g_utf8_make_valid(unchecked, -1);
}
