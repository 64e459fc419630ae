/* Says whether an address lies in one of a heap's pools, since free is not told a block's size.
 * The tree has CPython's three levels and node sizes. A leaf has a bit for each pool where
 * CPython's has two offsets for each MiB, which lets arenas be of any size. */
#pragma once

#include "os.h"

#include <stdbool.h>

enum {
    PM_POOL_SHIFT = 14,
    PM_LEAF_SHIFT = 34,
    PM_LEAF_POOLS = 1 << (PM_LEAF_SHIFT - PM_POOL_SHIFT),
};

typedef struct pm_address_map {
    /* The leaf of the latest arena. It spans 16 GiB, so nearly every look-up ends there. */
    uintptr_t recent_prefix;
    const uint64_t *recent_leaf;
    struct pm_map_node *root;
    /* Every node and leaf, so that closing need not search the tree. */
    struct pm_map_table *tables;
    const pm_os *os;
} pm_address_map;

pm_address_map oc_pm_map_new(const pm_os *os);
void oc_pm_map_close(pm_address_map *map);

/* False, with nothing marked, when there is no memory for a node. */
bool oc_pm_map_add(pm_address_map *map, const void *first_pool, size_t pool_count);
void oc_pm_map_remove(pm_address_map *map, const void *first_pool, size_t pool_count);

bool oc_pm_map_contains(const pm_address_map *map, const void *address);
size_t oc_pm_map_resident_bytes(const pm_address_map *map);

static inline bool pm_leaf_contains(const uint64_t *leaf, const void *address) {
    size_t pool = ((uintptr_t)address >> PM_POOL_SHIFT) % PM_LEAF_POOLS;
    return leaf[pool / 64] >> (pool % 64) & 1;
}

/* True settles the matter. After false, ask oc_pm_map_contains. */
static inline bool pm_map_surely_contains(const pm_address_map *map, const void *address) {
    return (uintptr_t)address >> PM_LEAF_SHIFT == map->recent_prefix &&
           pm_leaf_contains(map->recent_leaf, address);
}
