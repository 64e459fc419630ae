#include "address_map.h"

#include "support/pages.h"

enum { NODE_BITS = 15, NODE_CHILDREN = 1 << NODE_BITS, LEAF_SIZE = PM_LEAF_POOLS / 8 };

typedef struct pm_map_node {
    void *children[NODE_CHILDREN];
} pm_map_node;

/* Comes before each node and leaf. */
typedef struct pm_map_table {
    struct pm_map_table *next;
    size_t size;
} pm_map_table;

pm_address_map oc_pm_map_new(const pm_os *os) {
    return (pm_address_map){.recent_prefix = UINTPTR_MAX, .os = os};
}

void oc_pm_map_close(pm_address_map *map) {
    for (pm_map_table *table = map->tables, *next; table != NULL; table = next) {
        next = table->next;
        map->os->unmap_table(map->os->ctx, table, table->size);
    }
    *map = oc_pm_map_new(map->os);
}

static size_t root_index(uintptr_t address) {
    return address >> (PM_LEAF_SHIFT + NODE_BITS);
}

static size_t middle_index(uintptr_t address) {
    return (address >> PM_LEAF_SHIFT) % NODE_CHILDREN;
}

static uint64_t *find_leaf(const pm_address_map *map, uintptr_t address) {
    const pm_map_node *middle = map->root != NULL ? map->root->children[root_index(address)] : NULL;
    return middle != NULL ? middle->children[middle_index(address)] : NULL;
}

/* Returns `existing`, or failing that a new table. */
static void *ensure_table(pm_address_map *map, void *existing, size_t size) {
    if (existing != NULL)
        return existing;
    pm_map_table *table = map->os->map_table(map->os->ctx, sizeof *table + size);
    if (table == NULL)
        return NULL;
    *table = (pm_map_table){.next = map->tables, .size = sizeof *table + size};
    map->tables = table;
    return table + 1;
}

static bool ensure_leaf(pm_address_map *map, uintptr_t address) {
    map->root = ensure_table(map, map->root, sizeof(pm_map_node));
    if (map->root == NULL)
        return false;
    void **middle = &map->root->children[root_index(address)];
    *middle = ensure_table(map, *middle, sizeof(pm_map_node));
    if (*middle == NULL)
        return false;
    void **leaf = &((pm_map_node *)*middle)->children[middle_index(address)];
    *leaf = ensure_table(map, *leaf, LEAF_SIZE);
    return *leaf != NULL;
}

static void flip_pools(const pm_address_map *map, uintptr_t address, size_t pool_count) {
    while (pool_count > 0) {
        size_t pool = (address >> PM_POOL_SHIFT) % PM_LEAF_POOLS;
        size_t run = 64 - pool % 64 < pool_count ? 64 - pool % 64 : pool_count;
        find_leaf(map, address)[pool / 64] ^= UINT64_MAX >> (64 - run) << pool % 64;
        address += run << PM_POOL_SHIFT;
        pool_count -= run;
    }
}

bool oc_pm_map_add(pm_address_map *map, const void *first_pool, size_t pool_count) {
    uintptr_t first = (uintptr_t)first_pool;
    if (!ensure_leaf(map, first) || !ensure_leaf(map, first + (pool_count << PM_POOL_SHIFT) - 1))
        return false;
    flip_pools(map, first, pool_count);
    map->recent_prefix = first >> PM_LEAF_SHIFT;
    map->recent_leaf = find_leaf(map, first);
    return true;
}

void oc_pm_map_remove(pm_address_map *map, const void *first_pool, size_t pool_count) {
    flip_pools(map, (uintptr_t)first_pool, pool_count);
}

bool oc_pm_map_contains(const pm_address_map *map, const void *address) {
    const uint64_t *leaf = find_leaf(map, (uintptr_t)address);
    return leaf != NULL && pm_leaf_contains(leaf, address);
}

size_t oc_pm_map_resident_bytes(const pm_address_map *map) {
    size_t bytes = 0;
    for (const pm_map_table *table = map->tables; table != NULL; table = table->next)
        bytes += oc_pages_resident_bytes(table, table->size);
    return bytes;
}
