/* A set's table: probing, growth and walking, as in CPython's setobject.c.
 *
 * Comparing keys can run a caller's code, which can change any set and drop any key. So a search
 * holds its key from the first such comparison on, and starts again if the table changed. */
#pragma once

#include "equality.h"
#include "memory.h"
#include "set_slots.h"

enum {
    /* The slots that follow a probe's first, if the table does not end before. */
    OC_SET_LINEAR_PROBES = 9,
    OC_SET_PERTURB_SHIFT = 5,
    /* Smaller tables, and their keys, are likely to be in the cache already. */
    OC_SET_PREFETCH_SLOTS = 1 << 14,
    /* From here on an insertion waits for memory, and four slots would mostly take two lines. */
    OC_SET_UNCACHED_SLOTS = 1 << 16,
};

#ifdef OC_COUNTING
enum { OC_SET_COUNTS_PROBES = true };
#else
enum { OC_SET_COUNTS_PROBES = false };
#endif

/* One search. Once inlined it lives in registers, and the fields that a caller ignores vanish. */
typedef struct oc_set_query {
    oc_object *key;
    oc_hash hash;
    /* A glance calls nothing, so it needs no stack frame, and gives up with OC_UNDECIDED. */
    bool is_glance;
    bool holds_key;
    /* Where the search ended, and the last dummy on the way there. */
    oc_set_entry *slot, *dummy;
    size_t probes, comparisons;
} oc_set_query;

OC_INLINE oc_set_entry *oc_set_select(bool condition, oc_set_entry *yes, oc_set_entry *no) {
    return (oc_set_entry *)oc_select(condition, (uintptr_t)yes, (uintptr_t)no);
}

OC_INLINE oc_set_query oc_set_query_for(oc_object *key, oc_hash hash) {
    return (oc_set_query){.key = key, .hash = hash};
}

OC_INLINE void oc_set_query_count(oc_runtime *rt, const oc_set_query *query) {
#ifdef OC_COUNTING
    rt->counters.probes += query->probes;
    rt->counters.comparisons += query->comparisons;
#else
    (void)rt;
    (void)query;
#endif
}

/* Ends a query, after the last use of its key and slots. */
OC_INLINE void oc_set_query_end(oc_runtime *rt, const oc_set_query *query) {
    oc_set_query_count(rt, query);
    if (OC_UNLIKELY(query->holds_key))
        oc_decref(rt, query->key);
}

enum { OC_SET_CHANGED = 3 };

/* Whether the key in `slot` equals `key`, or OC_SET_CHANGED. */
oc_verdict oc_set_compare_slot(oc_runtime *rt, oc_set *set, oc_set_entry *slot, oc_object *key);

OC_INLINE oc_verdict oc_set_slot_matches(oc_runtime *rt, oc_set *set, oc_set_entry *slot,
                                         oc_set_query *query) {
    if (slot->key == query->key)
        return 1;
    query->comparisons++;
    if (OC_LIKELY(oc_plainly_equal(slot->key, query->key)))
        return 1;
    if (query->is_glance)
        return OC_UNDECIDED;
    oc_verdict equal = oc_scalars_equal(slot->key, query->key);
    if (equal != OC_UNDECIDED)
        return equal;
    if (!query->holds_key)
        oc_incref(query->key);
    query->holds_key = true;
    equal = oc_set_compare_slot(rt, set, slot, query->key);
    bool dummy_taken = equal == 0 && query->dummy != NULL && query->dummy->key != OC_SET_DUMMY;
    return dummy_taken ? OC_SET_CHANGED : equal;
}

/* Passes the first slots of a run, up to four, while they hold dummies or other hashes. */
OC_INLINE oc_set_entry *oc_set_skip_others(const oc_set *set, oc_set_entry *run,
                                           oc_set_query *query, bool note_dummies) {
    oc_set_quad quad = oc_set_quad_at(run);
    unsigned stops = oc_set_quad_empties(quad) | oc_set_quad_matches(quad, query->hash);
    unsigned skipped = (unsigned)__builtin_ctz(stops | 1u << OC_SET_QUAD);
    if (note_dummies && set->fill != set->used) {
        unsigned dummies = oc_set_quad_dummies(quad) & (stops - 1) & ~stops;
        oc_set_entry *last = run + (31 - __builtin_clz(dummies | 1));
        query->dummy = oc_set_select(dummies != 0, last, query->dummy);
    }
    query->probes += skipped;
    return run + skipped;
}

