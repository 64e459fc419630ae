/* Fails allocation 1, 2, 3... under every container operation until it succeeds. Each failure
 * must be reported, leak nothing, and leave the operands as they were. */
#include "fixture.h"

typedef oc_status operation(oc_runtime *rt, oc_object *left, oc_object *right, oc_object **made);
typedef oc_status update(oc_runtime *rt, oc_object *left, oc_object *right);
typedef oc_status conversion(oc_runtime *rt, oc_object *left, oc_object **made);
typedef oc_status question(oc_runtime *rt, oc_object *left, oc_object *right, bool *answer);

/* Exactly one of the functions is set. */
typedef struct trial {
    const char *left, *right;
    operation *operation;
    update *update;
    conversion *conversion;
    question *question;
    /* An in-place operation on a set or dict keeps the keys that it had dealt with. */
    bool may_stop_part_way;
} trial;

static oc_status run(const trial *test, oc_object *left, oc_object *right, oc_object **made) {
    bool answer;
    return test->operation != NULL    ? test->operation(rt, left, right, made)
           : test->update != NULL     ? test->update(rt, left, right)
           : test->conversion != NULL ? test->conversion(rt, left, made)
                                      : test->question(rt, left, right, &answer);
}

static void assert_unchanged(oc_object *object, const char *text) {
    oc_object *fresh = parse(text);
    oc_text expected = {0};
    assert_ok(oc_object_repr(rt, fresh, &expected));
    assert_repr(object, expected.data);
    assert_int_equal(oc_object_sizeof(object), oc_object_sizeof(fresh));
    assert_int_equal(object->refcount, fresh->refcount);
    oc_text_release(rt, &expected);
    oc_decref(rt, fresh);
}

static void sweep(trial test) {
    const char *right_text = test.right != NULL ? test.right : "None";
    oc_status status = OC_NO_MEMORY;
    for (size_t nth = 1; status != OC_OK; nth++) {
        oc_object *left = parse(test.left), *right = parse(right_text), *made = NULL;
        oc_freelists_clear(rt);
        ledger.failing_request = ledger.requests + nth;
        status = run(&test, left, right, &made);
        bool refused = ledger.requests >= ledger.failing_request;
        ledger.failing_request = 0;
        assert_int_equal(status, refused ? OC_NO_MEMORY : OC_OK);
        assert_true(refused || nth > 1);
        if (refused) {
            assert_null(made);
            assert_unchanged(right, right_text);
            if (!test.may_stop_part_way)
                assert_unchanged(left, test.left);
        }
        oc_xdecref(rt, made);
        oc_decref(rt, left);
        oc_decref(rt, right);
        oc_freelists_clear(rt);
        assert_int_equal(ledger.live_blocks, 1);
    }
}

#define MANY                                                                                       \
    "301, 302, 303, 304, 305, 306, 307, 308, 309, 310, 311, 312, 313, 314, 315, 316, 317, 318, 319, 320"

static oc_status hand_over(oc_object *object, oc_object **made) {
    *made = object;
    return object != NULL ? OC_OK : OC_NO_MEMORY;
}

/* Runs every constructor that takes one allocation or two, and keeps nothing. */
static oc_status construct_each(oc_runtime *runtime, oc_object *tuple, oc_object *set) {
    oc_object *made[] = {
        oc_tuple_new(runtime, 3),
        oc_tuple_pack(runtime, tuple, set),
        oc_tuple_get_slice(runtime, tuple, 1, 3),
        oc_tuple_concat(runtime, tuple, tuple),
        oc_tuple_repeat(runtime, tuple, 3),
        oc_list_new(runtime, 3),
        oc_list_from_array(runtime, &tuple, 1),
        oc_set_new(runtime),
        oc_frozenset_new(runtime),
        oc_set_copy(runtime, set),
        oc_int_pair_box(runtime, (oc_int_pair){1000, INT64_MIN}),
        oc_float_pair_box(runtime, (oc_float_pair){1, 2}),
    };
    oc_status status = OC_OK;
    for (size_t i = 0; i < sizeof made / sizeof *made; i++) {
        if (made[i] == NULL)
            status = OC_NO_MEMORY;
        oc_xdecref(runtime, made[i]);
    }
    return status;
}

