/* Makes objects and drops them. With one alive at a time a freelist is at its best; the bursts
 * keep more alive than it holds. One operation is one object made and dropped. */
#include "fixture.h"

enum { LONGEST_TUPLE = 64, SOURCE_LENGTH = 16 };

/* Makes the object of step `i`, and gives something read from it in `seen`. */
typedef wl_object *creator(wl_env *env, wl_object **inputs, size_t i, size_t parameter,
                           uint64_t *seen);

/* Inlined into each workload with its creator, so the loop has no indirect call. */
__attribute__((always_inline)) static inline bool create_each(wl_context *context,
                                                              uint64_t *checksum, creator *create) {
    wl_env *env = context->env;
    wl_object **inputs = ((wl_fixture *)context->state)->left;
    size_t parameter = context->workload->parameter;
    uint64_t sum = 0;
    for (size_t i = 0; i < WL_PASS_OPERATIONS; i++) {
        uint64_t seen = 0;
        wl_object *object = create(env, inputs, i % WL_SMALL_INPUTS, parameter, &seen);
        if (object == NULL)
            return wl_call_failed(context);
        sum = wl_mix(sum, seen);
        wl_decref(env, object);
    }
    *checksum = sum;
    return true;
}

static inline wl_object *read_tuple(wl_object *tuple, uint64_t *seen) {
    wl_escape(tuple);
    if (tuple != NULL)
        *seen = (uint64_t)wl_int_value(wl_tuple_item(tuple, wl_tuple_length(tuple) - 1));
    return tuple;
}

static inline wl_object *filled_tuple(wl_env *env, wl_object **inputs, size_t i, size_t length,
                                      uint64_t *seen) {
    wl_object *tuple = wl_tuple_new(env, length);
    for (size_t k = 0; tuple != NULL && k < length; k++)
        wl_tuple_fill(tuple, k, wl_newref(inputs[i + k]));
    return read_tuple(tuple, seen);
}

static inline wl_object *packed_tuple(wl_env *env, wl_object **inputs, size_t i, size_t unused,
                                      uint64_t *seen) {
    (void)unused;
    return read_tuple(wl_tuple_pack3(env, inputs[i], inputs[i + 1], inputs[i + 2]), seen);
}

static inline wl_object *sliced_tuple(wl_env *env, wl_object **inputs, size_t i, size_t length,
                                      uint64_t *seen) {
    return read_tuple(wl_tuple_slice(env, inputs[i % 64], i % 4, i % 4 + length), seen);
}

static inline wl_object *iterated_tuple(wl_env *env, wl_object **inputs, size_t i, size_t unused,
                                        uint64_t *seen) {
    (void)unused;
    wl_object *iterator = wl_iter_new(env, inputs[i % 64]);
    if (iterator == NULL)
        return NULL;
    wl_object *tuple = wl_tuple_from_iterable(env, iterator);
    wl_decref(env, iterator);
    return read_tuple(tuple, seen);
}

static inline wl_object *new_int(wl_env *env, wl_object **inputs, size_t i, size_t base,
                                 uint64_t *seen) {
    (void)inputs;
    wl_object *integer = wl_int_new(env, (int64_t)(base + i % 256));
    wl_escape(integer);
    if (integer != NULL)
        *seen = (uint64_t)wl_int_value(integer);
    return integer;
}

/* Reading all of a large int would cost as much as making it, so one in 256 is hashed. */
static inline wl_object *large_sum(wl_env *env, wl_object **inputs, size_t i, size_t unused,
                                   uint64_t *seen) {
    (void)unused;
    wl_object *integer = wl_int_add(env, inputs[i], inputs[i + 1]);
    wl_escape(integer);
    if (integer != NULL && i % 256 == 0)
        *seen = (uint64_t)wl_hash(env, integer);
    return integer;
}

static inline wl_object *new_float(wl_env *env, wl_object **inputs, size_t i, size_t unused,
                                   uint64_t *seen) {
    (void)inputs;
    (void)unused;
    wl_object *number = wl_float_new(env, (double)(int64_t)i + 0.5);
    wl_escape(number);
    if (number != NULL)
        *seen = wl_bits_of(wl_float_value(number));
    return number;
}

static inline wl_object *small_set(wl_env *env, wl_object **inputs, size_t i, size_t length,
                                   uint64_t *seen) {
    wl_object *set = wl_set_new(env);
    for (size_t k = 0; set != NULL && k < length; k++) {
        if (!wl_set_add(env, set, inputs[i + k])) {
            wl_decref(env, set);
            return NULL;
        }
    }
    if (set != NULL)
        *seen = wl_set_length(set);
    return set;
}

static bool run_tuple(wl_context *context, uint64_t *checksum) {
    return create_each(context, checksum, filled_tuple);
}

static bool run_pack(wl_context *context, uint64_t *checksum) {
    return create_each(context, checksum, packed_tuple);
}

static bool run_slice(wl_context *context, uint64_t *checksum) {
    return create_each(context, checksum, sliced_tuple);
}

