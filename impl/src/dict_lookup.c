/* The calls that find, store or remove one key of a dict.
 *
 * Each begins with a glance, which calls nothing and settles the case of a key that is absent or
 * plainly there. What is left goes to the full search. That can run a caller's code, which can
 * change the dict, so it starts again if the table or the entry under comparison changed. */
#include "dict_table.h"

#include <oc/tuple.h>

/* A glance cannot say how many probes it took. */
#ifdef OC_COUNTING
enum { GLANCES = false };
#else
enum { GLANCES = true };
#endif

/* Visits the entries that a hash leads to, under either index. */
typedef struct cursor {
    oc_dict_keys *keys;
    union {
        oc_dict_path path;
        oc_tag_cursor tagged;
    };
    /* Of the entry last visited, or the empty slot at which the path ended. */
    size_t slot;
} cursor;

OC_INLINE cursor cursor_start(oc_dict_keys *keys, oc_hash hash) {
    if (oc_dict_is_tagged(keys))
        return (cursor){keys, .tagged = {.path = oc_tag_path_start(keys, hash)}};
    return (cursor){keys, .path = oc_dict_path_start(keys->log2_slots, hash)};
}

/* The next entry's number, or OC_DICT_EMPTY. */
OC_INLINE ptrdiff_t cursor_next(cursor *at, size_t *probes) {
    size_t width = oc_dict_width(at->keys);
    if (oc_dict_is_tagged(at->keys))
        return oc_tag_cursor_next(&at->tagged, &at->slot, probes)
                   ? oc_dict_slot_load(at->keys, width, at->slot)
                   : OC_DICT_EMPTY;
    ptrdiff_t index;
    do {
        ++*probes;
        at->slot = at->path.slot;
        index = oc_dict_slot_load(at->keys, width, at->slot);
        oc_dict_path_step(&at->path);
    } while (index == OC_DICT_DUMMY);
    return index;
}

/* As _Py_dict_lookup. Sets `item` to NULL if the key is absent. */
static oc_status search(oc_runtime *rt, oc_dict *dict, oc_object *key, oc_hash hash,
                        oc_dict_item **item, oc_dict_location *location) {
    *location = (oc_dict_location){0};
    cursor at = cursor_start(dict->keys, hash);
    oc_verdict equal = 0;
    oc_dict_item *stored = NULL;
    for (ptrdiff_t index; equal == 0 && (index = cursor_next(&at, &location->probes)) >= 0;) {
        const oc_dict_keys *keys = at.keys;
        stored = oc_dict_item_at(keys, (size_t)index);
        if (stored->key == key) {
            equal = 1;
        } else if (oc_dict_hash_at(rt, keys, (size_t)index) == hash) {
            location->comparisons++;
            unsigned log2 = keys->log2_slots, kind = keys->kind;
            oc_object *held = oc_incref(stored->key);
            equal = oc_items_equal(rt, held, key);
            /* A new table can have the old one's address, and a new key the old one's once that
             * is released. */
            bool changed = dict->keys != keys || keys->log2_slots != log2 || keys->kind != kind ||
                           stored->key != held;
            oc_decref(rt, held);
            if (changed && equal >= 0) {
                equal = 0;
                at = cursor_start(dict->keys, hash);
            }
        }
    }
    *item = equal > 0 ? stored : NULL;
    location->found = equal > 0;
    location->slot = at.slot;
#ifdef OC_COUNTING
    rt->counters.probes += location->probes;
    rt->counters.comparisons += location->comparisons;
#endif
    return equal < 0 ? equal : OC_OK;
}

oc_status oc_dict_locate(oc_runtime *rt, oc_object *dict, oc_object *key,
                         oc_dict_location *location) {
    oc_hash hash;
    oc_dict_item *item;
    oc_dict_location found;
    oc_status status = oc_object_hash(rt, key, &hash);
    if (status == OC_OK &&
        (status = search(rt, (oc_dict *)dict, key, hash, &item, &found)) == OC_OK)
        *location = found;
    return status;
}

/* What code is specialised for. All but the size are constants wherever speed matters. */
typedef struct shape {
    size_t width;
    oc_dict_kind kind;
    bool is_tagged;
    unsigned log2_slots;
} shape;

OC_INLINE shape shape_of(const oc_dict_keys *keys) {
    return (shape){oc_dict_width(keys), keys->kind, oc_dict_is_tagged(keys), keys->log2_slots};
}

