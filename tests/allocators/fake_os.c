#include "fake_os.h"

#include "support/pages.h"
#include "unit.h"

#include <stdlib.h>

enum { POOL_SIZE = 16 << 10 };

static void *map_table(void *ctx, size_t size) {
    fake_os *os = ctx;
    if (++os->requests == os->failing_request)
        return NULL;
    os->mapped_bytes += size;
    return oc_pm_linux.map(NULL, size);
}

static void unmap_table(void *ctx, void *start, size_t size) {
    ((fake_os *)ctx)->mapped_bytes -= size;
    oc_pm_linux.unmap(NULL, start, size);
}

static void *map(void *ctx, size_t size) {
    fake_os *os = ctx;
    size_t skew = os->skew_pages * oc_pages_size(), margin = 4 * oc_pages_size() + skew;
    char *mapped = map_table(os, size + margin);
    if (mapped == NULL)
        return NULL;
    os->maps++;
    size_t lead = -(uintptr_t)mapped % POOL_SIZE + skew;
    if (lead > 0)
        unmap_table(os, mapped, lead);
    unmap_table(os, mapped + lead + size, margin - lead);
    return mapped + lead;
}

static void unmap(void *ctx, void *start, size_t size) {
    ((fake_os *)ctx)->unmaps++;
    unmap_table(ctx, start, size);
}

static void advise(void *ctx, void *start, size_t size, pm_advice advice) {
    fake_os *os = ctx;
    os->advice_calls[advice]++;
    os->advised_bytes[advice] += size;
    oc_pm_linux.advise(NULL, start, size, advice);
}

static uint64_t now_ms(void *ctx) {
    return ((fake_os *)ctx)->now_ms;
}

void fake_os_init(fake_os *os) {
    *os = (fake_os){.calls = {.ctx = os,
                              .map = map,
                              .unmap = unmap,
                              .advise = advise,
                              .map_table = map_table,
                              .unmap_table = unmap_table,
                              .now_ms = now_ms}};
}

void test_heap_open(test_heap *self, const char *settings) {
    pm_policy policy = oc_pm_cpython_policy;
    oc_backend_error error;
    if (!oc_pm_policy_set_all(&policy, settings, &error))
        fail_msg("%s", error.text);
    fake_os_init(&self->os);
    self->heap = oc_pm_heap_open(&policy, &self->os.calls);
    assert_non_null(self->heap);
    self->allocator = oc_pm_heap_allocator(self->heap);
}

void test_heap_close(test_heap *self) {
    oc_pm_heap_close(self->heap);
    assert_int_equal(self->os.mapped_bytes, 0);
}

void *test_alloc(const test_heap *self, size_t size) {
    void *block = self->allocator.alloc(self->allocator.ctx, size);
    assert_non_null(block);
    return block;
}

void test_release(const test_heap *self, void *block) {
    self->allocator.release(self->allocator.ctx, block);
}

void **test_alloc_many(const test_heap *self, size_t count, size_t size) {
    void **blocks = calloc(count, sizeof *blocks);
    for (size_t i = 0; i < count; i++)
        blocks[i] = test_alloc(self, size);
    return blocks;
}

void test_release_all(const test_heap *self, void **blocks, size_t count) {
    for (size_t i = 0; i < count; i++)
        test_release(self, blocks[i]);
    free(blocks);
}