static oc_status pack_stolen(oc_runtime *runtime, oc_object *item, oc_object **made) {
    oc_incref(item);
    oc_status status = hand_over(oc_tuple_from_array_steal(runtime, &item, 1), made);
    if (status != OC_OK)
        oc_decref(runtime, item);
    return status;
}

static oc_status reversed(oc_runtime *runtime, oc_object *tuple, oc_object **made) {
    return oc_tuple_slice(runtime, tuple, OC_SLICE_NONE, OC_SLICE_NONE, -1, made);
}

static oc_status as_subtype(oc_runtime *runtime, oc_object *iterable, oc_object **made) {
    static oc_type type;
    type = oc_tuple_subtype("subtype");
    return oc_tuple_call(runtime, &type, &iterable, 1, made);
}

static oc_status box(oc_runtime *runtime, oc_object *unused, oc_object **made) {
    (void)unused;
    return oc_tuple_box(runtime, "ifi", (oc_scalar[]){{1000}, {.as_float = 1}, {INT64_MAX}}, made);
}

static oc_status print(oc_runtime *runtime, oc_object *object, oc_object *unused) {
    (void)unused;
    oc_text text = {0};
    oc_status status = oc_object_repr(runtime, object, &text);
    assert_int_equal(text.length != 0, status == OC_OK);
    oc_text_release(runtime, &text);
    return status;
}

static oc_status share(oc_runtime *runtime, oc_object *object, oc_object *unused) {
    (void)unused;
    oc_sharing *sharing = NULL;
    oc_status status = oc_share(runtime, object, &sharing);
    oc_unshare(runtime, sharing);
    return status;
}

static oc_status add_batch(oc_runtime *runtime, oc_object *set, oc_object *list) {
    return oc_set_add_batch(runtime, set, oc_list_items(list), oc_list_length(list));
}

static void constructors(void **state) {
    (void)state;
    sweep((trial){"(300, 1.5, 'abc')", "{" MANY "}", .update = construct_each});
    sweep((trial){"300", .conversion = pack_stolen});
    sweep((trial){"(300, 400)", .conversion = reversed});
    sweep((trial){"None", .conversion = box});
}

static void conversions(void **state) {
    (void)state;
    static conversion *const functions[] = {oc_tuple_from_iterable, as_subtype, oc_object_iter,
                                            oc_set_from_iterable, oc_frozenset_from_iterable};
    static const char *const sources[] = {"[" MANY "]", "{" MANY "}", "{300, 400}"};
    for (size_t f = 0; f < sizeof functions / sizeof *functions; f++)
        for (size_t s = 0; s < sizeof sources / sizeof *sources; s++)
            sweep((trial){sources[s], .conversion = functions[f]});
    sweep((trial){"(300)", .conversion = oc_object_iter});
}

static void single_updates(void **state) {
    (void)state;
    sweep((trial){"[300]", "400", .update = oc_list_append});
    sweep((trial){"{301, 302, 303, 304}", "400", .update = oc_set_add});
    sweep((trial){"{" MANY "}", "[" MANY "]", .update = oc_set_intersection_update});
    sweep((trial){"{1}", "{" MANY "}", .update = oc_set_update});
    sweep((trial){"([" MANY "], {1.5, 'abc'}, f{" MANY "}, None)", .update = print});
    sweep((trial){"((" MANY "), f{" MANY "})", .update = share});
}

