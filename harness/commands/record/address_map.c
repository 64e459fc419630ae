/* The regions behind the map's cache. */
#include "address_map.h"

enum { REGION_ENTRIES = (1 << ADDRESS_REGION_BITS) / 16 };

void address_map_init(address_map *map) {
    *map = (address_map){.regions = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void address_map_copy(address_map *copy, const address_map *map) {
    address_map_init(copy);
    GHashTableIter each;
    gpointer key, entries;
    for (g_hash_table_iter_init(&each, map->regions);
         g_hash_table_iter_next(&each, &key, &entries);)
        g_hash_table_insert(copy->regions, key,
                            g_memdup2(entries, REGION_ENTRIES * sizeof(uint32_t)));
}

void address_map_clear(address_map *map) {
    g_hash_table_unref(map->regions);
}

uint32_t *address_map_find_region(address_map *map, uint64_t key) {
    uint32_t *entries = g_hash_table_lookup(map->regions, GSIZE_TO_POINTER(key));
    if (entries == NULL) {
        entries = g_new0(uint32_t, REGION_ENTRIES);
        g_hash_table_insert(map->regions, GSIZE_TO_POINTER(key), entries);
    }
    return entries;
}
