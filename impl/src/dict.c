/* The dict type, its construction, and the calls that take a whole dict. */
#include "containers.h"
#include "dict_table.h"
#include "iterators.h"

#include <oc/set.h>

/* Takes over `keys`, also when `object` is NULL for want of memory. */
OC_INLINE oc_object *initialise(oc_runtime *rt, oc_object *object, oc_dict_keys *keys,
                                size_t used) {
    if (OC_UNLIKELY(object == NULL)) {
        oc_dict_keys_release(rt, keys);
        return NULL;
    }
    oc_dict *dict = (oc_dict *)object;
    dict->used = used;
    dict->watcher_tag = 0;
    dict->keys = keys;
    dict->split_values = NULL;
    oc_gc_track(rt, object);
    return object;
}

OC_INLINE oc_object *new_dict(oc_runtime *rt, oc_dict_keys *keys, size_t used) {
    return initialise(rt, oc_gc_object_reuse(rt, OC_FREELIST_DICT, &oc_dict_type, sizeof(oc_dict)),
                      keys, used);
}

/* Calling the type never takes from the freelist. */
static oc_object *call_type(oc_runtime *rt) {
    return initialise(rt, oc_gc_object_alloc(rt, &oc_dict_type, sizeof(oc_dict)), oc_dict_no_keys,
                      0);
}

oc_object *oc_dict_new(oc_runtime *rt) {
    return new_dict(rt, oc_dict_no_keys, 0);
}

/* As dict_new_presized. */
static oc_object *presized(oc_runtime *rt, size_t length, oc_dict_kind kind) {
    enum { MOST_LOG2 = 17 };
    if (length <= oc_dict_capacity(OC_DICT_LEAST_LOG2))
        return oc_dict_new(rt);
    unsigned log2 = length > oc_dict_capacity(MOST_LOG2) ? MOST_LOG2 : oc_dict_room(length);
    oc_dict_keys *keys = oc_dict_keys_new(rt, log2, kind);
    return keys != NULL ? new_dict(rt, keys, 0) : NULL;
}

oc_object *oc_dict_new_presized(oc_runtime *rt, size_t length) {
    return presized(rt, length, OC_DICT_GENERAL);
}

oc_status oc_dict_from_items(oc_runtime *rt, oc_object *const *keys, oc_object *const *values,
                             size_t count, oc_object **dict) {
    size_t strs = 0;
    while (strs < count && oc_is_str(keys[strs]))
        strs++;
    oc_object *made = presized(rt, count, strs == count ? OC_DICT_UNICODE : OC_DICT_GENERAL);
    if (made == NULL)
        return OC_NO_MEMORY;
    oc_status status = OC_OK;
    for (size_t i = 0; status == OC_OK && i < count; i++)
        status = oc_dict_set(rt, made, keys[i], values[i]);
    return oc_deliver(rt, status, made, dict);
}

oc_status oc_dict_from_iterable(oc_runtime *rt, oc_object *source, oc_object **dict) {
    oc_object *made = call_type(rt);
    if (made == NULL)
        return OC_NO_MEMORY;
    return oc_deliver(rt, oc_dict_update(rt, made, source), made, dict);
}

static oc_status store_keys_of_dict(oc_runtime *rt, oc_object *dict, oc_object *source,
                                    oc_object *value) {
    oc_status status = oc_dict_rebuild(rt, (oc_dict *)dict, oc_dict_room(oc_dict_length(source)),
                                       ((oc_dict *)source)->keys->kind);
    oc_dict_entry entry;
    for (size_t at = 0; status == OC_OK && oc_dict_next_entry(rt, source, &at, &entry);)
        status = oc_dict_set_hashed(rt, dict, entry.item.key, entry.hash, value);
    return status;
}

static oc_status store_keys_of_set(oc_runtime *rt, oc_object *dict, oc_object *source,
                                   oc_object *value) {
    oc_status status =
        oc_dict_rebuild(rt, (oc_dict *)dict, oc_dict_room(oc_set_length(source)), OC_DICT_GENERAL);
    oc_object *key;
    for (size_t at = 0; status == OC_OK && (key = oc_set_next(source, &at)) != NULL;)
        status = oc_dict_set_hashed(rt, dict, key, ((oc_set *)source)->table[at - 1].hash, value);
    return status;
}

