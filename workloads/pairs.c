/* Functions that return two values, each call making a tuple as CPython does. */
#include "pairs.h"

#include "objects.h"

static bool run_divmod(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    wl_object *divisor = wl_int_new(env, (int64_t)wl_opaque(WL_DIVISOR));
    int64_t sum = 0;
    for (int64_t i = 0, steps = (int64_t)context->operations; i < steps; i++) {
        wl_object *dividend = wl_int_new(env, i);
        wl_object *pair = dividend != NULL ? wl_int_divmod(env, dividend, divisor) : NULL;
        wl_xdecref(env, dividend);
        if (pair == NULL)
            return wl_call_failed(context);
        wl_escape(pair);
        sum += wl_int_value(wl_tuple_item(pair, 0)) - wl_int_value(wl_tuple_item(pair, 1));
        wl_decref(env, pair);
    }
    wl_decref(env, divisor);
    *checksum = (uint64_t)sum;
    return true;
}

static inline wl_object *box(wl_env *env, double x, double y) {
    wl_object *first = wl_float_new(env, x), *second = wl_float_new(env, y);
    wl_object *pair = first != NULL && second != NULL ? wl_tuple_pack2(env, first, second) : NULL;
    wl_xdecref(env, first);
    wl_xdecref(env, second);
    return pair;
}

static inline double item_of(wl_object *pair, size_t index) {
    return wl_float_value(wl_tuple_item(pair, index));
}

__attribute__((noinline)) static wl_object *step(wl_env *env, wl_object *pair, int64_t i) {
    return box(env, (item_of(pair, 0) + (double)i) / 2, (item_of(pair, 1) + 1) / 2);
}

static bool run_walk(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    wl_object *pair = box(env, 0, 0);
    for (int64_t i = 0, steps = (int64_t)context->operations; pair != NULL && i < steps; i++) {
        wl_object *next = step(env, pair, i);
        wl_decref(env, pair);
        pair = next;
    }
    if (pair == NULL)
        return wl_call_failed(context);
    *checksum = wl_bits_of(item_of(pair, 0) + item_of(pair, 1));
    wl_decref(env, pair);
    return true;
}

const wl_workload wl_group_pairs[] = {
    {"pairs/divmod", "Sums q - r of divmod(i, 7) for i below a million", WL_PAIRS_FLAGS,
     WL_DIVMOD_STEPS, .setup = wl_pairs_set_up, .run = run_divmod},
    {"pairs/walk", "8 million steps of x, y = (x + i) / 2, (y + 1) / 2", WL_PAIRS_FLAGS,
     WL_WALK_STEPS, .setup = wl_pairs_set_up, .run = run_walk},
    {0},
};
