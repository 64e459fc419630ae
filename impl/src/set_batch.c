/* Looking up or adding many keys. A search in a large table waits for memory three times: for the
 * key, for its slot, and for the key stored there. Each is asked for some keys ahead of its use. */
#include "set_internal.h"

enum { KEY_AHEAD = 32, SLOT_AHEAD = 16, STORED_KEY_AHEAD = 6 };

/* Only hashes that are at hand are used, so looking ahead has no effect that a caller could see. */
OC_INLINE void look_ahead(const oc_set *set, oc_object *const *keys, size_t remaining) {
    if (!oc_set_is_large(set) || remaining <= STORED_KEY_AHEAD)
        return;
    if (remaining > KEY_AHEAD) {
        __builtin_prefetch(keys[KEY_AHEAD]);
        __builtin_prefetch((const char *)keys[KEY_AHEAD] + offsetof(oc_tuple, hash));
    }
    if (remaining > SLOT_AHEAD)
        oc_set_prefetch_slot(set, oc_object_known_hash(keys[SLOT_AHEAD]));
    const oc_object *key = keys[STORED_KEY_AHEAD];
    oc_hash hash = oc_object_known_hash(key);
    const oc_set_entry *slot = &set->table[(size_t)hash & set->mask];
    __builtin_prefetch(slot->hash == hash ? slot->key : key);
}

oc_status oc_set_contains_batch(oc_runtime *rt, oc_object *set, oc_object *const *keys,
                                size_t count, bool *found) {
    oc_set *self = (oc_set *)set;
    for (size_t i = 0; i < count; i++) {
        look_ahead(self, keys + i, count - i);
        oc_set_entry entry = {keys[i], oc_object_known_hash(keys[i])};
        oc_status status = entry.hash == OC_HASH_UNSET
                               ? oc_set_contains(rt, set, entry.key, &found[i])
                               : oc_verdict_split(oc_set_has_entry(rt, self, entry), &found[i]);
        if (status != OC_OK)
            return status;
    }
    return OC_OK;
}

oc_status oc_set_add_batch(oc_runtime *rt, oc_object *set, oc_object *const *keys, size_t count) {
    if (!oc_set_prepare_to_add(set))
        return OC_TYPE_ERROR;
    oc_set *self = (oc_set *)set;
    for (size_t i = 0; i < count; i++) {
        look_ahead(self, keys + i, count - i);
        oc_set_entry entry = {.key = keys[i]};
        oc_status status = oc_object_hash(rt, entry.key, &entry.hash);
        if (status == OC_OK)
            status = oc_set_add_entry(rt, self, entry);
        if (status != OC_OK)
            return status;
    }
    return OC_OK;
}
