/* Set operations at three sizes: the inline table, one that fits the cache, and one that does
 * not. Lookups use keys that equal the stored ones and are not the same objects. */
#include "fixture.h"

enum {
    /* More than a branch predictor can learn. */
    LEAST_OPERATIONS = 16384,
    SCALED_FROM = 100000,
    BATCH = 256,
    SPACING = 8,
};

/* A workload's parameter is its length plus one of these. */
#define KEYS(kind) ((size_t)(kind) << 32)
enum { SCATTERED, POSITIONS, CONSECUTIVE, SPACED, SIGNED };

static size_t length_of(const wl_context *context) {
    size_t length = context->workload->parameter % KEYS(1);
    return length < SCALED_FROM ? length : wl_scaled(context, length);
}

/* How many times a pass repeats a job of `operations`. */
static size_t repeats_of(size_t operations) {
    return (LEAST_OPERATIONS + operations - 1) / operations;
}

/* Three small ints, like a position or a state in a search. */
static wl_object *make_position(wl_context *context, size_t id, size_t shape) {
    (void)shape;
    wl_env *env = context->env;
    size_t moved = id + context->seed % 1000;
    wl_object *items[] = {wl_int_new(env, (int64_t)(moved & 255)),
                          wl_int_new(env, (int64_t)(moved >> 8 & 255)),
                          wl_int_new(env, (int64_t)(moved >> 16))};
    return wl_tuple_taking(env, items, 3);
}

static wl_object *make_consecutive(wl_context *context, size_t id, size_t shape) {
    (void)shape;
    return wl_int_new(context->env, (int64_t)id);
}

/* Like offsets or addresses, which crowd an eighth of a table's slots. */
static wl_object *make_spaced(wl_context *context, size_t id, size_t shape) {
    return make_consecutive(context, id * SPACING, shape);
}

static wl_maker *maker_of(const wl_context *context) {
    static wl_maker *const makers[] = {[SCATTERED] = wl_make_int,
                                       [POSITIONS] = make_position,
                                       [CONSECUTIVE] = make_consecutive,
                                       [SPACED] = make_spaced,
                                       [SIGNED] = wl_make_signed_int};
    return makers[context->workload->parameter / KEYS(1)];
}

/* In batches, which give the same table sooner. */
static bool fill_set(wl_context *context, wl_object **set, size_t first_id) {
    wl_maker *make = maker_of(context);
    bool filled = (*set = wl_set_new(context->env)) != NULL;
    for (size_t at = 0, length = length_of(context); filled && at < length; at += BATCH) {
        wl_object *keys[BATCH];
        size_t count = 0;
        for (; filled && count < BATCH && at + count < length; count++)
            filled = (keys[count] = make(context, first_id + at + count, 0)) != NULL;
        filled = filled && wl_set_add_batch(context->env, *set, keys, count);
        wl_clear_all(context->env, keys, count);
    }
    return filled || wl_call_failed(context);
}

/* Mixes in the first keys in table order, then drops the set. */
static bool drop_set(wl_env *env, wl_object *set, size_t keys_to_mix, uint64_t *sum) {
    bool popped = true;
    *sum = wl_mix(*sum, wl_set_length(set));
    for (size_t i = 0; popped && i < keys_to_mix && wl_set_length(set) > 0; i++) {
        wl_object *key = wl_set_pop(env, set);
        if ((popped = key != NULL))
            *sum = wl_mix(*sum, (uint64_t)wl_hash(env, key));
        wl_xdecref(env, key);
    }
    wl_decref(env, set);
    return popped;
}

static bool set_up_add(wl_context *context) {
    size_t length = length_of(context);
    /* Small sets take different keys each time. */
    size_t count = length * repeats_of(length);
    return wl_fixture_new(context, count) != NULL &&
           wl_fixture_left(context, count, maker_of(context), 0, 0);
}

static inline bool add_singly(wl_env *env, wl_object *set, wl_object *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!wl_set_add(env, set, keys[i]))
            return false;
    return true;
}

__attribute__((always_inline)) static inline bool
build_sets(wl_context *context, uint64_t *checksum,
           bool (*add)(wl_env *, wl_object *, wl_object *const *, size_t)) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    size_t length = length_of(context);
    for (size_t at = 0; at < fixture->left_count; at += length) {
        wl_object *set = wl_set_new(env);
        if (set == NULL)
            return wl_call_failed(context);
        bool added = add(env, set, fixture->left + at, length);
        if (!drop_set(env, set, added ? length / 256 : 0, checksum) || !added)
            return wl_call_failed(context);
    }
    return true;
}

static bool run_add(wl_context *context, uint64_t *checksum) {
    return build_sets(context, checksum, add_singly);
}

static bool run_batch_add(wl_context *context, uint64_t *checksum) {
    return build_sets(context, checksum, wl_set_add_batch);
}