static oc_verdict store_key(oc_runtime *rt, oc_object *key, void *dict_and_value) {
    oc_object **context = dict_and_value;
    return oc_dict_set(rt, context[0], key, context[1]);
}

oc_status oc_dict_from_keys(oc_runtime *rt, oc_object *iterable, oc_object *value,
                            oc_object **dict) {
    oc_object *made = call_type(rt);
    if (made == NULL)
        return OC_NO_MEMORY;
    oc_status status = oc_is_dict(iterable) ? store_keys_of_dict(rt, made, iterable, value)
                       : oc_is_any_set(iterable)
                           ? store_keys_of_set(rt, made, iterable, value)
                           : oc_for_each(rt, iterable, store_key, (oc_object *[]){made, value});
    return oc_deliver(rt, status, made, dict);
}

/* Takes over `keys`. The dict is sound again before any deallocation can look at it. */
static void replace_table(oc_runtime *rt, oc_dict *dict, oc_dict_keys *keys, size_t used) {
    oc_dict_keys *old = dict->keys;
    dict->keys = keys;
    dict->used = used;
    oc_dict_keys_release(rt, old);
}

void oc_dict_clear(oc_runtime *rt, oc_object *dict) {
    replace_table(rt, (oc_dict *)dict, oc_dict_no_keys, 0);
}

/* Whether a table has no holes and is no larger than its entries need. */
static bool is_tight(const oc_dict *dict) {
    unsigned log2 = dict->keys->log2_slots;
    return dict->used == dict->keys->entry_count &&
           (log2 == OC_DICT_LEAST_LOG2 || dict->used > oc_dict_capacity(log2 - 1));
}

static oc_status store_if_absent(oc_runtime *rt, oc_object *dict, oc_dict_entry entry) {
    oc_object *key = oc_incref(entry.item.key), *value = oc_incref(entry.item.value), *stored;
    oc_status status = oc_dict_get_hashed(rt, dict, key, entry.hash, &stored);
    if (status == OC_OK && stored == NULL)
        status = oc_dict_set_hashed(rt, dict, key, entry.hash, value);
    oc_decref(rt, value);
    oc_decref(rt, key);
    return status;
}

/* As dict_dict_merge. */
oc_status oc_dict_merge(oc_runtime *rt, oc_object *dict, oc_object *other, bool override) {
    oc_dict *self = (oc_dict *)dict, *source = (oc_dict *)other;
    size_t length = source->used;
    if (source == self || length == 0)
        return OC_OK;
    override |= self->used == 0;
    if (self->used == 0 && is_tight(source)) {
        oc_dict_keys *clone = oc_dict_keys_clone(rt, source->keys);
        if (clone == NULL)
            return OC_NO_MEMORY;
        replace_table(rt, self, clone, length);
        return OC_OK;
    }
    oc_status status = OC_OK;
    if (oc_dict_capacity(self->keys->log2_slots) < length)
        status = oc_dict_rebuild(rt, self, oc_dict_room(self->used + length), source->keys->kind);
    oc_dict_entry entry;
    for (size_t at = 0; status == OC_OK && oc_dict_next_entry(rt, other, &at, &entry);) {
        status = override
                     ? oc_dict_set_hashed(rt, dict, entry.item.key, entry.hash, entry.item.value)
                     : store_if_absent(rt, dict, entry);
        if (status == OC_OK && source->used != length)
            status = OC_RUNTIME_ERROR;
    }
    return status;
}

static oc_verdict store_pair(oc_runtime *rt, oc_object *item, void *dict) {
    oc_object *pair = NULL;
    if (oc_is_list(item) || item->type == &oc_tuple_type)
        pair = oc_incref(item);
    oc_status status = pair != NULL ? OC_OK : oc_tuple_from_iterable(rt, item, &pair);
    if (status != OC_OK)
        return status;
    bool is_list = oc_is_list(pair);
    if ((is_list ? oc_list_length(pair) : oc_tuple_length(pair)) == 2) {
        oc_object **parts = is_list ? oc_list_items(pair) : oc_tuple_items(pair);
        /* Hashing the key can change a list. */
        oc_object *key = oc_incref(parts[0]), *value = oc_incref(parts[1]);
        status = oc_dict_set(rt, dict, key, value);
        oc_decref(rt, key);
        oc_decref(rt, value);
    } else {
        status = OC_VALUE_ERROR;
    }
    oc_decref(rt, pair);
    return status;
}