static void set_algebra(void **state) {
    (void)state;
    static operation *const operations[] = {oc_set_union, oc_set_intersection, oc_set_difference,
                                            oc_set_symmetric_difference};
    static const char *const sets[] = {"{" MANY "}", "f{301, 2, 3, 4}", "{301}"};
    static const char *const others[] = {"{" MANY ", 1}", "[" MANY ", 1]", "{302, 5}"};
    for (size_t f = 0; f < sizeof operations / sizeof *operations; f++)
        for (size_t s = 0; s < sizeof sets / sizeof *sets; s++)
            for (size_t o = 0; o < sizeof others / sizeof *others; o++)
                sweep((trial){sets[s], others[o], .operation = operations[f]});
    static question *const questions[] = {oc_set_is_subset, oc_set_is_superset, oc_set_is_disjoint};
    for (size_t f = 0; f < sizeof questions / sizeof *questions; f++)
        sweep((trial){sets[0], others[1], .question = questions[f]});
}

static void set_algebra_in_place(void **state) {
    (void)state;
    static update *const updates[] = {oc_set_update, oc_set_difference_update,
                                      oc_set_symmetric_difference_update, add_batch};
    for (size_t f = 0; f < sizeof updates / sizeof *updates; f++)
        sweep(
            (trial){"{1, 2, 301}", "[" MANY "]", .update = updates[f], .may_stop_part_way = true});
    sweep((trial){"{301}", "{" MANY "}", .update = oc_set_difference_update});
}

#define FIVE_STRS "d{'aa', 301, 'bb', 302, 'cc', 303, 'dd', 304, 'ee', 305}"

static oc_status store(oc_runtime *runtime, oc_object *dict, oc_object *key) {
    return oc_dict_set(runtime, dict, key, key);
}

static oc_status store_default(oc_runtime *runtime, oc_object *dict, oc_object *key) {
    oc_object *stored;
    return oc_dict_set_default(runtime, dict, key, key, &stored);
}

static oc_status merge_absent(oc_runtime *runtime, oc_object *dict, oc_object *other) {
    return oc_dict_merge(runtime, dict, other, false);
}

static oc_status display(oc_runtime *runtime, oc_object *list, oc_object **made) {
    return oc_dict_from_items(runtime, oc_list_items(list), oc_list_items(list),
                              oc_list_length(list), made);
}

static oc_status presize(oc_runtime *runtime, oc_object *unused, oc_object **made) {
    (void)unused;
    return hand_over(oc_dict_new_presized(runtime, 100), made);
}

static void dicts(void **state) {
    (void)state;
    static const char *const full[] = {"d{}", FIVE_STRS, "d{" MANY "}"};
    for (size_t d = 0; d < sizeof full / sizeof *full; d++) {
        for (size_t k = 0; k < 2; k++) {
            sweep((trial){full[d], k == 0 ? "'ff'" : "400", .update = store});
            sweep((trial){full[d], k == 0 ? "'ff'" : "400", .update = store_default});
        }
        static conversion *const conversions[] = {oc_dict_copy, oc_dict_from_iterable,
                                                  oc_dict_reversed, oc_set_from_iterable};
        for (size_t f = 0; f < sizeof conversions / sizeof *conversions; f++)
            sweep((trial){full[d], .conversion = conversions[f]});
        sweep((trial){full[d], .update = print});
        sweep((trial){full[d], "400", .operation = oc_dict_from_keys});
        sweep((trial){full[d], "d{1, 2, 'aa', 3}", .operation = oc_dict_union});
        sweep((trial){full[d], "d{1, 2, 'aa', 3}", .update = merge_absent});
        sweep((trial){full[d], "[(1, 2), [300, 400], {5, 6}]", .update = oc_dict_update,
                      .may_stop_part_way = true});
        sweep((trial){"{" MANY "}", full[d], .operation = oc_set_difference});
    }
    sweep((trial){"{" MANY "}", "400", .operation = oc_dict_from_keys});
    sweep((trial){"[" MANY "]", "400", .operation = oc_dict_from_keys});
    sweep((trial){"[" MANY "]", .conversion = display});
    sweep((trial){"None", .conversion = presize});
    sweep((trial){FIVE_STRS, .conversion = oc_dict_pop_item});
}

