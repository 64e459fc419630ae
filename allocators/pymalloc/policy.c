#include "policy.h"

#include "os.h"
#include "support/settings.h"

#include <stdlib.h>
#include <string.h>

const pm_policy oc_pm_cpython_policy = {
    .arena_size = PM_CPYTHON_ARENA_SIZE,
    .arena_source = PM_FROM_MMAP,
    .huge_pages_after = PM_UNLIMITED,
    .keep_ms = PM_UNLIMITED,
    .purge_pools_ms = PM_UNLIMITED,
};

enum {
    ARENA_SIZE,
    ARENA_SOURCE,
    PREFAULT,
    HUGE_PAGES,
    KEEP_ARENAS,
    KEEP_MS,
    PURGE_POOLS_MS,
    REWIND_POOLS,
    SETTING_COUNT
};

const oc_backend_setting oc_pm_policy_settings[SETTING_COUNT + 1] = {
    [ARENA_SIZE] = {"arena_size", "bytes in an arena: 64K to 16M in steps of 64K (1M)"},
    [ARENA_SOURCE] = {"arena_source", "where arenas come from: mmap, region or malloc (mmap)"},
    [PREFAULT] = {"prefault",
                  "fault pages in ahead: off, on, or a share of the heap like 2% (off)"},
    [HUGE_PAGES] = {"huge_pages",
                    "on, off, auto, or the heap size at which to start, such as 64M (off)"},
    [KEEP_ARENAS] = {"keep_arenas", "empty arenas kept besides CPython's one: a count or all (0)"},
    [KEEP_MS] = {"keep_ms", "how long those are kept: milliseconds or forever (forever)"},
    [PURGE_POOLS_MS] = {"purge_pools_ms",
                        "when an empty pool's pages go back: milliseconds or never (never)"},
    [REWIND_POOLS] = {"rewind_pools", "on refills an emptied pool in address order (off)"},
};

static bool parse_limit(const char *name, const char *value, const char *unlimited, uint64_t *limit,
                        oc_backend_error *error) {
    int64_t number;
    if (strcmp(value, unlimited) == 0)
        *limit = PM_UNLIMITED;
    else if (oc_backend_parse_number(name, value, 0, INT64_C(1) << 48, &number, error))
        *limit = (uint64_t)number;
    else
        return oc_backend_fail(error, "%s takes a whole number from 0 up, or %s, not '%s'", name,
                               unlimited, value);
    return true;
}

static bool parse_arena_size(const char *name, const char *value, size_t *size,
                             oc_backend_error *error) {
    int64_t number;
    if (!oc_backend_parse_number(name, value, PM_ARENA_SIZE_STEP, PM_LARGEST_ARENA_SIZE, &number,
                                 error))
        return false;
    *size = (size_t)number;
    return number % PM_ARENA_SIZE_STEP == 0 ||
           oc_backend_fail(error, "%s must be a multiple of 64K, not %s", name, value);
}

static bool parse_source(const char *name, const char *value, pm_source_kind *source,
                         oc_backend_error *error) {
    static const char *const words[] = {
        [PM_FROM_MMAP] = "mmap", [PM_FROM_REGION] = "region", [PM_FROM_MALLOC] = "malloc"};
    for (pm_source_kind kind = PM_FROM_MMAP; kind <= PM_FROM_MALLOC; kind++) {
        if (strcmp(value, words[kind]) == 0) {
            *source = kind;
            return true;
        }
    }
    return oc_backend_fail(error, "%s takes mmap, region or malloc, not '%s'", name, value);
}

static bool check_kernel(const char *name, pm_advice advice, oc_backend_error *error) {
    const char *obstacle = oc_pm_linux_obstacle(advice);
    return obstacle == NULL || oc_backend_fail(error, "%s cannot take effect: %s", name, obstacle);
}

/* A heap's last huge page is half unused on average. `auto` spares each worker of a server that
 * cost until it is a few percent of what the worker has added. */