/* The table must be a dict's own. */
OC_INLINE char *entries_of(const oc_dict_keys *keys, shape of) {
    return (char *)(keys + 1) + ((size_t)1 << of.log2_slots) * of.width;
}

OC_INLINE oc_dict_item *item_of(const oc_dict_keys *keys, shape of, ptrdiff_t index) {
    char *entries = entries_of(keys, of);
    return of.kind == OC_DICT_UNICODE ? (oc_dict_item *)entries + index
                                      : &((oc_dict_entry *)entries)[index].item;
}

/* Where a glance stopped: at an empty slot, or at the first entry that may have the hash. */
typedef struct sighting {
    size_t slot;
    ptrdiff_t index;
} sighting;

OC_INLINE bool may_have_hash(const oc_dict_keys *keys, shape of, ptrdiff_t index, oc_hash hash) {
    if (of.kind == OC_DICT_GENERAL)
        return ((const oc_dict_entry *)entries_of(keys, of))[index].hash == hash;
    oc_hash cached = oc_hash_cache_load(&((oc_str *)item_of(keys, of, index)->key)->hash);
    return cached == hash || OC_UNLIKELY(cached == OC_HASH_UNSET);
}

/* The processor gets here before the group's tags arrive, and so waits for both at once. */
OC_INLINE void prefetch_slots(const oc_dict_keys *keys, shape of, oc_tag_path path) {
    if (of.width > 2)
        __builtin_prefetch((const char *)(keys + 1) + (oc_tag_path_slot(path) + 2) * of.width);
}

OC_INLINE sighting glance_at_tags(const oc_dict_keys *keys, shape of, oc_hash hash) {
    for (oc_tag_path path = oc_tag_path_start(keys, hash);; oc_tag_path_step(&path)) {
        prefetch_slots(keys, of, path);
        for (unsigned rest = oc_tag_path_slots_with(&path, path.tag); rest != 0; rest &= rest - 1) {
            size_t slot = oc_tag_path_slot(path) + (unsigned)__builtin_ctz(rest);
            ptrdiff_t index = oc_dict_slot_load(keys, of.width, slot);
            if (index < 0)
                __builtin_unreachable();
            if (OC_LIKELY(may_have_hash(keys, of, index, hash)))
                return (sighting){slot, index};
        }
        if (OC_LIKELY(oc_tag_path_slots_with(&path, OC_TAG_EMPTY) != 0))
            return (sighting){.index = OC_DICT_EMPTY};
    }
}

/* Examining two slots at once with no branch was measured: no faster for ints, slower for strs. */
OC_INLINE sighting glance(const oc_dict_keys *keys, shape of, oc_hash hash) {
    if (of.is_tagged)
        return glance_at_tags(keys, of, hash);
    for (oc_dict_path path = oc_dict_path_start(of.log2_slots, hash);; oc_dict_path_step(&path)) {
        ptrdiff_t index = oc_dict_slot_load(keys, of.width, path.slot);
        if (index >= 0) {
            if (may_have_hash(keys, of, index, hash))
                return (sighting){path.slot, index};
        } else if (OC_LIKELY(index == OC_DICT_EMPTY)) {
            return (sighting){path.slot, OC_DICT_EMPTY};
        }
    }
}

OC_INLINE bool plainly_holds(const oc_dict_item *item, oc_dict_kind kind, const oc_object *key) {
    if (item->key == key)
        return true;
    if (kind == OC_DICT_UNICODE)
        return oc_is_str(key) && oc_same_ascii(item->key, key);
    return oc_plainly_equal(item->key, key);
}

/* A function for each shape of table, so that none saves the registers that another needs. */
#define DEFINE_SHAPE(NAME, IN, Value, width, kind, is_tagged)                                      \
    static OC_NOINLINE oc_status NAME(oc_runtime *rt, oc_object *dict, oc_object *key,             \
                                      oc_hash hash, Value value) {                                 \
        unsigned log2 = ((oc_dict *)dict)->keys->log2_slots;                                       \
        return IN((shape){width, kind, is_tagged, log2}, rt, dict, key, hash, value);              \
    }
