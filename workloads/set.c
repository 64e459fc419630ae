/* Set operations at three sizes: the inline table, tables that fit the cache, and ones that do not.
 */
#include "tables.h"

enum { BATCH = 256, OPERATORS = 4, REPEATS = 100 };

/* In a batch, which gives the same table sooner. */
static wl_object *build_set(wl_env *env, wl_object *const *keys, wl_object *const *values,
                            size_t count) {
    (void)values;
    wl_object *set = wl_set_new(env);
    if (set == NULL || wl_set_add_batch(env, set, keys, count))
        return set;
    wl_decref(env, set);
    return NULL;
}

static const wl_table_type sets = {build_set, .has_values = false};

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

/* Only a large set is built in the same order by every pass. */
static bool drop_built(wl_context *context, wl_object *set, uint64_t *checksum) {
    bool is_large = WL_IS_LARGE(context->workload->parameter);
    if (is_large)
        wl_mark(context, WL_PEAK);
    return drop_set(context->env, set, is_large ? 256 : 0, checksum);
}

static bool set_up_add(wl_context *context) {
    return wl_tables_for_building(context, &sets);
}

static bool run_add(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_tables *self = context->state;
    wl_object **keys = self->fixture.left;
    wl_random random = wl_pass_random(context);
    for (size_t t = 0; t < self->length_count; t++) {
        wl_lap lap = wl_building_lap(context, &random);
        for (size_t made = 0; made < self->each; made++) {
            wl_object *set = wl_set_new(env);
            if (set == NULL)
                return wl_call_failed(context);
            size_t left = self->lengths[t];
            while (left > 0 && wl_set_add(env, set, keys[wl_lap_next(&lap)]))
                left--;
            if (!drop_built(context, set, checksum) || left > 0)
                return wl_call_failed(context);
        }
    }
    return true;
}

static bool run_batch_add(wl_context *context, uint64_t *checksum) {
    const wl_fixture *fixture = context->state;
    wl_object *set = build_set(context->env, fixture->left, NULL, fixture->left_count);
    return (set != NULL && drop_built(context, set, checksum)) || wl_call_failed(context);
}

static bool set_up_hits(wl_context *context) {
    return wl_tables_for_lookups(context, &sets, true);
}

static bool set_up_misses(wl_context *context) {
    return wl_tables_for_lookups(context, &sets, false);
}

static bool find_singly(wl_env *env, wl_object *set, wl_object *const *probes, wl_lap lap,
                        uint64_t *finds) {
    uint64_t sum = 0;
    for (size_t i = 0; i < WL_PROBES_A_LAP; i++) {
        int found = wl_set_contains(env, set, probes[wl_lap_next(&lap)]);
        if (found < 0)
            return false;
        sum += (uint64_t)found;
    }
    *finds = sum;
    return true;
}

static bool find_in_batches(wl_env *env, wl_object *set, wl_object *const *probes, wl_lap lap,
                            uint64_t *finds) {
    uint64_t sum = 0;
    for (size_t done = 0; done < WL_PROBES_A_LAP; done += BATCH) {
        wl_object *keys[BATCH];
        bool found[BATCH];
        for (size_t i = 0; i < BATCH; i++)
            keys[i] = probes[wl_lap_next(&lap)];
        if (!wl_set_contains_batch(env, set, keys, BATCH, found))
            return false;
        for (size_t i = 0; i < BATCH; i++)
            sum += found[i];
    }
    *finds = sum;
    return true;
}

static bool run_lookup(wl_context *context, uint64_t *checksum) {
    return wl_run_lookups(context, checksum, find_singly);
}

static bool run_batch_lookup(wl_context *context, uint64_t *checksum) {
    return wl_run_lookups(context, checksum, find_in_batches);
}

static bool set_up_churn(wl_context *context) {
    return wl_tables_for_churn(context, &sets);
}

static inline bool replace(wl_env *env, wl_object *set, wl_object *old, wl_object *young) {
    return wl_set_discard(env, set, old) == 1 && wl_set_add(env, set, young);
}

static bool run_churn(wl_context *context, uint64_t *checksum) {
    return wl_run_churn(context, checksum, replace);
}

static bool set_up_pop(wl_context *context) {
    return wl_tables_for_walks(context, &sets);
}

