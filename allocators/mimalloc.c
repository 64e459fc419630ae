/* mimalloc, whose malloc and free are other names for mi_malloc and mi_free. Its options are read
 * as the process starts, from MIMALLOC_<NAME>. Their numbers, and its calls, change between
 * releases, so both are found by name at run time, and any release serves, linked or preloaded. */
#include "backend.h"
#include "support/loader.h"
#include "support/proof.h"
#include "support/settings.h"
#include "support/system_malloc.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 1.8.2 and 2.1.2 replaced the decommit options with the purge options. */
static const oc_backend_setting settings[] = {
    {"purge_delay", "milliseconds before unused pages are purged; -1 is never"},
    {"purge_decommits", "off purges lazily, with MADV_FREE"},
    {"arena_purge_mult", "how many times longer the delay is for whole arenas"},
    {"arena_eager_commit", "1 commits a new arena at once"},
    {"allow_large_os_pages", "on uses huge pages"},
    {"allow_thp", "off does without transparent huge pages, which can double a small heap"},
    {"decommit_delay", "milliseconds before unused pages are decommitted"},
    {"segment_decommit_delay", "the same for whole segments"},
    {"allow_decommit", "off never decommits"},
    {"eager_commit", "on commits a new segment at once"},
    {"eager_commit_delay", "segments of each thread that are committed lazily"},
    {"page_reset", "on resets a page as soon as it is free"},
    {"large_os_pages", "on uses huge pages"},
    {NULL, NULL},
};

/* Defaults change from one release to the next. */
static const oc_setting_facts facts[] = {
    {"purge_delay", .sweep = "0,10,100,1000"},
    {"purge_decommits", .sweep = "off,on"},
    {"arena_purge_mult", .sweep = "1,10,100"},
    {"arena_eager_commit", .sweep = "0,1"},
    {"allow_large_os_pages", .sweep = "off,on"},
    {"allow_thp", .sweep = "off,on"},
    {"decommit_delay", .sweep = "0,10,100,1000"},
    {"segment_decommit_delay", .sweep = "0,10,100,1000"},
    {"allow_decommit", .sweep = "off,on"},
    {"eager_commit", .sweep = "off,on"},
    {"eager_commit_delay", .sweep = "0,1,4,16"},
    {"page_reset", .sweep = "off,on"},
    {"large_os_pages", .sweep = "off,on"},
    {0},
};

typedef struct release {
    int major, minor, patch;
} release;

/* 2.0.9 is 209, 3.0.10 is 3010, and 3.4.1 is 30401. */
static release loaded_release(void) {
    int (*tell)(void) = oc_backend_malloc_symbol("mi_version");
    int number = tell != NULL ? tell() : 0;
    if (number >= 10000)
        return (release){number / 10000, number / 100 % 100, number % 100};
    if (number >= 1000)
        return (release){number / 1000, number / 100 % 10, number % 100};
    return (release){number / 100, number / 10 % 10, number % 10};
}

static const char *version(void) {
    static char text[40];
    release loaded = loaded_release();
    snprintf(text, sizeof text, "%d.%d.%d", loaded.major, loaded.minor, loaded.patch);
    return text;
}

/* A verbose mimalloc lists its options as it starts. False if this release has no such option. */
static bool read_option(const char *name, int64_t *value) {
    static char listing[8192];
    if (*listing == '\0')
        oc_backend_ask_loader(
            (const char *[]){"--preload", oc_backend_malloc_file(), "/bin/true", NULL},
            "MIMALLOC_VERBOSE=1", listing, sizeof listing);
    char label[64];
    int length = snprintf(label, sizeof label, "option '%s':", name);
    const char *found = strstr(listing, label);
    if (found != NULL)
        *value = strtoll(found + length, NULL, 10);
    return found != NULL;
}

static bool has_option(const char *name) {
    return read_option(name, &(int64_t){0});
}

/* On the older releases, purge_delay stands for both of their delays. */
static bool stands_for_decommit(const char *name) {
    return strcmp(name, "purge_delay") == 0 && has_option("decommit_delay");
}

static bool has_setting(const char *name) {
    return has_option(name) || stands_for_decommit(name);
}

/* Every option is a number to mimalloc, a switch included. */
static bool parse(const char *name, const char *value, int64_t *number, oc_backend_error *error) {
    bool on;
    if (!oc_backend_parse_switch(name, value, &on, error))
        return oc_backend_parse_number(name, value, -1, INT32_MAX, number, error);
    *number = on;
    return true;
}

