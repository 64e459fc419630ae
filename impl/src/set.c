/* The set and frozenset types, their construction, and the calls that take one key. */
#include "containers.h"
#include "set_internal.h"

#include <string.h>

static oc_object *new_set(oc_runtime *rt, const oc_type *type) {
    oc_object *object = oc_gc_object_reuse(rt, OC_FREELIST_SET, type, sizeof(oc_set));
    if (object == NULL)
        return NULL;
    object->type = type;
    oc_set *set = (oc_set *)object;
    oc_set_reset(set);
    set->finger = 0;
    set->weak_references = NULL;
    return object;
}

static oc_object *new_tracked_set(oc_runtime *rt, const oc_type *type) {
    oc_object *set = new_set(rt, type);
    if (set != NULL)
        oc_gc_track(rt, set);
    return set;
}

oc_object *oc_set_new(oc_runtime *rt) {
    return new_tracked_set(rt, &oc_set_type);
}

oc_object *oc_frozenset_new(oc_runtime *rt) {
    return new_tracked_set(rt, &oc_frozenset_type);
}

static const oc_type *kind_of(const oc_object *set) {
    return oc_set_is_mutable(set) ? &oc_set_type : &oc_frozenset_type;
}

oc_object *oc_set_new_like(oc_runtime *rt, const oc_object *model) {
    return new_set(rt, kind_of(model));
}

OC_INLINE oc_verdict add_action(oc_runtime *rt, oc_set *set, oc_set_entry entry, void *context) {
    (void)context;
    return oc_set_add_entry(rt, set, entry);
}

/* As set_merge. */
static oc_status merge(oc_runtime *rt, oc_set *set, oc_set *source) {
    if (source == set || source->used == 0)
        return OC_OK;
    if (set->fill == 0)
        return oc_set_copy_entries(rt, set, source);
    if (oc_set_presize(rt, set, source->used) != OC_OK)
        return OC_NO_MEMORY;
    /* The rebuild leaves no dummies, so a set that had nothing else is empty now. */
    return set->fill == 0 ? oc_set_copy_entries(rt, set, source)
                          : oc_set_for_each_key(rt, set, &source->head, true, add_action, NULL);
}

oc_status oc_set_absorb(oc_runtime *rt, oc_object *set, oc_object *iterable) {
    if (oc_is_any_set(iterable))
        return merge(rt, (oc_set *)set, (oc_set *)iterable);
    if (oc_is_dict(iterable)) {
        if (oc_set_presize(rt, (oc_set *)set, oc_dict_length(iterable)) != OC_OK)
            return OC_NO_MEMORY;
        return oc_set_for_each_dict_key(rt, (oc_set *)set, iterable, add_action);
    }
    if (OC_UNLIKELY(rt->config.set_presize) &&
        oc_set_presize_for_sequence(rt, (oc_set *)set, iterable) != OC_OK)
        return OC_NO_MEMORY;
    return oc_set_for_each_item(rt, (oc_set *)set, iterable, true, add_action, NULL);
}

oc_status oc_set_update(oc_runtime *rt, oc_object *set, oc_object *other) {
    return oc_set_is_mutable(set) ? oc_set_absorb(rt, set, other) : OC_TYPE_ERROR;
}

static oc_status build(oc_runtime *rt, const oc_type *type, oc_object *iterable, oc_object **set) {
    oc_object *made = new_set(rt, type);
    if (made == NULL)
        return OC_NO_MEMORY;
    return oc_set_deliver(rt, oc_set_absorb(rt, made, iterable), made, set);
}

oc_status oc_set_build_like(oc_runtime *rt, const oc_object *model, oc_object *iterable,
                            oc_object **set) {
    return build(rt, kind_of(model), iterable, set);
}

oc_status oc_set_from_iterable(oc_runtime *rt, oc_object *iterable, oc_object **set) {
    return build(rt, &oc_set_type, iterable, set);
}

oc_status oc_frozenset_from_iterable(oc_runtime *rt, oc_object *iterable, oc_object **set) {
    if (iterable->type != &oc_frozenset_type)
        return build(rt, &oc_frozenset_type, iterable, set);
    *set = oc_incref(iterable);
    return OC_OK;
}

oc_object *oc_set_copy(oc_runtime *rt, oc_object *set) {
    if (set->type == &oc_frozenset_type)
        return oc_incref(set);
    oc_object *copy;
    return build(rt, kind_of(set), set, &copy) == OC_OK ? copy : NULL;
}

