/* The workloads' calls, on real CPython. bind/oc/objects.h says what each one does.
 *
 * Each is the fastest route that the public API offers. Where our core's call takes a known type,
 * this one goes straight to that type's slot, and so skips the generic dispatch as well. */
#pragma once

#include "cpython.h"

#include "support.h"

/* The interpreter is global, so `env` is NULL and every call ignores it. */
struct wl_env;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef PyObject wl_object;

typedef enum {
    WL_LT = Py_LT,
    WL_LE = Py_LE,
    WL_EQ = Py_EQ,
    WL_NE = Py_NE,
    WL_GT = Py_GT,
    WL_GE = Py_GE,
} wl_operator;

static inline bool wl_call_failed(wl_context *context) {
    PyObject *raised = PyErr_GetRaisedException();
    if (raised == NULL || PyErr_GivenExceptionMatches(raised, PyExc_MemoryError))
        wl_fail(context, "out of memory");
    else
        wl_fail(context, "CPython raised %s", Py_TYPE(raised)->tp_name);
    Py_XDECREF(raised);
    return false;
}

/* Any object */

static inline wl_object *wl_newref(wl_object *object) {
    return Py_NewRef(object);
}

static inline void wl_decref(wl_env *env, wl_object *object) {
    Py_DECREF(object);
}

static inline void wl_xdecref(wl_env *env, wl_object *object) {
    Py_XDECREF(object);
}

static inline size_t wl_reference_count(wl_object *object) {
    return (size_t)Py_REFCNT(object);
}

static inline int64_t wl_hash(wl_env *env, wl_object *object) {
    return Py_TYPE(object)->tp_hash(object);
}

static inline int wl_compare(wl_env *env, wl_object *a, wl_object *b, wl_operator op) {
    if (a != b && Py_TYPE(a) == Py_TYPE(b)) {
        /* The built-in types answer with an immortal: a bool or NotImplemented. */
        PyObject *answer = Py_TYPE(a)->tp_richcompare(a, b, (int)op);
        if (answer != Py_NotImplemented)
            return answer == NULL ? -1 : answer == Py_True;
    }
    return PyObject_RichCompareBool(a, b, (int)op);
}

static inline wl_object *wl_iter_new(wl_env *env, wl_object *iterable) {
    return Py_TYPE(iterable)->tp_iter(iterable);
}

static inline int wl_iter_next(wl_env *env, wl_object *iterator, wl_object **item) {
    *item = Py_TYPE(iterator)->tp_iternext(iterator);
    if (*item != NULL)
        return 1;
    return PyErr_Occurred() ? -1 : 0;
}

/* Scalars */

static inline wl_object *wl_none(wl_env *env) {
    return Py_None;
}

static inline wl_object *wl_bool(wl_env *env, bool value) {
    return value ? Py_True : Py_False;
}

static inline wl_object *wl_int_new(wl_env *env, int64_t value) {
    return PyLong_FromLong(value);
}

static inline wl_object *wl_int_from_text(wl_env *env, const char *decimal) {
    return PyLong_FromString(decimal, NULL, 10);
}

static inline int64_t wl_int_value(wl_object *integer) {
    if (PyUnstable_Long_IsCompact((PyLongObject *)integer))
        return PyUnstable_Long_CompactValue((PyLongObject *)integer);
    return PyLong_AsLong(integer);
}

static inline wl_object *wl_int_from_digits(wl_env *env, bool negative, const uint32_t *digits,
                                            size_t count) {
    return cpython_int_from_digits(negative, digits, count);
}

static inline wl_object *wl_int_add(wl_env *env, wl_object *a, wl_object *b) {
    return PyLong_Type.tp_as_number->nb_add(a, b);
}

static inline wl_object *wl_int_divmod(wl_env *env, wl_object *a, wl_object *b) {
    return PyLong_Type.tp_as_number->nb_divmod(a, b);
}

static inline wl_object *wl_float_new(wl_env *env, double value) {
    return PyFloat_FromDouble(value);
}

static inline double wl_float_value(wl_object *number) {
    return PyFloat_AS_DOUBLE(number);
}

static inline wl_object *wl_str_new(wl_env *env, const char *utf8, size_t size) {
    return PyUnicode_DecodeUTF8(utf8, (Py_ssize_t)size, "surrogatepass");
}

static inline wl_object *wl_str_from_units(wl_env *env, size_t width, const void *units,
                                           size_t length) {
    return PyUnicode_FromKindAndData((int)width, units, (Py_ssize_t)length);
}

