/* The iterators of tuples, lists and sets. Each lets go of its container on the first step that
 * finds no item. */
#include "iterators.h"

#include "containers.h"
#include "memory.h"

#include <oc/set.h>

OC_INLINE oc_status new_sequence_iterator(oc_runtime *rt, oc_freelist_id freelist,
                                          const oc_type *type, oc_object *sequence,
                                          oc_object **iterator) {
    oc_object *object = oc_gc_object_reuse(rt, freelist, type, sizeof(oc_sequence_iterator));
    if (object == NULL)
        return OC_NO_MEMORY;
    oc_sequence_iterator *self = (oc_sequence_iterator *)object;
    self->index = 0;
    self->sequence = oc_incref(sequence);
    oc_gc_track(rt, object);
    *iterator = object;
    return OC_OK;
}

oc_status oc_tuple_iter(oc_runtime *rt, oc_object *self, oc_object **iterator) {
    return new_sequence_iterator(rt, OC_FREELIST_TUPLE_ITER, &oc_tuple_iterator_type, self,
                                 iterator);
}

oc_status oc_list_iter(oc_runtime *rt, oc_object *self, oc_object **iterator) {
    return new_sequence_iterator(rt, OC_FREELIST_LIST_ITER, &oc_list_iterator_type, self, iterator);
}

static void let_go(oc_runtime *rt, oc_object **container) {
    oc_object *held = *container;
    *container = NULL;
    oc_xdecref(rt, held);
}

static oc_status sequence_next(oc_runtime *rt, oc_object *self, oc_object **item) {
    oc_sequence_iterator *iterator = (oc_sequence_iterator *)self;
    *item = oc_iterator_peek(self, 0);
    if (*item == NULL) {
        let_go(rt, &iterator->sequence);
    } else {
        oc_incref(*item);
        iterator->index++;
    }
    return OC_OK;
}

static void sequence_dealloc(oc_runtime *rt, oc_object *self) {
    oc_xdecref(rt, ((oc_sequence_iterator *)self)->sequence);
    bool over_tuple = self->type == &oc_tuple_iterator_type;
    oc_gc_object_recycle(rt, over_tuple ? OC_FREELIST_TUPLE_ITER : OC_FREELIST_LIST_ITER, self,
                         sizeof(oc_sequence_iterator));
}

static void sequence_traverse(oc_object *self, oc_visitor visit, void *context) {
    oc_object *sequence = ((oc_sequence_iterator *)self)->sequence;
    if (sequence != NULL)
        visit(sequence, context);
}

static size_t sequence_size_of(const oc_object *self) {
    (void)self;
    return sizeof(oc_sequence_iterator);
}

const oc_type oc_tuple_iterator_type = {
    .name = "tuple_iterator",
    .flags = OC_TYPE_GC,
    .dealloc = sequence_dealloc,
    .size_of = sequence_size_of,
    .next = sequence_next,
    .traverse = sequence_traverse,
};

const oc_type oc_list_iterator_type = {
    .name = "list_iterator",
    .flags = OC_TYPE_GC,
    .dealloc = sequence_dealloc,
    .size_of = sequence_size_of,
    .next = sequence_next,
    .traverse = sequence_traverse,
};

typedef struct set_iterator {
    oc_object head;
    oc_object *set;
    /* The set's length at the start; SIZE_MAX once it has differed, so the error persists. */
    size_t expected_length;
    size_t position;
    size_t remaining;
} set_iterator;

oc_status oc_set_iter(oc_runtime *rt, oc_object *self, oc_object **iterator) {
    oc_object *object = oc_gc_object_alloc(rt, &oc_set_iterator_type, sizeof(set_iterator));
    if (object == NULL)
        return OC_NO_MEMORY;
    set_iterator *state = (set_iterator *)object;
    state->set = oc_incref(self);
    state->expected_length = state->remaining = oc_set_length(self);
    state->position = 0;
    oc_gc_track(rt, object);
    *iterator = object;
    return OC_OK;
}

static oc_status set_next(oc_runtime *rt, oc_object *self, oc_object **item) {
    set_iterator *iterator = (set_iterator *)self;
    if (iterator->set != NULL && oc_set_length(iterator->set) != iterator->expected_length) {
        iterator->expected_length = SIZE_MAX;
        return OC_RUNTIME_ERROR;
    }
    *item = iterator->set != NULL ? oc_set_next(iterator->set, &iterator->position) : NULL;
    if (*item == NULL) {
        let_go(rt, &iterator->set);
    } else {
        oc_incref(*item);
        iterator->remaining--;
    }
    return OC_OK;
}

static void set_dealloc(oc_runtime *rt, oc_object *self) {
    oc_xdecref(rt, ((set_iterator *)self)->set);
    oc_gc_object_release(rt, self, sizeof(set_iterator));
}

static void set_traverse(oc_object *self, oc_visitor visit, void *context) {
    oc_object *set = ((set_iterator *)self)->set;
    if (set != NULL)
        visit(set, context);
}

static size_t set_size_of(const oc_object *self) {
    (void)self;
    return sizeof(set_iterator);
}

const oc_type oc_set_iterator_type = {
    .name = "set_iterator",
    .flags = OC_TYPE_GC,
    .dealloc = set_dealloc,
    .size_of = set_size_of,
    .next = set_next,
    .traverse = set_traverse,
};
