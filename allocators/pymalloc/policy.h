/* How a heap gets its arenas and when it gives memory back. The defaults are CPython 3.14's. */
#pragma once

#include "backend.h"

#include <stdint.h>

#define PM_UNLIMITED UINT64_MAX

/* The preset pymalloc-tuned; docs/arenas.md says how it was chosen. */
#define PM_TUNED_SETTINGS "huge_pages=auto"

enum {
    PM_CPYTHON_ARENA_SIZE = 1 << 20,
    /* A multiple of every page size. */
    PM_ARENA_SIZE_STEP = 64 << 10,
    PM_LARGEST_ARENA_SIZE = 16 << 20,
};

typedef enum {
    /* A mapping for each arena. */
    PM_FROM_MMAP,
    /* Cut side by side from large mappings that are aligned for huge pages. */
    PM_FROM_REGION,
    PM_FROM_MALLOC,
} pm_source_kind;

typedef struct pm_policy {
    size_t arena_size;
    pm_source_kind arena_source;
    /* How far pages are faulted in ahead of use, as a share of the heap; at most an arena. */
    uint64_t prefault_percent;
    /* Arenas are on huge pages once this many bytes of them are held. */
    uint64_t huge_pages_after;
    /* Unless 0: the child of a fork first grows by this much on small pages. */
    uint64_t huge_pages_after_fork;
    /* How many empty arenas are kept besides the one that CPython keeps, and for how long. */
    uint64_t keep_arenas, keep_ms;
    /* How long an empty pool stays resident. */
    uint64_t purge_pools_ms;
    /* An emptied pool hands out its blocks in address order again, not in the order they died. */
    bool rewind_pools;
} pm_policy;

extern const pm_policy oc_pm_cpython_policy;
extern const oc_backend_setting oc_pm_policy_settings[];

/* Changes nothing when the name or the value is wrong, or the kernel cannot do what is asked. */
bool oc_pm_policy_set(pm_policy *policy, const char *name, const char *value,
                      oc_backend_error *error);

/* Applies "name=value:name=value", all or nothing. */
bool oc_pm_policy_set_all(pm_policy *policy, const char *settings, oc_backend_error *error);
