/* Tuples at the edges of the C interface: identity, tracking, subtypes and failures. */
#include "fixture.h"

#define NONE OC_SLICE_NONE

static oc_object *slice(oc_object *tuple, ptrdiff_t start, ptrdiff_t stop, ptrdiff_t step) {
    oc_object *result = NULL;
    assert_ok(oc_tuple_slice(rt, tuple, start, stop, step, &result));
    return keep(result);
}

static void slices_take_extreme_bounds(void **state) {
    (void)state;
    oc_object *tuple = value("(0, 1, 2, 3, 4)"), *result;
    assert_repr(slice(tuple, NONE, NONE, -2), "(4, 2, 0)");
    assert_repr(slice(tuple, -2, PTRDIFF_MAX, NONE), "(3, 4)");
    assert_repr(slice(tuple, 1, NONE, PTRDIFF_MAX), "(1,)");
    assert_repr(slice(tuple, PTRDIFF_MAX, NONE + 1, NONE + 1), "(4,)");
    assert_ptr_equal(slice(tuple, -9, 9, 1), tuple);
    assert_ptr_equal(slice(tuple, 3, 1, 1), oc_empty_tuple);
    assert_int_equal(oc_tuple_slice(rt, tuple, 0, 1, 0, &result), OC_VALUE_ERROR);
    assert_repr(keep(oc_tuple_get_slice(rt, tuple, -2, 2)), "(0, 1)");
}

static void impossible_sizes_fail_before_allocating(void **state) {
    (void)state;
    oc_object *tuple = value("(1, 2, 3, 4)");
    size_t before = ledger.requests;
    assert_null(oc_tuple_repeat(rt, tuple, PTRDIFF_MAX));
    assert_null(oc_tuple_repeat(rt, tuple, (ptrdiff_t)1 << 62));
    /* Given a constant, the compiler warns of a memset that is never reached. */
    volatile size_t too_long = SIZE_MAX / 8;
    assert_null(oc_tuple_new(rt, too_long));
    assert_null(oc_list_new(rt, SIZE_MAX / 8 + 2));
    assert_null(oc_object_new(rt, &oc_list_type, SIZE_MAX));
    assert_int_equal(ledger.requests, before);
}

static void tracking_at_birth_depends_on_the_constructor(void **state) {
    (void)state;
    oc_object *one = value("1"), *ints = keep(oc_tuple_pack(rt, one, one));
    assert_false(oc_gc_is_tracked(ints));
    assert_true(oc_gc_is_tracked(keep(oc_tuple_pack(rt, oc_empty_tuple))));
    assert_true(oc_gc_is_tracked(slice(ints, 0, 1, 1)));
    assert_false(oc_gc_is_tracked(keep(oc_tuple_get_slice(rt, ints, 0, 1))));
    assert_true(oc_gc_is_tracked(keep(oc_tuple_concat(rt, ints, ints))));
    assert_true(oc_gc_is_tracked(keep(oc_tuple_new(rt, 1))));
}

static void any_iterable_of_any_length_makes_a_tuple(void **state) {
    (void)state;
    for (int64_t length = 0; length < 40; length++) {
        oc_object *list = keep(int_range(1000, 1000 + length)), *iterator, *direct, *gathered;
        assert_ok(oc_tuple_from_iterable(rt, list, &direct));
        assert_ok(oc_object_iter(rt, list, &iterator));
        assert_ok(oc_tuple_from_iterable(rt, keep(iterator), &gathered));
        assert_int_equal(oc_tuple_length(keep(gathered)), length);
        assert_true(holds(keep(direct), OC_EQ, gathered));
    }
    oc_object *result;
    assert_int_equal(oc_tuple_from_iterable(rt, value("5"), &result), OC_TYPE_ERROR);
}

static void an_iterator_lets_go_only_after_the_last_item(void **state) {
    (void)state;
    oc_object *tuple = value("(1)"), *iterator, *item = NULL;
    assert_ok(oc_object_iter(rt, tuple, &iterator));
    assert_ok(oc_iterator_next(rt, keep(iterator), &item));
    assert_int_equal(tuple->refcount, 2);
    for (int i = 0; i < 2; i++) {
        assert_ok(oc_iterator_next(rt, iterator, &item));
        assert_null(item);
        assert_int_equal(tuple->refcount, 1);
    }
    assert_int_equal(oc_iterator_next(rt, tuple, &item), OC_TYPE_ERROR);
}

