/* A minimal list, which grows and shrinks as CPython's does. */
#pragma once

#include <oc/gc.h>

OC_BEGIN_DECLS

OC_INLINE bool oc_is_list(const oc_object *object) {
    return object->type == &oc_list_type;
}

/* PyList_New: `length` NULL items, to fill with oc_list_init_item. Until it is full it may only be
 * released or seen by the collector. Returns NULL when out of memory. */
OC_CHECKED oc_object *oc_list_new(oc_runtime *rt, size_t length);

/* A list of these items with no spare capacity. Returns NULL when out of memory. */
OC_CHECKED oc_object *oc_list_from_array(oc_runtime *rt, oc_object *const *items, size_t length);

OC_INLINE size_t oc_list_length(const oc_object *list) {
    return ((const oc_list *)list)->length;
}

/* The item array, borrowed until the list next changes size. */
OC_INLINE oc_object **oc_list_items(oc_object *list) {
    return ((oc_list *)list)->items;
}

/* Borrowed. The index must be in range. */
OC_INLINE oc_object *oc_list_item(const oc_object *list, size_t index) {
    return ((const oc_list *)list)->items[index];
}

/* Overwrites a slot without releasing what it held, as PyList_SET_ITEM does. Steals `item`. */
OC_INLINE void oc_list_init_item(oc_object *list, size_t index, oc_object *item) {
    ((oc_list *)list)->items[index] = item;
}

/* For oc_list_append: grows the array. */
OC_INTERNAL OC_CHECKED oc_status oc_list_append_slow(oc_runtime *rt, oc_object *list,
                                                     oc_object *item);

/* The list takes a reference of its own. Fails with OC_NO_MEMORY. */
OC_CHECKED OC_INLINE oc_status oc_list_append(oc_runtime *rt, oc_object *list, oc_object *item) {
    oc_list *self = (oc_list *)list;
    if (OC_UNLIKELY(self->length == self->capacity))
        return oc_list_append_slow(rt, list, item);
    self->items[self->length++] = oc_incref(item);
    return OC_OK;
}

/* In these three, a negative index counts from the end, and one out of range is OC_INDEX_ERROR. */

/* list[index], borrowed. */
OC_CHECKED oc_status oc_list_get(const oc_object *list, ptrdiff_t index, oc_object **item);
/* list[index] = item. The list takes a reference of its own. */
OC_CHECKED oc_status oc_list_set(oc_runtime *rt, oc_object *list, ptrdiff_t index, oc_object *item);
/* list.pop(index). The caller gets the list's reference. */
OC_CHECKED oc_status oc_list_pop(oc_runtime *rt, oc_object *list, ptrdiff_t index,
                                 oc_object **item);

/* Releases the items, last first, and the array. Cannot fail. */
void oc_list_clear(oc_runtime *rt, oc_object *list);

/* A stable sort by <. Fails with OC_NO_MEMORY, as oc_object_compare does, or with OC_VALUE_ERROR if
 * a comparison changed the list. As in CPython, it then holds the same items in some order. */
OC_CHECKED oc_status oc_list_sort(oc_runtime *rt, oc_object *list);

OC_END_DECLS