static bool parse_huge_pages(const char *name, const char *value, pm_policy *policy,
                             oc_backend_error *error) {
    enum { AUTO_AFTER_FORK = 48 << 20 };
    uint64_t *after = &policy->huge_pages_after;
    bool on;
    policy->huge_pages_after_fork = 0;
    if (strcmp(value, "auto") == 0) {
        on = oc_pm_linux_obstacle(PM_USE_HUGE_PAGES) == NULL;
        *after = on ? 0 : PM_UNLIMITED;
        policy->huge_pages_after_fork = on ? AUTO_AFTER_FORK : 0;
    } else if (oc_backend_parse_switch(name, value, &on, error)) {
        *after = on ? 0 : PM_UNLIMITED;
    } else if (!parse_limit(name, value, "off", after, error)) {
        return oc_backend_fail(error, "%s takes on, off, auto or a size such as 64M, not '%s'",
                               name, value);
    }
    return *after == PM_UNLIMITED || check_kernel(name, PM_USE_HUGE_PAGES, error);
}

static bool parse_prefault(const char *name, const char *value, uint64_t *percent,
                           oc_backend_error *error) {
    bool on;
    if (oc_backend_parse_switch(name, value, &on, error)) {
        *percent = on ? PM_UNLIMITED : 0;
        return true;
    }
    size_t digits = strspn(value, "0123456789");
    *percent = strtoull(value, NULL, 10);
    return (digits > 0 && strcmp(value + digits, "%") == 0 && *percent <= 100) ||
           oc_backend_fail(error, "%s takes on, off or a share from 0%% to 100%%, not '%s'", name,
                           value);
}

static bool parse(pm_policy *policy, const char *name, const char *value, oc_backend_error *error) {
    switch (oc_backend_find_setting(oc_pm_policy_settings, name, error)) {
    case ARENA_SIZE:
        return parse_arena_size(name, value, &policy->arena_size, error);
    case ARENA_SOURCE:
        return parse_source(name, value, &policy->arena_source, error);
    case PREFAULT:
        return parse_prefault(name, value, &policy->prefault_percent, error) &&
               (policy->prefault_percent == 0 || check_kernel(name, PM_PREFAULT, error));
    case HUGE_PAGES:
        return parse_huge_pages(name, value, policy, error);
    case KEEP_ARENAS:
        return parse_limit(name, value, "all", &policy->keep_arenas, error);
    case KEEP_MS:
        return parse_limit(name, value, "forever", &policy->keep_ms, error);
    case PURGE_POOLS_MS:
        return parse_limit(name, value, "never", &policy->purge_pools_ms, error);
    case REWIND_POOLS:
        return oc_backend_parse_switch(name, value, &policy->rewind_pools, error);
    default:
        return false;
    }
}

bool oc_pm_policy_set(pm_policy *policy, const char *name, const char *value,
                      oc_backend_error *error) {
    pm_policy changed = *policy;
    if (!parse(&changed, name, value, error))
        return false;
    if (changed.arena_source == PM_FROM_MALLOC && changed.huge_pages_after != PM_UNLIMITED)
        return oc_backend_fail(error,
                               "huge_pages needs aligned arenas, which malloc does not give");
    *policy = changed;
    return true;
}

bool oc_pm_policy_set_all(pm_policy *policy, const char *settings, oc_backend_error *error) {
    pm_policy changed = *policy;
    char text[512];
    if (strlen(settings) >= sizeof text)
        return oc_backend_fail(error, "the settings are longer than %zu bytes", sizeof text - 1);
    memcpy(text, settings, strlen(settings) + 1);
    char *rest;
    for (char *item = strtok_r(text, ":", &rest); item != NULL; item = strtok_r(NULL, ":", &rest)) {
        char *equals = strchr(item, '=');
        if (equals == NULL)
            return oc_backend_fail(error, "expected name=value, not '%s'", item);
        *equals = '\0';
        if (!oc_pm_policy_set(&changed, item, equals + 1, error))
            return false;
    }
    *policy = changed;
    return true;
}
