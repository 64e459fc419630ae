/* Making, copying, rebuilding and releasing a dict's table. */
#include "dict_table.h"

enum {
    /* A larger table would not fit OC_MAX_BYTES. */
    MOST_LOG2 = 56,
    /* From this many entries on, their objects and slots are unlikely to be in the cache. */
    PREFETCH_FROM = 1 << 14,
    ENTRIES_AHEAD = 16,
};

static const struct {
    oc_dict_keys keys;
    int8_t slots[8];
} no_keys = {{.refcount = INT64_MIN, .log2_index_bytes = 3, .kind = OC_DICT_UNICODE, .version = 1},
             {-1, -1, -1, -1, -1, -1, -1, -1}};

oc_dict_keys *const oc_dict_no_keys = (oc_dict_keys *)&no_keys.keys;

OC_INLINE size_t entry_bytes(oc_dict_kind kind) {
    return kind == OC_DICT_UNICODE ? sizeof(oc_dict_item) : sizeof(oc_dict_entry);
}

OC_INLINE size_t table_bytes(const oc_dict_keys *keys) {
    return sizeof *keys + ((size_t)1 << keys->log2_index_bytes) +
           oc_dict_capacity(keys->log2_slots) * entry_bytes(keys->kind);
}

size_t oc_dict_keys_bytes(const oc_dict_keys *keys) {
    return keys == oc_dict_no_keys ? 0 : table_bytes(keys);
}

OC_INLINE bool is_recycled(unsigned log2, oc_dict_kind kind) {
    return log2 == OC_DICT_LEAST_LOG2 && kind == OC_DICT_UNICODE;
}

/* The caller must write the first `filled` entries. */
OC_INLINE oc_dict_keys *allocate(oc_runtime *rt, unsigned log2, oc_dict_kind kind, size_t filled) {
    if (log2 > MOST_LOG2)
        return NULL;
    size_t capacity = oc_dict_capacity(log2);
    unsigned log2_index_bytes = log2 + (log2 >= 8) + (log2 >= 16) + (log2 >= 32);
    size_t index_bytes = (size_t)1 << log2_index_bytes;
    void *block = NULL;
    if (is_recycled(log2, kind))
        block = oc_freelist_pop(&rt->freelists[OC_FREELIST_DICT_KEYS]);
    if (block == NULL)
        block =
            oc_memory_alloc(rt, sizeof(oc_dict_keys) + index_bytes + capacity * entry_bytes(kind));
    if (OC_UNLIKELY(block == NULL))
        return NULL;
    oc_dict_keys *keys = block;
    *keys = (oc_dict_keys){.refcount = 1,
                           .log2_slots = (uint8_t)log2,
                           .log2_index_bytes = (uint8_t)log2_index_bytes,
                           .kind = (uint8_t)kind,
                           .usable = capacity - filled,
                           .entry_count = filled};
    char *slots = (char *)(keys + 1), *unused = slots + index_bytes + filled * entry_bytes(kind);
    size_t unused_bytes = (capacity - filled) * entry_bytes(kind);
    memset(slots, 0xff, index_bytes);
    if (__builtin_constant_p(unused_bytes)) {
        /* In one piece this would become a string instruction, which is slow to start. */
        memset(unused, 0, 64);
        memset(unused + 64, 0, unused_bytes - 64);
    } else {
        memset(unused, 0, unused_bytes);
    }
    return keys;
}

oc_dict_keys *oc_dict_keys_new(oc_runtime *rt, unsigned log2, oc_dict_kind kind) {
    if (log2 != OC_DICT_LEAST_LOG2)
        return allocate(rt, log2, kind, 0);
    return kind == OC_DICT_UNICODE ? allocate(rt, OC_DICT_LEAST_LOG2, OC_DICT_UNICODE, 0)
                                   : allocate(rt, OC_DICT_LEAST_LOG2, OC_DICT_GENERAL, 0);
}

OC_INLINE void free_table(oc_runtime *rt, oc_dict_keys *keys) {
    if (is_recycled(keys->log2_slots, keys->kind) &&
        oc_freelist_push(&rt->freelists[OC_FREELIST_DICT_KEYS], (oc_object *)keys))
        return;
    if (keys != oc_dict_no_keys)
        oc_memory_release(rt, keys);
}