#define DEFINE_SHAPES(NAME, IN, Value, is_tagged)                                                  \
    DEFINE_SHAPE(NAME##_unicode_1, IN, Value, 1, OC_DICT_UNICODE, is_tagged)                       \
    DEFINE_SHAPE(NAME##_unicode_2, IN, Value, 2, OC_DICT_UNICODE, is_tagged)                       \
    DEFINE_SHAPE(NAME##_unicode_4, IN, Value, 4, OC_DICT_UNICODE, is_tagged)                       \
    DEFINE_SHAPE(NAME##_general_1, IN, Value, 1, OC_DICT_GENERAL, is_tagged)                       \
    DEFINE_SHAPE(NAME##_general_2, IN, Value, 2, OC_DICT_GENERAL, is_tagged)                       \
    DEFINE_SHAPE(NAME##_general_4, IN, Value, 4, OC_DICT_GENERAL, is_tagged)

/* Returns what the function for the table's shape does, unless `log2` is 32 or more. */
#define FOR_SHAPE_OF(keys, log2, NAME, ...)                                                        \
    do {                                                                                           \
        bool is_unicode = (keys)->kind == OC_DICT_UNICODE;                                         \
        if (GLANCES && (log2) < 8)                                                                 \
            return is_unicode ? NAME##_unicode_1(__VA_ARGS__) : NAME##_general_1(__VA_ARGS__);     \
        if (GLANCES && (log2) < 16)                                                                \
            return is_unicode ? NAME##_unicode_2(__VA_ARGS__) : NAME##_general_2(__VA_ARGS__);     \
        if (GLANCES && (log2) < 32)                                                                \
            return is_unicode ? NAME##_unicode_4(__VA_ARGS__) : NAME##_general_4(__VA_ARGS__);     \
    } while (0)

/* `likely` is NULL, or the entry at which a glance gave up. That nearly always holds the key. */
OC_INLINE oc_status find(oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                         oc_dict_item *likely, oc_dict_item **item) {
    if (likely != NULL && oc_surely_equal(likely->key, key)) {
        *item = likely;
        return OC_OK;
    }
    oc_dict_location ignored;
    return search(rt, (oc_dict *)dict, key, hash, item, &ignored);
}

/* Finding */

static OC_NOINLINE oc_status get_slow(oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                                      oc_object **value, oc_dict_item *likely) {
    oc_dict_item *item;
    oc_status status = find(rt, dict, key, hash, likely, &item);
    if (status == OC_OK)
        *value = item != NULL ? item->value : NULL;
    return status;
}

OC_INLINE oc_status get_in(shape of, oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                           oc_object **value) {
    const oc_dict_keys *keys = ((oc_dict *)dict)->keys;
    sighting seen = glance(keys, of, hash);
    if (seen.index < 0) {
        *value = NULL;
        return OC_OK;
    }
    oc_dict_item *item = item_of(keys, of, seen.index);
    if (OC_UNLIKELY(!plainly_holds(item, of.kind, key)))
        return get_slow(rt, dict, key, hash, value, item);
    *value = item->value;
    return OC_OK;
}

DEFINE_SHAPES(get_plain, get_in, oc_object **, false)

static OC_NOINLINE oc_status get_in_any(oc_runtime *rt, oc_object *dict, oc_object *key,
                                        oc_hash hash, oc_object **value) {
    return get_in(shape_of(((oc_dict *)dict)->keys), rt, dict, key, hash, value);
}

/* Nearly always no tag of the first group matches, or the first that does is the key's. */
OC_INLINE oc_status get_by_first_tag(shape of, oc_runtime *rt, oc_object *dict, oc_object *key,
                                     oc_hash hash, oc_object **value) {
    const oc_dict_keys *keys = ((oc_dict *)dict)->keys;
    oc_tag_path path = oc_tag_path_start(keys, hash);
    unsigned matches = oc_tag_path_slots_with(&path, path.tag);
    if (matches == 0) {
        if (OC_UNLIKELY(oc_tag_path_slots_with(&path, OC_TAG_EMPTY) == 0))
            return get_in_any(rt, dict, key, hash, value);
        *value = NULL;
        return OC_OK;
    }
    prefetch_slots(keys, of, path);
    size_t slot = oc_tag_path_slot(path) + (unsigned)__builtin_ctz(matches);
    ptrdiff_t index = oc_dict_slot_load(keys, of.width, slot);
    const oc_dict_item *item = item_of(keys, of, index);
    /* A str holds its own hash, so reading that would spare no load. */
    if (OC_UNLIKELY(of.kind == OC_DICT_GENERAL && !may_have_hash(keys, of, index, hash)) ||
        OC_UNLIKELY(!plainly_holds(item, of.kind, key)))
        return get_in_any(rt, dict, key, hash, value);
    *value = item->value;
    return OC_OK;
}

DEFINE_SHAPES(get_tagged, get_by_first_tag, oc_object **, true)

OC_INLINE oc_status get_hashed(oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                               oc_object **value) {
    const oc_dict_keys *keys = ((oc_dict *)dict)->keys;
    FOR_SHAPE_OF(keys, keys->plain_log2_slots, get_plain, rt, dict, key, hash, value);
    if (oc_dict_is_tagged(keys))
        FOR_SHAPE_OF(keys, keys->log2_slots, get_tagged, rt, dict, key, hash, value);
    return get_slow(rt, dict, key, hash, value, NULL);
}

oc_status oc_dict_get_hashed(oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                             oc_object **value) {
    return get_hashed(rt, dict, key, hash, value);
}

static OC_NOINLINE oc_status hash_and_get(oc_runtime *rt, oc_object *dict, oc_object *key,
                                          oc_object **value) {
    oc_hash hash = oc_object_hash_slow(rt, key);
    return hash == OC_HASH_UNSET ? rt->hash_failure
                                 : oc_dict_get_hashed(rt, dict, key, hash, value);
}

oc_status oc_dict_get(oc_runtime *rt, oc_object *dict, oc_object *key, oc_object **value) {
    oc_hash hash = oc_object_known_hash(key);
    if (OC_UNLIKELY(hash == OC_HASH_UNSET))
        return hash_and_get(rt, dict, key, value);
    return get_hashed(rt, dict, key, hash, value);
}

oc_status oc_dict_contains(oc_runtime *rt, oc_object *dict, oc_object *key, bool *found) {
    oc_object *value = NULL;
    oc_status status = oc_dict_get(rt, dict, key, &value);
    if (status == OC_OK)
        *found = value != NULL;
    return status;
}

/* Storing */

/* The slot for a new key. */
OC_INLINE size_t claim_slot(oc_dict_keys *keys, shape of, oc_hash hash) {
    return of.is_tagged ? oc_tags_claim(keys, hash)
                        : oc_dict_vacancy(keys, of.width, oc_dict_path_start(of.log2_slots, hash));
}

/* The table must have room, and be of a kind that takes the key. */
OC_INLINE void append(oc_dict *dict, shape of, size_t slot, oc_dict_entry entry) {
    oc_dict_keys *keys = dict->keys;
    char *entries = entries_of(keys, of);
    size_t index = keys->entry_count;
    keys->entry_count = index + 1;
    keys->usable--;
    dict->used++;
    oc_incref(entry.item.key);
    oc_incref(entry.item.value);
    if (of.kind == OC_DICT_UNICODE)
        ((oc_dict_item *)entries)[index] = entry.item;
    else
        ((oc_dict_entry *)entries)[index] = entry;
    oc_dict_slot_store(keys, of.width, slot, (ptrdiff_t)index);
}

/* As insert_combined_dict: adds a key that a search did not find. */
static OC_NOINLINE oc_status insert(oc_runtime *rt, oc_dict *dict, oc_object *key, oc_hash hash,
                                    oc_object *value) {
    oc_dict_entry entry = {hash, {key, value}};
    oc_dict_kind kind = oc_is_str(key) ? dict->keys->kind : OC_DICT_GENERAL;
    if (dict->keys == oc_dict_no_keys) {
        oc_dict_keys *first = oc_dict_keys_new(rt, OC_DICT_LEAST_LOG2, kind);
        if (first == NULL)
            return OC_NO_MEMORY;
        dict->keys = first;
        size_t slot = OC_UNLIKELY(oc_dict_is_tagged(first))
                          ? oc_tags_claim(first, hash)
                          : oc_dict_path_start(OC_DICT_LEAST_LOG2, hash).slot;
        append(dict, (shape){1, kind, .log2_slots = OC_DICT_LEAST_LOG2}, slot, entry);
        return OC_OK;
    }
    if ((kind != dict->keys->kind || dict->keys->usable == 0) &&
        oc_dict_rebuild(rt, dict, oc_dict_fit(dict->used * 3), kind) != OC_OK)
        return OC_NO_MEMORY;
    shape of = shape_of(dict->keys);
    append(dict, of, claim_slot(dict->keys, of, hash), entry);
    return OC_OK;
}

/* Apart, so that adding a key saves no registers for the call that a release may make. */
static OC_NOINLINE oc_status replace_value(oc_runtime *rt, oc_dict_item *item, oc_object *value) {
    oc_object *old = item->value;
    item->value = oc_incref(value);
    oc_decref(rt, old);
    return OC_OK;
}

static OC_NOINLINE oc_status set_slow(oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                                      oc_object *value, oc_dict_item *likely) {
    oc_incref(key);
    oc_incref(value);
    oc_dict_item *item;
    oc_status status = find(rt, dict, key, hash, likely, &item);
    if (status == OC_OK && item == NULL)
        status = insert(rt, (oc_dict *)dict, key, hash, value);
    else if (status == OC_OK)
        status = replace_value(rt, item, value);
    oc_decref(rt, value);
    oc_decref(rt, key);
    return status;
}

/* Each entry ever added took a slot, so with none deleted there is no dummy. */
OC_INLINE bool may_have_dummies(const oc_dict *dict, shape of) {
    return (dict->used + dict->keys->usable + 1) * 3 <= (size_t)2 << of.log2_slots;
}

OC_INLINE oc_status set_in(shape of, oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                           oc_object *value) {
    oc_dict *self = (oc_dict *)dict;
    oc_dict_keys *keys = self->keys;
    sighting seen = glance(keys, of, hash);
    if (seen.index < 0) {
        if (OC_UNLIKELY(keys->usable == 0 || (of.kind == OC_DICT_UNICODE && !oc_is_str(key))))
            return insert(rt, self, key, hash, value);
        if (of.is_tagged || may_have_dummies(self, of))
            seen.slot = claim_slot(keys, of, hash);
        append(self, of, seen.slot, (oc_dict_entry){hash, {key, value}});
        return OC_OK;
    }
    oc_dict_item *item = item_of(keys, of, seen.index);
    if (OC_UNLIKELY(!plainly_holds(item, of.kind, key)))
        return set_slow(rt, dict, key, hash, value, item);
    return replace_value(rt, item, value);
}

DEFINE_SHAPES(set_plain, set_in, oc_object *, false)
DEFINE_SHAPES(set_tagged, set_in, oc_object *, true)

OC_INLINE oc_status set_hashed(oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                               oc_object *value) {
    const oc_dict_keys *keys = ((oc_dict *)dict)->keys;
    FOR_SHAPE_OF(keys, keys->plain_log2_slots, set_plain, rt, dict, key, hash, value);
    if (oc_dict_is_tagged(keys)) {
        FOR_SHAPE_OF(keys, keys->log2_slots, set_tagged, rt, dict, key, hash, value);
    }
    return set_slow(rt, dict, key, hash, value, NULL);
}

oc_status oc_dict_set_hashed(oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                             oc_object *value) {
    return set_hashed(rt, dict, key, hash, value);
}

static OC_NOINLINE oc_status hash_and_set(oc_runtime *rt, oc_object *dict, oc_object *key,
                                          oc_object *value) {
    oc_hash hash = oc_object_hash_slow(rt, key);
    return hash == OC_HASH_UNSET ? rt->hash_failure
                                 : oc_dict_set_hashed(rt, dict, key, hash, value);
}

oc_status oc_dict_set(oc_runtime *rt, oc_object *dict, oc_object *key, oc_object *value) {
    oc_hash hash = oc_object_known_hash(key);
    if (OC_UNLIKELY(hash == OC_HASH_UNSET))
        return hash_and_set(rt, dict, key, value);
    return set_hashed(rt, dict, key, hash, value);
}

oc_status oc_dict_set_default(oc_runtime *rt, oc_object *dict, oc_object *key, oc_object *fallback,
                              oc_object **value) {
    oc_hash hash;
    oc_object *stored = NULL;
    oc_status status = oc_object_hash(rt, key, &hash);
    if (status == OC_OK)
        status = oc_dict_get_hashed(rt, dict, key, hash, &stored);
    if (status == OC_OK && stored == NULL)
        status = insert(rt, (oc_dict *)dict, key, hash, stored = fallback);
    if (status == OC_OK)
        *value = stored;
    return status;
}

/* Removing */

/* Leaves a dummy and a hole, and hands over the key and the value. */
OC_INLINE oc_dict_item vacate(oc_dict *dict, shape of, sighting at, oc_hash hole_hash) {
    oc_dict_item *item = item_of(dict->keys, of, at.index), taken = *item;
    if (of.kind == OC_DICT_GENERAL)
        ((oc_dict_entry *)entries_of(dict->keys, of))[at.index].hash = hole_hash;
    *item = (oc_dict_item){0};
    dict->used--;
    if (of.is_tagged)
        oc_tags_of(dict->keys)[at.slot] = OC_TAG_DUMMY;
    else
        oc_dict_slot_store(dict->keys, of.width, at.slot, OC_DICT_DUMMY);
    return taken;
}

/* The same for an entry whose slot is not known. */
static oc_dict_item vacate_entry(oc_runtime *rt, oc_dict *dict, size_t index, oc_hash hole_hash) {
    cursor at = cursor_start(dict->keys, oc_dict_hash_at(rt, dict->keys, index));
    for (size_t probes = 0; cursor_next(&at, &probes) != (ptrdiff_t)index;)
        continue;
    return vacate(dict, shape_of(dict->keys), (sighting){at.slot, (ptrdiff_t)index}, hole_hash);
}

static OC_NOINLINE oc_status pop_slow(oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                                      oc_object **value, oc_dict_item *likely) {
    oc_dict_item *item, taken = {0};
    oc_status status = find(rt, dict, key, hash, likely, &item);
    if (status != OC_OK)
        return status;
    if (item != NULL) {
        const oc_dict_keys *keys = ((oc_dict *)dict)->keys;
        size_t offset = (size_t)((char *)item - oc_dict_entries(keys));
        size_t index = keys->kind == OC_DICT_UNICODE ? offset / sizeof(oc_dict_item)
                                                     : offset / sizeof(oc_dict_entry);
        taken = vacate_entry(rt, (oc_dict *)dict, index, 0);
        oc_decref(rt, taken.key);
    }
    *value = taken.value;
    return OC_OK;
}

OC_INLINE oc_status pop_in(shape of, oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                           oc_object **value) {
    const oc_dict_keys *keys = ((oc_dict *)dict)->keys;
    sighting seen = glance(keys, of, hash);
    if (seen.index < 0) {
        *value = NULL;
        return OC_OK;
    }
    oc_dict_item *item = item_of(keys, of, seen.index);
    if (OC_UNLIKELY(!plainly_holds(item, of.kind, key)))
        return pop_slow(rt, dict, key, hash, value, item);
    oc_dict_item taken = vacate((oc_dict *)dict, of, seen, 0);
    *value = taken.value;
    oc_decref(rt, taken.key);
    return OC_OK;
}

DEFINE_SHAPES(pop_plain, pop_in, oc_object **, false)
DEFINE_SHAPES(pop_tagged, pop_in, oc_object **, true)

oc_status oc_dict_pop_hashed(oc_runtime *rt, oc_object *dict, oc_object *key, oc_hash hash,
                             oc_object **value) {
    const oc_dict_keys *keys = ((oc_dict *)dict)->keys;
    FOR_SHAPE_OF(keys, keys->plain_log2_slots, pop_plain, rt, dict, key, hash, value);
    if (oc_dict_is_tagged(keys)) {
        FOR_SHAPE_OF(keys, keys->log2_slots, pop_tagged, rt, dict, key, hash, value);
    }
    return pop_slow(rt, dict, key, hash, value, NULL);
}

oc_status oc_dict_pop(oc_runtime *rt, oc_object *dict, oc_object *key, oc_object **value) {
    /* CPython does not even hash the key then. */
    if (oc_dict_length(dict) == 0) {
        *value = NULL;
        return OC_OK;
    }
    oc_hash hash;
    oc_status status = oc_object_hash(rt, key, &hash);
    return status == OC_OK ? oc_dict_pop_hashed(rt, dict, key, hash, value) : status;
}

oc_status oc_dict_delete(oc_runtime *rt, oc_object *dict, oc_object *key) {
    oc_hash hash;
    oc_object *value = NULL;
    oc_status status = oc_object_hash(rt, key, &hash);
    if (status == OC_OK)
        status = oc_dict_pop_hashed(rt, dict, key, hash, &value);
    if (status != OC_OK || value == NULL)
        return status != OC_OK ? status : OC_KEY_ERROR;
    oc_decref(rt, value);
    return OC_OK;
}

oc_status oc_dict_pop_item(oc_runtime *rt, oc_object *dict, oc_object **pair) {
    oc_dict *self = (oc_dict *)dict;
    if (self->used == 0)
        return OC_KEY_ERROR;
    oc_object *tuple = oc_tuple_new(rt, 2);
    if (tuple == NULL)
        return OC_NO_MEMORY;
    size_t last = self->keys->entry_count - 1;
    while (oc_dict_item_at(self->keys, last)->key == NULL)
        last--;
    oc_dict_item taken = vacate_entry(rt, self, last, OC_HASH_UNSET);
    self->keys->entry_count = last;
    oc_tuple_set_item(tuple, 0, taken.key);
    oc_tuple_set_item(tuple, 1, taken.value);
    *pair = tuple;
    return OC_OK;
}
