/* Unboxed tuples, and the boundary where they become objects. */
#include "fixture.h"

static oc_int_pair divide(int64_t dividend, int64_t divisor) {
    oc_int_pair pair = {0};
    assert_ok(oc_int_pair_divmod(dividend, divisor, &pair));
    return pair;
}

static void divmod_rounds_down(void **state) {
    (void)state;
    assert_repr(keep(oc_int_pair_box(rt, divide(-17, 5))), "(-4, 3)");
    assert_repr(keep(oc_int_pair_box(rt, divide(17, -5))), "(-4, -3)");
    assert_repr(keep(oc_int_pair_box(rt, divide(-17, -5))), "(3, -2)");
    assert_repr(keep(oc_int_pair_box(rt, divide(-15, 5))), "(-3, 0)");
    oc_int_pair pair;
    assert_int_equal(oc_int_pair_divmod(1, 0, &pair), OC_ZERO_DIVISION_ERROR);
    assert_int_equal(oc_int_pair_divmod(INT64_MIN, -1, &pair), OC_OVERFLOW_ERROR);
}

typedef OC_UNBOXED_TUPLE(3) sample;

static sample doubled(sample given) {
    given.items[1].as_float *= 2;
    return given;
}

static void a_mixed_tuple_travels_by_value(void **state) {
    (void)state;
    oc_object *boxed = value("(-9223372036854775808, 1.25, 7)");
    size_t before = ledger.requests;
    sample unboxed;
    assert_ok(oc_tuple_unbox(boxed, "ifi", unboxed.items));
    unboxed = doubled(doubled(unboxed));
    assert_int_equal(ledger.requests, before);
    assert_ok(oc_tuple_box(rt, "ifi", unboxed.items, &boxed));
    assert_repr(keep(boxed), "(-9223372036854775808, 5.0, 7)");
    assert_false(oc_gc_is_tracked(boxed));
}

static void pairs_make_the_round_trip(void **state) {
    (void)state;
    oc_int_pair ints;
    oc_float_pair floats;
    assert_ok(oc_int_pair_unbox(value("(1000, -5000000000)"), &ints));
    assert_repr(keep(oc_int_pair_box(rt, ints)), "(1000, -5000000000)");
    assert_ok(oc_float_pair_unbox(value("(0.5, -0.0)"), &floats));
    assert_repr(keep(oc_float_pair_box(rt, floats)), "(0.5, -0.0)");
}

static void the_wrong_shape_is_an_error_and_writes_nothing(void **state) {
    (void)state;
    static const char *const wrong[] = {"1", "[1, 2]", "(1)", "(1, 2, 3)", "(1, 2.0)", "(1, None)"};
    oc_scalar items[2] = {{77}, {77}};
    oc_int_pair pair = {77, 77};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        assert_int_equal(oc_tuple_unbox(value(wrong[i]), "ii", items), OC_TYPE_ERROR);
        assert_int_equal(oc_int_pair_unbox(value(wrong[i]), &pair), OC_TYPE_ERROR);
    }
    oc_object *huge = value("(1, 9223372036854775808)");
    assert_int_equal(oc_tuple_unbox(huge, "ii", items), OC_OVERFLOW_ERROR);
    assert_int_equal(oc_tuple_unbox(huge, "ff", items), OC_TYPE_ERROR);
    assert_int_equal(oc_tuple_unbox(huge, "ix", items), OC_VALUE_ERROR);
    assert_int_equal(oc_tuple_box(rt, "ix", items, &huge), OC_VALUE_ERROR);
    assert_int_equal(items[0].as_int, 77);
    assert_int_equal(pair.first, 77);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(divmod_rounds_down),
        CORE_TEST(a_mixed_tuple_travels_by_value),
        CORE_TEST(pairs_make_the_round_trip),
        CORE_TEST(the_wrong_shape_is_an_error_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
