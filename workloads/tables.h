/* What the set and dict workloads share: their keys, their tables, and the order of a pass.
 *
 * The cost of a table is a sawtooth over its length, as it fills and grows. So a workload takes
 * several tables, whose lengths spread evenly over one doubling around the length in its name. */
#pragma once

#include "fixture.h"

typedef enum {
    WL_SCATTERED,
    WL_SIGNED,
    WL_CONSECUTIVE,
    /* Multiples of 8, like offsets or addresses, which crowd an eighth of a table's slots. */
    WL_SPACED,
    WL_STRS,
    WL_PAIRS,
    /* Three small ints, like a position or a state in a search. */
    WL_POSITIONS,
} wl_key_kind;

/* A workload's parameter. */
#define WL_KEYS(length, kind) ((size_t)(kind) << 32 | (length))
/* Its length follows the scale, and it needs a process of its own. */
#define WL_IS_LARGE(parameter) ((uint32_t)(parameter) >= 100000)

size_t wl_named_length(const wl_context *context);
wl_maker *wl_key_maker(const wl_context *context);

typedef struct wl_table_type {
    /* A table of these, or NULL. */
    wl_object *(*build)(wl_env *env, wl_object *const *keys, wl_object *const *values,
                        size_t count);
    /* Each key has an int of its own for a value. */
    bool has_values;
} wl_table_type;

enum { WL_MOST_LENGTHS = 4, WL_MOST_OF_A_LENGTH = 8, WL_PROBES_A_LAP = 1024 };

/* The context's state. Each wl_tables_for call sets it up, and the operations of a pass. */
typedef struct wl_tables {
    /* Keys on the left, and their values on the right. */
    wl_fixture fixture;
    size_t lengths[WL_MOST_LENGTHS], length_count;
    wl_object *tables[WL_MOST_LENGTHS][WL_MOST_OF_A_LENGTH];
    /* How many of each length there are, or a pass builds. */
    size_t each;
    /* Sums up the keys of small tables, in their order. */
    uint64_t digest;

    /* For lookups: blocks of probes for each length, and what a block's answers add up to. */
    wl_object **probes;
    uint64_t *answers;
    size_t blocks, laps;

    /* For churn: the keys of each table as a ring, borrowed, and where the oldest is. */
    wl_object **members;
    size_t oldest[WL_MOST_LENGTHS];
} wl_tables;

void wl_tables_free(wl_context *context);

/* Keys from which a pass builds `each` tables of each length. A large one is built once, like a
 * program's, and so has a single length. */
bool wl_tables_for_building(wl_context *context, const wl_table_type *type);
/* The keys for all the tables of one length. */
wl_lap wl_building_lap(const wl_context *context, wl_random *random);

/* One table of each length, and probes that equal its keys but are other objects, or that it lacks.
 */
bool wl_tables_for_lookups(wl_context *context, const wl_table_type *type, bool present);
/* Looks up WL_PROBES_A_LAP probes, and adds up the values or, if there are none, the finds. */
typedef bool wl_lap_of_lookups(wl_env *env, wl_object *table, wl_object *const *probes, wl_lap lap,
                               uint64_t *sum);
bool wl_run_lookups(wl_context *context, uint64_t *checksum, wl_lap_of_lookups *look_up);

/* Several tables of each length, each sharing half its keys with the next. No order hides where a
 * table's keys lie from a walk over it, so passes take different ones. */
bool wl_tables_for_walks(wl_context *context, const wl_table_type *type);

/* One of those tables, and after it the next. */
static inline wl_object *const *wl_pick_tables(const wl_tables *self, size_t length_index,
                                               wl_random *random) {
    return &self->tables[length_index][wl_random_below(random, self->each - 1)];
}

enum { WL_CHURN_LAP = 2048, WL_CHURN_KEYS = 2 * WL_CHURN_LAP };

bool wl_tables_for_churn(wl_context *context, const wl_table_type *type);

/* New keys come from the two halves of the keys in turn. A half is longer than any table, so no
 * new key is still a member. */
__attribute__((always_inline)) static inline bool
wl_run_churn(wl_context *context, uint64_t *checksum,
             bool (*replace)(wl_env *, wl_object *table, wl_object *old, wl_object *young)) {
    wl_env *env = context->env;
    wl_tables *self = context->state;
    wl_random random = wl_pass_random(context);
    for (size_t t = 0; t < self->length_count; t++) {
        wl_object *table = self->tables[t][0], **members = self->members + t * WL_CHURN_LAP;
        size_t oldest = self->oldest[t], length = self->lengths[t];
        for (size_t half = 2; half-- > 0;) {
            wl_object **keys = self->fixture.left + half * WL_CHURN_LAP;
            wl_lap lap = wl_lap_shuffled(&random, WL_CHURN_LAP);
            for (size_t i = 0; i < WL_CHURN_LAP; i++) {
                wl_object *young = keys[wl_lap_next(&lap)];
                if (!replace(env, table, members[oldest], young))
                    return wl_call_failed(context);
                members[oldest] = young;
                oldest = oldest + 1 == length ? 0 : oldest + 1;
            }
        }
        self->oldest[t] = oldest;
    }
    *checksum = self->digest;
    return true;
}
