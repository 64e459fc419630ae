/* The replay workload, on traces small enough to work out by hand. */
#include "unit.h"

#include "objects.h"
#include "scratch_trace.h"
#include "trace_value.h"
#include "trace_writer.h"

#include <glib.h>
#include <unistd.h>

extern const wl_workload wl_group_trace[];

static scratch_trace file;
static trace_writer *writer;

typedef struct outcome {
    bool succeeded;
    wl_context context;
    uint64_t checksum;
    /* During the pass, while the clock ran. */
    int allocator_calls, live_at_peak;
    double dict_hits, tuple_peak_pinned_bytes;
} outcome;

static outcome seen;
static bool paused, in_pass;
static int live_blocks;
static const char *slice_capacity;

static void count_call(int more_blocks) {
    live_blocks += more_blocks;
    seen.allocator_calls += in_pass;
    assert_false(in_pass && paused);
}

static void *counted_alloc(void *context, size_t bytes) {
    count_call(1);
    return oc_libc_allocator.alloc(context, bytes);
}

static void *counted_zalloc(void *context, size_t bytes) {
    count_call(1);
    return oc_libc_allocator.zalloc(context, bytes);
}

static void *counted_resize(void *context, void *block, size_t bytes) {
    count_call(0);
    return oc_libc_allocator.resize(context, block, bytes);
}

static void counted_release(void *context, void *block) {
    count_call(-1);
    oc_libc_allocator.release(context, block);
}

static void toggle_clock(wl_context *context) {
    (void)context;
    paused = !paused;
}

static void mark(wl_context *context, wl_moment moment) {
    (void)context;
    /* The runtime is one block. */
    if (moment == WL_PEAK)
        seen.live_at_peak = live_blocks - 1;
}

static void metric(wl_context *context, const char *name, double value) {
    (void)context;
    if (strcmp(name, "freelist.dict.hits") == 0)
        seen.dict_hits = value;
    if (strcmp(name, "freelist.tuple.2.peak_pinned_bytes") == 0)
        seen.tuple_peak_pinned_bytes = value;
}

static const char *setting(wl_context *context, const char *name) {
    (void)context;
    return strcmp(name, "freelist.slice") == 0 ? slice_capacity : NULL;
}

static outcome replay_file(const char *path, const char *name, const char *value) {
    static const wl_hooks hooks = {toggle_clock, toggle_clock, mark, metric, .setting = setting};
    oc_allocator allocator = {"counted",      NULL,           counted_alloc,
                              counted_zalloc, counted_resize, counted_release};
    oc_config config = oc_config_default();
    slice_capacity = g_strcmp0(name, "freelist.slice") == 0 ? value : NULL;
    if (name != NULL && slice_capacity == NULL)
        assert_int_equal(oc_config_set(&config, name, value), OC_OK);
    oc_runtime *rt = oc_runtime_new(&allocator, &config);
    seen = (outcome){.context = {.env = wl_env_of(rt), .hooks = &hooks, .input = path}};
    assert_true(wl_group_trace->load(&seen.context) && wl_group_trace->setup(&seen.context));
    in_pass = true;
    seen.succeeded = wl_group_trace->run(&seen.context, &seen.checksum);
    in_pass = false;
    assert_false(paused);
    wl_group_trace->teardown(&seen.context);
    oc_runtime_free(rt);
    assert_int_equal(live_blocks, 0);
    return seen;
}

static outcome replay(const char *name, const char *value) {
    if (writer != NULL)
        trace_writer_finish(g_steal_pointer(&writer), TRACE_ENDED_NORMALLY);
    return replay_file(file.path, name, value);
}

static uint32_t put(trace_event event) {
    if (writer == NULL) {
        scratch_trace_set(&file, "", 0);
        lseek(file.fd, 0, SEEK_SET);
        writer = trace_writer_new(file.fd, &(trace_header){.has_values = true},
                                  &(trace_writer_options){.level = 1});
    }
    assert_true(trace_write(writer, &event));
    return event.slot;
}

/* Three at once, twice over. */
static void put_two_bursts(trace_list list) {
    for (int burst = 0; burst < 2; burst++) {
        uint32_t slots[3];
        for (int i = 0; i < 3; i++)
            slots[i] = put((trace_event){.kind = TRACE_TAKE, .list = list});
        for (int i = 0; i < 3; i++)
            put((trace_event){.kind = TRACE_GIVE, .list = list, .slot = slots[i]});
    }
}

