#include "fixture.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_SHAPE = 64 };

wl_fixture *wl_fixture_new(wl_context *context, size_t operations) {
    context->operations = operations;
    return context->state = wl_scratch_new(context, 1, sizeof(wl_fixture));
}

void wl_fixture_free(wl_context *context) {
    wl_fixture *fixture = context->state;
    if (fixture == NULL)
        return;
    wl_xdecref(context->env, fixture->first);
    wl_xdecref(context->env, fixture->second);
    wl_clear_all(context->env, fixture->left, fixture->left_count);
    wl_clear_all(context->env, fixture->right, fixture->right_count);
    wl_scratch_free(context, fixture->left);
    wl_scratch_free(context, fixture->right);
    wl_scratch_free(context, fixture);
    context->state = NULL;
}

static bool fill(wl_context *context, wl_object **objects, size_t count, wl_maker *make,
                 size_t first_id, size_t shape) {
    for (size_t i = 0; make != NULL && i < count; i++)
        if ((objects[i] = make(context, first_id + i, shape)) == NULL)
            return wl_call_failed(context);
    return true;
}

bool wl_fixture_left(wl_context *context, size_t count, wl_maker *make, size_t first_id,
                     size_t shape) {
    wl_fixture *fixture = context->state;
    if ((fixture->left = wl_scratch_new(context, count, sizeof *fixture->left)) == NULL)
        return false;
    fixture->left_count = count;
    return fill(context, fixture->left, count, make, first_id, shape);
}

bool wl_fixture_right(wl_context *context, size_t count, wl_maker *make, size_t first_id,
                      size_t shape) {
    wl_fixture *fixture = context->state;
    if ((fixture->right = wl_scratch_new(context, count, sizeof *fixture->right)) == NULL)
        return false;
    fixture->right_count = count;
    return fill(context, fixture->right, count, make, first_id, shape);
}

wl_object *wl_make_int(wl_context *context, size_t id, size_t shape) {
    (void)shape;
    return wl_int_new(context->env, wl_value_of(context, id));
}

wl_object *wl_make_signed_int(wl_context *context, size_t id, size_t shape) {
    (void)shape;
    int64_t value = wl_value_of(context, id);
    return wl_int_new(context->env, value & 1 << 9 ? value : -value);
}

/* Forty decimal digits, which are five of an int's. */
wl_object *wl_make_large_int(wl_context *context, size_t id, size_t shape) {
    (void)shape;
    int64_t part = wl_value_of(context, id);
    char decimal[96];
    snprintf(decimal, sizeof decimal, "1%013" PRId64 "%013" PRId64 "%013" PRId64, part, part * 7,
             part * 1009);
    return wl_int_from_text(context->env, decimal);
}

wl_object *wl_make_float(wl_context *context, size_t id, size_t shape) {
    (void)shape;
    return wl_float_new(context->env, (double)wl_value_of(context, id) / 1000);
}

wl_object *wl_make_str(wl_context *context, size_t id, size_t shape) {
    (void)shape;
    char text[32];
    int length = snprintf(text, sizeof text, "key-%" PRId64, wl_value_of(context, id));
    return wl_str_new(context->env, text, (size_t)length);
}

wl_object *wl_tuple_taking(wl_env *env, wl_object **items, size_t length) {
    bool whole = true;
    for (size_t i = 0; i < length; i++)
        whole &= items[i] != NULL;
    wl_object *tuple = whole ? wl_tuple_of(env, items, length) : NULL;
    wl_clear_all(env, items, length);
    return tuple;
}

wl_object *wl_make_tuple(wl_context *context, size_t id, size_t shape) {
    wl_object *items[MAX_SHAPE];
    for (size_t i = 0; i < shape; i++)
        items[i] = wl_make_int(context, id * shape + i, 0);
    return wl_tuple_taking(context->env, items, shape);
}

/* Steals `container`, which may be NULL. */
static wl_object *with_ints(wl_context *context, wl_object *container,
                            bool (*add)(wl_env *, wl_object *, wl_object *), size_t id,
                            size_t shape) {
    for (size_t i = 0; container != NULL && i < shape; i++) {
        wl_object *item = wl_make_int(context, id * shape + i, 0);
        if (item == NULL || !add(context->env, container, item)) {
            wl_decref(context->env, container);
            container = NULL;
        }
        wl_xdecref(context->env, item);
    }
    return container;
}

wl_object *wl_make_list(wl_context *context, size_t id, size_t shape) {
    return with_ints(context, wl_list_new(context->env), wl_list_append, id, shape);
}

wl_object *wl_make_set(wl_context *context, size_t id, size_t shape) {
    return with_ints(context, wl_set_new(context->env), wl_set_add, id, shape);
}

wl_object *wl_make_frozenset(wl_context *context, size_t id, size_t shape) {
    return with_ints(context, wl_frozenset_new(context->env), wl_set_add, id, shape);
}
