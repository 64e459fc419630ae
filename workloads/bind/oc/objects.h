/* The workloads' calls, on our core. bind/cpython/objects.h has the same ones.
 *
 * Arguments are borrowed and results are new references, unless a comment says otherwise. Failure
 * is NULL, false or -1; answer it with `return wl_call_failed(context)`. */
#pragma once

#include <oc/oc.h>

#include "support.h"

typedef oc_object wl_object;

typedef enum {
    WL_LT = OC_LT,
    WL_LE = OC_LE,
    WL_EQ = OC_EQ,
    WL_NE = OC_NE,
    WL_GT = OC_GT,
    WL_GE = OC_GE,
} wl_operator;

static inline wl_env *wl_env_of(oc_runtime *rt) {
    return (wl_env *)rt;
}

static inline oc_runtime *wl_runtime(wl_env *env) {
    return (oc_runtime *)env;
}

static inline bool wl_call_failed(wl_context *context) {
    return wl_fail(context, "a call to the core failed, most likely for want of memory");
}

/* Any object */

OC_INLINE wl_object *wl_newref(wl_object *object) {
    return oc_incref(object);
}

OC_INLINE void wl_decref(wl_env *env, wl_object *object) {
    oc_decref(wl_runtime(env), object);
}

OC_INLINE void wl_xdecref(wl_env *env, wl_object *object) {
    oc_xdecref(wl_runtime(env), object);
}

static inline size_t wl_reference_count(wl_object *object) {
    return object->refcount;
}

static inline int64_t wl_hash(wl_env *env, wl_object *object) {
    oc_hash hash;
    return oc_object_hash(wl_runtime(env), object, &hash) == OC_OK ? hash : -1;
}

/* 1 or 0. As in a container, an object equals itself. */
static inline int wl_compare(wl_env *env, wl_object *a, wl_object *b, wl_operator op) {
    if (a == b && (op == WL_EQ || op == WL_NE))
        return op == WL_EQ;
    bool holds;
    oc_status status = oc_object_compare(wl_runtime(env), a, b, (oc_compare_op)op, &holds);
    return status == OC_OK ? holds : -1;
}

static inline wl_object *wl_iter_new(wl_env *env, wl_object *iterable) {
    wl_object *iterator;
    return oc_object_iter(wl_runtime(env), iterable, &iterator) == OC_OK ? iterator : NULL;
}

/* 1 with an item, or 0 at the end. */
static inline int wl_iter_next(wl_env *env, wl_object *iterator, wl_object **item) {
    return oc_iterator_next(wl_runtime(env), iterator, item) == OC_OK ? *item != NULL : -1;
}

/* Scalars */

static inline wl_object *wl_none(wl_env *env) {
    (void)env;
    return oc_none();
}

static inline wl_object *wl_bool(wl_env *env, bool value) {
    (void)env;
    return oc_bool(value);
}

static inline wl_object *wl_int_new(wl_env *env, int64_t value) {
    return oc_int_from_i64(wl_runtime(env), value);
}

static inline wl_object *wl_int_from_text(wl_env *env, const char *decimal) {
    wl_object *integer;
    oc_status status = oc_int_from_text(wl_runtime(env), decimal, strlen(decimal), &integer);
    return status == OC_OK ? integer : NULL;
}

/* The int must fit 64 bits. */
/* A call, like PyLong_AsLong, so that both bindings give a loop the same shape. */
__attribute__((noinline, unused)) static int64_t wl_wide_int_value(wl_object *integer) {
    int64_t value;
    return oc_int_to_i64(integer, &value) == OC_OK ? value : -1;
}

static inline int64_t wl_int_value(wl_object *integer) {
    return oc_int_is_compact(integer) ? oc_int_compact_value(integer) : wl_wide_int_value(integer);
}

/* From a magnitude in base 2^30, lowest digit first. */
static inline wl_object *wl_int_from_digits(wl_env *env, bool negative, const uint32_t *digits,
                                            size_t count) {
    wl_object *number;
    return oc_int_from_digits(wl_runtime(env), negative, digits, count, &number) == OC_OK ? number
                                                                                          : NULL;
}

