/* What each freelist takes, how much, and what it gives back. */
#include "fixture.h"

/* Whether making the value a second time needs no allocation. */
static bool is_recycled(const char *text) {
    oc_decref(rt, parse(text));
    size_t before = ledger.requests;
    oc_decref(rt, parse(text));
    return ledger.requests == before;
}

static void tuples_of_1_to_20_items_are_recycled(void **state) {
    (void)state;
    for (size_t length = 1; length <= 22; length++) {
        oc_decref(rt, oc_tuple_new(rt, length));
        assert_int_equal(ledger.last_request_bytes, 48 + 8 * length);
        size_t before = ledger.requests;
        oc_object *again = keep(oc_tuple_new(rt, length));
        assert_int_equal(ledger.requests - before, length > 20);
        assert_int_equal(oc_tuple_length(again), length);
        assert_int_equal(again->refcount, 1);
    }
}

static void the_empty_tuple_is_never_allocated(void **state) {
    (void)state;
    size_t before = ledger.requests;
    assert_ptr_equal(oc_tuple_new(rt, 0), oc_empty_tuple);
    oc_decref(rt, oc_empty_tuple);
    assert_int_equal(oc_empty_tuple->word, 0x50000c0000000);
    assert_false(oc_gc_is_tracked(oc_empty_tuple));
    assert_int_equal(ledger.requests, before);
}

static void a_recycled_tuple_forgets_its_hash(void **state) {
    (void)state;
    oc_object *first = parse("(4, 5, 6)");
    hash_of(first);
    oc_decref(rt, first);
    oc_object *second = value("(1, 2, 3)");
    assert_ptr_equal(second, first);
    assert_int_equal(hash_of(second), 529344067295497451);
}

static void each_list_stops_at_its_capacity(void **state) {
    (void)state;
    static const struct {
        const char *text;
        oc_freelist_id id;
        size_t capacity, bytes;
    } lists[] = {
        {"(None, None)", OC_FREELIST_TUPLE + 1, 2000, 64},
        {"1000", OC_FREELIST_INT, 100, 32},
        {"1.5", OC_FREELIST_FLOAT, 100, 24},
        {"[None]", OC_FREELIST_LIST, 80, 56},
        {"{None}", OC_FREELIST_SET, 0, 216},
        {"2000000000", OC_FREELIST_INT2, 0, 32},
    };
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        oc_object *burst[2100];
        for (size_t k = 0; k < 2100; k++)
            burst[k] = parse(lists[i].text);
        for (size_t k = 0; k < 2100; k++)
            oc_decref(rt, burst[k]);
        assert_int_equal(oc_freelist_length(rt, lists[i].id), lists[i].capacity);
        assert_int_equal(oc_freelist_bytes(rt, lists[i].id), lists[i].capacity * lists[i].bytes);
        assert_int_equal(ledger.live_blocks, 1 + lists[i].capacity);
        oc_freelists_clear(rt);
        assert_int_equal(oc_freelist_length(rt, lists[i].id), 0);
        assert_int_equal(ledger.live_blocks, 1);
    }
}

static void iterators_are_recycled(void **state) {
    (void)state;
    oc_object *sequences[] = {value("(1)"), value("[1]")}, *iterators[12];
    for (size_t kind = 0; kind < 2; kind++) {
        for (size_t i = 0; i < 12; i++)
            assert_ok(oc_object_iter(rt, sequences[kind], &iterators[i]));
        for (size_t i = 0; i < 12; i++)
            oc_decref(rt, iterators[i]);
        assert_int_equal(oc_freelist_length(rt, OC_FREELIST_TUPLE_ITER + kind), 10);
    }
}

static void freelists_can_be_off(void **state) {
    (void)state;
    assert_true(is_recycled("(1000, 1.5, [])"));
    restart_with("freelists", "off");
    oc_decref(rt, parse("(1000, 1.5, [])"));
    assert_int_equal(ledger.live_blocks, 1);
}

static void the_proposed_freelists_can_be_on(void **state) {
    (void)state;
    assert_false(is_recycled("{1}"));
    restart_with("freelist.set", "4");
    assert_true(is_recycled("{1}"));
    assert_repr(value("f{2}"), "frozenset({2})");
    restart_with("freelist.int2", "4");
    oc_decref(rt, oc_int_from_i64(rt, 2000000000));
    size_t before = ledger.requests;
    oc_object *again = keep(oc_int_from_i64(rt, -3000000000));
    assert_int_equal(ledger.requests, before);
    assert_repr(again, "-3000000000");
}

static void the_sanitizer_sees_a_dead_object(void **state) {
    (void)state;
#ifdef OC_POISON_FREELISTS
    oc_object *tuple = parse("(1, 2)");
    oc_object **last_item = &oc_tuple_items(tuple)[1];
    oc_decref(rt, tuple);
    assert_true(__asan_address_is_poisoned(tuple));
    assert_true(__asan_address_is_poisoned(last_item));
    assert_ptr_equal(value("(3, 4)"), tuple);
    assert_false(__asan_address_is_poisoned(last_item));
#else
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(tuples_of_1_to_20_items_are_recycled),
        CORE_TEST(the_empty_tuple_is_never_allocated),
        CORE_TEST(a_recycled_tuple_forgets_its_hash),
        CORE_TEST(each_list_stops_at_its_capacity),
        CORE_TEST(iterators_are_recycled),
        CORE_TEST(freelists_can_be_off),
        CORE_TEST(the_proposed_freelists_can_be_on),
        CORE_TEST(the_sanitizer_sees_a_dead_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
