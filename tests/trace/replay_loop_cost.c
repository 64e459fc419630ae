/* Prints the CPU nanoseconds an event that the timed loop costs by itself: dispatch, the table of
 * slots, and the call to an allocator that has one block and does nothing.
 * Usage: replay_loop_cost TRACE */
#include "support/off_heap.h"
#include "trace/replay_batch.h"

#include <stdio.h>
#include <time.h>

static _Alignas(16) uint8_t only_block[REPLAY_PAGE_BYTES];

static void *give_block(void *context, size_t bytes) {
    (void)context;
    (void)bytes;
    return only_block;
}

static void *keep_block(void *context, void *block, size_t bytes) {
    (void)block;
    return give_block(context, bytes);
}

static void ignore_block(void *context, void *block) {
    (void)context;
    (void)block;
}

/* Objects cannot share a block, so they become requests to lists of no capacity. objcore's work,
 * and touching a block's later pages, are what a replay is there to measure. */
static void strip_work(replay_batch *batch) {
    replay_step *kept = batch->steps;
    for (size_t i = 0; i < batch->count; i++) {
        replay_step step = batch->steps[i];
        if (step.kind >= STEP_NEW_TUPLE && step.kind <= STEP_NEW_OTHER)
            step.kind = STEP_POP;
        if (step.kind == STEP_DECREF)
            step.kind = STEP_PUSH;
        if (step.bytes > sizeof only_block)
            step.bytes = sizeof only_block;
        if (step.kind != STEP_ADOPT && step.kind != STEP_CHECK)
            *kept++ = step;
    }
    batch->count = (size_t)(kept - batch->steps);
}

static double cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int fail(const char *cause) {
    fprintf(stderr, "replay_loop_cost: %s\n", cause);
    return 2;
}

int main(int argc, char **argv) {
    static replay_batch batch;
    static replay_heap heap;
    trace_error error = {"give one trace"};
    if (argc != 2 || (batch.reader = trace_reader_open(argv[1], true, &error)) == NULL)
        return fail(error.text);
    const trace_outline *outline = trace_reader_outline(batch.reader);
    if (outline->header.has_values)
        return fail("record the trace with --no-values");
    oc_config config = oc_config_default();
    heap.rt = oc_runtime_new(NULL, &config);
    heap.blocks = off_heap_map((outline->slots + (size_t)1) * sizeof *heap.blocks, true);
    batch.born_in = off_heap_map(outline->slots + (size_t)1, true);
    if (heap.rt == NULL || heap.blocks == NULL || batch.born_in == NULL ||
        !replay_values_open(&batch.values, &outline->header))
        return fail("out of memory");
    heap.rt->allocator =
        (oc_allocator){"null", NULL, give_block, give_block, keep_block, ignore_block};
    double total_ns = 0;
    do {
        if (replay_batch_fill(&batch, &config, &error) != BATCH_READY)
            return fail(error.text);
        strip_work(&batch);
        double start_ns = cpu_ns();
        replay_heap_run(&heap, batch.steps, batch.count, &batch.values, batch.checks);
        total_ns += cpu_ns() - start_ns;
    } while (batch.end != BATCH_AT_END);
    printf("%.2f\n", total_ns / (double)batch.operations);
    return 0;
}