static inline wl_object *wl_int_add(wl_env *env, wl_object *a, wl_object *b) {
    wl_object *sum;
    return oc_int_add(wl_runtime(env), a, b, &sum) == OC_OK ? sum : NULL;
}

/* A tuple of the quotient and the remainder. */
static inline wl_object *wl_int_divmod(wl_env *env, wl_object *a, wl_object *b) {
    wl_object *parts[2];
    if (oc_int_divmod(wl_runtime(env), a, b, &parts[0], &parts[1]) != OC_OK)
        return NULL;
    wl_object *pair = oc_tuple_from_array_steal(wl_runtime(env), parts, 2);
    if (pair == NULL) {
        wl_decref(env, parts[0]);
        wl_decref(env, parts[1]);
    }
    return pair;
}

static inline wl_object *wl_float_new(wl_env *env, double value) {
    return oc_float_new(wl_runtime(env), value);
}

static inline double wl_float_value(wl_object *number) {
    return oc_float_value(number);
}

static inline wl_object *wl_str_new(wl_env *env, const char *utf8, size_t size) {
    wl_object *str;
    return oc_str_from_utf8(wl_runtime(env), utf8, size, &str) == OC_OK ? str : NULL;
}

/* From code points of 1, 2 or 4 bytes each, which may be surrogates. */
static inline wl_object *wl_str_from_units(wl_env *env, size_t width, const void *units,
                                           size_t length) {
    wl_object *str;
    return oc_str_from_units(wl_runtime(env), width, units, length, &str) == OC_OK ? str : NULL;
}

static inline wl_object *wl_bytes_new(wl_env *env, const void *data, size_t size) {
    return oc_bytes_new(wl_runtime(env), data, size);
}

/* The forget calls empty an object's hash cache, so that the next hash is computed. */
static inline void wl_str_forget_hash(wl_object *str) {
    oc_hash_cache_store(&((oc_str *)str)->hash, OC_HASH_UNSET);
}

static inline void wl_bytes_forget_hash(wl_object *bytes) {
    oc_hash_cache_store(&((oc_bytes *)bytes)->hash, OC_HASH_UNSET);
}

/* Tuples */

/* To be filled with wl_tuple_fill. */
static inline wl_object *wl_tuple_new(wl_env *env, size_t length) {
    return oc_tuple_new(wl_runtime(env), length);
}

/* Steals `item`. */
static inline void wl_tuple_fill(wl_object *tuple, size_t index, wl_object *item) {
    oc_tuple_set_item(tuple, index, item);
}

static inline wl_object *wl_tuple_pack1(wl_env *env, wl_object *a) {
    return oc_tuple_pack(wl_runtime(env), a);
}

static inline wl_object *wl_tuple_pack2(wl_env *env, wl_object *a, wl_object *b) {
    return oc_tuple_pack(wl_runtime(env), a, b);
}

static inline wl_object *wl_tuple_pack3(wl_env *env, wl_object *a, wl_object *b, wl_object *c) {
    return oc_tuple_pack(wl_runtime(env), a, b, c);
}

static inline wl_object *wl_tuple_slice(wl_env *env, wl_object *tuple, size_t start, size_t stop) {
    return oc_tuple_get_slice(wl_runtime(env), tuple, (ptrdiff_t)start, (ptrdiff_t)stop);
}

static inline wl_object *wl_tuple_from_iterable(wl_env *env, wl_object *iterable) {
    wl_object *tuple;
    return oc_tuple_from_iterable(wl_runtime(env), iterable, &tuple) == OC_OK ? tuple : NULL;
}

static inline size_t wl_tuple_length(wl_object *tuple) {
    return oc_tuple_length(tuple);
}

/* Borrowed. */
static inline wl_object *wl_tuple_item(wl_object *tuple, size_t index) {
    return oc_tuple_item(tuple, index);
}

static inline int wl_tuple_contains(wl_env *env, wl_object *tuple, wl_object *item) {
    bool found;
    return oc_tuple_contains(wl_runtime(env), tuple, item, &found) == OC_OK ? found : -1;
}

static inline void wl_tuple_forget_hash(wl_object *tuple) {
    oc_hash_cache_store(&((oc_tuple *)tuple)->hash, OC_HASH_UNSET);
}

