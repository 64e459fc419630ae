#include "tables.h"

#include <math.h>

enum {
    /* What the first table of a set or dict holds. It has no sawtooth. */
    TINY_LENGTH = 4,
    TINY_TABLES = 128,
    LARGE_LENGTHS = 2,
    BUILDING_KEYS = 2048,
    /* Keys that must stay in order can only start elsewhere, so there are more of them. */
    CONSECUTIVE_KEYS = 4096,
    SPACED_KEYS = 65536,
    LEAST_LAPS = 4,
    KEYS_A_PROBE = 8,
    /* More probes than this do not stay in a cache, as the key that a program holds would. */
    MOST_CACHED_BLOCKS = 32,
};

static wl_key_kind kind_of(const wl_context *context) {
    return (wl_key_kind)(context->workload->parameter >> 32);
}

static bool is_large(const wl_context *context) {
    return WL_IS_LARGE(context->workload->parameter);
}

size_t wl_named_length(const wl_context *context) {
    size_t length = (uint32_t)context->workload->parameter;
    return is_large(context) ? wl_scaled(context, length) : length;
}

static wl_object *make_consecutive(wl_context *context, size_t id, size_t shape) {
    (void)shape;
    return wl_int_new(context->env, (int64_t)id);
}

static wl_object *make_spaced(wl_context *context, size_t id, size_t shape) {
    return make_consecutive(context, id * 8, shape);
}

static wl_object *make_pair(wl_context *context, size_t id, size_t shape) {
    (void)shape;
    return wl_make_tuple(context, id, 2);
}

static wl_object *make_position(wl_context *context, size_t id, size_t shape) {
    (void)shape;
    wl_env *env = context->env;
    size_t moved = id + context->seed % 1000;
    wl_object *items[] = {wl_int_new(env, (int64_t)(moved & 255)),
                          wl_int_new(env, (int64_t)(moved >> 8 & 255)),
                          wl_int_new(env, (int64_t)(moved >> 16))};
    return wl_tuple_taking(env, items, 3);
}

wl_maker *wl_key_maker(const wl_context *context) {
    static wl_maker *const makers[] = {[WL_SCATTERED] = wl_make_int,
                                       [WL_SIGNED] = wl_make_signed_int,
                                       [WL_CONSECUTIVE] = make_consecutive,
                                       [WL_SPACED] = make_spaced,
                                       [WL_STRS] = wl_make_str,
                                       [WL_PAIRS] = make_pair,
                                       [WL_POSITIONS] = make_position};
    return makers[kind_of(context)];
}

static size_t usual_length_count(const wl_context *context) {
    return is_large(context) ? LARGE_LENGTHS : WL_MOST_LENGTHS;
}

/* Each length lies in the middle of its equal part of the doubling. A pass has an operation for
 * each key of one table of each length, until the caller says otherwise. */
static wl_tables *tables_new(wl_context *context, size_t length_count) {
    wl_tables *self = context->state = wl_scratch_new(context, 1, sizeof *self);
    if (self == NULL)
        return NULL;
    size_t named = wl_named_length(context);
    self->length_count = length_count;
    self->each = 1;
    context->operations = 0;
    for (size_t t = 0; t < length_count; t++) {
        double factor = exp2(((double)t + 0.5) / (double)length_count - 0.5);
        self->lengths[t] = named <= TINY_LENGTH ? named : (size_t)lround((double)named * factor);
        context->operations += self->lengths[t];
    }
    return self;
}

static size_t longest_of(const wl_tables *self) {
    return self->lengths[self->length_count - 1];
}

void wl_tables_free(wl_context *context) {
    wl_tables *self = context->state;
    if (self == NULL)
        return;
    for (size_t t = 0; t < self->length_count; t++)
        wl_clear_all(context->env, self->tables[t], WL_MOST_OF_A_LENGTH);
    if (self->probes != NULL)
        wl_clear_all(context->env, self->probes,
                     self->length_count * self->blocks * WL_PROBES_A_LAP);
    wl_scratch_free(context, self->probes);
    wl_scratch_free(context, self->answers);
    wl_scratch_free(context, self->members);
    wl_fixture_free(context);
}

static bool make_room(wl_context *context, const wl_table_type *type, size_t count) {
    return wl_fixture_left(context, count, NULL, 0, 0) &&
           (!type->has_values || wl_fixture_right(context, count, NULL, 0, 0));
}

/* A value is made right after its key, as a program makes them. */
static bool make_items(wl_context *context, size_t first_id, size_t count) {
    const wl_fixture *fixture = context->state;
    wl_maker *make = wl_key_maker(context);
    for (size_t i = 0; i < count; i++)
        if ((fixture->left[i] = make(context, first_id + i, 0)) == NULL ||
            (fixture->right != NULL &&
             (fixture->right[i] = wl_make_int(context, first_id + i, 0)) == NULL))
            return wl_call_failed(context);
    return true;
}

static bool set_up_items(wl_context *context, const wl_table_type *type, size_t count) {
    return make_room(context, type, count) && make_items(context, 0, count);
}

static bool build(wl_context *context, const wl_table_type *type, wl_object **table, size_t first,
                  size_t length) {
    wl_tables *self = context->state;
    wl_object **values = type->has_values ? self->fixture.right + first : NULL;
    *table = type->build(context->env, self->fixture.left + first, values, length);
    return (*table != NULL &&
            (is_large(context) || wl_mix_items(context->env, *table, &self->digest))) ||
           wl_call_failed(context);
}

