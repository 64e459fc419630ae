/* Each design does what it is for. tests/oracle shows that it does nothing else. */
#include "fixture.h"

#include <stdlib.h>

static void a_size_class_serves_every_type(void **state) {
    (void)state;
    restart_with("freelists", "by_size");
    static const char *const classes[][3] = {{"1000", "1.5", "1099511627776"},
                                             {"(None, None)", "'eight ch'", "[]"}};
    for (size_t c = 0; c < 2; c++) {
        oc_decref(rt, parse(classes[c][0]));
        size_t blocks = ledger.live_blocks;
        for (size_t i = 0; i < 3; i++) {
            oc_object *object = parse(classes[c][i]);
            assert_repr(object, classes[c][i]);
            oc_decref(rt, object);
            assert_int_equal(ledger.live_blocks, blocks);
        }
    }
    assert_int_equal(oc_freelist_bytes(rt, oc_size_list_of(32)), 32);
    assert_int_equal(oc_freelist_bytes(rt, oc_size_list_of(64)), 64);
    for (oc_freelist_id id = 0; id < OC_FREELIST_SIZE; id++)
        assert_int_equal(oc_freelist_length(rt, id), 0);
    oc_gc_collect(rt, 2);
    assert_int_equal(ledger.live_blocks, 1);
}

/* Or a str could inherit a block that is too small for it. */
static void requests_fill_their_size_class(void **state) {
    (void)state;
    restart_with("freelists", "by_size");
    keep(oc_float_new(rt, 1));
    assert_int_equal(ledger.last_request_bytes, 32);
    oc_object *dict = value("d{'ab', 1}"), *copy;
    assert_int_equal(ledger.last_request_bytes, 128);
    oc_decref(rt, oc_dict_new(rt));
    assert_ok(oc_dict_copy(rt, dict, &copy));
    keep(copy);
    assert_int_equal(ledger.last_request_bytes, 128);
    keep(oc_tuple_new(rt, 57));
    assert_int_equal(ledger.last_request_bytes, 512);
    oc_decref(rt, oc_tuple_new(rt, 59));
    assert_int_equal(ledger.last_request_bytes, 520);
    assert_int_equal(oc_freelist_length(rt, OC_FREELIST_COUNT - 1), 0);
}

static void more_ints_can_be_cached(void **state) {
    (void)state;
    static const char *const tops[] = {"1024", "256", "65536", "257"};
    for (size_t i = 0; i < sizeof tops / sizeof *tops; i++) {
        restart_with("small_ints", tops[i]);
        int64_t top = strtol(tops[i], NULL, 10);
        for (int64_t n = -6; n <= top + 1; n++) {
            oc_object *number = oc_int_from_i64(rt, n);
            assert_int_equal(oc_int_compact_value(number), n);
            assert_int_equal(oc_is_immortal(number), n >= -5 && n <= top);
            oc_decref(rt, number);
        }
        oc_object *cached = oc_int_from_i64(rt, top), *large = value("1099511627776");
        oc_object *sum = NULL, *rest = NULL;
        assert_ptr_equal(value(tops[i]), cached);
        assert_ptr_equal(oc_int_copy(rt, cached), cached);
        assert_ok(oc_int_add(rt, large, cached, &sum));
        assert_ok(oc_int_subtract(rt, keep(sum), large, &rest));
        assert_ptr_equal(rest, cached);
    }
    oc_config config = oc_config_default();
    assert_int_equal(oc_config_set(&config, "small_ints", "255"), OC_VALUE_ERROR);
    assert_int_equal(oc_config_set(&config, "small_ints", "65537"), OC_VALUE_ERROR);
}

