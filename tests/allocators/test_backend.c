/* What every backend must do. This file is built once for each. */
#include "backend.h"
#include "random.h"
#include "support/sanitizer.h"
#include "unit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

static oc_allocator heap;

/* The sanitizers' own default is to abort on a request that cannot be met. */
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1";
}

const char *__tsan_default_options(void) {
    return "allocator_may_return_null=1";
}

static int open_heap(void **state) {
    (void)state;
    return oc_backend.open(&heap) ? 0 : -1;
}

static int close_heap(void **state) {
    (void)state;
    if (oc_backend.close != NULL)
        oc_backend.close(&heap);
    return 0;
}

static bool is_filled(const unsigned char *block, size_t size, unsigned char byte) {
    for (size_t i = 0; i < size; i++)
        if (block[i] != byte)
            return false;
    return true;
}

static void names_itself_and_proves_it(void **state) {
    (void)state;
    oc_backend_error error = {""};
    assert_string_equal(heap.name, oc_backend.name);
    assert_true(strlen(oc_backend.version()) > 0);
    if (!oc_backend.prove(&heap, getenv("TEST_LIBRARY"), &error))
        fail_msg("%s", error.text);
    assert_false(oc_backend.prove(&heap, "/no/such/library.so", &error));
    assert_non_null(strstr(error.text, "/no/such/library.so"));
}

static void blocks_are_aligned_and_large_enough(void **state) {
    (void)state;
    for (size_t size = 1; size <= 2100; size++) {
        void *blocks[3];
        for (size_t i = 0; i < 3; i++) {
            blocks[i] = heap.alloc(heap.ctx, size);
            assert_non_null(blocks[i]);
            assert_true(size < 16 || (uintptr_t)blocks[i] % 16 == 0);
            if (oc_backend.usable_size != NULL)
                assert_in_range(oc_backend.usable_size(&heap, blocks[i]), size, 2 * size + 32);
        }
        for (size_t i = 0; i < 3; i++)
            heap.release(heap.ctx, blocks[i]);
    }
}

static void zalloc_clears_a_reused_block(void **state) {
    (void)state;
    for (size_t size = 1; size < MIB; size += size / 4 + 1) {
        heap.release(heap.ctx, memset(heap.alloc(heap.ctx, size), 0xFF, size));
        void *block = heap.zalloc(heap.ctx, size);
        assert_true(is_filled(block, size, 0));
        heap.release(heap.ctx, block);
    }
}

static void null_and_empty_blocks_are_allowed(void **state) {
    (void)state;
    heap.release(heap.ctx, NULL);
    void *blocks[] = {heap.alloc(heap.ctx, 0), heap.zalloc(heap.ctx, 0),
                      heap.resize(heap.ctx, NULL, 40),
                      heap.resize(heap.ctx, heap.alloc(heap.ctx, 40), 0),
                      heap.resize(heap.ctx, heap.alloc(heap.ctx, 4000), 0)};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        assert_non_null(blocks[i]);
        heap.release(heap.ctx, blocks[i]);
    }
}

static void a_refused_request_changes_nothing(void **state) {
    (void)state;
    const size_t too_much = PTRDIFF_MAX - MIB;
    assert_null(heap.alloc(heap.ctx, too_much));
    assert_null(heap.zalloc(heap.ctx, too_much));
    for (size_t size = 40; size <= 4000; size *= 100) {
        void *block = memset(heap.alloc(heap.ctx, size), 7, size);
        assert_null(heap.resize(heap.ctx, block, too_much));
        assert_true(is_filled(block, size, 7));
        heap.release(heap.ctx, block);
    }
}

/* Each block is filled with its slot's number, so blocks that overlap spoil each other. */
static bool survives_random_use(const oc_allocator *allocator, uint64_t seed) {
    enum { SLOTS = 2000, STEPS = 40000 };
    unsigned char *blocks[SLOTS] = {NULL};
    size_t sizes[SLOTS] = {0};
    bool intact = true;
    for (size_t step = 0; step < STEPS; step++) {
        size_t slot = random_below(&seed, SLOTS);
        size_t size = 1 + random_below(&seed, random_below(&seed, 16) == 0 ? 5000 : 530);
        intact &= is_filled(blocks[slot], sizes[slot], (unsigned char)slot);
        if (random_below(&seed, 3) == 0) {
            blocks[slot] = allocator->resize(allocator->ctx, blocks[slot], size);
            size_t kept = size < sizes[slot] ? size : sizes[slot];
            intact &= is_filled(blocks[slot], kept, (unsigned char)slot);
        } else {
            allocator->release(allocator->ctx, blocks[slot]);
            blocks[slot] = allocator->alloc(allocator->ctx, size);
        }
        memset(blocks[slot], (unsigned char)slot, size);
        sizes[slot] = size;
        if (step % 10000 == 0 && oc_backend.purge != NULL)
            oc_backend.purge(allocator);
    }
    for (size_t slot = 0; slot < SLOTS; slot++)
        allocator->release(allocator->ctx, blocks[slot]);
    return intact;
}