static oc_status always_true(oc_runtime *runtime, oc_object *self, oc_object *other,
                             oc_compare_op op, bool *result) {
    (void)runtime;
    (void)self;
    (void)other;
    (void)op;
    *result = true;
    return OC_OK;
}

static void a_subtype_behaves_as_a_tuple_but_is_never_recycled(void **state) {
    (void)state;
    static oc_type point;
    point = oc_tuple_subtype("point");
    oc_object *exact = value("(1, 2, 3)"), *instance, *empty;
    assert_ok(oc_tuple_call(rt, &point, &exact, 1, &instance));
    assert_int_equal(ledger.last_request_bytes, 48 + 8 * 4);
    assert_int_equal(hash_of(instance), 529344067295497451);
    assert_true(holds(exact, OC_EQ, instance));
    assert_ptr_equal(slice(instance, NONE, NONE, NONE)->type, &oc_tuple_type);
    point.compare = always_true;
    assert_true(holds(exact, OC_LT, instance));
    oc_decref(rt, instance);
    assert_int_equal(oc_freelist_length(rt, OC_FREELIST_TUPLE + 2), 0);
    assert_ok(oc_tuple_call(rt, &point, NULL, 0, &empty));
    assert_ptr_not_equal(keep(empty), oc_empty_tuple);
    assert_int_equal(oc_tuple_call(rt, &point, oc_tuple_items(exact), 2, &empty), OC_TYPE_ERROR);
    assert_int_equal(oc_tuple_call(rt, &oc_list_type, NULL, 0, &empty), OC_TYPE_ERROR);
}

static void a_nan_equals_only_itself_and_only_inside_a_container(void **state) {
    (void)state;
    oc_object *nan = value("nan"), *holder = keep(oc_tuple_pack(rt, nan));
    assert_false(holds(nan, OC_EQ, nan));
    assert_true(holds(holder, OC_LE, keep(oc_tuple_pack(rt, nan))));
    assert_false(holds(holder, OC_LE, value("(nan)")));
    assert_true(holds(holder, OC_NE, value("(nan)")));
}

static oc_status refuse(puppet *left, puppet *right) {
    (void)left;
    (void)right;
    return OC_RUNTIME_ERROR;
}

static void an_items_failure_is_passed_on(void **state) {
    (void)state;
    oc_object *needle = keep(puppet_new(1, 1)), *other = keep(oc_tuple_pack(rt, needle));
    oc_object *tuple = keep(oc_tuple_pack(rt, keep(puppet_new(1, 1))));
    bool result;
    size_t count;
    oc_hash hash;
    puppet_hook = refuse;
    assert_int_equal(oc_object_compare(rt, tuple, other, OC_EQ, &result), OC_RUNTIME_ERROR);
    assert_int_equal(oc_tuple_contains(rt, tuple, needle, &result), OC_RUNTIME_ERROR);
    assert_int_equal(oc_tuple_count(rt, tuple, needle, &count), OC_RUNTIME_ERROR);
    assert_int_equal(oc_tuple_index(rt, tuple, needle, 0, 1, &count), OC_RUNTIME_ERROR);
    assert_int_equal(oc_object_compare(rt, value("((1))"), value("(('a'))"), OC_LT, &result),
                     OC_TYPE_ERROR);
    assert_int_equal(oc_object_hash(rt, value("(1, ([]))"), &hash), OC_TYPE_ERROR);
}

static void a_cycle_prints_with_dots(void **state) {
    (void)state;
    oc_object *list = parse("[]"), *tuple = oc_tuple_pack(rt, list);
    assert_ok(oc_list_append(rt, list, tuple));
    /* Each is now held by the other alone. */
    oc_decref(rt, list);
    oc_decref(rt, tuple);
    assert_repr(tuple, "([(...)],)");
    assert_repr(list, "[([...],)]");
    oc_object *twice = value("(1)");
    assert_repr(keep(oc_tuple_pack(rt, twice, twice, twice)), "((1,), (1,), (1,))");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(slices_take_extreme_bounds),
        CORE_TEST(impossible_sizes_fail_before_allocating),
        CORE_TEST(tracking_at_birth_depends_on_the_constructor),
        CORE_TEST(any_iterable_of_any_length_makes_a_tuple),
        CORE_TEST(an_iterator_lets_go_only_after_the_last_item),
        CORE_TEST(a_subtype_behaves_as_a_tuple_but_is_never_recycled),
        CORE_TEST(a_nan_equals_only_itself_and_only_inside_a_container),
        CORE_TEST(an_items_failure_is_passed_on),
        CORE_TEST(a_cycle_prints_with_dots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
