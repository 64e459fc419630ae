/* mimalloc, whose malloc and free are other names for mi_malloc and mi_free. Its options are read
 * as the process starts, from MIMALLOC_<NAME>. */
#include "backend.h"
#include "support/proof.h"
#include "support/settings.h"
#include "support/system_malloc.h"

#include <ctype.h>
#include <mimalloc.h>
#include <stdio.h>
#include <string.h>

/* 32 for 3.2.x, whichever of its three ways the header writes the version. */
#if MI_MALLOC_VERSION >= 10000
#define MINOR_RELEASE (MI_MALLOC_VERSION / 10000 * 10 + MI_MALLOC_VERSION / 100 % 100)
#elif MI_MALLOC_VERSION >= 1000
#define MINOR_RELEASE (MI_MALLOC_VERSION / 100)
#else
#define MINOR_RELEASE (MI_MALLOC_VERSION / 10)
#endif

#define HAS_ALLOW_THP                                                                              \
    (MI_MALLOC_VERSION >= 316 || (MI_MALLOC_VERSION >= 226 && MI_MALLOC_VERSION < 300))
/* In 3.0 and 3.1 a full page leaves its heap, so a visit would miss most blocks. */
#define HAS_USAGE (MINOR_RELEASE != 30 && MINOR_RELEASE != 31)

/* 2.1.2 replaced the decommit options with the purge options. */
#if MI_MALLOC_VERSION >= 212
static const oc_backend_setting settings[] = {
    {"purge_delay", "milliseconds before unused pages are purged; -1 is never"},
    {"purge_decommits", "off purges lazily, with MADV_FREE"},
    {"arena_purge_mult", "how many times longer the delay is for whole arenas"},
    {"arena_eager_commit", "1 commits a new arena at once"},
    {"allow_large_os_pages", "on uses huge pages"},
#if HAS_ALLOW_THP
    {"allow_thp", "off does without transparent huge pages, which can double a small heap"},
#endif
    {NULL, NULL},
};
static const mi_option_t options[] = {
    mi_option_purge_delay,        mi_option_purge_decommits,      mi_option_arena_purge_mult,
    mi_option_arena_eager_commit, mi_option_allow_large_os_pages,
#if HAS_ALLOW_THP
    mi_option_allow_thp,
#endif
};
#else
static const oc_backend_setting settings[] = {
    {"decommit_delay", "milliseconds before unused pages are decommitted"},
    {"segment_decommit_delay", "the same for whole segments"},
    {"allow_decommit", "off never decommits"},
    {"eager_commit", "on commits a new segment at once"},
    {"eager_commit_delay", "segments of each thread that are committed lazily"},
    {"page_reset", "on resets a page as soon as it is free"},
    {"large_os_pages", "on uses huge pages"},
    {"purge_delay", "both delays at once, under the name that later releases use"},
    {NULL, NULL},
};
static const mi_option_t options[] = {
    mi_option_decommit_delay, mi_option_segment_decommit_delay, mi_option_allow_decommit,
    mi_option_eager_commit,   mi_option_eager_commit_delay,     mi_option_page_reset,
    mi_option_large_os_pages, mi_option_decommit_delay};
#endif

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

static const char *version(void) {
    static char text[40];
    int number = mi_version();
    if (number >= 10000)
        snprintf(text, sizeof text, "%d.%d.%d", number / 10000, number / 100 % 100, number % 100);
    else if (number >= 1000)
        snprintf(text, sizeof text, "%d.%d.%d", number / 1000, number / 100 % 10, number % 100);
    else
        snprintf(text, sizeof text, "%d.%d.%d", number / 100, number / 10 % 10, number % 10);
    return text;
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
    if (MI_MALLOC_VERSION < 212 && strcmp(name, "purge_delay") == 0)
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
    int64_t number;
    int index = oc_backend_find_setting(settings, name, error);
    return index >= 0 && parse(name, value, &number, error) &&
           oc_backend_check_read_back(name, number, mi_option_get(options[index]), error);
}

static bool open_allocator(oc_allocator *allocator) {
    *allocator = oc_system_malloc_table("mimalloc");
    return true;
}

static bool owns(const oc_allocator *allocator, void *block) {
    (void)allocator;
    return mi_is_in_heap_region(block);
}

static bool prove(const oc_allocator *allocator, const char *library, oc_backend_error *error) {
    const backend_witness witness = {.owns = owns};
    return oc_backend_prove_linked("mimalloc", "mi_version", library, error) &&
           oc_backend_prove_blocks(allocator, &witness, error);
}

static bool count_page(const mi_heap_t *heap, const mi_heap_area_t *page, void *block,
                       size_t block_size, void *total) {
    (void)heap, (void)block, (void)block_size;
    oc_backend_usage *usage = total;
    /* `used` counts blocks, but bytes in 2.0.6. */
    size_t used = mi_version() == 206 ? page->used : page->used * page->block_size;
    usage->allocated += used;
    usage->pinned += page->committed - used;
    return true;
}

static mi_heap_t *heap_with_fresh_statistics(void) {
#if MINOR_RELEASE >= 32
    return mi_heap_main();
#else
    mi_stats_merge();
    return mi_heap_get_default();
#endif
}

/* Covers the calling thread's heap. A release build counts neither metadata nor resident pages,
 * so all that is committed outside the pages in use stands as a ceiling on what awaits purge. */
static bool read_usage(const oc_allocator *allocator, oc_backend_usage *usage) {
    (void)allocator;
    *usage = (oc_backend_usage){.metadata = SIZE_MAX, .awaiting_purge_is_ceiling = true};
    mi_heap_visit_blocks(heap_with_fresh_statistics(), false, count_page, usage);
    size_t committed = 0, in_pages = usage->allocated + usage->pinned;
    mi_process_info(NULL, NULL, NULL, NULL, NULL, &committed, NULL, NULL);
    usage->awaiting_purge =
        committed >= in_pages && committed <= PTRDIFF_MAX ? committed - in_pages : SIZE_MAX;
    return true;
}

static unsigned traits(void) {
#if MI_MALLOC_VERSION >= 212
    bool timed = mi_option_get(mi_option_purge_delay) > 0;
#else
    bool timed = mi_option_get(mi_option_decommit_delay) > 0 ||
                 mi_option_get(mi_option_segment_decommit_delay) > 0;
#endif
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
    .usage = HAS_USAGE ? read_usage : NULL,
    .usable_size = oc_system_malloc_usable_size,
    .facts = facts,
    .caveat = HAS_USAGE ? NULL
                        : "releases 3.0 and 3.1 cannot list their full pages, so the memory "
                          "breakdown has no figures from the allocator.",
    .traits = traits,
};
