/* Work on which the collector runs as it does in a program: whenever it is due, between two
 * statements. What it does stays out of the checksums, so that releases can be compared.
 *
 * All that lives hangs from a global variable, because an incremental collector treats what only C
 * holds as suspect and scans it over and over. Freeing it at the end is not timed. */
#include "fixture.h"

enum {
    MARK_EVERY = 16384,
    /* The containers of a program that has just started. Their number decides when the first full
     * collection is due, so it is made the same on our core and in every interpreter. */
    RESIDENTS = 10000,
    GRID_WIDTH = 1000,
    /* A parent and its child. Each is a list with room for four items. */
    CYCLE_LISTS = 2,
    LIST_BYTES = 88,
    BYTES_HEADER = 33,
    LARGEST_BUFFER = 32 << 10,
};

typedef struct churn {
    size_t cycles, alive, buffer_bytes, old_records;
} churn;

typedef struct state {
    /* `first` is the global list. Every cycle, live or dead, holds `second` once. */
    wl_fixture fixture;
    /* The list of live cycles, borrowed. */
    wl_object *alive;
    churn shape;
    size_t collections_before[WL_GENERATIONS], most_dead_cycles;
    bool has_run;
} state;

static void note_garbage(state *self) {
    if (self->fixture.second == NULL)
        return;
    size_t cycles = wl_reference_count(self->fixture.second) - 1, alive = self->shape.alive;
    if (cycles > alive + self->most_dead_cycles)
        self->most_dead_cycles = cycles - alive;
}

__attribute__((noinline)) static bool collect(wl_context *context) {
    note_garbage(context->state);
    wl_collecting(context, true);
    bool fine = wl_gc_poll(context->env);
    wl_collecting(context, false);
    return fine;
}

static inline bool end_statement(wl_context *context, size_t step, size_t mark_every) {
    if ((step & (mark_every - 1)) == 0)
        wl_mark(context, WL_PROGRESS);
    return !wl_gc_is_due(context->env) || collect(context);
}

/* Steals `made`, which may be NULL, and lends it back. */
static wl_object *keep(wl_context *context, wl_object *made) {
    const wl_fixture *fixture = context->state;
    bool kept = made != NULL && wl_list_append(context->env, fixture->first, made);
    wl_xdecref(context->env, made);
    return kept ? made : NULL;
}

/* Before the baseline of RSS, as an interpreter's own objects are. */
static bool house_residents(wl_context *context) {
    wl_env *env = context->env;
    state *self = context->state = wl_scratch_new(context, 1, sizeof(state));
    if (self == NULL)
        return false;
    size_t count = 0;
    bool fine = (self->fixture.first = wl_list_new(env)) != NULL &&
                wl_gc_set_global(env, self->fixture.first) && wl_gc_count_tracked(env, &count);
    for (; fine && count < RESIDENTS; count++)
        fine = keep(context, wl_list_new(env)) != NULL;
    return fine || wl_call_failed(context);
}

/* Ends set-up with all that it made in the oldest generation, and no collection due. */
static bool settle(wl_context *context) {
    state *self = context->state;
    if (!wl_gc_poll(context->env) || !wl_gc_collections(context->env, self->collections_before))
        return wl_call_failed(context);
    wl_gc_collect(context->env);
    self->collections_before[WL_GENERATIONS - 1]++;
    return true;
}

static bool finish(wl_context *context) {
    state *self = context->state;
    note_garbage(self);
    self->has_run = true;
    wl_mark(context, WL_PEAK);
    return true;
}

static void report(wl_context *context) {
    const state *self = context->state;
    size_t since[WL_GENERATIONS], total = 0;
    if (!wl_gc_collections(context->env, since))
        return;
    for (size_t i = 0; i < WL_GENERATIONS; i++)
        total += since[i] -= self->collections_before[i];
    wl_metric(context, "gc_collections", (double)total);
    wl_metric(context, "gc_full_collections", (double)since[WL_GENERATIONS - 1]);
    size_t buffer = self->shape.buffer_bytes > 0 ? BYTES_HEADER + self->shape.buffer_bytes : 0;
    wl_metric(context, "gc_most_garbage",
              (double)(self->most_dead_cycles * (CYCLE_LISTS + (buffer > 0))));
    wl_metric(context, "gc_most_garbage_bytes",
              (double)(self->most_dead_cycles * ((size_t)CYCLE_LISTS * LIST_BYTES + buffer)));
}

static void tear_down(wl_context *context) {
    const state *self = context->state;
    if (self != NULL && self->has_run)
        report(context);
    (void)wl_gc_set_global(context->env, wl_none(context->env));
    wl_fixture_free(context);
    wl_gc_collect(context->env);
}

static bool set_up_tuple_keys(wl_context *context) {
    context->operations = wl_scaled(context, context->workload->parameter);
    return settle(context);
}

/* d[x, y] = i */
static bool run_tuple_keys(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    wl_object *dict = keep(context, wl_dict_new(env));
    bool fine = dict != NULL;
    for (size_t i = 0; fine && i < context->operations; i++) {
        wl_object *place[] = {wl_int_new(env, (int64_t)(i / GRID_WIDTH)),
                              wl_int_new(env, (int64_t)(i % GRID_WIDTH))};
        wl_object *item[] = {wl_tuple_taking(env, place, 2), wl_int_new(env, (int64_t)i)};
        fine = item[0] != NULL && item[1] != NULL && wl_dict_set(env, dict, item[0], item[1]);
        wl_clear_all(env, item, 2);
        fine = fine && end_statement(context, i, MARK_EVERY);
    }
    if (!fine)
        return wl_call_failed(context);
    *checksum = wl_dict_length(dict);
    return finish(context);
}

