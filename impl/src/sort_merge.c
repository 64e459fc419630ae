/* Merging two neighbouring runs. The shorter is set aside, and the merge works towards the other.
 */
#include "sorter.h"

#include <string.h>

/* Whether `item` belongs before `key`; an equal one does if `after_equals`. */
OC_INLINE bool precedes(oc_sorter *sorter, oc_object *item, oc_object *key, bool after_equals) {
    return after_equals ? !oc_sorter_less(sorter, key, item) : oc_sorter_less(sorter, item, key);
}

/* Where `key` belongs among sorted items: doubles its stride from one end, then bisects. */
static size_t gallop(oc_sorter *sorter, oc_object *key, oc_object *const *items, size_t count,
                     bool from_end, bool after_equals) {
    size_t passed = 0, reach = 0;
    while (reach < count && precedes(sorter, items[from_end ? count - 1 - reach : reach], key,
                                     after_equals) != from_end) {
        passed = reach + 1;
        reach = 2 * reach + 1;
    }
    if (reach > count)
        reach = count;
    size_t low = from_end ? count - reach : passed, high = from_end ? count - passed : reach;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (precedes(sorter, items[middle], key, after_equals))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct span {
    oc_object **begin, **end;
} span;

/* Forward, items leave the beginnings of the spans; backward, their ends. `backward` is a constant
 * wherever this is used, so each direction compiles to code of its own. */
typedef struct merge {
    span left, right, vacant;
    bool backward;
} merge;

OC_INLINE size_t count_of(span run) {
    return (size_t)(run.end - run.begin);
}

OC_INLINE oc_object *front(const merge *state, span run) {
    return state->backward ? run.end[-1] : run.begin[0];
}

OC_INLINE void advance(const merge *state, span *run, size_t count) {
    if (state->backward)
        run->end -= count;
    else
        run->begin += count;
}

OC_INLINE void emit(merge *state, oc_object *item) {
    *(state->backward ? --state->vacant.end : state->vacant.begin++) = item;
}

OC_INLINE void take_one(merge *state, span *run) {
    emit(state, front(state, *run));
    advance(state, run, 1);
}

OC_INLINE void take(merge *state, span *run, size_t count) {
    memmove(state->backward ? state->vacant.end - count : state->vacant.begin,
            state->backward ? run->end - count : run->begin, count * sizeof *run->begin);
    advance(state, &state->vacant, count);
    advance(state, run, count);
}

/* The last item of the run that was set aside is known to come last. */
OC_INLINE bool is_decided(const merge *state) {
    span aside = state->backward ? state->right : state->left;
    span in_place = state->backward ? state->left : state->right;
    return count_of(aside) <= 1 || count_of(in_place) == 0;
}

/* Until one run has won often enough in a row. The winner is unpredictable, so it is no branch. */
OC_INLINE void merge_singly(oc_sorter *sorter, merge *state) {
    size_t streak = 0, limit = sorter->gallop_after;
    bool left_won = false;
    do {
        oc_object *left = front(state, state->left), *right = front(state, state->right);
        bool left_wins = oc_sorter_less(sorter, right, left) == state->backward;
        emit(state, left_wins ? left : right);
        advance(state, &state->left, left_wins);
        advance(state, &state->right, !left_wins);
        streak = (streak & -(size_t)(left_wins == left_won)) + 1;
        left_won = left_wins;
    } while (streak < limit && !is_decided(state));
}

/* Takes all of `run` that comes before the front of `other`, then that. Returns how many. */
OC_INLINE size_t leap(oc_sorter *sorter, merge *state, span *run, span *other, bool run_is_left) {
    size_t place = gallop(sorter, front(state, *other), run->begin, count_of(*run), state->backward,
                          run_is_left);
    size_t count = state->backward ? count_of(*run) - place : place;
    take(state, run, count);
    if (!is_decided(state))
        take_one(state, other);
    return count;
}

/* Until leaps stop paying. Success makes galloping start sooner next time, and failure later. */
OC_INLINE void merge_galloping(oc_sorter *sorter, merge *state) {
    sorter->gallop_after++;
    for (bool pays = true; pays;) {
        sorter->gallop_after -= sorter->gallop_after > 1;
        pays = leap(sorter, state, &state->left, &state->right, true) >= OC_SORT_GALLOP;
        if (is_decided(state))
            return;
        pays |= leap(sorter, state, &state->right, &state->left, false) >= OC_SORT_GALLOP;
        if (is_decided(state))
            return;
    }
    sorter->gallop_after++;
}

OC_INLINE void merge_runs(oc_sorter *sorter, span left, span right, bool backward) {
    merge state = {left, right, {left.begin, right.end}, backward};
    span *aside = backward ? &state.right : &state.left;
    span *in_place = backward ? &state.left : &state.right;
    memcpy(sorter->spare, aside->begin, count_of(*aside) * sizeof *aside->begin);
    *aside = (span){sorter->spare, sorter->spare + count_of(*aside)};
    take_one(&state, in_place);
    while (!is_decided(&state)) {
        merge_singly(sorter, &state);
        if (!is_decided(&state))
            merge_galloping(sorter, &state);
    }
    take(&state, in_place, count_of(*in_place));
    take(&state, aside, count_of(*aside));
}

static bool reserve_spare(oc_sorter *sorter, size_t count) {
    if (count <= sorter->spare_capacity)
        return true;
    if (sorter->spare != sorter->inline_spare)
        oc_memory_release(sorter->rt, sorter->spare);
    sorter->spare = oc_memory_alloc(sorter->rt, count * sizeof *sorter->spare);
    sorter->spare_capacity = count;
    if (sorter->spare != NULL)
        return true;
    sorter->spare = sorter->inline_spare;
    sorter->spare_capacity = OC_SORT_INLINE_ITEMS;
    sorter->status = OC_NO_MEMORY;
    return false;
}

void oc_sorter_merge(oc_sorter *sorter, oc_object **items, size_t middle, size_t length) {
    span left = {items, items + middle}, right = {items + middle, items + length};
    /* Trims what is already in place at either end. */
    left.begin += gallop(sorter, right.begin[0], left.begin, count_of(left), false, true);
    if (count_of(left) == 0)
        return;
    right.end =
        right.begin + gallop(sorter, left.end[-1], right.begin, count_of(right), true, false);
    if (count_of(right) == 0 || sorter->status != OC_OK)
        return;
    if (count_of(left) <= count_of(right)) {
        if (reserve_spare(sorter, count_of(left)))
            merge_runs(sorter, left, right, false);
    } else if (reserve_spare(sorter, count_of(right))) {
        merge_runs(sorter, left, right, true);
    }
}
