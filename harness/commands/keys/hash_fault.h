/* Where distinct keys came to share a hash. */
#pragma once

#include <stddef.h>

typedef enum {
    /* The numbers, strs or bytes within them already did: hash(-1) is hash(-2). */
    FAULT_ITEMS,
    FAULT_TUPLE_MIXER,
    FAULT_FROZENSET_MIXER,
    FAULT_COUNT,
} hash_fault;

static inline hash_fault hash_fault_commonest(const size_t counts[FAULT_COUNT]) {
    hash_fault commonest = FAULT_ITEMS;
    for (hash_fault fault = 0; fault < FAULT_COUNT; fault++)
        if (counts[fault] > counts[commonest])
            commonest = fault;
    return commonest;
}

static inline const char *hash_fault_name(hash_fault fault) {
    static const char *const names[] = {"items", "tuple mixer", "frozenset mixer"};
    return names[fault];
}
