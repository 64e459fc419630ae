/* Records every call to the raw, mem and object allocators. A free is recorded before it happens
 * and an allocation after, so that no other thread can reuse an address in between. */
#include "silent_changes.h"

typedef struct domain_hook {
    trace_domain domain;
    PyMemAllocatorEx real;
} domain_hook;

/* pymalloc passes large blocks on to the raw domain, which must not record them again. */
static RECORDER_THREAD_LOCAL bool inside_allocator;

static bool should_record(void) {
    return !inside_allocator && emitter_is_active();
}

/* Calls in the raw domain may come without the GIL. */
static inline bool begin(const domain_hook *hook, const void *freed) {
    if (!emitter_lock())
        return false;
    if (hook->domain != TRACE_RAW)
        silent_changes_poll(freed);
    return true;
}

static inline void record_allocation(const domain_hook *hook, void *block, size_t bytes,
                                     unsigned zeroed) {
    if (block == NULL || !begin(hook, NULL))
        return;
    ring_record *record = emit(RECORD_MALLOC, block, hook->domain + zeroed, bytes);
    if (hook->domain == TRACE_OBJECT && emitter.next <= emitter.limit + 64) {
        emitter.fresh_block = record;
        emitter_unlock_in_place();
        return;
    }
    /* A block of a plain list's size, while that list is empty, counts as its miss. A guess that is
     * wrong changes no call to the allocator at CPython's own capacities. */
    for (int i = 0; i < RING_PLAIN_LISTS && hook->domain == TRACE_MEM && !zeroed; i++) {
        if (silent.heads[i] == NULL && bytes == trace_lists[ring_plain_lists[i]].block_bytes) {
            record->kind = RECORD_MISS;
            record->detail = ring_plain_lists[i];
        }
    }
    emitter_unlock();
}

static void *hook_malloc(void *context, size_t bytes) {
    const domain_hook *hook = context;
    if (!should_record())
        return hook->real.malloc(hook->real.ctx, bytes);
    inside_allocator = true;
    void *block = hook->real.malloc(hook->real.ctx, bytes);
    inside_allocator = false;
    record_allocation(hook, block, bytes, 0);
    return block;
}

static void *hook_calloc(void *context, size_t count, size_t item_bytes) {
    const domain_hook *hook = context;
    if (!should_record())
        return hook->real.calloc(hook->real.ctx, count, item_bytes);
    inside_allocator = true;
    void *block = hook->real.calloc(hook->real.ctx, count, item_bytes);
    inside_allocator = false;
    record_allocation(hook, block, count * item_bytes, RING_ZEROED);
    return block;
}

/* Both a free and an allocation, so it holds the lock throughout. */
static void *hook_realloc(void *context, void *old_block, size_t bytes) {
    const domain_hook *hook = context;
    if (!should_record() || !begin(hook, NULL))
        return hook->real.realloc(hook->real.ctx, old_block, bytes);
    inside_allocator = true;
    void *block = hook->real.realloc(hook->real.ctx, old_block, bytes);
    inside_allocator = false;
    if (block != NULL) {
        emit(RECORD_REALLOC, old_block, hook->domain, bytes);
        emit(RECORD_NOTHING, block, 0, 0);
        if (hook->domain == TRACE_OBJECT)
            object_hooks_note_resize(old_block, block);
    }
    emitter_unlock();
    return block;
}

static unsigned full_plain_lists(void) {
    unsigned bits = 0;
    for (int i = 0; i < RING_PLAIN_LISTS; i++)
        if (silent.lists[i]->size == trace_lists[ring_plain_lists[i]].capacity)
            bits |= 1u << i;
    return bits;
}

static void hook_free(void *context, void *block) {
    const domain_hook *hook = context;
    bool nested = inside_allocator;
    if (block != NULL && !nested && begin(hook, block)) {
        emit(RECORD_FREE, block, hook->domain == TRACE_MEM ? full_plain_lists() : 0, 0);
        emitter_unlock();
    }
    inside_allocator = true;
    hook->real.free(hook->real.ctx, block);
    inside_allocator = nested;
}

void block_hooks_install(void) {
    static const PyMemAllocatorDomain names[TRACE_DOMAINS] = {PYMEM_DOMAIN_RAW, PYMEM_DOMAIN_MEM,
                                                              PYMEM_DOMAIN_OBJ};
    static domain_hook hooks[TRACE_DOMAINS];
    for (int i = 0; i < TRACE_DOMAINS; i++) {
        hooks[i].domain = i;
        PyMem_GetAllocator(names[i], &hooks[i].real);
        PyMemAllocatorEx ours = {&hooks[i], hook_malloc, hook_calloc, hook_realloc, hook_free};
        PyMem_SetAllocator(names[i], &ours);
    }
}
