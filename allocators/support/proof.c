#include "proof.h"

#include "glibc_heap.h"
#include "sanitizer.h"
#include "settings.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

typedef struct link_map shared_object;

static const shared_object *object_at(const void *address) {
    Dl_info info;
    void *object = NULL;
    return address != NULL && dladdr1(address, &info, &object, RTLD_DL_LINKMAP) ? object : NULL;
}

static const shared_object *object_defining(const char *symbol) {
    return object_at(dlsym(RTLD_DEFAULT, symbol));
}

static const shared_object *glibc(void) {
    return object_defining("gnu_get_libc_version");
}

/* Our own reference shows what our calls are bound to, which a look-up by name may not. */
static const shared_object *malloc_owner(void) {
    return object_at((const void *)malloc);
}

static const char *file_of(const shared_object *object) {
    if (object == NULL)
        return "an unknown place";
    return object->l_name[0] != '\0' ? object->l_name : "the program itself";
}

/* The first of malloc's companions that comes from somewhere else, or NULL. */
static const char *stray_companion(void) {
    const shared_object *owner = malloc_owner();
    if (object_at((const void *)free) != owner)
        return "free";
    if (object_at((const void *)calloc) != owner)
        return "calloc";
    return object_at((const void *)realloc) != owner ? "realloc" : NULL;
}

bool oc_backend_malloc_is_glibc(void) {
    return malloc_owner() == glibc();
}

const char *oc_backend_malloc_file(void) {
    return file_of(malloc_owner());
}

void *oc_backend_malloc_symbol(const char *symbol) {
    void *address = dlsym(RTLD_DEFAULT, symbol);
    /* The message of a failed look-up is a block in the measured heap, where it could pin a whole
     * segment. The second call frees it. */
    while (dlerror() != NULL) {
    }
    return object_at(address) == malloc_owner() ? address : NULL;
}

typedef enum { BY_ALLOC, BY_ZALLOC, BY_RESIZE, ROUTE_COUNT } route;

static void *obtain(const oc_allocator *allocator, route way, size_t size) {
    if (way == BY_ALLOC)
        return allocator->alloc(allocator->ctx, size);
    if (way == BY_ZALLOC)
        return allocator->zalloc(allocator->ctx, size);
    return allocator->resize(allocator->ctx, NULL, size);
}

static bool prove_block(const oc_allocator *allocator, const backend_witness *witness, route way,
                        size_t size, oc_backend_error *error) {
    size_t before = witness->bytes_in_use != NULL ? witness->bytes_in_use() : 0;
    void *block = obtain(allocator, way, size);
    if (block == NULL)
        return oc_backend_fail(error, "%s refused a block of %zu bytes", allocator->name, size);
    memset(block, 0xA5, size);
    bool served = witness->owns != NULL ? witness->owns(allocator, block)
                                        : witness->bytes_in_use() >= before + size;
    allocator->release(allocator->ctx, block);
    return served || oc_backend_fail(error, "a block of %zu bytes did not come from %s", size,
                                     allocator->name);
}

bool oc_backend_prove_blocks(const oc_allocator *allocator, const backend_witness *witness,
                             oc_backend_error *error) {
    /* Freeing a block of 128 KiB or more would raise glibc's thresholds for the whole run. */
    static const size_t sizes[] = {24, 72, 512, 4000, 20000};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (sizes[i] < witness->least_size ||
            (witness->greatest_size != 0 && sizes[i] > witness->greatest_size))
            continue;
        for (route way = BY_ALLOC; way < ROUTE_COUNT; way++)
            if (!prove_block(allocator, witness, way, sizes[i], error))
                return false;
    }
    return true;
}

static bool prove_library_owns_malloc(const char *library, oc_backend_error *error) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL)
        return oc_backend_fail(
            error, "%s was not loaded: it must be a shared library for this machine", library);
    shared_object *object = NULL;
    dlinfo(handle, RTLD_DI_LINKMAP, &object);
    bool is_mimalloc = dlsym(handle, "mi_malloc") != NULL;
    dlclose(handle);
    if (object == glibc())
        return oc_backend_fail(error, "%s is the C library itself; use the glibc arm", library);
    return object == malloc_owner() ||
           oc_backend_fail(error, "%s does not replace malloc, which comes from %s%s", library,
                           oc_backend_malloc_file(),
                           is_mimalloc ? "; build mimalloc with MI_OVERRIDE=ON" : "");
}

bool oc_backend_prove_linked(const char *name, const char *symbol, const char *library,
                             oc_backend_error *error) {
    if (library != NULL && !prove_library_owns_malloc(library, error))
        return false;
    if (malloc_owner() != object_defining(symbol))
        return oc_backend_fail(error,
                               "malloc comes from %s, not %s: check LD_PRELOAD and the link order",
                               oc_backend_malloc_file(), name);
    const char *stray = stray_companion();
    return stray == NULL ||
           oc_backend_fail(error, "%s does not come from %s: check LD_PRELOAD", stray, name);
}

static bool is_aligned(const oc_allocator *allocator, void *block) {
    (void)allocator;
    return (uintptr_t)block % sizeof(void *) == 0;
}

/* Only malloc itself is tried, since mixing the calls of a partial replacement would crash. */
static bool malloc_forwards_to_glibc(void) {
    enum { SIZE = 20000 };
    size_t before = oc_glibc_bytes_in_use();
    void *volatile block = malloc(SIZE);
    bool forwards = oc_glibc_bytes_in_use() >= before + SIZE;
    if (forwards)
        free(block);
    return forwards;
}

bool oc_backend_prove_system(const oc_allocator *allocator, const char *library,
                             oc_backend_error *error) {
    const backend_witness usable = {.owns = is_aligned};
    const backend_witness counted = {.bytes_in_use = oc_glibc_bytes_in_use, .least_size = 4000};
    if (library == NULL && BACKEND_SANITIZER_OWNS_MALLOC)
        return oc_backend_prove_blocks(allocator, &usable, error);
    if (library == NULL)
        return oc_backend_prove_linked("glibc", "gnu_get_libc_version", NULL, error) &&
               oc_backend_prove_blocks(allocator, &counted, error);

    if (!prove_library_owns_malloc(library, error))
        return false;
    /* A wrapper around glibc may leave calls alone. An allocator with its own heap may not. */
    const char *stray = stray_companion();
    if (stray != NULL && !malloc_forwards_to_glibc())
        return oc_backend_fail(error, "%s replaces malloc but not %s", library, stray);
    return oc_backend_prove_blocks(allocator, &usable, error);
}
