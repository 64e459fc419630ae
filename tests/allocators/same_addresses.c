/* Loaded into real CPython through ctypes: makes the same random calls on its pymalloc and on ours,
 * with arenas at the same offsets, and compares every address and the number of arenas. */
#include <Python.h>

#include "pymalloc/pymalloc.h"
#include "random.h"

enum { SLOT_COUNT = 64, SLOT_SIZE = 2 << 20, POOL_SIZE = 16 << 10, BLOCK_COUNT = 40000 };

typedef struct arena_shelf {
    char *base;
    bool taken[SLOT_COUNT];
    size_t maps, unmaps;
} arena_shelf;

/* Both sides get aligned and unaligned arenas in the same turn. */
static void *take_arena(void *ctx, size_t size) {
    (void)size;
    arena_shelf *shelf = ctx;
    size_t slot = 0;
    while (shelf->taken[slot])
        slot++;
    shelf->taken[slot] = true;
    return shelf->base + slot * SLOT_SIZE + shelf->maps++ % 3 * 4096;
}

static void return_arena(void *ctx, void *arena, size_t size) {
    (void)size;
    arena_shelf *shelf = ctx;
    shelf->taken[((char *)arena - shelf->base) / SLOT_SIZE] = false;
    shelf->unmaps++;
}

static arena_shelf new_shelf(void) {
    char *mapped = oc_pm_linux.map(NULL, SLOT_COUNT * SLOT_SIZE + POOL_SIZE);
    return (arena_shelf){.base = mapped + -(uintptr_t)mapped % POOL_SIZE};
}

/* -1 for a block from malloc. */
static long offset_of(const arena_shelf *shelf, const void *block) {
    uintptr_t offset = (uintptr_t)block - (uintptr_t)shelf->base;
    return offset < (uintptr_t)SLOT_COUNT * SLOT_SIZE ? (long)offset : -1;
}

static void *refuse_arena(void *was_asked, size_t size) {
    (void)size;
    *(bool *)was_asked = true;
    return NULL;
}

/* With no room in any pool or arena, the interpreter's heap behaves as a new one. */
static void exhaust_interpreter_heap(void) {
    bool was_asked;
    PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){&was_asked, refuse_arena, NULL});
    for (size_t size = 16; size <= PM_LARGEST_BLOCK; size += 16)
        for (was_asked = false; !was_asked;)
            PyObject_Malloc(size);
}

typedef struct side {
    arena_shelf shelf;
    oc_allocator allocator;
    void *blocks[BLOCK_COUNT];
} side;

static side real, ours;

static long act(side *self, size_t slot, bool growing, size_t size) {
    const oc_allocator *allocator = &self->allocator;
    void **block = &self->blocks[slot];
    if (!growing) {
        allocator->release(allocator->ctx, *block);
        *block = NULL;
    } else if (*block == NULL) {
        *block = allocator->alloc(allocator->ctx, size);
    } else {
        *block = allocator->resize(allocator->ctx, *block, size);
    }
    return offset_of(&self->shelf, *block);
}

/* Runs of neighbouring slots empty whole pools and arenas; scattered ones fragment them. */
static bool agree(size_t calls, uint64_t seed) {
    for (size_t call = 0; call < calls;) {
        size_t first = random_below(&seed, BLOCK_COUNT), length = random_below(&seed, BLOCK_COUNT);
        size_t least = random_below(&seed, 500), spread = 1 + random_below(&seed, 60);
        bool growing = random_below(&seed, 2) == 0, scattered = random_below(&seed, 3) == 0;
        for (size_t i = 0; i < length; i++, call++) {
            size_t slot = (scattered ? random_below(&seed, BLOCK_COUNT) : first + i) % BLOCK_COUNT;
            size_t size = least + random_below(&seed, spread);
            bool grows = growing != (scattered && random_below(&seed, 4) == 0);
            long wanted = act(&real, slot, grows, size), got = act(&ours, slot, grows, size);
            if (wanted != got || real.shelf.maps != ours.shelf.maps ||
                real.shelf.unmaps != ours.shelf.unmaps) {
                printf("call %zu differs: offset %ld, not %ld\n", call, got, wanted);
                return false;
            }
        }
    }
    return true;
}

/* The interpreter's heap is spoilt afterwards, so this ends the process. */
void compare_and_exit(int calls, int seed, const char *settings) {
    pm_policy policy = oc_pm_cpython_policy;
    oc_backend_error error;
    if (!oc_pm_policy_set_all(&policy, settings, &error))
        _exit(2);
    real.shelf = new_shelf();
    ours.shelf = new_shelf();
    pm_os os = oc_pm_linux;
    os.ctx = &ours.shelf;
    os.map = take_arena;
    os.unmap = return_arena;
    ours.allocator = oc_pm_heap_allocator(oc_pm_heap_open(&policy, &os));

    PyMemAllocatorEx table;
    PyMem_GetAllocator(PYMEM_DOMAIN_OBJ, &table);
    real.allocator = (oc_allocator){
        .ctx = table.ctx, .alloc = table.malloc, .resize = table.realloc, .release = table.free};
    exhaust_interpreter_heap();
    PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){&real.shelf, take_arena, return_arena});

    bool same = agree((size_t)calls, (uint64_t)seed);
    printf("arenas unmapped: %zu\n", real.shelf.unmaps);
    fflush(stdout);
    _exit(same ? 0 : 1);
}
