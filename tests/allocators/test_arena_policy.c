/* Each setting of the arena policy, seen through the system calls that it causes. */
#include "fake_os.h"
#include "pymalloc/arena_source.h"
#include "random.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20, POOL_SIZE = 16 << 10 };

static test_heap t;

static void fill_and_empty(size_t arenas) {
    size_t count = arenas * BLOCKS_PER_ARENA;
    test_release_all(&t, test_alloc_many(&t, count, 512), count);
}

/* Stays inside one pool, so that it takes no slow path. */
static void use_lightly_at(uint64_t now_ms) {
    void *anchor = test_alloc(&t, 16);
    t.os.now_ms = now_ms;
    for (int i = 0; i < 300; i++)
        test_release(&t, test_alloc(&t, 16));
    test_release(&t, anchor);
}

static void arena_size_sets_the_unit_of_mapping(void **state) {
    (void)state;
    test_heap_open(&t, "arena_size=256K");
    fill_and_empty(2);
    assert_int_equal(t.os.maps, 8);
    test_heap_close(&t);
    test_heap_open(&t, "arena_size=16M");
    fill_and_empty(17);
    assert_int_equal(t.os.maps, 2);
    test_heap_close(&t);
}

static void kept_arenas_are_reused_up_to_their_limit(void **state) {
    (void)state;
    test_heap_open(&t, "keep_arenas=3");
    fill_and_empty(6);
    assert_int_equal(t.os.unmaps, 2);
    assert_true(oc_pm_heap_usage(t.heap).awaiting_purge >= 4 * MIB);
    use_lightly_at(1000000);
    fill_and_empty(4);
    assert_int_equal(t.os.maps, 6);
    oc_pm_heap_purge(t.heap);
    assert_int_equal(t.os.unmaps, 5);
    assert_int_equal(oc_pm_heap_usage(t.heap).awaiting_purge, 0);
    test_heap_close(&t);
}

static void only_arenas_left_unused_expire(void **state) {
    (void)state;
    test_heap_open(&t, "keep_arenas=all:keep_ms=100");
    fill_and_empty(6);
    use_lightly_at(99);
    fill_and_empty(3);
    assert_int_equal(t.os.unmaps, 0);
    use_lightly_at(100);
    assert_int_equal(t.os.unmaps, 3);
    use_lightly_at(199);
    assert_int_equal(t.os.unmaps, 5);
    assert_int_equal(t.os.maps, 6);
    test_heap_close(&t);
}

static void empty_pools_go_back_when_due(void **state) {
    (void)state;
    test_heap_open(&t, "purge_pools_ms=100");
    void *survivor = memset(test_alloc(&t, 16), 9, 16);
    test_release_all(&t, test_alloc_many(&t, 20 * BLOCKS_PER_POOL, 512), 20 * BLOCKS_PER_POOL);
    use_lightly_at(60);
    test_release_all(&t, test_alloc_many(&t, 5 * BLOCKS_PER_POOL, 512), 5 * BLOCKS_PER_POOL);
    assert_int_equal(t.os.advice_calls[PM_DISCARD], 0);
    use_lightly_at(100);
    assert_int_equal(t.os.advised_bytes[PM_DISCARD], 15 * POOL_SIZE);
    assert_int_equal(t.os.advice_calls[PM_DISCARD], 1);
    use_lightly_at(160);
    assert_int_equal(t.os.advised_bytes[PM_DISCARD], 20 * POOL_SIZE);
    assert_int_equal(*(char *)survivor, 9);
    test_release(&t, survivor);
    test_heap_close(&t);

    test_heap_open(&t, "purge_pools_ms=0");
    test_release(&t, test_alloc(&t, 16));
    assert_int_equal(t.os.advised_bytes[PM_DISCARD], POOL_SIZE);
    test_heap_close(&t);
}

static void sources_differ_in_how_they_map(void **state) {
    (void)state;
    test_heap_open(&t, "arena_source=region");
    void *first = test_alloc(&t, 512);
    assert_int_equal((uintptr_t)first % (2 * MIB), 48);
    fill_and_empty(10);
    assert_int_equal(t.os.maps, 1);
    test_release(&t, first);
    test_heap_close(&t);

    test_heap_open(&t, "arena_source=malloc");
    fill_and_empty(3);
    assert_int_equal(t.os.maps, 0);
    assert_int_equal(oc_pm_heap_arena_count(t.heap), 1);
    test_heap_close(&t);
}

static void prefault_covers_new_arenas_only(void **state) {
    (void)state;
    if (oc_pm_linux_obstacle(PM_PREFAULT) != NULL)
        skip();
    test_heap_open(&t, "prefault=on:keep_arenas=all");
    test_release(&t, test_alloc(&t, 16));
    assert_int_equal(oc_pm_heap_usage(t.heap).awaiting_purge, MIB);
    fill_and_empty(3);
    fill_and_empty(3);
    assert_int_equal(t.os.advised_bytes[PM_PREFAULT], 3 * MIB);
    test_heap_close(&t);
}

