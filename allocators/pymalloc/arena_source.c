/* Kept arenas are listed by age through their own first bytes. The newest is reused, as the most
 * likely to be in cache, so that a surplus ages at the other end. */
#include "arena_source.h"

#include "support/pages.h"

#include <stdlib.h>

enum { REGION_SIZE = 32 << 20 };

struct pm_kept_arena {
    pm_kept_arena *newer, *older;
    uint64_t since_ms;
};

pm_arena_source oc_pm_source_new(const pm_policy *policy, const pm_os *os) {
    return (pm_arena_source){.policy = *policy, .os = os};
}

static void unmap_range(const pm_arena_source *source, char *start, const char *end) {
    if (start != end)
        source->os->unmap(source->os->ctx, start, (size_t)(end - start));
}

static void drop_region(pm_arena_source *source) {
    unmap_range(source, source->region, source->region_end);
    source->region = source->region_end = source->huge_end = NULL;
}

static bool start_region(pm_arena_source *source, bool huge) {
    char *mapped = source->os->map(source->os->ctx, REGION_SIZE + PM_HUGE_PAGE_SIZE);
    if (mapped == NULL)
        return false;
    drop_region(source);
    source->region = mapped + -(uintptr_t)mapped % PM_HUGE_PAGE_SIZE;
    source->region_end = source->region + REGION_SIZE;
    source->huge_end = huge ? source->region : NULL;
    unmap_range(source, mapped, source->region);
    unmap_range(source, source->region_end, mapped + REGION_SIZE + PM_HUGE_PAGE_SIZE);
    return true;
}

static void *cut_from_region(pm_arena_source *source, bool huge) {
    size_t size = source->policy.arena_size;
    bool fits = source->region != NULL && (size_t)(source->region_end - source->region) >= size;
    if ((!fits || (source->huge_end != NULL) != huge) && !start_region(source, huge))
        return NULL;
    source->region += size;
    for (; huge && source->huge_end < source->region; source->huge_end += PM_HUGE_PAGE_SIZE)
        source->os->advise(source->os->ctx, source->huge_end, PM_HUGE_PAGE_SIZE, PM_USE_HUGE_PAGES);
    return source->region - size;
}

static size_t prefault_step(const pm_arena_source *source) {
    uint64_t percent = source->policy.prefault_percent;
    return percent == PM_UNLIMITED ? SIZE_MAX : source->held_bytes / 100 * percent;
}

static void *obtain(pm_arena_source *source) {
    const pm_policy *policy = &source->policy;
    bool huge = source->held_bytes >= policy->huge_pages_after;
    void *arena;
    if (policy->arena_source == PM_FROM_MALLOC)
        arena = malloc(policy->arena_size);
    else if (policy->arena_source == PM_FROM_REGION || huge)
        arena = cut_from_region(source, huge);
    else
        arena = source->os->map(source->os->ctx, policy->arena_size);
    if (arena == NULL)
        return NULL;
    source->prefault_step = prefault_step(source);
    bool is_one_step = source->prefault_step >= policy->arena_size;
    if (is_one_step)
        source->os->advise(source->os->ctx, arena, policy->arena_size, PM_PREFAULT);
    source->latest_is_warm = is_one_step || huge;
    source->held_bytes += policy->arena_size;
    return arena;
}

static void dispose(pm_arena_source *source, void *arena) {
    source->held_bytes -= source->policy.arena_size;
    if (source->policy.arena_source == PM_FROM_MALLOC)
        free(arena);
    else
        source->os->unmap(source->os->ctx, arena, source->policy.arena_size);
}

static void *stop_keeping(pm_arena_source *source, pm_kept_arena *kept) {
    *(kept->newer != NULL ? &kept->newer->older : &source->newest) = kept->older;
    *(kept->older != NULL ? &kept->older->newer : &source->oldest) = kept->newer;
    source->kept_count--;
    return kept;
}

void *oc_pm_source_take(pm_arena_source *source) {
    source->latest_is_warm = source->newest != NULL;
    void *arena = source->newest != NULL ? stop_keeping(source, source->newest) : obtain(source);
    oc_pm_source_expire(source);
    return arena;
}

void oc_pm_source_give_back(pm_arena_source *source, void *arena) {
    if (source->kept_count >= source->policy.keep_arenas) {
        dispose(source, arena);
    } else {
        pm_kept_arena *kept = arena;
        *kept = (pm_kept_arena){.older = source->newest,
                                .since_ms = source->os->now_ms(source->os->ctx)};
        *(source->newest != NULL ? &source->newest->newer : &source->oldest) = kept;
        source->newest = kept;
        source->kept_count++;
    }
    oc_pm_source_expire(source);
}

void oc_pm_source_forked(pm_arena_source *source) {
    pm_policy *policy = &source->policy;
    if (policy->huge_pages_after_fork == 0)
        return;
    drop_region(source);
    policy->huge_pages_after = source->held_bytes + policy->huge_pages_after_fork;
}

void oc_pm_source_expire(pm_arena_source *source) {
    if (source->oldest == NULL || source->policy.keep_ms == PM_UNLIMITED)
        return;
    uint64_t now_ms = source->os->now_ms(source->os->ctx);
    while (source->oldest != NULL && now_ms - source->oldest->since_ms >= source->policy.keep_ms)
        dispose(source, stop_keeping(source, source->oldest));
    /* The rest of a huge page is resident although no arena has had it. */
    if (source->oldest == NULL && source->huge_end != NULL)
        drop_region(source);
}

void oc_pm_source_purge(pm_arena_source *source) {
    while (source->oldest != NULL)
        dispose(source, stop_keeping(source, source->oldest));
    drop_region(source);
}

size_t oc_pm_source_idle_bytes(const pm_arena_source *source) {
    size_t bytes = 0;
    if (source->region != NULL)
        bytes =
            oc_pages_resident_bytes(source->region, (size_t)(source->region_end - source->region));
    for (const pm_kept_arena *kept = source->newest; kept != NULL; kept = kept->older)
        bytes += oc_pages_resident_bytes(kept, source->policy.arena_size);
    return bytes;
}
