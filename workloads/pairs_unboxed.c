/* The pairs workloads with unboxed tuples, which CPython lacks, and a control with no tuple. */
#include "objects.h"
#include "pairs.h"

static bool run_divmod(wl_context *context, uint64_t *checksum) {
    int64_t divisor = (int64_t)wl_opaque(WL_DIVISOR), sum = 0;
    for (int64_t i = 0, steps = (int64_t)context->operations; i < steps; i++) {
        oc_int_pair pair;
        if (oc_int_pair_divmod(i, divisor, &pair) != OC_OK)
            return wl_call_failed(context);
        sum += pair.first - pair.second;
    }
    *checksum = (uint64_t)sum;
    return true;
}

/* Python's rounding, written out as a compiler of Python to machine code would have it. */
static bool run_plain_divmod(wl_context *context, uint64_t *checksum) {
    int64_t divisor = (int64_t)wl_opaque(WL_DIVISOR), sum = 0;
    for (int64_t i = 0, steps = (int64_t)context->operations; i < steps; i++) {
        int64_t quotient = i / divisor, remainder = i % divisor;
        if (remainder != 0 && (remainder < 0) != (divisor < 0)) {
            quotient--;
            remainder += divisor;
        }
        sum += quotient - remainder;
    }
    *checksum = (uint64_t)sum;
    return true;
}

static oc_float_pair step(oc_float_pair pair, int64_t i) {
    return (oc_float_pair){(pair.first + (double)i) / 2, (pair.second + 1) / 2};
}

__attribute__((noinline)) static oc_float_pair step_by_call(oc_float_pair pair, int64_t i) {
    return step(pair, i);
}

__attribute__((always_inline)) static inline bool
walk(wl_context *context, uint64_t *checksum, oc_float_pair (*next)(oc_float_pair, int64_t)) {
    oc_float_pair pair = {0, 0};
    for (int64_t i = 0, steps = (int64_t)context->operations; i < steps; i++)
        pair = next(pair, i);
    *checksum = wl_bits_of(pair.first + pair.second);
    return true;
}

static bool run_walk(wl_context *context, uint64_t *checksum) {
    return walk(context, checksum, step);
}

static bool run_walk_by_call(wl_context *context, uint64_t *checksum) {
    return walk(context, checksum, step_by_call);
}

static bool run_plain_walk(wl_context *context, uint64_t *checksum) {
    double x = 0, y = 0;
    for (int64_t i = 0, steps = (int64_t)context->operations; i < steps; i++) {
        x = (x + (double)i) / 2;
        y = (y + 1) / 2;
    }
    *checksum = wl_bits_of(x + y);
    return true;
}

const wl_workload wl_group_pairs_unboxed[] = {
    {"pairs/divmod/unboxed", "pairs/divmod with the pair passed by value", WL_PAIRS_FLAGS,
     WL_DIVMOD_STEPS, .setup = wl_pairs_set_up, .run = run_divmod, .unboxes = "pairs/divmod"},
    {"pairs/divmod/plain", "pairs/divmod on two plain integers, as a control", WL_PAIRS_FLAGS,
     WL_DIVMOD_STEPS, .setup = wl_pairs_set_up, .run = run_plain_divmod},
    {"pairs/walk/unboxed", "pairs/walk with the pair passed by value", WL_PAIRS_FLAGS,
     WL_WALK_STEPS, .setup = wl_pairs_set_up, .run = run_walk, .unboxes = "pairs/walk"},
    {"pairs/walk/call", "pairs/walk/unboxed through a call that cannot be inlined", WL_PAIRS_FLAGS,
     WL_WALK_STEPS, .setup = wl_pairs_set_up, .run = run_walk_by_call},
    {"pairs/walk/plain", "pairs/walk on two plain doubles, as a control", WL_PAIRS_FLAGS,
     WL_WALK_STEPS, .setup = wl_pairs_set_up, .run = run_plain_walk},
    {0},
};
