/* Union, intersection and the two differences. Which operand is walked, and what is copied first,
 * follows CPython's function of the same name, because that decides the result's order. */
#include "set_internal.h"

oc_status oc_set_union(oc_runtime *rt, oc_object *set, oc_object *other, oc_object **result) {
    oc_object *made = oc_set_new_like(rt, set);
    if (made == NULL)
        return OC_NO_MEMORY;
    oc_status status = oc_set_absorb(rt, made, set);
    if (status == OC_OK && other != set)
        status = oc_set_absorb(rt, made, other);
    return oc_set_deliver(rt, status, made, result);
}

/* Adds the key to `result` if its presence in `set` is as wanted. Returns whether it was. */
OC_INLINE oc_verdict filter(oc_runtime *rt, oc_set *set, oc_set_entry entry, bool wanted,
                            oc_set *result) {
    oc_set_query query = oc_set_query_for(entry.key, entry.hash);
    oc_verdict found = oc_set_search(rt, set, &query, false);
    oc_status status = found < 0 ? found : OC_OK;
    if (found == wanted)
        status = oc_set_add_entry(rt, result, entry);
    oc_set_query_end(rt, &query);
    return status != OC_OK ? status : found == wanted;
}

OC_INLINE oc_verdict keep_present(oc_runtime *rt, oc_set *set, oc_set_entry entry, void *result) {
    oc_verdict kept = filter(rt, set, entry, true, result);
    return kept < 0 ? kept : 0;
}

OC_INLINE oc_verdict keep_absent(oc_runtime *rt, oc_set *set, oc_set_entry entry, void *result) {
    oc_verdict kept = filter(rt, set, entry, false, result);
    return kept < 0 ? kept : 0;
}

/* Ends the loop once every key of the set has turned up. */
OC_INLINE oc_verdict keep_until_all(oc_runtime *rt, oc_set *set, oc_set_entry entry, void *result) {
    oc_verdict kept = filter(rt, set, entry, true, result);
    return kept <= 0 ? kept : ((oc_set *)result)->used >= set->used;
}

oc_status oc_set_intersection(oc_runtime *rt, oc_object *set, oc_object *other,
                              oc_object **result) {
    if (other == set)
        return oc_set_build_like(rt, set, set, result);
    oc_object *made = oc_set_new_like(rt, set);
    if (made == NULL)
        return OC_NO_MEMORY;
    oc_verdict verdict;
    if (oc_is_any_set(other)) {
        bool walk_other = oc_set_length(other) <= oc_set_length(set);
        verdict = oc_set_for_each_key(rt, (oc_set *)(walk_other ? set : other),
                                      walk_other ? other : set, true, keep_present, made);
    } else {
        verdict = oc_set_for_each_item(rt, (oc_set *)set, other, false, keep_until_all, made);
    }
    return oc_set_deliver(rt, verdict < 0 ? verdict : OC_OK, made, result);
}

oc_status oc_set_intersection_update(oc_runtime *rt, oc_object *set, oc_object *other) {
    if (!oc_set_is_mutable(set))
        return OC_TYPE_ERROR;
    oc_object *common;
    oc_status status = oc_set_intersection(rt, set, other, &common);
    if (status != OC_OK)
        return status;
    oc_set_swap_contents((oc_set *)set, (oc_set *)common);
    oc_decref(rt, common);
    return OC_OK;
}

OC_INLINE oc_verdict discard_action(oc_runtime *rt, oc_set *set, oc_set_entry entry,
                                    void *context) {
    (void)context;
    oc_verdict found = oc_set_discard_entry(rt, set, entry);
    return found < 0 ? found : 0;
}

static oc_status discard_keys_of(oc_runtime *rt, oc_object *set, oc_object *other) {
    oc_object *doomed = other;
    /* Against a far larger set, finding the common keys first is less work. */
    bool narrowed = oc_set_length(other) >> 3 > oc_set_length(set);
    oc_status status = narrowed ? oc_set_intersection(rt, set, other, &doomed) : OC_OK;
    if (status != OC_OK)
        return status;
    status = oc_set_for_each_key(rt, (oc_set *)set, doomed, true, discard_action, NULL);
    if (narrowed)
        oc_decref(rt, doomed);
    return status;
}