/* records.append({"id": i, "tags": [i]}), with the two strs on the left. */
static bool append_record(wl_context *context, wl_object *records, size_t id) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    wl_object *parts[] = {wl_make_int(context, id, 0), wl_list_new(env), wl_dict_new(env)};
    wl_object *number = parts[0], *tags = parts[1], *record = parts[2];
    bool fine =
        number != NULL && tags != NULL && record != NULL && wl_list_append(env, tags, number) &&
        wl_dict_set(env, record, fixture->left[0], number) &&
        wl_dict_set(env, record, fixture->left[1], tags) && wl_list_append(env, records, record);
    wl_clear_all(env, parts, 3);
    return fine;
}

static bool set_up_containers(wl_context *context) {
    context->operations = wl_scaled(context, context->workload->parameter);
    return wl_fixture_left(context, 2, wl_make_str, 0, 0) && settle(context);
}

static bool run_containers(wl_context *context, uint64_t *checksum) {
    wl_object *records = keep(context, wl_list_new(context->env));
    bool fine = records != NULL;
    for (size_t i = 0; fine && i < context->operations; i++)
        fine = append_record(context, records, i) && end_statement(context, i, MARK_EVERY);
    if (!fine)
        return wl_call_failed(context);
    *checksum = wl_list_length(records);
    return finish(context);
}

enum { SMALL, BUFFERS, OLD_HEAP };
static const churn shapes[] = {
    [SMALL] = {.cycles = 400000, .alive = 64},
    [BUFFERS] = {.cycles = 13000, .alive = 64, .buffer_bytes = LARGEST_BUFFER},
    /* These live long enough for many to join the old heap, which makes full collections due. */
    [OLD_HEAP] = {.cycles = 200000, .alive = 4000, .old_records = 100000},
};

static bool set_up_churn(wl_context *context) {
    wl_env *env = context->env;
    state *self = context->state;
    self->shape = shapes[context->workload->parameter];
    context->operations = wl_scaled(context, self->shape.cycles);
    if (!wl_fixture_left(context, 2, wl_make_str, 0, 0))
        return false;
    self->fixture.second = wl_make_float(context, 0, 0);
    self->alive = keep(context, wl_list_new(env));
    wl_object *records = keep(context, wl_list_new(env));
    bool fine = self->fixture.second != NULL && self->alive != NULL && records != NULL;
    for (size_t i = 0; fine && i < self->shape.alive; i++)
        fine = wl_list_append(env, self->alive, wl_none(env));
    size_t old = (size_t)((double)self->shape.old_records * context->scale);
    for (size_t i = 0; fine && i < old; i++)
        fine = append_record(context, records, i);
    return fine ? settle(context) : wl_call_failed(context);
}

/* Like a response and its stream, which know each other, and the body that one of them holds. */
static wl_object *new_cycle(wl_env *env, wl_object *marker, size_t buffer_bytes) {
    static char body[LARGEST_BUFFER];
    wl_object *parent = wl_list_new(env);
    wl_object *parts[] = {wl_list_new(env), buffer_bytes > 0 ? wl_bytes_new(env, body, buffer_bytes)
                                                             : wl_newref(wl_none(env))};
    bool fine = parent != NULL && parts[0] != NULL && parts[1] != NULL &&
                wl_list_append(env, parent, marker) && wl_list_append(env, parent, parts[0]) &&
                wl_list_append(env, parts[0], parts[1]) && wl_list_append(env, parts[0], parent);
    wl_clear_all(env, parts, 2);
    if (!fine)
        wl_xdecref(env, parent);
    return fine ? parent : NULL;
}

/* Each new cycle takes the oldest one's place. */
static bool run_churn(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const state *self = context->state;
    wl_object **alive = wl_list_items(self->alive);
    size_t mark_every = self->shape.buffer_bytes > 0 ? 128 : MARK_EVERY;
    uint64_t sum = 0;
    for (size_t i = 0, at = 0; i < context->operations; i++) {
        wl_xdecref(env, alive[at]);
        alive[at] = new_cycle(env, self->fixture.second, self->shape.buffer_bytes);
        if (alive[at] == NULL || !end_statement(context, i, mark_every))
            return wl_call_failed(context);
        sum = wl_mix(sum, wl_list_length(alive[at]));
        at = at + 1 == self->shape.alive ? 0 : at + 1;
    }
    *checksum = sum;
    return finish(context);
}

#define GC(name, summary, parameter, set_up, pass)                                                 \
    {                                                                                              \
        "gc/" name, summary, WL_OWN_PROCESS | WL_COLD | WL_COLLECTS, parameter, house_residents,   \
            set_up, pass, .teardown = tear_down                                                    \
    }

const wl_workload wl_group_gc[] = {
    GC("build/tuple_keys", "Builds a dict whose keys are 500,000 pairs of ints", 500000,
       set_up_tuple_keys, run_tuple_keys),
    GC("build/containers", "Builds a list of 200,000 dicts that each hold a list", 200000,
       set_up_containers, run_containers),
    GC("cycles/small", "400,000 short-lived cycles of two lists", SMALL, set_up_churn, run_churn),
    GC("cycles/buffers", "13,000 short-lived cycles that each hold 32 KiB", BUFFERS, set_up_churn,
       run_churn),
    GC("churn/old_heap", "200,000 cycles, 4000 at a time, beside 200,000 old containers", OLD_HEAP,
       set_up_churn, run_churn),
    {0},
};
