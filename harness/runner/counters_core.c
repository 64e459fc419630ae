/* Counting for our core: the allocator's calls, and the counters of the counting build. */
#include "host_core.h"
#include "objects.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static _Atomic uint64_t calls, bytes_requested;

/* Summed over runtimes, since a threaded workload has several. */
static struct {
    oc_counters core;
    oc_freelist_counters lists[OC_FREELIST_COUNT];
    uint64_t pinned_bytes[OC_FREELIST_COUNT];
} totals;
static pthread_mutex_t totals_lock = PTHREAD_MUTEX_INITIALIZER;

static const oc_allocator *count_call(void *backend, size_t size) {
    atomic_fetch_add_explicit(&calls, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&bytes_requested, size, memory_order_relaxed);
    return backend;
}

static void *counted_alloc(void *ctx, size_t size) {
    const oc_allocator *backend = count_call(ctx, size);
    return backend->alloc(backend->ctx, size);
}

static void *counted_zalloc(void *ctx, size_t size) {
    const oc_allocator *backend = count_call(ctx, size);
    return backend->zalloc(backend->ctx, size);
}

static void *counted_resize(void *ctx, void *block, size_t size) {
    const oc_allocator *backend = count_call(ctx, size);
    return backend->resize(backend->ctx, block, size);
}

static void counted_release(void *ctx, void *block) {
    if (block != NULL) {
        const oc_allocator *backend = count_call(ctx, 0);
        backend->release(backend->ctx, block);
    }
}

static oc_allocator counting_allocator(const oc_allocator *backend) {
    return (oc_allocator){backend->name,  (void *)backend, counted_alloc,
                          counted_zalloc, counted_resize,  counted_release};
}

static void add_to_totals(wl_env *env) {
    const oc_runtime *rt = wl_runtime(env);
    pthread_mutex_lock(&totals_lock);
    totals.core.probes += rt->counters.probes;
    totals.core.comparisons += rt->counters.comparisons;
    for (oc_freelist_id id = 0; id < OC_FREELIST_COUNT; id++) {
        totals.lists[id].hits += rt->freelists[id].counters.hits;
        totals.lists[id].misses += rt->freelists[id].counters.misses;
        totals.pinned_bytes[id] += oc_freelist_bytes(rt, id);
    }
    pthread_mutex_unlock(&totals_lock);
}

void host_enable_counting(void) {
    host_watch(counting_allocator, add_to_totals);
}

void host_count_start(wl_env *env) {
    oc_counters_reset(wl_runtime(env));
    memset(&totals, 0, sizeof totals);
    calls = bytes_requested = 0;
}

void host_count_stop(wl_env *env, sample *into) {
    add_to_totals(env);
    sample_set(into, (double)calls, "allocator_calls");
    sample_set(into, (double)bytes_requested, "bytes_requested");
    sample_set(into, (double)totals.core.probes, "probes");
    sample_set(into, (double)totals.core.comparisons, "comparisons");
    sample_set(into, 0, "freelist_hits");
    for (oc_freelist_id id = 0; id < OC_FREELIST_COUNT; id++) {
        if (totals.lists[id].hits + totals.lists[id].misses == 0)
            continue;
        const char *name = oc_freelist_name(id);
        sample_add(into, (double)totals.lists[id].hits, "freelist.%s.hits", name);
        sample_add(into, (double)totals.lists[id].misses, "freelist.%s.misses", name);
        sample_add(into, (double)totals.pinned_bytes[id], "freelist.%s.pinned_bytes", name);
    }
}