static oc_status subtract(oc_runtime *rt, oc_object *set, oc_object *other) {
    oc_set *self = (oc_set *)set;
    if (other == set) {
        oc_set_empty(rt, set);
        return OC_OK;
    }
    oc_status status = oc_is_any_set(other)
                           ? discard_keys_of(rt, set, other)
                           : oc_set_for_each_item(rt, self, other, false, discard_action, NULL);
    if (status != OC_OK || self->fill - self->used <= self->mask / 4)
        return status;
    return oc_set_rebuild(rt, self, oc_set_growth_target(self->used));
}

oc_status oc_set_difference_update(oc_runtime *rt, oc_object *set, oc_object *other) {
    return oc_set_is_mutable(set) ? subtract(rt, set, other) : OC_TYPE_ERROR;
}

static oc_verdict keep_unless_in_dict(oc_runtime *rt, oc_set *result, oc_set_entry entry,
                                      void *dict) {
    oc_object *value;
    oc_status status = oc_dict_get_hashed(rt, dict, oc_incref(entry.key), entry.hash, &value);
    if (status == OC_OK && value == NULL)
        status = oc_set_add_entry(rt, result, entry);
    oc_decref(rt, entry.key);
    return status;
}

oc_status oc_set_difference(oc_runtime *rt, oc_object *set, oc_object *other, oc_object **result) {
    oc_object *made = oc_set_new_like(rt, set);
    if (made == NULL)
        return OC_NO_MEMORY;
    bool is_dict = oc_is_dict(other);
    if ((!is_dict && !oc_is_any_set(other)) ||
        oc_set_length(set) >> 2 > (is_dict ? oc_dict_length(other) : oc_set_length(other))) {
        oc_status status = oc_set_absorb(rt, made, set);
        return oc_set_deliver(rt, status != OC_OK ? status : subtract(rt, made, other), made,
                              result);
    }
    oc_status status =
        is_dict ? oc_set_for_each_key(rt, (oc_set *)made, set, true, keep_unless_in_dict, other)
                : oc_set_for_each_key(rt, (oc_set *)other, set, true, keep_absent, made);
    return oc_set_deliver(rt, status, made, result);
}

/* CPython discards, then adds what was not there. Both follow one probe path, so one search does.
 */
OC_INLINE oc_verdict toggle_action(oc_runtime *rt, oc_set *set, oc_set_entry entry, void *context) {
    (void)context;
    oc_set_query query = oc_set_query_for(entry.key, entry.hash);
    oc_verdict found = oc_set_search(rt, set, &query, true);
    oc_status status = found < 0 ? found : OC_OK;
    if (found > 0)
        oc_decref(rt, oc_set_vacate(set, query.slot));
    else if (found == 0)
        status = oc_set_occupy(rt, set, &query);
    oc_set_query_end(rt, &query);
    return status;
}

static oc_status toggle_keys_of(oc_runtime *rt, oc_object *set, oc_object *other) {
    return oc_set_for_each_key(rt, (oc_set *)set, other, true, toggle_action, NULL);
}

oc_status oc_set_symmetric_difference_update(oc_runtime *rt, oc_object *set, oc_object *other) {
    if (!oc_set_is_mutable(set))
        return OC_TYPE_ERROR;
    if (other == set)
        return oc_set_clear(rt, set);
    if (oc_is_any_set(other))
        return toggle_keys_of(rt, set, other);
    if (oc_is_dict(other))
        return oc_set_for_each_dict_key(rt, (oc_set *)set, other, toggle_action);
    oc_object *distinct;
    oc_status status = oc_set_build_like(rt, set, other, &distinct);
    if (status != OC_OK)
        return status;
    status = toggle_keys_of(rt, set, distinct);
    oc_decref(rt, distinct);
    return status;
}

oc_status oc_set_symmetric_difference(oc_runtime *rt, oc_object *set, oc_object *other,
                                      oc_object **result) {
    oc_object *made;
    oc_status status = oc_set_build_like(rt, set, other, &made);
    if (status != OC_OK)
        return status;
    return oc_deliver(rt, toggle_keys_of(rt, made, set), made, result);
}
