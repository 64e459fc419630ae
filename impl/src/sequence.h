/* What tuples and lists have in common. */
#pragma once

#include "memory.h"

/* Longer sequences cannot be allocated. */
#define OC_MAX_ITEMS (OC_MAX_BYTES / sizeof(oc_object *))

/* An instance of a subtype has room for one item more than its length. */
OC_INLINE size_t oc_tuple_bytes(size_t items) {
    return sizeof(oc_tuple) + items * sizeof(oc_object *);
}

/* Counts a negative index from the end. The result is at least `length` if it is out of range. */
OC_INLINE size_t oc_sequence_position(ptrdiff_t index, size_t length) {
    return (size_t)index + (index < 0 ? length : 0);
}

/* Copies references, taking new ones. */
OC_INLINE void oc_items_copy(oc_object **to, oc_object *const *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = oc_incref(from[i]);
}

/* Copies references without taking new ones. The asm keeps this from becoming a call of memcpy,
 * whose wide loads would stall on items that were only just stored one by one. */
OC_INLINE void oc_items_move(oc_object **to, oc_object *const *from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        oc_object *item = from[i];
        __asm__("" : "+r"(item));
        to[i] = item;
    }
}

/* Last first, as in CPython; the order decides how many collections untrack nested tuples. */
OC_INLINE void oc_items_visit(oc_object *const *items, size_t count, oc_visitor visit,
                              void *context) {
    while (count > 0)
        if (items[--count] != NULL)
            visit(items[count], context);
}
