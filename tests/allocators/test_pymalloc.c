/* The rules of CPython's allocator, one at a time. same_addresses.c checks them all at once
 * against the real interpreter. */
#include "fake_os.h"
#include "pymalloc/heap.h"
#include "random.h"
#include "support/pages.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static test_heap t;

static int open_heap(void **state) {
    (void)state;
    test_heap_open(&t, "");
    return 0;
}

static int close_heap(void **state) {
    (void)state;
    test_heap_close(&t);
    return 0;
}

static void classes_step_by_16_up_to_512(void **state) {
    (void)state;
    static const size_t cases[][2] = {{0, 0},   {1, 16},    {16, 16},   {17, 32},
                                      {72, 80}, {497, 512}, {512, 512}, {513, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        void *block = test_alloc(&t, cases[i][0]);
        assert_int_equal(oc_pm_heap_block_size(t.heap, block), cases[i][1]);
        test_release(&t, block);
    }
}

static void a_pool_holds_16336_bytes_of_blocks(void **state) {
    (void)state;
    for (size_t size = 16; size <= 512; size += 16) {
        size_t fit = 16336 / size;
        void **blocks = test_alloc_many(&t, fit + 1, size);
        assert_int_equal((uintptr_t)blocks[0] % 16384, 48);
        assert_ptr_equal(blocks[fit - 1], (char *)blocks[0] + (fit - 1) * size);
        assert_int_equal((uintptr_t)blocks[fit] % 16384, 48);
        test_release_all(&t, blocks, fit + 1);
    }
}

static void an_unaligned_arena_has_63_pools(void **state) {
    (void)state;
    if (oc_pages_size() >= PM_POOL_SIZE)
        skip();
    t.os.skew_pages = 1;
    void **blocks = test_alloc_many(&t, 63 * BLOCKS_PER_POOL, 512);
    assert_int_equal(t.os.maps, 1);
    test_release(&t, test_alloc(&t, 512));
    assert_int_equal(t.os.maps, 2);
    test_release_all(&t, blocks, 63 * BLOCKS_PER_POOL);
}

static void resize_stays_put_down_to_three_quarters(void **state) {
    (void)state;
    static const struct {
        size_t from, to;
        bool stays;
    } cases[] = {{64, 64, true},  {64, 49, true},  {50, 64, true},
                 {64, 48, false}, {64, 65, false}, {16, 12, false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        void *block = test_alloc(&t, cases[i].from);
        void *resized = t.allocator.resize(t.heap, block, cases[i].to);
        assert_int_equal(resized == block, cases[i].stays);
        test_release(&t, resized);
    }
    void *shrunk = t.allocator.resize(t.heap, test_alloc(&t, 600), 8);
    assert_int_equal(oc_pm_heap_block_size(t.heap, shrunk), 0);
    test_release(&t, shrunk);
}

static void filling_and_emptying_one_arena_maps_it_once(void **state) {
    (void)state;
    for (size_t full_arenas = 0; full_arenas < 3; full_arenas++) {
        void **base = test_alloc_many(&t, full_arenas * BLOCKS_PER_ARENA, 512);
        for (int pass = 0; pass < 10; pass++)
            test_release_all(&t, test_alloc_many(&t, BLOCKS_PER_ARENA, 512), BLOCKS_PER_ARENA);
        assert_int_equal(t.os.maps - t.os.unmaps, full_arenas + 1);
        assert_int_equal(t.os.unmaps, full_arenas == 2);
        test_release_all(&t, base, full_arenas * BLOCKS_PER_ARENA);
        assert_int_equal(oc_pm_heap_arena_count(t.heap), 1);
    }
}

/* `last_with` is what places an arena without a search, so that freeing many is not quadratic. */
static void check_usable_list(const pm_heap *heap) {
    const pm_arena *expected[65] = {NULL}, *previous = NULL;
    for (const pm_arena *arena = heap->usable; arena != NULL; arena = arena->next) {
        assert_ptr_equal(arena->previous, previous);
        assert_in_range(arena->free_pools, previous != NULL ? previous->free_pools : 1, 64);
        expected[arena->free_pools] = previous = arena;
    }
    assert_memory_equal(heap->last_with, expected, sizeof expected);
}

static void usable_arenas_stay_sorted_and_indexed(void **state) {
    (void)state;
    enum { POOLS = 12 * 64 };
    pm_pool *pools[POOLS] = {NULL};
    uint64_t seed = 3;
    for (size_t step = 0; step < 30000; step++) {
        pm_pool **slot = &pools[random_below(&seed, POOLS)];
        bool growing = step / 5000 % 2 == 0;
        if (*slot == NULL && (growing || random_below(&seed, 50) == 0)) {
            *slot = oc_pm_take_pool(t.heap);
        } else if (*slot != NULL && (!growing || random_below(&seed, 10) == 0)) {
            oc_pm_give_back_pool(t.heap, *slot);
            *slot = NULL;
        }
        check_usable_list(t.heap);
    }
    assert_true(t.os.unmaps > 5);
}

static void any_failed_mapping_falls_back_on_malloc(void **state) {
    (void)state;
    for (size_t failing = 1;; failing++) {
        test_heap own;
        test_heap_open(&own, "");
        own.os.failing_request = own.os.requests + failing;
        void *first = test_alloc(&own, 40);
        bool failed = own.os.requests >= own.os.failing_request;
        assert_int_equal(oc_pm_heap_block_size(own.heap, first), failed ? 0 : 48);
        void *second = test_alloc(&own, 40);
        assert_int_equal(oc_pm_heap_block_size(own.heap, second), 48);
        test_release(&own, first);
        test_release(&own, second);
        test_heap_close(&own);
        if (!failed)
            break;
    }
    fake_os os;
    fake_os_init(&os);
    os.failing_request = 1;
    assert_null(oc_pm_heap_open(&oc_pm_cpython_policy, &os.calls));
}

static void heaps_share_nothing(void **state) {
    (void)state;
    test_heap other;
    test_heap_open(&other, "");
    void *ours = test_alloc(&t, 40), *theirs = test_alloc(&other, 40);
    assert_int_equal(oc_pm_heap_block_size(t.heap, theirs), 0);
    assert_int_equal(oc_pm_heap_block_size(other.heap, ours), 0);
    test_release(&t, ours);
    test_release(&other, theirs);
    test_heap_close(&other);
}

static void the_address_map_spans_its_boundaries(void **state) {
    (void)state;
    static const int boundary_bits[] = {20, 34, 49};
    pm_address_map map = oc_pm_map_new(&t.os.calls);
    for (size_t i = 0; i < 3; i++) {
        uintptr_t first = ((uintptr_t)1 << boundary_bits[i]) - 3 * PM_POOL_SIZE;
        uintptr_t end = first + 200 * PM_POOL_SIZE;
        assert_true(oc_pm_map_add(&map, (void *)first, 200));
        for (uintptr_t at = first - PM_POOL_SIZE; at <= end; at += PM_POOL_SIZE) {
            bool inside = at >= first && at < end;
            assert_int_equal(oc_pm_map_contains(&map, (void *)at), inside);
            assert_int_equal(oc_pm_map_contains(&map, (void *)(at + PM_POOL_SIZE - 1)), inside);
            assert_true(inside || !pm_map_surely_contains(&map, (void *)at));
        }
        oc_pm_map_remove(&map, (void *)first, 200);
        assert_false(oc_pm_map_contains(&map, (void *)first));
        assert_false(oc_pm_map_contains(&map, (void *)(end - 1)));
    }
    oc_pm_map_close(&map);
}

static void usage_counts_blocks_gaps_and_empty_pools(void **state) {
    (void)state;
    if (oc_pages_size() > PM_POOL_SIZE)
        skip();
    void **blocks = test_alloc_many(&t, BLOCKS_PER_ARENA, 500);
    for (size_t i = 0; i < BLOCKS_PER_ARENA; i++) {
        memset(blocks[i], 1, 500);
        if (i >= 10 * BLOCKS_PER_POOL || i % BLOCKS_PER_POOL != 0) {
            test_release(&t, blocks[i]);
            blocks[i] = NULL;
        }
    }
    oc_backend_usage usage = oc_pm_heap_usage(t.heap);
    assert_int_equal(usage.allocated, 10 * 512);
    assert_int_equal(usage.pinned, 10 * (16384 - 48 - 512));
    assert_int_equal(usage.awaiting_purge, 54 * 16384);

    oc_pm_heap_purge(t.heap);
    assert_int_equal(oc_pm_heap_usage(t.heap).awaiting_purge, 0);
    assert_int_equal(oc_pm_heap_usage(t.heap).pinned, usage.pinned);
    test_release_all(&t, blocks, BLOCKS_PER_ARENA);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_heap, close_heap)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(classes_step_by_16_up_to_512),
        TEST(a_pool_holds_16336_bytes_of_blocks),
        TEST(an_unaligned_arena_has_63_pools),
        TEST(resize_stays_put_down_to_three_quarters),
        TEST(filling_and_emptying_one_arena_maps_it_once),
        TEST(usable_arenas_stay_sorted_and_indexed),
        TEST(any_failed_mapping_falls_back_on_malloc),
        TEST(heaps_share_nothing),
        TEST(the_address_map_spans_its_boundaries),
        TEST(usage_counts_blocks_gaps_and_empty_pools),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
