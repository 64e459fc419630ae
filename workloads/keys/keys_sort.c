/* keys/sort: list.sort on the keys of each shape, starting from the order of the file. */
#include "hash_tally.h"
#include "key_shape.h"
#include "keys_state.h"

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
    if (shape == KEY_SHAPE_UNORDERED && !replace_by_hash(context, index))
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

bool keys_sort_setup(wl_context *context) {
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
bool keys_sort_run(wl_context *context, uint64_t *checksum) {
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
