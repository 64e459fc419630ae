/* glibc's malloc. Its tunables are read as the process starts, from GLIBC_TUNABLES. */
#include "backend.h"
#include "support/glibc_heap.h"
#include "support/loader.h"
#include "support/proof.h"
#include "support/settings.h"
#include "support/system_malloc.h"

#include <gnu/libc-version.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TRIM_THRESHOLD,
    TOP_PAD,
    MMAP_THRESHOLD,
    MMAP_MAX,
    MXFAST,
    TCACHE_COUNT,
    TCACHE_MAX,
    ARENA_MAX,
    HUGETLB,
    SETTING_COUNT
};

static const oc_backend_setting settings[SETTING_COUNT + 1] = {
    [TRIM_THRESHOLD] = {"trim_threshold", "free bytes at the top of the heap that start a trim"},
    [TOP_PAD] = {"top_pad", "bytes added when the heap grows and kept when it shrinks"},
    [MMAP_THRESHOLD] = {"mmap_threshold", "blocks this large get a mapping of their own"},
    [MMAP_MAX] = {"mmap_max", "most blocks with a mapping of their own"},
    [MXFAST] = {"mxfast", "largest block in the fast bins; 0 turns them off"},
    [TCACHE_COUNT] = {"tcache_count", "blocks of each size in a thread's cache; 0 turns it off"},
    [TCACHE_MAX] = {"tcache_max", "largest block in a thread's cache"},
    [ARENA_MAX] = {"arena_max", "most arenas shared among threads"},
    [HUGETLB] = {"hugetlb", "1 asks for transparent huge pages, 2 for reserved ones"},
};

static const char freezes[] = "setting it also stops glibc from moving its mmap and trim "
                              "thresholds, so the arm differs from plain glibc in two ways.";

static const oc_setting_facts facts[] = {
    {"trim_threshold", .sweep = "131072,1048576,8388608,33554432", .caveat = freezes},
    {"top_pad", .sweep = "0,131072,1048576,16777216", .caveat = freezes},
    {"mmap_threshold", .sweep = "131072,1048576,8388608,33554432", .caveat = freezes},
    {"mmap_max", .sweep = "0,65536", .caveat = freezes},
    {"mxfast", "128", .sweep = "0,64,128,160"},
    {"tcache_count", .sweep = "0,7,64,1024"},
    {"tcache_max", "1032", .sweep = "128,256,512,1032"},
    {"arena_max", .sweep = "1,2,4,8"},
    {"hugetlb", "0", .sweep = "0,1"},
    {0},
};

/* The loader accepts larger values, which malloc then ignores without a word. */
static const int64_t greatest[SETTING_COUNT] = {
    [TRIM_THRESHOLD] = INT64_MAX, [TOP_PAD] = INT64_MAX,   [MMAP_THRESHOLD] = 32 << 20,
    [MMAP_MAX] = INT32_MAX,       [MXFAST] = 160,          [TCACHE_COUNT] = UINT16_MAX,
    [TCACHE_MAX] = 1032,          [ARENA_MAX] = INT32_MAX, [HUGETLB] = 2,
};

typedef struct tunable {
    int64_t value;
    /* As it stands in GLIBC_TUNABLES. */
    char item[80];
} tunable;

static bool parse(const char *name, const char *value, tunable *parsed, oc_backend_error *error) {
    int index = oc_backend_find_setting(settings, name, error);
    if (index < 0 || !oc_backend_parse_number(name, value, index == ARENA_MAX ? 1 : 0,
                                              greatest[index], &parsed->value, error))
        return false;
    snprintf(parsed->item, sizeof parsed->item, "glibc.malloc.%s=%" PRId64, name, parsed->value);
    return true;
}

static bool export_setting(const char *name, const char *value, oc_backend_error *error) {
    tunable wanted;
    return parse(name, value, &wanted, error) &&
           oc_backend_export_item("GLIBC_TUNABLES", ':', wanted.item, error);
}

/* glibc has no call that reads a tunable, but its loader lists what it makes of an environment. */
static bool read_tunable(const char *name, int64_t *value) {
    char label[64], listing[8192];
    int length = snprintf(label, sizeof label, "glibc.malloc.%s:", name);
    if (!oc_backend_ask_loader((const char *[]){"--list-tunables", NULL}, NULL, listing,
                               sizeof listing))
        return false;
    const char *found = strstr(listing, label);
    if (found != NULL)
        *value = (int64_t)strtoull(found + length, NULL, 0);
    return found != NULL;
}

/* A glibc without fast bins may still list mxfast. A child finds out, to spare this heap. */
static bool has_fast_bins(void) {
    pid_t child = fork();
    if (child == 0) {
        mallopt(M_MXFAST, 64);
        /* More than the largest thread cache holds, each block pointing to the one before. */
        void **last = NULL;
        for (int i = 0; i < UINT16_MAX + 16; i++) {
            void **block = malloc(sizeof *block);
            if (block == NULL)
                _exit(1);
            *block = last;
            last = block;
        }
        for (void **block; (block = last) != NULL; free(block))
            last = *block;
        _exit(mallinfo2().smblks == 0);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool apply_setting(const char *name, const char *value, oc_backend_error *error) {
    tunable wanted;
    int64_t found = 0;
    if (!parse(name, value, &wanted, error))
        return false;
    /* The listing alone cannot tell a tunable set to 0 from one left alone. */
    const char *tunables = getenv("GLIBC_TUNABLES");
    if (tunables == NULL || strstr(tunables, wanted.item) == NULL)
        return oc_backend_fail(error, "%s does not read back: GLIBC_TUNABLES lacks it", name);
    if (!read_tunable(name, &found))
        return oc_backend_fail(error, "%s does not read back: glibc %s lists no such tunable", name,
                               gnu_get_libc_version());
    if (strcmp(name, "mxfast") == 0 && !has_fast_bins())
        return oc_backend_fail(error, "mxfast has no effect: glibc %s uses no fast bins",
                               gnu_get_libc_version());
    return oc_backend_check_read_back(name, wanted.value, found, error);
}

static bool open_allocator(oc_allocator *allocator) {
    *allocator = oc_system_malloc_table("glibc");
    return true;
}

static bool prove(const oc_allocator *allocator, const char *library, oc_backend_error *error) {
    if (library != NULL)
        return oc_backend_fail(error, "the glibc backend cannot run over %s", library);
    return oc_backend_prove_system(allocator, NULL, error);
}

static bool read_usage(const oc_allocator *allocator, oc_backend_usage *usage) {
    (void)allocator;
    return oc_glibc_heap_usage(usage);
}

static unsigned traits(void) {
    return OC_BACKEND_CAN_PURGE;
}

const oc_backend_ops oc_backend = {
    .name = "glibc",
    .version = gnu_get_libc_version,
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