static OC_NOINLINE oc_status add_slow(oc_runtime *rt, oc_object *set, oc_object *key,
                                      const oc_set_entry *likely) {
    if (oc_set_slot_holds(likely, key))
        return OC_OK;
    oc_set_entry entry = {.key = key};
    oc_status status = oc_object_hash(rt, key, &entry.hash);
    return status == OC_OK ? oc_set_add_entry(rt, (oc_set *)set, entry) : status;
}

static OC_NOINLINE oc_status add_in_general(oc_runtime *rt, oc_object *set, oc_object *key) {
    if (!oc_set_prepare_to_add(set))
        return OC_TYPE_ERROR;
    oc_set_query query = oc_set_query_for(key, oc_object_known_hash(key));
    oc_verdict found = oc_set_glance(rt, (oc_set *)set, &query, true);
    if (OC_UNLIKELY(found == OC_UNDECIDED))
        return add_slow(rt, set, key, query.slot);
    oc_set_query_count(rt, &query);
    return found ? OC_OK : oc_set_occupy(rt, (oc_set *)set, &query);
}

oc_status oc_set_add(oc_runtime *rt, oc_object *set, oc_object *key) {
    if (OC_LIKELY(set->type == &oc_set_type) && oc_set_add_plainly((oc_set *)set, key))
        return OC_OK;
    return add_in_general(rt, set, key);
}

/* The hash to look a key up by: a mutable set stands for the frozenset that equals it. */
OC_INLINE oc_status lookup_hash(oc_runtime *rt, oc_object *key, oc_hash *hash) {
    oc_status status = oc_object_hash(rt, key, hash);
    if (OC_UNLIKELY(status == OC_TYPE_ERROR) && oc_set_is_mutable(key)) {
        *hash = oc_set_contents_hash(rt, (oc_set *)key);
        return OC_OK;
    }
    return status;
}

static OC_NOINLINE oc_status contains_slow(oc_runtime *rt, oc_object *set, oc_object *key,
                                           bool *found, const oc_set_entry *likely) {
    if (oc_set_slot_holds(likely, key))
        return oc_verdict_split(1, found);
    oc_set_entry entry = {.key = key};
    oc_status status = lookup_hash(rt, key, &entry.hash);
    if (status != OC_OK)
        return status;
    return oc_verdict_split(oc_set_has_entry(rt, (oc_set *)set, entry), found);
}

static OC_NOINLINE oc_status contains_in_general(oc_runtime *rt, oc_object *set, oc_object *key,
                                                 bool *found) {
    oc_set_query query = oc_set_query_for(key, oc_object_known_hash(key));
    oc_verdict verdict = oc_set_glance(rt, (oc_set *)set, &query, false);
    if (OC_UNLIKELY(verdict == OC_UNDECIDED))
        return contains_slow(rt, set, key, found, query.slot);
    oc_set_query_count(rt, &query);
    *found = verdict;
    return OC_OK;
}

OC_INLINE oc_status contains_as(oc_key_type type, oc_hash hash, oc_runtime *rt, oc_object *set,
                                oc_object *key, bool *found) {
    oc_set_query query = oc_set_query_for(key, hash);
    oc_verdict verdict = OC_SET_COUNTS_PROBES || OC_UNLIKELY(hash == OC_HASH_UNSET)
                             ? OC_UNDECIDED
                             : oc_set_glance_at_run((oc_set *)set, &query, type);
    if (OC_UNLIKELY(verdict == OC_UNDECIDED))
        return contains_in_general(rt, set, key, found);
    *found = verdict;
    return OC_OK;
}

static OC_NOINLINE oc_status contains_str(oc_runtime *rt, oc_object *set, oc_object *key,
                                          bool *found) {
    return contains_as(OC_KEY_STR, oc_hash_cache_load(&((oc_str *)key)->hash), rt, set, key, found);
}

static OC_NOINLINE oc_status contains_tuple(oc_runtime *rt, oc_object *set, oc_object *key,
                                            bool *found) {
    return contains_as(OC_KEY_ANY, oc_hash_cache_load(&((oc_tuple *)key)->hash), rt, set, key,
                       found);
}

oc_status oc_set_contains(oc_runtime *rt, oc_object *set, oc_object *key, bool *found) {
    if (key->type == &oc_int_type && oc_int_is_compact(key))
        return contains_as(OC_KEY_INT, oc_compact_int_hash((oc_int *)key), rt, set, key, found);
    if (key->type == &oc_tuple_type)
        return contains_tuple(rt, set, key, found);
    return oc_is_str(key) ? contains_str(rt, set, key, found)
                          : contains_slow(rt, set, key, found, NULL);
}

