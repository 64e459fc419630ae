/* Dict operations at three sizes: the smallest table, tables that fit the cache, and ones that do
 * not. */
#include "tables.h"

static inline wl_object *dict_of_lap(wl_env *env, wl_object *const *keys, wl_object *const *values,
                                     size_t count, wl_lap *lap) {
    wl_object *dict = wl_dict_new(env);
    for (size_t i = 0; dict != NULL && i < count; i++) {
        size_t at = wl_lap_next(lap);
        if (!wl_dict_set(env, dict, keys[at], values[at])) {
            wl_decref(env, dict);
            return NULL;
        }
    }
    return dict;
}

static wl_object *build_dict(wl_env *env, wl_object *const *keys, wl_object *const *values,
                             size_t count) {
    wl_lap lap = wl_lap_ascending(0);
    return dict_of_lap(env, keys, values, count, &lap);
}

static const wl_table_type dicts = {build_dict, .has_values = true};

static void drop_dict(wl_env *env, wl_object *dict, uint64_t *sum) {
    *sum = wl_mix(*sum, wl_dict_length(dict));
    wl_decref(env, dict);
}

static bool set_up_building(wl_context *context) {
    return wl_tables_for_building(context, &dicts);
}

static bool run_build(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_tables *self = context->state;
    wl_random random = wl_pass_random(context);
    for (size_t t = 0; t < self->length_count; t++) {
        wl_lap lap = wl_building_lap(context, &random);
        for (size_t made = 0; made < self->each; made++) {
            wl_object *dict =
                dict_of_lap(env, self->fixture.left, self->fixture.right, self->lengths[t], &lap);
            if (dict == NULL)
                return wl_call_failed(context);
            if (WL_IS_LARGE(context->workload->parameter))
                wl_mark(context, WL_PEAK);
            drop_dict(env, dict, checksum);
        }
    }
    return true;
}

static bool set_up_hits(wl_context *context) {
    return wl_tables_for_lookups(context, &dicts, true);
}

static bool set_up_misses(wl_context *context) {
    return wl_tables_for_lookups(context, &dicts, false);
}

static bool get_each(wl_env *env, wl_object *dict, wl_object *const *probes, wl_lap lap,
                     uint64_t *values) {
    uint64_t sum = 0;
    for (size_t i = 0; i < WL_PROBES_A_LAP; i++) {
        wl_object *value = wl_dict_get(env, dict, probes[wl_lap_next(&lap)]);
        if (value == NULL)
            return false;
        sum += (uint64_t)wl_int_value(value);
    }
    *values = sum;
    return true;
}

static bool find_each(wl_env *env, wl_object *dict, wl_object *const *probes, wl_lap lap,
                      uint64_t *finds) {
    uint64_t sum = 0;
    for (size_t i = 0; i < WL_PROBES_A_LAP; i++) {
        int found = wl_dict_contains(env, dict, probes[wl_lap_next(&lap)]);
        if (found < 0)
            return false;
        sum += (uint64_t)found;
    }
    *finds = sum;
    return true;
}

static bool run_hit(wl_context *context, uint64_t *checksum) {
    return wl_run_lookups(context, checksum, get_each);
}

static bool run_miss(wl_context *context, uint64_t *checksum) {
    return wl_run_lookups(context, checksum, find_each);
}

static bool set_up_churn(wl_context *context) {
    return wl_tables_for_churn(context, &dicts);
}

static inline bool replace(wl_env *env, wl_object *dict, wl_object *old, wl_object *young) {
    return wl_dict_delete(env, dict, old) && wl_dict_set(env, dict, young, young);
}

static bool run_churn(wl_context *context, uint64_t *checksum) {
    return wl_run_churn(context, checksum, replace);
}

static bool set_up_walks(wl_context *context) {
    return wl_tables_for_walks(context, &dicts);
}