static void a_presized_set_gets_one_table_whatever_its_duplicates(void **state) {
    (void)state;
    for (int on = 0; on < 2; on++) {
        restart_with("set_presize", on ? "on" : "off");
        oc_object *distinct = keep(int_range(0, 1000)), *set;
        oc_object *same = keep(oc_tuple_repeat(rt, value("(7)"), 1000));
        size_t before = ledger.requests;
        assert_ok(oc_set_from_iterable(rt, distinct, &set));
        /* The set, an iterator, and tables of 32, 128, 512 and 2048 slots or only the last. */
        assert_int_equal(ledger.requests - before, on ? 3 : 6);
        assert_int_equal(oc_set_length(keep(set)), 1000);
        assert_ok(oc_frozenset_from_iterable(rt, same, &set));
        assert_int_equal(oc_set_slots(keep(set)), on ? 2048 : 8);
    }
}

static void tags_settle_most_misses_in_one_probe(void **state) {
    (void)state;
    enum { KEYS = 44000 };
    restart_with("dict_index", "tagged");
    /* Under the plain index, keys this far apart all start at one slot. */
    for (int shift = 0; shift <= 40; shift += 20) {
        oc_object *dict = keep(oc_dict_new(rt));
        size_t probes = 0;
        for (int64_t i = 0; i < 2 * KEYS; i++) {
            oc_object *key = oc_int_from_i64(rt, i % KEYS << shift), *stored;
            oc_dict_location location;
            assert_ok(oc_dict_locate(rt, dict, key, &location));
            assert_ok(oc_dict_get(rt, dict, key, &stored));
            assert_int_equal(location.found, i >= KEYS);
            assert_true(i >= KEYS ? holds(stored, OC_EQ, key) : stored == NULL);
            probes += i < KEYS ? location.probes : 0;
            assert_ok(i < KEYS ? oc_dict_set(rt, dict, key, key) : oc_dict_delete(rt, dict, key));
            oc_decref(rt, key);
        }
        assert_in_range(probes, KEYS, KEYS + KEYS / 10);
        /* CPython's 64 bytes, header, slots of 4 bytes and entries, and a tag for each slot. */
        assert_int_equal(oc_object_sizeof(dict), 64 + 32 + 131072 * 4 + 87381 * 24 + 131072);
    }
}

static int by_value(const void *left, const void *right) {
    oc_hash a = *(const oc_hash *)left, b = *(const oc_hash *)right;
    return (a > b) - (a < b);
}

static void mixed_frozenset_hashes_tell_high_bits_apart(void **state) {
    (void)state;
    enum { SIDE = 64, PAIRS = SIDE * (SIDE - 1) / 2 };
    for (int mixed = 0; mixed < 2; mixed++) {
        restart_with("frozenset_hash", mixed ? "mixed" : "plain");
        oc_hash hashes[PAIRS];
        size_t count = 0, distinct = 1;
        for (int64_t a = 0; a < SIDE; a++) {
            for (int64_t b = 0; b < a; b++) {
                oc_object *pair = oc_int_pair_box(rt, (oc_int_pair){a << 55, b << 55}), *set;
                assert_ok(oc_frozenset_from_iterable(rt, pair, &set));
                hashes[count++] = hash_of(set);
                oc_decref(rt, set);
                oc_decref(rt, pair);
            }
        }
        qsort(hashes, count, sizeof *hashes, by_value);
        for (size_t i = 1; i < count; i++)
            distinct += hashes[i] != hashes[i - 1];
        assert_in_range(distinct, mixed ? PAIRS : 1, mixed ? PAIRS : 512);
    }
    oc_object *with_dummy = value("{1, 2, 3}");
    assert_ok(oc_set_remove(rt, with_dummy, value("3")));
    assert_true(has_key(value("{f{2, 1}}"), with_dummy));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(a_size_class_serves_every_type),
        CORE_TEST(requests_fill_their_size_class),
        CORE_TEST(more_ints_can_be_cached),
        CORE_TEST(a_presized_set_gets_one_table_whatever_its_duplicates),
        CORE_TEST(tags_settle_most_misses_in_one_probe),
        CORE_TEST(mixed_frozenset_hashes_tell_high_bits_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
