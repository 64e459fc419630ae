/* Counts the calls that a trace records: the outermost ones, and no free of NULL. */
#include "probe.h"

static atomic_uint_fast64_t *total;
/* pymalloc passes large blocks on to the raw domain. The first use of any other model of
 * thread-local storage would call malloc. */
static _Thread_local int depth __attribute__((tls_model("initial-exec")));

static const PyMemAllocatorEx *enter(void *context) {
    if (depth++ == 0)
        atomic_fetch_add_explicit(total, 1, memory_order_relaxed);
    return context;
}

static void *leave(void *block) {
    depth--;
    return block;
}

static void *count_malloc(void *context, size_t bytes) {
    const PyMemAllocatorEx *real = enter(context);
    return leave(real->malloc(real->ctx, bytes));
}

static void *count_calloc(void *context, size_t count, size_t item_bytes) {
    const PyMemAllocatorEx *real = enter(context);
    return leave(real->calloc(real->ctx, count, item_bytes));
}

static void *count_realloc(void *context, void *block, size_t bytes) {
    const PyMemAllocatorEx *real = enter(context);
    return leave(real->realloc(real->ctx, block, bytes));
}

static void count_free(void *context, void *block) {
    if (block == NULL)
        return;
    const PyMemAllocatorEx *real = enter(context);
    real->free(real->ctx, block);
    leave(NULL);
}

void probe_count_calls(atomic_uint_fast64_t *calls) {
    static const PyMemAllocatorDomain domains[] = {PYMEM_DOMAIN_RAW, PYMEM_DOMAIN_MEM,
                                                   PYMEM_DOMAIN_OBJ};
    static PyMemAllocatorEx real[sizeof domains / sizeof *domains];
    total = calls;
    for (size_t i = 0; i < sizeof domains / sizeof *domains; i++) {
        PyMem_GetAllocator(domains[i], &real[i]);
        PyMem_SetAllocator(domains[i], &(PyMemAllocatorEx){&real[i], count_malloc, count_calloc,
                                                           count_realloc, count_free});
    }
}