static bool run_pop(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_tables *self = context->state;
    wl_random random = wl_pass_random(context);
    *checksum = self->digest;
    for (size_t t = 0; t < self->length_count; t++) {
        wl_object *copy = wl_set_from_iterable(env, *wl_pick_tables(self, t, &random)), *key;
        if (copy == NULL)
            return wl_call_failed(context);
        size_t left = self->lengths[t];
        for (; left > 0 && (key = wl_set_pop(env, copy)) != NULL; left--)
            wl_decref(env, key);
        if (!drop_set(env, copy, 0, checksum) || left > 0)
            return wl_call_failed(context);
    }
    return true;
}

static wl_object *build_list(wl_env *env, wl_object *const *keys, size_t count, bool repeats) {
    wl_object *list = wl_list_new(env);
    wl_random random = {(uint64_t)wl_int_value(keys[0])};
    for (size_t i = 0; list != NULL && i < count; i++) {
        size_t at = repeats ? wl_random_below(&random, count / REPEATS + 1) : i;
        if (!wl_list_append(env, list, keys[at])) {
            wl_decref(env, list);
            return NULL;
        }
    }
    return list;
}

static wl_object *list_each_once(wl_env *env, wl_object *const *keys, wl_object *const *values,
                                 size_t count) {
    (void)values;
    return build_list(env, keys, count, false);
}

static wl_object *list_a_few_often(wl_env *env, wl_object *const *keys, wl_object *const *values,
                                   size_t count) {
    (void)values;
    return build_list(env, keys, count, true);
}

static bool set_up_distinct(wl_context *context) {
    return wl_tables_for_walks(context, &(wl_table_type){list_each_once, .has_values = false});
}

static bool set_up_repeats(wl_context *context) {
    return wl_tables_for_walks(context, &(wl_table_type){list_a_few_often, .has_values = false});
}

static bool run_from_list(wl_context *context, uint64_t *checksum) {
    const wl_tables *self = context->state;
    wl_random random = wl_pass_random(context);
    *checksum = self->digest;
    for (size_t t = 0; t < self->length_count; t++) {
        wl_object *list = *wl_pick_tables(self, t, &random);
        wl_object *set = wl_set_from_iterable(context->env, list);
        if (set == NULL)
            return wl_call_failed(context);
        wl_object *last = wl_list_item(list, self->lengths[t] - 1);
        bool is_sound = wl_set_contains(context->env, set, last) == 1;
        wl_decref(context->env, set);
        if (!is_sound)
            return wl_fail(context, "a set lacks an item of its list");
    }
    return true;
}

static bool set_up_algebra(wl_context *context) {
    bool fine = wl_tables_for_walks(context, &sets);
    context->operations *= OPERATORS;
    return fine;
}

static bool run_algebra(wl_context *context, uint64_t *checksum) {
    wl_object *(*const operators[OPERATORS])(wl_env *, wl_object *, wl_object *) = {
        wl_set_union, wl_set_intersection, wl_set_difference, wl_set_symmetric_difference};
    const wl_tables *self = context->state;
    wl_random random = wl_pass_random(context);
    *checksum = self->digest;
    for (size_t t = 0; t < self->length_count; t++) {
        wl_object *const *pair = wl_pick_tables(self, t, &random);
        for (size_t i = 0; i < OPERATORS; i++) {
            wl_object *result = operators[i](context->env, pair[0], pair[1]);
            if (result == NULL || !drop_set(context->env, result, 0, checksum))
                return wl_call_failed(context);
        }
    }
    return true;
}

static bool set_up_growth(wl_context *context) {
    size_t length = wl_named_length(context);
    return wl_fixture_new(context, length * (length + 1) / 2) != NULL &&
           wl_fixture_left(context, length, wl_key_maker(context), 0, 0);
}

/* s = s | {key}, which copies the whole set for each key. Each copy is nearly the one before, so a
 * predictor learns them within a pass, as it does in a program. */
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

#define SET(flags, name, summary, length, kind, set_up, pass)                                      \
    {                                                                                              \
        "set/" name, summary, (flags) | (WL_IS_LARGE(length) ? WL_OWN_PROCESS : 0),                \
            WL_KEYS(length, kind), NULL, set_up, pass, wl_tables_free, .revision = 2               \
    }
#define ADD(name, summary, length, kind)                                                           \
    SET(WL_IS_LARGE(length) ? WL_COLD : 0, "add/" name, summary, length, kind, set_up_add, run_add)
#define HIT(name, ...) SET(0, "hit/" name, __VA_ARGS__, set_up_hits, run_lookup)
#define MISS(name, ...) SET(0, "miss/" name, __VA_ARGS__, set_up_misses, run_lookup)
#define CHURN(name, ...) SET(0, "churn/" name, __VA_ARGS__, set_up_churn, run_churn)
#define ALGEBRA(name, ...) SET(0, "algebra/" name, __VA_ARGS__, set_up_algebra, run_algebra)
#define FROM_LIST(name, summary, length, set_up)                                                   \
    SET(0, "from_list/" name, summary, length, WL_SCATTERED, set_up, run_from_list)
