/* Maps the addresses of another process's blocks to 32-bit numbers. It mirrors that heap, so that
 * blocks which are near each other there share cache lines here. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum { ADDRESS_REGION_BITS = 20, ADDRESS_CACHED_REGIONS = 1024 };

typedef struct address_region {
    uint64_t key;
    uint32_t *entries;
} address_region;

typedef struct address_map {
    GHashTable *regions;
    address_region cache[ADDRESS_CACHED_REGIONS];
} address_map;

void address_map_init(address_map *map);
void address_map_copy(address_map *copy, const address_map *map);
void address_map_clear(address_map *map);
uint32_t *address_map_find_region(address_map *map, uint64_t key);

/* The address's entry, which is 0 until it is set. It never moves. */
static inline uint32_t *address_map_entry(address_map *map, uint64_t address) {
    /* Entries are 16 bytes of heap apart. The few blocks in between get regions of their own. */
    uint64_t key = (address >> ADDRESS_REGION_BITS) | (address << 60);
    address_region *region = &map->cache[key % ADDRESS_CACHED_REGIONS];
    if (region->key != key || region->entries == NULL)
        *region = (address_region){key, address_map_find_region(map, key)};
    return &region->entries[(address % (1u << ADDRESS_REGION_BITS)) / 16];
}
