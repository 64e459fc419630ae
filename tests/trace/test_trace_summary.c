/* The committed sample of each version of the format must go on saying what sample.py does. */
#include "unit.h"

#include "json_file.h"
#include "trace_summary.h"

static double row_figure(json_object *summary, const char *table, const char *name,
                         const char *key) {
    json_object *rows = json_member(summary, table, json_type_array);
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        if (strcmp(json_member_text(row, "name"), name) == 0)
            return json_member_number(row, key);
    }
    fail_msg("no row %s in %s", name, table);
    return 0;
}

static double figure(json_object *summary, const char *group, const char *key) {
    return json_member_number(json_member(summary, group, json_type_object), key);
}

/* The ranges leave room for what the interpreter does as it starts. */
static void the_sample_describes_its_program(void **state) {
    g_autoptr(json_object) summary = trace_summarise(*state, NULL);
    assert_non_null(summary);
    assert_string_equal(json_member_text(summary, "python"), "3.14.8");
    assert_null(json_member_text(summary, "warning"));
    assert_int_equal(row_figure(summary, "types", "Marker", "count"), 3000);
    /* sys.getsizeof(Marker()) is 32. */
    assert_int_equal(row_figure(summary, "types", "Marker", "peak_bytes"), 3000 * 32);
    assert_in_range(row_figure(summary, "tuple_lengths", "17", "peak_count"), 5000, 5030);
    assert_in_range(figure(summary, "events", "set_adds"), 700, 760);
    assert_in_range(figure(summary, "events", "set_lookups"), 900, 990);
    assert_in_range(figure(summary, "hash_cache", "tuple_hashes_cached"), 700, 800);
    /* A 17-tuple takes 184 bytes, which round to 192; without the cache it would take 176. */
    assert_in_range(figure(summary, "hash_cache", "peak_rounded_bytes"), 5000 * 16, 6000 * 16);
    assert_int_equal(figure(summary, "events", "full_collections"), 1);
    assert_int_equal(row_figure(summary, "lifetimes", "never freed", "count"),
                     figure(summary, "events", "allocations") - figure(summary, "events", "frees"));
}

static void a_foreign_file_is_a_usage_error(void **state) {
    (void)state;
    g_autoptr(GError) error = NULL;
    assert_null(trace_summarise(TEST_DIR "/sample.py", &error));
    assert_int_equal(error->code, 2);
    assert_non_null(strstr(error->message, "sample.py: not an objbench trace"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(the_sample_describes_its_program, TEST_DIR "/sample-v1.trace"),
        cmocka_unit_test_prestate(the_sample_describes_its_program, TEST_DIR "/sample-v2.trace"),
        cmocka_unit_test_prestate(the_sample_describes_its_program, TEST_DIR "/sample-v3.trace"),
        cmocka_unit_test(a_foreign_file_is_a_usage_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
