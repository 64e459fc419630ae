/* Sets at the edges of the C interface. Sizes and orders are CPython 3.14.8's. */
#include "fixture.h"

static oc_object *set_of(oc_object *iterable) {
    oc_object *set = NULL;
    assert_ok(oc_set_from_iterable(rt, iterable, &set));
    return keep(set);
}

static void the_table_grows_at_cpythons_lengths(void **state) {
    (void)state;
    static const size_t steps[][2] = {{5, 32},         {19, 128},      {77, 512},
                                      {307, 2048},     {1229, 8192},   {4915, 32768},
                                      {19661, 131072}, {78643, 262144}};
    oc_object *set = value("{}"), *keys = keep(int_range(0, 78643));
    size_t slots = 8;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        while (oc_set_length(set) < steps[i][0]) {
            assert_int_equal(oc_set_slots(set), slots);
            assert_ok(oc_set_add(rt, set, oc_list_item(keys, oc_set_length(set))));
        }
        slots = steps[i][1];
        assert_int_equal(oc_object_sizeof(set), 216 + 16 * slots);
    }
    assert_repr(value("{8, 36, 4, 16, 7}"), "{36, 4, 7, 8, 16}");
}

static void assert_location(oc_object *set, const char *key, oc_set_location expected) {
    oc_set_location location;
    assert_ok(oc_set_locate(rt, set, value(key), &location));
    assert_int_equal(location.found, expected.found);
    assert_int_equal(location.slot, expected.slot);
    assert_int_equal(location.probes, expected.probes);
    assert_int_equal(location.comparisons, expected.comparisons);
}

/* In 8 slots, a hash of 0, 8, 16 or 24 probes slots 0, 1, 6, 7; that of -1 and -2 is -2. */
static void locate_gives_the_slot_and_the_cost(void **state) {
    (void)state;
    oc_object *set = value("{0, 8, 16}");
    assert_location(set, "0", (oc_set_location){true, 0, 1, 0});
    assert_location(set, "16", (oc_set_location){true, 6, 3, 0});
    assert_location(set, "24", (oc_set_location){false, 7, 4, 0});
    assert_location(set, "8.0", (oc_set_location){true, 1, 2, 1});
    assert_location(value("{-1}"), "-1", (oc_set_location){true, 6, 1, 0});
}

/* Hashes that agree in their low half with each other, with an empty slot's or with a dummy's. */
static oc_object *lookalike(uint64_t number) {
    static const int64_t low_halves[] = {0, 1, 9, 0xffffffff};
    int64_t whole = low_halves[number % 4] + (int64_t)(number / 8 << 32);
    return number / 4 % 2 ? oc_int_from_i64(rt, whole)
                          : oc_int_pair_box(rt, (oc_int_pair){whole, 0});
}

static void keys_are_told_apart_by_their_whole_hash(void **state) {
    (void)state;
    uint64_t seed = 11;
    for (uint64_t range = 5; range <= 160; range *= 2) {
        oc_object *set = value("{}");
        bool present[160] = {false};
        for (int step = 0; step < 2000; step++) {
            uint64_t number = next_random(&seed) % range;
            oc_object *key = lookalike(number);
            hash_of(key);
            assert_int_equal(has_key(set, key), present[number]);
            assert_ok(present[number] ? oc_set_remove(rt, set, key) : oc_set_add(rt, set, key));
            present[number] = !present[number];
            oc_decref(rt, key);
        }
    }
    oc_object *small = value("{4294967297, 4294967296}");
    assert_false(has_key(small, value("1")));
    assert_false(has_key(small, value("0")));
}

static void batches_do_what_single_calls_do(void **state) {
    (void)state;
    enum { COUNT = 30000 };
    oc_object *list = keep(oc_list_new(rt, COUNT)), **keys = oc_list_items(list);
    uint64_t seed = 7;
    for (size_t i = 0; i < COUNT; i++) {
        int64_t number = (int64_t)(next_random(&seed) % 20000) * 7919;
        keys[i] = i % 3 == 0   ? oc_int_from_i64(rt, number)
                  : i % 3 == 1 ? oc_float_new(rt, (double)number)
                               : oc_int_pair_box(rt, (oc_int_pair){number, 1});
    }
    oc_object *batched = value("{}"), *single = value("{}");
    assert_ok(oc_set_add_batch(rt, batched, keys, COUNT / 2));
    for (size_t i = 0; i < COUNT / 2; i++)
        assert_ok(oc_set_add(rt, single, keys[i]));
    assert_int_equal(oc_set_slots(batched), oc_set_slots(single));
    assert_memory_equal(((oc_set *)batched)->table, ((oc_set *)single)->table,
                        oc_set_slots(single) * sizeof(oc_set_entry));
    static bool found[COUNT];
    assert_ok(oc_set_contains_batch(rt, batched, keys, COUNT, found));
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(found[i], has_key(single, keys[i]));
}