static bool set_up_lookups(wl_context *context, bool present) {
    size_t length = length_of(context);
    size_t count = length / 8 > LEAST_OPERATIONS ? length / 8 : LEAST_OPERATIONS;
    wl_fixture *fixture = wl_fixture_new(context, count);
    if (fixture == NULL || !fill_set(context, &fixture->first, 0) ||
        !wl_fixture_left(context, count, NULL, 0, 0))
        return false;
    wl_maker *make = maker_of(context);
    wl_random random = {context->seed};
    for (size_t i = 0; i < count; i++) {
        size_t id = present ? wl_random_below(&random, length) : length + i;
        if ((fixture->left[i] = make(context, id, 0)) == NULL)
            return wl_call_failed(context);
    }
    return true;
}

static bool set_up_hits(wl_context *context) {
    return set_up_lookups(context, true);
}

static bool set_up_misses(wl_context *context) {
    return set_up_lookups(context, false);
}

static bool run_lookup(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    wl_object *set = fixture->first, **keys = fixture->left;
    uint64_t sum = 0;
    for (size_t i = 0, count = fixture->left_count; i < count; i++) {
        int found = wl_set_contains(env, set, keys[i]);
        if (found < 0)
            return wl_call_failed(context);
        sum = wl_mix(sum, (uint64_t)found);
    }
    *checksum = sum;
    return true;
}

static bool run_batch_lookup(wl_context *context, uint64_t *checksum) {
    const wl_fixture *fixture = context->state;
    uint64_t sum = 0;
    for (size_t at = 0; at < fixture->left_count; at += BATCH) {
        size_t count = fixture->left_count - at < BATCH ? fixture->left_count - at : BATCH;
        bool found[BATCH];
        if (!wl_set_contains_batch(context->env, fixture->first, fixture->left + at, count, found))
            return wl_call_failed(context);
        for (size_t i = 0; i < count; i++)
            sum = wl_mix(sum, found[i]);
    }
    *checksum = sum;
    return true;
}

/* The set is a window that slides round a ring of keys, and ends each pass where it began. */
static bool set_up_churn(wl_context *context) {
    size_t length = length_of(context), ring = length * (1 + repeats_of(length));
    wl_fixture *fixture = wl_fixture_new(context, ring);
    if (fixture == NULL || !wl_fixture_left(context, ring, maker_of(context), 0, 0))
        return false;
    fixture->first = wl_set_new(context->env);
    return (fixture->first != NULL &&
            add_singly(context->env, fixture->first, fixture->left, length)) ||
           wl_call_failed(context);
}

static bool run_churn(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    wl_object *set = fixture->first, **keys = fixture->left;
    uint64_t sum = 0;
    for (size_t old = 0, young = length_of(context), ring = fixture->left_count; old < ring;
         old++) {
        int removed = wl_set_discard(env, set, keys[old]);
        if (removed < 0 || !wl_set_add(env, set, keys[young]))
            return wl_call_failed(context);
        sum = wl_mix(sum, (uint64_t)removed + wl_set_length(set));
        young = young + 1 == ring ? 0 : young + 1;
    }
    *checksum = sum;
    return true;
}

/* Different sets, or a branch predictor would learn where the keys lie. */
static bool set_up_pop(wl_context *context) {
    size_t length = length_of(context), sets = repeats_of(length);
    wl_fixture *fixture = wl_fixture_new(context, length * sets);
    bool filled = fixture != NULL && wl_fixture_left(context, sets, NULL, 0, 0);
    for (size_t i = 0; filled && i < sets; i++)
        filled = fill_set(context, &fixture->left[i], i * length);
    return filled;
}

static bool run_pop(wl_context *context, uint64_t *checksum) {
    const wl_fixture *fixture = context->state;
    for (size_t i = 0; i < fixture->left_count; i++) {
        wl_object *copy = wl_set_copy(context->env, fixture->left[i]);
        if (copy == NULL || !drop_set(context->env, copy, SIZE_MAX, checksum))
            return wl_call_failed(context);
    }
    return true;
}

/* Two sets that share half their keys. */
static bool set_up_algebra(wl_context *context) {
    size_t length = length_of(context);
    wl_fixture *fixture = wl_fixture_new(context, 4 * length);
    return fixture != NULL && fill_set(context, &fixture->first, 0) &&
           fill_set(context, &fixture->second, length / 2);
}

static bool run_algebra(wl_context *context, uint64_t *checksum) {
    wl_object *(*const operators[])(wl_env *, wl_object *, wl_object *) = {
        wl_set_union, wl_set_intersection, wl_set_difference, wl_set_symmetric_difference};
    const wl_fixture *fixture = context->state;
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        wl_object *result = operators[i](context->env, fixture->first, fixture->second);
        if (result == NULL || !drop_set(context->env, result, 8, checksum))
            return wl_call_failed(context);
    }
    return true;
}

static bool set_up_growth(wl_context *context) {
    size_t length = length_of(context);
    return wl_fixture_new(context, length * (length + 1) / 2) != NULL &&
           wl_fixture_left(context, length, maker_of(context), 0, 0);
}

