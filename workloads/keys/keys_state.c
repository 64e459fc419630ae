#include "keys_state.h"

/* About two thousand small keys: enough to make the cost of starting a pass negligible. */
#define LEAST_CODE_BYTES_PER_PASS ((size_t)32 << 10)

bool keys_load(wl_context *context) {
    if (context->input == NULL)
        return wl_reject_input(context, "%s needs a keys file", context->workload->name);
    keys_state *state = context->state = wl_scratch_new(context, 1, sizeof *state);
    if (state == NULL)
        return false;
    if (keys_file_read(&state->file, context->input))
        return true;
    return state->file.out_of_memory ? wl_fail(context, "%s", state->file.message)
                                     : wl_reject_input(context, "%s", state->file.message);
}

bool keys_prepare(wl_context *context, bool repeat) {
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

bool keys_build_one(wl_context *context, size_t index) {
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

bool keys_build_all(wl_context *context) {
    const keys_state *state = context->state;
    for (size_t i = 0; i < state->count; i++)
        if (!keys_build_one(context, i))
            return false;
    return true;
}

void keys_teardown(wl_context *context) {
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
    keys_file_release(&state->file);
    wl_scratch_free(context, state);
    context->state = NULL;
}
