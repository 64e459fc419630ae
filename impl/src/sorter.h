/* The state of one sort, and its comparison.
 *
 * The sort is a natural merge sort with galloping and the powersort merge order. It makes the same
 * comparisons as CPython's list.sort, in the same order, so it agrees with it even on items that
 * have no total order, such as NaNs and sets. */
#pragma once

#include "memory.h"

#include <oc/int.h>
#include <oc/str.h>
#include <oc/tuple.h>

#include <string.h>

enum { OC_SORT_INLINE_ITEMS = 256, OC_SORT_GALLOP = 7 };

typedef struct oc_sorter {
    oc_runtime *rt;
    /* After a failure no type is asked again, and the step under way ends with no item lost. */
    oc_status status;
    /* How many wins in a row switch a merge to galloping. */
    size_t gallop_after;
    oc_object **spare;
    size_t spare_capacity;
    oc_object *inline_spare[OC_SORT_INLINE_ITEMS];
} oc_sorter;

bool oc_sorter_less_slow(oc_sorter *sorter, oc_object *left, oc_object *right);

/* A str's first code point, or 0 if it is empty. Loading the four bytes that end with it needs no
 * branch on the width, and stays inside the object. */
OC_INLINE uint32_t oc_sorter_initial(const oc_object *str) {
    size_t width = oc_str_width(str);
    uint32_t bytes;
    memcpy(&bytes, (const char *)oc_str_units(str) + width - sizeof bytes, sizeof bytes);
    return bytes >> 8 * (sizeof bytes - width);
}

/* Needs no call for compact ints, strs with different initials, and tuples that start with such. */
OC_INLINE bool oc_sorter_less(oc_sorter *sorter, oc_object *left, oc_object *right) {
    const oc_object *a = left, *b = right;
    if (a->type == &oc_tuple_type && b->type == &oc_tuple_type && oc_tuple_length(a) != 0 &&
        oc_tuple_length(b) != 0) {
        a = oc_tuple_item(a, 0);
        b = oc_tuple_item(b, 0);
    }
    if (a->type == &oc_int_type && b->type == &oc_int_type && oc_int_both_compact(a, b)) {
        int64_t order = oc_int_compact_value(a) - oc_int_compact_value(b);
        if (OC_LIKELY(order != 0))
            return order < 0;
    }
    if (a->type == &oc_str_type && b->type == &oc_str_type) {
        uint32_t first = oc_sorter_initial(a), second = oc_sorter_initial(b);
        if (first != second)
            return first < second;
    }
    return oc_sorter_less_slow(sorter, left, right);
}

/* Merges the sorted runs items[0, middle) and items[middle, length). */
void oc_sorter_merge(oc_sorter *sorter, oc_object **items, size_t middle, size_t length);
