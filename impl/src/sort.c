/* Sorting a list: finding runs, lengthening short ones, and choosing the order of merges. */
#include "sorter.h"

#include <oc/list.h>

#include <string.h>

OC_NOINLINE bool oc_sorter_less_slow(oc_sorter *sorter, oc_object *left, oc_object *right) {
    if (sorter->status != OC_OK)
        return false;
    oc_verdict less = oc_object_compare_slow(sorter->rt, left, right, OC_LT);
    if (OC_UNLIKELY(less < 0))
        sorter->status = less;
    return less > 0;
}

static void reverse(oc_object **items, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        oc_object *item = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = item;
    }
}

static size_t extend_ascent(oc_sorter *sorter, oc_object **items, size_t length, size_t count) {
    while (length < count && !oc_sorter_less(sorter, items[length], items[length - 1]))
        length++;
    return length;
}

/* The length of the run at the start, which is turned round if it descends. Stretches of equal
 * items are reversed twice, which keeps the sort stable. */
static size_t take_run(oc_sorter *sorter, oc_object **items, size_t count) {
    size_t length = extend_ascent(sorter, items, 1, count);
    if (length == count || (length > 1 && oc_sorter_less(sorter, items[0], items[length - 1])))
        return length;
    reverse(items, length);
    size_t stretch = length++;
    for (; length < count; length++) {
        if (oc_sorter_less(sorter, items[length], items[length - 1])) {
            reverse(items + stretch, length - stretch);
            stretch = length;
        } else if (oc_sorter_less(sorter, items[length - 1], items[length])) {
            break;
        }
    }
    reverse(items + stretch, length - stretch);
    reverse(items, length);
    return extend_ascent(sorter, items, length, count);
}

static void insertion_sort(oc_sorter *sorter, oc_object **items, size_t sorted, size_t count) {
    for (; sorted < count; sorted++) {
        oc_object *item = items[sorted];
        size_t low = 0, high = sorted;
        do {
            /* Masks in place of a branch that would be mispredicted half the time. */
            size_t middle = (low + high) / 2;
            size_t is_less = -(size_t)oc_sorter_less(sorter, item, items[middle]);
            high += (middle - high) & is_less;
            low += (middle + 1 - low) & ~is_less;
        } while (low < high);
        memmove(items + low + 1, items + low, (sorted - low) * sizeof *items);
        items[low] = item;
    }
}

/* From 32 to 64, and such that the runs number a power of two or just under. */
static size_t shortest_run(size_t count) {
    size_t inexact = 0;
    for (; count >= 64; count /= 2)
        inexact |= count % 2;
    return count + inexact;
}

/* Munro and Wild's power of the boundary between runs [start, middle) and [middle, end): the first
 * binary place at which their midpoints, as fractions of `count`, differ. */
static unsigned boundary_power(size_t start, size_t middle, size_t end, size_t count) {
    size_t left = start + middle, right = middle + end;
    unsigned power = 1;
    for (; (left >= count) == (right >= count); power++) {
        size_t whole = left >= count ? count : 0;
        left = 2 * (left - whole);
        right = 2 * (right - whole);
    }
    return power;
}

/* Powers rise strictly up the stack, so a run for each bit of a length is enough. */
typedef struct run_stack {
    size_t count;
    /* Run i is items[bounds[i], bounds[i + 1]), and powers[i] belongs to its end. */
    size_t bounds[68];
    unsigned powers[68];
} run_stack;

static size_t run_length(const run_stack *runs, size_t index) {
    return runs->bounds[index + 1] - runs->bounds[index];
}

/* Merges run `index` with the next. */
static void merge_at(oc_sorter *sorter, oc_object **items, run_stack *runs, size_t index) {
    size_t start = runs->bounds[index];
    oc_sorter_merge(sorter, items + start, run_length(runs, index),
                    runs->bounds[index + 2] - start);
    for (size_t i = index + 1; i < runs->count; i++)
        runs->bounds[i] = runs->bounds[i + 1];
    runs->count--;
}

static void sort_items(oc_sorter *sorter, oc_object **items, size_t count) {
    run_stack runs;
    runs.count = runs.bounds[0] = 0;
    size_t shortest = shortest_run(count);
    for (size_t start = 0, end; start < count && sorter->status == OC_OK; start = end) {
        end = start + take_run(sorter, items + start, count - start);
        if (end - start < shortest) {
            size_t sorted = end - start;
            end = count - start < shortest ? count : start + shortest;
            insertion_sort(sorter, items + start, sorted, end - start);
        }
        if (runs.count > 0) {
            unsigned power = boundary_power(runs.bounds[runs.count - 1], start, end, count);
            while (runs.count > 1 && runs.powers[runs.count - 2] > power)
                merge_at(sorter, items, &runs, runs.count - 2);
            runs.powers[runs.count - 1] = power;
        }
        runs.bounds[++runs.count] = end;
    }
    while (runs.count > 1 && sorter->status == OC_OK) {
        size_t index = runs.count - 2;
        if (index > 0 && run_length(&runs, index - 1) < run_length(&runs, index + 1))
            index--;
        merge_at(sorter, items, &runs, index);
    }
}

oc_status oc_list_sort(oc_runtime *rt, oc_object *list) {
    oc_list *self = (oc_list *)list;
    oc_object **items = self->items;
    size_t length = self->length, capacity = self->capacity;
    /* Comparisons see an empty list, so whatever they do to it cannot disturb the items. */
    self->items = NULL;
    self->length = self->capacity = 0;

    oc_sorter sorter;
    sorter.rt = rt;
    sorter.status = OC_OK;
    sorter.gallop_after = OC_SORT_GALLOP;
    sorter.spare = sorter.inline_spare;
    sorter.spare_capacity = OC_SORT_INLINE_ITEMS;
    sort_items(&sorter, items, length);
    if (sorter.spare != sorter.inline_spare)
        oc_memory_release(rt, sorter.spare);

    if (self->items != NULL && sorter.status == OC_OK)
        sorter.status = OC_VALUE_ERROR;
    while (self->items != NULL)
        oc_list_clear(rt, list);
    self->items = items;
    self->length = length;
    self->capacity = capacity;
    return sorter.status;
}
