/* Inputs that most workloads share: two arrays of seeded objects and a few containers. */
#pragma once

#include "objects.h"

/* Operations in one pass of a small workload, over inputs that fit the nearer caches. */
enum { WL_PASS_OPERATIONS = 4096, WL_SMALL_INPUTS = 1024 };

/* Makes the object that stands for `id`; `shape` is a length, where that applies. Different ids
 * give unequal objects, and the same id an equal one that shares no parts. NULL on failure. */
typedef wl_object *wl_maker(wl_context *context, size_t id, size_t shape);

typedef struct wl_fixture {
    wl_object **left, **right;
    size_t left_count, right_count;
    wl_object *first, *second;
} wl_fixture;

/* Sets context->state. The fixture owns every object put in it. NULL on failure. */
wl_fixture *wl_fixture_new(wl_context *context, size_t operations);
void wl_fixture_free(wl_context *context);

/* Each fills its array with the objects for `count` ids from `first_id`, or with NULLs if there
 * is no maker. */
bool wl_fixture_left(wl_context *context, size_t count, wl_maker *make, size_t first_id,
                     size_t shape);
bool wl_fixture_right(wl_context *context, size_t count, wl_maker *make, size_t first_id,
                      size_t shape);

/* A scattered one-digit value beyond the cached ints, different for each id below 2^29. */
static inline int64_t wl_value_of(const wl_context *context, size_t id) {
    const uint64_t mask = (1u << 29) - 1;
    uint64_t bits = ((id + context->seed * 0x9e3779b9u) * 0x2545f491u) & mask;
    bits = ((bits ^ (bits >> 15)) * 0x1b873593u) & mask;
    return 1000 + (int64_t)(bits ^ (bits >> 13));
}

wl_maker wl_make_int, wl_make_signed_int, wl_make_large_int, wl_make_float, wl_make_str;
/* Of `shape` ints. */
wl_maker wl_make_tuple, wl_make_list, wl_make_set, wl_make_frozenset;

/* A tuple that steals the items; any of them may be NULL, and then so is the result. */
wl_object *wl_tuple_taking(wl_env *env, wl_object **items, size_t length);
