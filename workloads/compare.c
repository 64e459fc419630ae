/* Compares, searches and sorts. Equal items are distinct objects, so identity never decides. */
#include "fixture.h"

enum {
    LENGTH = 4,
    SEARCHED_LENGTH = 8,
    /* No order hides where one set's keys lie, so there are too many sets to learn. */
    SET_PAIRS = 256,
    SET_LENGTH = 64,
    SORTED_LENGTH = 1000,
    ACCESSED_LENGTH = 8,
};

typedef enum { FIRST_DIFFERS, LAST_DIFFERS, EQUAL, PREFIX } difference;

/* What to set against wl_make_tuple's tuple of LENGTH items for the same id. */
static wl_object *make_counterpart(wl_context *context, size_t id, size_t how) {
    size_t changed = how == FIRST_DIFFERS ? 0 : how == LAST_DIFFERS ? LENGTH - 1 : SIZE_MAX;
    size_t length = LENGTH + (how == PREFIX);
    wl_object *items[LENGTH + 1];
    for (size_t i = 0; i < length; i++)
        items[i] = wl_make_int(context, (id + (i == changed)) * LENGTH + i, 0);
    return wl_tuple_taking(context->env, items, length);
}

static bool set_up_tuples(wl_context *context) {
    return wl_fixture_new(context, WL_PASS_OPERATIONS) != NULL &&
           wl_fixture_left(context, WL_SMALL_INPUTS, wl_make_tuple, 0, LENGTH) &&
           wl_fixture_right(context, WL_SMALL_INPUTS, make_counterpart, 0,
                            context->workload->parameter);
}

/* The arrays' length is a power of two. Where every pair takes the same branches there is nothing
 * to learn, and they need not be shuffled. */
__attribute__((always_inline)) static inline bool
compare_each(wl_context *context, uint64_t *checksum, wl_operator op, bool shuffled) {
    wl_env *env = context->env;
    const wl_fixture *fixture = context->state;
    wl_object **left = fixture->left, **right = fixture->right;
    size_t count = fixture->left_count, operations = context->operations;
    wl_random random = wl_pass_random(context);
    uint64_t sum = 0;
    for (size_t done = 0; done < operations; done += count) {
        wl_lap lap = wl_lap_shuffled(&random, count);
        for (size_t i = 0; i < count; i++) {
            size_t at = shuffled ? wl_lap_next(&lap) : i;
            wl_escape(left);
            int holds = wl_compare(env, left[at], right[at], op);
            if (holds < 0)
                return wl_call_failed(context);
            sum = shuffled ? sum + (uint64_t)holds : wl_mix(sum, (uint64_t)holds);
        }
    }
    *checksum = sum;
    return true;
}

static bool run_equal(wl_context *context, uint64_t *checksum) {
    return compare_each(context, checksum, WL_EQ, false);
}

static bool run_equal_sets(wl_context *context, uint64_t *checksum) {
    return compare_each(context, checksum, WL_EQ, true);
}

static bool run_less(wl_context *context, uint64_t *checksum) {
    return compare_each(context, checksum, WL_LT, true);
}

static bool run_subset(wl_context *context, uint64_t *checksum) {
    return compare_each(context, checksum, WL_LE, true);
}

/* Each place in the tuple in turn, and then a value that it lacks. */
static wl_object *make_sought(wl_context *context, size_t id, size_t length) {
    return wl_make_int(context, id * length + id % (length + 1), 0);
}

static bool set_up_search(wl_context *context) {
    return wl_fixture_new(context, WL_PASS_OPERATIONS) != NULL &&
           wl_fixture_left(context, WL_SMALL_INPUTS, wl_make_tuple, 0, SEARCHED_LENGTH) &&
           wl_fixture_right(context, WL_SMALL_INPUTS, make_sought, 0, SEARCHED_LENGTH);
}

static bool run_search(wl_context *context, uint64_t *checksum) {
    const wl_fixture *fixture = context->state;
    wl_random random = wl_pass_random(context);
    uint64_t sum = 0;
    for (size_t done = 0; done < WL_PASS_OPERATIONS; done += WL_SMALL_INPUTS) {
        wl_lap lap = wl_lap_shuffled(&random, WL_SMALL_INPUTS);
        for (size_t i = 0; i < WL_SMALL_INPUTS; i++) {
            size_t at = wl_lap_next(&lap);
            int found = wl_tuple_contains(context->env, fixture->left[at], fixture->right[at]);
            if (found < 0)
                return wl_call_failed(context);
            sum += (uint64_t)found;
        }
    }
    *checksum = sum;
    return true;
}

/* The first item has few values, so later items decide many comparisons. */
static wl_object *make_record(wl_context *context, size_t id, size_t shape) {
    wl_object *items[] = {wl_int_new(context->env, 1000 + wl_value_of(context, id) % 32),
                          wl_make_int(context, id, shape), wl_make_float(context, id, shape)};
    return wl_tuple_taking(context->env, items, 3);
}

static bool set_up_sort(wl_context *context) {
    return wl_fixture_new(context, SORTED_LENGTH) != NULL &&
           wl_fixture_left(context, SORTED_LENGTH, make_record, 0, 0);
}

