/* jemalloc, through malloc and free: mallocx and sdallocx miss its fastest path. Its options are
 * read as the process starts, from MALLOC_CONF, and read back through mallctl. That is
 * found at run time, so any release serves, linked or preloaded. */
#include "backend.h"
#include "support/proof.h"
#include "support/settings.h"
#include "support/system_malloc.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

/* 4096 is MALLCTL_ARENAS_ALL. */
#define ALL_ARENAS "stats.arenas.4096."

enum {
    DIRTY_DECAY_MS,
    MUZZY_DECAY_MS,
    TCACHE_MAX,
    LG_TCACHE_MAX,
    OVERSIZE_THRESHOLD,
    LG_EXTENT_MAX_ACTIVE_FIT,
    NARENAS,
    BACKGROUND_THREAD,
    TCACHE,
    RETAIN,
    THP,
    METADATA_THP,
    PERCPU_ARENA,
    SETTING_COUNT
};

static const oc_backend_setting settings[SETTING_COUNT + 1] = {
    [DIRTY_DECAY_MS] = {"dirty_decay_ms", "how long unused pages stay resident; -1 is for ever"},
    [MUZZY_DECAY_MS] = {"muzzy_decay_ms", "how long lazily freed pages stay; -1 is for ever"},
    [TCACHE_MAX] = {"tcache_max", "largest block in a thread's cache"},
    [LG_TCACHE_MAX] = {"lg_tcache_max", "log2 of the largest block in a thread's cache"},
    [OVERSIZE_THRESHOLD] = {"oversize_threshold", "blocks this large are purged when freed"},
    [LG_EXTENT_MAX_ACTIVE_FIT] = {"lg_extent_max_active_fit",
                                  "log2 of how much larger than a request a reused extent may be"},
    [NARENAS] = {"narenas", "most arenas shared among threads"},
    [BACKGROUND_THREAD] = {"background_thread", "on purges from threads of its own"},
    [TCACHE] = {"tcache", "off does without thread caches"},
    [RETAIN] = {"retain", "off unmaps unused address space"},
    [THP] = {"thp", "transparent huge pages: default, always or never"},
    [METADATA_THP] = {"metadata_thp", "huge pages for metadata: disabled, auto or always"},
    [PERCPU_ARENA] = {"percpu_arena", "an arena per CPU: disabled, percpu or phycpu"},
};

static const oc_setting_facts facts[] = {
    {"dirty_decay_ms", "10000", .sweep = "0,10,100,1000,10000,-1"},
    {"muzzy_decay_ms", "0", .sweep = "0,10,100,1000,10000,-1"},
    {"tcache_max", "32768", .sweep = "1024,4096,32768,262144"},
    {"lg_tcache_max", "15", .sweep = "10,12,15,18"},
    {"oversize_threshold", "8388608", .sweep = "1048576,8388608,67108864"},
    {"lg_extent_max_active_fit", "6", .sweep = "2,6,12,64"},
    {"narenas", .sweep = "1,2,4,8"},
    {"background_thread", "off", .sweep = "off,on"},
    {"tcache", "on", .sweep = "off,on"},
    {"retain", "on", .sweep = "off,on"},
    {"thp", "default", .sweep = "default,always,never"},
    {"metadata_thp", "disabled", .sweep = "disabled,auto,always"},
    {"percpu_arena", "disabled", .sweep = "disabled,percpu"},
    {0},
};

typedef enum { SIZE, UNSIGNED, SWITCH, WORD } option_type;

static const option_type types[SETTING_COUNT] = {
    [NARENAS] = UNSIGNED, [BACKGROUND_THREAD] = SWITCH, [TCACHE] = SWITCH,     [RETAIN] = SWITCH,
    [THP] = WORD,         [METADATA_THP] = WORD,        [PERCPU_ARENA] = WORD,
};

/* A value as MALLOC_CONF spells it. */
typedef struct option {
    option_type type;
    char text[32];
} option;

static int (*control)(const char *name, void *old, size_t *old_size, void *new, size_t new_size);

__attribute__((constructor)) static void bind(void) {
    control = oc_backend_malloc_symbol("mallctl");
}

static bool read_control(const char *name, void *value, size_t size) {
    return control != NULL && control(name, value, &size, NULL, 0) == 0;
}

static bool parse(const char *name, const char *value, option *parsed, oc_backend_error *error) {
    int index = oc_backend_find_setting(settings, name, error);
    if (index < 0)
        return false;
    parsed->type = types[index];
    if (parsed->type == SWITCH) {
        bool on;
        if (!oc_backend_parse_switch(name, value, &on, error))
            return false;
        snprintf(parsed->text, sizeof parsed->text, "%s", on ? "true" : "false");
    } else if (parsed->type == WORD) {
        if (*value == '\0' || value[strspn(value, "abcdefghijklmnopqrstuvwxyz")] != '\0')
            return oc_backend_fail(error, "%s cannot be '%s' (%s)", name, value,
                                   settings[index].help);
        snprintf(parsed->text, sizeof parsed->text, "%s", value);
    } else {
        int64_t number, least = index == DIRTY_DECAY_MS || index == MUZZY_DECAY_MS ? -1 : 0;
        if (!oc_backend_parse_number(name, value, least, INT64_MAX, &number, error))
            return false;
        snprintf(parsed->text, sizeof parsed->text, "%" PRId64, number);
    }
    return true;
}