static void contents_survive_resizes_and_purges(void **state) {
    (void)state;
    assert_true(survives_random_use(&heap, 1));
}

static void *use_own_allocator(void *intact) {
    oc_allocator own;
    if (!oc_backend.open(&own))
        return NULL;
    *(bool *)intact = survives_random_use(&own, 2);
    if (oc_backend.close != NULL)
        oc_backend.close(&own);
    return NULL;
}

static void threads_each_open_their_own(void **state) {
    (void)state;
    pthread_t threads[2];
    bool intact[2] = {false, false};
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, use_own_allocator, &intact[i]), 0);
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    assert_true(intact[0] && intact[1]);
}

static size_t resident_bytes(void) {
    size_t pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    assert_int_equal(fscanf(file, "%*u %zu", &pages), 1);
    fclose(file);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

static oc_backend_usage usage_now(void) {
    oc_backend_usage usage;
    assert_true(oc_backend.usage(&heap, &usage));
    return usage;
}

static void usage_follows_the_blocks_and_purge_returns_them(void **state) {
    (void)state;
    enum { SIZE = 72, COUNT = 800000, SURVIVOR_EVERY = 10, TOTAL = SIZE * COUNT };
    static void *blocks[COUNT];
    if (BACKEND_SANITIZER_OWNS_MALLOC || oc_backend.usage == NULL)
        skip();
    /* These releases of mimalloc cannot list their full pages, and must not guess. */
    if (strstr(oc_backend.version(), "3.0.") != NULL ||
        strstr(oc_backend.version(), "3.1.") != NULL) {
        assert_false(oc_backend.usage(&heap, &(oc_backend_usage){0}));
        return;
    }
    oc_backend_usage before = usage_now();
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = memset(heap.alloc(heap.ctx, SIZE), 1, SIZE);
    size_t rounded = oc_backend.usable_size(&heap, blocks[0]) * COUNT;
    oc_backend_usage full = usage_now();
    assert_in_range(full.allocated - before.allocated, rounded - MIB, rounded + MIB);
    assert_in_range(full.pinned, 0, before.pinned + 2 * MIB);
    size_t peak = resident_bytes();

    for (size_t i = 0; i < COUNT; i++)
        if (i % SURVIVOR_EVERY != 0)
            heap.release(heap.ctx, blocks[i]);
    oc_backend_usage sparse = usage_now();
    assert_in_range(sparse.allocated - before.allocated, rounded / SURVIVOR_EVERY - MIB,
                    rounded / SURVIVOR_EVERY + MIB);
    assert_in_range(sparse.pinned, rounded / 10 * 8, rounded / 10 * 11);

    for (size_t i = 0; i < COUNT; i += SURVIVOR_EVERY)
        heap.release(heap.ctx, blocks[i]);
    oc_backend_usage empty = usage_now();
    assert_in_range(empty.allocated, 0, before.allocated + MIB);
    size_t returned = peak > resident_bytes() ? peak - resident_bytes() : 0;
    if (empty.awaiting_purge != SIZE_MAX)
        assert_true(empty.pinned + empty.awaiting_purge + returned > TOTAL / 10 * 9);

    oc_backend.purge(&heap);
    assert_true(resident_bytes() < peak - TOTAL / 2);
}

static void settings_are_named_and_checked(void **state) {
    (void)state;
    if (oc_backend.settings == NULL)
        skip();
    oc_backend_error error;
    assert_false(oc_backend.apply_setting("no_such_setting", "1", &error));
    assert_non_null(strstr(error.text, "no_such_setting"));
    for (const oc_backend_setting *known = oc_backend.settings; known->name != NULL; known++) {
        static const char *const bad[] = {"", "1,x:2", "1.5", "-7", "99999999999999999999"};
        assert_true(strlen(known->help) > 0);
        for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
            assert_false(oc_backend.apply_setting(known->name, bad[i], &error));
            assert_non_null(strstr(error.text, known->name));
            if (oc_backend.export_setting != NULL)
                assert_false(oc_backend.export_setting(known->name, bad[i], &error));
        }
    }
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_heap, close_heap)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(names_itself_and_proves_it),
        TEST(usage_follows_the_blocks_and_purge_returns_them),
        TEST(blocks_are_aligned_and_large_enough),
        TEST(zalloc_clears_a_reused_block),
        TEST(null_and_empty_blocks_are_allowed),
        TEST(a_refused_request_changes_nothing),
        TEST(contents_survive_resizes_and_purges),
        TEST(threads_each_open_their_own),
        TEST(settings_are_named_and_checked),
    };
    return cmocka_run_group_tests_name(oc_backend.name, tests, NULL, NULL);
}
