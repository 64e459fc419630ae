/* Each 8 bytes of address space have a 16-bit cell, which holds the size of the block that starts
 * there. Unlike a hash table, this keeps the workload's locality. A large block's cell is followed
 * by its position in the list of large blocks. */
#include "explain_ledger.h"

#include "support/pages.h"

#include <string.h>

enum {
    REGION_SIZE = 1 << 28,
    GRAIN = 8,
    CELL_BYTES = REGION_SIZE / GRAIN * sizeof(uint16_t) + sizeof(size_t),
};

/* NULL when a new region cannot be had. */
static uint16_t *cell_of(ledger *self, const void *block) {
    uintptr_t number = (uintptr_t)block / REGION_SIZE;
    size_t i = 0;
    while (i < self->region_count && self->regions[i].number != number)
        i++;
    if (i == self->region_count) {
        uint16_t *cells = i < LEDGER_MOST_REGIONS ? off_heap_map(CELL_BYTES, false) : NULL;
        if (cells == NULL)
            return NULL;
        self->regions[self->region_count++] = (ledger_region){number, cells};
    }
    return self->regions[i].cells + (uintptr_t)block % REGION_SIZE / GRAIN;
}

static void place_large(ledger *self, ledger_block block, size_t position) {
    ledger_large_blocks(self)[position] = block;
    memcpy(cell_of(self, block.start) + 1, &position, sizeof position);
}

void ledger_add(ledger *self, void *block, size_t size) {
    if (block == NULL || self->overflowed)
        return;
    bool is_large = size >= LEDGER_LARGE_SIZE;
    uint16_t *cell = cell_of(self, block);
    if (cell == NULL || (is_large && !mapped_buffer_reserve(&self->large, sizeof(ledger_block)))) {
        self->overflowed = true;
        return;
    }
    *cell = is_large ? LEDGER_LARGE_SIZE : (uint16_t)size;
    if (is_large) {
        place_large(self, (ledger_block){block, size}, ledger_large_count(self));
        self->large.size += sizeof(ledger_block);
    }
    self->requested_bytes += size;
}

void ledger_remove(ledger *self, void *block) {
    if (block == NULL || self->overflowed)
        return;
    const uint16_t *cell = cell_of(self, block);
    size_t size = *cell;
    if (size == LEDGER_LARGE_SIZE) {
        size_t position;
        memcpy(&position, cell + 1, sizeof position);
        size = ledger_large_blocks(self)[position].size;
        self->large.size -= sizeof(ledger_block);
        place_large(self, ledger_large_blocks(self)[ledger_large_count(self)], position);
    }
    self->requested_bytes -= size;
}

/* The kernel counts a page that is only partly ours in full. */
static size_t resident_pages_of(const void *start, size_t size) {
    size_t page = oc_pages_size();
    return oc_pages_resident_bytes(start, (size + page - 1) / page * page);
}

size_t ledger_resident_bytes(const ledger *self) {
    size_t bytes = resident_pages_of(self->large.data, self->large.capacity);
    for (size_t i = 0; i < self->region_count; i++)
        bytes += resident_pages_of(self->regions[i].cells, CELL_BYTES);
    return bytes;
}

void ledger_clear(ledger *self) {
    mapped_buffer_release(&self->large);
    for (size_t i = 0; i < self->region_count; i++)
        off_heap_unmap(self->regions[i].cells, CELL_BYTES);
    memset(self, 0, sizeof *self);
}
