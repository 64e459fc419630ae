/* The views of a dict's keys, values and items, and their iterators. */
#include "containers.h"
#include "dict_table.h"
#include "iterators.h"

#include <oc/set.h>

typedef enum { KEYS, VALUES, ITEMS } part;

typedef struct dict_view {
    oc_object head;
    oc_object *dict;
} dict_view;

typedef struct dict_iterator {
    oc_object head;
    /* NULL once it is exhausted. */
    oc_object *dict;
    /* The dict's length at the start; SIZE_MAX once it has differed, so the error persists. */
    size_t expected_length;
    /* Going backwards, it ends at SIZE_MAX. */
    size_t position;
    /* For items: the tuple to fill again whenever no one else holds it. */
    oc_object *pair;
    size_t remaining;
} dict_iterator;

static oc_object *dict_of(const oc_object *view) {
    return ((const dict_view *)view)->dict;
}

/* Iterators */

static oc_status new_iterator(oc_runtime *rt, oc_object *source, bool reversed,
                              oc_object **iterator) {
    static const oc_type *const types[][2] = {
        [KEYS] = {&oc_dict_key_iterator_type, &oc_dict_reverse_key_iterator_type},
        [VALUES] = {&oc_dict_value_iterator_type, &oc_dict_reverse_value_iterator_type},
        [ITEMS] = {&oc_dict_item_iterator_type, &oc_dict_reverse_item_iterator_type}};
    part wanted = source->type == &oc_dict_items_type    ? ITEMS
                  : source->type == &oc_dict_values_type ? VALUES
                                                         : KEYS;
    oc_object *dict = oc_is_dict(source) ? source : dict_of(source);
    oc_object *object = oc_gc_object_alloc(rt, types[wanted][reversed], sizeof(dict_iterator));
    if (object == NULL)
        return OC_NO_MEMORY;
    dict_iterator *self = (dict_iterator *)object;
    self->dict = oc_incref(dict);
    self->expected_length = self->remaining = oc_dict_length(dict);
    self->position = reversed ? ((oc_dict *)dict)->keys->entry_count - 1 : 0;
    self->pair = wanted == ITEMS ? oc_tuple_pack(rt, oc_none(), oc_none()) : NULL;
    oc_gc_track(rt, object);
    return oc_deliver(rt, wanted == ITEMS && self->pair == NULL ? OC_NO_MEMORY : OC_OK, object,
                      iterator);
}

oc_status oc_dict_iter(oc_runtime *rt, oc_object *self, oc_object **iterator) {
    return new_iterator(rt, self, false, iterator);
}

oc_status oc_dict_reversed(oc_runtime *rt, oc_object *dict_or_view, oc_object **iterator) {
    return new_iterator(rt, dict_or_view, true, iterator);
}

static OC_NOINLINE oc_status finish(oc_runtime *rt, dict_iterator *self, oc_status status,
                                    oc_object **item) {
    oc_object *dict = self->dict;
    self->dict = NULL;
    oc_xdecref(rt, dict);
    if (status == OC_OK)
        *item = NULL;
    return status;
}

static OC_NOINLINE oc_status renew_pair(oc_runtime *rt, oc_object *pair, oc_object *old_key,
                                        oc_object *old_value) {
    oc_decref(rt, old_key);
    oc_decref(rt, old_value);
    if (oc_gc_head_of(pair)->next == NULL)
        oc_gc_track(rt, pair);
    return OC_OK;
}

static OC_NOINLINE oc_status yield_new_pair(oc_runtime *rt, dict_iterator *self,
                                            const oc_dict_item *stored, size_t next_position,
                                            oc_object **item) {
    oc_object *pair = oc_tuple_new(rt, 2);
    if (pair == NULL)
        return OC_NO_MEMORY;
    oc_tuple_set_item(pair, 0, oc_incref(stored->key));
    oc_tuple_set_item(pair, 1, oc_incref(stored->value));
    self->position = next_position;
    self->remaining--;
    *item = pair;
    return OC_OK;
}

