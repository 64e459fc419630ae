/* Counting for the real interpreter, which shows only its allocator's calls. */
#include "cpython.h"

#include "host.h"

/* Our core has one allocator where CPython has these two domains. */
static const PyMemAllocatorDomain domains[] = {PYMEM_DOMAIN_OBJ, PYMEM_DOMAIN_MEM};
static PyMemAllocatorEx wrapped[2];
/* Atomic for the threads of a free-threaded build. */
static _Atomic uint64_t calls, bytes_requested;

static void *counted_malloc(void *ctx, size_t size) {
    const PyMemAllocatorEx *inner = ctx;
    calls++;
    bytes_requested += size;
    return inner->malloc(inner->ctx, size);
}

static void *counted_calloc(void *ctx, size_t count, size_t size) {
    const PyMemAllocatorEx *inner = ctx;
    calls++;
    bytes_requested += count * size;
    return inner->calloc(inner->ctx, count, size);
}

static void *counted_realloc(void *ctx, void *block, size_t size) {
    const PyMemAllocatorEx *inner = ctx;
    calls++;
    bytes_requested += size;
    return inner->realloc(inner->ctx, block, size);
}

static void counted_free(void *ctx, void *block) {
    const PyMemAllocatorEx *inner = ctx;
    calls += block != NULL;
    inner->free(inner->ctx, block);
}

void host_enable_counting(void) {}

void host_count_start(wl_env *env) {
    (void)env;
    calls = bytes_requested = 0;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(domains); i++) {
        PyMem_GetAllocator(domains[i], &wrapped[i]);
        PyMem_SetAllocator(domains[i],
                           &(PyMemAllocatorEx){&wrapped[i], counted_malloc, counted_calloc,
                                               counted_realloc, counted_free});
    }
}

void host_count_stop(wl_env *env, sample *into) {
    (void)env;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(domains); i++)
        PyMem_SetAllocator(domains[i], &wrapped[i]);
    sample_set(into, (double)calls, "allocator_calls");
    sample_set(into, (double)bytes_requested, "bytes_requested");
}
