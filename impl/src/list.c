/* The list type. */
#include "containers.h"
#include "sequence.h"

#include <oc/list.h>

#include <string.h>

/* The object first and then its array, in the order of PyList_New. */
OC_INLINE oc_object *new_list(oc_runtime *rt, size_t length, bool zeroed) {
    if (length > OC_MAX_ITEMS)
        return NULL;
    oc_object *object = oc_gc_object_reuse(rt, OC_FREELIST_LIST, &oc_list_type, sizeof(oc_list));
    if (object == NULL)
        return NULL;
    oc_list *list = (oc_list *)object;
    list->items = NULL;
    if (length != 0) {
        size_t bytes = length * sizeof *list->items;
        list->items = zeroed ? oc_memory_zalloc(rt, bytes) : oc_memory_alloc(rt, bytes);
        if (list->items == NULL) {
            oc_gc_object_recycle(rt, OC_FREELIST_LIST, object, sizeof(oc_list));
            return NULL;
        }
    }
    list->length = list->capacity = length;
    oc_gc_track(rt, object);
    return object;
}

oc_object *oc_list_new(oc_runtime *rt, size_t length) {
    return new_list(rt, length, true);
}

oc_object *oc_list_with_room(oc_runtime *rt, size_t capacity) {
    oc_object *list = new_list(rt, capacity, true);
    if (list != NULL)
        ((oc_list *)list)->length = 0;
    return list;
}

oc_object *oc_list_from_array(oc_runtime *rt, oc_object *const *items, size_t length) {
    oc_object *list = new_list(rt, length, false);
    if (list != NULL)
        oc_items_copy(oc_list_items(list), items, length);
    return list;
}

/* Resizes the array for `length` items, with the spare room that CPython's list_resize leaves. */
static oc_status fit(oc_runtime *rt, oc_list *list, size_t length) {
    size_t capacity = (length + (length >> 3) + 6) & ~(size_t)3;
    if (capacity > OC_MAX_ITEMS)
        return OC_NO_MEMORY;
    oc_object **items = oc_memory_resize(rt, list->items, capacity * sizeof *items);
    if (items == NULL)
        return OC_NO_MEMORY;
    list->items = items;
    list->capacity = capacity;
    return OC_OK;
}

OC_NOINLINE oc_status oc_list_append_slow(oc_runtime *rt, oc_object *list, oc_object *item) {
    oc_list *self = (oc_list *)list;
    if (fit(rt, self, self->length + 1) != OC_OK)
        return OC_NO_MEMORY;
    self->items[self->length++] = oc_incref(item);
    return OC_OK;
}

oc_status oc_list_get(const oc_object *list, ptrdiff_t index, oc_object **item) {
    size_t position = oc_sequence_position(index, oc_list_length(list));
    if (position >= oc_list_length(list))
        return OC_INDEX_ERROR;
    *item = oc_list_item(list, position);
    return OC_OK;
}

oc_status oc_list_set(oc_runtime *rt, oc_object *list, ptrdiff_t index, oc_object *item) {
    size_t position = oc_sequence_position(index, oc_list_length(list));
    if (position >= oc_list_length(list))
        return OC_INDEX_ERROR;
    oc_object *replaced = oc_list_item(list, position);
    oc_list_init_item(list, position, oc_incref(item));
    oc_xdecref(rt, replaced);
    return OC_OK;
}

oc_status oc_list_pop(oc_runtime *rt, oc_object *list, ptrdiff_t index, oc_object **item) {
    oc_list *self = (oc_list *)list;
    size_t position = oc_sequence_position(index, self->length);
    if (position >= self->length)
        return OC_INDEX_ERROR;
    *item = self->items[position];
    self->length--;
    memmove(&self->items[position], &self->items[position + 1],
            (self->length - position) * sizeof *self->items);
    if (self->length == 0)
        oc_list_clear(rt, list);
    else if (self->length < self->capacity / 2)
        /* If shrinking fails, the larger array serves as well. */
        (void)fit(rt, self, self->length);
    return OC_OK;
}

void oc_list_clear(oc_runtime *rt, oc_object *list) {
    oc_list *self = (oc_list *)list;
    oc_object **items = self->items;
    size_t count = self->length;
    if (items == NULL)
        return;
    /* Emptied first, since an item's deallocation can look at the list. */
    self->items = NULL;
    self->length = self->capacity = 0;
    while (count > 0)
        oc_xdecref(rt, items[--count]);
    oc_memory_release(rt, items);
}

static void list_dealloc(oc_runtime *rt, oc_object *self) {
    oc_list_clear(rt, self);
    oc_gc_object_recycle(rt, OC_FREELIST_LIST, self, sizeof(oc_list));
}

static size_t list_size_of(const oc_object *self) {
    return sizeof(oc_list) + ((const oc_list *)self)->capacity * sizeof(oc_object *);
}

static void list_traverse(oc_object *self, oc_visitor visit, void *context) {
    oc_items_visit(oc_list_items(self), oc_list_length(self), visit, context);
}

const oc_type oc_list_type = {
    .name = "list",
    .flags = OC_TYPE_GC,
    .dealloc = list_dealloc,
    .hash = oc_unhashable,
    .compare = oc_list_compare,
    .repr = oc_list_repr,
    .size_of = list_size_of,
    .iter = oc_list_iter,
    .traverse = list_traverse,
    .clear = oc_list_clear,
};
