/* A tuple as a sequence: indexing, slicing, joining and searching. */
#include "equality.h"
#include "sequence.h"

#include <oc/tuple.h>

oc_status oc_tuple_get(const oc_object *tuple, ptrdiff_t index, oc_object **item) {
    size_t position = oc_sequence_position(index, oc_tuple_length(tuple));
    if (position >= oc_tuple_length(tuple))
        return OC_INDEX_ERROR;
    *item = oc_tuple_item(tuple, position);
    return OC_OK;
}

static bool is_exact(const oc_object *tuple) {
    return tuple->type == &oc_tuple_type;
}

static ptrdiff_t clamp(ptrdiff_t value, ptrdiff_t low, ptrdiff_t high) {
    return value < low ? low : value > high ? high : value;
}

/* As PySlice_AdjustIndices: a backward slice runs from length - 1 down to -1. */
static ptrdiff_t adjust_bound(ptrdiff_t bound, ptrdiff_t length, bool backward) {
    return clamp(bound < 0 ? bound + length : bound, -backward, length - backward);
}

oc_status oc_tuple_slice(oc_runtime *rt, oc_object *tuple, ptrdiff_t start, ptrdiff_t stop,
                         ptrdiff_t step, oc_object **slice) {
    if (step == 0)
        return OC_VALUE_ERROR;
    if (step == OC_SLICE_NONE)
        step = 1;
    bool backward = step < 0;
    ptrdiff_t length = (ptrdiff_t)oc_tuple_length(tuple);
    if (start == OC_SLICE_NONE && backward)
        start = PTRDIFF_MAX;
    if (stop == OC_SLICE_NONE && !backward)
        stop = PTRDIFF_MAX;
    start = adjust_bound(start, length, backward);
    stop = adjust_bound(stop, length, backward);
    ptrdiff_t span = backward ? start - stop : stop - start;
    ptrdiff_t count = span <= 0 ? 0 : step == 1 ? span : (span - 1) / (backward ? -step : step) + 1;
    if (count == length && step == 1 && is_exact(tuple)) {
        *slice = oc_incref(tuple);
        return OC_OK;
    }
    oc_object *made = oc_tuple_alloc(rt, (size_t)count);
    if (made == NULL)
        return OC_NO_MEMORY;
    for (ptrdiff_t i = 0; i < count; i++)
        oc_tuple_set_item(made, (size_t)i,
                          oc_incref(oc_tuple_item(tuple, (size_t)(start + i * step))));
    if (count != 0)
        oc_gc_track(rt, made);
    *slice = made;
    return OC_OK;
}

oc_object *oc_tuple_get_slice(oc_runtime *rt, oc_object *tuple, ptrdiff_t low, ptrdiff_t high) {
    ptrdiff_t length = (ptrdiff_t)oc_tuple_length(tuple);
    low = clamp(low, 0, length);
    high = clamp(high, low, length);
    if (high - low == length && is_exact(tuple))
        return oc_incref(tuple);
    return oc_tuple_from_array(rt, oc_tuple_items(tuple) + low, (size_t)(high - low));
}

oc_object *oc_tuple_concat(oc_runtime *rt, oc_object *left, oc_object *right) {
    size_t left_length = oc_tuple_length(left), right_length = oc_tuple_length(right);
    if (left_length == 0 && is_exact(right))
        return oc_incref(right);
    if (right_length == 0 && is_exact(left))
        return oc_incref(left);
    oc_object *joined = oc_tuple_alloc(rt, left_length + right_length);
    if (joined == NULL || joined == oc_empty_tuple)
        return joined;
    oc_items_copy(oc_tuple_items(joined), oc_tuple_items(left), left_length);
    oc_items_copy(oc_tuple_items(joined) + left_length, oc_tuple_items(right), right_length);
    oc_gc_track(rt, joined);
    return joined;
}

oc_object *oc_tuple_repeat(oc_runtime *rt, oc_object *tuple, ptrdiff_t count) {
    size_t length = oc_tuple_length(tuple), total;
    if (count == 1 && is_exact(tuple))
        return oc_incref(tuple);
    if (count <= 0 || length == 0)
        return oc_empty_tuple;
    if (__builtin_mul_overflow(length, (size_t)count, &total))
        return NULL;
    oc_object *repeated = oc_tuple_alloc(rt, total);
    if (repeated == NULL)
        return NULL;
    for (size_t done = 0; done < total; done += length)
        oc_items_copy(oc_tuple_items(repeated) + done, oc_tuple_items(tuple), length);
    oc_gc_track(rt, repeated);
    return repeated;
}

/* Moves `index` to the first item before `stop` that equals the value. */
OC_INLINE oc_verdict search(oc_runtime *rt, oc_object *tuple, oc_object *value, size_t *index,
                            size_t stop) {
    for (size_t i = *index; i < stop; i++) {
        oc_verdict equal = oc_items_equal(rt, oc_tuple_item(tuple, i), value);
        if (equal != 0) {
            *index = i;
            return equal;
        }
    }
    return 0;
}

oc_status oc_tuple_contains(oc_runtime *rt, oc_object *tuple, oc_object *value, bool *found) {
    size_t index = 0;
    return oc_verdict_split(search(rt, tuple, value, &index, oc_tuple_length(tuple)), found);
}

oc_status oc_tuple_count(oc_runtime *rt, oc_object *tuple, oc_object *value, size_t *count) {
    size_t matches = 0;
    oc_verdict found;
    for (size_t i = 0; (found = search(rt, tuple, value, &i, oc_tuple_length(tuple))) > 0; i++)
        matches++;
    if (found < 0)
        return found;
    *count = matches;
    return OC_OK;
}

oc_status oc_tuple_index(oc_runtime *rt, oc_object *tuple, oc_object *value, ptrdiff_t start,
                         ptrdiff_t stop, size_t *index) {
    ptrdiff_t length = (ptrdiff_t)oc_tuple_length(tuple);
    size_t position = (size_t)adjust_bound(start, length, false);
    oc_verdict found =
        search(rt, tuple, value, &position, (size_t)adjust_bound(stop, length, false));
    if (found <= 0)
        return found < 0 ? found : OC_VALUE_ERROR;
    *index = position;
    return OC_OK;
}
