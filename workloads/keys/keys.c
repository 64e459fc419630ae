/* The keys of a file: made, hashed, deduplicated and sorted. An operation is one key.
 * A NaN hashes by address, so no checksum may depend on the hash of a key that holds one. */
#include "hash_tally.h"
#include "keys_state.h"

#define CHECKED_KEY_STRIDE 64
#define KEYS_PER_PROGRESS_MARK 16384
/* Adding n keys of one hash takes n * n / 2 comparisons. */
#define MOST_KEYS_OF_ONE_HASH 256

/* Builds one key at a time, only to refuse a bad one, so that the first pass finds a fresh heap. */
static bool create_setup(wl_context *context) {
    keys_state *state = context->state;
    if (!keys_prepare(context, true))
        return false;
    for (size_t i = 0; i < state->file.count; i++) {
        if (!keys_build_one(context, i))
            return false;
        wl_clear_all(context->env, &state->keys[i], 1);
    }
    return true;
}

static bool create_run(wl_context *context, uint64_t *checksum) {
    keys_state *state = context->state;
    for (size_t i = 0, in_file = 0; i < state->count; i++) {
        state->keys[i] = key_build(&state->builder, &state->file, in_file);
        if (state->keys[i] == NULL)
            return wl_call_failed(context);
        if (++in_file == state->file.count)
            in_file = 0;
        if ((i + 1) % KEYS_PER_PROGRESS_MARK == 0)
            wl_mark(context, WL_PROGRESS);
    }
    wl_mark(context, WL_PEAK);
    uint64_t sum = 0;
    for (size_t i = 0; i < state->count; i += CHECKED_KEY_STRIDE)
        if (!keys_hold_nan(state, i))
            sum = wl_mix(sum, (uint64_t)wl_hash(context->env, state->keys[i]));
    wl_clear_all(context->env, state->keys, state->count);
    *checksum = sum;
    return true;
}

typedef struct {
    wl_object *object;
    key_step_kind kind;
} cached_hash;

/* Leaves out (), and strs and bytes of one unit or none, which the whole interpreter may share. */
static bool note_cached_hash(void *observer, const key_step *step, wl_object *object) {
    keys_state *state = observer;
    bool is_text = step->kind >= KEY_BYTES && step->kind <= KEY_STR4;
    if (is_text ? step->count <= 1 : key_step_takes(step) == 0)
        return true;
    cached_hash entry = {object, step->kind};
    if (!mapped_buffer_append(&state->cached, &entry, sizeof entry))
        return false;
    /* A frozenset drops a repeated member, which must not leave this entry dangling. */
    wl_newref(object);
    return true;
}

static bool hash_setup(wl_context *context) {
    keys_state *state = context->state;
    state->builder.observe = note_cached_hash;
    state->builder.observer = state;
    return keys_prepare(context, true) && keys_build_all(context);
}

static void forget_hashes(const keys_state *state) {
    const cached_hash *entries = (const void *)state->cached.data;
    for (size_t i = 0; i < state->cached.size / sizeof *entries; i++) {
        if (entries[i].kind == KEY_TUPLE)
            wl_tuple_forget_hash(entries[i].object);
        else if (entries[i].kind == KEY_BYTES)
            wl_bytes_forget_hash(entries[i].object);
        else if (entries[i].kind >= KEY_STR1)
            wl_str_forget_hash(entries[i].object);
        else
            wl_frozenset_forget_hash(entries[i].object);
    }
}

static bool hash_run(wl_context *context, uint64_t *checksum) {
    const keys_state *state = context->state;
    wl_pause(context);
    forget_hashes(state);
    wl_resume(context);
    wl_env *env = context->env;
    wl_object *const *keys = state->keys;
    const bool any_nan = state->holds_nan;
    uint64_t sum = 0;
    for (size_t i = 0, count = state->count; i < count; i++) {
        int64_t hash = wl_hash(env, keys[i]);
        if (hash == -1)
            return wl_call_failed(context);
        if (!any_nan || !keys_hold_nan(state, i))
            sum = wl_mix(sum, (uint64_t)hash);
    }
    *checksum = sum;
    return true;
}

static void hash_teardown(wl_context *context) {
    const keys_state *state = context->state;
    if (state != NULL) {
        const cached_hash *entries = (const void *)state->cached.data;
        for (size_t i = 0; i < state->cached.size / sizeof *entries; i++)
            wl_decref(context->env, entries[i].object);
    }
    keys_teardown(context);
}

/* Moves the keys that a set can take in bounded time to the front, in their order. */
static bool keep_affordable_keys(wl_context *context, wl_object *trial, hash_tally *distinct) {
    keys_state *state = context->state;
    for (size_t i = 0; i < state->count; i++) {
        wl_object *key = state->keys[i];
        size_t *of_this_hash = hash_tally_count(distinct, wl_hash(context->env, key));
        if (*of_this_hash == MOST_KEYS_OF_ONE_HASH)
            continue;
        size_t before = wl_set_length(trial);
        if (!wl_set_add(context->env, trial, key))
            return false;
        *of_this_hash += wl_set_length(trial) - before;
        state->keys[i] = state->keys[state->kept];
        state->keys[state->kept++] = key;
    }
    return true;
}

static bool dedup_setup(wl_context *context) {
    keys_state *state = context->state;
    if (!keys_prepare(context, false) || !keys_build_all(context))
        return false;
    hash_tally distinct;
    wl_object *trial = wl_set_new(context->env);
    bool fine = hash_tally_open(&distinct, state->count) && trial != NULL &&
                keep_affordable_keys(context, trial, &distinct);
    /* With a NaN in the set, its order changes from process to process. */
    fine = fine && (state->holds_nan || wl_mix_items(context->env, trial, &state->order_checksum));
    hash_tally_close(&distinct);
    wl_xdecref(context->env, trial);
    context->operations = state->kept;
    if (fine && state->kept < state->count)
        wl_metric(context, "keys_left_out", (double)(state->count - state->kept));
    return fine || wl_call_failed(context);
}

static bool dedup_run(wl_context *context, uint64_t *checksum) {
    const keys_state *state = context->state;
    wl_env *env = context->env;
    wl_object *set = wl_set_new(env);
    bool fine = set != NULL;
    for (size_t i = 0; fine && i < state->kept; i++)
        fine = wl_set_add(env, set, state->keys[i]);
    wl_mark(context, WL_PEAK);
    if (fine)
        *checksum = wl_mix(state->order_checksum, wl_set_length(set));
    wl_xdecref(env, set);
    return fine || wl_call_failed(context);
}

const wl_workload wl_group_keys[] = {
    {.name = "keys/create",
     .summary = "Builds every key of the file, then frees them all",
     .flags = WL_READS_KEYS,
     .load = keys_load,
     .setup = create_setup,
     .run = create_run,
     .teardown = keys_teardown},
    {.name = "keys/hash",
     .summary = "Hashes every key with no hash cached",
     .flags = WL_READS_KEYS,
     .load = keys_load,
     .setup = hash_setup,
     .run = hash_run,
     .teardown = hash_teardown},
    {.name = "keys/dedup",
     .summary = "Adds the keys to a new set, up to 256 distinct keys of any one hash",
     .flags = WL_READS_KEYS,
     .load = keys_load,
     .setup = dedup_setup,
     .run = dedup_run,
     .teardown = keys_teardown},
    {.name = "keys/sort",
     .summary = "Sorts the keys, in a list for each kind that Python can order",
     .flags = WL_READS_KEYS,
     .load = keys_load,
     .setup = keys_sort_setup,
     .run = keys_sort_run,
     .teardown = keys_teardown},
    {0},
};