static void a_batch_stops_at_the_key_that_fails(void **state) {
    (void)state;
    oc_object *set = value("{}"), **keys = oc_list_items(value("[1, 2, [], 3]"));
    bool found[4] = {false};
    assert_int_equal(oc_set_add_batch(rt, set, keys, 4), OC_TYPE_ERROR);
    assert_repr(set, "{1, 2}");
    assert_int_equal(oc_set_contains_batch(rt, set, keys, 4, found), OC_TYPE_ERROR);
    assert_true(found[1]);
}

static void algebra_on_large_sets_gives_the_right_keys(void **state) {
    (void)state;
    oc_object *low = set_of(keep(int_range(0, 30000))),
              *high = set_of(keep(int_range(20000, 50000)));
    oc_object *either, *both, *only_one, *rest;
    assert_ok(oc_set_union(rt, low, high, &either));
    assert_true(holds(keep(either), OC_EQ, set_of(keep(int_range(0, 50000)))));
    assert_ok(oc_set_intersection(rt, low, high, &both));
    assert_true(holds(keep(both), OC_EQ, set_of(keep(int_range(20000, 30000)))));
    assert_ok(oc_set_symmetric_difference(rt, low, high, &only_one));
    assert_ok(oc_set_difference(rt, either, both, &rest));
    assert_int_equal(oc_set_length(keep(rest)), 40000);
    assert_true(holds(keep(only_one), OC_EQ, rest));
}

static void a_frozenset_that_others_hold_cannot_change(void **state) {
    (void)state;
    oc_object *frozen = value("f{1, 2}"), *other = value("{1}"), *key = value("3");
    hash_of(frozen);
    assert_ok(oc_set_add(rt, frozen, key));
    assert_int_equal(hash_of(frozen), -272375401224217160);
    assert_ptr_equal(keep(oc_set_copy(rt, frozen)), frozen);
    assert_int_equal(oc_set_add(rt, frozen, key), OC_TYPE_ERROR);
    assert_int_equal(oc_set_add_batch(rt, frozen, &key, 1), OC_TYPE_ERROR);
    assert_int_equal(oc_set_remove(rt, frozen, key), OC_TYPE_ERROR);
    assert_int_equal(oc_set_pop(rt, frozen, &key), OC_TYPE_ERROR);
    assert_int_equal(oc_set_clear(rt, frozen), OC_TYPE_ERROR);
    assert_int_equal(oc_set_update(rt, frozen, other), OC_TYPE_ERROR);
    assert_int_equal(oc_set_intersection_update(rt, frozen, other), OC_TYPE_ERROR);
    assert_int_equal(oc_set_difference_update(rt, frozen, other), OC_TYPE_ERROR);
    assert_int_equal(oc_set_symmetric_difference_update(rt, frozen, other), OC_TYPE_ERROR);
    assert_repr(frozen, "frozenset({1, 2, 3})");
}

static void a_mutable_set_finds_the_equal_frozenset(void **state) {
    (void)state;
    oc_object *set = value("{f{1, 2}}"), *key = value("{2, 1}");
    assert_true(has_key(set, key));
    assert_int_equal(oc_set_add(rt, set, key), OC_TYPE_ERROR);
    assert_ok(oc_set_remove(rt, set, key));
    assert_int_equal(oc_set_remove(rt, set, key), OC_KEY_ERROR);
    assert_int_equal(oc_set_pop(rt, set, &key), OC_KEY_ERROR);
}

static void an_iterator_fails_for_good_once_the_size_changes(void **state) {
    (void)state;
    oc_object *set = value("{1, 2}"), *iterator, *item;
    assert_ok(oc_object_iter(rt, set, &iterator));
    assert_ok(oc_set_add(rt, set, oc_none()));
    assert_int_equal(oc_iterator_next(rt, keep(iterator), &item), OC_RUNTIME_ERROR);
    assert_ok(oc_set_remove(rt, set, oc_none()));
    assert_int_equal(oc_iterator_next(rt, iterator, &item), OC_RUNTIME_ERROR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(the_table_grows_at_cpythons_lengths),
        CORE_TEST(locate_gives_the_slot_and_the_cost),
        CORE_TEST(keys_are_told_apart_by_their_whole_hash),
        CORE_TEST(batches_do_what_single_calls_do),
        CORE_TEST(a_batch_stops_at_the_key_that_fails),
        CORE_TEST(algebra_on_large_sets_gives_the_right_keys),
        CORE_TEST(a_frozenset_that_others_hold_cannot_change),
        CORE_TEST(a_mutable_set_finds_the_equal_frozenset),
        CORE_TEST(an_iterator_fails_for_good_once_the_size_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
