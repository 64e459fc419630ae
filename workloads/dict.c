/* Dict operations at three sizes: the smallest table, one that fits the cache, and one that does
 * not. Lookups use keys that equal the stored ones and are not the same objects. */
#include "fixture.h"

enum {
    /* More than a branch predictor can learn. */
    LEAST_OPERATIONS = 16000,
    SCALED_FROM = 100000,
    TUPLE_LENGTH = 2,
};

static size_t length_of(const wl_context *context) {
    size_t length = context->workload->parameter;
    return length < SCALED_FROM ? length : wl_scaled(context, length);
}

/* A whole number of dicts' keys. */
static size_t keys_per_pass(const wl_context *context) {
    size_t length = length_of(context);
    return (LEAST_OPERATIONS + length - 1) / length * length;
}

/* Each value is an int of its own. */
static bool fill_dict(wl_context *context, wl_object **dict, wl_maker *make, size_t first_id) {
    wl_env *env = context->env;
    bool filled = (*dict = wl_dict_new(env)) != NULL;
    for (size_t id = first_id, end = id + length_of(context); filled && id < end; id++) {
        wl_object *item[] = {make(context, id, TUPLE_LENGTH), wl_make_int(context, id, 0)};
        filled = item[0] != NULL && item[1] != NULL && wl_dict_set(env, *dict, item[0], item[1]);
        wl_clear_all(env, item, 2);
    }
    return filled || wl_call_failed(context);
}

static void drop_dict(wl_env *env, wl_object *dict, uint64_t *sum) {
    *sum = wl_mix(*sum, wl_dict_length(dict));
    wl_decref(env, dict);
}

/* Small dicts take different keys each time. */
static bool set_up_building(wl_context *context, wl_maker *make) {
    size_t count = keys_per_pass(context);
    return wl_fixture_new(context, count) != NULL && wl_fixture_left(context, count, make, 0, 0) &&
           wl_fixture_right(context, count, wl_make_int, 0, 0);
}

static bool set_up_int_building(wl_context *context) {
    return set_up_building(context, wl_make_int);
}

static bool set_up_str_building(wl_context *context) {
    return set_up_building(context, wl_make_str);
}

static bool run_build(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    wl_object **keys = fixture->left, **values = fixture->right;
    for (size_t at = 0, length = length_of(context); at < fixture->left_count; at += length) {
        wl_object *dict = wl_dict_new(env);
        if (dict == NULL)
            return wl_call_failed(context);
        size_t i = at;
        while (i < at + length && wl_dict_set(env, dict, keys[i], values[i]))
            i++;
        drop_dict(env, dict, checksum);
        if (i < at + length)
            return wl_call_failed(context);
    }
    return true;
}

static bool set_up_lookups(wl_context *context, wl_maker *make, bool present) {
    size_t length = length_of(context);
    size_t count = length / 8 > LEAST_OPERATIONS ? length / 8 : LEAST_OPERATIONS;
    wl_fixture *fixture = wl_fixture_new(context, count);
    if (fixture == NULL || !fill_dict(context, &fixture->first, make, 0) ||
        !wl_fixture_left(context, count, NULL, 0, 0))
        return false;
    wl_random random = {context->seed};
    for (size_t i = 0; i < count; i++) {
        size_t id = present ? wl_random_below(&random, length) : length + i;
        if ((fixture->left[i] = make(context, id, TUPLE_LENGTH)) == NULL)
            return wl_call_failed(context);
    }
    return true;
}

static bool set_up_int_hits(wl_context *context) {
    return set_up_lookups(context, wl_make_int, true);
}

static bool set_up_str_hits(wl_context *context) {
    return set_up_lookups(context, wl_make_str, true);
}

static bool set_up_tuple_hits(wl_context *context) {
    return set_up_lookups(context, wl_make_tuple, true);
}

static bool set_up_str_misses(wl_context *context) {
    return set_up_lookups(context, wl_make_str, false);
}

static bool run_hit(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    wl_object *dict = fixture->first, **keys = fixture->left;
    uint64_t sum = 0;
    for (size_t i = 0, count = fixture->left_count; i < count; i++) {
        wl_object *value = wl_dict_get(env, dict, keys[i]);
        if (value == NULL)
            return wl_call_failed(context);
        sum = wl_mix(sum, (uint64_t)wl_int_value(value));
    }
    *checksum = sum;
    return true;
}

static bool run_miss(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    wl_object *dict = fixture->first, **keys = fixture->left;
    uint64_t sum = 0;
    for (size_t i = 0, count = fixture->left_count; i < count; i++) {
        int found = wl_dict_contains(env, dict, keys[i]);
        if (found < 0)
            return wl_call_failed(context);
        sum = wl_mix(sum, (uint64_t)found);
    }
    *checksum = sum;
    return true;
}

