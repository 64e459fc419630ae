/* pyperf's JSON, version 1.0: a benchmark per row and metric. A round is a process of its own, so
 * it is what pyperf calls a run. */
#include "writer.h"

/* pyperf refuses a file with metadata that is empty or has a line break. */
static void add_metadata(json_object *metadata, const char *key, const char *text) {
    g_autofree char *line = g_strdelimit(g_strdup(text != NULL ? text : ""), "\r\n", ' ');
    if (*g_strstrip(line) != '\0')
        json_add_text(metadata, key, line);
}

static void add_date(json_object *metadata, const char *text) {
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) date = text != NULL ? g_date_time_new_from_iso8601(text, utc) : NULL;
    if (date == NULL)
        return;
    g_autofree char *spelt = g_date_time_format(date, "%Y-%m-%d %H:%M:%S");
    json_add_text(metadata, "date", spelt);
}

static json_object *suite_metadata(const results_run *run) {
    json_object *metadata = json_object_new_object();
    add_date(metadata, results_context(run, "date"));
    add_metadata(metadata, "hostname", results_context(run, "host"));
    add_metadata(metadata, "cpu_model_name", results_context(run, "cpu"));
    add_metadata(metadata, "platform", results_context(run, "kernel"));
    export_add_count(metadata, "cpu_count", results_context(run, "cores"));
    const char *const renamed[] = {"date", "host", "cpu", "kernel", "cores", NULL};
    for (guint i = 0; i < run->context->len; i++) {
        const results_fact *fact = run->context->pdata[i];
        /* pyperf has rules for the values of its own keys, so ours stay apart. */
        g_autofree char *key = g_strconcat(
            g_str_has_prefix(fact->key, "objbench_") ? "" : "objbench_", fact->key, NULL);
        if (!g_strv_contains(renamed, fact->key))
            add_metadata(metadata, key, fact->value);
    }
    return metadata;
}

static bool is_time(const char *metric) {
    return metric_unit_of(metric) == UNIT_NS_PER_OP || metric_unit_of(metric) == UNIT_NS;
}

static json_object *benchmark_metadata(const export_row *row, const char *metric) {
    json_object *metadata = json_object_new_object();
    g_autofree char *name = export_entry_name(row, metric);
    const char *count_or_size = metric_unit_of(metric) == UNIT_BYTES ? "byte" : "integer";
    add_metadata(metadata, "name", name);
    add_metadata(metadata, "unit", is_time(metric) ? "second" : count_or_size);
    add_metadata(metadata, "direction", export_direction(metric));
    add_metadata(metadata, "objbench_metric", metric);
    add_metadata(metadata, "objbench_arm", row->row->arm);
    return metadata;
}

/* NULL if pyperf would refuse a sample. To drop just that one would raise the mean. */
static json_object *runs_of(const results_series *series) {
    g_autoptr(json_object) runs = json_object_new_array();
    for (guint i = 0; i < series->samples->len; i++) {
        double value = results_sample_at(series, i).value / (is_time(series->metric) ? 1e9 : 1);
        if (value <= 0)
            return NULL;
        json_object *run = json_object_new_object(), *values = json_object_new_array();
        json_object_array_add(values, json_number_new(value));
        json_object_object_add(run, "values", values);
        json_object_array_add(runs, run);
    }
    return g_steal_pointer(&runs);
}

json_object *export_pyperf(export_job *job) {
    json_object *root = json_object_new_object(), *benchmarks = json_object_new_array();
    json_add_text(root, "version", "1.0");
    json_object_object_add(root, "metadata", suite_metadata(job->run));
    json_object_object_add(root, "benchmarks", benchmarks);
    for (guint i = 0; i < job->rows->len; i++) {
        const export_row *row = job->rows->pdata[i];
        for (guint s = 0; s < row->series->len; s++) {
            const results_series *series = row->series->pdata[s];
            json_object *runs = runs_of(series);
            if (runs == NULL) {
                job->left_out++;
                continue;
            }
            json_object *benchmark = json_object_new_object();
            json_object_object_add(benchmark, "metadata", benchmark_metadata(row, series->metric));
            json_object_object_add(benchmark, "runs", runs);
            json_object_array_add(benchmarks, benchmark);
            job->written++;
        }
    }
    return root;
}
