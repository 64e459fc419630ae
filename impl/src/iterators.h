/* Stepping any iterator, with no call for those of tuples and lists. */
#pragma once

#include <oc/list.h>
#include <oc/tuple.h>

/* The item that is `distance` steps away, borrowed; NULL if there is none or it cannot be known. */
OC_INLINE oc_object *oc_iterator_peek(const oc_object *iterator, size_t distance) {
    bool over_tuple = iterator->type == &oc_tuple_iterator_type;
    if (!over_tuple && iterator->type != &oc_list_iterator_type)
        return NULL;
    const oc_sequence_iterator *self = (const oc_sequence_iterator *)iterator;
    const oc_object *sequence = self->sequence;
    if (sequence == NULL)
        return NULL;
    size_t index = self->index + distance;
    if (over_tuple)
        return index < oc_tuple_length(sequence) ? oc_tuple_item(sequence, index) : NULL;
    return index < oc_list_length(sequence) ? oc_list_item(sequence, index) : NULL;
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
