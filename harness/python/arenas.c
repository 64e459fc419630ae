/* objbench_arenas.so: preloaded into an unmodified CPython, it puts our arena source under
 * the interpreter's own pymalloc. The policy comes from OBJBENCH_ARENAS. The interpreter is found
 * at run time, so in any other process, such as a child that inherits LD_PRELOAD, nothing happens.
 */
#include "cpython.h"

#include "pymalloc/arena_source.h"
#include "support/settings.h"

#include <dlfcn.h>
#include <pthread.h>

enum { BAD_USAGE = 2 };

/* Subinterpreters with a GIL of their own ask for arenas at the same time. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pm_arena_source source;
static size_t arenas_served;
static PyObjectArenaAllocator original;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

static void start_child(void) {
    oc_pm_source_forked(&source);
    unlock();
}

/* The interpreter's frame stack comes through here too, in smaller chunks. Those are left to the
 * original allocator, but give kept arenas a chance to expire. */
static void *take(void *ctx, size_t size) {
    (void)ctx;
    bool is_arena = size == PM_CPYTHON_ARENA_SIZE;
    void *arena = NULL;
    lock();
    if (is_arena)
        arena = oc_pm_source_take(&source);
    else
        oc_pm_source_expire(&source);
    arenas_served += arena != NULL;
    unlock();
    return is_arena ? arena : original.alloc(original.ctx, size);
}

static void give_back(void *ctx, void *memory, size_t size) {
    (void)ctx;
    /* A subinterpreter that ends passes each of its arena slots, the empty ones too. */
    if (memory == NULL)
        return;
    if (size != PM_CPYTHON_ARENA_SIZE) {
        original.free(original.ctx, memory, size);
        return;
    }
    lock();
    oc_pm_source_give_back(&source, memory);
    unlock();
}

/* For a program to check, through ctypes, that the policy is in force. */
size_t objbench_arenas_served(void) {
    lock();
    size_t count = arenas_served;
    unlock();
    return count;
}

/* Arena size and the handling of pools are compiled into the interpreter. */
static bool read_policy(const char *text, pm_policy *policy, oc_backend_error *error) {
    static const char tuned[] = "tuned";
    *policy = oc_pm_cpython_policy;
    if (strcspn(text, ":") == strlen(tuned) && strncmp(text, tuned, strlen(tuned)) == 0) {
        if (!oc_pm_policy_set_all(policy, PM_TUNED_SETTINGS, error))
            return false;
        text += strlen(tuned);
    }
    if (!oc_pm_policy_set_all(policy, text, error))
        return false;
    if (policy->arena_size != oc_pm_cpython_policy.arena_size)
        return oc_backend_fail(error, "arena_size cannot be changed without rebuilding CPython");
    if (policy->purge_pools_ms != oc_pm_cpython_policy.purge_pools_ms)
        return oc_backend_fail(error,
                               "purge_pools_ms cannot be changed without rebuilding CPython");
    if (policy->rewind_pools != oc_pm_cpython_policy.rewind_pools)
        return oc_backend_fail(error, "rewind_pools cannot be changed without rebuilding CPython");
    return true;
}

/* Runs before the interpreter's main, and so before its first arena. */
__attribute__((constructor)) static void install(void) {
    const char *text = getenv("OBJBENCH_ARENAS");
    const unsigned long *version = dlsym(RTLD_DEFAULT, "Py_Version");
    void (*get)(PyObjectArenaAllocator *) = dlsym(RTLD_DEFAULT, "PyObject_GetArenaAllocator");
    void (*set)(PyObjectArenaAllocator *) = dlsym(RTLD_DEFAULT, "PyObject_SetArenaAllocator");
    if (text == NULL || version == NULL || !cpython_is_supported(*version) || get == NULL ||
        set == NULL)
        return;

    pm_policy policy;
    oc_backend_error error;
    if (!read_policy(text, &policy, &error)) {
        /* Running on would give numbers under the name of a policy that was not in force. */
        fprintf(stderr, "objbench: OBJBENCH_ARENAS: %s\n", error.text);
        _exit(BAD_USAGE);
    }
    source = oc_pm_source_new(&policy, &oc_pm_linux);
    pthread_atfork(lock, unlock, start_child);
    get(&original);
    set(&(PyObjectArenaAllocator){.alloc = take, .free = give_back});
}
