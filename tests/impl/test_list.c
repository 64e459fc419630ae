/* Lists and their sort. Expected capacities and comparisons are CPython 3.14.8's. */
#include "fixture.h"

static void appending_grows_as_in_cpython(void **state) {
    (void)state;
    static const size_t capacities[] = {4, 8, 16, 24, 32, 40, 52, 64, 76, 92};
    oc_object *list = value("[]");
    for (size_t i = 0; i < sizeof capacities / sizeof *capacities; i++) {
        while (oc_list_length(list) < capacities[i]) {
            assert_ok(oc_list_append(rt, list, oc_none()));
            assert_int_equal(oc_object_sizeof(list), 56 + 8 * capacities[i]);
        }
    }
}

static void indexes_count_from_either_end(void **state) {
    (void)state;
    oc_object *list = value("[1000, 2000, 3000]"), *item;
    assert_ok(oc_list_set(rt, list, -1, value("'c'")));
    assert_ok(oc_list_pop(rt, list, 0, &item));
    assert_repr(keep(item), "1000");
    assert_repr(list, "[2000, 'c']");
    assert_int_equal(oc_list_get(list, 2, &item), OC_INDEX_ERROR);
    assert_int_equal(oc_list_get(list, -3, &item), OC_INDEX_ERROR);
    assert_int_equal(oc_list_set(rt, list, PTRDIFF_MIN, item), OC_INDEX_ERROR);
    oc_list_clear(rt, list);
    assert_int_equal(oc_list_pop(rt, list, -1, &item), OC_INDEX_ERROR);
}

enum { SORT_LENGTH = 5000, SHAPES = 6 };

/* Random, few values, descending with ties, nearly sorted, sawtooth, and alternating blocks. */
static oc_object *puppets_in_shape(size_t shape) {
    oc_object *list = oc_list_new(rt, SORT_LENGTH);
    uint64_t seed = 1;
    for (int64_t i = 0; i < SORT_LENGTH; i++) {
        int64_t r = (int64_t)next_random(&seed);
        int64_t ranks[SHAPES] = {r % 1000003,
                                 r % 7,
                                 -(i / 3),
                                 i + r % 40,
                                 i % 700 * 3 + r % 2,
                                 i / 300 % 2 ? r % 1000 : i};
        oc_object *item = puppet_new(0, ranks[shape]);
        ((puppet *)item)->id = (size_t)i;
        oc_list_init_item(list, (size_t)i, item);
    }
    return keep(list);
}

static size_t comparisons, failing_comparison;
static uint64_t transcript;

static oc_status record(puppet *left, puppet *right) {
    transcript = transcript * 1000003 + left->id * 65537 + right->id;
    return ++comparisons == failing_comparison ? OC_RUNTIME_ERROR : OC_OK;
}

/* The expected figures come from list.sort on a class whose __lt__ does what `record` does. */
static void the_sort_is_stable_and_makes_cpythons_comparisons(void **state) {
    (void)state;
    static const struct {
        size_t comparisons;
        uint64_t transcript;
    } expected[SHAPES] = {
        {55111, UINT64_C(7756032577819774446)}, {32549, UINT64_C(2766986175485625260)},
        {8331, UINT64_C(15659619389085468036)}, {25146, UINT64_C(4811705576011321269)},
        {19428, UINT64_C(6353375401283070911)}, {31302, UINT64_C(5486204119453096118)},
    };
    puppet_hook = record;
    for (size_t shape = 0; shape < SHAPES; shape++) {
        oc_object *list = puppets_in_shape(shape);
        comparisons = failing_comparison = transcript = 0;
        assert_ok(oc_list_sort(rt, list));
        for (size_t i = 1; i < SORT_LENGTH; i++) {
            puppet *a = (puppet *)oc_list_item(list, i - 1), *b = (puppet *)oc_list_item(list, i);
            assert_true(a->rank < b->rank || (a->rank == b->rank && a->id < b->id));
        }
        assert_int_equal(comparisons, expected[shape].comparisons);
        assert_int_equal(transcript, expected[shape].transcript);
    }
}