static bool run_iterator(wl_context *context, uint64_t *checksum) {
    return create_each(context, checksum, iterated_tuple);
}

static bool run_int(wl_context *context, uint64_t *checksum) {
    return create_each(context, checksum, new_int);
}

static bool run_large_int(wl_context *context, uint64_t *checksum) {
    return create_each(context, checksum, large_sum);
}

static bool run_float(wl_context *context, uint64_t *checksum) {
    return create_each(context, checksum, new_float);
}

static bool run_set(wl_context *context, uint64_t *checksum) {
    return create_each(context, checksum, small_set);
}

__attribute__((always_inline)) static inline bool burst(wl_context *context, uint64_t *checksum,
                                                        creator *create, size_t parameter) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    uint64_t sum = 0;
    for (size_t i = 0; i < fixture->right_count; i++) {
        uint64_t seen = 0;
        fixture->right[i] = create(env, fixture->left, i % WL_SMALL_INPUTS, parameter, &seen);
        if (fixture->right[i] == NULL)
            return wl_call_failed(context);
        sum = wl_mix(sum, seen);
    }
    wl_clear_all(env, fixture->right, fixture->right_count);
    *checksum = sum;
    return true;
}

static bool run_tuple_burst(wl_context *context, uint64_t *checksum) {
    return burst(context, checksum, packed_tuple, 0);
}

static bool run_int_burst(wl_context *context, uint64_t *checksum) {
    return burst(context, checksum, new_int, 1000);
}

static bool set_up_from(wl_context *context, wl_maker *make, size_t count, size_t shape) {
    return wl_fixture_new(context, WL_PASS_OPERATIONS) != NULL &&
           wl_fixture_left(context, count, make, 0, shape);
}

static bool set_up_ints(wl_context *context) {
    return set_up_from(context, wl_make_int, WL_SMALL_INPUTS + LONGEST_TUPLE, 0);
}

static bool set_up_large_ints(wl_context *context) {
    return set_up_from(context, wl_make_large_int, WL_SMALL_INPUTS + 1, 0);
}

static bool set_up_tuples(wl_context *context) {
    return set_up_from(context, wl_make_tuple, 64, SOURCE_LENGTH);
}

static bool set_up_lists(wl_context *context) {
    return set_up_from(context, wl_make_list, 64, context->workload->parameter);
}

static bool set_up_burst(wl_context *context) {
    if (!set_up_ints(context))
        return false;
    context->operations = context->workload->parameter;
    return wl_fixture_right(context, context->operations, NULL, 0, 0);
}

#define CREATE(name, summary, parameter, set_up, pass)                                             \
    { "create/" name, summary, 0, parameter, NULL, set_up, pass, .teardown = wl_fixture_free }

const wl_workload wl_group_create[] = {
    CREATE("tuple/1", "Makes, fills and drops a tuple of 1 item", 1, set_up_ints, run_tuple),
    CREATE("tuple/3", "The same with 3 items", 3, set_up_ints, run_tuple),
    CREATE("tuple/8", "The same with 8 items", 8, set_up_ints, run_tuple),
    CREATE("tuple/20", "20 items: the longest with a freelist", 20, set_up_ints, run_tuple),
    CREATE("tuple/21", "21 items: the shortest without one", 21, set_up_ints, run_tuple),
    CREATE("tuple/64", "64 items: too large for pymalloc's pools", 64, set_up_ints, run_tuple),
    CREATE("pack/3", "Packs three ints, as (a, b, c) does", 0, set_up_ints, run_pack),
    CREATE("slice/8", "Slices 8 items from a tuple", 8, set_up_tuples, run_slice),
    CREATE("from_iterator/5", "tuple(iter(x)) for 5 items", 5, set_up_lists, run_iterator),
    CREATE("from_iterator/12", "The same for 12, which go through a list", 12, set_up_lists,
           run_iterator),
    CREATE("int/cached", "An int from the cache of small ones", 0, set_up_ints, run_int),
    {"create/int/to_1024", "An int between 257 and 1024, which CPython caches from 3.15 on",
     WL_NO_HEADLINE, 512, NULL, set_up_ints, run_int, .teardown = wl_fixture_free},
    CREATE("int/1digit", "An int below 2^30, which has a freelist", 1000, set_up_ints, run_int),
    CREATE("int/2digit", "An int below 2^60, which has none", 1ul << 40, set_up_ints, run_int),
    CREATE("int/large", "The sum of two 40-digit ints", 0, set_up_large_ints, run_large_int),
    CREATE("float", "A float", 0, set_up_ints, run_float),
    CREATE("set/3", "A set of three ints, in its inline table", 3, set_up_ints, run_set),
    CREATE("burst/tuple", "8000 tuples alive at once, past the freelist's 2000", 8000, set_up_burst,
           run_tuple_burst),
    CREATE("burst/int", "1000 ints alive at once, past the freelist's 100", 1000, set_up_burst,
           run_int_burst),
    {0},
};
