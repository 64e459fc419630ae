/* Our pymalloc, with a heap for each open, over the process's malloc for larger blocks. */
#include "pymalloc/pymalloc.h"
#include "backend.h"
#include "pymalloc/heap.h"
#include "support/glibc_heap.h"
#include "support/proof.h"
#include "support/system_malloc.h"

#include <gnu/libc-version.h>
#include <stdio.h>
#include <string.h>

static const oc_backend_preset presets[] = {{"pymalloc-tuned", PM_TUNED_SETTINGS}, {NULL, NULL}};

static const oc_setting_facts facts[] = {
    {"arena_size", "1M", .sweep = "256K,1M,4M,16M"},
    {"arena_source", "mmap", .sweep = "mmap,region,malloc"},
    {"prefault", "off", .sweep = "off,2%,10%,on"},
    {"huge_pages", "off", .sweep = "off,64M,auto,on"},
    {"keep_arenas", "0", .sweep = "0,4,16,64,all"},
    {"keep_ms", "forever", .sweep = "1,10,100,1000,forever"},
    {"purge_pools_ms", "never", .sweep = "0,10,100,1000,never"},
    {"rewind_pools", "off", .sweep = "off,on"},
    {0},
};

/* Written only before the first open. */
static pm_policy changed_policy;
static const pm_policy *policy = &oc_pm_cpython_policy;

static const char *version(void) {
    static char text[160];
    if (oc_backend_malloc_is_glibc())
        snprintf(text, sizeof text, "3.14 over glibc %s", gnu_get_libc_version());
    else
        snprintf(text, sizeof text, "3.14 over %s", basename(oc_backend_malloc_file()));
    return text;
}

static bool apply_setting(const char *name, const char *value, oc_backend_error *error) {
    changed_policy = *policy;
    policy = &changed_policy;
    return oc_pm_policy_set(&changed_policy, name, value, error);
}

static bool open_allocator(oc_allocator *allocator) {
    pm_heap *heap = oc_pm_heap_open(policy, &oc_pm_linux);
    if (heap != NULL)
        *allocator = oc_pm_heap_allocator(heap);
    return heap != NULL;
}

static void close_allocator(oc_allocator *allocator) {
    oc_pm_heap_close(allocator->ctx);
}

static bool owns(const oc_allocator *allocator, void *block) {
    return oc_pm_heap_block_size(allocator->ctx, block) != 0;
}

static bool prove(const oc_allocator *allocator, const char *library, oc_backend_error *error) {
    const backend_witness pooled = {.owns = owns, .greatest_size = PM_LARGEST_BLOCK};
    return oc_backend_prove_system(allocator, library, error) &&
           oc_backend_prove_blocks(allocator, &pooled, error);
}

static void purge(const oc_allocator *allocator) {
    oc_pm_heap_purge(allocator->ctx);
    oc_system_malloc_purge(allocator);
}

static bool read_usage(const oc_allocator *allocator, oc_backend_usage *usage) {
    const pm_heap *heap = allocator->ctx;
    if (!oc_glibc_heap_usage(usage))
        return false;
    oc_backend_usage pools = oc_pm_heap_usage(heap);
    if (policy->arena_source == PM_FROM_MALLOC)
        usage->allocated -= heap->source.held_bytes;
    usage->allocated += pools.allocated;
    usage->pinned += pools.pinned;
    usage->awaiting_purge += pools.awaiting_purge;
    if (usage->metadata != SIZE_MAX)
        usage->metadata += pools.metadata;
    return true;
}

static size_t usable_size(const oc_allocator *allocator, void *block) {
    size_t size = oc_pm_heap_block_size(allocator->ctx, block);
    return size != 0 ? size : oc_system_malloc_usable_size(allocator, block);
}

static bool arena_of(const oc_allocator *allocator, const void *block, char **start, size_t *size) {
    *start = oc_pm_heap_arena_of(allocator->ctx, block, size);
    return *start != NULL;
}

static unsigned traits(void) {
    bool timed = policy->keep_ms != PM_UNLIMITED || policy->purge_pools_ms != PM_UNLIMITED;
    return OC_BACKEND_HAS_ARENAS | OC_BACKEND_OVER_MALLOC |
           (timed ? OC_BACKEND_PURGES_ON_A_TIMER : 0) |
           (oc_system_malloc_can_purge() ? OC_BACKEND_CAN_PURGE : 0);
}

const oc_backend_ops oc_backend = {
    .name = "pymalloc",
    .version = version,
    .settings = oc_pm_policy_settings,
    .presets = presets,
    .apply_setting = apply_setting,
    .open = open_allocator,
    .close = close_allocator,
    .prove = prove,
    .purge = purge,
    .usage = read_usage,
    .usable_size = usable_size,
    .facts = facts,
    .traits = traits,
    .arena_of = arena_of,
};