static inline wl_object *wl_bytes_new(wl_env *env, const void *data, size_t size) {
    return PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
}

static inline void wl_str_forget_hash(wl_object *str) {
    cpython_str_forget_hash(str);
}

static inline void wl_bytes_forget_hash(wl_object *bytes) {
    cpython_bytes_forget_hash(bytes);
}

/* Tuples */

static inline wl_object *wl_tuple_new(wl_env *env, size_t length) {
    return PyTuple_New((Py_ssize_t)length);
}

static inline void wl_tuple_fill(wl_object *tuple, size_t index, wl_object *item) {
    PyTuple_SET_ITEM(tuple, (Py_ssize_t)index, item);
}

static inline wl_object *wl_tuple_pack1(wl_env *env, wl_object *a) {
    return PyTuple_Pack(1, a);
}

static inline wl_object *wl_tuple_pack2(wl_env *env, wl_object *a, wl_object *b) {
    return PyTuple_Pack(2, a, b);
}

static inline wl_object *wl_tuple_pack3(wl_env *env, wl_object *a, wl_object *b, wl_object *c) {
    return PyTuple_Pack(3, a, b, c);
}

static inline wl_object *wl_tuple_slice(wl_env *env, wl_object *tuple, size_t start, size_t stop) {
    return PyTuple_GetSlice(tuple, (Py_ssize_t)start, (Py_ssize_t)stop);
}

static inline wl_object *wl_tuple_from_iterable(wl_env *env, wl_object *iterable) {
    return PySequence_Tuple(iterable);
}

static inline size_t wl_tuple_length(wl_object *tuple) {
    return (size_t)PyTuple_GET_SIZE(tuple);
}

static inline wl_object *wl_tuple_item(wl_object *tuple, size_t index) {
    return PyTuple_GET_ITEM(tuple, (Py_ssize_t)index);
}

static inline int wl_tuple_contains(wl_env *env, wl_object *tuple, wl_object *item) {
    return PyTuple_Type.tp_as_sequence->sq_contains(tuple, item);
}

static inline void wl_tuple_forget_hash(wl_object *tuple) {
    cpython_tuple_forget_hash(tuple);
}

/* Lists */

static inline wl_object *wl_list_new(wl_env *env) {
    return PyList_New(0);
}

static inline bool wl_list_append(wl_env *env, wl_object *list, wl_object *item) {
    return PyList_Append(list, item) == 0;
}

static inline size_t wl_list_length(wl_object *list) {
    return (size_t)PyList_GET_SIZE(list);
}

static inline wl_object *wl_list_item(wl_object *list, size_t index) {
    return PyList_GET_ITEM(list, (Py_ssize_t)index);
}

static inline wl_object **wl_list_items(wl_object *list) {
    return PySequence_Fast_ITEMS(list);
}

static inline bool wl_list_sort(wl_env *env, wl_object *list) {
    return PyList_Sort(list) == 0;
}

/* Sets and frozensets */

static inline wl_object *wl_set_new(wl_env *env) {
    return PySet_New(NULL);
}

static inline wl_object *wl_frozenset_new(wl_env *env) {
    return PyFrozenSet_New(NULL);
}

static inline wl_object *wl_frozenset_from_iterable(wl_env *env, wl_object *iterable) {
    return PyFrozenSet_New(iterable);
}

static inline wl_object *wl_set_from_iterable(wl_env *env, wl_object *iterable) {
    return PySet_New(iterable);
}

static inline size_t wl_set_length(wl_object *set) {
    return (size_t)PySet_GET_SIZE(set);
}

static inline bool wl_set_add(wl_env *env, wl_object *set, wl_object *key) {
    return PySet_Add(set, key) == 0;
}

static inline int wl_set_contains(wl_env *env, wl_object *set, wl_object *key) {
    return PySet_Contains(set, key);
}

static inline int wl_set_discard(wl_env *env, wl_object *set, wl_object *key) {
    return PySet_Discard(set, key);
}

static inline wl_object *wl_set_pop(wl_env *env, wl_object *set) {
    return PySet_Pop(set);
}

static inline wl_object *wl_set_union(wl_env *env, wl_object *a, wl_object *b) {
    return PySet_Type.tp_as_number->nb_or(a, b);
}

static inline wl_object *wl_set_intersection(wl_env *env, wl_object *a, wl_object *b) {
    return PySet_Type.tp_as_number->nb_and(a, b);
}

static inline wl_object *wl_set_difference(wl_env *env, wl_object *a, wl_object *b) {
    return PySet_Type.tp_as_number->nb_subtract(a, b);
}

