/* Rebuilding, emptying and scanning a set's table. */
#include "set_walk.h"

#include <string.h>

oc_verdict oc_set_compare_slot(oc_runtime *rt, oc_set *set, oc_set_entry *slot, oc_object *key) {
    const oc_set_entry *table = set->table;
    size_t mask = set->mask;
    oc_object *stored = oc_incref(slot->key);
    oc_verdict equal = oc_object_compare_slow(rt, stored, key, OC_EQ);
    /* Tested while the key is still held, or a new key could have taken over its address. */
    bool changed = set->table != table || set->mask != mask || slot->key != stored;
    oc_decref(rt, stored);
    return changed && equal >= 0 ? OC_SET_CHANGED : equal;
}

OC_INLINE uint64_t live_bits(const oc_set_entry *block, size_t count) {
    uint64_t live = 0;
    /* Each group starts afresh, so that the processor can work on several at once. */
    for (; count > 0; count -= OC_SET_INLINE_SLOTS)
        live = live << OC_SET_INLINE_SLOTS |
               oc_set_live_bits(0, &block[count - OC_SET_INLINE_SLOTS], OC_SET_INLINE_SLOTS);
    return live;
}

uint64_t oc_set_scan_block(const oc_set *set, size_t first, const oc_set *target,
                           bool touches_keys) {
    const oc_set_entry *block = &set->table[first];
    uint64_t live =
        live_bits(block, set->mask < OC_SET_WALK_BLOCK ? set->mask + 1 : OC_SET_WALK_BLOCK);
    if (target != NULL && oc_set_is_large(target))
        for (uint64_t rest = live; rest != 0; rest &= rest - 1)
            oc_set_prefetch_slot(target, block[__builtin_ctzll(rest)].hash);
    if (touches_keys && oc_set_is_large(set))
        for (uint64_t rest = live; rest != 0; rest &= rest - 1)
            __builtin_prefetch(block[__builtin_ctzll(rest)].key, 1);
    return live;
}

static void clear_inline_table(oc_set *set) {
#pragma GCC unroll 8
    for (size_t i = 0; i < OC_SET_INLINE_SLOTS; i++)
        set->inline_table[i] = (oc_set_entry){0};
}

void oc_set_reset(oc_set *set) {
    set->fill = set->used = 0;
    set->mask = OC_SET_INLINE_SLOTS - 1;
    set->table = set->inline_table;
    oc_hash_cache_store(&set->hash, OC_HASH_UNSET);
    clear_inline_table(set);
}

/* Moves the table and its counts to `to`, whose own are forgotten. */
static void move_contents(oc_set *to, const oc_set *from) {
    to->fill = from->fill;
    to->used = from->used;
    to->mask = from->mask;
    to->table = from->table;
    if (from->table == from->inline_table) {
        memcpy(to->inline_table, from->inline_table, sizeof to->inline_table);
        to->table = to->inline_table;
    }
}

void oc_set_swap_contents(oc_set *left, oc_set *right) {
    oc_set held;
    move_contents(&held, left);
    move_contents(left, right);
    move_contents(right, &held);
}

static void release_table(oc_runtime *rt, oc_set *set) {
    if (set->table != set->inline_table)
        oc_memory_release(rt, set->table);
}

void oc_set_release_contents(oc_runtime *rt, oc_set *set) {
    oc_set_walk walk = {.set = set, .touches_keys = true, .is_stable = true};
    oc_set_entry entry;
    for (size_t left = set->used; left > 0 && oc_set_walk_next(&walk, &entry); left--)
        oc_decref(rt, entry.key);
    release_table(rt, set);
}

void oc_set_empty(oc_runtime *rt, oc_object *set) {
    /* The set is sound again before any key's deallocation can look at it. */
    oc_set old;
    move_contents(&old, (oc_set *)set);
    oc_set_reset((oc_set *)set);
    oc_set_release_contents(rt, &old);
}

typedef struct new_table {
    oc_set_entry *slots;
    size_t count;
} new_table;

/* The slots are not cleared yet, and are NULL when out of memory. */
static new_table reserve_table(oc_runtime *rt, oc_set *set, size_t minimum) {
    if (minimum < OC_SET_INLINE_SLOTS)
        return (new_table){set->inline_table, OC_SET_INLINE_SLOTS};
    if (minimum > OC_MAX_BYTES / sizeof(oc_set_entry) / 2)
        return (new_table){NULL, 0};
    size_t count = (size_t)1 << (64 - __builtin_clzll(minimum));
    return (new_table){oc_memory_alloc(rt, count * sizeof(oc_set_entry)), count};
}

static void move_entries(oc_runtime *rt, oc_set *set, new_table table) {
    oc_set old;
    move_contents(&old, set);
    memset(table.slots, 0, table.count * sizeof *table.slots);
    set->table = table.slots;
    set->mask = table.count - 1;
    set->fill = set->used;
    oc_set_walk walk = {.set = &old, .is_stable = true};
    oc_set_entry entry;
    while (oc_set_walk_next(&walk, &entry))
        oc_set_place(table.slots, table.count - 1, entry);
    release_table(rt, &old);
}

oc_status oc_set_rebuild(oc_runtime *rt, oc_set *set, size_t minimum) {
    new_table table = reserve_table(rt, set, minimum);
    if (table.slots == NULL)
        return OC_NO_MEMORY;
    if (table.slots != set->table || set->fill != set->used)
        move_entries(rt, set, table);
    return OC_OK;
}

oc_status oc_set_copy_entries(oc_runtime *rt, oc_set *set, const oc_set *source) {
    if (oc_set_is_crowded(set, source->used)) {
        new_table table = reserve_table(rt, set, source->used * 2);
        if (table.slots == NULL)
            return OC_NO_MEMORY;
        release_table(rt, set);
        set->table = memset(table.slots, 0, table.count * sizeof *table.slots);
        set->mask = table.count - 1;
    }
    oc_set_entry *slots = set->table, entry;
    const oc_set_entry *from = source->table;
    size_t mask = set->mask;
    oc_set_walk walk = {.set = source, .touches_keys = true, .is_stable = true};
    if (mask == source->mask && source->fill == source->used) {
        /* Not memcpy: malloc puts two tables a few bytes over a multiple of 4 KiB apart, where its
         * `rep movsb` is many times slower on AMD's Zen 3. */
        while (oc_set_walk_next(&walk, &entry)) {
            oc_incref(entry.key);
            slots[walk.slot - from] = entry;
        }
    } else {
        while (oc_set_walk_next(&walk, &entry)) {
            oc_incref(entry.key);
            oc_set_place(slots, mask, entry);
        }
    }
    set->fill = set->used = source->used;
    return OC_OK;
}

/* Reserving first keeps the set intact on failure. The key still enters the old table before the
 * move, because the order of iteration depends on that. */
OC_NOINLINE oc_status oc_set_occupy_and_grow(oc_runtime *rt, oc_set *set, oc_set_entry *slot,
                                             oc_set_entry entry) {
    new_table table = reserve_table(rt, set, oc_set_growth_target(set->used + 1));
    if (table.slots == NULL)
        return OC_NO_MEMORY;
    oc_incref(entry.key);
    *slot = entry;
    set->fill++;
    set->used++;
    if (table.slots != set->table || set->fill != set->used)
        move_entries(rt, set, table);
    return OC_OK;
}