/* Lists */

static inline wl_object *wl_list_new(wl_env *env) {
    return oc_list_new(wl_runtime(env), 0);
}

static inline bool wl_list_append(wl_env *env, wl_object *list, wl_object *item) {
    return oc_list_append(wl_runtime(env), list, item) == OC_OK;
}

static inline size_t wl_list_length(wl_object *list) {
    return oc_list_length(list);
}

/* Borrowed. */
static inline wl_object *wl_list_item(wl_object *list, size_t index) {
    return oc_list_item(list, index);
}

/* Borrowed until the list next grows. */
static inline wl_object **wl_list_items(wl_object *list) {
    return oc_list_items(list);
}

static inline bool wl_list_sort(wl_env *env, wl_object *list) {
    return oc_list_sort(wl_runtime(env), list) == OC_OK;
}

/* Sets and frozensets */

static inline wl_object *wl_set_new(wl_env *env) {
    return oc_set_new(wl_runtime(env));
}

/* wl_set_add may fill it while the caller has the only reference. */
static inline wl_object *wl_frozenset_new(wl_env *env) {
    return oc_frozenset_new(wl_runtime(env));
}

static inline wl_object *wl_frozenset_from_iterable(wl_env *env, wl_object *iterable) {
    wl_object *set;
    return oc_frozenset_from_iterable(wl_runtime(env), iterable, &set) == OC_OK ? set : NULL;
}

static inline wl_object *wl_set_from_iterable(wl_env *env, wl_object *iterable) {
    wl_object *set;
    return oc_set_from_iterable(wl_runtime(env), iterable, &set) == OC_OK ? set : NULL;
}

static inline size_t wl_set_length(wl_object *set) {
    return oc_set_length(set);
}

static inline bool wl_set_add(wl_env *env, wl_object *set, wl_object *key) {
    return oc_set_add(wl_runtime(env), set, key) == OC_OK;
}

static inline int wl_set_contains(wl_env *env, wl_object *set, wl_object *key) {
    bool found;
    return oc_set_contains(wl_runtime(env), set, key, &found) == OC_OK ? found : -1;
}

/* 1 if the key was there. */
static inline int wl_set_discard(wl_env *env, wl_object *set, wl_object *key) {
    bool removed;
    return oc_set_discard(wl_runtime(env), set, key, &removed) == OC_OK ? removed : -1;
}

static inline wl_object *wl_set_pop(wl_env *env, wl_object *set) {
    wl_object *key;
    return oc_set_pop(wl_runtime(env), set, &key) == OC_OK ? key : NULL;
}

static inline wl_object *wl_set_union(wl_env *env, wl_object *a, wl_object *b) {
    wl_object *result;
    return oc_set_union(wl_runtime(env), a, b, &result) == OC_OK ? result : NULL;
}

static inline wl_object *wl_set_intersection(wl_env *env, wl_object *a, wl_object *b) {
    wl_object *result;
    return oc_set_intersection(wl_runtime(env), a, b, &result) == OC_OK ? result : NULL;
}

static inline wl_object *wl_set_difference(wl_env *env, wl_object *a, wl_object *b) {
    wl_object *result;
    return oc_set_difference(wl_runtime(env), a, b, &result) == OC_OK ? result : NULL;
}

static inline wl_object *wl_set_symmetric_difference(wl_env *env, wl_object *a, wl_object *b) {
    wl_object *result;
    return oc_set_symmetric_difference(wl_runtime(env), a, b, &result) == OC_OK ? result : NULL;
}

static inline bool wl_set_add_batch(wl_env *env, wl_object *set, wl_object *const *keys,
                                    size_t count) {
    return oc_set_add_batch(wl_runtime(env), set, keys, count) == OC_OK;
}

static inline bool wl_set_contains_batch(wl_env *env, wl_object *set, wl_object *const *keys,
                                         size_t count, bool *found) {
    return oc_set_contains_batch(wl_runtime(env), set, keys, count, found) == OC_OK;
}

static inline void wl_frozenset_forget_hash(wl_object *frozenset) {
    oc_hash_cache_store(&((oc_set *)frozenset)->hash, OC_HASH_UNSET);
}

/* Dicts */

