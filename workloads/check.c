/* Workloads that check the harness rather than an arm: known costs, and each way to fail. */
#include "objects.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { EMPTY_OPERATIONS = 4096, BLOCK_BYTES = 4 << 20, SMALLEST_PAGE_BYTES = 4096 };

static bool set_up_one_operation(wl_context *context) {
    context->operations = 1;
    return true;
}

static bool set_up_empty(wl_context *context) {
    context->operations = EMPTY_OPERATIONS;
    return true;
}

/* As many iterations as a small workload has, with nothing in them. */
static bool run_empty(wl_context *context, uint64_t *checksum) {
    for (size_t i = 0; i < EMPTY_OPERATIONS; i++)
        wl_opaque(i);
    *checksum = context->operations;
    return true;
}

static size_t block_bytes(const wl_context *context) {
    size_t total = context->workload->parameter;
    return total < BLOCK_BYTES ? total : BLOCK_BYTES;
}

static bool set_up_rss(wl_context *context) {
    context->operations = context->workload->parameter / block_bytes(context);
    context->state = wl_scratch_new(context, context->operations, sizeof(void *));
    return context->state != NULL;
}

/* The size is known, so it ignores the scale. The blocks are large so that headers vanish. */
static bool run_rss(wl_context *context, uint64_t *checksum) {
    unsigned char **blocks = context->state;
    size_t count = 0;
    for (; count < context->operations; count++) {
        unsigned char *block = blocks[count] = wl_block_new(context->env, block_bytes(context));
        if (block == NULL)
            break;
        for (size_t offset = 0; offset < block_bytes(context); offset += SMALLEST_PAGE_BYTES)
            block[offset] = (unsigned char)count;
        wl_escape(block);
        wl_mark(context, WL_PROGRESS);
    }
    wl_mark(context, WL_PEAK);
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum = wl_mix(sum, blocks[i][0]);
        wl_block_free(context->env, blocks[i]);
    }
    wl_mark(context, WL_FREED);
    *checksum = sum;
    return count == context->operations || wl_fail(context, "out of memory");
}

static void tear_down_rss(wl_context *context) {
    wl_scratch_free(context, context->state);
}

static bool run_crash(wl_context *context, uint64_t *checksum) {
    (void)checksum;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
    return wl_fail(context, "survived its own crash");
}

_Noreturn static bool run_hang(wl_context *context, uint64_t *checksum) {
    (void)context;
    (void)checksum;
    for (;;)
        pause();
}

static bool run_error(wl_context *context, uint64_t *checksum) {
    (void)checksum;
    return wl_fail(context, "this workload always fails");
}

enum { ALONE = WL_HIDDEN | WL_OWN_PROCESS };

const wl_workload wl_group_check[] = {
    {"check/empty", "An empty loop: the harness's overhead per operation", WL_HIDDEN,
     .setup = set_up_empty, .run = run_empty},
    {"check/rss/256m", "Touches exactly 256 MiB through the arm's allocator", ALONE | WL_COLD,
     (size_t)256 << 20, .setup = set_up_rss, .run = run_rss, .teardown = tear_down_rss},
    {"check/rss/244k", "Touches exactly 244 KiB, which the kernel's counters miss", ALONE | WL_COLD,
     (size_t)244 << 10, .setup = set_up_rss, .run = run_rss, .teardown = tear_down_rss},
    {"check/crash", "Dies of SIGSEGV", ALONE, .setup = set_up_one_operation, .run = run_crash},
    {"check/hang", "Never finishes", ALONE, .setup = set_up_one_operation, .run = run_hang},
    {"check/error", "Reports an error", WL_HIDDEN, .setup = set_up_one_operation, .run = run_error},
    {0},
};