bool wl_tables_for_building(wl_context *context, const wl_table_type *type) {
    wl_tables *self = tables_new(context, is_large(context) ? 1 : WL_MOST_LENGTHS);
    if (self == NULL)
        return false;
    if (is_large(context))
        return set_up_items(context, type, longest_of(self));
    self->each = longest_of(self) == TINY_LENGTH ? TINY_TABLES : 1;
    context->operations *= self->each;
    wl_key_kind kind = kind_of(context);
    return set_up_items(context, type,
                        kind == WL_CONSECUTIVE ? CONSECUTIVE_KEYS
                        : kind == WL_SPACED    ? SPACED_KEYS
                                               : BUILDING_KEYS);
}

wl_lap wl_building_lap(const wl_context *context, wl_random *random) {
    const wl_tables *self = context->state;
    size_t count = self->fixture.left_count;
    if (is_large(context) || kind_of(context) == WL_CONSECUTIVE || kind_of(context) == WL_SPACED)
        return wl_lap_ascending(wl_random_below(random, count - longest_of(self) + 1));
    return wl_lap_shuffled(random, count);
}

static bool probes_are_cached(const wl_tables *self) {
    return self->blocks <= MOST_CACHED_BLOCKS;
}

static bool make_probes(wl_context *context, size_t t, size_t first_id, bool present,
                        wl_random *random) {
    wl_tables *self = context->state;
    wl_maker *make = wl_key_maker(context);
    size_t count = self->blocks * WL_PROBES_A_LAP;
    for (size_t i = t * count; i < (t + 1) * count; i++) {
        size_t id = present ? first_id + wl_random_below(random, self->lengths[t])
                            : self->fixture.left_count + i;
        if ((self->probes[i] = make(context, id, 0)) == NULL)
            return wl_call_failed(context);
        if (present)
            self->answers[i / WL_PROBES_A_LAP] +=
                self->fixture.right != NULL ? (uint64_t)wl_value_of(context, id) : 1;
    }
    return true;
}

/* The tables share their keys, except tiny ones, which would then be all the same. */
bool wl_tables_for_lookups(wl_context *context, const wl_table_type *type, bool present) {
    wl_tables *self = tables_new(context, usual_length_count(context));
    if (self == NULL)
        return false;
    size_t count = self->length_count, apart = longest_of(self) == TINY_LENGTH ? TINY_LENGTH : 0;
    self->blocks = wl_named_length(context) / KEYS_A_PROBE / WL_PROBES_A_LAP + 1;
    self->laps = probes_are_cached(self) && self->blocks > LEAST_LAPS ? self->blocks : LEAST_LAPS;
    context->operations = count * self->laps * WL_PROBES_A_LAP;
    self->probes =
        wl_scratch_new(context, count * self->blocks * WL_PROBES_A_LAP, sizeof *self->probes);
    self->answers = wl_scratch_new(context, count * self->blocks, sizeof *self->answers);
    bool fine = self->probes != NULL && self->answers != NULL &&
                set_up_items(context, type, (count - 1) * apart + longest_of(self));
    wl_random random = {context->seed};
    for (size_t t = 0; fine && t < count; t++)
        fine = build(context, type, self->tables[t], t * apart, self->lengths[t]) &&
               make_probes(context, t, t * apart, present, &random);
    return fine;
}

/* Probes that no cache holds are read in ascending order, which the processor fetches ahead, and
 * each pass goes on where the last one stopped. */
bool wl_run_lookups(wl_context *context, uint64_t *checksum, wl_lap_of_lookups *look_up) {
    const wl_tables *self = context->state;
    wl_random random = wl_pass_random(context);
    for (size_t t = 0; t < self->length_count; t++) {
        for (size_t i = 0; i < self->laps; i++) {
            size_t block = t * self->blocks + (context->pass * self->laps + i) % self->blocks;
            wl_lap lap = probes_are_cached(self) ? wl_lap_shuffled(&random, WL_PROBES_A_LAP)
                                                 : wl_lap_ascending(0);
            uint64_t sum;
            if (!look_up(context->env, self->tables[t][0], self->probes + block * WL_PROBES_A_LAP,
                         lap, &sum))
                return wl_call_failed(context);
            if (sum != self->answers[block])
                return wl_fail(context, "a lookup gave a wrong answer");
        }
    }
    *checksum = wl_mix(self->digest, self->answers[0]);
    return true;
}

bool wl_tables_for_walks(wl_context *context, const wl_table_type *type) {
    wl_tables *self = tables_new(context, usual_length_count(context));
    if (self == NULL || !make_room(context, type, longest_of(self)))
        return false;
    self->each = is_large(context) ? 2 : WL_MOST_OF_A_LENGTH;
    wl_fixture *items = &self->fixture;
    for (size_t t = 0, first_id = 0; t < self->length_count; t++) {
        size_t length = self->lengths[t];
        for (size_t i = 0; i < self->each; i++, first_id += length / 2) {
            if (!make_items(context, first_id, length) ||
                !build(context, type, &self->tables[t][i], 0, length))
                return false;
            wl_clear_all(context->env, items->left, items->left_count);
            wl_clear_all(context->env, items->right, items->right_count);
        }
    }
    return true;
}

bool wl_tables_for_churn(wl_context *context, const wl_table_type *type) {
    wl_tables *self = tables_new(context, WL_MOST_LENGTHS);
    if (self == NULL)
        return false;
    context->operations = self->length_count * WL_CHURN_KEYS;
    self->members = wl_scratch_new(context, self->length_count * WL_CHURN_LAP, sizeof(wl_object *));
    bool fine = self->members != NULL && set_up_items(context, type, WL_CHURN_KEYS);
    for (size_t t = 0; fine && t < self->length_count; t++) {
        memcpy(self->members + t * WL_CHURN_LAP, self->fixture.left,
               self->lengths[t] * sizeof(wl_object *));
        fine = build(context, type, self->tables[t], 0, self->lengths[t]);
    }
    return fine;
}
