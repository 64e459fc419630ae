/* Stacks of dead objects kept for reuse, linked through each object's first word. */
#pragma once

#include <oc/layout.h>
#include <oc/status.h>

#include <stdbool.h>

#ifdef OC_POISON_FREELISTS
#include <sanitizer/asan_interface.h>
#endif

OC_BEGIN_DECLS

enum {
    OC_TUPLE_FREELISTS = 20,
    /* The size classes of freelists=by_size, which are pymalloc's. */
    OC_SIZE_CLASS_BYTES = 16,
    OC_SIZE_LISTS = 32,
    OC_SIZE_LIST_MOST_BYTES = OC_SIZE_LISTS * OC_SIZE_CLASS_BYTES,
};

typedef enum oc_freelist_id {
    /* Tuples of length n use OC_FREELIST_TUPLE + n - 1. */
    OC_FREELIST_TUPLE = 0,
    OC_FREELIST_INT = OC_TUPLE_FREELISTS,
    OC_FREELIST_FLOAT,
    OC_FREELIST_LIST,
    OC_FREELIST_TUPLE_ITER,
    OC_FREELIST_LIST_ITER,
    /* CPython 3.14 lacks these two, so their default capacity is 0. */
    OC_FREELIST_SET,
    OC_FREELIST_INT2,
    OC_FREELIST_DICT,
    /* Not objects, but dicts' smallest tables for strs. */
    OC_FREELIST_DICT_KEYS,
    /* Blocks of up to 16 bytes, then of up to 32 and so on. They replace all the lists above under
     * freelists=by_size, and are otherwise unused. */
    OC_FREELIST_SIZE,
    OC_FREELIST_COUNT = OC_FREELIST_SIZE + OC_SIZE_LISTS,
} oc_freelist_id;

/* OC_COUNT(counter) adds one in the counting build, and is no code at all in the other. */
#ifdef OC_COUNTING
#define OC_COUNT(counter) ((void)(counter)++)
#define OC_COUNT_REFUSAL(list, counter) ((void)((list)->counters.counter += !(list)->is_replaced))
typedef struct oc_freelist_counters {
    uint64_t hits, misses, pushes, overflows;
} oc_freelist_counters;
#else
#define OC_COUNT(counter) ((void)0)
#define OC_COUNT_REFUSAL(list, counter) ((void)0)
#endif

typedef struct oc_freelist {
    oc_object *top;
    /* Capacity less length. */
    uint32_t room;
    /* The size of an object on it, without the collector's header. */
    uint32_t object_bytes;
#ifdef OC_COUNTING
    oc_freelist_counters counters;
    /* Another list does its work, so what it turns away is not counted. */
    bool is_replaced;
#endif
} oc_freelist;

/* "tuple.1" to "tuple.20", "int", "float", "size.16" and so on, in static storage. */
const char *oc_freelist_name(oc_freelist_id id);

/* A dead object, now with one reference and otherwise as it was pushed; NULL if there is none. */
OC_INTERNAL OC_INLINE oc_object *oc_freelist_pop(oc_freelist *list) {
    oc_object *object = list->top;
    if (OC_UNLIKELY(object == NULL)) {
        OC_COUNT_REFUSAL(list, misses);
        return NULL;
    }
#ifdef OC_POISON_FREELISTS
    ASAN_UNPOISON_MEMORY_REGION(object, list->object_bytes);
#endif
    OC_COUNT(list->counters.hits);
    list->top = object->next_free;
    list->room++;
    object->word = 1;
    return object;
}

/* Takes a dead, untracked object. False if the list is full: then the caller must free it. */
OC_INTERNAL OC_INLINE bool oc_freelist_push(oc_freelist *list, oc_object *object) {
    if (OC_UNLIKELY(list->room == 0)) {
        OC_COUNT_REFUSAL(list, overflows);
        return false;
    }
    OC_COUNT(list->counters.pushes);
    list->room--;
    object->next_free = list->top;
    list->top = object;
#ifdef OC_POISON_FREELISTS
    ASAN_POISON_MEMORY_REGION(object, list->object_bytes);
#endif
    return true;
}

OC_END_DECLS
