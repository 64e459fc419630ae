/* The boundary between unboxed tuples and objects. */
#include <oc/float.h>
#include <oc/int.h>
#include <oc/tuple.h>
#include <oc/unboxed.h>

#include <string.h>

static bool is_shape(const char *shape) {
    return shape[strspn(shape, "if")] == '\0';
}

oc_status oc_tuple_box(oc_runtime *rt, const char *shape, const oc_scalar *items,
                       oc_object **tuple) {
    if (!is_shape(shape))
        return OC_VALUE_ERROR;
    size_t length = strlen(shape);
    oc_object *boxed = oc_tuple_alloc(rt, length);
    if (boxed == NULL)
        return OC_NO_MEMORY;
    bool complete = true;
    for (size_t i = 0; i < length; i++) {
        oc_object *item = shape[i] == 'i' ? oc_int_from_i64(rt, items[i].as_int)
                                          : oc_float_new(rt, items[i].as_float);
        oc_tuple_set_item(boxed, i, item);
        complete &= item != NULL;
    }
    if (!complete) {
        oc_decref(rt, boxed);
        return OC_NO_MEMORY;
    }
    *tuple = boxed;
    return OC_OK;
}

static oc_status unbox_item(const oc_object *item, char letter, oc_scalar *scalar) {
    if (letter == 'i')
        return oc_is_int(item) ? oc_int_to_i64(item, &scalar->as_int) : OC_TYPE_ERROR;
    if (!oc_is_float(item))
        return OC_TYPE_ERROR;
    scalar->as_float = oc_float_value(item);
    return OC_OK;
}

oc_status oc_tuple_unbox(const oc_object *object, const char *shape, oc_scalar *items) {
    if (!is_shape(shape))
        return OC_VALUE_ERROR;
    size_t length = strlen(shape);
    if (!oc_is_tuple(object) || oc_tuple_length(object) != length)
        return OC_TYPE_ERROR;
    /* A trial first, so that a failure writes nothing. */
    for (size_t i = 0; i < length; i++) {
        oc_status status = unbox_item(oc_tuple_item(object, i), shape[i], &(oc_scalar){0});
        if (status != OC_OK)
            return status;
    }
    for (size_t i = 0; i < length; i++)
        unbox_item(oc_tuple_item(object, i), shape[i], &items[i]);
    return OC_OK;
}

/* Steals both items, either of which may be NULL for want of memory. */
OC_INLINE oc_object *pair_of(oc_runtime *rt, oc_object *first, oc_object *second) {
    oc_object *pair = first != NULL && second != NULL ? oc_tuple_alloc(rt, 2) : NULL;
    if (OC_UNLIKELY(pair == NULL)) {
        oc_xdecref(rt, first);
        oc_xdecref(rt, second);
        return NULL;
    }
    oc_tuple_set_item(pair, 0, first);
    oc_tuple_set_item(pair, 1, second);
    return pair;
}

oc_object *oc_int_pair_box(oc_runtime *rt, oc_int_pair pair) {
    oc_object *first = oc_int_from_i64(rt, pair.first);
    return pair_of(rt, first, oc_int_from_i64(rt, pair.second));
}

oc_object *oc_float_pair_box(oc_runtime *rt, oc_float_pair pair) {
    oc_object *first = oc_float_new(rt, pair.first);
    return pair_of(rt, first, oc_float_new(rt, pair.second));
}

OC_INLINE oc_status unbox_pair(const oc_object *object, char letter, oc_scalar items[2]) {
    if (!oc_is_tuple(object) || oc_tuple_length(object) != 2)
        return OC_TYPE_ERROR;
    oc_status status = unbox_item(oc_tuple_item(object, 0), letter, &items[0]);
    return status == OC_OK ? unbox_item(oc_tuple_item(object, 1), letter, &items[1]) : status;
}

oc_status oc_int_pair_unbox(const oc_object *object, oc_int_pair *pair) {
    oc_scalar items[2];
    oc_status status = unbox_pair(object, 'i', items);
    if (status == OC_OK)
        *pair = (oc_int_pair){items[0].as_int, items[1].as_int};
    return status;
}

oc_status oc_float_pair_unbox(const oc_object *object, oc_float_pair *pair) {
    oc_scalar items[2];
    oc_status status = unbox_pair(object, 'f', items);
    if (status == OC_OK)
        *pair = (oc_float_pair){items[0].as_float, items[1].as_float};
    return status;
}