/* The dict is a window that slides round a ring of keys, and ends each pass where it began. */
static bool set_up_churn(wl_context *context) {
    size_t length = length_of(context), ring = length + keys_per_pass(context);
    wl_fixture *fixture = wl_fixture_new(context, ring);
    if (fixture == NULL || !wl_fixture_left(context, ring, wl_make_int, 0, 0))
        return false;
    bool filled = (fixture->first = wl_dict_new(context->env)) != NULL;
    for (size_t i = 0; filled && i < length; i++)
        filled = wl_dict_set(context->env, fixture->first, fixture->left[i], fixture->left[i]);
    return filled || wl_call_failed(context);
}

static bool run_churn(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    wl_object *dict = fixture->first, **keys = fixture->left;
    uint64_t sum = 0;
    for (size_t old = 0, ring = fixture->left_count; old < ring; old++) {
        size_t ahead = old + context->workload->parameter;
        wl_object *young = keys[ahead < ring ? ahead : ahead - ring];
        if (!wl_dict_delete(env, dict, keys[old]) || !wl_dict_set(env, dict, young, young))
            return wl_call_failed(context);
        sum = wl_mix(sum, wl_dict_length(dict));
    }
    *checksum = sum;
    return true;
}

/* Dicts of strs, each sharing half its keys with the next, and one more than a pass takes. */
static bool set_up_dicts(wl_context *context) {
    size_t length = length_of(context), count = keys_per_pass(context) / length + 1;
    wl_fixture *fixture = wl_fixture_new(context, keys_per_pass(context));
    bool filled = fixture != NULL && wl_fixture_left(context, count, NULL, 0, 0);
    for (size_t i = 0; filled && i < count; i++)
        filled = fill_dict(context, &fixture->left[i], wl_make_str, i * length / 2);
    return filled;
}

static bool run_iterate(wl_context *context, uint64_t *checksum) {
    const wl_fixture *fixture = context->state;
    uint64_t sum = 0;
    for (size_t i = 1; i < fixture->left_count; i++) {
        wl_object *dict = fixture->left[i], *key, *value;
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
    const wl_fixture *fixture = context->state;
    for (size_t i = 1; i < fixture->left_count; i++) {
        wl_object *copy = wl_dict_copy(env, fixture->left[i - 1]);
        if (copy == NULL)
            return wl_call_failed(context);
        bool done = !merges || wl_dict_update(env, copy, fixture->left[i]);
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

#define DICT(name, summary, length, set_up, pass)                                                  \
    {                                                                                              \
        "dict/" name, summary, (length) < SCALED_FROM ? 0 : WL_OWN_PROCESS, length, NULL, set_up,  \
            pass, .teardown = wl_fixture_free                                                      \
    }

const wl_workload wl_group_dict[] = {
    DICT("build/str/4", "Builds and drops dicts of 4 strs; per key", 4, set_up_str_building,
         run_build),
    DICT("build/str/1e3", "The same with 1000, growing as it goes", 1000, set_up_str_building,
         run_build),
    DICT("build/int/1e3", "The same with 1000 ints", 1000, set_up_int_building, run_build),
    DICT("build/int/1e6", "The same with a million", 1000000, set_up_int_building, run_build),
    DICT("hit/str/4", "Gets the value of a str among 4", 4, set_up_str_hits, run_hit),
    DICT("hit/str/1e3", "Gets the value of a str among 1000", 1000, set_up_str_hits, run_hit),
    DICT("hit/int/1e3", "Gets the value of an int among 1000", 1000, set_up_int_hits, run_hit),
    DICT("hit/int/1e6", "Gets the value of an int among a million", 1000000, set_up_int_hits,
         run_hit),
    DICT("hit/tuple/1e3", "Gets the value of a pair among 1000", 1000, set_up_tuple_hits, run_hit),
    DICT("miss/str/1e3", "Fails to find a str among 1000", 1000, set_up_str_misses, run_miss),
    DICT("churn/int/1e3", "Deletes the oldest of 1000 ints and stores another", 1000, set_up_churn,
         run_churn),
    DICT("iterate/str/1e3", "Walks dicts of 1000 items and reads each value; per item", 1000,
         set_up_dicts, run_iterate),
    DICT("copy/str/1e3", "Copies and drops dicts of 1000 items; per item", 1000, set_up_dicts,
         run_copy),
    DICT("merge/str/1e3", "a | b of 1000 items each, half the keys shared; per item of b", 1000,
         set_up_dicts, run_merge),
    {0},
};