oc_status oc_dict_update(oc_runtime *rt, oc_object *dict, oc_object *source) {
    return oc_is_dict(source) ? oc_dict_merge(rt, dict, source, true)
                              : oc_for_each(rt, source, store_pair, dict);
}

oc_status oc_dict_copy(oc_runtime *rt, oc_object *dict, oc_object **copy) {
    const oc_dict *self = (oc_dict *)dict;
    bool clones = self->used != 0 && self->used >= self->keys->entry_count * 2 / 3;
    oc_dict_keys *keys = clones ? oc_dict_keys_clone(rt, self->keys) : oc_dict_no_keys;
    oc_object *made = keys != NULL ? new_dict(rt, keys, clones ? self->used : 0) : NULL;
    if (made == NULL)
        return OC_NO_MEMORY;
    return oc_deliver(rt, clones ? OC_OK : oc_dict_merge(rt, made, dict, true), made, copy);
}

oc_status oc_dict_union(oc_runtime *rt, oc_object *left, oc_object *right, oc_object **result) {
    oc_object *made;
    oc_status status = oc_dict_copy(rt, left, &made);
    if (status != OC_OK)
        return status;
    return oc_deliver(rt, oc_dict_merge(rt, made, right, true), made, result);
}

/* As dict_equal. A comparison can drop any key or value, so each is held while in use. */
static oc_verdict are_equal(oc_runtime *rt, oc_object *left, oc_object *right) {
    oc_verdict equal = oc_dict_length(left) == oc_dict_length(right);
    oc_dict_entry entry;
    for (size_t at = 0; equal == 1 && oc_dict_next_entry(rt, left, &at, &entry);) {
        oc_object *key = oc_incref(entry.item.key), *ours = oc_incref(entry.item.value);
        oc_object *theirs = NULL;
        equal = oc_dict_get_hashed(rt, right, key, entry.hash, &theirs);
        if (theirs != NULL)
            equal = oc_items_equal(rt, ours, oc_incref(theirs));
        oc_decref(rt, key);
        oc_xdecref(rt, theirs);
        oc_decref(rt, ours);
    }
    return equal;
}

static oc_status dict_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                              bool *result) {
    if (!oc_is_dict(other) || (op != OC_EQ && op != OC_NE))
        return OC_NOT_IMPLEMENTED;
    oc_verdict equal = are_equal(rt, self, other);
    return oc_verdict_split(equal < 0 ? equal : equal == (op == OC_EQ), result);
}

static void dict_dealloc(oc_runtime *rt, oc_object *self) {
    oc_dict_keys_release(rt, ((oc_dict *)self)->keys);
    oc_gc_object_recycle(rt, OC_FREELIST_DICT, self, sizeof(oc_dict));
}

static size_t dict_size_of(const oc_object *self) {
    return sizeof(oc_dict) + oc_dict_keys_bytes(((const oc_dict *)self)->keys);
}

static void dict_traverse(oc_object *self, oc_visitor visit, void *context) {
    bool keys_are_strs = ((oc_dict *)self)->keys->kind == OC_DICT_UNICODE;
    oc_dict_item item;
    for (size_t at = 0; oc_dict_next(self, &at, &item);) {
        visit(item.value, context);
        if (!keys_are_strs)
            visit(item.key, context);
    }
}

const oc_type oc_dict_type = {
    .name = "dict",
    .flags = OC_TYPE_GC,
    .dealloc = dict_dealloc,
    .hash = oc_unhashable,
    .compare = dict_compare,
    .repr = oc_dict_repr,
    .size_of = dict_size_of,
    .iter = oc_dict_iter,
    .traverse = dict_traverse,
    .clear = oc_dict_clear,
};
