/* The cycle collector, as CPython 3.14.8's gc_collect_main.
 *
 * An object is reachable if it has more references than the objects under collection account for,
 * or if a reachable object holds it. While that is worked out, each header's `marks` holds the
 * count of outside references and the list is linked forward only. Nothing is allocated. */
#include "sequence.h"

#include <oc/list.h>
#include <oc/tuple.h>

enum {
    /* On the list of suspects, and the rest of `marks` is the link back. */
    SUSPECT = 1,
    /* Under collection, and not yet known to be reachable and scanned. */
    PENDING = 2,
    FLAGS = SUSPECT | PENDING,
    /* Otherwise the rest of `marks` counts references in these units. */
    REFERENCE = 4,
    OLDEST = OC_GC_GENERATIONS - 1,
};

static oc_object *object_of(oc_gc_head *head) {
    return (oc_object *)(head + 1);
}

/* Appends all of `from` to `to`. */
static void splice(oc_gc_head *from, oc_gc_head *to) {
    if (from->next == from)
        return;
    from->next->prev = to->prev;
    to->prev->next = from->next;
    from->prev->next = to;
    to->prev = from->prev;
    from->next = from->prev = from;
}

OC_INLINE void traverse(oc_object *object, oc_visitor visit, void *context) {
    if (object->type == &oc_tuple_type)
        oc_items_visit(oc_tuple_items(object), oc_tuple_length(object), visit, context);
    else if (object->type == &oc_list_type)
        oc_items_visit(oc_list_items(object), oc_list_length(object), visit, context);
    else
        object->type->traverse(object, visit, context);
}

/* The object's header if it is PENDING, or else NULL. */
OC_INLINE oc_gc_head *pending_head(const oc_object *object) {
    if (!(object->type->flags & OC_TYPE_GC))
        return NULL;
    oc_gc_head *head = oc_gc_head_of(object);
    return head->marks & PENDING ? head : NULL;
}

static inline void discount_reference(oc_object *referent, void *context) {
    (void)context;
    oc_gc_head *head = pending_head(referent);
    if (head != NULL)
        head->marks -= REFERENCE;
}

static void count_outside_references(oc_gc_head *young) {
    for (oc_gc_head *head = young->next; head != young; head = head->next)
        head->marks = (uintptr_t)object_of(head)->refcount * REFERENCE | PENDING;
    for (oc_gc_head *head = young->next; head != young; head = head->next)
        traverse(object_of(head), discount_reference, NULL);
}

static oc_gc_head *previous_suspect(const oc_gc_head *head) {
    return (oc_gc_head *)(head->marks & ~(uintptr_t)FLAGS);
}

static void link_suspects(oc_gc_head *first, oc_gc_head *second) {
    first->next = second;
    second->marks = (uintptr_t)first | FLAGS;
}

/* A suspect that turns out to be held goes to the end of the young list, to be scanned in turn. */
static inline void mark_reachable(oc_object *referent, void *context) {
    oc_gc_head *head = pending_head(referent), *young = context;
    if (head == NULL)
        return;
    if (head->marks & SUSPECT) {
        link_suspects(previous_suspect(head), head->next);
        young->prev->next = head;
        young->prev = head;
        head->next = young;
    }
    head->marks = REFERENCE | PENDING;
}

/* As _PyTuple_MaybeUntrack: a full tuple of things that cannot be in a cycle cannot be either. */
static bool can_untrack(const oc_object *object) {
    if (object->type != &oc_tuple_type)
        return false;
    for (size_t i = 0; i < oc_tuple_length(object); i++) {
        const oc_object *item = oc_tuple_item(object, i);
        if (item == NULL)
            return false;
        if ((item->type->flags & OC_TYPE_GC) &&
            (item->type != &oc_tuple_type || oc_gc_head_of(item)->next != NULL))
            return false;
    }
    return true;
}

/* Leaves the survivors in `young`, linked both ways again, and returns how many there are. Tuples
 * are untracked on the way: CPython does that in a pass of its own, in the same order. */