OC_INLINE oc_verdict oc_set_probe(oc_runtime *rt, oc_set *set, oc_set_query *query,
                                  bool note_dummies) {
    size_t mask = set->mask, perturb = (size_t)query->hash, start = perturb & mask;
    oc_set_entry *table = set->table;
    query->dummy = NULL;
    /* A small int has its slot to itself among its like, so a branch on that slot is predictable.
     */
    bool is_home = perturb <= mask;
    for (;;) {
        oc_set_entry *slot = &table[start], *last = slot;
        if (OC_LIKELY(start + OC_SET_LINEAR_PROBES <= mask)) {
            last += OC_SET_LINEAR_PROBES;
            if (!is_home && (!note_dummies || mask < OC_SET_UNCACHED_SLOTS))
                slot = oc_set_skip_others(set, slot, query, note_dummies);
        }
        do {
            query->probes++;
            query->slot = slot;
            if (slot->key == NULL)
                return 0;
            if (slot->hash == query->hash) {
                oc_verdict matches = oc_set_slot_matches(rt, set, slot, query);
                if (OC_LIKELY(matches != 0))
                    return matches;
            } else if (note_dummies && slot->hash == OC_HASH_UNSET) {
                query->dummy = slot;
            }
        } while (slot++ != last);
        perturb >>= OC_SET_PERTURB_SHIFT;
        start = (start * 5 + 1 + perturb) & mask;
    }
}

/* As set_lookkey: whether the key is there. */
OC_INLINE oc_verdict oc_set_search(oc_runtime *rt, oc_set *set, oc_set_query *query,
                                   bool note_dummies) {
    oc_verdict found;
    do
        found = oc_set_probe(rt, set, query, note_dummies);
    while (OC_UNLIKELY(found == OC_SET_CHANGED));
    return found;
}

/* Looks at all of an inline table at once, since its probes jump about. A key that shares its hash
 * with no other slot is at the end of its own probe path, wherever that led. */
OC_INLINE oc_verdict oc_set_glance_inline(oc_set *set, oc_set_query *query, oc_key_type type) {
    oc_set_entry *slots = set->inline_table;
    unsigned matches = oc_set_quad_matches(oc_set_quad_at(slots), query->hash) |
                       oc_set_quad_matches(oc_set_quad_at(slots + OC_SET_QUAD), query->hash)
                           << OC_SET_QUAD;
    if (matches == 0)
        return 0;
    oc_set_entry *slot = &slots[__builtin_ctz(matches)];
    if (OC_UNLIKELY((matches & (matches - 1)) != 0 || !oc_set_entry_is_live(slot)))
        return OC_UNDECIDED;
    query->slot = slot;
    return slot->key == query->key || oc_plainly_equal_to(slot->key, query->key, type)
               ? 1
               : OC_UNDECIDED;
}

/* Looks no further than the first run of slots, which settles nearly every lookup and takes few
 * registers. The key's hash must be known. Counts no probes. */
OC_INLINE oc_verdict oc_set_glance_at_run(oc_set *set, oc_set_query *query, oc_key_type type) {
    size_t mask = set->mask, start = (size_t)query->hash & mask;
    if (mask < OC_SET_INLINE_SLOTS)
        return oc_set_glance_inline(set, query, type);
    oc_set_entry *slot = &set->table[start], *last = slot;
    if (OC_LIKELY(start + OC_SET_LINEAR_PROBES <= mask)) {
        last += OC_SET_LINEAR_PROBES;
        if ((size_t)query->hash > mask)
            slot = oc_set_skip_others(set, slot, query, false);
    }
    for (; slot->key != NULL; slot++) {
        if (OC_LIKELY(slot->hash == query->hash))
            return slot->key == query->key || oc_plainly_equal_to(slot->key, query->key, type)
                       ? 1
                       : OC_UNDECIDED;
        if (slot == last)
            return OC_UNDECIDED;
    }
    return 0;
}

