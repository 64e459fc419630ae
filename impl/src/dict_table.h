/* A dict's table: an array of slots that hold entry numbers, then the entries in insertion order.
 * Sizes and the order of probes are those of CPython's dictobject.c. */
#pragma once

#include "dict_tags.h"
#include "equality.h"
#include "memory.h"

#include <oc/dict.h>

#include <string.h>

enum {
    /* What a slot holds when it has no entry's number. */
    OC_DICT_EMPTY = -1,
    OC_DICT_DUMMY = -2,
    OC_DICT_LEAST_LOG2 = 3,
    /* The table that OC_FREELIST_DICT_KEYS keeps: eight slots and five strs. */
    OC_DICT_RECYCLED_BYTES = sizeof(oc_dict_keys) + 8 + 5 * sizeof(oc_dict_item),
    OC_DICT_PERTURB_SHIFT = 5,
};

/* Shared by all dicts without a table of their own, and never written. */
extern oc_dict_keys *const oc_dict_no_keys;

/* How many entries a table of 2^log2 slots has. */
OC_INLINE size_t oc_dict_capacity(unsigned log2) {
    return ((size_t)2 << log2) / 3;
}

/* The log2 of the smallest table with this many slots. */
OC_INLINE unsigned oc_dict_fit(size_t slots) {
    return slots <= 8 ? OC_DICT_LEAST_LOG2 : 64 - (unsigned)__builtin_clzll(slots - 1);
}

/* The same for this many entries. */
OC_INLINE unsigned oc_dict_room(size_t entries) {
    return oc_dict_fit((3 * entries + 1) / 2);
}

/* The bytes in a slot. */
OC_INLINE size_t oc_dict_width(const oc_dict_keys *keys) {
    unsigned log2 = keys->log2_slots;
    return log2 < 8 ? 1 : log2 < 16 ? 2 : log2 < 32 ? 4 : 8;
}

OC_INLINE ptrdiff_t oc_dict_slot_load(const oc_dict_keys *keys, size_t width, size_t slot) {
    const void *slots = keys + 1;
    return width == 1   ? ((const int8_t *)slots)[slot]
           : width == 2 ? ((const int16_t *)slots)[slot]
           : width == 4 ? ((const int32_t *)slots)[slot]
                        : ((const int64_t *)slots)[slot];
}

OC_INLINE void oc_dict_slot_store(oc_dict_keys *keys, size_t width, size_t slot, ptrdiff_t index) {
    void *slots = keys + 1;
    if (width == 1)
        ((int8_t *)slots)[slot] = (int8_t)index;
    else if (width == 2)
        ((int16_t *)slots)[slot] = (int16_t)index;
    else if (width == 4)
        ((int32_t *)slots)[slot] = (int32_t)index;
    else
        ((int64_t *)slots)[slot] = index;
}

OC_INLINE char *oc_dict_entries(const oc_dict_keys *keys) {
    return (char *)(keys + 1) + ((size_t)1 << keys->log2_index_bytes);
}

/* A place on the path of slots that a hash leads along. */
typedef struct oc_dict_path {
    size_t slot, perturb, mask;
} oc_dict_path;

OC_INLINE oc_dict_path oc_dict_path_start(unsigned log2_slots, oc_hash hash) {
    size_t mask = ((size_t)1 << log2_slots) - 1;
    return (oc_dict_path){(size_t)hash & mask, (size_t)hash, mask};
}

OC_INLINE size_t oc_dict_path_step(oc_dict_path *path) {
    path->perturb >>= OC_DICT_PERTURB_SHIFT;
    return path->slot = (path->slot * 5 + 1 + path->perturb) & path->mask;
}

/* The first empty slot or dummy on a hash's path. It takes two steps at a time, because whether
 * the first will do cannot be predicted. */
OC_INLINE size_t oc_dict_vacancy(const oc_dict_keys *keys, size_t width, oc_dict_path path) {
    for (;; oc_dict_path_step(&path)) {
        size_t first = path.slot, second = oc_dict_path_step(&path);
        size_t slot = oc_select(oc_dict_slot_load(keys, width, first) < 0, first, second);
        if (OC_LIKELY(oc_dict_slot_load(keys, width, slot) < 0))
            return slot;
    }
}

/* Strs of one byte are static, and so cannot hold their hash. */
OC_INLINE oc_hash oc_dict_str_hash(oc_runtime *rt, oc_object *str) {
    oc_hash hash = oc_hash_cache_load(&((oc_str *)str)->hash);
    return OC_LIKELY(hash != OC_HASH_UNSET) ? hash : oc_str_hash(rt, str);
}

/* Of a live entry. */
OC_INLINE oc_hash oc_dict_hash_at(oc_runtime *rt, const oc_dict_keys *keys, size_t index) {
    if (keys->kind == OC_DICT_UNICODE)
        return oc_dict_str_hash(rt, oc_dict_item_at(keys, index)->key);
    return ((const oc_dict_entry *)oc_dict_entries(keys))[index].hash;
}

/* oc_dict_next, with the key's hash. */
OC_INLINE bool oc_dict_next_entry(oc_runtime *rt, const oc_object *dict, size_t *position,
                                  oc_dict_entry *entry) {
    if (!oc_dict_next(dict, position, &entry->item))
        return false;
    entry->hash = oc_dict_hash_at(rt, ((const oc_dict *)dict)->keys, *position - 1);
    return true;
}

/* dict_table.c. Each call that makes a table returns NULL when out of memory. */

size_t oc_dict_keys_bytes(const oc_dict_keys *keys);
oc_dict_keys *oc_dict_keys_new(oc_runtime *rt, unsigned log2, oc_dict_kind kind);

/* A copy byte for byte, with references of its own. */
oc_dict_keys *oc_dict_keys_clone(oc_runtime *rt, const oc_dict_keys *keys);

/* Releases the entries, then the table. */
void oc_dict_keys_release(oc_runtime *rt, oc_dict_keys *keys);

/* As dictresize: moves the live entries to a new table. A general table stays general. */
OC_CHECKED oc_status oc_dict_rebuild(oc_runtime *rt, oc_dict *dict, unsigned log2,
                                     oc_dict_kind kind);

/* dict_lookup.c: oc_dict_get, oc_dict_set and oc_dict_pop for a key whose hash is known. */

OC_CHECKED oc_status oc_dict_get_hashed(oc_runtime *rt, oc_object *dict, oc_object *key,
                                        oc_hash hash, oc_object **value);
/* The key and the value need only be alive as the call begins. */
OC_CHECKED oc_status oc_dict_set_hashed(oc_runtime *rt, oc_object *dict, oc_object *key,
                                        oc_hash hash, oc_object *value);
OC_CHECKED oc_status oc_dict_pop_hashed(oc_runtime *rt, oc_object *dict, oc_object *key,
                                        oc_hash hash, oc_object **value);
