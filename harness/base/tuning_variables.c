#include "tuning_variables.h"

#include <glib.h>
#include <string.h>

/* In any case, since mimalloc ignores case. */
static bool starts_with_any(const char *entry, const char *const *prefixes) {
    for (; *prefixes != NULL; prefixes++)
        if (g_ascii_strncasecmp(entry, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

bool variable_tunes_allocator(const char *entry) {
    static const char *const prefixes[] = {
        "LD_PRELOAD=",  "LD_AUDIT=",          "GLIBC_TUNABLES=", "MALLOC_",     "MIMALLOC_",
        "TCMALLOC_",    "HEAPPROFILE=",       "HEAPCHECK=",      "CPUPROFILE=", "OBJBENCH_ARENAS=",
        "PYTHONMALLOC", "PYTHONTRACEMALLOC=", "PYTHONDEVMODE=",  NULL};
    return starts_with_any(entry, prefixes);
}

bool variable_may_tune_allocator(const char *entry) {
    static const char *const prefixes[] = {"SCUDO_", "GWP_ASAN_",
                                           "ARROW_DEFAULT_MEMORY_POOL=", NULL};
    return variable_tunes_allocator(entry) || starts_with_any(entry, prefixes) ||
           g_strstr_len(entry, (gssize)strcspn(entry, "="), "MALLOC") != NULL;
}