static size_t separate_unreachable(oc_gc_head *young, oc_gc_head *suspects) {
    link_suspects(suspects, suspects);
    size_t survivors = 0;
    oc_gc_head *kept = young;
    for (oc_gc_head *head = young->next; head != young; head = kept->next) {
        bool reachable = head->marks >= REFERENCE;
        if (reachable && !can_untrack(object_of(head))) {
            traverse(object_of(head), mark_reachable, young);
            head->prev = kept;
            kept = head;
            survivors++;
            continue;
        }
        kept->next = head->next;
        if (young->prev == head)
            young->prev = kept;
        if (reachable) {
            *head = (oc_gc_head){0};
        } else {
            link_suspects(previous_suspect(suspects), head);
            link_suspects(head, suspects);
        }
    }
    return survivors;
}

/* Makes an ordinary list of the suspects, and returns its length. */
static size_t clear_flags(oc_gc_head *suspects) {
    size_t count = 0;
    for (oc_gc_head *head = suspects->next; head != suspects; head = head->next, count++)
        head->prev = previous_suspect(head);
    suspects->prev = previous_suspect(suspects);
    return count;
}

/* An object that dies leaves the list by itself; one that outlasts its turn joins `old`. */
static void break_cycles(oc_runtime *rt, oc_gc_head *garbage, oc_gc_head *old) {
    while (garbage->next != garbage) {
        oc_gc_head *head = garbage->next;
        oc_object *object = object_of(head);
        if (object->type->clear != NULL) {
            oc_incref(object);
            object->type->clear(rt, object);
            oc_decref(rt, object);
        }
        if (garbage->next == head) {
            oc_gc_untrack(object);
            oc_gc_head alone = {.next = head, .prev = head};
            splice(&alone, old);
        }
    }
}

/* Leaves an allocation one comparison to make. */
static void update_schedule(oc_gc_state *gc) {
    size_t threshold = gc->generations[0].threshold;
    gc->schedule_above = gc->enabled && !gc->collecting && threshold != 0 ? threshold : SIZE_MAX;
}

size_t oc_gc_collect(oc_runtime *rt, int generation) {
    oc_gc_state *gc = &rt->gc;
    if (gc->collecting)
        return 0;
    gc->collecting = true;
    update_schedule(gc);
    generation = generation < 0 ? 0 : generation > OLDEST ? OLDEST : generation;
    oc_gc_generation *collected = &gc->generations[generation];
    oc_gc_generation *older = generation == OLDEST ? collected : collected + 1;
    older->count++;
    collected->count = 0;
    collected->collections++;
    for (int i = 0; i < generation; i++) {
        gc->generations[i].count = 0;
        splice(&gc->generations[i].objects, &collected->objects);
    }

    oc_gc_head garbage;
    count_outside_references(&collected->objects);
    size_t survivors = separate_unreachable(&collected->objects, &garbage);
    size_t unreachable = clear_flags(&garbage);
    if (generation == OLDEST) {
        gc->long_lived = survivors;
        gc->long_lived_pending = 0;
    } else {
        gc->long_lived_pending += generation == OLDEST - 1 ? survivors : 0;
        splice(&collected->objects, &older->objects);
    }
    break_cycles(rt, &garbage, &older->objects);
    if (generation == OLDEST)
        oc_freelists_clear(rt);
    gc->collecting = false;
    update_schedule(gc);
    return unreachable;
}

/* As gc_select_generation. Full collections wait for a quarter more objects, or building a large
 * heap would take quadratic time. */
size_t oc_gc_run_scheduled(oc_runtime *rt) {
    oc_gc_state *gc = &rt->gc;
    gc->scheduled = false;
    for (int i = OLDEST; gc->enabled && i >= 0; i--) {
        bool too_soon = i == OLDEST && gc->long_lived_pending < gc->long_lived / 4;
        if (gc->generations[i].count > gc->generations[i].threshold && !too_soon)
            return oc_gc_collect(rt, i);
    }
    return 0;
}

bool oc_gc_set_enabled(oc_runtime *rt, bool enabled) {
    bool earlier = rt->gc.enabled;
    rt->gc.enabled = enabled;
    update_schedule(&rt->gc);
    return earlier;
}

void oc_gc_set_thresholds(oc_runtime *rt, size_t young, size_t middle, size_t old) {
    rt->gc.generations[0].threshold = young;
    rt->gc.generations[1].threshold = middle;
    rt->gc.generations[2].threshold = old;
    update_schedule(&rt->gc);
}
