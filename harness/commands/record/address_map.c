/* The regions behind the map's cache. */
#include "address_map.h"

void address_map_init(address_map *map) {
    *map = (address_map){.regions = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void address_map_clear(address_map *map) {
    g_hash_table_unref(map->regions);
}

uint32_t *address_map_find_region(address_map *map, uint64_t key) {
    uint32_t *entries = g_hash_table_lookup(map->regions, GSIZE_TO_POINTER(key));
    if (entries == NULL) {
        entries = g_new0(uint32_t, (1u << ADDRESS_REGION_BITS) / 16);
        g_hash_table_insert(map->regions, GSIZE_TO_POINTER(key), entries);
    }
    return entries;
}
