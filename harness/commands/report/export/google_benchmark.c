/* Google Benchmark's JSON: a repetition per round, then the aggregates that the library adds.
 * Metrics other than time are counters, and the context gives their units and directions. */
#include "writer.h"

#include <math.h>
#include <string.h>

typedef struct {
    const export_row *row;
    guint family;
    guint repetitions;
    json_object *entries;
} benchmark;

static void describe_metric(json_object *context, const char *key, const char *metric) {
    g_autofree char *name = g_strconcat("metric.", key, NULL);
    g_autofree char *meaning = g_strdup_printf("%s, %s", metric_unit_name(metric_unit_of(metric)),
                                               export_direction(metric));
    json_add_text(context, name, meaning);
}

static json_object *context_of(const results_run *run) {
    json_object *context = json_object_new_object();
    json_add_text(context, "date", results_context(run, "date"));
    json_add_text(context, "host_name", results_context(run, "host"));
    json_add_text(context, "executable", "objbench");
    export_add_count(context, "num_cpus", results_context(run, "cores"));
    json_object_object_add(context, "caches", json_object_new_array());
    for (guint i = 0; i < run->context->len; i++) {
        const results_fact *fact = run->context->pdata[i];
        if (strcmp(fact->key, "host") != 0 && strcmp(fact->key, "cores") != 0)
            json_add_text(context, fact->key, fact->value);
    }
    describe_metric(context, "cpu_time", METRIC_TIME);
    describe_metric(context, "real_time", METRIC_WALL_TIME);
    return context;
}

/* `aggregate` is NULL for a repetition. */
static json_object *add_entry(const benchmark *self, const char *aggregate) {
    json_object *entry = json_object_new_object();
    json_object_array_add(self->entries, entry);
    g_autofree char *name = g_strjoin("_", self->row->name, aggregate, NULL);
    json_add_text(entry, "name", name);
    json_add_number(entry, "family_index", self->family);
    json_add_number(entry, "per_family_instance_index", 0);
    json_add_text(entry, "run_name", self->row->name);
    json_add_text(entry, "run_type", aggregate != NULL ? "aggregate" : "iteration");
    json_add_number(entry, "repetitions", self->repetitions);
    json_add_number(entry, "threads", 1);
    return entry;
}

static void add_times(json_object *entry, double iterations, double real_ns, double cpu_ns) {
    json_add_number(entry, "iterations", iterations);
    json_add_number(entry, "real_time", real_ns);
    json_add_number(entry, "cpu_time", cpu_ns);
    json_add_text(entry, "time_unit", "ns");
}

/* Memory and counts come from passes of their own, so no repetition has a value of its own. */
static void add_counters(json_object *entry, const export_row *row) {
    for (guint i = 0; i < row->series->len; i++) {
        const char *metric = ((const results_series *)row->series->pdata[i])->metric;
        if (metric_unit_of(metric) != UNIT_NS_PER_OP &&
            !json_object_object_get_ex(entry, metric, NULL))
            json_add_number(entry, metric, estimate_median(row->row, metric));
    }
}

static void add_failure(const benchmark *self) {
    json_object *entry = add_entry(self, NULL);
    json_add_number(entry, "repetition_index", 0);
    json_object_object_add(entry, "error_occurred", json_object_new_boolean(true));
    json_add_text(entry, "error_message", self->row->row->error);
    add_times(entry, 0, 0, 0);
}

static double variation(const double *values, size_t count) {
    return stats_deviation(values, count) / stats_mean(values, count);
}

static void add_aggregates(const benchmark *self, const double *real, const double *cpu) {
    static const struct {
        const char *name, *unit;
        double (*compute)(const double *, size_t);
        bool has_counters;
    } aggregates[] = {
        {"mean", "time", stats_mean, true},
        {"median", "time", stats_median, true},
        {"stddev", "time", stats_deviation, false},
        {"cv", "percentage", variation, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(aggregates); i++) {
        json_object *entry = add_entry(self, aggregates[i].name);
        json_add_text(entry, "aggregate_name", aggregates[i].name);
        json_add_text(entry, "aggregate_unit", aggregates[i].unit);
        add_times(entry, self->repetitions, aggregates[i].compute(real, self->repetitions),
                  aggregates[i].compute(cpu, self->repetitions));
        if (aggregates[i].has_counters)
            add_counters(entry, self->row);
    }
}

static void add_repetitions(const benchmark *self, const results_series *times) {
    const results_row *row = self->row->row;
    const results_series *wall = results_find_series(row, METRIC_WALL_TIME);
    bool has_wall = wall != NULL && wall->samples->len == self->repetitions;
    g_autofree double *cpu = g_new(double, self->repetitions);
    g_autofree double *real = g_new(double, self->repetitions);
    for (guint i = 0; i < self->repetitions; i++) {
        cpu[i] = results_sample_at(times, i).value;
        real[i] = has_wall ? results_sample_at(wall, i).value : NAN;
        json_object *entry = add_entry(self, NULL);
        json_add_number(entry, "repetition_index", i);
        add_times(entry, (double)MAX(row->operations, 1), real[i], cpu[i]);
        add_counters(entry, self->row);
    }
    if (self->repetitions > 1)
        add_aggregates(self, real, cpu);
}

json_object *export_google_benchmark(export_job *job) {
    json_object *root = json_object_new_object(), *context = context_of(job->run);
    json_object *entries = json_object_new_array();
    json_object_object_add(root, "context", context);
    json_object_object_add(root, "benchmarks", entries);
    for (guint i = 0; i < job->rows->len; i++) {
        const export_row *row = job->rows->pdata[i];
        const results_series *times = results_find_series(row->row, METRIC_TIME);
        if (row->row->error != NULL)
            add_failure(&(benchmark){row, job->written++, 1, entries});
        else if (times != NULL)
            add_repetitions(&(benchmark){row, job->written++, times->samples->len, entries}, times);
        else
            job->left_out++;
        for (guint s = 0; s < row->series->len; s++) {
            const char *metric = ((const results_series *)row->series->pdata[s])->metric;
            if (metric_unit_of(metric) != UNIT_NS_PER_OP)
                describe_metric(context, metric, metric);
        }
    }
    return root;
}
