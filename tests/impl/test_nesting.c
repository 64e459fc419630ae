/* Deep nesting gives an answer or an error, never a crash, on a stack of any size. */
#include "fixture.h"

#include <pthread.h>

static oc_object *nest(size_t depth, const oc_type *type) {
    oc_object *inner = oc_float_new(rt, 0.5);
    for (size_t i = 0; i < depth; i++) {
        assert_non_null(inner);
        oc_object *outer = type == &oc_tuple_type  ? oc_tuple_pack(rt, inner)
                           : type == &oc_list_type ? oc_list_from_array(rt, &inner, 1)
                                                   : oc_frozenset_new(rt);
        if (type == &oc_frozenset_type)
            assert_ok(oc_set_add(rt, outer, inner));
        oc_decref(rt, inner);
        inner = outer;
    }
    return inner;
}

/* Both objects are released by the attempt. */
typedef struct attempt {
    oc_object *left, *right;
    oc_status hashed, compared, ordered, printed;
    bool equal, less;
    size_t text_length;
} attempt;

static void *try_everything(void *context) {
    attempt *work = context;
    oc_hash hash;
    oc_text text = {0};
    work->hashed = oc_object_hash(rt, work->left, &hash);
    work->compared = oc_object_equal(rt, work->left, work->right, &work->equal);
    work->ordered = oc_object_compare(rt, work->left, work->right, OC_LE, &work->less);
    work->printed = oc_object_repr(rt, work->left, &text);
    work->text_length = text.length;
    oc_text_release(rt, &text);
    oc_gc_collect(rt, 2);
    oc_decref(rt, work->left);
    oc_decref(rt, work->right);
    return NULL;
}

/* A stack size of 0 means the main thread. */
static attempt attempt_on_stack(size_t stack_bytes, size_t depth, const oc_type *type) {
    attempt work = {.left = nest(depth, type), .right = nest(depth, type)};
    if (stack_bytes == 0) {
        try_everything(&work);
        return work;
    }
    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, stack_bytes), 0);
    assert_int_equal(pthread_create(&thread, &attributes, try_everything, &work), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    return work;
}

static void assert_too_deep(attempt work, oc_status hashed) {
    assert_int_equal(work.hashed, hashed);
    assert_int_equal(work.compared, OC_RECURSION_ERROR);
    assert_int_equal(work.ordered, OC_RECURSION_ERROR);
    assert_int_equal(work.printed, OC_RECURSION_ERROR);
    assert_int_equal(work.text_length, 0);
}

static void a_million_tuples_are_freed_but_too_deep_for_the_rest(void **state) {
    (void)state;
    assert_too_deep(attempt_on_stack(0, 1000000, &oc_tuple_type), OC_RECURSION_ERROR);
}

static void a_small_stack_is_not_overrun(void **state) {
    (void)state;
    enum { STACK_BYTES = 128 * 1024, DEPTH = 30000 };
    assert_too_deep(attempt_on_stack(STACK_BYTES, DEPTH, &oc_tuple_type), OC_RECURSION_ERROR);
    assert_too_deep(attempt_on_stack(STACK_BYTES, DEPTH, &oc_list_type), OC_TYPE_ERROR);
    assert_too_deep(attempt_on_stack(STACK_BYTES, DEPTH, &oc_frozenset_type), OC_OK);
}

static void ten_thousand_levels_work_on_any_thread(void **state) {
    (void)state;
    for (size_t stack_bytes = 0; stack_bytes <= 8 << 20; stack_bytes += 8 << 20) {
        attempt work = attempt_on_stack(stack_bytes, 10000, &oc_tuple_type);
        assert_ok(work.hashed);
        assert_true(work.equal && work.less);
        assert_int_equal(work.text_length, 3 * 10000 + 3);
    }
}

static void lists_that_hold_themselves_compare_to_an_error(void **state) {
    (void)state;
    oc_object *left = value("[]"), *right = value("[]");
    assert_ok(oc_list_append(rt, left, left));
    assert_ok(oc_list_append(rt, right, right));
    bool equal;
    assert_int_equal(oc_object_equal(rt, left, right, &equal), OC_RECURSION_ERROR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(a_million_tuples_are_freed_but_too_deep_for_the_rest),
        CORE_TEST(a_small_stack_is_not_overrun),
        CORE_TEST(ten_thousand_levels_work_on_any_thread),
        CORE_TEST(lists_that_hold_themselves_compare_to_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