static inline wl_object *wl_dict_new(wl_env *env) {
    return oc_dict_new(wl_runtime(env));
}

static inline wl_object *wl_dict_copy(wl_env *env, wl_object *dict) {
    wl_object *copy;
    return oc_dict_copy(wl_runtime(env), dict, &copy) == OC_OK ? copy : NULL;
}

static inline size_t wl_dict_length(wl_object *dict) {
    return oc_dict_length(dict);
}

/* Borrowed. NULL also if the key is absent. */
static inline wl_object *wl_dict_get(wl_env *env, wl_object *dict, wl_object *key) {
    wl_object *value;
    return oc_dict_get(wl_runtime(env), dict, key, &value) == OC_OK ? value : NULL;
}

static inline int wl_dict_contains(wl_env *env, wl_object *dict, wl_object *key) {
    bool found;
    return oc_dict_contains(wl_runtime(env), dict, key, &found) == OC_OK ? found : -1;
}

static inline bool wl_dict_set(wl_env *env, wl_object *dict, wl_object *key, wl_object *value) {
    return oc_dict_set(wl_runtime(env), dict, key, value) == OC_OK;
}

/* Fails if the key is absent. */
static inline bool wl_dict_delete(wl_env *env, wl_object *dict, wl_object *key) {
    return oc_dict_delete(wl_runtime(env), dict, key) == OC_OK;
}

/* From another dict. */
static inline bool wl_dict_update(wl_env *env, wl_object *dict, wl_object *other) {
    return oc_dict_merge(wl_runtime(env), dict, other, true) == OC_OK;
}

typedef size_t wl_dict_position;

/* The next key and value, borrowed; false at the end. Start `position` at 0. */
static inline bool wl_dict_next(wl_object *dict, wl_dict_position *position, wl_object **key,
                                wl_object **value) {
    oc_dict_item item;
    if (!oc_dict_next(dict, position, &item))
        return false;
    *key = item.key;
    *value = item.value;
    return true;
}

/* The collector and raw memory */

enum { WL_GENERATIONS = OC_GC_GENERATIONS };

/* Makes the object reachable as a program's global variable is, in place of the last one. Our
 * collector knows no roots. */
static inline bool wl_gc_set_global(wl_env *env, wl_object *object) {
    (void)env;
    (void)object;
    return true;
}

static inline bool wl_gc_count_tracked(wl_env *env, size_t *count) {
    *count = 0;
    for (size_t i = 0; i < WL_GENERATIONS; i++) {
        const oc_gc_head *list = &wl_runtime(env)->gc.generations[i].objects;
        for (const oc_gc_head *head = list->next; head != list; head = head->next)
            ++*count;
    }
    return true;
}

/* How often each generation has been collected. May allocate. */
static inline bool wl_gc_collections(wl_env *env, size_t counts[WL_GENERATIONS]) {
    for (size_t i = 0; i < WL_GENERATIONS; i++)
        counts[i] = wl_runtime(env)->gc.generations[i].collections;
    return true;
}

/* As cheap as the check in a bytecode loop. */
static inline bool wl_gc_is_due(wl_env *env) {
    return wl_runtime(env)->gc.scheduled;
}

/* Runs a collection if one is due. */
static inline bool wl_gc_poll(wl_env *env) {
    oc_gc_poll(wl_runtime(env));
    return true;
}

/* A full collection. Returns how many unreachable objects it found. */
static inline size_t wl_gc_collect(wl_env *env) {
    return oc_gc_collect(wl_runtime(env), OC_GC_GENERATIONS - 1);
}

static inline void *wl_block_new(wl_env *env, size_t size) {
    const oc_allocator *allocator = &wl_runtime(env)->allocator;
    return allocator->alloc(allocator->ctx, size);
}

static inline void *wl_block_resize(wl_env *env, void *block, size_t size) {
    const oc_allocator *allocator = &wl_runtime(env)->allocator;
    return allocator->resize(allocator->ctx, block, size);
}

static inline void wl_block_free(wl_env *env, void *block) {
    const oc_allocator *allocator = &wl_runtime(env)->allocator;
    allocator->release(allocator->ctx, block);
}

#include "bind/composite.h"
