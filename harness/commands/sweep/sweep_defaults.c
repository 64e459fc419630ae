#include "sweep_defaults.h"

#include <fnmatch.h>

typedef struct {
    /* Globs. The first entry that matches serves. */
    const char *backend, *setting;
    const char *values;
} defaults;

static const defaults of_the_core[] = {
    {"*", "freelists", "on,off"},  {"*", "freelist*", "0,1,4,16,100,400,2000,10000,100000"},
    {"*", "hash_cache", "on,off"}, {"*", "tuple_hash", "xxhash,legacy"},
    {"*", "hash_seed", "0,1,2,3"}, {0},
};

static const defaults of_allocators[] = {
    {"pymalloc", "arena_size", "256K,1M,4M,16M"},
    {"pymalloc", "arena_source", "mmap,region,malloc"},
    {"pymalloc", "keep_arenas", "0,4,16,64,all"},
    {"pymalloc", "keep_ms", "1,10,100,1000,forever"},
    {"pymalloc", "purge_pools_ms", "0,10,100,1000,never"},
    {"glibc", "*_threshold", "131072,1048576,8388608,33554432"},
    {"glibc", "top_pad", "0,131072,1048576,16777216"},
    {"glibc", "mmap_max", "0,65536"},
    {"glibc", "mxfast", "0,64,128,160"},
    {"glibc", "tcache_count", "0,7,64,1024"},
    {"glibc", "tcache_max", "128,256,512,1032"},
    {"glibc", "arena_max", "1,2,4,8"},
    {"glibc", "hugetlb", "0,1"},
    {"jemalloc", "*_decay_ms", "0,10,100,1000,10000,-1"},
    {"jemalloc", "tcache_max", "1024,4096,32768,262144"},
    {"jemalloc", "oversize_threshold", "1048576,8388608,67108864"},
    {"jemalloc", "lg_extent_max_active_fit", "2,6,12,64"},
    {"jemalloc", "narenas", "1,2,4,8"},
    {"jemalloc", "thp", "default,always,never"},
    {"jemalloc", "metadata_thp", "disabled,auto,always"},
    {"jemalloc", "percpu_arena", "disabled,percpu"},
    {"mimalloc", "eager_commit_delay", "0,1,4,16"},
    {"mimalloc", "*_delay", "0,10,100,1000"},
    {"mimalloc", "arena_purge_mult", "1,10,100"},
    {"mimalloc", "arena_eager_commit", "0,1"},
    {"tcmalloc", "release_rate", "0,1,5,10"},
    {"tcmalloc", "max_total_thread_cache_bytes", "1048576,8388608,33554432,268435456"},
    {"tcmalloc", "heap_limit_mb", "0,1024,4096"},
    {0},
};

/* Every other backend that is a malloc. */
static char *mallocs_of(const installation *install) {
    static const char *const names[] = {"jemalloc", "mimalloc", "tcmalloc"};
    GString *list = g_string_new("glibc");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const runner_info *runner = installation_runner(install, names[i]);
        if (runner != NULL && runner->missing == NULL)
            g_string_append_printf(list, ",%s", names[i]);
    }
    return g_string_free(list, FALSE);
}

char *sweep_default_values(const installation *install, const char *backend, const char *setting,
                           const char *help) {
    if (g_str_equal(setting, "beneath"))
        return mallocs_of(install);
    for (const defaults *entry = help != NULL ? of_allocators : of_the_core; entry->values; entry++)
        if (fnmatch(entry->backend, backend, 0) == 0 && fnmatch(entry->setting, setting, 0) == 0)
            return g_strdup(entry->values);
    /* The help of a switch opens with one of its two values. */
    if (help != NULL && g_regex_match_simple("^(on|off)\\b", help, 0, 0))
        return g_strdup("off,on");
    return NULL;
}
