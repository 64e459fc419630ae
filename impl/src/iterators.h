/* Stepping any iterator, with no call for those of tuples and lists. */
#pragma once

#include "sequence.h"

#include <oc/list.h>
#include <oc/tuple.h>

typedef struct oc_item_span {
    oc_object *const *items;
    size_t count;
} oc_item_span;

/* The items still to come, borrowed; none if they cannot be known. */
OC_INLINE oc_item_span oc_iterator_ready(const oc_object *iterator) {
    const oc_item_span none = {NULL, 0};
    bool over_tuple = iterator->type == &oc_tuple_iterator_type;
    if (!over_tuple && iterator->type != &oc_list_iterator_type)
        return none;
    const oc_sequence_iterator *self = (const oc_sequence_iterator *)iterator;
    oc_object *sequence = self->sequence;
    if (sequence == NULL)
        return none;
    size_t length = over_tuple ? oc_tuple_length(sequence) : oc_list_length(sequence);
    if (self->index >= length)
        return none;
    oc_object **items = over_tuple ? oc_tuple_items(sequence) : oc_list_items(sequence);
    return (oc_item_span){items + self->index, length - self->index};
}

/* The item that is `distance` steps away, borrowed; NULL if there is none or it cannot be known. */
OC_INLINE oc_object *oc_iterator_peek(const oc_object *iterator, size_t distance) {
    oc_item_span ready = oc_iterator_ready(iterator);
    return distance < ready.count ? ready.items[distance] : NULL;
}

/* Steps over up to `room` ready items at once, and returns how many new references it wrote. */
OC_INLINE size_t oc_iterator_take_ready(oc_object *iterator, oc_object **items, size_t room) {
    oc_item_span ready = oc_iterator_ready(iterator);
    size_t count = ready.count < room ? ready.count : room;
    if (count != 0) {
        oc_items_copy(items, ready.items, count);
        ((oc_sequence_iterator *)iterator)->index += count;
    }
    return count;
}

/* A new reference to the next item. NULL at the end, and on failure, which also sets `status`. */
OC_INLINE oc_object *oc_iterator_step(oc_runtime *rt, oc_object *iterator, oc_status *status) {
    oc_object *item = oc_iterator_peek(iterator, 0);
    if (OC_LIKELY(item != NULL)) {
        ((oc_sequence_iterator *)iterator)->index++;
        return oc_incref(item);
    }
    oc_object *produced = NULL;
    *status = oc_iterator_next(rt, iterator, &produced);
    return *status == OC_OK ? produced : NULL;
}

/* Acts on each item of an iterable until the action gives other than 0, and returns that. */
OC_INLINE oc_verdict oc_for_each(oc_runtime *rt, oc_object *iterable,
                                 oc_verdict (*action)(oc_runtime *, oc_object *item, void *context),
                                 void *context) {
    oc_object *iterator, *item;
    oc_status status = oc_object_iter(rt, iterable, &iterator);
    if (status != OC_OK)
        return status;
    oc_verdict verdict = 0;
    while (verdict == 0 && (item = oc_iterator_step(rt, iterator, &status)) != NULL) {
        verdict = action(rt, item, context);
        oc_decref(rt, item);
    }
    oc_decref(rt, iterator);
    return verdict != 0 ? verdict : status;
}