/* oc_set_search for a key whose hash is at hand and that is easy to compare. After OC_UNDECIDED,
 * try oc_set_slot_holds, or drop the query and search properly. */
OC_INLINE oc_verdict oc_set_glance(oc_runtime *rt, oc_set *set, oc_set_query *query,
                                   bool note_dummies) {
    if (OC_UNLIKELY(query->hash == OC_HASH_UNSET))
        return OC_UNDECIDED;
    query->is_glance = true;
    if (!OC_SET_COUNTS_PROBES && !note_dummies && set->mask < OC_SET_INLINE_SLOTS)
        return oc_set_glance_inline(set, query, OC_KEY_ANY);
    return oc_set_probe(rt, set, query, note_dummies);
}

/* Whether the slot at which a glance gave up, if any, holds the key after all, as it nearly always
 * does. A build that counts takes the long way, which counts the same probes. */
OC_INLINE bool oc_set_slot_holds(const oc_set_entry *slot, const oc_object *key) {
    return !OC_SET_COUNTS_PROBES && slot != NULL && oc_surely_equal(slot->key, key);
}

OC_INLINE bool oc_set_is_crowded(const oc_set *set, size_t fill) {
    return fill * 5 >= set->mask * 3;
}

/* What a crowded table is rebuilt for. */
OC_INLINE size_t oc_set_growth_target(size_t used) {
    return used > 50000 ? used * 2 : used * 4;
}

/* As set_table_resize: moves the keys to the smallest table of more than `minimum` slots. */
OC_CHECKED oc_status oc_set_rebuild(oc_runtime *rt, oc_set *set, size_t minimum);

/* Fills a table that is all empty, growing it first if need be. No key needs comparing. */
OC_CHECKED oc_status oc_set_copy_entries(oc_runtime *rt, oc_set *set, const oc_set *source);

/* Puts the key in an empty slot and rebuilds, or does neither. */
OC_CHECKED oc_status oc_set_occupy_and_grow(oc_runtime *rt, oc_set *set, oc_set_entry *slot,
                                            oc_set_entry entry);

/* Adds the key of a search that noted dummies and did not find it. */
OC_INLINE oc_status oc_set_occupy(oc_runtime *rt, oc_set *set, const oc_set_query *query) {
    oc_set_entry entry = {query->key, query->hash};
    bool takes_empty = query->dummy == NULL;
    if (OC_UNLIKELY(oc_set_is_crowded(set, set->fill + 1)) && takes_empty)
        return oc_set_occupy_and_grow(rt, set, query->slot, entry);
    *oc_set_select(takes_empty, query->slot, query->dummy) = entry;
    set->fill += takes_empty;
    set->used++;
    oc_incref(entry.key);
    return OC_OK;
}

/* Ints that are small for the table or its successor mostly count up and seldom collide, so a
 * branch on their slot is predictable. */
OC_INLINE bool oc_set_is_home_and_empty(const oc_set_entry *slot, oc_hash hash, size_t mask) {
    return (size_t)hash / 4 <= mask && slot->key == NULL;
}

/* Most keys find an empty slot, or themselves, in the first run of a table with no dummies.
 * That takes no call and few registers. False means that nothing was done. */
