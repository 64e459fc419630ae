/* The table that gives a type its behaviour. To add a type, define one in static storage and make
 * instances with oc_object_new. */
#pragma once

#include <oc/text.h>

#include <stdbool.h>

OC_BEGIN_DECLS

/* In the order of CPython's Py_LT to Py_GE. */
typedef enum oc_compare_op { OC_LT, OC_LE, OC_EQ, OC_NE, OC_GT, OC_GE } oc_compare_op;

typedef enum oc_type_flag {
    /* Instances have an oc_gc_head. The type needs `traverse`. */
    OC_TYPE_GC = 1 << 0,
    /* Instances have this built-in's layout. */
    OC_TYPE_INT = 1 << 1,
    OC_TYPE_TUPLE = 1 << 2,
    OC_TYPE_SET = 1 << 3,
    OC_TYPE_FROZENSET = 1 << 4,
} oc_type_flag;

typedef void (*oc_visitor)(oc_object *referent, void *context);

/* Arguments are borrowed throughout. Only `name` is required. */
struct oc_type {
    const char *name;
    const oc_type *base;
    unsigned flags;
    /* Releases what a dead, already untracked object holds, then calls oc_object_free.
     * NULL: it holds nothing. */
    void (*dealloc)(oc_runtime *rt, oc_object *self);
    /* Must not give -1. NULL: by address. For an unhashable type, use oc_unhashable. */
    oc_status (*hash)(oc_runtime *rt, oc_object *self, oc_hash *hash);
    /* Returns OC_NOT_IMPLEMENTED to let the other operand try. NULL: always does. */
    oc_status (*compare)(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                         bool *result);
    /* Appends to `text`. NULL: "<name object at 0x...>". */
    oc_status (*repr)(oc_runtime *rt, oc_object *self, oc_text *text);
    /* As __sizeof__: without the collector's header. NULL: the object header alone. */
    size_t (*size_of)(const oc_object *self);
    /* Gives a new reference to an iterator. NULL: not iterable, unless it has `next`. */
    oc_status (*iter)(oc_runtime *rt, oc_object *self, oc_object **iterator);
    /* Gives a new reference, or NULL at the end. */
    oc_status (*next)(oc_runtime *rt, oc_object *self, oc_object **item);
    /* Visits every object that `self` holds a reference to; never NULL. */
    void (*traverse)(oc_object *self, oc_visitor visit, void *context);
    /* Drops references to break a cycle. Immutable types need none. */
    void (*clear)(oc_runtime *rt, oc_object *self);
};

extern const oc_type oc_none_type, oc_bool_type, oc_int_type, oc_float_type, oc_str_type,
    oc_bytes_type, oc_tuple_type, oc_list_type, oc_set_type, oc_frozenset_type,
    oc_tuple_iterator_type, oc_list_iterator_type, oc_set_iterator_type;
extern const oc_type oc_dict_type, oc_dict_keys_type, oc_dict_values_type, oc_dict_items_type,
    oc_dict_key_iterator_type, oc_dict_value_iterator_type, oc_dict_item_iterator_type,
    oc_dict_reverse_key_iterator_type, oc_dict_reverse_value_iterator_type,
    oc_dict_reverse_item_iterator_type;

/* True if `type` is `base` or derives from it. */
bool oc_type_is_subtype(const oc_type *type, const oc_type *base);

/* A `hash` that always fails with OC_TYPE_ERROR. */
oc_status oc_unhashable(oc_runtime *rt, oc_object *self, oc_hash *hash);

/* The hash of an object that only equals itself. */
static inline oc_hash oc_hash_address(const void *address) {
    uintptr_t bits = (uintptr_t)address;
    oc_hash hash = (oc_hash)(bits >> 4 | bits << 60);
    return hash == OC_HASH_UNSET ? -2 : hash;
}

/* Whether `op` holds between two values whose `order` is negative, zero or positive. */
OC_INLINE bool oc_order_satisfies(int64_t order, oc_compare_op op) {
    /* Three bits for each operator: whether it holds for less, equal and greater. */
    const unsigned truth = 1u << 3 * OC_LT | 3u << 3 * OC_LE | 2u << 3 * OC_EQ | 5u << 3 * OC_NE |
                           4u << 3 * OC_GT | 6u << 3 * OC_GE;
    return truth >> (3 * op + (order >= 0) + (order > 0)) & 1;
}

OC_END_DECLS