OC_INLINE oc_status refill_pair(oc_runtime *rt, oc_object *pair, const oc_dict_item *stored) {
    oc_object *old_key = oc_tuple_item(pair, 0), *old_value = oc_tuple_item(pair, 1);
    oc_tuple_set_item(pair, 0, oc_incref(stored->key));
    oc_tuple_set_item(pair, 1, oc_incref(stored->value));
    oc_hash_cache_store(&((oc_tuple *)pair)->hash, OC_HASH_UNSET);
    pair->refcount = 2;
    /* The dict mostly holds the old two still, and then this needs no call and no stack frame. */
    int32_t least = old_key == old_value ? 3 : 2;
    if (OC_UNLIKELY(old_key->refcount < (uint32_t)least || old_value->refcount < 2 ||
                    oc_gc_head_of(pair)->next == NULL))
        return renew_pair(rt, pair, old_key, old_value);
    if (!oc_is_immortal(old_key))
        old_key->refcount--;
    if (!oc_is_immortal(old_value))
        old_value->refcount--;
    return OC_OK;
}

OC_INLINE oc_status step(oc_runtime *rt, oc_object *iterator, part wanted, size_t stride,
                         oc_object **item) {
    dict_iterator *self = (dict_iterator *)iterator;
    const oc_dict *dict = (oc_dict *)self->dict;
    if (OC_UNLIKELY(dict == NULL))
        return finish(rt, self, OC_OK, item);
    if (OC_UNLIKELY(dict->used != self->expected_length)) {
        self->expected_length = SIZE_MAX;
        return OC_RUNTIME_ERROR;
    }
    const oc_dict_item *stored;
    size_t position = self->position;
    do {
        if (OC_UNLIKELY(position >= dict->keys->entry_count))
            return finish(rt, self, OC_OK, item);
        stored = oc_dict_item_at(dict->keys, position);
        position += stride;
    } while (OC_UNLIKELY(stored->key == NULL));
    if (OC_UNLIKELY(self->remaining == 0))
        return finish(rt, self, OC_RUNTIME_ERROR, item);
    if (wanted == ITEMS && self->pair->refcount != 1)
        return yield_new_pair(rt, self, stored, position, item);
    self->position = position;
    self->remaining--;
    if (wanted == ITEMS)
        return refill_pair(rt, *item = self->pair, stored);
    *item = oc_incref(wanted == KEYS ? stored->key : stored->value);
    return OC_OK;
}

static void iterator_dealloc(oc_runtime *rt, oc_object *self) {
    oc_xdecref(rt, ((dict_iterator *)self)->dict);
    oc_xdecref(rt, ((dict_iterator *)self)->pair);
    oc_gc_object_release(rt, self, sizeof(dict_iterator));
}

static void iterator_traverse(oc_object *self, oc_visitor visit, void *context) {
    const dict_iterator *iterator = (dict_iterator *)self;
    if (iterator->dict != NULL)
        visit(iterator->dict, context);
    if (iterator->pair != NULL)
        visit(iterator->pair, context);
}

static size_t iterator_size_of(const oc_object *self) {
    (void)self;
    return sizeof(dict_iterator);
}

#define ITERATOR_TYPE(id, type_name, wanted, stride)                                               \
    static oc_status id##_next(oc_runtime *rt, oc_object *self, oc_object **item) {                \
        return step(rt, self, wanted, (size_t)(stride), item);                                     \
    }                                                                                              \
    const oc_type oc_dict_##id##_iterator_type = {.name = (type_name),                             \
                                                  .flags = OC_TYPE_GC,                             \
                                                  .dealloc = iterator_dealloc,                     \
                                                  .size_of = iterator_size_of,                     \
                                                  .next = id##_next,                               \
                                                  .traverse = iterator_traverse}

ITERATOR_TYPE(key, "dict_keyiterator", KEYS, 1);
ITERATOR_TYPE(value, "dict_valueiterator", VALUES, 1);
ITERATOR_TYPE(item, "dict_itemiterator", ITEMS, 1);
ITERATOR_TYPE(reverse_key, "dict_reversekeyiterator", KEYS, -1);
ITERATOR_TYPE(reverse_value, "dict_reversevalueiterator", VALUES, -1);
ITERATOR_TYPE(reverse_item, "dict_reverseitemiterator", ITEMS, -1);

/* Views */

static oc_object *new_view(oc_runtime *rt, const oc_type *type, oc_object *dict) {
    oc_object *view = oc_gc_object_alloc(rt, type, sizeof(dict_view));
    if (view != NULL) {
        ((dict_view *)view)->dict = oc_incref(dict);
        oc_gc_track(rt, view);
    }
    return view;
}

oc_object *oc_dict_keys_view(oc_runtime *rt, oc_object *dict) {
    return new_view(rt, &oc_dict_keys_type, dict);
}

oc_object *oc_dict_values_view(oc_runtime *rt, oc_object *dict) {
    return new_view(rt, &oc_dict_values_type, dict);
}

