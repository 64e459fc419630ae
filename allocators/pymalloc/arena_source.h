/* Supplies arenas, and keeps empty ones for reuse as the policy says. It knows nothing of pools,
 * so it also serves real CPython. Not thread-safe. */
#pragma once

#include "os.h"
#include "policy.h"

typedef struct pm_kept_arena pm_kept_arena;

typedef struct pm_arena_source {
    pm_policy policy;
    const pm_os *os;
    pm_kept_arena *newest, *oldest;
    size_t kept_count;
    /* Arenas in use or kept. */
    size_t held_bytes;
    /* Whether the arena last taken may be resident throughout. */
    bool latest_is_warm;
    /* How many bytes may be faulted in ahead of use, as of the latest new arena. */
    size_t prefault_step;
    /* The part of the current region that no arena has had yet. */
    char *region, *region_end;
    /* Where its huge pages end so far; NULL if it is to have none. */
    char *huge_end;
} pm_arena_source;

pm_arena_source oc_pm_source_new(const pm_policy *policy, const pm_os *os);

/* policy.arena_size bytes with any contents, or NULL. */
void *oc_pm_source_take(pm_arena_source *source);
void oc_pm_source_give_back(pm_arena_source *source, void *arena);

/* For the child of a fork. */
void oc_pm_source_forked(pm_arena_source *source);

/* Returns to the system the arenas that have been kept for keep_ms. */
void oc_pm_source_expire(pm_arena_source *source);

/* Returns to the system everything but the arenas in use. */
void oc_pm_source_purge(pm_arena_source *source);

/* Resident bytes that oc_pm_source_purge would return. */
size_t oc_pm_source_idle_bytes(const pm_arena_source *source);
