/* Splits the growth in RSS, at a workload's peak and after it frees, by what the memory holds.
 * Requested sizes come from a ledger around the allocator, and the rest from the allocator's own
 * statistics. What neither explains is reported as the remainder. */
#include "explain_ledger.h"
#include "host_core.h"
#include "memory_usage.h"
#include "objects.h"
#include "passes.h"
#include "support/pages.h"

#include <math.h>

/* Bytes. A part that the allocator cannot tell is NAN. */
typedef struct reading {
    double rss, live, rounding, freelists, pinned, awaiting_purge, metadata, workload;
    bool awaiting_purge_is_ceiling;
} reading;

typedef struct breakdown {
    reading start;
    bool freed, unreadable;
} breakdown;

/* A workload cannot mark a peak that comes inside a call, such as just before a collection. So a
 * reading is also taken when the bytes in use fall a little from a new high. */
typedef struct peak_watch {
    /* NULL while no workload runs. */
    sample *self;
    size_t highest_bytes, reported_bytes;
} peak_watch;

enum { FALL_DIVISOR = 200, RISE_DIVISOR = 32, LEAST_RISE_BYTES = 64 << 10 };

static ledger blocks;
static peak_watch peak;

static void report(sample *self, const char *moment);

static void report_peak(void) {
    peak.reported_bytes = peak.highest_bytes = blocks.requested_bytes;
    report(peak.self, "peak");
}

/* Each reading walks the heap, so a high must clearly beat the last to earn one. */
static void look_for_peak(void) {
    size_t now = blocks.requested_bytes, highest = peak.highest_bytes, last = peak.reported_bytes;
    if (now > highest)
        peak.highest_bytes = highest = now;
    if (peak.self != NULL && now < highest - highest / FALL_DIVISOR &&
        now > last + last / RISE_DIVISOR + LEAST_RISE_BYTES)
        report_peak();
}

static void *noting_alloc(void *ctx, size_t size) {
    const oc_allocator *backend = ctx;
    void *block = backend->alloc(backend->ctx, size);
    ledger_add(&blocks, block, size);
    return block;
}

static void *noting_zalloc(void *ctx, size_t size) {
    const oc_allocator *backend = ctx;
    void *block = backend->zalloc(backend->ctx, size);
    ledger_add(&blocks, block, size);
    return block;
}

static void *noting_resize(void *ctx, void *block, size_t size) {
    const oc_allocator *backend = ctx;
    void *resized = backend->resize(backend->ctx, block, size);
    if (resized != NULL)
        ledger_remove(&blocks, block);
    ledger_add(&blocks, resized, size);
    return resized;
}

static void noting_release(void *ctx, void *block) {
    const oc_allocator *backend = ctx;
    look_for_peak();
    ledger_remove(&blocks, block);
    backend->release(backend->ctx, block);
}

static void note_malloc(void *block, size_t size) {
    if (size > 0) {
        ledger_add(&blocks, block, size);
    } else {
        look_for_peak();
        ledger_remove(&blocks, block);
    }
}

static oc_allocator note_sizes(const oc_allocator *backend) {
    return (oc_allocator){.name = backend->name,
                          .ctx = (void *)backend,
                          .alloc = noting_alloc,
                          .zalloc = noting_zalloc,
                          .resize = noting_resize,
                          .release = noting_release};
}

static double known(size_t bytes) {
    return bytes != SIZE_MAX ? (double)bytes : NAN;
}

static double untouched_bytes(const char *start, size_t size) {
    return (double)size - known(oc_pages_resident_bytes(start, size));
}

/* A large block takes up only the pages that were written to. */
static void discount_untouched_pages(const oc_allocator *allocator, reading *now) {
    for (size_t i = 0; i < ledger_large_count(&blocks); i++) {
        char *start = ledger_large_blocks(&blocks)[i].start;
        size_t size = ledger_large_blocks(&blocks)[i].size;
        now->live -= untouched_bytes(start, size);
        if (oc_backend.usable_size != NULL)
            now->rounding -=
                untouched_bytes(start + size, oc_backend.usable_size(allocator, start) - size);
    }
}

