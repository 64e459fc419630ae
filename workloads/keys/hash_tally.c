#include "hash_tally.h"

typedef struct {
    int64_t hash;
    size_t count;
} tally_cell;

bool hash_tally_open(hash_tally *tally, size_t hashes) {
    size_t cells = 2;
    while (cells < 2 * hashes)
        cells *= 2;
    *tally = (hash_tally){.mask = cells - 1};
    return mapped_buffer_reserve(&tally->cells, cells * sizeof(tally_cell));
}

size_t *hash_tally_count(hash_tally *tally, int64_t hash) {
    tally_cell *cells = (void *)tally->cells.data;
    size_t slot = scramble((uint64_t)hash) & tally->mask;
    while (cells[slot].count != 0 && cells[slot].hash != hash)
        slot = (slot + 1) & tally->mask;
    cells[slot].hash = hash;
    return &cells[slot].count;
}

void hash_tally_close(hash_tally *tally) {
    mapped_buffer_release(&tally->cells);
}
