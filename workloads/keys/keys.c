/* The keys of a file: made, hashed, deduplicated and sorted. An operation is one key.
 * A NaN hashes by address, so no checksum may depend on the hash of a key that holds one. */
#include "hash_tally.h"
#include "key_builder.h"

#define CHECKED_KEY_STRIDE 64
#define KEYS_PER_PROGRESS_MARK 16384
/* Adding n keys of one hash takes n * n / 2 comparisons. */
#define MOST_KEYS_OF_ONE_HASH 256

typedef struct {
    keys_file file;
    key_builder builder;
    /* `count` keys: the file's, or several copies of a very small file's. */
    wl_object **keys;
    size_t count;
    /* Whether any key holds one. */
    bool holds_nan;
    /* Sums the hashes of the set or the sorted lists, in order. Set-up takes it, untimed. */
    uint64_t order_checksum;

    /* keys/hash: the objects whose hashes are cached, as cached_hash. */
    mapped_buffer cached;
    /* keys/dedup: how many keys, from the first, it adds. */
    size_t kept;
    /* keys/sort: a list per shape, and the items of all of them in each order, borrowed. */
    wl_object **lists;
    size_t list_count;
    wl_object **unsorted, **sorted;
} keys_state;

static inline bool keys_hold_nan(const keys_state *state, size_t index) {
    return keys_file_entry(&state->file, index % state->file.count)->holds_nan;
}

/* The key to take at step `i`. A predictor would learn a small file that came in the same order
 * in every pass, so neighbours trade places. That keeps the file's locality and its long runs. */
static inline size_t key_at_step(size_t i, size_t count, wl_random *random, wl_lap *lap) {
    enum { NEIGHBOURS = 64 };
    if (i % NEIGHBOURS == 0)
        *lap = count - i >= NEIGHBOURS ? wl_lap_shuffled(random, NEIGHBOURS) : wl_lap_ascending(0);
    return i - i % NEIGHBOURS + wl_lap_next(lap);
}

/* About two thousand small keys: enough to make the cost of starting a pass negligible. */
#define LEAST_CODE_BYTES_PER_PASS ((size_t)32 << 10)

static bool keys_load(wl_context *context) {
    if (context->input == NULL)
        return wl_reject_input(context, "%s needs a keys file", context->workload->name);
    /* The file stays until the next load. It is part of the RSS baseline, so releasing it before
     * the last reading would count as memory that the allocator gave back. */
    static keys_state state;
    keys_file_release(&state.file);
    state = (keys_state){0};
    context->state = &state;
    if (keys_file_read(&state.file, context->input))
        return true;
    return state.file.out_of_memory ? wl_fail(context, "%s", state.file.message)
                                    : wl_reject_input(context, "%s", state.file.message);
}

/* Sets up `keys`, all NULL. With `repeat`, a small file is copied enough to fill a pass. */
static bool keys_prepare(wl_context *context, bool repeat) {
    keys_state *state = context->state;
    size_t copies = repeat ? 1 + LEAST_CODE_BYTES_PER_PASS / state->file.code.size : 1;
    size_t count = copies * state->file.count;
    state->builder.env = context->env;
    state->builder.stack = wl_scratch_new(context, state->file.stack_values, sizeof(wl_object *));
    state->keys = wl_scratch_new(context, count, sizeof(wl_object *));
    if (state->builder.stack == NULL || state->keys == NULL)
        return false;
    for (size_t i = 0; i < state->file.count; i++)
        state->holds_nan |= keys_hold_nan(state, i);
    context->operations = state->count = count;
    return true;
}

/* Enforces the builder's limit. */
static bool keys_build_one(wl_context *context, size_t index) {
    keys_state *state = context->state;
    size_t in_file = index % state->file.count;
    state->builder.guarded = true;
    state->keys[index] = key_build(&state->builder, &state->file, in_file);
    state->builder.guarded = false;
    if (state->builder.crowded)
        return wl_reject_input(context, KEYS_CROWDED_FORMAT, context->input,
                               keys_file_entry(&state->file, in_file)->line,
                               KEYS_MAX_COLLIDING_MEMBERS);
    return state->keys[index] != NULL || wl_call_failed(context);
}

static bool keys_build_all(wl_context *context) {
    const keys_state *state = context->state;
    for (size_t i = 0; i < state->count; i++)
        if (!keys_build_one(context, i))
            return false;
    return true;
}

