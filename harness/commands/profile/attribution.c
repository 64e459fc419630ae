/* Inlining and link-time optimisation put allocator, core and workload code into one function of
 * one executable, so the source file decides where it is known. Names are the fallback. */
#include "attribution.h"

#include <glib.h>
#include <string.h>

typedef struct rule {
    const char *pattern;
    profile_part part;
} rule;

const char *part_name(profile_part part) {
    static const char *const names[] = {"allocator", "core",     "collector",
                                        "kernel",    "workload", "unknown"};
    return names[part];
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static profile_part by_prefix(const char *text, const rule *rules, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (g_str_has_prefix(text, rules[i].pattern))
            return rules[i].part;
    return PART_UNKNOWN;
}

/* The last match wins: the folders above a checkout may be called anything. */
static profile_part by_source(const char *source) {
    static const rule rules[] = {
        {"/allocators/", PART_ALLOCATOR},
        {"/impl/", PART_CORE},
        {"/workloads/", PART_WORKLOAD},
        {"/harness/runner/", PART_WORKLOAD},
        {"/harness/python/runner/", PART_WORKLOAD},
        {"/include/python3", PART_CORE},
        {"/Objects/obmalloc.c", PART_ALLOCATOR},
        {"/Objects/mimalloc/", PART_ALLOCATOR},
        {"/malloc/malloc.c", PART_ALLOCATOR},
        {"/Objects/", PART_CORE},
        {"/Python/", PART_CORE},
        {"/Include/", PART_CORE},
    };
    profile_part part = PART_UNKNOWN;
    const char *latest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        const char *match = g_strrstr(source, rules[i].pattern);
        if (match != NULL && (latest == NULL || match > latest)) {
            latest = match;
            part = rules[i].part;
        }
    }
    return part;
}

/* Entry points, which keep their names in a stripped library or interpreter. */
static profile_part by_entry_point(const char *function) {
    static const char *const mallocs[] = {"malloc", "calloc",         "realloc",     "free",
                                          "cfree",  "posix_memalign", "malloc_trim", NULL};
    static const rule rules[] = {
        {"oc_gc_collect", PART_COLLECTOR},
        {"gc_collect", PART_COLLECTOR},
        {"PyGC_Collect", PART_COLLECTOR},
        {"_Py_RunGC", PART_COLLECTOR},
        {"_PyGC_Collect", PART_COLLECTOR},
        {"_int_malloc", PART_ALLOCATOR},
        {"_int_free", PART_ALLOCATOR},
        {"__GI___libc_malloc", PART_ALLOCATOR},
        {"__GI___libc_free", PART_ALLOCATOR},
        {"PyObject_Malloc", PART_ALLOCATOR},
        {"PyObject_Calloc", PART_ALLOCATOR},
        {"PyObject_Realloc", PART_ALLOCATOR},
        {"PyObject_Free", PART_ALLOCATOR},
        {"PyMem_", PART_ALLOCATOR},
        {"_PyObject_Malloc", PART_ALLOCATOR},
        {"_PyObject_Calloc", PART_ALLOCATOR},
        {"_PyObject_Realloc", PART_ALLOCATOR},
        {"_PyObject_Free", PART_ALLOCATOR},
        {"_PyObject_Mi", PART_ALLOCATOR},
        {"_PyMem_", PART_ALLOCATOR},
        {"mi_", PART_ALLOCATOR},
        {"_mi_", PART_ALLOCATOR},
        {"pm_", PART_ALLOCATOR},
    };
    if (g_strv_contains(mallocs, function))
        return PART_ALLOCATOR;
    return by_prefix(function, rules, G_N_ELEMENTS(rules));
}

static profile_part own_part(const stack_frame *frame, const char *malloc_library) {
    static const rule libraries[] = {
        {"[kernel", PART_KERNEL},        {"libjemalloc", PART_ALLOCATOR},
        {"libmimalloc", PART_ALLOCATOR}, {"libtcmalloc", PART_ALLOCATOR},
        {"python", PART_CORE},           {"libpython", PART_CORE},
    };
    const char *object = file_name(frame->object);
    if (malloc_library != NULL && strcmp(object, malloc_library) == 0)
        return PART_ALLOCATOR;
    profile_part library = by_prefix(object, libraries, G_N_ELEMENTS(libraries));
    if (library == PART_KERNEL || library == PART_ALLOCATOR)
        return library;

    profile_part part = by_entry_point(frame->function);
    if (part != PART_UNKNOWN)
        return part;
    part = by_source(frame->source);
    if (part == PART_ALLOCATOR || library == PART_UNKNOWN)
        library = part;
    if (library == PART_UNKNOWN && g_str_has_prefix(frame->function, "oc_"))
        return PART_CORE;
    return library;
}

profile_part frame_part(const stack_frame *frame, profile_part caller, const char *malloc_library) {
    profile_part part = own_part(frame, malloc_library);
    if (part == PART_KERNEL)
        return part;
    if (caller == PART_KERNEL || caller == PART_ALLOCATOR)
        return caller;
    if (caller == PART_COLLECTOR)
        return part == PART_ALLOCATOR ? part : caller;
    return part == PART_UNKNOWN ? caller : part;
}
