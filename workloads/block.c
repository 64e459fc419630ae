/* Raw blocks past pymalloc's 512 bytes, as buffers and lists make them. They are timed cold, so
 * an allocator pays for each page at its first use, and again after giving it back. */
#include "blocks.h"

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    MIXED_TURNS = 8,
    LARGE_BLOCKS = 16,
    LISTS = 64,
    LIST_BYTES = 256 * KIB,
    BUFFERS = 2,
    BUFFER_BYTES = 8 * MIB,
    APPENDED_BYTES = 4 * KIB,
};

typedef struct slots {
    size_t count;
    wl_block blocks[];
} slots;

static bool set_up_slots(wl_context *context, size_t count, size_t operations) {
    slots *self = context->state =
        wl_scratch_new(context, 1, sizeof(slots) + count * sizeof(wl_block));
    if (self != NULL)
        self->count = count;
    context->operations = operations;
    return self != NULL;
}

static void tear_down(wl_context *context) {
    wl_scratch_free(context, context->state);
}

/* Ends a pass, also one that ran out of memory. */
static bool finish(wl_context *context, bool succeeded, uint64_t sum, uint64_t *checksum) {
    slots *self = context->state;
    wl_mark(context, WL_PEAK);
    *checksum = wl_blocks_drop(context->env, self->blocks, self->count, sum);
    wl_mark(context, WL_FREED);
    return succeeded || wl_fail(context, "out of memory");
}

static bool set_up_mixed(wl_context *context) {
    size_t count = wl_scaled(context, context->workload->parameter);
    return set_up_slots(context, count, count * MIXED_TURNS);
}

/* Sizes are spread evenly over their logarithm, and each new block takes a random one's place. */
static bool run_mixed(wl_context *context, uint64_t *checksum) {
    slots *self = context->state;
    wl_random random = {context->seed};
    uint64_t sum = 0;
    bool fine = true;
    for (size_t i = 0; fine && i < context->operations; i++) {
        wl_block *slot = &self->blocks[i < self->count ? i : wl_random_below(&random, self->count)];
        size_t least = (size_t)KIB << wl_random_below(&random, 10);
        sum = wl_blocks_drop(context->env, slot, 1, sum);
        fine = wl_block_grow(context->env, slot, least + wl_random_below(&random, least), i);
        if (i % 16 == 0)
            wl_mark(context, WL_PROGRESS);
    }
    return finish(context, fine, sum, checksum);
}

static bool set_up_large(wl_context *context) {
    return set_up_slots(context, 2, LARGE_BLOCKS);
}

/* Each is made while the one before still lives, as an array is computed from another. */
static bool run_large(wl_context *context, uint64_t *checksum) {
    static const size_t mebibytes[LARGE_BLOCKS] = {12, 21, 5,  17, 9,  24, 14, 7,
                                                   19, 11, 25, 6,  16, 22, 8,  18};
    slots *self = context->state;
    uint64_t sum = 0;
    bool fine = true;
    for (size_t i = 0; fine && i < LARGE_BLOCKS; i++) {
        wl_block *slot = &self->blocks[i % 2];
        sum = wl_blocks_drop(context->env, slot, 1, sum);
        fine = wl_block_grow(context->env, slot, wl_scaled(context, mebibytes[i] * MIB), i);
        wl_mark(context, WL_PROGRESS);
    }
    return finish(context, fine, sum, checksum);
}

/* A full list of CPython's takes an eighth more and six items, in fours; a buffer what it needs. */
static size_t next_size(const wl_context *context, size_t size) {
    if (context->workload->parameter == BUFFER_BYTES)
        return size + APPENDED_BYTES;
    size_t items = size / sizeof(void *) + 1;
    return ((items + items / 8 + 6) & ~(size_t)3) * sizeof(void *);
}

static size_t steps_to_grow(const wl_context *context) {
    size_t steps = 0, limit = wl_scaled(context, context->workload->parameter);
    for (size_t size = 0; size < limit; size = next_size(context, size))
        steps++;
    return steps;
}

static bool set_up_lists(wl_context *context) {
    return set_up_slots(context, LISTS, LISTS * steps_to_grow(context));
}

static bool set_up_buffers(wl_context *context) {
    return set_up_slots(context, BUFFERS, BUFFERS * steps_to_grow(context));
}

/* They grow side by side, so each is in the others' way. */
static bool run_growth(wl_context *context, uint64_t *checksum) {
    slots *self = context->state;
    bool fine = true;
    for (size_t i = 0; fine && i < context->operations; i++) {
        wl_block *slot = &self->blocks[i % self->count];
        fine = wl_block_grow(context->env, slot, next_size(context, slot->size), i);
        if (i % 64 == 0)
            wl_mark(context, WL_PROGRESS);
    }
    return finish(context, fine, 0, checksum);
}

/* They time the allocator and no object, so they say nothing of our core against CPython's. */
#define BLOCK(name, summary, parameter, set_up, pass)                                              \
    {                                                                                              \
        "block/" name, summary, WL_OWN_PROCESS | WL_COLD | WL_NO_HEADLINE, parameter,              \
            .setup = (set_up), .run = (pass), .teardown = tear_down, .revision = 2                 \
    }

const wl_workload wl_group_block[] = {
    BLOCK("mixed", "128 blocks of 1 KiB to 1 MiB, replaced at random", 128, set_up_mixed,
          run_mixed),
    BLOCK("large", "16 buffers of 5 to 25 MiB, two alive at a time", 0, set_up_large, run_large),
    BLOCK("grow/list", "64 blocks resized to 256 KiB, as lists grow", LIST_BYTES, set_up_lists,
          run_growth),
    BLOCK("grow/buffer", "Two blocks resized to 8 MiB, by 4 KiB at a time", BUFFER_BYTES,
          set_up_buffers, run_growth),
    {0},
};