static inline wl_object *wl_set_symmetric_difference(wl_env *env, wl_object *a, wl_object *b) {
    return PySet_Type.tp_as_number->nb_xor(a, b);
}

/* CPython has no batched calls, so it does the same work one key at a time. */
static inline bool wl_set_add_batch(wl_env *env, wl_object *set, wl_object *const *keys,
                                    size_t count) {
    for (size_t i = 0; i < count; i++)
        if (PySet_Add(set, keys[i]) < 0)
            return false;
    return true;
}

static inline bool wl_set_contains_batch(wl_env *env, wl_object *set, wl_object *const *keys,
                                         size_t count, bool *found) {
    for (size_t i = 0; i < count; i++) {
        int outcome = PySet_Contains(set, keys[i]);
        if (outcome < 0)
            return false;
        found[i] = outcome;
    }
    return true;
}

static inline void wl_frozenset_forget_hash(wl_object *frozenset) {
    cpython_frozenset_forget_hash(frozenset);
}

/* Dicts */

static inline wl_object *wl_dict_new(wl_env *env) {
    return PyDict_New();
}

static inline wl_object *wl_dict_copy(wl_env *env, wl_object *dict) {
    return PyDict_Copy(dict);
}

static inline size_t wl_dict_length(wl_object *dict) {
    return (size_t)PyDict_GET_SIZE(dict);
}

static inline wl_object *wl_dict_get(wl_env *env, wl_object *dict, wl_object *key) {
    return PyDict_GetItemWithError(dict, key);
}

static inline int wl_dict_contains(wl_env *env, wl_object *dict, wl_object *key) {
    return PyDict_Contains(dict, key);
}

static inline bool wl_dict_set(wl_env *env, wl_object *dict, wl_object *key, wl_object *value) {
    return PyDict_SetItem(dict, key, value) == 0;
}

static inline bool wl_dict_delete(wl_env *env, wl_object *dict, wl_object *key) {
    return PyDict_DelItem(dict, key) == 0;
}

static inline bool wl_dict_update(wl_env *env, wl_object *dict, wl_object *other) {
    return PyDict_Update(dict, other) == 0;
}

typedef Py_ssize_t wl_dict_position;

static inline bool wl_dict_next(wl_object *dict, wl_dict_position *position, wl_object **key,
                                wl_object **value) {
    return PyDict_Next(dict, position, key, value);
}

/* The collector and raw memory */

enum { WL_GENERATIONS = 3 };

static inline PyObject *wl_call_gc(const char *function) {
    PyObject *module = PyImport_ImportModule("gc");
    PyObject *result = module != NULL ? PyObject_CallMethod(module, function, NULL) : NULL;
    Py_XDECREF(module);
    return result;
}

static inline bool wl_gc_set_global(wl_env *env, wl_object *object) {
    return PyModule_AddObjectRef(PyImport_AddModule("__main__"), "workload", object) == 0;
}

static inline bool wl_gc_count_tracked(wl_env *env, size_t *count) {
    PyObject *objects = wl_call_gc("get_objects");
    if (objects == NULL)
        return false;
    *count = (size_t)PyList_GET_SIZE(objects);
    Py_DECREF(objects);
    return true;
}

static inline bool wl_gc_collections(wl_env *env, size_t counts[WL_GENERATIONS]) {
    PyObject *stats = wl_call_gc("get_stats");
    if (stats == NULL)
        return false;
    for (Py_ssize_t i = 0; i < WL_GENERATIONS; i++)
        counts[i] = PyLong_AsSize_t(PyDict_GetItemString(PyList_GET_ITEM(stats, i), "collections"));
    Py_DECREF(stats);
    return true;
}

static inline bool wl_gc_is_due(wl_env *env) {
    return cpython_collection_is_due();
}

/* Outside the bytecode loop, this is the one public call that runs a scheduled collection. */
static inline bool wl_gc_poll(wl_env *env) {
    return PyErr_CheckSignals() == 0;
}

static inline size_t wl_gc_collect(wl_env *env) {
    return (size_t)PyGC_Collect();
}

static inline void *wl_block_new(wl_env *env, size_t size) {
    return PyObject_Malloc(size);
}

static inline void *wl_block_resize(wl_env *env, void *block, size_t size) {
    return PyObject_Realloc(block, size);
}

static inline void wl_block_free(wl_env *env, void *block) {
    PyObject_Free(block);
}

#pragma GCC diagnostic pop

#include "bind/composite.h"
