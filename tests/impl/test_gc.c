/* The cycle collector: what it frees, what it keeps, and when it runs. */
#include "fixture.h"

/* A new list that holds itself. */
static oc_object *new_cycle(void) {
    oc_object *list = oc_list_new(rt, 0);
    assert_ok(oc_list_append(rt, list, list));
    return list;
}

static void a_cycle_goes_once_nothing_outside_holds_it(void **state) {
    (void)state;
    oc_object *list = parse("[(1000, [])]"), *iterator;
    assert_ok(oc_object_iter(rt, oc_list_item(list, 0), &iterator));
    oc_object *set = oc_set_new(rt), *inner = oc_tuple_item(oc_list_item(list, 0), 1);
    assert_ok(oc_set_add(rt, set, iterator));
    assert_ok(oc_list_append(rt, inner, set));
    assert_ok(oc_list_append(rt, inner, list));
    oc_decref(rt, iterator);
    oc_decref(rt, list);
    assert_int_equal(oc_gc_collect(rt, 2), 0);
    assert_repr(oc_tuple_item(oc_list_item(list, 0), 0), "1000");
    oc_decref(rt, set);
    assert_int_equal(oc_gc_collect(rt, 2), 5);
    assert_int_equal(ledger.live_blocks, 1);
}

static void a_survivor_waits_for_its_own_generation(void **state) {
    (void)state;
    oc_object *cycle = new_cycle();
    assert_int_equal(oc_gc_collect(rt, 0), 0);
    oc_decref(rt, cycle);
    assert_int_equal(oc_gc_collect(rt, 0), 0);
    assert_int_equal(oc_gc_collect(rt, 1), 1);
}

static void only_a_full_collection_empties_the_freelists(void **state) {
    (void)state;
    oc_decref(rt, parse("1.5"));
    oc_gc_collect(rt, 1);
    assert_int_equal(oc_freelist_length(rt, OC_FREELIST_FLOAT), 1);
    oc_gc_collect(rt, 2);
    assert_int_equal(oc_freelist_length(rt, OC_FREELIST_FLOAT), 0);
}

static void allocation_2001_schedules_a_collection(void **state) {
    (void)state;
    for (int i = 0; i < 2000; i++) {
        oc_decref(rt, new_cycle());
        assert_int_equal(oc_gc_poll(rt), 0);
    }
    oc_decref(rt, new_cycle());
    assert_int_equal(rt->gc.generations[0].collections, 0);
    assert_int_equal(oc_gc_poll(rt), 2001);
}

static void a_disabled_collector_schedules_nothing(void **state) {
    (void)state;
    assert_true(oc_gc_set_enabled(rt, false));
    for (int i = 0; i < 3000; i++)
        oc_decref(rt, new_cycle());
    assert_int_equal(oc_gc_poll(rt), 0);
    assert_int_equal(oc_gc_collect(rt, 0), 3000);
}

static void the_12th_collection_is_of_generation_1_and_the_133rd_is_full(void **state) {
    (void)state;
    oc_gc_set_thresholds(rt, 5, 10, 10);
    oc_object *heap = value("[]");
    const oc_gc_generation *generations = rt->gc.generations;
    for (size_t collections = 1; collections <= 133; collections++) {
        while (!rt->gc.scheduled) {
            oc_object *item = oc_list_new(rt, 0);
            assert_ok(oc_list_append(rt, heap, item));
            oc_decref(rt, item);
        }
        oc_gc_poll(rt);
        assert_int_equal(generations[1].collections, collections / 12);
        assert_int_equal(generations[2].collections, collections == 133);
    }
}

static void survivors_that_cannot_be_in_a_cycle_are_untracked(void **state) {
    (void)state;
    oc_object *flat = value("((1))"), *mutable = value("([])"), *frozen = value("f{1}");
    oc_object *unfinished = keep(oc_tuple_new(rt, 2));
    assert_true(oc_gc_is_tracked(flat));
    oc_gc_collect(rt, 0);
    assert_false(oc_gc_is_tracked(flat));
    assert_true(oc_gc_is_tracked(mutable));
    assert_true(oc_gc_is_tracked(frozen));
    assert_true(oc_gc_is_tracked(unfinished));
}