oc_status oc_set_locate(oc_runtime *rt, oc_object *set, oc_object *key, oc_set_location *location) {
    oc_set_query query = {.key = key};
    oc_status status = lookup_hash(rt, key, &query.hash);
    if (status != OC_OK)
        return status;
    oc_set *self = (oc_set *)set;
    oc_verdict found = oc_set_search(rt, self, &query, false);
    if (found >= 0)
        *location = (oc_set_location){.found = found,
                                      .slot = (size_t)(query.slot - self->table),
                                      .probes = query.probes,
                                      .comparisons = query.comparisons};
    oc_set_query_end(rt, &query);
    return found < 0 ? found : OC_OK;
}

static OC_NOINLINE oc_status discard_slow(oc_runtime *rt, oc_object *set, oc_object *key,
                                          bool *removed) {
    oc_set_entry entry = {.key = key};
    oc_status status = lookup_hash(rt, key, &entry.hash);
    if (status != OC_OK)
        return status;
    bool ignored;
    return oc_verdict_split(oc_set_discard_entry(rt, (oc_set *)set, entry),
                            removed != NULL ? removed : &ignored);
}

oc_status oc_set_discard(oc_runtime *rt, oc_object *set, oc_object *key, bool *removed) {
    if (!oc_set_is_mutable(set))
        return OC_TYPE_ERROR;
    oc_set_query query = oc_set_query_for(key, oc_object_known_hash(key));
    oc_verdict found = oc_set_glance(rt, (oc_set *)set, &query, false);
    if (OC_UNLIKELY(found == OC_UNDECIDED))
        return discard_slow(rt, set, key, removed);
    oc_set_query_count(rt, &query);
    if (removed != NULL)
        *removed = found;
    if (found)
        oc_decref(rt, oc_set_vacate((oc_set *)set, query.slot));
    return OC_OK;
}

oc_status oc_set_remove(oc_runtime *rt, oc_object *set, oc_object *key) {
    bool removed = false;
    oc_status status = oc_set_discard(rt, set, key, &removed);
    return status == OC_OK && !removed ? OC_KEY_ERROR : status;
}

oc_status oc_set_pop(oc_runtime *rt, oc_object *set, oc_object **key) {
    (void)rt;
    oc_set *self = (oc_set *)set;
    if (!oc_set_is_mutable(set))
        return OC_TYPE_ERROR;
    if (self->used == 0)
        return OC_KEY_ERROR;
    size_t index = self->finger & self->mask;
    if (OC_LIKELY(index + OC_SET_QUAD <= self->mask))
        index += (size_t)__builtin_ctzll(oc_set_live_bits(1, &self->table[index], OC_SET_QUAD));
    while (!oc_set_entry_is_live(&self->table[index]))
        index = (index + 1) & self->mask;
    self->finger = index + 1;
    *key = oc_set_vacate(self, &self->table[index]);
    return OC_OK;
}

oc_status oc_set_clear(oc_runtime *rt, oc_object *set) {
    if (!oc_set_is_mutable(set))
        return OC_TYPE_ERROR;
    oc_set_empty(rt, set);
    return OC_OK;
}

static void set_dealloc(oc_runtime *rt, oc_object *self) {
    oc_set_release_contents(rt, (oc_set *)self);
    oc_gc_object_recycle(rt, OC_FREELIST_SET, self, sizeof(oc_set));
}

static size_t set_size_of(const oc_object *self) {
    const oc_set *set = (const oc_set *)self;
    bool external = set->table != set->inline_table;
    return sizeof *set + (external ? oc_set_slots(self) * sizeof *set->table : 0);
}

static void set_traverse(oc_object *self, oc_visitor visit, void *context) {
    oc_set_walk walk = {.set = (oc_set *)self, .touches_keys = true, .is_stable = true};
    oc_set_entry entry;
    while (oc_set_walk_next(&walk, &entry))
        visit(entry.key, context);
}

const oc_type oc_set_type = {
    .name = "set",
    .flags = OC_TYPE_GC | OC_TYPE_SET,
    .dealloc = set_dealloc,
    .hash = oc_unhashable,
    .compare = oc_set_compare,
    .repr = oc_set_repr,
    .size_of = set_size_of,
    .iter = oc_set_iter,
    .traverse = set_traverse,
    .clear = oc_set_empty,
};

const oc_type oc_frozenset_type = {
    .name = "frozenset",
    .flags = OC_TYPE_GC | OC_TYPE_FROZENSET,
    .dealloc = set_dealloc,
    .hash = oc_frozenset_hash,
    .compare = oc_set_compare,
    .repr = oc_set_repr,
    .size_of = set_size_of,
    .iter = oc_set_iter,
    .traverse = set_traverse,
    .clear = oc_set_empty,
};