oc_object *oc_dict_items_view(oc_runtime *rt, oc_object *dict) {
    return new_view(rt, &oc_dict_items_type, dict);
}

size_t oc_dict_view_length(const oc_object *view) {
    return oc_dict_length(dict_of(view));
}

static bool is_set_view(const oc_object *object) {
    return object->type == &oc_dict_keys_type || object->type == &oc_dict_items_type;
}

static size_t length_of(const oc_object *set_or_view) {
    return oc_is_any_set(set_or_view) ? oc_set_length(set_or_view)
                                      : oc_dict_view_length(set_or_view);
}

static oc_verdict equals(oc_runtime *rt, oc_object *stored, void *wanted) {
    return oc_items_equal(rt, stored, wanted);
}

/* Whether a value that is borrowed from a dict, or NULL, equals another. */
static oc_verdict value_equals(oc_runtime *rt, oc_object *stored, oc_object *wanted) {
    if (stored == NULL)
        return 0;
    oc_verdict equal = oc_items_equal(rt, oc_incref(stored), wanted);
    oc_decref(rt, stored);
    return equal;
}

static oc_verdict is_in(oc_runtime *rt, oc_object *item, void *set_or_view) {
    oc_object *container = set_or_view, *value = NULL;
    if (container->type == &oc_dict_values_type)
        return oc_for_each(rt, container, equals, item);
    if (container->type == &oc_dict_items_type) {
        if (!oc_is_tuple(item) || oc_tuple_length(item) != 2)
            return 0;
        oc_status status = oc_dict_get(rt, dict_of(container), oc_tuple_item(item, 0), &value);
        return status != OC_OK ? status : value_equals(rt, value, oc_tuple_item(item, 1));
    }
    bool found = false;
    oc_status status = oc_is_any_set(container)
                           ? oc_set_contains(rt, container, item, &found)
                           : oc_dict_contains(rt, dict_of(container), item, &found);
    return status != OC_OK ? status : found;
}

static oc_verdict is_not_in(oc_runtime *rt, oc_object *item, void *set_or_view) {
    return oc_verdict_negate(is_in(rt, item, set_or_view));
}

oc_status oc_dict_view_contains(oc_runtime *rt, oc_object *view, oc_object *item, bool *found) {
    return oc_verdict_split(is_in(rt, item, view), found);
}

/* As dictview_richcompare. */
static oc_status view_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                              bool *result) {
    if (!oc_is_any_set(other) && !is_set_view(other))
        return OC_NOT_IMPLEMENTED;
    int64_t order = (int64_t)(length_of(self) - length_of(other));
    oc_verdict fails = 1;
    if (oc_order_satisfies(order, op == OC_NE ? OC_EQ : op))
        fails = op == OC_GT || op == OC_GE ? oc_for_each(rt, other, is_not_in, self)
                                           : oc_for_each(rt, self, is_not_in, other);
    return oc_verdict_split(op == OC_NE ? fails : oc_verdict_negate(fails), result);
}

oc_status oc_dict_view_is_disjoint(oc_runtime *rt, oc_object *view, oc_object *other,
                                   bool *result) {
    if (view == other)
        return oc_verdict_split(length_of(view) == 0, result);
    bool walk_view =
        (oc_is_any_set(other) || is_set_view(other)) && length_of(other) > length_of(view);
    oc_verdict overlap =
        walk_view ? oc_for_each(rt, view, is_in, other) : oc_for_each(rt, other, is_in, view);
    return oc_verdict_split(oc_verdict_negate(overlap), result);
}

/* Makes a set of the view, as dictviews_to_set, and updates that. */
static oc_status update_as_set(oc_runtime *rt, oc_object *view,
                               oc_status (*update)(oc_runtime *, oc_object *, oc_object *),
                               oc_object *other, oc_object **set) {
    oc_object *made;
    oc_status status =
        oc_set_from_iterable(rt, view->type == &oc_dict_keys_type ? dict_of(view) : view, &made);
    return status != OC_OK ? status : oc_deliver(rt, update(rt, made, other), made, set);
}

oc_status oc_dict_view_union(oc_runtime *rt, oc_object *view, oc_object *other, oc_object **set) {
    return update_as_set(rt, view, oc_set_update, other, set);
}

oc_status oc_dict_view_difference(oc_runtime *rt, oc_object *view, oc_object *other,
                                  oc_object **set) {
    return update_as_set(rt, view, oc_set_difference_update, other, set);
}