/* Acts on each key and value in order. No one else may change the table meanwhile. */
OC_INLINE void for_each_object(oc_runtime *rt, const oc_dict_keys *keys,
                               void (*act)(oc_runtime *, oc_object *)) {
    size_t stride = entry_bytes(keys->kind);
    const char *at = (const char *)oc_dict_item_at(keys, 0);
    for (size_t left = keys->entry_count; left > 0; left--, at += stride) {
        if (OC_UNLIKELY(left > PREFETCH_FROM)) {
            const oc_dict_item *soon = (const oc_dict_item *)(at + ENTRIES_AHEAD * stride);
            __builtin_prefetch(soon->key, 1);
            __builtin_prefetch(soon->value, 1);
        }
        oc_dict_item item = *(const oc_dict_item *)at;
        if (OC_LIKELY(item.key != NULL)) {
            act(rt, item.key);
            act(rt, item.value);
        }
    }
}

OC_INLINE void hold(oc_runtime *rt, oc_object *object) {
    (void)rt;
    oc_incref(object);
}

oc_dict_keys *oc_dict_keys_clone(oc_runtime *rt, const oc_dict_keys *keys) {
    size_t bytes = table_bytes(keys);
    oc_dict_keys *clone = oc_memory_alloc(rt, bytes);
    if (clone == NULL)
        return NULL;
    memcpy(clone, keys, bytes);
    for_each_object(rt, keys, hold);
    return clone;
}

void oc_dict_keys_release(oc_runtime *rt, oc_dict_keys *keys) {
    for_each_object(rt, keys, oc_decref);
    free_table(rt, keys);
}

static void move_entries(oc_runtime *rt, oc_dict_keys *to, const oc_dict_keys *from) {
    char *entries = oc_dict_entries(to);
    size_t count = to->entry_count, stride = entry_bytes(to->kind);
    if (to->kind == from->kind && count == from->entry_count) {
        memcpy(entries, oc_dict_entries(from), count * stride);
        return;
    }
    for (size_t i = 0, moved = 0; moved < count; i++) {
        oc_dict_item item = *oc_dict_item_at(from, i);
        if (item.key == NULL)
            continue;
        if (to->kind == OC_DICT_UNICODE)
            ((oc_dict_item *)entries)[moved++] = item;
        else
            ((oc_dict_entry *)entries)[moved++] =
                (oc_dict_entry){oc_dict_hash_at(rt, from, i), item};
    }
}

OC_INLINE oc_hash hash_in(oc_runtime *rt, const void *entries, oc_dict_kind kind, size_t index) {
    return kind == OC_DICT_UNICODE
               ? oc_dict_str_hash(rt, ((const oc_dict_item *)entries)[index].key)
               : ((const oc_dict_entry *)entries)[index].hash;
}

OC_INLINE void index_entries(oc_runtime *rt, oc_dict_keys *keys, size_t width, oc_dict_kind kind) {
    const void *entries = oc_dict_entries(keys);
    size_t mask = oc_dict_path_start(keys, 0).mask;
    for (size_t i = 0, count = keys->entry_count; i < count; i++) {
        if (width > 2 && i + ENTRIES_AHEAD < count) {
            size_t soon = (size_t)hash_in(rt, entries, kind, i + ENTRIES_AHEAD) & mask;
            __builtin_prefetch((char *)(keys + 1) + soon * width, 1);
        }
        size_t hash = (size_t)hash_in(rt, entries, kind, i);
        size_t slot = oc_dict_vacancy(keys, width, (oc_dict_path){hash & mask, hash, mask});
        oc_dict_slot_store(keys, width, slot, (ptrdiff_t)i);
    }
}

OC_INLINE void index_kind(oc_runtime *rt, oc_dict_keys *keys, oc_dict_kind kind) {
    size_t width = oc_dict_width(keys);
    if (width == 1)
        index_entries(rt, keys, 1, kind);
    else if (width == 2)
        index_entries(rt, keys, 2, kind);
    else if (width == 4)
        index_entries(rt, keys, 4, kind);
    else
        index_entries(rt, keys, 8, kind);
}

oc_status oc_dict_rebuild(oc_runtime *rt, oc_dict *dict, unsigned log2, oc_dict_kind kind) {
    oc_dict_keys *old = dict->keys;
    if (old->kind == OC_DICT_GENERAL)
        kind = OC_DICT_GENERAL;
    oc_dict_keys *keys = allocate(rt, log2, kind, dict->used);
    if (keys == NULL)
        return OC_NO_MEMORY;
    move_entries(rt, keys, old);
    if (kind == OC_DICT_UNICODE)
        index_kind(rt, keys, OC_DICT_UNICODE);
    else
        index_kind(rt, keys, OC_DICT_GENERAL);
    dict->keys = keys;
    free_table(rt, old);
    return OC_OK;
}
