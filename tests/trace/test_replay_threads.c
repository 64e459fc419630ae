/* A replay performs each event on a thread of its own, in the recorded order. */
#include "unit.h"

#include "objects.h"
#include "scratch_trace.h"

#include <unistd.h>

extern const wl_workload wl_group_trace[];

enum { MOST_CALLS = 16 };
static struct {
    pid_t thread;
    size_t bytes;
} calls[MOST_CALLS];
static size_t call_count;

static void *noting_alloc(void *context, size_t bytes) {
    if (call_count < MOST_CALLS) {
        calls[call_count].thread = gettid();
        calls[call_count++].bytes = bytes;
    }
    return oc_libc_allocator.alloc(context, bytes);
}

static void events_run_on_their_threads(void **state) {
    (void)state;
    /* Blocks of 1 to 7 bytes, on threads 0, 1, 2, 1, then after the end of 1 on 0, a new 1, and 2.
     */
    static const uint8_t events[] = {0x01, 0, 1,    0x2d, 1,    0x01, 0, 2,    0x2d, 2, 0x01,
                                     0,    3, 0x2d, 1,    0x01, 0,    4, 0x2a, 0x01, 0, 5,
                                     0x2d, 1, 0x01, 0,    6,    0x2d, 2, 0x01, 0,    7};
    static const int threads[] = {0, 1, 2, 1, 0, 3, 2};
    scratch_trace file = scratch_trace_open();
    trace_chunk claims = {.operations = 7, .slots = 7, .peak_operation = 7, .peak_bytes = 28};
    scratch_trace_set_events(&file, claims, events, sizeof events);
    oc_allocator allocator = oc_libc_allocator;
    allocator.alloc = noting_alloc;
    oc_runtime *rt = oc_runtime_new(&allocator, NULL);
    const wl_workload *replay = wl_group_trace;
    wl_context context = {.env = wl_env_of(rt), .hooks = &(wl_hooks){0}, .input = file.path};
    assert_true(replay->load(&context) && replay->setup(&context));
    for (int pass = 0; pass < 2; pass++) {
        uint64_t checksum;
        call_count = 0;
        assert_true(replay->run(&context, &checksum));
        assert_int_equal(call_count, 7);
        assert_int_equal(calls[0].thread, gettid());
        for (size_t i = 0; i < call_count; i++) {
            assert_int_equal(calls[i].bytes, i + 1);
            for (size_t j = 0; j < i; j++)
                assert_int_equal(calls[i].thread == calls[j].thread, threads[i] == threads[j]);
        }
    }
    replay->teardown(&context);
    oc_runtime_free(rt);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(events_run_on_their_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
