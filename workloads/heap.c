/* Keeps many objects alive, so that the allocator and not a freelist does the work. `left` holds
 * the ints that the objects share and `right` the objects. One operation is one object's life.
 *
 * A program builds its heap once and pays for every page. Repeated passes would hide that from an
 * allocator that keeps freed memory, so these are timed cold. */
#include "fixture.h"

enum {
    MARK_EVERY = 16384,
    LONGEST_TUPLE = 32,
    LIFETIME_TURNS = 4,
    LIFETIME_LENGTHS = 8,
    /* Twice what a tuple freelist holds. With no more than it holds, no call reaches the allocator.
     */
    LEAST_SLOTS_A_LENGTH = 4000,
    ONE_SURVIVOR_IN = 64,
    ONE_CARRIED_OVER_IN = 8,
    CYCLE_TURNS = 4,
};

static const size_t phase_lengths[] = {2, 12, 5, 24};
enum { PHASES = sizeof phase_lengths / sizeof *phase_lengths };

static bool set_up_turns(wl_context *context, size_t turns, size_t least_slots) {
    size_t slots = wl_scaled(context, context->workload->parameter);
    slots = slots > least_slots ? slots : least_slots;
    return wl_fixture_new(context, slots * turns) != NULL &&
           wl_fixture_left(context, WL_SMALL_INPUTS + LONGEST_TUPLE, wl_make_int, 0, 0) &&
           wl_fixture_right(context, slots, NULL, 0, 0);
}

static bool set_up_once(wl_context *context) {
    return set_up_turns(context, 1, LEAST_SLOTS_A_LENGTH);
}

static inline void note_progress(wl_context *context, size_t step) {
    if (step % MARK_EVERY == 0)
        wl_mark(context, WL_PROGRESS);
}

static inline wl_object *new_tuple(wl_context *context, size_t step, size_t length) {
    const wl_fixture *fixture = context->state;
    note_progress(context, step);
    return wl_tuple_of(context->env, fixture->left + step % WL_SMALL_INPUTS, length);
}

/* Empties a slot, and mixes in what its tuple held. */
static inline uint64_t drop(wl_env *env, wl_object **slot, uint64_t sum) {
    if (*slot == NULL)
        return sum;
    sum = wl_mix(sum, (uint64_t)wl_int_value(wl_tuple_item(*slot, 0)) + wl_tuple_length(*slot));
    wl_decref(env, *slot);
    *slot = NULL;
    return sum;
}

static uint64_t drop_all(wl_context *context, uint64_t sum) {
    const wl_fixture *fixture = context->state;
    for (size_t i = 0; i < fixture->right_count; i++) {
        note_progress(context, i);
        sum = drop(context->env, &fixture->right[i], sum);
    }
    return sum;
}

static bool run_live(wl_context *context, uint64_t *checksum) {
    const wl_fixture *fixture = context->state;
    for (size_t i = 0; i < fixture->right_count; i++)
        if ((fixture->right[i] = new_tuple(context, i, 2)) == NULL)
            return wl_call_failed(context);
    wl_mark(context, WL_PEAK);
    *checksum = drop_all(context, 0);
    wl_mark(context, WL_FREED);
    return true;
}

static bool set_up_lifetimes(wl_context *context) {
    return set_up_turns(context, LIFETIME_TURNS, (size_t)LIFETIME_LENGTHS * LEAST_SLOTS_A_LENGTH);
}

/* Each new object takes a random one's place, so lifetimes are exponential. */
static bool run_lifetimes(wl_context *context, uint64_t *checksum) {
    const wl_fixture *fixture = context->state;
    wl_random random = {context->seed};
    uint64_t sum = 0;
    for (size_t i = 0; i < context->operations; i++) {
        size_t slots = fixture->right_count;
        wl_object **slot = &fixture->right[i < slots ? i : wl_random_below(&random, slots)];
        sum = drop(context->env, slot, sum);
        if ((*slot = new_tuple(context, i, 1 + wl_random_below(&random, LIFETIME_LENGTHS))) == NULL)
            return wl_call_failed(context);
    }
    wl_mark(context, WL_PEAK);
    *checksum = drop_all(context, sum);
    wl_mark(context, WL_FREED);
    return true;
}

/* The survivors stay, until teardown or a profiler's next pass takes their slots. */
static bool run_survivors(wl_context *context, uint64_t *checksum) {
    const wl_fixture *fixture = context->state;
    for (size_t i = 0; i < fixture->right_count; i++) {
        wl_xdecref(context->env, fixture->right[i]);
        if ((fixture->right[i] = new_tuple(context, i, 3)) == NULL)
            return wl_call_failed(context);
    }
    wl_mark(context, WL_PEAK);
    wl_random random = {context->seed};
    uint64_t sum = 0;
    for (size_t i = 0; i < fixture->right_count; i++) {
        note_progress(context, i);
        if (wl_random_below(&random, ONE_SURVIVOR_IN) != 0)
            sum = drop(context->env, &fixture->right[i], sum);
    }
    *checksum = sum;
    wl_mark(context, WL_FREED);
    return true;
}

