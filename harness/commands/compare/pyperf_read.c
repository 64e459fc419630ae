/* pyperf's JSON, which pyperformance writes too. A benchmark has a run for each process, and
 * metadata that all of them share is at the level above. */
#include "errors.h"
#include "foreign_results.h"
#include "format.h"
#include "gate_thresholds.h"
#include "json_file.h"

#include <math.h>
#include <string.h>

static const struct unit {
    const char *name, *metric;
    double factor;
} units[] = {
    {"second", METRIC_TIME, 1e9},
    {"byte", METRIC_PEAK_RSS, 1},
    {"integer", COUNTER_PREFIX "value", 1},
};

bool pyperf_json_fits(json_object *root) {
    json_object *benchmarks = json_member(root, "benchmarks", json_type_array);
    return benchmarks != NULL &&
           json_member(json_object_array_get_idx(benchmarks, 0), "runs", json_type_array) != NULL;
}

/* NULL if neither the benchmark nor the file has it. */
static const char *metadata_of(json_object *root, json_object *benchmark, const char *key) {
    json_object *metadata = json_object_object_get(benchmark, "metadata");
    /* Its name before version 6 of the format. */
    metadata = metadata != NULL ? metadata : json_object_object_get(benchmark, "common_metadata");
    json_object *own = json_object_object_get(metadata, key);
    return json_object_get_string(
        own != NULL ? own : json_object_object_get(json_object_object_get(root, "metadata"), key));
}

/* Values from one process share its layout and its stretch of the machine, so they are one sample.
 * A run that only calibrated has none, and gives NAN. */
static bool mean_of_run(json_object *process, double *mean, GError **error) {
    json_object *values = json_object_object_get(process, "values");
    /* Their name before version 6 of the format. */
    values = values != NULL ? values : json_object_object_get(process, "samples");
    *mean = NAN;
    if (values == NULL)
        return true;
    if (!json_object_is_type(values, json_type_array))
        return fail_input(error, "its values are not an array");
    size_t count = json_object_array_length(values);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double value = json_number_value(json_object_array_get_idx(values, i));
        if (!(value > 0 && isfinite(value)))
            return fail_input(error, "values[%zu] is not a number above 0", i);
        sum += value;
    }
    *mean = sum / (double)count;
    return true;
}

static bool read_benchmark(results_run *run, json_object *root, json_object *benchmark,
                           GError **error) {
    const char *name = metadata_of(root, benchmark, "name");
    const char *unit_name = metadata_of(root, benchmark, "unit");
    json_object *runs = json_member(benchmark, "runs", json_type_array);
    if (name == NULL || runs == NULL)
        return fail_input(error, "it needs runs, and a name in its metadata");
    if (results_find_row(run, name, FOREIGN_ARM) != NULL)
        return fail_input(error, "%.200s is there twice", name);
    const struct unit *unit = units;
    while (unit_name != NULL && strcmp(unit->name, unit_name) != 0)
        if (++unit == units + G_N_ELEMENTS(units))
            return fail_input(error, "its unit is '%.200s', not second, byte or integer",
                              unit_name);

    results_row *row = results_add_row(run, name, FOREIGN_ARM);
    for (size_t i = 0; i < json_object_array_length(runs); i++) {
        double mean;
        if (!mean_of_run(json_object_array_get_idx(runs, i), &mean, error)) {
            g_prefix_error(error, "runs[%zu]: ", i);
            return false;
        }
        results_add_sample(row, unit->metric, (unsigned)i, mean * unit->factor);
    }
    if (row->series->len == 0)
        results_set_text(&row->error, "it has no values, only calibration or warm-ups");
    return true;
}

static void read_context(results_run *run, json_object *root, json_object *first) {
    /* Under the names that our own results use for the same facts. */
    const char *const kept[][2] = {
        {"hostname", "host"},
        {"cpu_model_name", "cpu"},
        {"platform", "kernel"},
        {"python_compiler", "compiler"},
        {"perf_version", "library_version"},
        {"performance_version", "performance_version"},
        {"python_implementation", "python_implementation"},
        {"python_version", "python_version"},
        {"python_executable", "python_executable"},
        {"objbench_scale", "scale"},
        {"objbench_seed", "seed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        results_set_context(run, kept[i][1], metadata_of(root, first, kept[i][0]));
    /* So that 8.0 and 8 are one fact. */
    const char *cores = metadata_of(root, first, "cpu_count");
    if (cores != NULL)
        results_set_context(run, "cores", format_exact(g_ascii_strtod(cores, NULL)).text);
}

results_run *pyperf_from_json(json_object *root, const char *path, GError **error) {
    const char *version = json_object_get_string(json_object_object_get(root, "version"));
    if (!pyperf_json_fits(root) ||
        (version != NULL && !g_strv_contains((const char *[]){"1.0", "6", "5", NULL}, version))) {
        (void)fail_input(error, "%s: this is not version 1.0, 6 or 5 of pyperf's JSON", path);
        return NULL;
    }
    g_autoptr(results_run) run = results_run_new();
    json_object *benchmarks = json_object_object_get(root, "benchmarks");
    for (size_t i = 0; i < json_object_array_length(benchmarks); i++) {
        if (!read_benchmark(run, root, json_object_array_get_idx(benchmarks, i), error)) {
            g_prefix_error(error, "%s: benchmarks[%zu]: ", path, i);
            return NULL;
        }
    }
    read_context(run, root, json_object_array_get_idx(benchmarks, 0));
    run->complete = true;
    return g_steal_pointer(&run);
}
