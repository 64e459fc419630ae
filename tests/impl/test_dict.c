/* What tests/oracle cannot ask of a dict: the calls that CPython lacks, settings and deep nests. */
#include "fixture.h"

static oc_dict_location locate(oc_object *dict, oc_object *key) {
    oc_dict_location location = {0};
    assert_ok(oc_dict_locate(rt, dict, key, &location));
    return location;
}

/* In 8 slots the path of hash 0 is 0, 1, 6, 7, and so is that of 8 and of 2^61 - 1. */
static void locate_counts_probes_and_comparisons(void **state) {
    (void)state;
    oc_object *dict = value("d{0, None, 8, None, 2305843009213693951, None}");
    oc_dict_location last = locate(dict, value("2305843009213693951"));
    assert_true(last.found);
    assert_int_equal(last.slot, 6);
    assert_int_equal(last.probes, 3);
    assert_int_equal(last.comparisons, 2);
    assert_ok(oc_dict_delete(rt, dict, value("0")));
    oc_dict_location absent = locate(dict, value("16"));
    assert_false(absent.found);
    assert_int_equal(absent.slot, 7);
    assert_int_equal(absent.probes, 4);
    assert_int_equal(absent.comparisons, 0);
}

/* With their hashes made alike, only the comparison of the texts tells these apart. */
static void strs_that_differ_in_one_byte_are_different_keys(void **state) {
    (void)state;
    for (size_t length = 2; length <= 20; length++) {
        oc_object *dict = keep(oc_dict_new(rt)), *key;
        for (size_t changed = 0; changed < 2 * (length + 1); changed++) {
            char text[] = "aaaaaaaaaaaaaaaaaaaaa";
            text[changed / 2] = 'b';
            assert_ok(oc_str_from_utf8(rt, text, length, &key));
            oc_hash_cache_store(&((oc_str *)key)->hash, 42);
            assert_ok(oc_dict_set(rt, dict, key, key));
            oc_decref(rt, key);
            assert_int_equal(oc_dict_length(dict), changed / 2 + 1);
        }
    }
}

static void both_freelists_obey_their_settings(void **state) {
    (void)state;
    static const char three[] = "[d{'ab', 1}, d{'ab', 1}, d{'ab', 1}]";
    restart_with("freelist.dict", "2");
    oc_decref(rt, parse(three));
    assert_int_equal(oc_freelist_bytes(rt, OC_FREELIST_DICT), 2 * 64);
    assert_int_equal(oc_freelist_bytes(rt, OC_FREELIST_DICT_KEYS), 3 * 120);
    restart_with("freelist.dict_keys", "1");
    oc_decref(rt, parse(three));
    assert_int_equal(oc_freelist_length(rt, OC_FREELIST_DICT), 3);
    assert_int_equal(oc_freelist_length(rt, OC_FREELIST_DICT_KEYS), 1);
}

static oc_object *nest(size_t depth) {
    oc_object *inner = oc_none();
    for (size_t i = 0; i < depth; i++) {
        oc_object *outer = oc_dict_new(rt);
        assert_ok(oc_dict_set(rt, outer, oc_none(), inner));
        oc_decref(rt, inner);
        inner = outer;
    }
    return inner;
}

static void a_deep_nest_is_refused_and_freed(void **state) {
    (void)state;
    oc_object *left = keep(nest(210000)), *right = keep(nest(210000));
    bool equal;
    assert_int_equal(oc_object_compare(rt, left, right, OC_EQ, &equal), OC_RECURSION_ERROR);
    oc_text text = {0};
    assert_int_equal(oc_object_repr(rt, left, &text), OC_RECURSION_ERROR);
    oc_text_release(rt, &text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(locate_counts_probes_and_comparisons),
        CORE_TEST(strs_that_differ_in_one_byte_are_different_keys),
        CORE_TEST(both_freelists_obey_their_settings),
        CORE_TEST(a_deep_nest_is_refused_and_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