#define GROW(name, summary, kind)                                                                  \
    {                                                                                              \
        "set/grow/" name, summary, 0, WL_KEYS(200, kind), NULL, set_up_growth, run_growth,         \
            .teardown = wl_fixture_free                                                            \
    }
/* CPython has no batched calls. */
#define BATCH_HIT(name, summary, length)                                                           \
    SET(WL_NO_HEADLINE, "batch/hit/" name, summary, length, WL_SCATTERED, set_up_hits,             \
        run_batch_lookup)

const wl_workload wl_group_set[] = {
    ADD("int/4", "Builds and drops sets of 4 ints; per key", 4, WL_SCATTERED),
    ADD("int/1e3", "The same with about 1000, growing as it goes", 1000, WL_SCATTERED),
    ADD("int/1e6", "The same with a million, once, in a fresh process", 1000000, WL_SCATTERED),
    ADD("tuple/1e3", "The same with about 1000 tuples", 1000, WL_POSITIONS),
    ADD("consecutive/1e3", "The same with consecutive ints", 1000, WL_CONSECUTIVE),
    ADD("spaced/1e3", "The same with multiples of 8", 1000, WL_SPACED),
    FROM_LIST("distinct/1e3", "set(x) of a list of about 1000 distinct ints; per item", 1000,
              set_up_distinct),
    FROM_LIST("distinct/1e5", "The same with about 100,000", 100000, set_up_distinct),
    FROM_LIST("repeats/1e3", "The same with about 1000, each value about 100 times", 1000,
              set_up_repeats),
    FROM_LIST("repeats/1e5", "The same with about 100,000", 100000, set_up_repeats),
    HIT("int/4", "Finds an int among 4", 4, WL_SCATTERED),
    HIT("int/1e3", "Finds an int among about 1000", 1000, WL_SCATTERED),
    HIT("int/1e6", "Finds an int among about a million", 1000000, WL_SCATTERED),
    HIT("tuple/1e3", "Finds a 3-tuple among about 1000", 1000, WL_POSITIONS),
    HIT("tuple/1e5", "Finds a 3-tuple among about 100,000", 100000, WL_POSITIONS),
    HIT("consecutive/1e3", "Finds an int among about 1000 consecutive ones", 1000, WL_CONSECUTIVE),
    HIT("spaced/1e3", "Finds an int among about 1000 multiples of 8", 1000, WL_SPACED),
    HIT("signed/1e3", "Finds an int among about 1000 of either sign", 1000, WL_SIGNED),
    MISS("int/4", "Fails to find an int among 4", 4, WL_SCATTERED),
    MISS("int/1e3", "Fails to find an int among about 1000", 1000, WL_SCATTERED),
    MISS("int/1e6", "Fails to find an int among about a million", 1000000, WL_SCATTERED),
    MISS("tuple/1e3", "Fails to find a 3-tuple among about 1000", 1000, WL_POSITIONS),
    CHURN("int/1e3", "Discards the oldest of about 1000 ints and adds another", 1000, WL_SCATTERED),
    CHURN("tuple/1e3", "The same with 3-tuples", 1000, WL_POSITIONS),
    SET(0, "pop/int/1e3", "Copies a set of about 1000 ints and pops it empty; per key", 1000,
        WL_SCATTERED, set_up_pop, run_pop),
    ALGEBRA("int/1e3", "|, &, - and ^ of two sets of about 1000 ints; per key and operator", 1000,
            WL_SCATTERED),
    ALGEBRA("int/1e5", "The same with about 100,000", 100000, WL_SCATTERED),
    ALGEBRA("tuple/1e3", "The same with about 1000 tuples", 1000, WL_POSITIONS),
    GROW("int/200", "Grows a set to 200 ints by s = s | {k}; per key copied", WL_SCATTERED),
    GROW("spaced/200", "The same with the keys 0, 8, 16...", WL_SPACED),
    SET(WL_NO_HEADLINE | WL_COLD, "batch/add/int/1e6", "set/add/int/1e6 in one batched call",
        1000000, WL_SCATTERED, set_up_add, run_batch_add),
    BATCH_HIT("int/1e3", "set/hit/int/1e3 in batches of 256", 1000),
    BATCH_HIT("int/1e6", "set/hit/int/1e6 in batches of 256", 1000000),
    {0},
};