static oc_verdict keep_if_in(oc_runtime *rt, oc_object *item, void *view_and_result) {
    oc_object **context = view_and_result;
    oc_verdict found = is_in(rt, item, context[0]);
    return found > 0 ? oc_set_add(rt, context[1], item) : found;
}

/* As _PyDictView_Intersect. */
oc_status oc_dict_view_intersection(oc_runtime *rt, oc_object *view, oc_object *other,
                                    oc_object **set) {
    if (other->type == &oc_set_type && length_of(view) <= length_of(other))
        return oc_set_intersection(rt, other, view, set);
    bool walk_view = is_set_view(other) && length_of(other) > length_of(view);
    oc_object *made = oc_set_new(rt);
    if (made == NULL)
        return OC_NO_MEMORY;
    oc_object *context[] = {walk_view ? other : view, made};
    return oc_deliver(rt, oc_for_each(rt, walk_view ? view : other, keep_if_in, context), made,
                      set);
}

/* Deletes an item from `unmatched` if it is there, and otherwise adds it to `set`. */
static oc_status cancel_or_add(oc_runtime *rt, oc_object *unmatched, oc_dict_entry entry,
                               oc_object *set) {
    oc_object *key = oc_incref(entry.item.key), *value = oc_incref(entry.item.value);
    oc_object *stored = NULL, *dropped = NULL;
    oc_verdict verdict = oc_dict_get_hashed(rt, unmatched, key, entry.hash, &stored);
    if (verdict == OC_OK)
        verdict = value_equals(rt, stored, value);
    if (verdict > 0) {
        verdict = oc_dict_pop_hashed(rt, unmatched, key, entry.hash, &dropped);
        if (verdict == OC_OK && dropped == NULL)
            verdict = OC_KEY_ERROR;
    } else if (verdict == 0) {
        dropped = oc_tuple_pack(rt, key, value);
        verdict = dropped != NULL ? oc_set_add(rt, set, dropped) : OC_NO_MEMORY;
    }
    oc_xdecref(rt, dropped);
    oc_decref(rt, key);
    oc_decref(rt, value);
    return verdict;
}

/* As dictitems_xor, which hashes no item that both have. */
static oc_status differing_items(oc_runtime *rt, oc_object *left, oc_object *right,
                                 oc_object **set) {
    oc_object *unmatched, *rest = NULL;
    oc_status status = oc_dict_copy(rt, left, &unmatched);
    if (status != OC_OK)
        return status;
    oc_object *made = oc_set_new(rt);
    status = made != NULL ? OC_OK : OC_NO_MEMORY;
    oc_dict_entry entry;
    for (size_t at = 0; status == OC_OK && oc_dict_next_entry(rt, right, &at, &entry);)
        status = cancel_or_add(rt, unmatched, entry, made);
    if (status == OC_OK) {
        rest = oc_dict_items_view(rt, unmatched);
        status = rest != NULL ? oc_set_update(rt, made, rest) : OC_NO_MEMORY;
    }
    oc_decref(rt, unmatched);
    oc_xdecref(rt, rest);
    return made != NULL ? oc_deliver(rt, status, made, set) : status;
}

oc_status oc_dict_view_symmetric_difference(oc_runtime *rt, oc_object *view, oc_object *other,
                                            oc_object **set) {
    if (view->type == &oc_dict_items_type && other->type == &oc_dict_items_type)
        return differing_items(rt, dict_of(view), dict_of(other), set);
    return update_as_set(rt, view, oc_set_symmetric_difference_update, other, set);
}

static void view_dealloc(oc_runtime *rt, oc_object *self) {
    oc_decref(rt, dict_of(self));
    oc_gc_object_release(rt, self, sizeof(dict_view));
}

static void view_traverse(oc_object *self, oc_visitor visit, void *context) {
    visit(dict_of(self), context);
}

static size_t view_size_of(const oc_object *self) {
    (void)self;
    return sizeof(dict_view);
}

#define VIEW_TYPE(type_name)                                                                       \
    .name = (type_name), .flags = OC_TYPE_GC, .dealloc = view_dealloc, .repr = oc_dict_view_repr,  \
    .size_of = view_size_of, .iter = oc_dict_iter, .traverse = view_traverse

const oc_type oc_dict_keys_type = {VIEW_TYPE("dict_keys"), .hash = oc_unhashable,
                                   .compare = view_compare};
const oc_type oc_dict_values_type = {VIEW_TYPE("dict_values")};
const oc_type oc_dict_items_type = {VIEW_TYPE("dict_items"), .hash = oc_unhashable,
                                    .compare = view_compare};
