/* A runtime for each thread, and objects shared between them. ThreadSanitizer runs this too. */
#include "fixture.h"

#include <pthread.h>

enum { THREADS = 4, KEYS = 500 };

static oc_object *new_keys(void) {
    oc_object *keys = oc_tuple_new(rt, KEYS);
    for (size_t i = 0; i < KEYS; i++) {
        oc_object *items[] = {oc_int_from_i64(rt, 1000 + (int64_t)i),
                              parse("('text', 'x', 1.5, (), f{(1, 2), 99999999999})")};
        assert_non_null(items[0]);
        oc_tuple_set_item(keys, i, oc_tuple_from_array_steal(rt, items, 2));
    }
    return keys;
}

typedef struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    oc_object *keys;
    oc_hash hash;
    oc_status status;
} worker;

/* Holds the shared keys in containers of its own, makes garbage, and collects it. */
static oc_status use_keys(oc_runtime *own, worker *self) {
    oc_object *set;
    oc_status status = oc_frozenset_from_iterable(own, self->keys, &set);
    if (status != OC_OK)
        return status;
    oc_object *cycle = oc_list_from_array(own, oc_tuple_items(self->keys), KEYS);
    oc_text text = {0};
    status = oc_list_sort(own, cycle);
    if (status == OC_OK)
        status = oc_list_append(own, cycle, cycle);
    if (status == OC_OK)
        status = oc_object_repr(own, cycle, &text);
    if (status == OC_OK)
        status = oc_object_hash(own, set, &self->hash);
    oc_text_release(own, &text);
    oc_decref(own, cycle);
    oc_gc_collect(own, 2);
    oc_decref(own, set);
    return status;
}

static void *work(void *context) {
    worker *self = context;
    oc_runtime *own = oc_runtime_new(NULL, NULL);
    pthread_barrier_wait(self->start);
    self->status = use_keys(own, self);
    oc_runtime_free(own);
    return NULL;
}

static void threads_agree_on_the_hashes_of_shared_tuples(void **state) {
    (void)state;
    worker alone = {.keys = keep(new_keys())}, workers[THREADS];
    assert_ok(use_keys(rt, &alone));
    oc_object *keys = keep(new_keys());
    oc_sharing *sharing;
    assert_ok(oc_share(rt, keys, &sharing));
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.start = &start, .keys = keys};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    keep(oc_list_from_array(rt, &alone.keys, 1));
    oc_gc_collect(rt, 2);
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
        assert_ok(workers[i].status);
        assert_int_equal(workers[i].hash, alone.hash);
    }
    pthread_barrier_destroy(&start);
    oc_unshare(rt, sharing);
}

static void unsharing_restores_counts_and_tracking(void **state) {
    (void)state;
    oc_object *item = value("(1000)"), *root = keep(oc_tuple_pack(rt, item, item));
    oc_sharing *sharing;
    assert_ok(oc_share(rt, root, &sharing));
    assert_true(oc_is_immortal(oc_tuple_item(item, 0)));
    assert_false(oc_gc_is_tracked(root));
    oc_unshare(rt, sharing);
    assert_int_equal(item->refcount, 3);
    assert_true(oc_gc_is_tracked(root));
    assert_false(oc_gc_is_tracked(item));
}

static void mutable_objects_cannot_be_shared(void **state) {
    (void)state;
    oc_object *root = value("(1000, ([]))");
    oc_sharing *sharing;
    assert_int_equal(oc_share(rt, root, &sharing), OC_TYPE_ERROR);
    assert_int_equal(root->refcount, 1);
    assert_true(oc_gc_is_tracked(root));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(threads_agree_on_the_hashes_of_shared_tuples),
        CORE_TEST(unsharing_restores_counts_and_tracking),
        CORE_TEST(mutable_objects_cannot_be_shared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