static bool run_sort(wl_context *context, uint64_t *checksum) {
    wl_env *env = context->env;
    wl_object **records = ((wl_fixture *)context->state)->left, *list = wl_list_new(env);
    wl_random random = wl_pass_random(context);
    wl_lap lap = wl_lap_shuffled(&random, WL_SMALL_INPUTS);
    bool sorted = list != NULL;
    for (size_t i = 0; sorted && i < WL_SMALL_INPUTS; i++) {
        size_t at = wl_lap_next(&lap);
        sorted = at >= SORTED_LENGTH || wl_list_append(env, list, records[at]);
    }
    sorted = sorted && wl_list_sort(env, list);
    uint64_t sum = 0;
    for (size_t i = 0; sorted && i < SORTED_LENGTH; i++)
        sum = wl_mix(sum, (uint64_t)wl_int_value(wl_tuple_item(wl_list_item(list, i), 1)));
    wl_xdecref(env, list);
    *checksum = sum;
    return sorted || wl_call_failed(context);
}

/* The set of twice the length for an id holds that of the length for twice the id. */
static wl_object *make_half_set(wl_context *context, size_t id, size_t length) {
    return wl_make_set(context, 2 * id, length / 2);
}

static bool set_up_sets(wl_context *context, wl_maker *make_left) {
    return wl_fixture_new(context, SET_PAIRS) != NULL &&
           wl_fixture_left(context, SET_PAIRS, make_left, 0, SET_LENGTH) &&
           wl_fixture_right(context, SET_PAIRS, wl_make_set, 0, SET_LENGTH);
}

static bool set_up_equal_sets(wl_context *context) {
    return set_up_sets(context, wl_make_set);
}

static bool set_up_subsets(wl_context *context) {
    return set_up_sets(context, make_half_set);
}

static bool set_up_access(wl_context *context) {
    wl_maker *make = context->workload->parameter ? wl_make_list : wl_make_tuple;
    return wl_fixture_new(context, WL_PASS_OPERATIONS) != NULL &&
           wl_fixture_left(context, WL_SMALL_INPUTS, make, 0, ACCESSED_LENGTH);
}

__attribute__((always_inline)) static inline bool
access_each(wl_context *context, uint64_t *checksum, wl_object *(*item_at)(wl_object *, size_t)) {
    wl_object **sequences = ((wl_fixture *)context->state)->left;
    uint64_t sum = 0;
    for (size_t i = 0; i < WL_PASS_OPERATIONS; i++) {
        wl_escape(sequences);
        wl_object *item = item_at(sequences[i % WL_SMALL_INPUTS], i / 512 % ACCESSED_LENGTH);
        sum = wl_mix(sum, (uint64_t)wl_int_value(item));
    }
    *checksum = sum;
    return true;
}

static bool run_tuple_access(wl_context *context, uint64_t *checksum) {
    return access_each(context, checksum, wl_tuple_item);
}

static bool run_list_access(wl_context *context, uint64_t *checksum) {
    return access_each(context, checksum, wl_list_item);
}

#define REVISED(number, name, summary, parameter, set_up, pass)                                    \
    {                                                                                              \
        "compare/" name, summary, 0, parameter, NULL, set_up, pass, wl_fixture_free,               \
            .revision = (number)                                                                   \
    }
#define COMPARE(...) REVISED(1, __VA_ARGS__)
#define VARIED(...) REVISED(2, __VA_ARGS__)

const wl_workload wl_group_compare[] = {
    COMPARE("tuple_eq/first", "== of 4-tuples whose first items differ", FIRST_DIFFERS,
            set_up_tuples, run_equal),
    COMPARE("tuple_eq/last", "== of 4-tuples whose last items differ", LAST_DIFFERS, set_up_tuples,
            run_equal),
    COMPARE("tuple_eq/equal", "== of equal 4-tuples", EQUAL, set_up_tuples, run_equal),
    VARIED("tuple_lt/first", "< of 4-tuples whose first items differ", FIRST_DIFFERS, set_up_tuples,
           run_less),
    VARIED("tuple_lt/last", "< of 4-tuples whose last items differ", LAST_DIFFERS, set_up_tuples,
           run_less),
    VARIED("tuple_lt/prefix", "< of a 4-tuple and a 5-tuple that starts with it", PREFIX,
           set_up_tuples, run_less),
    VARIED("tuple_in/8", "x in a tuple of 8 ints, at each place or absent", 0, set_up_search,
           run_search),
    VARIED("sort/1e3", "Sorts 1000 (int, int, float) tuples; per tuple", 0, set_up_sort, run_sort),
    VARIED("set_eq/64", "== of equal sets of 64 ints", 0, set_up_equal_sets, run_equal_sets),
    VARIED("subset/32", "<= of a set of 32 ints and one of 64", 0, set_up_subsets, run_subset),
    COMPARE("access/tuple", "Reads an item of a tuple", 0, set_up_access, run_tuple_access),
    COMPARE("access/list", "Reads an item of a list, one pointer further", 1, set_up_access,
            run_list_access),
    {0},
};
