/* The baseline file, and the corners of Google Benchmark's JSON. */
#include "baseline.h"
#include "foreign_results.h"
#include "json_file.h"
#include "unit.h"

#include <glib/gstdio.h>
#include <string.h>

#define BASELINE_SAMPLE TEST_DIR "/samples/baseline-v1.json"

static double value_of(const results_row *row, const char *metric, guint index) {
    const results_series *series = results_find_series(row, metric);
    assert_non_null(series);
    assert_in_range(index, 0, series->samples->len - 1);
    return results_sample_at(series, index).value;
}

static void the_sample_baseline_reads_and_writes_back_the_same(void **state) {
    (void)state;
    g_autoptr(baseline) stored = baseline_read(BASELINE_SAMPLE, NULL);
    assert_non_null(stored);
    assert_string_equal(stored->workloads, "create,set/*");
    const results_row *row = results_find_row(stored->counts, "set/grow", "pymalloc");
    assert_string_equal(row->checksum, "8000000000000001");
    assert_true(value_of(row, "bytes_requested", 0) == 0x1p53 - 1);
    assert_null(results_find_series(results_row_at(stored->counts, 0), "probes"));

    g_autofree char *path = NULL, *written = NULL, *sample = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    assert_true(baseline_write(stored, path, NULL));
    assert_true(g_file_get_contents(path, &written, NULL, NULL));
    assert_true(g_file_get_contents(BASELINE_SAMPLE, &sample, NULL, NULL));
    g_unlink(path);
    assert_string_equal(written, sample);
}

/* json-c also takes single quotes, which spares the escapes. */
static results_run *read_entries(const char *entries, GError **error) {
    g_autofree char *text = g_strdup_printf("{'benchmarks': [%s]}", entries);
    g_autoptr(json_object) root = json_tokener_parse(text);
    assert_non_null(root);
    return gbench_from_json(root, "file", false, error);
}

static void aggregates_without_a_run_type_are_known_by_name(void **state) {
    (void)state;
    g_autoptr(results_run) run = read_entries(
        "{'name': 'a', 'cpu_time': 1, 'time_unit': 'ms'}, {'name': 'a_mean', 'cpu_time': 5},"
        "{'name': 'a_stddev', 'cpu_time': 2}, {'name': 'a_BigO'}, {'name': 'a_RMS'},"
        "{'name': 'b_mean', 'run_type': 'iteration', 'cpu_time': 3}",
        NULL);
    assert_int_equal(run->rows->len, 2);
    const results_row *a = results_find_row(run, "a", FOREIGN_ARM);
    assert_int_equal(results_find_series(a, METRIC_TIME)->samples->len, 1);
    assert_true(value_of(a, METRIC_TIME, 0) == 1e6 &&
                value_of(a, AGGREGATE_MEAN METRIC_TIME, 0) == 5);
    assert_true(value_of(results_find_row(run, "b_mean", FOREIGN_ARM), METRIC_TIME, 0) == 3);
}

static void benchmarks_that_share_a_name_stay_apart(void **state) {
    (void)state;
    g_autoptr(results_run) run = read_entries("{'name': 'a', 'family_index': 0, 'cpu_time': 1},"
                                              "{'name': 'a', 'family_index': 1, 'cpu_time': 50},"
                                              "{'name': 'a', 'family_index': 0, 'cpu_time': 2}",
                                              NULL);
    assert_true(value_of(results_find_row(run, "a", FOREIGN_ARM), METRIC_TIME, 1) == 2);
    assert_true(value_of(results_find_row(run, "a #2", FOREIGN_ARM), METRIC_TIME, 0) == 50);
}

static void a_time_that_was_not_measured_is_no_sample(void **state) {
    (void)state;
    g_autoptr(results_run) run = read_entries(
        "{'name': 'error', 'error_occurred': true, 'error_message': 'no disk', 'cpu_time': 0},"
        "{'name': 'skip', 'skipped': true, 'cpu_time': 0}, {'name': 'nan', 'cpu_time': NaN}",
        NULL);
    assert_int_equal(run->rows->len, 3);
    for (guint i = 0; i < run->rows->len; i++)
        assert_int_equal(results_row_at(run, i)->series->len, 0);
    assert_string_equal(results_row_at(run, 0)->error, "no disk");
    assert_null(results_row_at(run, 1)->error);
    assert_non_null(results_row_at(run, 2)->error);
}

static void a_bad_entry_is_refused_by_position_and_cause(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"", "file: it holds no benchmark"},
        {"{'name': 'a', 'cpu_time': 1}, 7", "benchmarks[1]: it has no name"},
        {"{'name': 'a', 'stats': {}}", "benchmarks[0]: a: it has no real_time"},
        {"{'name': 'a', 'cpu_time': '1,5'}", "its cpu_time is not a number"},
        {"{'name': 'a', 'cpu_time': 1, 'time_unit': 'min'}", "its time_unit is 'min'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(read_entries(cases[i][0], &error));
        assert_non_null(strstr(error->message, cases[i][1]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_baseline_reads_and_writes_back_the_same),
        cmocka_unit_test(aggregates_without_a_run_type_are_known_by_name),
        cmocka_unit_test(benchmarks_that_share_a_name_stay_apart),
        cmocka_unit_test(a_time_that_was_not_measured_is_no_sample),
        cmocka_unit_test(a_bad_entry_is_refused_by_position_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