static bool run_iterate(wl_context *context, uint64_t *checksum) {
    const wl_tables *self = context->state;
    uint64_t sum = 0;
    /* No branch depends on the keys here, so every pass may take the same dicts. */
    for (size_t t = 0; t < self->length_count; t++) {
        wl_object *dict = self->tables[t][0], *key, *value;
        for (wl_dict_position at = 0; wl_dict_next(dict, &at, &key, &value);) {
            wl_escape(key);
            sum = wl_mix(sum, (uint64_t)wl_int_value(value));
        }
    }
    *checksum = sum;
    return true;
}

static bool copy_each(wl_context *context, uint64_t *checksum, bool merges) {
    wl_env *env = context->env;
    const wl_tables *self = context->state;
    wl_random random = wl_pass_random(context);
    *checksum = self->digest;
    for (size_t t = 0; t < self->length_count; t++) {
        wl_object *const *pair = wl_pick_tables(self, t, &random);
        wl_object *copy = wl_dict_copy(env, pair[0]);
        if (copy == NULL)
            return wl_call_failed(context);
        bool done = !merges || wl_dict_update(env, copy, pair[1]);
        drop_dict(env, copy, checksum);
        if (!done)
            return wl_call_failed(context);
    }
    return true;
}

static bool run_copy(wl_context *context, uint64_t *checksum) {
    return copy_each(context, checksum, false);
}

static bool run_merge(wl_context *context, uint64_t *checksum) {
    return copy_each(context, checksum, true);
}

#define DICT(flags, name, summary, length, kind, set_up, pass)                                     \
    {                                                                                              \
        "dict/" name, summary, (flags) | (WL_IS_LARGE(length) ? WL_OWN_PROCESS : 0),               \
            WL_KEYS(length, kind), NULL, set_up, pass, wl_tables_free, .revision = 2               \
    }
#define BUILD(name, summary, length, kind)                                                         \
    DICT(WL_IS_LARGE(length) ? WL_COLD : 0, "build/" name, summary, length, kind, set_up_building, \
         run_build)
#define HIT(name, ...) DICT(0, "hit/" name, __VA_ARGS__, set_up_hits, run_hit)
#define MISS(name, ...) DICT(0, "miss/" name, __VA_ARGS__, set_up_misses, run_miss)

const wl_workload wl_group_dict[] = {
    BUILD("str/4", "Builds and drops dicts of 4 strs; per key", 4, WL_STRS),
    BUILD("str/1e3", "The same with about 1000, growing as it goes", 1000, WL_STRS),
    BUILD("int/1e3", "The same with about 1000 ints", 1000, WL_SCATTERED),
    BUILD("int/1e6", "The same with a million, once, in a fresh process", 1000000, WL_SCATTERED),
    HIT("str/4", "Gets the value of a str among 4", 4, WL_STRS),
    HIT("str/1e3", "Gets the value of a str among about 1000", 1000, WL_STRS),
    HIT("int/1e3", "Gets the value of an int among about 1000", 1000, WL_SCATTERED),
    HIT("int/1e6", "Gets the value of an int among about a million", 1000000, WL_SCATTERED),
    HIT("consecutive/1e3", "Gets the value of an int among about 1000 consecutive ones", 1000,
        WL_CONSECUTIVE),
    HIT("tuple/1e3", "Gets the value of a pair among about 1000", 1000, WL_PAIRS),
    MISS("int/1e3", "Fails to find an int among about 1000", 1000, WL_SCATTERED),
    MISS("int/1e6", "Fails to find an int among about a million", 1000000, WL_SCATTERED),
    MISS("str/1e3", "Fails to find a str among about 1000", 1000, WL_STRS),
    DICT(0, "churn/int/1e3", "Deletes the oldest of about 1000 ints and stores another", 1000,
         WL_SCATTERED, set_up_churn, run_churn),
    DICT(0, "iterate/str/1e3", "Walks dicts of about 1000 items and reads each value; per item",
         1000, WL_STRS, set_up_walks, run_iterate),
    DICT(0, "copy/str/1e3", "Copies and drops dicts of about 1000 items; per item", 1000, WL_STRS,
         set_up_walks, run_copy),
    DICT(0, "merge/str/1e3", "a | b of about 1000 items each, half the keys shared; per item of b",
         1000, WL_STRS, set_up_walks, run_merge),
    {0},
};
