/* The generational cycle collector. An allocation only schedules a collection; it runs when the
 * caller polls, as CPython's runs between bytecodes. No call here can fail. */
#pragma once

#include <oc/object.h>

OC_BEGIN_DECLS

/* The object's type must have OC_TYPE_GC. */
OC_INLINE oc_gc_head *oc_gc_head_of(const oc_object *object) {
    return (oc_gc_head *)object - 1;
}

OC_INLINE bool oc_gc_is_tracked(const oc_object *object) {
    return (object->type->flags & OC_TYPE_GC) && oc_gc_head_of(object)->next != NULL;
}

/* Puts an untracked object of a collected type in the youngest generation. */
OC_INLINE void oc_gc_track(oc_runtime *rt, oc_object *object) {
    oc_gc_head *head = oc_gc_head_of(object), *young = &rt->gc.generations[0].objects;
    oc_gc_head *last = young->prev;
    head->next = young;
    last->next = head;
    head->prev = last;
    young->prev = head;
}

/* Hides an object of a collected type from the collector, if it is tracked. */
OC_INLINE void oc_gc_untrack(oc_object *object) {
    oc_gc_head *head = oc_gc_head_of(object), *next = head->next;
    if (next != NULL) {
        oc_gc_head *prev = head->prev;
        prev->next = next;
        next->prev = prev;
        head->next = NULL;
    }
}

/* gc.collect(generation), for 0, 1 or 2: returns how many unreachable objects it found. Generation
 * 2 also empties the freelists. Does nothing from inside a collection. */
size_t oc_gc_collect(oc_runtime *rt, int generation);

/* For oc_gc_poll: collects the oldest generation that is due. */
OC_INTERNAL size_t oc_gc_run_scheduled(oc_runtime *rt);

/* Runs a collection if one is scheduled, and returns how many unreachable objects it found. */
OC_INLINE size_t oc_gc_poll(oc_runtime *rt) {
    return OC_UNLIKELY(rt->gc.scheduled) ? oc_gc_run_scheduled(rt) : 0;
}

/* gc.enable() or gc.disable(); on at first. Returns the earlier state. */
bool oc_gc_set_enabled(oc_runtime *rt, bool enabled);

/* gc.set_threshold; at first the setting gc.threshold, 10 and 10. A `young` of 0 is off. */
void oc_gc_set_thresholds(oc_runtime *rt, size_t young, size_t middle, size_t old);

OC_END_DECLS
