/* The tuple type, and the ways to make a tuple from something else. */
#include "containers.h"
#include "iterators.h"
#include "sequence.h"

static size_t tuple_size_of(const oc_object *self) {
    return oc_tuple_bytes(oc_tuple_length(self));
}

static void tuple_traverse(oc_object *self, oc_visitor visit, void *context) {
    oc_items_visit(oc_tuple_items(self), oc_tuple_length(self), visit, context);
}

const oc_type oc_tuple_type = {
    .name = "tuple",
    .flags = OC_TYPE_GC | OC_TYPE_TUPLE,
    .dealloc = oc_tuple_dealloc,
    .hash = oc_tuple_hash,
    .compare = oc_tuple_compare,
    .repr = oc_tuple_repr,
    .size_of = tuple_size_of,
    .iter = oc_tuple_iter,
    .traverse = tuple_traverse,
};

/* An oc_tuple spelt out, since C does not let a flexible array into another struct. */
static struct {
    oc_gc_head collector;
    oc_object head;
    size_t length;
    oc_hash_cache hash;
} empty = {.head = OC_STATIC_HEAD(&oc_tuple_type), .hash = OC_HASH_UNSET};

oc_object *const oc_empty_tuple = &empty.head;

OC_INLINE oc_object *allocate(oc_runtime *rt, const oc_type *type, size_t length, size_t slots) {
    if (slots > OC_MAX_ITEMS)
        return NULL;
    oc_object *object = oc_gc_object_alloc(rt, type, oc_tuple_bytes(slots));
    if (object != NULL) {
        ((oc_tuple *)object)->length = length;
        oc_hash_cache_store(&((oc_tuple *)object)->hash, OC_HASH_UNSET);
    }
    return object;
}

OC_NOINLINE oc_object *oc_tuple_alloc_slow(oc_runtime *rt, size_t length) {
    return length == 0 ? oc_empty_tuple : allocate(rt, &oc_tuple_type, length, length);
}

/* Steals the items if it succeeds. Always tracked, like the tuples that PySequence_Tuple gathers.
 */
OC_INLINE oc_object *adopt_items(oc_runtime *rt, oc_object *const *items, size_t length) {
    oc_object *tuple = oc_tuple_alloc(rt, length);
    if (tuple != NULL && length != 0) {
        oc_items_move(oc_tuple_items(tuple), items, length);
        oc_gc_track(rt, tuple);
    }
    return tuple;
}

static void release_items(oc_runtime *rt, oc_object *const *items, size_t count) {
    while (count > 0)
        oc_decref(rt, items[--count]);
}

enum { STACK_ITEMS = 8, FIRST_LIST_CAPACITY = 16 };

/* Appends the rest of the iterator's items. */
OC_INLINE oc_status drain_into(oc_runtime *rt, oc_object *iterator, oc_list *list) {
    oc_status status = OC_OK;
    while (status == OC_OK) {
        list->length += oc_iterator_take_ready(iterator, list->items + list->length,
                                               list->capacity - list->length);
        oc_object *item = oc_iterator_step(rt, iterator, &status);
        if (item == NULL)
            break;
        status = oc_list_append(rt, &list->head, item);
        oc_decref(rt, item);
    }
    return status;
}

/* Steals the iterator and its `first` items, and gathers the rest behind them in a list. */
static OC_NOINLINE oc_status gather_in_list(oc_runtime *rt, oc_object *iterator,
                                            oc_object *const *first, oc_object **tuple) {
    oc_list *list = (oc_list *)oc_list_with_room(rt, FIRST_LIST_CAPACITY);
    if (list == NULL) {
        release_items(rt, first, STACK_ITEMS);
        oc_decref(rt, iterator);
        return OC_NO_MEMORY;
    }
    oc_items_move(list->items, first, STACK_ITEMS);
    list->length = STACK_ITEMS;
    oc_status status = drain_into(rt, iterator, list);
    oc_decref(rt, iterator);
    if (status == OC_OK) {
        *tuple = adopt_items(rt, list->items, list->length);
        if (*tuple != NULL)
            list->length = 0;
        else
            status = OC_NO_MEMORY;
    }
    oc_decref(rt, &list->head);
    return status;
}

/* As PySequence_Tuple, whose temporaries show in the allocator's traffic. Steals the iterator. */
OC_INLINE oc_status gather(oc_runtime *rt, oc_object *iterator, oc_object **tuple) {
    oc_object *items[STACK_ITEMS];
    size_t count = oc_iterator_take_ready(iterator, items, STACK_ITEMS);
    oc_status status = OC_OK;
    while (count < STACK_ITEMS && (items[count] = oc_iterator_step(rt, iterator, &status)) != NULL)
        count++;
    if (count == STACK_ITEMS)
        return gather_in_list(rt, iterator, items, tuple);
    oc_decref(rt, iterator);
    if (status == OC_OK && (*tuple = adopt_items(rt, items, count)) == NULL)
        status = OC_NO_MEMORY;
    if (status != OC_OK)
        release_items(rt, items, count);
    return status;
}

oc_status oc_tuple_from_iterable(oc_runtime *rt, oc_object *iterable, oc_object **tuple) {
    oc_object *made = NULL;
    if (iterable->type == &oc_tuple_type) {
        made = oc_incref(iterable);
    } else if (oc_is_list(iterable)) {
        made = oc_tuple_from_array(rt, oc_list_items(iterable), oc_list_length(iterable));
        if (made == NULL)
            return OC_NO_MEMORY;
    } else {
        oc_object *iterator;
        oc_status status = oc_object_iter(rt, iterable, &iterator);
        if (status == OC_OK)
            status = gather(rt, iterator, &made);
        if (status != OC_OK)
            return status;
    }
    *tuple = made;
    return OC_OK;
}

oc_type oc_tuple_subtype(const char *name) {
    oc_type type = oc_tuple_type;
    type.name = name;
    type.base = &oc_tuple_type;
    return type;
}

/* As tuple_subtype_new: never from a freelist, and with PyType_GenericAlloc's spare item. */
static oc_object *copy_as_subtype(oc_runtime *rt, const oc_type *type, oc_object *exact) {
    size_t length = oc_tuple_length(exact);
    oc_object *instance = allocate(rt, type, length, length + 1);
    if (instance != NULL) {
        oc_items_copy(oc_tuple_items(instance), oc_tuple_items(exact), length);
        oc_gc_track(rt, instance);
    }
    return instance;
}

oc_status oc_tuple_call(oc_runtime *rt, const oc_type *type, oc_object *const *arguments,
                        size_t count, oc_object **tuple) {
    if (count > 1 || !oc_type_is_subtype(type, &oc_tuple_type))
        return OC_TYPE_ERROR;
    oc_object *made = oc_empty_tuple;
    oc_status status = count == 1 ? oc_tuple_from_iterable(rt, arguments[0], &made) : OC_OK;
    if (status != OC_OK)
        return status;
    if (type != &oc_tuple_type) {
        oc_object *exact = made;
        made = copy_as_subtype(rt, type, exact);
        oc_decref(rt, exact);
        if (made == NULL)
            return OC_NO_MEMORY;
    }
    *tuple = made;
    return OC_OK;
}
