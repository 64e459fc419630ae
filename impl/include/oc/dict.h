/* Dicts, with CPython's table sizes, key kinds and insertion order, and their views.
 *
 * A dict takes references of its own to its keys and values. A call that takes a key or an iterable
 * fails as oc_object_hash, oc_object_equal and iteration do, and one that can grow a table also
 * with OC_NO_MEMORY. A comparison may change any dict involved without harm to memory, as long as
 * the caller holds a reference to each argument. */
#pragma once

#include <oc/gc.h>

OC_BEGIN_DECLS

OC_INLINE bool oc_is_dict(const oc_object *object) {
    return object->type == &oc_dict_type;
}

/* {}, and _PyDict_NewPresized. Each returns NULL when out of memory. */
OC_CHECKED oc_object *oc_dict_new(oc_runtime *rt);
OC_CHECKED oc_object *oc_dict_new_presized(oc_runtime *rt, size_t length);

/* _PyDict_FromItems, which builds a display of up to 15 pairs. */
OC_CHECKED oc_status oc_dict_from_items(oc_runtime *rt, oc_object *const *keys,
                                        oc_object *const *values, size_t count, oc_object **dict);

/* dict(source). Fails as oc_dict_update does. */
OC_CHECKED oc_status oc_dict_from_iterable(oc_runtime *rt, oc_object *source, oc_object **dict);

/* dict.fromkeys(iterable, value). */
OC_CHECKED oc_status oc_dict_from_keys(oc_runtime *rt, oc_object *iterable, oc_object *value,
                                       oc_object **dict);

/* dict.copy(). It compares keys only if over a third of the entries were deleted. */
OC_CHECKED oc_status oc_dict_copy(oc_runtime *rt, oc_object *dict, oc_object **copy);

OC_INLINE size_t oc_dict_length(const oc_object *dict) {
    return ((const oc_dict *)dict)->used;
}

/* The size of the index table; 1 for a dict that has no table of its own. */
OC_INLINE size_t oc_dict_slots(const oc_object *dict) {
    return (size_t)1 << ((const oc_dict *)dict)->keys->log2_slots;
}

/* Gives the value, borrowed, or NULL if the key is absent. */
OC_CHECKED oc_status oc_dict_get(oc_runtime *rt, oc_object *dict, oc_object *key,
                                 oc_object **value);
OC_CHECKED oc_status oc_dict_contains(oc_runtime *rt, oc_object *dict, oc_object *key, bool *found);

/* dict[key] = value. Keeps the old key if an equal one is there. */
OC_CHECKED oc_status oc_dict_set(oc_runtime *rt, oc_object *dict, oc_object *key, oc_object *value);

/* dict.setdefault(key, fallback). The value is borrowed. */
OC_CHECKED oc_status oc_dict_set_default(oc_runtime *rt, oc_object *dict, oc_object *key,
                                         oc_object *fallback, oc_object **value);

/* del dict[key]. Fails with OC_KEY_ERROR if the key is absent. */
OC_CHECKED oc_status oc_dict_delete(oc_runtime *rt, oc_object *dict, oc_object *key);

/* PyDict_Pop: the caller gets the dict's reference to the value, or NULL if the key is absent. */
OC_CHECKED oc_status oc_dict_pop(oc_runtime *rt, oc_object *dict, oc_object *key,
                                 oc_object **value);

/* dict.popitem(): a tuple of the newest key and its value. Fails with OC_KEY_ERROR if the dict is
 * empty, or OC_NO_MEMORY. */
OC_CHECKED oc_status oc_dict_pop_item(oc_runtime *rt, oc_object *dict, oc_object **pair);

/* Cannot fail. */
void oc_dict_clear(oc_runtime *rt, oc_object *dict);

/* PyDict_Merge of another dict; without `override`, values that are there stay. As in CPython, a
 * failure keeps what was stored so far, and OC_RUNTIME_ERROR means that `other` changed size. */
OC_CHECKED oc_status oc_dict_merge(oc_runtime *rt, oc_object *dict, oc_object *other,
                                   bool override);