static void keys_teardown(wl_context *context) {
    keys_state *state = context->state;
    if (state == NULL)
        return;
    wl_clear_all(context->env, state->lists, state->list_count);
    wl_clear_all(context->env, state->keys, state->count);
    wl_scratch_free(context, state->sorted);
    wl_scratch_free(context, state->unsorted);
    wl_scratch_free(context, state->lists);
    wl_scratch_free(context, state->keys);
    wl_scratch_free(context, state->builder.stack);
    mapped_buffer_release(&state->cached);
    context->state = NULL;
}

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
    wl_random random = wl_pass_random(context);
    wl_lap lap = {0};
    for (size_t i = 0; i < state->count; i++) {
        size_t at = key_at_step(i, state->count, &random, &lap);
        size_t in_file = state->count == state->file.count ? at : at % state->file.count;
        state->keys[at] = key_build(&state->builder, &state->file, in_file);
        if (state->keys[at] == NULL)
            return wl_call_failed(context);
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
    wl_random random = wl_pass_random(context);
    wl_lap lap = {0};
    uint64_t sum = 0;
    for (size_t i = 0, count = state->count; i < count; i++) {
        size_t at = key_at_step(i, count, &random, &lap);
        int64_t hash = wl_hash(env, keys[at]);
        if (hash == -1)
            return wl_call_failed(context);
        if (!any_nan || !keys_hold_nan(state, at))
            sum += (uint64_t)hash;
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
    wl_random random = wl_pass_random(context);
    wl_lap lap = {0};
    for (size_t i = 0; fine && i < state->kept; i++)
        fine = wl_set_add(env, set, state->keys[key_at_step(i, state->kept, &random, &lap)]);
    wl_mark(context, WL_PEAK);
    if (fine)
        *checksum = wl_mix(state->order_checksum, wl_set_length(set));
    wl_xdecref(env, set);
    return fine || wl_call_failed(context);
}

/* None, and a key that holds a frozenset or a NaN, are unordered: sorting them raises an error, or
 * gives an order that depends on the algorithm. */
enum { SHAPE_UNORDERED, SHAPE_NONE, SHAPE_NUMBER, SHAPE_STR, SHAPE_BYTES, SHAPE_TUPLE };

static uint64_t tuple_shape(const uint64_t *items, size_t length) {
    while (length > 1 && items[length - 1] == items[length - 2])
        length--;
    uint64_t shape = SHAPE_TUPLE;
    for (size_t i = 0; i < length; i++)
        shape = scramble(scramble(shape) + items[i]);
    return shape;
}

/* Keys of one shape can be sorted together; 1 and 'a' cannot, nor can (1, 'a') and (1, 2). All
 * numbers have one shape. A tuple's is that of its items, less repeats at the end, so (1,) and
 * (1, 2.5, 3) share theirs. `stack` needs room for the file's stack_values. */
static uint64_t key_shape(const keys_file *file, size_t index, uint64_t *stack) {
    if (keys_file_entry(file, index)->holds_nan)
        return SHAPE_UNORDERED;
    const unsigned char *code = keys_file_code(file, index);
    for (uint64_t *top = stack;; top++) {
        key_step step;
        code = key_next_step(code, &step);
        switch (step.kind) {
        case KEY_END:
            /* Within a tuple None does no harm: it only ever meets None, and equals it. */
            return stack[0] == SHAPE_NONE ? SHAPE_UNORDERED : stack[0];
        case KEY_FROZENSET_OF_SET:
        case KEY_FROZENSET_OF_ITEMS:
            return SHAPE_UNORDERED;
        case KEY_TUPLE:
            top -= step.count;
            *top = tuple_shape(top, step.count);
            break;
        case KEY_NONE:
            *top = SHAPE_NONE;
            break;
        case KEY_BYTES:
            *top = SHAPE_BYTES;
            break;
        case KEY_STR1:
        case KEY_STR2:
        case KEY_STR4:
            *top = SHAPE_STR;
            break;
        default:
            *top = SHAPE_NUMBER;
        }
    }
}

/* Keys with no order are sorted as sorted(keys, key=hash) would: ints take their place. */
static bool replace_by_hash(wl_context *context, size_t index) {
    keys_state *state = context->state;
    int64_t hash = keys_hold_nan(state, index) ? (int64_t)(scramble(index) >> 1)
                                               : wl_hash(context->env, state->keys[index]);
    wl_object *number = hash == -1 ? NULL : wl_int_new(context->env, hash);
    if (number == NULL)
        return false;
    wl_decref(context->env, state->keys[index]);
    state->keys[index] = number;
    return true;
}

/* `shapes` maps each shape to the number of its list, from 1. */
static bool add_to_list(wl_context *context, size_t index, hash_tally *shapes, uint64_t *stack) {
    keys_state *state = context->state;
    uint64_t shape = key_shape(&state->file, index, stack);
    if (shape == SHAPE_UNORDERED && !replace_by_hash(context, index))
        return false;
    size_t *number = hash_tally_count(shapes, (int64_t)shape);
    if (*number == 0) {
        state->lists[state->list_count] = wl_list_new(context->env);
        *number = ++state->list_count;
    }
    wl_object *list = state->lists[*number - 1];
    return list != NULL && wl_list_append(context->env, list, state->keys[index]);
}

static bool make_lists(wl_context *context) {
    keys_state *state = context->state;
    hash_tally shapes;
    uint64_t *stack = wl_scratch_new(context, state->file.stack_values, sizeof *stack);
    bool fine = hash_tally_open(&shapes, state->count) && stack != NULL;
    for (size_t i = 0; fine && i < state->count; i++)
        fine = add_to_list(context, i, &shapes, stack);
    hash_tally_close(&shapes);
    wl_scratch_free(context, stack);
    return fine;
}

static bool record_both_orders(wl_context *context) {
    keys_state *state = context->state;
    size_t start = 0;
    for (size_t i = 0; i < state->list_count; i++) {
        wl_object *list = state->lists[i];
        size_t bytes = wl_list_length(list) * sizeof(wl_object *);
        memcpy(state->unsorted + start, wl_list_items(list), bytes);
        if (!wl_list_sort(context->env, list) ||
            !wl_mix_items(context->env, list, &state->order_checksum))
            return false;
        memcpy(state->sorted + start, wl_list_items(list), bytes);
        start += wl_list_length(list);
    }
    return true;
}

static bool sort_setup(wl_context *context) {
    keys_state *state = context->state;
    if (!keys_prepare(context, false) || !keys_build_all(context))
        return false;
    state->lists = wl_scratch_new(context, state->count, sizeof(wl_object *));
    state->unsorted = wl_scratch_new(context, state->count, sizeof(wl_object *));
    state->sorted = wl_scratch_new(context, state->count, sizeof(wl_object *));
    if (state->lists == NULL || state->unsorted == NULL || state->sorted == NULL)
        return false;
    return (make_lists(context) && record_both_orders(context)) || wl_call_failed(context);
}

/* Comparing addresses with the order that set-up summed costs far less than hashing each item. */
static bool sort_run(wl_context *context, uint64_t *checksum) {
    const keys_state *state = context->state;
    size_t start = 0;
    for (size_t i = 0; i < state->list_count; i++) {
        wl_object *list = state->lists[i];
        size_t bytes = wl_list_length(list) * sizeof(wl_object *);
        memcpy(wl_list_items(list), state->unsorted + start, bytes);
        if (!wl_list_sort(context->env, list))
            return wl_call_failed(context);
        if (memcmp(wl_list_items(list), state->sorted + start, bytes) != 0)
            return wl_fail(context, "sorting the same keys again gave another order");
        start += wl_list_length(list);
    }
    *checksum = state->order_checksum;
    return true;
}

const wl_workload wl_group_keys[] = {
    {.name = "keys/create",
     .summary = "Builds every key of the file, then frees them all",
     .flags = WL_READS_KEYS,
     .load = keys_load,
     .revision = 2,
     .setup = create_setup,
     .run = create_run,
     .teardown = keys_teardown},
    {.name = "keys/hash",
     .summary = "Hashes every key with no hash cached",
     .flags = WL_READS_KEYS,
     .load = keys_load,
     .revision = 2,
     .setup = hash_setup,
     .run = hash_run,
     .teardown = hash_teardown},
    {.name = "keys/dedup",
     .summary = "Adds the keys to a new set, up to 256 distinct keys of any one hash",
     .flags = WL_READS_KEYS,
     .load = keys_load,
     .revision = 2,
     .setup = dedup_setup,
     .run = dedup_run,
     .teardown = keys_teardown},
    {.name = "keys/sort",
     .summary = "Sorts the keys, in a list for each kind that Python can order",
     .flags = WL_READS_KEYS,
     .load = keys_load,
     .setup = sort_setup,
     .run = sort_run,
     .teardown = keys_teardown},
    {0},
};