static void built_in_items_sort_as_in_cpython(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[]", "[]"},
        {"[3.0, nan, 1.0, 2.0, nan, 0.5, 0.25]", "[0.25, 3.0, nan, 1.0, 2.0, nan, 0.5]"},
        {"[2, -1, 2.0, 99999999999, 1.5, -7]", "[-7, -1, 1.5, 2, 2.0, 99999999999]"},
        {"[(2, 'b'), (), (2, 'a'), (-1, 'z'), (2)]", "[(), (-1, 'z'), (2,), (2, 'a'), (2, 'b')]"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        oc_object *list = value(cases[i][0]);
        assert_ok(oc_list_sort(rt, list));
        assert_repr(list, cases[i][1]);
    }
    assert_int_equal(oc_list_sort(rt, value("[1, 'a']")), OC_TYPE_ERROR);
    assert_int_equal(oc_list_sort(rt, value("[1, (2)]")), OC_TYPE_ERROR);
}

static void assert_each_puppet_once(oc_object *list) {
    bool seen[SORT_LENGTH] = {false};
    assert_int_equal(oc_list_length(list), SORT_LENGTH);
    for (size_t i = 0; i < SORT_LENGTH; i++) {
        size_t id = ((puppet *)oc_list_item(list, i))->id;
        assert_false(seen[id]);
        seen[id] = true;
    }
}

static void a_failed_comparison_is_the_last_and_loses_no_item(void **state) {
    (void)state;
    puppet_hook = record;
    for (failing_comparison = 1; failing_comparison < 19000; failing_comparison += 211) {
        oc_object *list = puppets_in_shape(failing_comparison % 2 ? 0 : 4);
        comparisons = 0;
        assert_int_equal(oc_list_sort(rt, list), OC_RUNTIME_ERROR);
        assert_int_equal(comparisons, failing_comparison);
        assert_each_puppet_once(list);
        oc_list_clear(rt, list);
    }
}

static oc_status answer_at_random(puppet *left, puppet *right) {
    /* Long streaks send the merges galloping. */
    static uint64_t seed = 1;
    static int64_t order = 1;
    if (next_random(&seed) % 8 == 0)
        order = -order;
    left->rank = right->rank + order;
    return OC_OK;
}

static void inconsistent_comparisons_lose_no_item(void **state) {
    (void)state;
    puppet_hook = answer_at_random;
    oc_object *list = puppets_in_shape(0);
    for (int round = 0; round < 20; round++) {
        assert_ok(oc_list_sort(rt, list));
        assert_each_puppet_once(list);
    }
}

static oc_object *victim;

static oc_status append_to_victim(puppet *left, puppet *right) {
    (void)right;
    return oc_list_append(rt, victim, &left->head);
}

static oc_status clear_victim(puppet *left, puppet *right) {
    (void)left;
    (void)right;
    oc_list_clear(rt, victim);
    return OC_OK;
}

static void a_comparison_may_change_the_list(void **state) {
    (void)state;
    victim = puppets_in_shape(2);
    puppet_hook = append_to_victim;
    assert_int_equal(oc_list_sort(rt, victim), OC_VALUE_ERROR);
    assert_each_puppet_once(victim);
    victim = puppets_in_shape(0);
    puppet_hook = clear_victim;
    assert_true(holds(victim, OC_LT, puppets_in_shape(0)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(appending_grows_as_in_cpython),
        CORE_TEST(indexes_count_from_either_end),
        CORE_TEST(the_sort_is_stable_and_makes_cpythons_comparisons),
        CORE_TEST(built_in_items_sort_as_in_cpython),
        CORE_TEST(a_failed_comparison_is_the_last_and_loses_no_item),
        CORE_TEST(inconsistent_comparisons_lose_no_item),
        CORE_TEST(a_comparison_may_change_the_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