static void huge_pages_start_at_their_threshold(void **state) {
    (void)state;
    if (oc_pm_linux_obstacle(PM_USE_HUGE_PAGES) != NULL)
        skip();
    test_heap_open(&t, "huge_pages=4M");
    void **blocks = test_alloc_many(&t, 4 * BLOCKS_PER_ARENA, 512);
    assert_int_equal(t.os.advice_calls[PM_USE_HUGE_PAGES], 0);
    void *next = test_alloc(&t, 512);
    assert_int_equal(t.os.advice_calls[PM_USE_HUGE_PAGES], 1);
    assert_int_equal((uintptr_t)next % (2 * MIB), 48);
    test_release(&t, next);
    test_release_all(&t, blocks, 4 * BLOCKS_PER_ARENA);
    test_heap_close(&t);
}

static void a_worker_grows_on_small_pages_first(void **state) {
    (void)state;
    if (oc_pm_linux_obstacle(PM_USE_HUGE_PAGES) != NULL)
        skip();
    pm_policy policy = oc_pm_cpython_policy;
    assert_true(oc_pm_policy_set_all(&policy, PM_TUNED_SETTINGS, &(oc_backend_error){0}));
    fake_os os;
    fake_os_init(&os);
    pm_arena_source source = oc_pm_source_new(&policy, &os.calls);
    void *arenas[3 + 48 + 1];
    for (size_t i = 0; i < sizeof arenas / sizeof *arenas; i++) {
        if (i == 3)
            oc_pm_source_forked(&source);
        if (i >= 3)
            assert_int_equal(os.advised_bytes[PM_USE_HUGE_PAGES], 4 * MIB);
        arenas[i] = oc_pm_source_take(&source);
    }
    assert_int_equal(os.advised_bytes[PM_USE_HUGE_PAGES], 6 * MIB);
    for (size_t i = 0; i < sizeof arenas / sizeof *arenas; i++)
        oc_pm_source_give_back(&source, arenas[i]);
    oc_pm_source_purge(&source);
    assert_int_equal(os.mapped_bytes, 0);
}

static void churn_under(const char *settings) {
    enum { SLOTS = 8000 };
    size_t **blocks = calloc(SLOTS, sizeof *blocks);
    uint64_t seed = 5;
    test_heap_open(&t, settings);
    for (size_t wave = 0; wave < 60; wave++, t.os.now_ms += 37) {
        size_t first = random_below(&seed, SLOTS), length = random_below(&seed, SLOTS / 2);
        size_t words = 1 + random_below(&seed, 64);
        for (size_t i = first; i < first + length; i++) {
            size_t **slot = &blocks[i % SLOTS];
            if (*slot != NULL)
                assert_int_equal((*slot)[(*slot)[0]], (*slot)[0]);
            test_release(&t, *slot);
            *slot = wave % 2 == 0 ? test_alloc(&t, words * sizeof(size_t)) : NULL;
            if (*slot != NULL)
                (*slot)[0] = (*slot)[words - 1] = words - 1;
        }
    }
    test_release_all(&t, (void **)blocks, SLOTS);
    assert_int_equal(oc_pm_heap_usage(t.heap).allocated, 0);
    test_heap_close(&t);
}

static void live_blocks_survive_every_policy(void **state) {
    (void)state;
    churn_under("arena_size=64K:keep_arenas=all:keep_ms=100:purge_pools_ms=50");
    churn_under("arena_size=192K:arena_source=region:keep_arenas=2:purge_pools_ms=0");
    churn_under("arena_size=128K:arena_source=malloc:keep_arenas=4:keep_ms=0:purge_pools_ms=1");
    churn_under(PM_TUNED_SETTINGS);
}

static void a_bad_setting_names_its_fault_and_changes_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"keep_arenas=2:arena_size=32K", "from 65536"},
        {"arena_size=17M", "to 16777216"},
        {"arena_size=1MB", "whole number"},
        {"arena_source=sbrk", "mmap, region or malloc"},
        {"keep_ms=-1", "forever"},
        {"huge_pages=maybe", "on, off, auto or a size"},
        {"arena_source=malloc:huge_pages=on", "huge_pages"},
        {"keep_arenas", "name=value"},
        {"keep=1", "unknown setting 'keep'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pm_policy policy = oc_pm_cpython_policy;
        oc_backend_error error;
        assert_false(oc_pm_policy_set_all(&policy, cases[i][0], &error));
        assert_non_null(strstr(error.text, cases[i][1]));
        assert_int_equal(policy.keep_arenas, 0);
        assert_int_equal(policy.arena_size, MIB);
        assert_int_equal(policy.arena_source, PM_FROM_MMAP);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arena_size_sets_the_unit_of_mapping),
        cmocka_unit_test(kept_arenas_are_reused_up_to_their_limit),
        cmocka_unit_test(only_arenas_left_unused_expire),
        cmocka_unit_test(empty_pools_go_back_when_due),
        cmocka_unit_test(sources_differ_in_how_they_map),
        cmocka_unit_test(prefault_covers_new_arenas_only),
        cmocka_unit_test(huge_pages_start_at_their_threshold),
        cmocka_unit_test(a_worker_grows_on_small_pages_first),
        cmocka_unit_test(live_blocks_survive_every_policy),
        cmocka_unit_test(a_bad_setting_names_its_fault_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
