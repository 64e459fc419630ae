/* Records every call to the raw, mem and object allocators, and to malloc and its relatives. A free
 * is recorded before it happens and an allocation after, so that no other thread can reuse an
 * address in between. Each call counts once, where it enters: pymalloc passes large blocks on to
 * the raw domain, and that to malloc, and that to mmap. */
#include "lines.h"
#include "residency.h"
#include "silent_changes.h"

typedef struct domain_hook {
    trace_domain domain;
    PyMemAllocatorEx real;
} domain_hook;

/* If this is true, the caller clears inside_allocator when the real call is over. */
static inline bool enter(void) {
    if (inside_allocator || !emitter_is_active())
        return false;
    inside_allocator = true;
    return true;
}

/* Raw and native calls may come without the GIL. */
static inline bool begin(trace_domain domain, const void *freed) {
    if (!emitter_lock())
        return false;
    if (domain == TRACE_MEM || domain == TRACE_OBJECT)
        silent_changes_poll(freed);
    return true;
}

#if CPYTHON_IS_MODELLED
/* A block of a plain list's size, while that list is empty, counts as its miss. A guess that is
 * wrong changes no call to the allocator at CPython's own capacities. */
static inline void note_plain_miss(ring_record *record) {
    for (int i = 0; i < RING_PLAIN_LISTS; i++) {
        if (silent.heads[i] == NULL &&
            record->bytes == trace_lists[ring_plain_lists[i]].block_bytes) {
            record->kind = RECORD_MISS;
            record->detail = ring_plain_lists[i];
        }
    }
}

static inline unsigned full_plain_lists(void) {
    unsigned bits = 0;
    for (int i = 0; i < RING_PLAIN_LISTS; i++)
        if (cpython_freelist_length(silent.lists[i]) == trace_lists[ring_plain_lists[i]].capacity)
            bits |= 1u << i;
    return bits;
}
#else
static inline void note_plain_miss(ring_record *record) {
    (void)record;
}

static inline unsigned full_plain_lists(void) {
    return 0;
}
#endif

static inline void record_allocation(trace_domain domain, record_kind kind, unsigned detail,
                                     const void *block, size_t bytes) {
    if (block == NULL || !begin(domain, NULL))
        return;
    ring_record *record = emit_at(lines_current(), kind, block, detail, 0, bytes);
    if (bytes >= TRACE_LARGE_BLOCK_BYTES)
        residency_watch(block, bytes);
    if (CPYTHON_HAS_REF_TRACER && domain == TRACE_OBJECT && emitter.next <= emitter.limit + 256) {
        emitter.fresh_block = record;
        emitter_unlock_in_place();
        return;
    }
    if (domain == TRACE_MEM && detail == TRACE_MEM)
        note_plain_miss(record);
    emitter_unlock();
}

static inline void record_free(trace_domain domain, const void *block) {
    if (block == NULL || !begin(domain, block))
        return;
    if (residency_is_watched(block))
        residency_forget(block);
    emit(domain == TRACE_NATIVE ? RECORD_NATIVE_FREE : RECORD_FREE, block,
         domain == TRACE_MEM ? full_plain_lists() : 0, 0);
    emitter_unlock();
}

/* A resize is both a free and an allocation, so it holds the lock throughout. */
static inline size_t before_resize(const void *block, size_t bytes) {
    return residency_is_watched(block) ? residency_before_resize(block, bytes) : 0;
}

static inline void record_resize(trace_domain domain, const void *old_block, const void *block,
                                 size_t bytes, size_t resident_bytes) {
    if (domain == TRACE_OBJECT)
        object_hooks_note_resize(old_block, block);
    emit_at(lines_current(), RECORD_REALLOC, old_block, domain, 0, bytes);
    emit(RECORD_NOTHING, block, 0, 0);
    if (bytes >= TRACE_LARGE_BLOCK_BYTES)
        residency_after_resize(block, bytes, resident_bytes);
}

static void *hook_malloc(void *context, size_t bytes) {
    const domain_hook *hook = context;
    if (!enter())
        return hook->real.malloc(hook->real.ctx, bytes);
    void *block = hook->real.malloc(hook->real.ctx, bytes);
    record_allocation(hook->domain, RECORD_MALLOC, hook->domain, block, bytes);
    inside_allocator = false;
    return block;
}

