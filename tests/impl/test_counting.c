/* The counters of the counting build. */
#include "fixture.h"

static void freelists_count_what_happens_to_them(void **state) {
    (void)state;
    restart_with("freelist.tuple.2", "3");
    for (int round = 0; round < 2; round++) {
        oc_object *burst[5];
        for (size_t i = 0; i < 5; i++)
            burst[i] = oc_tuple_new(rt, 2);
        for (size_t i = 0; i < 5; i++)
            oc_decref(rt, burst[i]);
    }
    oc_freelists_clear(rt);
    const oc_freelist_counters *counters = &rt->freelists[OC_FREELIST_TUPLE + 1].counters;
    assert_int_equal(counters->hits, 3);
    assert_int_equal(counters->misses, 7);
    assert_int_equal(counters->pushes, 6);
    assert_int_equal(counters->overflows, 4);
    oc_counters_reset(rt);
    assert_int_equal(counters->misses, 0);
}

/* In 8 slots, a hash of 0, 8, 16 or 24 probes slots 0, 1, 6 and 7 in turn. */
static void sets_count_probes_and_comparisons(void **state) {
    (void)state;
    oc_object *set = value("{0, 8, 16}");
    assert_int_equal(rt->counters.probes, 1 + 2 + 3);
    oc_counters_reset(rt);
    assert_false(has_key(set, value("24")));
    assert_int_equal(rt->counters.comparisons, 0);
    assert_true(has_key(set, value("8.0")));
    assert_int_equal(rt->counters.probes, 4 + 2);
    assert_int_equal(rt->counters.comparisons, 1);
}

/* In 32 slots, a hash of 0, 32, 64 and so on probes slots 0 to 9 in turn. */
static void slots_that_are_passed_together_count_singly(void **state) {
    (void)state;
    oc_object *set = value("{0, 1, 2, 3, 4, 5}");
    assert_ok(oc_set_remove(rt, set, value("1")));
    assert_ok(oc_set_remove(rt, set, value("2")));
    oc_counters_reset(rt);
    assert_false(has_key(set, value("32")));
    assert_int_equal(rt->counters.probes, 7);
    assert_ok(oc_set_add(rt, set, value("32")));
    assert_int_equal(rt->counters.probes, 7 + 7);
    assert_true(has_key(set, value("32")));
    assert_int_equal(rt->counters.probes, 7 + 7 + 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(freelists_count_what_happens_to_them),
        CORE_TEST(sets_count_probes_and_comparisons),
        CORE_TEST(slots_that_are_passed_together_count_singly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
