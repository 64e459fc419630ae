/* The environment variables that steer an allocator. Each function takes NAME=value. It needs libc
 * alone, since the witness uses it too. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* In any case, since mimalloc ignores case. */
static inline bool variable_starts_with_any(const char *entry, const char *const *prefixes) {
    for (; *prefixes != NULL; prefixes++)
        if (strncasecmp(entry, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

/* Those that an allocator reads itself, which must reach a program as its arm set them. */
static inline bool variable_is_allocator_option(const char *entry) {
    static const char *const prefixes[] = {"MALLOC_",         "MIMALLOC_",        "TCMALLOC_",
                                           "GLIBC_TUNABLES=", "OBJBENCH_ARENAS=", NULL};
    return variable_starts_with_any(entry, prefixes);
}

/* Also those that choose or wrap an allocator. No arm inherits any of these. */
static inline bool variable_tunes_allocator(const char *entry) {
    static const char *const prefixes[] = {"LD_PRELOAD=",        "LD_AUDIT=",      "HEAPPROFILE=",
                                           "HEAPCHECK=",         "CPUPROFILE=",    "PYTHONMALLOC",
                                           "PYTHONTRACEMALLOC=", "PYTHONDEVMODE=", NULL};
    return variable_is_allocator_option(entry) || variable_starts_with_any(entry, prefixes);
}

/* Also those of allocators that only a user's library or program brings. */
static inline bool variable_may_tune_allocator(const char *entry) {
    static const char *const prefixes[] = {"SCUDO_", "GWP_ASAN_",
                                           "ARROW_DEFAULT_MEMORY_POOL=", NULL};
    return variable_tunes_allocator(entry) || variable_starts_with_any(entry, prefixes) ||
           memmem(entry, strcspn(entry, "="), "MALLOC", strlen("MALLOC")) != NULL;
}