OC_INLINE bool oc_set_add_plainly(oc_set *set, oc_object *key) {
    oc_hash hash = oc_object_known_hash(key);
    size_t mask = set->mask, start = (size_t)hash & mask, used = set->used;
    if (OC_SET_COUNTS_PROBES || OC_UNLIKELY(hash == OC_HASH_UNSET) || set->fill != used)
        return false;
    oc_set_entry *slot = &set->table[start];
    if (OC_UNLIKELY(mask >= OC_SET_UNCACHED_SLOTS)) {
        size_t last = start + OC_SET_LINEAR_PROBES <= mask ? start + OC_SET_LINEAR_PROBES : start;
        while (slot->key != NULL && slot->hash != hash && start++ != last)
            slot++;
    } else if (!oc_set_is_home_and_empty(slot, hash, mask) &&
               OC_LIKELY(start + OC_SET_LINEAR_PROBES <= mask)) {
        oc_set_quad quad = oc_set_quad_at(slot);
        slot += (unsigned)__builtin_ctz(oc_set_quad_empties(quad) |
                                        oc_set_quad_matches(quad, hash) | 1u << OC_SET_QUAD);
    }
    if (OC_UNLIKELY(slot->key != NULL))
        return slot->key == key;
    if (OC_UNLIKELY(oc_set_is_crowded(set, used + 1)))
        return false;
    *slot = (oc_set_entry){oc_incref(key), hash};
    set->fill = set->used = used + 1;
    return true;
}

/* Leaves a dummy in a live slot, and hands over its key. */
OC_INLINE oc_object *oc_set_vacate(oc_set *set, oc_set_entry *slot) {
    oc_object *key = slot->key;
    *slot = (oc_set_entry){OC_SET_DUMMY, OC_HASH_UNSET};
    set->used--;
    return key;
}

/* These three take a key with its hash. It need only be alive as the call begins. */

OC_INLINE oc_verdict oc_set_has_entry(oc_runtime *rt, oc_set *set, oc_set_entry entry) {
    oc_set_query query = oc_set_query_for(entry.key, entry.hash);
    oc_verdict found = oc_set_search(rt, set, &query, false);
    oc_set_query_end(rt, &query);
    return found;
}

OC_INLINE oc_status oc_set_add_entry(oc_runtime *rt, oc_set *set, oc_set_entry entry) {
    oc_set_query query = oc_set_query_for(entry.key, entry.hash);
    oc_verdict found = oc_set_search(rt, set, &query, true);
    oc_status status = found == 0 ? oc_set_occupy(rt, set, &query) : found < 0 ? found : OC_OK;
    oc_set_query_end(rt, &query);
    return status;
}

OC_INLINE oc_verdict oc_set_discard_entry(oc_runtime *rt, oc_set *set, oc_set_entry entry) {
    oc_set_query query = oc_set_query_for(entry.key, entry.hash);
    oc_verdict found = oc_set_search(rt, set, &query, false);
    if (found > 0)
        oc_decref(rt, oc_set_vacate(set, query.slot));
    oc_set_query_end(rt, &query);
    return found;
}

/* As set_insert_clean: for a table with no dummies that is known to lack the key. */
OC_INLINE void oc_set_place(oc_set_entry *table, size_t mask, oc_set_entry entry) {
    size_t perturb = (size_t)entry.hash, start = perturb & mask;
    for (;;) {
        oc_set_entry *slot = &table[start];
        oc_set_entry *last =
            start + OC_SET_LINEAR_PROBES <= mask ? slot + OC_SET_LINEAR_PROBES : slot;
        do {
            if (OC_LIKELY(slot->key == NULL)) {
                *slot = entry;
                return;
            }
        } while (slot++ != last);
        perturb >>= OC_SET_PERTURB_SHIFT;
        start = (start * 5 + 1 + perturb) & mask;
    }
}

/* Gives the set the empty inline table, forgetting whatever it had. */
void oc_set_reset(oc_set *set);

/* Empties the set. The finger stays, as in set_clear_internal. */
void oc_set_empty(oc_runtime *rt, oc_object *set);

/* Releases the keys in slot order, and an external table. Leaves the fields dangling. */
void oc_set_release_contents(oc_runtime *rt, oc_set *set);

/* Exchanges the keys and tables, but not the fingers. */
void oc_set_swap_contents(oc_set *left, oc_set *right);

OC_INLINE bool oc_set_is_large(const oc_set *set) {
    return set->mask >= OC_SET_PREFETCH_SLOTS;
}

OC_INLINE void oc_set_prefetch_slot(const oc_set *set, oc_hash hash) {
    __builtin_prefetch(&set->table[(size_t)hash & set->mask]);
}
