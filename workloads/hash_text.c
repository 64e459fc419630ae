/* Hashes ASCII strs of one length, from a short name to a page of text. */
#include "fixture.h"

#include "support/random.h"

/* Long strs come in smaller numbers, so that all lengths fit the nearer caches and take a like
 * time. */
enum {
    LONGEST = 4096,
    TEXT_BYTES = 128 << 10,
    PASSES_OVER_INPUTS = WL_PASS_OPERATIONS / WL_SMALL_INPUTS
};

static wl_object *make_text(wl_context *context, size_t id, size_t length) {
    char text[LONGEST];
    wl_random random = {(uint64_t)wl_value_of(context, id)};
    for (size_t i = 0; i < length; i++)
        text[i] = (char)('a' + wl_random_next(&random) % 26);
    return wl_str_from_units(context->env, 1, text, length);
}

static bool set_up(wl_context *context) {
    size_t length = context->workload->parameter;
    size_t count = TEXT_BYTES / length < WL_SMALL_INPUTS ? TEXT_BYTES / length : WL_SMALL_INPUTS;
    return wl_fixture_new(context, PASSES_OVER_INPUTS * count) != NULL &&
           wl_fixture_left(context, count, make_text, 0, length);
}

static bool run(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    wl_object **end = fixture->left + fixture->left_count;
    uint64_t sum = 0;
    for (int turn = 0; turn < PASSES_OVER_INPUTS; turn++) {
        for (wl_object **str = fixture->left; str < end; str++) {
            wl_str_forget_hash(*str);
            wl_escape(*str);
            sum = wl_mix(sum, (uint64_t)wl_hash(env, *str));
        }
    }
    *checksum = sum;
    return true;
}

#define HASH_TEXT(length)                                                                          \
    {                                                                                              \
        .name = "hash/str_cold/" #length,                                                          \
        .summary = "Hashes a str of " #length " ASCII characters", .parameter = (length),          \
        .setup = set_up, .run = run, .teardown = wl_fixture_free                                   \
    }

const wl_workload wl_group_hash_text[] = {
    HASH_TEXT(4), HASH_TEXT(32), HASH_TEXT(256), HASH_TEXT(4096), {0},
};