static oc_object *(*make_view)(oc_runtime *, oc_object *);
static operation *view_operation;

static oc_status on_views(oc_runtime *runtime, oc_object *left, oc_object *right,
                          oc_object **made) {
    oc_object *view = make_view(runtime, left), *other = make_view(runtime, right);
    oc_status status =
        view != NULL && other != NULL ? view_operation(runtime, view, other, made) : OC_NO_MEMORY;
    oc_xdecref(runtime, view);
    oc_xdecref(runtime, other);
    return status;
}

static oc_status print_and_compare(oc_runtime *runtime, oc_object *view, oc_object *other,
                                   oc_object **made) {
    (void)made;
    bool answer;
    oc_status status = print(runtime, view, NULL);
    if (status == OC_OK)
        status = oc_object_compare(runtime, view, other, OC_GE, &answer);
    return status == OC_OK ? oc_dict_view_is_disjoint(runtime, view, other, &answer) : status;
}

static void dict_views(void **state) {
    (void)state;
    static operation *const operations[] = {oc_dict_view_union, oc_dict_view_intersection,
                                            oc_dict_view_difference,
                                            oc_dict_view_symmetric_difference, print_and_compare};
    for (size_t f = 0; f < 2 * (sizeof operations / sizeof *operations); f++) {
        make_view = f % 2 == 0 ? oc_dict_keys_view : oc_dict_items_view;
        view_operation = operations[f / 2];
        sweep((trial){"d{" MANY "}", "d{301, 302, 303, 400, 'aa', 1}", .operation = on_views});
    }
}

static void a_sort_keeps_its_items(void **state) {
    (void)state;
    oc_object *list = keep(int_range(0, 3000));
    oc_status status = OC_NO_MEMORY;
    size_t nth = 0;
    while (status != OC_OK) {
        uint64_t seed = 1;
        for (size_t i = 1; i < 3000; i++) {
            oc_object **items = oc_list_items(list), *item = items[i];
            size_t other = next_random(&seed) % i;
            items[i] = items[other];
            items[other] = item;
        }
        ledger.failing_request = ledger.requests + ++nth;
        status = oc_list_sort(rt, list);
        ledger.failing_request = 0;
        assert_true(status == OC_OK || status == OC_NO_MEMORY);
        assert_ok(oc_list_sort(rt, list));
        assert_true(holds(list, OC_EQ, keep(int_range(0, 3000))));
    }
    assert_true(nth > 2);
}

static void a_pop_that_cannot_shrink_the_list_still_succeeds(void **state) {
    (void)state;
    oc_object *list = value("[" MANY "]"), *item;
    ledger.failing_request = ledger.requests + 1;
    while (oc_list_length(list) > 2) {
        assert_ok(oc_list_pop(rt, list, -1, &item));
        oc_decref(rt, item);
    }
    assert_true(ledger.requests >= ledger.failing_request);
    assert_repr(list, "[301, 302]");
}

static void a_runtime_can_fail_to_start(void **state) {
    (void)state;
    ledger.failing_request = ledger.requests + 1;
    assert_null(oc_runtime_new(&rt->allocator, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(constructors),
        CORE_TEST(conversions),
        CORE_TEST(single_updates),
        CORE_TEST(set_algebra),
        CORE_TEST(set_algebra_in_place),
        CORE_TEST(dicts),
        CORE_TEST(dict_views),
        CORE_TEST(a_sort_keeps_its_items),
        CORE_TEST(a_pop_that_cannot_shrink_the_list_still_succeeds),
        CORE_TEST(a_runtime_can_fail_to_start),
    };
    return RUN_UNDER_EACH_DESIGN(tests);
}
