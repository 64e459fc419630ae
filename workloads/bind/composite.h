/* Calls built from a binding's own, and so the same on both. objects.h includes this last. */
#pragma once

/* A new tuple of borrowed items, by the route that is fastest on CPython: packed up to three
 * items, filled in place beyond. NULL on failure. */
static inline wl_object *wl_tuple_of(wl_env *env, wl_object *const *items, size_t length) {
    switch (length) {
    case 1:
        return wl_tuple_pack1(env, items[0]);
    case 2:
        return wl_tuple_pack2(env, items[0], items[1]);
    case 3:
        return wl_tuple_pack3(env, items[0], items[1], items[2]);
    default:
        break;
    }
    wl_object *tuple = wl_tuple_new(env, length);
    if (tuple != NULL)
        for (size_t i = 0; i < length; i++)
            wl_tuple_fill(tuple, i, wl_newref(items[i]));
    return tuple;
}

/* Drops each reference in the array that is not NULL, and leaves NULL in its place. */
static inline void wl_clear_all(wl_env *env, wl_object **objects, size_t count) {
    for (size_t i = 0; i < count; i++) {
        wl_xdecref(env, objects[i]);
        objects[i] = NULL;
    }
}

/* Mixes the hashes of an iterable's items into `sum`, in iteration order. */
static inline bool wl_mix_items(wl_env *env, wl_object *iterable, uint64_t *sum) {
    wl_object *iterator = wl_iter_new(env, iterable);
    if (iterator == NULL)
        return false;
    wl_object *item;
    int outcome;
    while ((outcome = wl_iter_next(env, iterator, &item)) > 0) {
        int64_t hash = wl_hash(env, item);
        wl_decref(env, item);
        if (hash == -1)
            break;
        *sum = wl_mix(*sum, (uint64_t)hash);
    }
    wl_decref(env, iterator);
    return outcome == 0;
}