static bool set_up_phases(wl_context *context) {
    if (!set_up_turns(context, 1, LEAST_SLOTS_A_LENGTH))
        return false;
    size_t slots = context->operations, carried = (slots - 1) / ONE_CARRIED_OVER_IN + 1;
    context->operations += (PHASES - 1) * (slots - carried);
    return true;
}

/* Memory freed in one size must be reused for another, around the first phase's leftovers. */
static bool run_phases(wl_context *context, uint64_t *checksum) {
    const wl_fixture *fixture = context->state;
    uint64_t sum = 0;
    for (size_t phase = 0; phase < PHASES; phase++) {
        for (size_t i = 0; phase > 0 && i < fixture->right_count; i++) {
            note_progress(context, i);
            if (i % ONE_CARRIED_OVER_IN != 0)
                sum = drop(context->env, &fixture->right[i], sum);
        }
        for (size_t i = 0; i < fixture->right_count; i++)
            if (fixture->right[i] == NULL &&
                (fixture->right[i] = new_tuple(context, i, phase_lengths[phase])) == NULL)
                return wl_call_failed(context);
        wl_mark(context, WL_PROGRESS);
    }
    wl_mark(context, WL_PEAK);
    *checksum = drop_all(context, sum);
    wl_mark(context, WL_FREED);
    return true;
}

/* A tuple of an int and a list that holds the tuple. */
static wl_object *new_cycle(wl_env *env, wl_object *label) {
    wl_object *list = wl_list_new(env);
    wl_object *tuple = list != NULL ? wl_tuple_pack2(env, label, list) : NULL;
    if (tuple != NULL && !wl_list_append(env, list, tuple)) {
        wl_decref(env, tuple);
        tuple = NULL;
    }
    wl_xdecref(env, list);
    return tuple;
}

static bool set_up_cycles(wl_context *context) {
    /* No freelist holds a list's items. */
    return set_up_turns(context, CYCLE_TURNS, 1);
}

/* What each collection finds stays out of the checksum: in CPython the interpreter's own objects
 * count towards when a full one is due. */
static bool run_cycles(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    uint64_t sum = 0;
    for (size_t i = 0, at = 0; i < context->operations; i++) {
        note_progress(context, i);
        sum = drop(env, &fixture->right[at], sum);
        fixture->right[at] = new_cycle(env, fixture->left[i % WL_SMALL_INPUTS]);
        /* Polling CPython costs more than its bytecode loop's check, so it is done sparingly. */
        if (fixture->right[at] == NULL || (i % 16 == 0 && !wl_gc_poll(env)))
            return wl_call_failed(context);
        at = at + 1 == fixture->right_count ? 0 : at + 1;
    }
    wl_mark(context, WL_PEAK);
    *checksum = drop_all(context, sum);
    wl_gc_collect(env);
    wl_mark(context, WL_FREED);
    return true;
}

#define FLAGGED(flags, name, summary, slots, set_up, pass)                                         \
    {                                                                                              \
        "heap/" name, summary, WL_OWN_PROCESS | WL_COLD | WL_EXPLAINS_MEMORY | (flags), slots,     \
            NULL, set_up, pass, wl_fixture_free, .revision = 2                                     \
    }
#define HEAP(...) FLAGGED(0, __VA_ARGS__)

const wl_workload wl_group_heap[] = {
    HEAP("live/1e6", "Makes a million pairs in a fresh process, then frees them all", 1000000,
         set_up_once, run_live),
    {"heap/regrow/1e6", "The same again, just after they were freed",
     WL_OWN_PROCESS | WL_REGROWS | WL_NO_HEADLINE, 1000000, .setup = set_up_once, .run = run_live,
     .teardown = wl_fixture_free},
    HEAP("lifetimes", "100,000 tuples of 1 to 8 items, replaced at random", 100000,
         set_up_lifetimes, run_lifetimes),
    HEAP("survivors", "Makes 400,000 tuples and keeps 1 in 64, scattered", 400000, set_up_once,
         run_survivors),
    HEAP("phases", "100,000 tuples whose length shifts in four phases", 100000, set_up_phases,
         run_phases),
    FLAGGED(WL_NEEDS_COLLECTOR, "cycles", "40,000 live cycles turning over, with the collector on",
            40000, set_up_cycles, run_cycles),
    {0},
};
