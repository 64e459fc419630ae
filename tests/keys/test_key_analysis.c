/* Which keys are equal, which collide, and whose fault that is. */
#include "json_file.h"
#include "keys_output.h"
#include "unit.h"

typedef struct {
    size_t distinct_keys, distinct_hashes;
    size_t items, tuple_mixer, frozenset_mixer;
} counts;

static void assert_counts(const char *text, oc_tuple_hash_kind kind, counts wanted) {
    keys_file file;
    assert_true(keys_file_parse(&file, "f", text, strlen(text)));
    oc_config config = oc_config_default();
    config.tuple_hash = kind;
    g_autoptr(key_analysis) analysis = key_analysis_new(&file, "f", &config, NULL);
    const collisions *found = &analysis->collisions;
    counts got = {found->distinct_keys, found->distinct_hashes, found->by_fault[FAULT_ITEMS],
                  found->by_fault[FAULT_TUPLE_MIXER], found->by_fault[FAULT_FROZENSET_MIXER]};
    if (memcmp(&got, &wanted, sizeof got) != 0)
        fail_msg("%s gave %zu %zu %zu %zu %zu", text, got.distinct_keys, got.distinct_hashes,
                 got.items, got.tuple_mixer, got.frozenset_mixer);
    keys_file_release(&file);
}

static void assert_current(const char *text, counts wanted) {
    assert_counts(text, OC_TUPLE_HASH_XXHASH, wanted);
}

static void equal_keys_are_no_collision(void **state) {
    (void)state;
    const counts one = {1, 1, 0, 0, 0};
    assert_current("1\n1.0\nTrue\n0x1\n1", one);
    assert_current("0\n-0.0\n0.0\nFalse", one);
    assert_current("-0x1000000000000000000000000000000\n-1.329227995784916e+36", one);
    assert_current("(1, 'a')\n(1.0, \"\\x61\")", one);
    assert_current("frozenset({0, 8})\nfrozenset([8, 0.0, False])", one);
}

static void each_nan_is_a_key_of_its_own(void **state) {
    (void)state;
    assert_current("nan\nnan\n(nan,)\n(nan,)", (counts){4, 4, 0, 0, 0});
}

static void items_that_hash_alike_get_the_blame(void **state) {
    (void)state;
    const counts items = {2, 1, 1, 0, 0};
    assert_current("(501, -1)\n(501, -2)", items);
    assert_current("-1\n-2\n-1.0\n-2\n-2.0", items);
    assert_current("'ab'\nb'ab'", items);
    assert_current("0.5\n1152921504606846976", items);
    assert_current("frozenset({(-1,), 3})\nfrozenset({3, (-2,)})", items);
}

static void the_mixer_that_lost_the_difference_gets_the_blame(void **state) {
    (void)state;
    const counts tuple = {2, 1, 0, 1, 0}, frozenset = {2, 1, 0, 0, 1};
    assert_counts("(3, 3)\n(-3, -3)", OC_TUPLE_HASH_LEGACY, tuple);
    assert_counts("frozenset({(3, 3), 5})\nfrozenset({(-3, -3), 5})", OC_TUPLE_HASH_LEGACY, tuple);
    assert_counts("(3, 3, -1)\n(-3, -3, -2)\n(3, 3, -2)", OC_TUPLE_HASH_LEGACY,
                  (counts){3, 1, 1, 1, 0});
#define ONE_SET "frozenset({0x0, 0x80000000000000, 0x1d80000000000000})"
#define ANOTHER_SET "frozenset({0x0, 0x100000000000000, 0x400000000000000})"
    assert_current(ONE_SET "\n" ANOTHER_SET, frozenset);
    assert_current("(1, (" ONE_SET ",))\n(1, (" ANOTHER_SET ",))", frozenset);
}

static void expected_collisions_follow_the_birthday_bound(void **state) {
    (void)state;
    assert_float_equal(collisions_expected(1, 32), 0, 0);
    assert_float_equal(collisions_expected(2, 1), 0.5, 1e-6);
    /* n - m * (1 - (1 - 1/m)**n), from Python's decimal module at 60 digits. */
    assert_float_equal(collisions_expected(1000000, 32), 116.4062, 1e-3);
}

static void a_capped_set_claims_no_slots(void **state) {
    (void)state;
    keys_file file;
    assert_true(keys_file_parse(&file, "f", "7", 1));
    oc_config config = oc_config_default();
    g_autoptr(key_analysis) analysis = key_analysis_new(&file, "f", &config, NULL);
    analysis->tables[TABLE_SET].model.capped = true;

    char printed[100];
    FILE *out = fmemopen(printed, sizeof printed, "w");
    keys_print_each(analysis, out);
    fclose(out);
    assert_string_equal(printed, "line\thash\tbytes\tslot\tprobes\n1\t7\t28\t\t\n");
    g_autoptr(json_object) findings = keys_to_json(analysis);
    g_autoptr(document) doc = keys_to_document(findings);
    g_autofree char *text = document_to_terminal(doc, false);
    assert_non_null(strstr(text, "The work was capped"));
    keys_file_release(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_keys_are_no_collision),
        cmocka_unit_test(each_nan_is_a_key_of_its_own),
        cmocka_unit_test(items_that_hash_alike_get_the_blame),
        cmocka_unit_test(the_mixer_that_lost_the_difference_gets_the_blame),
        cmocka_unit_test(expected_collisions_follow_the_birthday_bound),
        cmocka_unit_test(a_capped_set_claims_no_slots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