static void *hook_calloc(void *context, size_t count, size_t item_bytes) {
    const domain_hook *hook = context;
    if (!enter())
        return hook->real.calloc(hook->real.ctx, count, item_bytes);
    void *block = hook->real.calloc(hook->real.ctx, count, item_bytes);
    record_allocation(hook->domain, RECORD_MALLOC, hook->domain + RING_ZEROED, block,
                      count * item_bytes);
    inside_allocator = false;
    return block;
}

static void *hook_realloc(void *context, void *old_block, size_t bytes) {
    const domain_hook *hook = context;
    if (!enter())
        return hook->real.realloc(hook->real.ctx, old_block, bytes);
    bool locked = begin(hook->domain, NULL);
    size_t resident_bytes = locked ? before_resize(old_block, bytes) : 0;
    void *block = hook->real.realloc(hook->real.ctx, old_block, bytes);
    if (locked && block != NULL)
        record_resize(hook->domain, old_block, block, bytes, resident_bytes);
    if (locked)
        emitter_unlock();
    inside_allocator = false;
    return block;
}

static void hook_free(void *context, void *block) {
    const domain_hook *hook = context;
    if (!enter()) {
        hook->real.free(hook->real.ctx, block);
        return;
    }
    record_free(hook->domain, block);
    hook->real.free(hook->real.ctx, block);
    inside_allocator = false;
}

static void native_allocated(void *block, size_t bytes, size_t alignment, bool zeroed) {
    unsigned bits = alignment < 2 ? 0 : 64 - (unsigned)__builtin_clzll(alignment - 1);
    if (bits == 0)
        record_allocation(TRACE_NATIVE, RECORD_MALLOC, TRACE_NATIVE + (zeroed ? RING_ZEROED : 0),
                          block, bytes);
    else
        record_allocation(TRACE_NATIVE, RECORD_ALIGNED,
                          bits < TRACE_MAX_ALIGNMENT_BITS ? bits : TRACE_MAX_ALIGNMENT_BITS, block,
                          bytes);
    inside_allocator = false;
}

static void *native_resize(void *(*real)(void *, size_t), void *old_block, size_t bytes) {
    bool locked = begin(TRACE_NATIVE, NULL);
    size_t resident_bytes = locked ? before_resize(old_block, bytes) : 0;
    void *block = real(old_block, bytes);
    if (locked && block != NULL)
        record_resize(TRACE_NATIVE, old_block, block, bytes, resident_bytes);
    else if (locked && bytes == 0)
        emit(RECORD_NATIVE_FREE, old_block, 0, 0);
    if (locked)
        emitter_unlock();
    inside_allocator = false;
    return block;
}

static void native_release(void (*real)(void *), void *block) {
    record_free(TRACE_NATIVE, block);
    real(block);
    inside_allocator = false;
}

static void native_remapped(void *old_start, size_t old_bytes, void *start, size_t bytes,
                            const void *caller) {
    /* A large range is measured before it goes. An allocator may unmap with a lock of its own held.
     */
    if (start == NULL && old_bytes >= TRACE_LARGE_BLOCK_BYTES && emitter_lock_or_give_up()) {
        emitter_tick_soon();
        emitter_unlock();
    }
    residency_remap(old_start, old_bytes, start, bytes, caller);
    inside_allocator = false;
}

void block_hooks_install(interpose_observer *observer) {
    static const PyMemAllocatorDomain names[] = {[TRACE_RAW] = PYMEM_DOMAIN_RAW,
                                                 [TRACE_MEM] = PYMEM_DOMAIN_MEM,
                                                 [TRACE_OBJECT] = PYMEM_DOMAIN_OBJ};
    static domain_hook hooks[TRACE_NATIVE];
    for (int i = 0; i < TRACE_NATIVE; i++) {
        hooks[i].domain = i;
        PyMem_GetAllocator(names[i], &hooks[i].real);
        PyMemAllocatorEx ours = {&hooks[i], hook_malloc, hook_calloc, hook_realloc, hook_free};
        PyMem_SetAllocator(names[i], &ours);
    }
    observer->enter = enter;
    observer->allocated = native_allocated;
    observer->resize = native_resize;
    observer->release = native_release;
    observer->remapped = native_remapped;
    emitter.on_status = residency_measure;
}
