/* The slots of live blocks. Writer and reader each keep this table and change it alike, so an
 * allocation need not name its slot, and a young block can be named by its age. */
#pragma once

#include "trace_encoding.h"
#include "trace_format.h"

typedef struct trace_slot {
    /* A live block's size, or the next vacant slot. */
    uint64_t bytes_or_next : 40;
    /* Its place in `recent`, until a newer block takes that. */
    uint64_t birth : 22;
    /* It is malloc's, and so never meets CPython's allocators or freelists. */
    uint64_t native : 1;
    uint64_t live : 1;
} trace_slot;

typedef struct trace_slots {
    /* The owner provides it, with room for one more whenever none is vacant. */
    trace_slot *table;
    uint32_t used;
    uint32_t vacant;
    uint32_t births;
    /* The last slot that was named by number. */
    uint32_t last_named;
    uint64_t live_bytes;
    uint32_t recent[TRACE_RECENT_BLOCKS];
} trace_slots;

static inline void trace_slots_reset(trace_slots *slots) {
    slots->used = slots->births = slots->last_named = 0;
    slots->vacant = TRACE_NO_SLOT;
    slots->live_bytes = 0;
    for (size_t i = 0; i < TRACE_RECENT_BLOCKS; i++)
        slots->recent[i] = TRACE_NO_SLOT;
}

static inline uint32_t trace_slots_occupy(trace_slots *slots, uint64_t bytes, bool native) {
    uint32_t slot = slots->vacant;
    if (slot == TRACE_NO_SLOT)
        slot = slots->used++;
    else
        slots->vacant = (uint32_t)slots->table[slot].bytes_or_next;
    uint32_t birth = ++slots->births % TRACE_RECENT_BLOCKS;
    slots->recent[birth] = slot;
    slots->table[slot] =
        (trace_slot){.bytes_or_next = bytes, .birth = birth, .native = native, .live = 1};
    slots->live_bytes += bytes;
    return slot;
}

/* Returns the old size. */
static inline uint64_t trace_slots_resize(trace_slots *slots, uint32_t slot, uint64_t bytes) {
    uint64_t old_bytes = slots->table[slot].bytes_or_next;
    slots->table[slot].bytes_or_next = bytes;
    slots->live_bytes += bytes - old_bytes;
    return old_bytes;
}

/* Returns the block's size. */
static inline uint64_t trace_slots_vacate(trace_slots *slots, uint32_t slot) {
    uint64_t bytes = slots->table[slot].bytes_or_next;
    slots->table[slot] = (trace_slot){.bytes_or_next = slots->vacant};
    slots->vacant = slot;
    slots->live_bytes -= bytes;
    return bytes;
}

/* A live slot's reference: twice its age, or an odd number for a step from `last_named`. Ages
 * repeat from one turn of a loop to the next, where slots and addresses do not. */
static inline uint64_t trace_slots_refer(trace_slots *slots, uint32_t slot) {
    uint32_t birth = slots->table[slot].birth;
    if (slots->recent[birth] == slot)
        return 2 * (uint64_t)((slots->births - birth) % TRACE_RECENT_BLOCKS);
    int64_t step = (int64_t)slot - slots->last_named;
    slots->last_named = slot;
    return 2 * trace_zigzag(step) + 1;
}

/* TRACE_NO_SLOT unless the reference names a live block. */
static inline uint32_t trace_slots_resolve(trace_slots *slots, uint64_t reference) {
    uint64_t slot = TRACE_NO_SLOT;
    if (reference % 2 == 1) {
        slot = slots->last_named + (uint64_t)trace_unzigzag(reference / 2);
        slots->last_named = (uint32_t)slot;
    } else if (reference / 2 < TRACE_RECENT_BLOCKS) {
        slot = slots->recent[(slots->births - reference / 2) % TRACE_RECENT_BLOCKS];
    }
    return slot < slots->used && slots->table[slot].live ? (uint32_t)slot : TRACE_NO_SLOT;
}