/* dict.update(source) and |=, from a dict or an iterable of pairs. Fails as oc_dict_merge does, or
 * with OC_TYPE_ERROR or OC_VALUE_ERROR at an item that is no pair. */
OC_CHECKED oc_status oc_dict_update(oc_runtime *rt, oc_object *dict, oc_object *source);

/* left | right, of two dicts. */
OC_CHECKED oc_status oc_dict_union(oc_runtime *rt, oc_object *left, oc_object *right,
                                   oc_object **result);

/* For oc_dict_next: the key and value of an entry, in a table of either kind. */
OC_INTERNAL OC_INLINE oc_dict_item *oc_dict_item_at(const oc_dict_keys *keys, size_t index) {
    char *entries = (char *)(keys + 1) + ((size_t)1 << keys->log2_index_bytes);
    return keys->kind == OC_DICT_UNICODE ? (oc_dict_item *)entries + index
                                         : &((oc_dict_entry *)entries)[index].item;
}

/* PyDict_Next: walks the items in order with no iterator object. Start `position` at 0. Gives the
 * next key and value, borrowed, or returns false at the end. */
OC_INLINE bool oc_dict_next(const oc_object *dict, size_t *position, oc_dict_item *item) {
    const oc_dict_keys *keys = ((const oc_dict *)dict)->keys;
    for (size_t i = *position; i < keys->entry_count; i++) {
        const oc_dict_item *stored = oc_dict_item_at(keys, i);
        if (OC_LIKELY(stored->key != NULL)) {
            *position = i + 1;
            *item = *stored;
            return true;
        }
    }
    return false;
}

typedef struct oc_dict_location {
    bool found;
    /* Where the search ended: at the key, or at an empty slot. */
    size_t slot;
    /* Slots examined, that one included. */
    size_t probes;
    /* Equality tests: one for each other object met that has the same hash. */
    size_t comparisons;
} oc_dict_location;

/* Looks a key up and says what that cost. */
OC_CHECKED oc_status oc_dict_locate(oc_runtime *rt, oc_object *dict, oc_object *key,
                                    oc_dict_location *location);

/* dict.keys(), dict.values() and dict.items(). Each returns NULL when out of memory. A view works
 * with oc_object_iter and oc_object_repr; one of keys or items also compares as a set does. */
OC_CHECKED oc_object *oc_dict_keys_view(oc_runtime *rt, oc_object *dict);
OC_CHECKED oc_object *oc_dict_values_view(oc_runtime *rt, oc_object *dict);
OC_CHECKED oc_object *oc_dict_items_view(oc_runtime *rt, oc_object *dict);

/* reversed() of a dict or a view. Fails with OC_NO_MEMORY. An iterator in either direction fails
 * with OC_RUNTIME_ERROR once its dict has changed size or has more items than it had at first. */
OC_CHECKED oc_status oc_dict_reversed(oc_runtime *rt, oc_object *dict_or_view,
                                      oc_object **iterator);

size_t oc_dict_view_length(const oc_object *view);

/* `item in view`. */
OC_CHECKED oc_status oc_dict_view_contains(oc_runtime *rt, oc_object *view, oc_object *item,
                                           bool *found);

/* view | other, and likewise &, - and ^, each giving a set, and view.isdisjoint(other). The view is
 * of keys or items, and `other` is any iterable. */
OC_CHECKED oc_status oc_dict_view_union(oc_runtime *rt, oc_object *view, oc_object *other,
                                        oc_object **set);
OC_CHECKED oc_status oc_dict_view_intersection(oc_runtime *rt, oc_object *view, oc_object *other,
                                               oc_object **set);
OC_CHECKED oc_status oc_dict_view_difference(oc_runtime *rt, oc_object *view, oc_object *other,
                                             oc_object **set);
OC_CHECKED oc_status oc_dict_view_symmetric_difference(oc_runtime *rt, oc_object *view,
                                                       oc_object *other, oc_object **set);
OC_CHECKED oc_status oc_dict_view_is_disjoint(oc_runtime *rt, oc_object *view, oc_object *other,
                                              bool *result);

OC_END_DECLS
