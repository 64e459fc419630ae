/* Looks at what the process is really bound to, and asks that library about real blocks. */
#include "probe.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include <pycore_interp_structs.h>
#include <pycore_pymem.h>
#pragma GCC diagnostic pop

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>

/* More blocks than a thread's cache holds, as glibc counts cached ones as in use. */
enum { BLOCKS = 16, SMALL_BYTES = 400, LARGE_BYTES = 1200 };

typedef struct link_map shared_object;

/* NULL unless this very object defines the symbol. A fixed-address executable has a stub, listed
 * as undefined, for each function whose address it takes. */
static void *own_symbol(const shared_object *object, const char *name) {
    void *handle = dlopen(*object->l_name != '\0' ? object->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL)
        return NULL;
    void *address = dlsym(handle, name), *owner = NULL, *entry = NULL;
    dlclose(handle);
    Dl_info info;
    if (address == NULL || !dladdr1(address, &info, &owner, RTLD_DL_LINKMAP) || owner != object)
        return NULL;
    dladdr1(address, &info, &entry, RTLD_DL_SYMENT);
    return entry != NULL && ((ElfW(Sym) *)entry)->st_shndx == SHN_UNDEF ? NULL : address;
}

/* The loader binds a name to the first object that defines it. */
static const shared_object *malloc_owner(void) {
    const shared_object *object = _r_debug.r_map;
    while (object != NULL && own_symbol(object, "malloc") == NULL)
        object = object->l_next;
    return object;
}

/* The calls by which a library vouches for blocks. At most one is set. */
typedef struct witness {
    struct mallinfo2 (*glibc_usage)(void);
    int (*jemalloc_control)(const char *, void *, size_t *, void *, size_t);
    bool (*mimalloc_owns)(const void *);
    int (*tcmalloc_ownership)(const void *);
} witness;

static uint64_t bytes_allocated(const witness *library) {
    uint64_t bytes = 0;
    size_t size = sizeof bytes;
    if (library->jemalloc_control != NULL)
        library->jemalloc_control("thread.allocated", &bytes, &size, NULL, 0);
    if (library->glibc_usage != NULL) {
        struct mallinfo2 usage = library->glibc_usage();
        bytes = usage.uordblks + usage.hblkhd;
    }
    return bytes;
}

static probe_witness ask(const witness *library, size_t bytes) {
    enum { TCMALLOC_OWNED = 1 };
    void *blocks[BLOCKS];
    uint64_t before = bytes_allocated(library);
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = PyObject_Malloc(bytes);
    uint64_t after = bytes_allocated(library);
    bool can_tell = true, owned = after >= before + BLOCKS * bytes / 2;
    if (library->mimalloc_owns != NULL)
        owned = library->mimalloc_owns(blocks[0]);
    else if (library->tcmalloc_ownership != NULL)
        owned = library->tcmalloc_ownership(blocks[0]) == TCMALLOC_OWNED;
    else
        can_tell = after > 0;
    for (int i = BLOCKS; i-- > 0;)
        PyObject_Free(blocks[i]);
    return !can_tell ? WITNESS_ABSENT : owned ? WITNESS_VOUCHES : WITNESS_DENIES;
}

static void examine_malloc(probe_proof *proof) {
    const shared_object *owner = malloc_owner();
    if (owner == NULL)
        return;
    snprintf(proof->malloc_library, sizeof proof->malloc_library, "%s",
             *owner->l_name != '\0' ? owner->l_name : "the interpreter itself");
    proof->malloc_is_glibc = own_symbol(owner, "gnu_get_libc_version") != NULL;
    witness library = {.glibc_usage = proof->malloc_is_glibc ? mallinfo2 : NULL,
                       .jemalloc_control = own_symbol(owner, "mallctl"),
                       .mimalloc_owns = own_symbol(owner, "mi_is_in_heap_region"),
                       .tcmalloc_ownership = own_symbol(owner, "MallocExtension_GetOwnership")};
    proof->small_blocks = ask(&library, SMALL_BYTES);
    proof->large_blocks = ask(&library, LARGE_BYTES);
}

/* A float that goes to a freelist shows in that list's size. */
static bool freelists_in_use(void) {
    Py_XDECREF(PyFloat_FromDouble(0.5));
    return PyInterpreterState_Main()->object_state.freelists.floats.size > 0;
}

static void list_tuning(char *list, size_t size) {
    for (char **entry = environ; *entry != NULL; entry++) {
        size_t used = strlen(list);
        if (probe_is_tuning(*entry))
            snprintf(list + used, size - used, "%s\n", *entry);
    }
}

void probe_gather_proof(probe_proof *proof) {
    const char *allocator = _PyMem_GetCurrentAllocatorName();
    snprintf(proof->object_allocator, sizeof proof->object_allocator, "%s",
             allocator != NULL ? allocator : "an unknown allocator");
    snprintf(proof->python_version, sizeof proof->python_version, "%s", PY_VERSION);
    examine_malloc(proof);
    proof->freelists_in_use = freelists_in_use();
    size_t (*arenas_served)(void) = dlsym(RTLD_DEFAULT, "objbench_arenas_served");
    proof->arenas_served = arenas_served != NULL ? arenas_served() : 0;
    list_tuning(proof->tuning, sizeof proof->tuning);
    /* The program must not find the errors of our look-ups. */
    dlerror();
}
