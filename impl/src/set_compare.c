/* Equality, inclusion and disjointness of sets. */
#include "containers.h"
#include "set_internal.h"

OC_INLINE oc_verdict is_present(oc_runtime *rt, oc_set *set, oc_set_entry entry, void *context) {
    (void)context;
    return oc_set_has_entry(rt, set, entry);
}

OC_INLINE oc_verdict is_absent(oc_runtime *rt, oc_set *set, oc_set_entry entry, void *context) {
    return oc_verdict_negate(is_present(rt, set, entry, context));
}

static oc_verdict is_within(oc_runtime *rt, oc_object *part, oc_object *whole) {
    if (oc_set_length(part) > oc_set_length(whole))
        return 0;
    return oc_verdict_negate(
        oc_set_for_each_key(rt, (oc_set *)whole, part, false, is_absent, NULL));
}

static oc_verdict are_equal(oc_runtime *rt, oc_object *left, oc_object *right) {
    oc_hash left_hash = oc_hash_cache_load(&((oc_set *)left)->hash);
    oc_hash right_hash = oc_hash_cache_load(&((oc_set *)right)->hash);
    if (oc_set_length(left) != oc_set_length(right) ||
        (left_hash != OC_HASH_UNSET && right_hash != OC_HASH_UNSET && left_hash != right_hash))
        return 0;
    return is_within(rt, left, right);
}

oc_status oc_set_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                         bool *result) {
    if (!oc_is_any_set(other))
        return OC_NOT_IMPLEMENTED;
    oc_verdict verdict;
    if (op == OC_EQ || op == OC_NE) {
        verdict = are_equal(rt, self, other);
        verdict = op == OC_NE ? oc_verdict_negate(verdict) : verdict;
    } else if ((op == OC_LT || op == OC_GT) && oc_set_length(self) == oc_set_length(other)) {
        verdict = 0;
    } else {
        verdict =
            op == OC_LT || op == OC_LE ? is_within(rt, self, other) : is_within(rt, other, self);
    }
    return oc_verdict_split(verdict, result);
}

oc_status oc_set_is_subset(oc_runtime *rt, oc_object *set, oc_object *other, bool *result) {
    if (oc_is_any_set(other))
        return oc_verdict_split(is_within(rt, set, other), result);
    oc_object *common;
    oc_status status = oc_set_intersection(rt, set, other, &common);
    if (status != OC_OK)
        return status;
    *result = oc_set_length(common) == oc_set_length(set);
    oc_decref(rt, common);
    return OC_OK;
}

oc_status oc_set_is_superset(oc_runtime *rt, oc_object *set, oc_object *other, bool *result) {
    if (oc_is_any_set(other))
        return oc_verdict_split(is_within(rt, other, set), result);
    return oc_verdict_split(
        oc_verdict_negate(oc_set_for_each_item(rt, (oc_set *)set, other, false, is_absent, NULL)),
        result);
}

oc_status oc_set_is_disjoint(oc_runtime *rt, oc_object *set, oc_object *other, bool *result) {
    oc_verdict overlap;
    if (other == set) {
        overlap = oc_set_length(set) != 0;
    } else if (oc_is_any_set(other)) {
        bool walk_other = oc_set_length(other) <= oc_set_length(set);
        overlap = oc_set_for_each_key(rt, (oc_set *)(walk_other ? set : other),
                                      walk_other ? other : set, false, is_present, NULL);
    } else {
        overlap = oc_set_for_each_item(rt, (oc_set *)set, other, false, is_present, NULL);
    }
    return oc_verdict_split(oc_verdict_negate(overlap), result);
}
