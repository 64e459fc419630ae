/* Hashes objects. "Cold" empties the object's hash cache first, so the hash is computed. */
#include "fixture.h"

/* Where every input takes the same branches there is nothing to learn, and they go in order. */
typedef enum { IN_ORDER, SHUFFLED } order;

__attribute__((always_inline)) static inline bool
hash_each(wl_context *context, uint64_t *checksum, void (*forget)(wl_object *), order taken) {
    wl_env *env = context->env;
    wl_object **inputs = ((wl_fixture *)context->state)->left;
    wl_random random = wl_pass_random(context);
    uint64_t sum = 0;
    for (size_t done = 0; done < WL_PASS_OPERATIONS; done += WL_SMALL_INPUTS) {
        wl_lap lap = wl_lap_shuffled(&random, WL_SMALL_INPUTS);
        for (size_t i = 0; i < WL_SMALL_INPUTS; i++) {
            wl_object *object = inputs[taken == SHUFFLED ? wl_lap_next(&lap) : i];
            if (forget != NULL)
                forget(object);
            wl_escape(object);
            int64_t hash = wl_hash(env, object);
            if (hash == -1)
                return wl_call_failed(context);
            sum = taken == SHUFFLED ? sum + (uint64_t)hash : wl_mix(sum, (uint64_t)hash);
        }
    }
    *checksum = sum;
    return true;
}

static inline void forget_nested(wl_object *tuple) {
    wl_tuple_forget_hash(tuple);
    wl_tuple_forget_hash(wl_tuple_item(tuple, 0));
    wl_tuple_forget_hash(wl_tuple_item(tuple, 1));
}

static bool run_as_is(wl_context *context, uint64_t *checksum) {
    return hash_each(context, checksum, NULL, IN_ORDER);
}

static bool run_varied(wl_context *context, uint64_t *checksum) {
    return hash_each(context, checksum, NULL, SHUFFLED);
}

static bool run_cold_tuple(wl_context *context, uint64_t *checksum) {
    return hash_each(context, checksum, wl_tuple_forget_hash, IN_ORDER);
}

static bool run_varied_tuple(wl_context *context, uint64_t *checksum) {
    return hash_each(context, checksum, wl_tuple_forget_hash, SHUFFLED);
}

static bool run_cold_nested(wl_context *context, uint64_t *checksum) {
    return hash_each(context, checksum, forget_nested, IN_ORDER);
}

static bool run_cold_str(wl_context *context, uint64_t *checksum) {
    return hash_each(context, checksum, wl_str_forget_hash, SHUFFLED);
}

static bool run_cold_frozenset(wl_context *context, uint64_t *checksum) {
    return hash_each(context, checksum, wl_frozenset_forget_hash, SHUFFLED);
}

static wl_object *make_nested(wl_context *context, size_t id, size_t shape) {
    wl_object *halves[] = {wl_make_tuple(context, 2 * id, shape),
                           wl_make_tuple(context, 2 * id + 1, shape)};
    return wl_tuple_taking(context->env, halves, 2);
}

static wl_object *make_mixed(wl_context *context, size_t id, size_t shape) {
    wl_object *items[] = {wl_make_str(context, id, shape), wl_make_int(context, id, shape),
                          wl_make_float(context, id, shape)};
    return wl_tuple_taking(context->env, items, 3);
}

static wl_object *make_signed_triple(wl_context *context, size_t id, size_t shape) {
    wl_object *items[3];
    for (size_t i = 0; i < 3; i++)
        items[i] = wl_make_signed_int(context, 3 * id + i, shape);
    return wl_tuple_taking(context->env, items, 3);
}

static bool set_up_from(wl_context *context, wl_maker *make) {
    return wl_fixture_new(context, WL_PASS_OPERATIONS) != NULL &&
           wl_fixture_left(context, WL_SMALL_INPUTS, make, 0, context->workload->parameter);
}

static bool set_up_tuples(wl_context *context) {
    return set_up_from(context, wl_make_tuple);
}

static bool set_up_signed(wl_context *context) {
    return set_up_from(context, make_signed_triple);
}

static bool set_up_nested(wl_context *context) {
    return set_up_from(context, make_nested);
}

static bool set_up_mixed(wl_context *context) {
    return set_up_from(context, make_mixed);
}

static bool set_up_ints(wl_context *context) {
    return set_up_from(context, wl_make_int);
}

static bool set_up_large_ints(wl_context *context) {
    return set_up_from(context, wl_make_large_int);
}

static bool set_up_floats(wl_context *context) {
    return set_up_from(context, wl_make_float);
}

static bool set_up_strs(wl_context *context) {
    return set_up_from(context, wl_make_str);
}

static bool set_up_frozensets(wl_context *context) {
    return set_up_from(context, wl_make_frozenset);
}

#define FLAGGED(flags, number, name, summary, parameter, set_up, pass)                             \
    {                                                                                              \
        "hash/" name, summary, flags, parameter, NULL, set_up, pass, wl_fixture_free,              \
            .revision = (number)                                                                   \
    }
#define HASH(...) FLAGGED(0, 1, __VA_ARGS__)
#define VARIED(...) FLAGGED(0, 2, __VA_ARGS__)
#define CACHED(...) FLAGGED(WL_NEEDS_TUPLE_HASH_CACHE, 1, __VA_ARGS__)

const wl_workload wl_group_hash[] = {
    HASH("tuple_cold/3", "Hashes a tuple of 3 ints", 3, set_up_tuples, run_cold_tuple),
    HASH("tuple_cold/8", "Hashes a tuple of 8 ints", 8, set_up_tuples, run_cold_tuple),
    VARIED("tuple_signed/3", "Hashes a tuple of 3 ints of either sign", 0, set_up_signed,
           run_varied_tuple),
    CACHED("tuple_cached/3", "Hashes a tuple of 3 ints again", 3, set_up_tuples, run_as_is),
    VARIED("tuple_mixed", "Hashes a (str, int, float); the str's hash is cached", 0, set_up_mixed,
           run_varied_tuple),
    HASH("tuple_nested/cold", "Hashes a pair of pairs", 2, set_up_nested, run_cold_nested),
    CACHED("tuple_nested/cached", "Hashes a pair of pairs whose own hashes are cached", 2,
           set_up_nested, run_cold_tuple),
    HASH("int/1digit", "Hashes an int below 2^30", 0, set_up_ints, run_as_is),
    VARIED("int/large", "Hashes a 40-digit int", 0, set_up_large_ints, run_varied),
    VARIED("float", "Hashes a float", 0, set_up_floats, run_varied),
    VARIED("str/cold", "Hashes a str of about 13 characters", 0, set_up_strs, run_cold_str),
    HASH("str/cached", "Hashes a str again", 0, set_up_strs, run_as_is),
    VARIED("frozenset/8", "Hashes a frozenset of 8 ints", 8, set_up_frozensets, run_cold_frozenset),
    {0},
};
