/* gperftools' tcmalloc, whose malloc and free are other names for tc_malloc and tc_free. Its
 * tunables are read as the process starts, from the environment. Its calls are found at run
 * time, so any release serves, linked or preloaded. */
#include "backend.h"
#include "support/proof.h"
#include "support/settings.h"
#include "support/system_malloc.h"

#include <string.h>

enum { RELEASE_RATE, AGGRESSIVE_DECOMMIT, THREAD_CACHE_BYTES, HEAP_LIMIT_MB, SETTING_COUNT };

static const oc_backend_setting settings[SETTING_COUNT + 1] = {
    [RELEASE_RATE] = {"release_rate", "how eagerly free pages go back, from 0 (never) to 10"},
    [AGGRESSIVE_DECOMMIT] = {"aggressive_decommit", "on gives free pages back at once"},
    [THREAD_CACHE_BYTES] = {"max_total_thread_cache_bytes", "limit on all thread caches together"},
    [HEAP_LIMIT_MB] = {"heap_limit_mb", "MiB past which free pages go back, then malloc fails"},
};

static const oc_setting_facts facts[] = {
    {"release_rate", "1", .sweep = "0,1,5,10"},
    {"aggressive_decommit", "off", .sweep = "off,on"},
    {"max_total_thread_cache_bytes", "33554432", .sweep = "1048576,8388608,33554432,268435456"},
    {"heap_limit_mb", "0", .sweep = "0,1024,4096"},
    {0},
};

static const struct {
    const char *variable, *property;
} tunables[SETTING_COUNT] = {
    [RELEASE_RATE] = {"TCMALLOC_RELEASE_RATE", NULL},
    [AGGRESSIVE_DECOMMIT] = {"TCMALLOC_AGGRESSIVE_DECOMMIT", "tcmalloc.aggressive_memory_decommit"},
    [THREAD_CACHE_BYTES] = {"TCMALLOC_MAX_TOTAL_THREAD_CACHE_BYTES",
                            "tcmalloc.max_total_thread_cache_bytes"},
    [HEAP_LIMIT_MB] = {"TCMALLOC_HEAP_LIMIT_MB", "tcmalloc.heap_limit_mb"},
};

static const char *version(void) {
    const char *(*tell)(int *, int *, const char **) = oc_backend_malloc_symbol("tc_version");
    const char *text = tell != NULL ? tell(NULL, NULL, NULL) : "unknown";
    const char *space = strrchr(text, ' ');
    return space != NULL ? space + 1 : text;
}

/* Returns the setting's index, or -1. */
static int parse(const char *name, const char *value, int64_t *number, oc_backend_error *error) {
    int index = oc_backend_find_setting(settings, name, error);
    if (index == AGGRESSIVE_DECOMMIT) {
        bool on = false;
        bool parsed = oc_backend_parse_switch(name, value, &on, error);
        *number = on;
        return parsed ? index : -1;
    }
    return index >= 0 && oc_backend_parse_number(name, value, 0, INT64_MAX, number, error) ? index
                                                                                           : -1;
}

static bool export_setting(const char *name, const char *value, oc_backend_error *error) {
    int64_t number;
    int index = parse(name, value, &number, error);
    return index >= 0 && oc_backend_export_number(tunables[index].variable, number, error);
}

/* Older releases have no C call for the rate, but export the flag that holds it. */
static bool read_release_rate(size_t *rate) {
    double (*getter)(void) = oc_backend_malloc_symbol("MallocExtension_GetMemoryReleaseRate");
    const double *flag = oc_backend_malloc_symbol(
        "_ZN62FLAG__namespace_do_not_use_directly_use_DECLARE_double_instead"
        "27FLAGS_tcmalloc_release_rateE");
    if (getter == NULL && flag == NULL)
        return false;
    *rate = (size_t)(getter != NULL ? getter() : *flag);
    return true;
}

static bool read_property(const char *name, size_t *value) {
    int (*get)(const char *, size_t *) =
        oc_backend_malloc_symbol("MallocExtension_GetNumericProperty");
    return get != NULL && get(name, value) != 0;
}

static bool apply_setting(const char *name, const char *value, oc_backend_error *error) {
    int64_t number;
    size_t found;
    int index = parse(name, value, &number, error);
    if (index < 0)
        return false;
    if (!(index == RELEASE_RATE ? read_release_rate(&found)
                                : read_property(tunables[index].property, &found)))
        return oc_backend_fail(error, "tcmalloc %s cannot read %s back", version(), name);
    return oc_backend_check_read_back(name, number, (int64_t)found, error);
}

static bool open_allocator(oc_allocator *allocator) {
    *allocator = oc_system_malloc_table("tcmalloc");
    return true;
}

static bool owns(const oc_allocator *allocator, void *block) {
    (void)allocator;
    enum { OWNED = 1 };
    int (*ownership)(const void *) = oc_backend_malloc_symbol("MallocExtension_GetOwnership");
    return ownership != NULL && ownership(block) == OWNED;
}

static bool prove(const oc_allocator *allocator, const char *library, oc_backend_error *error) {
    const backend_witness witness = {.owns = owns};
    return oc_backend_prove_linked("tcmalloc", "tc_version", library, error) &&
           oc_backend_prove_blocks(allocator, &witness, error);
}

static bool read_usage(const oc_allocator *allocator, oc_backend_usage *usage) {
    (void)allocator;
    size_t allocated, heap, unmapped, free_pages, physical;
    if (!read_property("generic.current_allocated_bytes", &allocated) ||
        !read_property("generic.heap_size", &heap) ||
        !read_property("generic.total_physical_bytes", &physical) ||
        !read_property("tcmalloc.pageheap_unmapped_bytes", &unmapped) ||
        !read_property("tcmalloc.pageheap_free_bytes", &free_pages))
        return false;
    size_t mapped = heap - unmapped;
    *usage = (oc_backend_usage){.allocated = allocated,
                                .pinned = mapped - free_pages - allocated,
                                .awaiting_purge = free_pages,
                                .awaiting_purge_is_ceiling = true,
                                .metadata = physical - mapped};
    return true;
}

/* It paces its releases by the pages freed, not by the clock. */
static unsigned traits(void) {
    return OC_BACKEND_CAN_PURGE;
}

const oc_backend_ops oc_backend = {
    .name = "tcmalloc",
    .version = version,
    .settings = settings,
    .export_setting = export_setting,
    .apply_setting = apply_setting,
    .open = open_allocator,
    .prove = prove,
    .purge = oc_system_malloc_purge,
    .usage = read_usage,
    .usable_size = oc_system_malloc_usable_size,
    .facts = facts,
    .traits = traits,
};