static reading take_reading(wl_context *context) {
    const oc_allocator *allocator = host_backend_allocator(context->env);
    oc_backend_usage usage;
    if (oc_backend.usage == NULL || !oc_backend.usage(allocator, &usage))
        usage = (oc_backend_usage){SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, false};
    memory_usage process = {0};
    ((breakdown *)context->runner)->unreadable |= !memory_usage_read(&process);

    reading now = {.rss = process.rss_bytes - (double)ledger_resident_bytes(&blocks),
                   .rounding = known(usage.allocated) - (double)blocks.requested_bytes,
                   .pinned = known(usage.pinned),
                   .awaiting_purge = known(usage.awaiting_purge),
                   .awaiting_purge_is_ceiling = usage.awaiting_purge_is_ceiling,
                   .metadata = known(usage.metadata),
                   .workload = (double)context->scratch_bytes};
    for (oc_freelist_id id = 0; id < OC_FREELIST_COUNT; id++)
        now.freelists += (double)oc_freelist_bytes(wl_runtime(context->env), id);
    now.live = (double)blocks.requested_bytes - now.freelists;
    discount_untouched_pages(allocator, &now);
    return now;
}

/* Returns how much of the RSS the part explains. */
static double report_part(sample *self, const char *moment, const char *part, double bytes) {
    if (isnan(bytes))
        return 0;
    sample_set(self, bytes, "breakdown.%s.%s_bytes", moment, part);
    return bytes;
}

static void report(sample *self, const char *moment) {
    const reading *start = &((breakdown *)self->context.runner)->start;
    const reading now = take_reading(&self->context);
    double left = report_part(self, moment, "rss", now.rss - start->rss);
    left -= report_part(self, moment, "live", now.live - start->live);
    left -= report_part(self, moment, "rounding", now.rounding - start->rounding);
    left -= report_part(self, moment, "freelists", now.freelists - start->freelists);
    left -= report_part(self, moment, "pinned", now.pinned - start->pinned);
    left -= report_part(self, moment, "metadata", now.metadata - start->metadata);
    left -= report_part(self, moment, "workload", now.workload - start->workload);

    double awaiting = now.awaiting_purge - start->awaiting_purge;
    if (now.awaiting_purge_is_ceiling && !isnan(now.awaiting_purge)) {
        double room = left > 0 ? left : 0;
        awaiting = now.awaiting_purge < room ? now.awaiting_purge : room;
        sample_set(self, now.awaiting_purge, "breakdown.%s.purge_ceiling_bytes", moment);
    }
    left -= report_part(self, moment, "awaiting_purge", awaiting);
    report_part(self, moment, "remainder", left);
}

static void on_mark(wl_context *context, wl_moment moment) {
    breakdown *state = context->runner;
    if (moment == WL_PROGRESS || state->freed)
        return;
    if (moment == WL_FREED) {
        state->freed = true;
        peak.self = NULL;
        report(sample_of(context), "freed");
    } else if (blocks.requested_bytes >= peak.reported_bytes) {
        report_peak();
    }
}

static bool measure(sample *self) {
    breakdown state = {0};
    if (!sample_open(self))
        return false;
    self->context.runner = &state;
    self->hooks.mark = on_mark;
    self->hooks.note_malloc = note_malloc;

    /* Reading statistics can itself allocate, the first time. */
    take_reading(&self->context);
    host_purge(self->context.env);
    memory_usage_prepare();
    state.start = take_reading(&self->context);

    peak = (peak_watch){.self = self};
    bool succeeded = sample_setup(self) && sample_run(self, 1);
    peak.self = NULL;
    sample_teardown(self);
    if (succeeded)
        on_mark(&self->context, WL_FREED);
    sample_close(self);
    self->context.runner = NULL;
    if (blocks.overflowed)
        return sample_fail(self, "out of memory for the record of block sizes");
    return succeeded && (!state.unreadable || sample_fail(self, "cannot read /proc/self/status"));
}

bool pass_breakdown(sample *self) {
    host_watch(note_sizes, NULL);
    bool succeeded = measure(self);
    host_watch(NULL, NULL);
    ledger_clear(&blocks);
    return succeeded;
}
