/* Remembers the size requested for each live block, since release is not told it. The ledger lives
 * outside every heap and knows its own resident size, so it can be taken out of an RSS reading. */
#pragma once

#include "support/off_heap.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Blocks from this size up can hold whole pages that were never touched. */
enum { LEDGER_LARGE_SIZE = 4096, LEDGER_MOST_REGIONS = 1024 };

typedef struct ledger_block {
    void *start;
    size_t size;
} ledger_block;

typedef struct ledger_region {
    uintptr_t number;
    uint16_t *cells;
} ledger_region;

/* All zeros is an empty ledger. */
typedef struct ledger {
    size_t requested_bytes;
    /* An entry was lost for want of memory, so the totals are wrong. */
    bool overflowed;
    mapped_buffer large;
    size_t region_count;
    ledger_region regions[LEDGER_MOST_REGIONS];
} ledger;

static inline ledger_block *ledger_large_blocks(const ledger *self) {
    return (ledger_block *)self->large.data;
}

static inline size_t ledger_large_count(const ledger *self) {
    return self->large.size / sizeof(ledger_block);
}

/* Both ignore NULL. */
void ledger_add(ledger *self, void *block, size_t size);
void ledger_remove(ledger *self, void *block);

size_t ledger_resident_bytes(const ledger *self);
void ledger_clear(ledger *self);
