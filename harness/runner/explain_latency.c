/* Times every allocator call in a workload's life: set-up, one pass and teardown. The clock costs
 * more than a typical call, so this shows the slow calls and says little about the fast ones. */
#include "explain_histogram.h"
#include "host_core.h"
#include "passes.h"

#include <string.h>
#include <time.h>

enum { FLOOR_TRIALS = 20000 };

static histogram allocs, frees;

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *timed_alloc(void *ctx, size_t size) {
    const oc_allocator *backend = ctx;
    uint64_t start_ns = now_ns();
    void *block = backend->alloc(backend->ctx, size);
    histogram_add(&allocs, now_ns() - start_ns);
    return block;
}

static void *timed_zalloc(void *ctx, size_t size) {
    const oc_allocator *backend = ctx;
    uint64_t start_ns = now_ns();
    void *block = backend->zalloc(backend->ctx, size);
    histogram_add(&allocs, now_ns() - start_ns);
    return block;
}

static void *timed_resize(void *ctx, void *block, size_t size) {
    const oc_allocator *backend = ctx;
    uint64_t start_ns = now_ns();
    void *resized = backend->resize(backend->ctx, block, size);
    histogram_add(&allocs, now_ns() - start_ns);
    return resized;
}

static void timed_release(void *ctx, void *block) {
    const oc_allocator *backend = ctx;
    if (block == NULL)
        return;
    uint64_t start_ns = now_ns();
    backend->release(backend->ctx, block);
    histogram_add(&frees, now_ns() - start_ns);
}

static oc_allocator time_calls(const oc_allocator *backend) {
    return (oc_allocator){.name = backend->name,
                          .ctx = (void *)backend,
                          .alloc = timed_alloc,
                          .zalloc = timed_zalloc,
                          .resize = timed_resize,
                          .release = timed_release};
}

static void forget_calls(void) {
    memset(&allocs, 0, sizeof allocs);
    memset(&frees, 0, sizeof frees);
}

/* What a call that took no time would read as. */
static uint64_t timer_floor_ns(void) {
    forget_calls();
    for (int i = 0; i < FLOOR_TRIALS; i++) {
        uint64_t start_ns = now_ns();
        histogram_add(&allocs, now_ns() - start_ns);
    }
    return histogram_quantile_ns(&allocs, 500);
}

static void report(sample *self, const char *call, const histogram *calls) {
    if (calls->total == 0)
        return;
    sample_set(self, (double)calls->total, "latency.%s.calls", call);
    sample_set(self, (double)histogram_quantile_ns(calls, 500), "latency.%s.p50_ns", call);
    sample_set(self, (double)histogram_quantile_ns(calls, 990), "latency.%s.p99_ns", call);
    sample_set(self, (double)histogram_quantile_ns(calls, 999), "latency.%s.p999_ns", call);
    sample_set(self, (double)calls->max_ns, "latency.%s.max_ns", call);
}

static bool measure(sample *self) {
    if (!sample_open(self))
        return false;
    sample_set(self, (double)timer_floor_ns(), "latency.timer_floor_ns");
    forget_calls();
    bool succeeded = sample_setup(self) && sample_run(self, 1);
    sample_teardown(self);
    report(self, "alloc", &allocs);
    report(self, "free", &frees);
    sample_close(self);
    return succeeded;
}

bool pass_latency(sample *self) {
    host_watch(time_calls, NULL);
    bool succeeded = measure(self);
    host_watch(NULL, NULL);
    return succeeded;
}
