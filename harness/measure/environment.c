#include "environment.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Prefixes of NAME=value, in any case, since mimalloc ignores case. */
static const char *const allocator_tuning[] = {
    "LD_PRELOAD=",  "LD_AUDIT=",          "GLIBC_TUNABLES=", "MALLOC_",     "MIMALLOC_",
    "TCMALLOC_",    "HEAPPROFILE=",       "HEAPCHECK=",      "CPUPROFILE=", "OBJBENCH_ARENAS=",
    "PYTHONMALLOC", "PYTHONTRACEMALLOC=", "PYTHONDEVMODE=",  NULL};

static const char *const runner_tuning[] = {"PYTHON", "BENCHMARK_", "V=", NULL};

static gboolean starts_with_any(const char *entry, const char *const *prefixes) {
    for (; *prefixes != NULL; prefixes++)
        if (g_ascii_strncasecmp(entry, *prefixes, strlen(*prefixes)) == 0)
            return TRUE;
    return FALSE;
}

/* Takes over `environment`. */
static GStrv without(GStrv environment, const char *const *prefixes) {
    char **kept = environment;
    for (char **entry = environment; *entry != NULL; entry++) {
        if (starts_with_any(*entry, prefixes))
            g_free(*entry);
        else
            *kept++ = *entry;
    }
    *kept = NULL;
    return environment;
}

GStrv environment_without_tuning(void) {
    return without(g_get_environ(), allocator_tuning);
}

GStrv environment_for_runner(void) {
    return without(environment_without_tuning(), runner_tuning);
}

char *environment_preload_text(const char *library, int *fd) {
    *fd = strpbrk(library, " :$") != NULL ? open(library, O_RDONLY | O_CLOEXEC) : -1;
    return *fd < 0 ? g_strdup(library) : g_strdup_printf("/proc/%d/fd/%d", (int)getpid(), *fd);
}
