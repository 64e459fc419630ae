/* The JSON of pytest-benchmark and of hyperfine. Both hold a list of entries, each with its runs in
 * seconds. */
#include "errors.h"
#include "foreign_results.h"
#include "format.h"
#include "json_file.h"
#include "secrets.h"

#include <math.h>

static json_object *first_of(json_object *root, const char *key) {
    json_object *list = json_member(root, key, json_type_array);
    return json_length(list) > 0 ? json_object_array_get_idx(list, 0) : NULL;
}

bool pytest_benchmark_json_fits(json_object *root) {
    return json_member(root, "machine_info", json_type_object) != NULL ||
           json_member(first_of(root, "benchmarks"), "stats", json_type_object) != NULL;
}

bool hyperfine_json_fits(json_object *root) {
    return json_member_text(first_of(root, "results"), "command") != NULL;
}

static bool is_a_time(double seconds) {
    return seconds >= 0 && isfinite(seconds * 1e9);
}

/* The runs under `key` or, where they were not kept, their mean, deviation and number. */
static bool read_seconds(results_row *row, json_object *figures, const char *key, GError **error) {
    json_object *runs = json_member(figures, key, json_type_array);
    for (size_t i = 0; i < json_length(runs); i++) {
        double seconds = json_number_value(json_object_array_get_idx(runs, i));
        if (!is_a_time(seconds))
            return fail_input(error, "%s[%zu] is not a number of seconds", key, i);
        results_add_sample(row, METRIC_TIME, (unsigned)i, seconds * 1e9);
    }
    if (json_length(runs) > 0)
        return true;
    double mean = json_member_number(figures, "mean");
    if (!is_a_time(mean))
        return fail_input(error, "it has neither %s nor a mean in seconds", key);
    results_add_sample(row, AGGREGATE_MEAN METRIC_TIME, 0, mean * 1e9);
    results_add_sample(row, AGGREGATE_DEVIATION METRIC_TIME, 0,
                       json_member_number(figures, "stddev") * 1e9);
    results_add_sample(row, METRIC_REPETITIONS, 0, json_member_number(figures, "rounds"));
    return true;
}

static bool read_test(results_run *run, json_object *entry, GError **error) {
    const char *name = json_member_text(entry, "fullname");
    if (name == NULL)
        return fail_input(error, "it has no fullname");
    if (results_find_row(run, name, FOREIGN_ARM) != NULL)
        return fail_input(error, "%.200s is there twice", name);
    return read_seconds(results_add_row(run, name, FOREIGN_ARM),
                        json_member(entry, "stats", json_type_object), "data", error);
}

static bool read_command(results_run *run, json_object *entry, GError **error) {
    const char *command = json_member_text(entry, "command");
    if (command == NULL)
        return fail_input(error, "it has no command");
    /* A command may hold a credential, and may be timed twice. */
    g_autofree char *shown = secrets_text(command);
    bool is_taken = results_find_row(run, shown, FOREIGN_ARM) != NULL;
    g_autofree char *name = gbench_row_name(shown, is_taken ? run->rows->len + 1 : 1);
    results_row *row = results_add_row(run, name, FOREIGN_ARM);
    /* With --ignore-failure, hyperfine times runs that gave up. A signal leaves null. */
    json_object *codes = json_member(entry, "exit_codes", json_type_array);
    for (size_t i = 0; i < json_length(codes); i++)
        if (json_number_value(json_object_array_get_idx(codes, i)) != 0)
            results_set_text(&row->error, "a run did not end with status 0");
    return read_seconds(row, entry, "times", error);
}

static results_run *read_list(json_object *root, const char *key, const char *path,
                              bool (*read_entry)(results_run *, json_object *, GError **),
                              GError **error) {
    json_object *list = json_member(root, key, json_type_array);
    if (json_length(list) == 0) {
        (void)fail_input(error, "%s: it holds no %s", path, key);
        return NULL;
    }
    g_autoptr(results_run) run = results_run_new();
    for (size_t i = 0; i < json_length(list); i++) {
        if (!read_entry(run, json_object_array_get_idx(list, i), error)) {
            g_prefix_error(error, "%s: %s[%zu]: ", path, key, i);
            return NULL;
        }
    }
    run->complete = true;
    return g_steal_pointer(&run);
}

results_run *pytest_benchmark_from_json(json_object *root, const char *path, GError **error) {
    results_run *run = read_list(root, "benchmarks", path, read_test, error);
    if (run == NULL)
        return NULL;
    json_object *machine = json_member(root, "machine_info", json_type_object);
    json_object *cpu = json_member(machine, "cpu", json_type_object);
    /* Under the names that our own results use for the same facts. */
    const char *const kept[][2] = {{"node", "host"},
                                   {"release", "kernel"},
                                   {"python_compiler", "compiler"},
                                   {"python_version", "python"}};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        results_set_context(run, kept[i][1], json_member_text(machine, kept[i][0]));
    results_set_context(run, "cpu", json_member_text(cpu, "brand_raw"));
    if (isfinite(json_member_number(cpu, "count")))
        results_set_context(run, "cores", format_exact(json_member_number(cpu, "count")).text);
    results_set_context(run, "library_version", json_member_text(root, "version"));
    return run;
}

results_run *hyperfine_from_json(json_object *root, const char *path, GError **error) {
    return read_list(root, "results", path, read_command, error);
}
