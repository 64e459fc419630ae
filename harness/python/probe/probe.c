/* The plug-in for the arms and counts of objbench live that need an interpreter's internals. */
#include "interpreter.h"

#include "attach.h"
#include "witness.h"

#include <dlfcn.h>

/* Counts the calls that a trace records: the outermost ones, and no free of NULL. */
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

static void count_calls(atomic_uint_fast64_t *calls) {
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

static bool is_set(const char *variable, const char *value) {
    const char *found = getenv(variable);
    return found != NULL && strcmp(found, value) == 0;
}

static void start(void) {
    if (is_set(PROBE_FREELISTS_VARIABLE, "off"))
        interpreter_disable_freelists();
    /* Once deployed, there is no witness. */
    testimony *(*examine)(void) = dlsym(RTLD_DEFAULT, "objbench_witness_python");
    dlerror();
    if (examine == NULL)
        return;
    testimony *told = examine();
    told->freelists_are_off = !cpython_freelists_in_use();
    if (is_set(PROBE_COUNT_VARIABLE, "on"))
        count_calls(&told->allocator_calls);
}

static void finish(void) {}

void objbench_plugin_load(void) {
    interpreter_watch(start, finish);
}
