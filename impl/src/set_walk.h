/* Visiting a set's live slots in order, quickly.
 *
 * Whether the next slot is live cannot be predicted, so a block of slots is first reduced to a bit
 * mask with no branch. The block's keys, and their slots in another set, are prefetched together.
 * The set may change between steps: each slot is checked again as it is handed out. */
#pragma once

#include "set_table.h"

enum { OC_SET_WALK_BLOCK = 64 };

typedef struct oc_set_walk {
    const oc_set *set;
    /* Optional: a set in which the keys will be looked up. */
    const oc_set *target;
    /* Whether the key objects themselves will be read or written. */
    bool touches_keys;
    /* Whether the set is sure not to change, which saves checking each slot again. */
    bool is_stable;
    size_t next_block;
    /* For a stable set: the block that `live` describes, and the slot last handed out. */
    const oc_set_entry *block, *slot;
    uint64_t live;
} oc_set_walk;

/* A bit for each live slot of the block that begins at `first`, which must be in the table. */
uint64_t oc_set_scan_block(const oc_set *set, size_t first, const oc_set *target,
                           bool touches_keys);

OC_INLINE bool oc_set_walk_next(oc_set_walk *walk, oc_set_entry *entry) {
    const oc_set *set = walk->set;
    for (;;) {
        while (OC_UNLIKELY(walk->live == 0)) {
            if (walk->next_block > set->mask)
                return false;
            walk->live =
                walk->is_stable && set->mask < OC_SET_INLINE_SLOTS
                    ? oc_set_live_bits(0, set->table, OC_SET_INLINE_SLOTS)
                    : oc_set_scan_block(set, walk->next_block, walk->target, walk->touches_keys);
            walk->block = &set->table[walk->next_block];
            walk->next_block += OC_SET_WALK_BLOCK;
        }
        size_t offset = (unsigned)__builtin_ctzll(walk->live);
        walk->live &= walk->live - 1;
        if (walk->is_stable) {
            walk->slot = &walk->block[offset];
            *entry = *walk->slot;
            return true;
        }
        size_t index = walk->next_block - OC_SET_WALK_BLOCK + offset;
        if (OC_LIKELY(index <= set->mask && oc_set_entry_is_live(&set->table[index]))) {
            *entry = set->table[index];
            return true;
        }
    }
}