static void a_chain_of_six_tuples_takes_five_collections_to_untrack(void **state) {
    (void)state;
    oc_object *chain = value("((((((1000))))))");
    for (int i = 0; i < 5; i++) {
        assert_true(oc_gc_is_tracked(chain));
        oc_gc_collect(rt, 2);
    }
    assert_false(oc_gc_is_tracked(chain));
}

enum { NODES = 60 };

/* A caller's collected type, which says when it dies. */
typedef struct node {
    oc_object head;
    bool *alive;
    oc_object *edges[2];
} node;

static void node_traverse(oc_object *self, oc_visitor visit, void *context) {
    for (size_t i = 0; i < 2; i++)
        if (((node *)self)->edges[i] != NULL)
            visit(((node *)self)->edges[i], context);
}

static void node_clear(oc_runtime *runtime, oc_object *self) {
    for (size_t i = 0; i < 2; i++) {
        oc_object *edge = ((node *)self)->edges[i];
        ((node *)self)->edges[i] = NULL;
        oc_xdecref(runtime, edge);
    }
}

static void node_dealloc(oc_runtime *runtime, oc_object *self) {
    *((node *)self)->alive = false;
    node_clear(runtime, self);
    oc_object_free(runtime, self);
}

static const oc_type node_type = {.name = "node",
                                  .flags = OC_TYPE_GC,
                                  .dealloc = node_dealloc,
                                  .traverse = node_traverse,
                                  .clear = node_clear};

static bool alive[NODES], reachable[NODES];

static void reach(oc_object *object, void *context) {
    bool *mark = &reachable[((node *)object)->alive - alive];
    if (!*mark) {
        *mark = true;
        node_traverse(object, reach, context);
    }
}

static void exactly_the_reachable_part_of_a_random_graph_survives(void **state) {
    (void)state;
    for (uint64_t trial = 0; trial < 500; trial++) {
        uint64_t seed = trial;
        node *nodes[NODES];
        for (size_t i = 0; i < NODES; i++) {
            nodes[i] = (node *)oc_object_new(rt, &node_type, sizeof(node));
            *nodes[i] = (node){.head = nodes[i]->head, .alive = &alive[i]};
            alive[i] = true;
            reachable[i] = false;
            oc_gc_track(rt, &nodes[i]->head);
            if (next_random(&seed) % 20 == 0)
                oc_gc_collect(rt, (int)(next_random(&seed) % 2));
        }
        for (size_t i = 0; i < 2 * NODES; i++)
            if (next_random(&seed) % 3 != 0)
                nodes[i / 2]->edges[i % 2] = oc_incref(&nodes[next_random(&seed) % NODES]->head);
        oc_object *root = oc_incref(&nodes[trial % NODES]->head);
        reach(root, NULL);
        for (size_t i = 0; i < NODES; i++)
            oc_decref(rt, &nodes[i]->head);
        oc_gc_collect(rt, 2);
        assert_memory_equal(alive, reachable, sizeof alive);
        oc_decref(rt, root);
        oc_gc_collect(rt, 2);
        assert_int_equal(ledger.live_blocks, 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(a_cycle_goes_once_nothing_outside_holds_it),
        CORE_TEST(a_survivor_waits_for_its_own_generation),
        CORE_TEST(only_a_full_collection_empties_the_freelists),
        CORE_TEST(allocation_2001_schedules_a_collection),
        CORE_TEST(a_disabled_collector_schedules_nothing),
        CORE_TEST(the_12th_collection_is_of_generation_1_and_the_133rd_is_full),
        CORE_TEST(survivors_that_cannot_be_in_a_cycle_are_untracked),
        CORE_TEST(a_chain_of_six_tuples_takes_five_collections_to_untrack),
        CORE_TEST(exactly_the_reachable_part_of_a_random_graph_survives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