/* s = s | {key}, which copies the whole set for each key. */
static bool run_growth(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    wl_object *set = wl_set_new(env);
    for (size_t i = 0; set != NULL && i < fixture->left_count; i++) {
        wl_object *single = wl_set_new(env), *smaller = set;
        bool made = single != NULL && wl_set_add(env, single, fixture->left[i]);
        set = made ? wl_set_union(env, smaller, single) : NULL;
        wl_xdecref(env, single);
        wl_decref(env, smaller);
    }
    return (set != NULL && drop_set(env, set, 8, checksum)) || wl_call_failed(context);
}

#define SET(...) FLAGGED_SET(0, __VA_ARGS__)
/* CPython has no batched calls. */
#define BATCH(name, ...) FLAGGED_SET(WL_NO_HEADLINE, "batch/" name, __VA_ARGS__)
#define FLAGGED_SET(flags, name, summary, length, set_up, pass)                                    \
    {                                                                                              \
        "set/" name, summary, (flags) | ((length) % KEYS(1) < SCALED_FROM ? 0 : WL_OWN_PROCESS),   \
            length, NULL, set_up, pass, .teardown = wl_fixture_free                                \
    }

const wl_workload wl_group_set[] = {
    SET("add/int/4", "Builds and drops sets of 4 ints; per key", 4, set_up_add, run_add),
    SET("add/int/1e3", "The same with 1000, growing as it goes", 1000, set_up_add, run_add),
    SET("add/int/1e6", "The same with a million", 1000000, set_up_add, run_add),
    SET("add/tuple/1e3", "The same with 1000 tuples", 1000 + KEYS(POSITIONS), set_up_add, run_add),
    SET("add/consecutive/1e3", "The same with consecutive ints", 1000 + KEYS(CONSECUTIVE),
        set_up_add, run_add),
    SET("add/spaced/1e3", "The same with multiples of 8", 1000 + KEYS(SPACED), set_up_add, run_add),
    SET("hit/int/4", "Finds an int among 4", 4, set_up_hits, run_lookup),
    SET("hit/int/1e3", "Finds an int among 1000", 1000, set_up_hits, run_lookup),
    SET("hit/int/1e6", "Finds an int among a million", 1000000, set_up_hits, run_lookup),
    SET("hit/tuple/1e3", "Finds a 3-tuple among 1000", 1000 + KEYS(POSITIONS), set_up_hits,
        run_lookup),
    SET("hit/tuple/1e5", "Finds a 3-tuple among 100,000", 100000 + KEYS(POSITIONS), set_up_hits,
        run_lookup),
    SET("hit/consecutive/1e3", "Finds an int among 0 to 999", 1000 + KEYS(CONSECUTIVE), set_up_hits,
        run_lookup),
    SET("hit/spaced/1e3", "Finds an int among 1000 multiples of 8", 1000 + KEYS(SPACED),
        set_up_hits, run_lookup),
    SET("hit/signed/1e3", "Finds an int among 1000 of either sign", 1000 + KEYS(SIGNED),
        set_up_hits, run_lookup),
    SET("miss/int/4", "Fails to find an int among 4", 4, set_up_misses, run_lookup),
    SET("miss/int/1e3", "Fails to find an int among 1000", 1000, set_up_misses, run_lookup),
    SET("miss/int/1e6", "Fails to find an int among a million", 1000000, set_up_misses, run_lookup),
    SET("miss/tuple/1e3", "Fails to find a 3-tuple among 1000", 1000 + KEYS(POSITIONS),
        set_up_misses, run_lookup),
    SET("churn/int/1e3", "Discards one of 1000 ints and adds another", 1000, set_up_churn,
        run_churn),
    SET("churn/tuple/1e3", "The same with 3-tuples", 1000 + KEYS(POSITIONS), set_up_churn,
        run_churn),
    SET("pop/int/1e3", "Copies a set of 1000 ints and pops it empty; per key", 1000, set_up_pop,
        run_pop),
    SET("algebra/int/1e3", "|, &, - and ^ of two sets of 1000 ints; per key and operator", 1000,
        set_up_algebra, run_algebra),
    SET("algebra/int/1e5", "The same with 100,000", 100000, set_up_algebra, run_algebra),
    SET("algebra/tuple/1e3", "The same with 1000 tuples", 1000 + KEYS(POSITIONS), set_up_algebra,
        run_algebra),
    SET("grow/int/200", "Grows a set to 200 ints by s = s | {k}; per key copied", 200,
        set_up_growth, run_growth),
    SET("grow/spaced/200", "The same with the keys 0, 8, 16...", 200 + KEYS(SPACED), set_up_growth,
        run_growth),
    BATCH("add/int/1e6", "set/add/int/1e6 in one batched call", 1000000, set_up_add, run_batch_add),
    BATCH("hit/int/1e3", "set/hit/int/1e3 in batches of 256", 1000, set_up_hits, run_batch_lookup),
    BATCH("hit/int/1e6", "set/hit/int/1e6 in batches of 256", 1000000, set_up_hits,
          run_batch_lookup),
    {0},
};
