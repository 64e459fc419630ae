/* Charges the free, resident memory at the end of a replay to the blocks that keep it there. A hole
 * is shared by the live blocks on either side of it. In an arena every hole counts, since an arena
 * goes back only whole. In malloc's heap a long one does not: that is the allocator's choice. */
#include "host_core.h"
#include "passes.h"
#include "support/off_heap.h"
#include "support/pages.h"
#include "trace/replay.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    /* As long as one of CPython's arenas. */
    LONG_HOLE_BYTES = 1 << 20,
    /* So much between two of malloc's blocks is its header. */
    HEADER_BYTES = 16,
};

typedef struct survivor {
    char *start;
    size_t slot;
} survivor;

typedef struct extent {
    char *start, *end;
    /* NULL for a block of malloc's. */
    char *arena, *arena_end;
} extent;

/* Not qsort, whose scratch space would come from the holes that are being measured. The result is
 * in `blocks`, since the number of passes is even. */
static void sort_by_address(survivor *blocks, survivor *spare, size_t count) {
    for (unsigned shift = 0; shift < 8 * sizeof(uintptr_t); shift += 8) {
        size_t next[257] = {0};
        for (size_t i = 0; i < count; i++)
            next[((uintptr_t)blocks[i].start >> shift & 0xff) + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            next[digit] += next[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[next[(uintptr_t)blocks[i].start >> shift & 0xff]++] = blocks[i];
        survivor *sorted = spare;
        spare = blocks;
        blocks = sorted;
    }
}

static extent extent_of(const oc_allocator *allocator, char *block) {
    extent found = {.start = block, .end = block + oc_backend.usable_size(allocator, block)};
    size_t size;
    if (oc_backend.arena_of(allocator, block, &found.arena, &size))
        found.arena_end = found.arena + size;
    return found;
}

/* A range with an unmapped part is no hole in one heap. One that is shorter than a page shares its
 * pages with live blocks or has been written to, which spares most calls to the kernel. */
static size_t resident_bytes(const char *start, const char *end) {
    size_t size = (uintptr_t)end - (uintptr_t)start;
    if (size < oc_pages_size())
        return size;
    size_t resident = oc_pages_resident_bytes(start, size);
    return resident == SIZE_MAX ? 0 : resident;
}

/* Either block may be absent, as all zeros. Gives the bytes that are overhead and no hole. */
static size_t charge_hole(const extent *low, const extent *high, uint32_t *to_low,
                          uint32_t *to_high) {
    if (low->arena != high->arena) {
        if (low->arena != NULL)
            *to_low += resident_bytes(low->end, low->arena_end);
        if (high->arena != NULL)
            *to_high += resident_bytes(high->arena, high->start);
        return 0;
    }
    size_t length = (uintptr_t)high->start - (uintptr_t)low->end;
    if (low->arena == NULL && (low->start == NULL || high->start == NULL))
        return 0;
    if (low->arena == NULL && (length <= HEADER_BYTES || length >= LONG_HOLE_BYTES))
        return length <= HEADER_BYTES ? length : 0;
    size_t bytes = resident_bytes(low->end, high->start);
    *to_low += bytes / 2;
    *to_high += bytes - bytes / 2;
    return 0;
}

/* Gives the resident bytes of the blocks themselves. */
static size_t charge_holes(const oc_allocator *allocator, const survivor *blocks, size_t count,
                           uint32_t *pinned) {
    size_t held = 0;
    extent low = {0};
    uint32_t nobody = 0, *to_low = &nobody;
    for (size_t i = 0; i < count; i++) {
        extent high = extent_of(allocator, blocks[i].start);
        held += resident_bytes(high.start, high.end) +
                charge_hole(&low, &high, to_low, &pinned[blocks[i].slot]);
        low = high;
        to_low = &pinned[blocks[i].slot];
    }
    return held + charge_hole(&low, &(extent){0}, to_low, &nobody);
}

static bool write_table(sample *self, const uint32_t *pinned, size_t slots) {
    FILE *file = fopen(self->options->output, "wbe");
    bool written = file != NULL && fwrite(pinned, sizeof *pinned, slots, file) == slots;
    if (file != NULL && fclose(file) != 0)
        written = false;
    return written ||
           sample_fail(self, "cannot write %s: %s", self->options->output, strerror(errno));
}

static bool charge_survivors(sample *self) {
    size_t slots, count = 0;
    uint8_t *const *by_slot = replay_blocks(&self->context, &slots);
    size_t table_bytes = (slots + 1) * (2 * sizeof(survivor) + sizeof(uint32_t));
    survivor *blocks = off_heap_map(table_bytes, false);
    if (blocks == NULL)
        return sample_fail(self, "out of memory for the table of survivors");
    uint32_t *pinned = (uint32_t *)(blocks + 2 * slots);
    for (size_t slot = 0; slot < slots; slot++)
        if (by_slot[slot] != NULL)
            blocks[count++] =
                (survivor){(char *)by_slot[slot] - ((uintptr_t)by_slot[slot] & 1), slot};
    sort_by_address(blocks, blocks + slots, count);
    size_t held = charge_holes(host_backend_allocator(self->context.env), blocks, count, pinned);
    sample_set(self, (double)held, "held_bytes");
    bool written = write_table(self, pinned, slots);
    off_heap_unmap(blocks, table_bytes);
    return written;
}

/* The replay's threads are still alive here, with their caches. */
static void on_mark(wl_context *context, wl_moment moment) {
    if (moment == WL_FREED)
        *(bool *)context->runner = charge_survivors(sample_of(context));
}

bool pass_pinned(sample *self) {
    if (!(self->context.workload->flags & WL_READS_TRACE) || self->options->output == NULL ||
        oc_backend.arena_of == NULL || oc_backend.usable_size == NULL)
        return sample_fail(self, "this pass takes a trace, an output and a backend with arenas");
    if (!sample_open(self))
        return false;
    bool charged = false;
    self->context.runner = &charged;
    self->hooks.mark = on_mark;
    host_purge(self->context.env);
    bool succeeded = sample_setup(self) && sample_run(self, 1);
    sample_teardown(self);
    sample_close(self);
    self->context.runner = NULL;
    return succeeded && charged;
}