static void every_list_obeys_its_setting(void **state) {
    (void)state;
    static const struct {
        trace_list list;
        const char *setting;
        int stock_calls;
    } cases[] = {
        {TRACE_LIST_TUPLE_1 + 1, "freelist.tuple", 3},
        {TRACE_LIST_INT, "freelist.int", 3},
        {TRACE_LIST_FLOAT, "freelist.float", 3},
        {TRACE_LIST_LIST, "freelist.list", 3},
        {TRACE_LIST_DICT, "freelist.dict", 3},
        {TRACE_LIST_DICT_KEYS, "freelist.dict_keys", 3},
        {TRACE_LIST_SLICE, "freelist.slice", 9},
        {TRACE_LIST_INT2, "freelist.int2", 12},
        {TRACE_LIST_SET, "freelist.set", 12},
        {TRACE_LIST_FROZENSET, "freelist.set", 12},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_two_bursts(cases[i].list);
        outcome stock = replay(NULL, NULL), off = replay("freelists", "off");
        assert_true(stock.succeeded && off.succeeded);
        assert_int_equal(stock.allocator_calls, cases[i].stock_calls);
        assert_int_equal(stock.live_at_peak, 3);
        assert_int_equal(off.allocator_calls, 12);
        assert_int_equal(off.checksum, stock.checksum);
        /* 3 misses and 1 overflow, then 1 miss and 1 overflow. */
        assert_int_equal(replay(cases[i].setting, "2").allocator_calls, 6);
    }
}

static void a_full_collection_empties_the_lists(void **state) {
    (void)state;
    for (unsigned generation = 1; generation <= 2; generation++) {
        put_two_bursts(TRACE_LIST_DICT);
        put_two_bursts(TRACE_LIST_TUPLE_1 + 1);
        put((trace_event){.kind = TRACE_COLLECT, .generation = generation});
        outcome result = replay(NULL, NULL);
        assert_int_equal(result.allocator_calls, generation == 2 ? 12 : 6);
        assert_int_equal(result.dict_hits, 3);
        assert_int_equal(result.tuple_peak_pinned_bytes, 3 * 64);
    }
}

static void a_block_can_join_a_list_that_it_did_not_come_from(void **state) {
    (void)state;
    for (trace_list list = 0; list < TRACE_LISTS; list++) {
        uint32_t slot = put((trace_event){.kind = TRACE_TAKE, .list = TRACE_LIST_SET});
        put((trace_event){.kind = TRACE_RESIZE, .slot = slot, .bytes = 300});
        put((trace_event){.kind = TRACE_GIVE, .slot = slot, .list = list});
        put((trace_event){.kind = TRACE_TAKE, .list = list});
        assert_int_equal(replay(NULL, NULL).allocator_calls, trace_lists[list].capacity ? 2 : 4);
    }
}

/* The tuple (1, 2, 3), then the int 1. */
static const uint8_t values[] = {TRACE_VALUE_TUPLE, 3, TRACE_VALUE_INT, 2, TRACE_VALUE_INT, 4,
                                 TRACE_VALUE_INT,   6, TRACE_VALUE_INT, 2};

static void expect_verdict(bool right, trace_event event) {
    static const char *const settings[][2] = {
        {NULL, NULL}, {"tuple_hash", "legacy"}, {"hash_cache", "off"}};
    put((trace_event){.kind = TRACE_ALLOC, .bytes = 8});
    put(event);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        outcome result = replay(settings[i][0], settings[i][1]);
        assert_int_equal(result.succeeded, right);
        assert_int_equal(strstr(result.context.error, "differs") == NULL, right);
        assert_int_equal(result.allocator_calls, 1);
    }
}

static void a_wrong_hash_or_comparison_fails_every_arm(void **state) {
    (void)state;
    /* hash((1, 2, 3)) in CPython 3.14. */
    trace_event hash = {TRACE_HASH, .data = values, .data_bytes = 8, .hash = 529344067295497451};
    expect_verdict(true, hash);
    hash.hash++;
    expect_verdict(false, hash);
    trace_event unequal = {TRACE_COMPARE, .data = values, .data_bytes = 10, .comparison = OC_EQ};
    expect_verdict(true, unequal);
    unequal.outcome = true;
    expect_verdict(false, unequal);
}

static void the_committed_sample_replays(void **state) {
    (void)state;
    outcome stock = replay_file(TEST_DIR "/sample-v1.trace", NULL, NULL);
    outcome off = replay_file(TEST_DIR "/sample-v1.trace", "freelists", "off");
    assert_true(stock.succeeded && off.succeeded);
    assert_int_equal(stock.checksum, off.checksum);
    assert_true(stock.live_at_peak > 8000 && off.allocator_calls > stock.allocator_calls);
}

int main(void) {
    file = scratch_trace_open();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_list_obeys_its_setting),
        cmocka_unit_test(a_full_collection_empties_the_lists),
        cmocka_unit_test(a_block_can_join_a_list_that_it_did_not_come_from),
        cmocka_unit_test(a_wrong_hash_or_comparison_fails_every_arm),
        cmocka_unit_test(the_committed_sample_replays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