static bool read_option(const char *name, option *found) {
    static const size_t sizes[] = {[SIZE] = sizeof(ssize_t),
                                   [UNSIGNED] = sizeof(unsigned),
                                   [SWITCH] = sizeof(bool),
                                   [WORD] = sizeof(const char *)};
    union {
        ssize_t size;
        unsigned count;
        bool on;
        const char *word;
    } value;
    char path[64];
    snprintf(path, sizeof path, "opt.%s", name);
    if (!read_control(path, &value, sizes[found->type]))
        return false;
    if (found->type == SIZE)
        snprintf(found->text, sizeof found->text, "%zd", value.size);
    else if (found->type == UNSIGNED)
        snprintf(found->text, sizeof found->text, "%u", value.count);
    else if (found->type == SWITCH)
        snprintf(found->text, sizeof found->text, "%s", value.on ? "true" : "false");
    else
        snprintf(found->text, sizeof found->text, "%s", value.word);
    return true;
}

static bool has_setting(const char *name) {
    oc_backend_error error;
    int index = oc_backend_find_setting(settings, name, &error);
    return index >= 0 && read_option(name, &(option){.type = types[index]});
}

static const char *version(void) {
    static char release[32];
    const char *full = "unknown";
    read_control("version", &full, sizeof full);
    snprintf(release, sizeof release, "%.*s", (int)strcspn(full, "-"), full);
    return release;
}

static bool export_setting(const char *name, const char *value, oc_backend_error *error) {
    option wanted;
    if (!parse(name, value, &wanted, error))
        return false;
    char item[80];
    snprintf(item, sizeof item, "%s:%s", name, wanted.text);
    return oc_backend_export_item("MALLOC_CONF", ',', item, error);
}

static bool apply_setting(const char *name, const char *value, oc_backend_error *error) {
    option wanted;
    if (!parse(name, value, &wanted, error))
        return false;
    option found = {.type = wanted.type};
    if (!read_option(name, &found))
        return oc_backend_fail(error, "jemalloc %s has no option %s", version(), name);
    return strcmp(wanted.text, found.text) == 0 ||
           oc_backend_fail(error, "%s was set to %s but reads back as %s", name, wanted.text,
                           found.text);
}

static bool open_allocator(oc_allocator *allocator) {
    *allocator = oc_system_malloc_table("jemalloc");
    return true;
}

static size_t bytes_ever_allocated(void) {
    uint64_t bytes = 0;
    read_control("thread.allocated", &bytes, sizeof bytes);
    return (size_t)bytes;
}

static bool prove(const oc_allocator *allocator, const char *library, oc_backend_error *error) {
    const backend_witness witness = {.bytes_in_use = bytes_ever_allocated};
    return oc_backend_prove_linked("jemalloc", "mallctl", library, error) &&
           oc_backend_prove_blocks(allocator, &witness, error);
}

static bool read_size(const char *name, size_t *value) {
    return read_control(name, value, sizeof *value);
}

static bool read_usage(const oc_allocator *allocator, oc_backend_usage *usage) {
    (void)allocator;
    uint64_t epoch = 1;
    size_t allocated, active, metadata, page, dirty_pages, muzzy_pages, cached;
    if (control == NULL || control("epoch", NULL, NULL, &epoch, sizeof epoch) != 0 ||
        !read_size("stats.allocated", &allocated) || !read_size("stats.active", &active) ||
        !read_size("stats.metadata", &metadata) || !read_size("arenas.page", &page) ||
        !read_size(ALL_ARENAS "pdirty", &dirty_pages) ||
        !read_size(ALL_ARENAS "pmuzzy", &muzzy_pages) ||
        !read_size(ALL_ARENAS "tcache_bytes", &cached))
        return false;
    /* jemalloc counts the blocks in thread caches as allocated. */
    size_t in_use = allocated > cached ? allocated - cached : 0;
    *usage = (oc_backend_usage){.allocated = in_use,
                                .pinned = active - in_use,
                                .awaiting_purge = (dirty_pages + muzzy_pages) * page,
                                .awaiting_purge_is_ceiling = true,
                                .metadata = metadata};
    return true;
}

/* Dirty pages that never decay never become muzzy. */
static unsigned traits(void) {
    ssize_t dirty_ms = 1, muzzy_ms = 1;
    read_control("opt.dirty_decay_ms", &dirty_ms, sizeof dirty_ms);
    read_control("opt.muzzy_decay_ms", &muzzy_ms, sizeof muzzy_ms);
    bool timed = dirty_ms > 0 || (dirty_ms == 0 && muzzy_ms > 0);
    return OC_BACKEND_CAN_PURGE | (timed ? OC_BACKEND_PURGES_ON_A_TIMER : 0);
}

const oc_backend_ops oc_backend = {
    .name = "jemalloc",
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
