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

/* What the table's block holds before its header. */
OC_INLINE size_t tag_bytes(unsigned log2, bool is_tagged) {
    return is_tagged ? oc_tags_bytes(log2) : 0;
}

size_t oc_dict_keys_bytes(const oc_dict_keys *keys) {
    if (keys == oc_dict_no_keys)
        return 0;
    return tag_bytes(keys->log2_slots, oc_dict_is_tagged(keys)) + table_bytes(keys);
}

OC_INLINE bool is_recycled(unsigned log2, oc_dict_kind kind) {
    return log2 == OC_DICT_LEAST_LOG2 && kind == OC_DICT_UNICODE;
}

/* The caller must write the first `filled` entries. */
OC_INLINE oc_dict_keys *allocate(oc_runtime *rt, unsigned log2, oc_dict_kind kind, size_t filled,
                                 bool is_tagged) {
    if (log2 > MOST_LOG2)
        return NULL;
    size_t capacity = oc_dict_capacity(log2);
    unsigned log2_index_bytes = log2 + (log2 >= 8) + (log2 >= 16) + (log2 >= 32);
    size_t index_bytes = (size_t)1 << log2_index_bytes;
    size_t tags = tag_bytes(log2, is_tagged);
    size_t bytes = tags + sizeof(oc_dict_keys) + index_bytes + capacity * entry_bytes(kind);
    char *block;
    if (!is_recycled(log2, kind))
        block = oc_memory_alloc(rt, bytes);
    else if ((block = (char *)oc_freelist_pop(&rt->freelists[OC_FREELIST_DICT_KEYS])) == NULL)
        block = oc_block_take(rt, bytes);
    if (OC_UNLIKELY(block == NULL))
        return NULL;
    oc_dict_keys *keys = (oc_dict_keys *)(block + tags);
    *keys = (oc_dict_keys){.refcount = 1,
                           .log2_slots = (uint8_t)log2,
                           .log2_index_bytes = (uint8_t)log2_index_bytes,
                           .kind = (uint8_t)kind,
                           .plain_log2_slots = is_tagged ? OC_DICT_NOT_PLAIN : (uint8_t)log2,
                           .usable = capacity - filled,
                           .entry_count = filled};
    char *slots = (char *)(keys + 1), *unused = slots + index_bytes + filled * entry_bytes(kind);
    size_t unused_bytes = (capacity - filled) * entry_bytes(kind);
    if (is_tagged)
        memset(block, OC_TAG_EMPTY, tags);
    else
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

OC_INLINE oc_dict_keys *allocate_empty(oc_runtime *rt, unsigned log2, oc_dict_kind kind,
                                       bool is_tagged) {
    if (log2 != OC_DICT_LEAST_LOG2)
        return allocate(rt, log2, kind, 0, is_tagged);
    return kind == OC_DICT_UNICODE
               ? allocate(rt, OC_DICT_LEAST_LOG2, OC_DICT_UNICODE, 0, is_tagged)
               : allocate(rt, OC_DICT_LEAST_LOG2, OC_DICT_GENERAL, 0, is_tagged);
}

oc_dict_keys *oc_dict_keys_new(oc_runtime *rt, unsigned log2, oc_dict_kind kind) {
    return OC_UNLIKELY(rt->config.tagged_dict_index) ? allocate_empty(rt, log2, kind, true)
                                                     : allocate_empty(rt, log2, kind, false);
}

OC_INLINE void *block_of(const oc_dict_keys *keys) {
    return OC_UNLIKELY(oc_dict_is_tagged(keys)) ? (void *)oc_tags_of(keys) : (void *)keys;
}

OC_INLINE void free_table(oc_runtime *rt, oc_dict_keys *keys) {
    if (!is_recycled(keys->log2_slots, keys->kind)) {
        if (keys != oc_dict_no_keys)
            oc_memory_release(rt, block_of(keys));
    } else if (!oc_freelist_push(&rt->freelists[OC_FREELIST_DICT_KEYS], block_of(keys))) {
        oc_block_give(rt, block_of(keys), rt->freelists[OC_FREELIST_DICT_KEYS].object_bytes);
    }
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
    size_t tags = tag_bytes(keys->log2_slots, oc_dict_is_tagged(keys));
    size_t bytes = tags + table_bytes(keys);
    char *block = is_recycled(keys->log2_slots, keys->kind) ? oc_block_take(rt, bytes)
                                                            : oc_memory_alloc(rt, bytes);
    if (block == NULL)
        return NULL;
    memcpy(block, block_of(keys), bytes);
    for_each_object(rt, keys, hold);
    return (oc_dict_keys *)(block + tags);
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

OC_INLINE void index_entries(oc_runtime *rt, oc_dict_keys *keys, size_t width, oc_dict_kind kind,
                             bool is_tagged) {
    const void *entries = oc_dict_entries(keys);
    unsigned log2 = keys->log2_slots;
    for (size_t i = 0, count = keys->entry_count; i < count; i++) {
        if (width > 2 && i + ENTRIES_AHEAD < count) {
            oc_hash soon = hash_in(rt, entries, kind, i + ENTRIES_AHEAD);
            size_t slot = is_tagged ? oc_tag_path_slot(oc_tag_path_start(keys, soon))
                                    : oc_dict_path_start(log2, soon).slot;
            __builtin_prefetch((char *)(keys + 1) + slot * width, 1);
            if (is_tagged)
                __builtin_prefetch(oc_tags_of(keys) + slot, 1);
        }
        oc_hash hash = hash_in(rt, entries, kind, i);
        size_t slot = is_tagged ? oc_tags_claim(keys, hash)
                                : oc_dict_vacancy(keys, width, oc_dict_path_start(log2, hash));
        oc_dict_slot_store(keys, width, slot, (ptrdiff_t)i);
    }
}

OC_INLINE void index_kind(oc_runtime *rt, oc_dict_keys *keys, oc_dict_kind kind, bool is_tagged) {
    size_t width = oc_dict_width(keys);
    if (width == 1)
        index_entries(rt, keys, 1, kind, is_tagged);
    else if (width == 2)
        index_entries(rt, keys, 2, kind, is_tagged);
    else if (width == 4)
        index_entries(rt, keys, 4, kind, is_tagged);
    else
        index_entries(rt, keys, 8, kind, is_tagged);
}

OC_INLINE oc_status rebuild(oc_runtime *rt, oc_dict *dict, unsigned log2, oc_dict_kind kind,
                            bool is_tagged) {
    oc_dict_keys *old = dict->keys;
    if (old->kind == OC_DICT_GENERAL)
        kind = OC_DICT_GENERAL;
    oc_dict_keys *keys = allocate(rt, log2, kind, dict->used, is_tagged);
    if (keys == NULL)
        return OC_NO_MEMORY;
    move_entries(rt, keys, old);
    if (kind == OC_DICT_UNICODE)
        index_kind(rt, keys, OC_DICT_UNICODE, is_tagged);
    else
        index_kind(rt, keys, OC_DICT_GENERAL, is_tagged);
    dict->keys = keys;
    free_table(rt, old);
    return OC_OK;
}

static OC_NOINLINE oc_status rebuild_tagged(oc_runtime *rt, oc_dict *dict, unsigned log2,
                                            oc_dict_kind kind) {
    return rebuild(rt, dict, log2, kind, true);
}

oc_status oc_dict_rebuild(oc_runtime *rt, oc_dict *dict, unsigned log2, oc_dict_kind kind) {
    return OC_UNLIKELY(rt->config.tagged_dict_index) ? rebuild_tagged(rt, dict, log2, kind)
                                                     : rebuild(rt, dict, log2, kind, false);
}