static bool export_setting(const char *name, const char *value, oc_backend_error *error) {
    int64_t number;
    if (oc_backend_find_setting(settings, name, error) < 0 || !parse(name, value, &number, error))
        return false;
    if (stands_for_decommit(name))
        return number < 0
                   ? oc_backend_fail(error, "mimalloc %s has allow_decommit=off for never",
                                     version())
                   : oc_backend_export_number("MIMALLOC_DECOMMIT_DELAY", number, error) &&
                         oc_backend_export_number("MIMALLOC_SEGMENT_DECOMMIT_DELAY", number, error);
    char variable[64];
    snprintf(variable, sizeof variable, "MIMALLOC_%s", name);
    for (char *letter = variable; *letter != '\0'; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return oc_backend_export_number(variable, number, error);
}

static bool apply_setting(const char *name, const char *value, oc_backend_error *error) {
    int64_t number, found;
    if (oc_backend_find_setting(settings, name, error) < 0 || !parse(name, value, &number, error))
        return false;
    if (!read_option(stands_for_decommit(name) ? "decommit_delay" : name, &found))
        return oc_backend_fail(error, "mimalloc %s lists no option %s", version(), name);
    return oc_backend_check_read_back(name, number, found, error);
}

static bool open_allocator(oc_allocator *allocator) {
    *allocator = oc_system_malloc_table("mimalloc");
    return true;
}

static bool owns(const oc_allocator *allocator, void *block) {
    (void)allocator;
    bool (*is_in_heap)(const void *) = oc_backend_malloc_symbol("mi_is_in_heap_region");
    return is_in_heap != NULL && is_in_heap(block);
}

static bool prove(const oc_allocator *allocator, const char *library, oc_backend_error *error) {
    const backend_witness witness = {.owns = owns};
    return oc_backend_prove_linked("mimalloc", "mi_version", library, error) &&
           oc_backend_prove_blocks(allocator, &witness, error);
}

/* The start of mi_heap_area_t. */
typedef struct page_area {
    void *blocks;
    size_t reserved, committed, used, block_size;
} page_area;

typedef struct page_sums {
    oc_backend_usage *usage;
    /* `used` counts blocks, but bytes in 2.0.6. */
    bool used_is_bytes;
} page_sums;

static bool count_page(const void *heap, const page_area *page, void *block, size_t block_size,
                       page_sums *sums) {
    (void)heap, (void)block, (void)block_size;
    size_t used = sums->used_is_bytes ? page->used : page->used * page->block_size;
    sums->usage->allocated += used;
    sums->usage->pinned += page->committed - used;
    return true;
}

static void *heap_with_fresh_statistics(void) {
    void (*merge_statistics)(void) = oc_backend_malloc_symbol("mi_stats_merge");
    void *(*heap)(void) =
        oc_backend_malloc_symbol(merge_statistics != NULL ? "mi_heap_get_default" : "mi_heap_main");
    if (merge_statistics != NULL)
        merge_statistics();
    return heap != NULL ? heap() : NULL;
}

/* Covers the calling thread's heap. A release build counts neither metadata nor resident pages,
 * so all that is committed outside the pages in use stands as a ceiling on what awaits purge. */
static bool read_usage(const oc_allocator *allocator, oc_backend_usage *usage) {
    (void)allocator;
    bool (*visit)(const void *, bool, __typeof__(count_page) *, page_sums *) =
        oc_backend_malloc_symbol("mi_heap_visit_blocks");
    void (*process_info)(size_t *, size_t *, size_t *, size_t *, size_t *, size_t *, size_t *,
                         size_t *) = oc_backend_malloc_symbol("mi_process_info");
    void *heap = heap_with_fresh_statistics();
    release loaded = loaded_release();
    /* In 3.0 and 3.1 a full page leaves its heap, so a visit would miss most blocks. */
    if (visit == NULL || process_info == NULL || heap == NULL ||
        (loaded.major == 3 && loaded.minor < 2))
        return false;
    *usage = (oc_backend_usage){.metadata = SIZE_MAX, .awaiting_purge_is_ceiling = true};
    visit(heap, false, count_page, &(page_sums){usage, strcmp(version(), "2.0.6") == 0});
    size_t committed = 0, in_pages = usage->allocated + usage->pinned;
    process_info(NULL, NULL, NULL, NULL, NULL, &committed, NULL, NULL);
    usage->awaiting_purge =
        committed >= in_pages && committed <= PTRDIFF_MAX ? committed - in_pages : SIZE_MAX;
    return true;
}

static unsigned traits(void) {
    int64_t delay_ms = 1, segment_delay_ms = 0;
    if (!read_option("purge_delay", &delay_ms) && read_option("decommit_delay", &delay_ms))
        read_option("segment_decommit_delay", &segment_delay_ms);
    bool timed = delay_ms > 0 || segment_delay_ms > 0;
    return OC_BACKEND_CAN_PURGE | (timed ? OC_BACKEND_PURGES_ON_A_TIMER : 0);
}

const oc_backend_ops oc_backend = {
    .name = "mimalloc",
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
    .has_setting = has_setting,
};
