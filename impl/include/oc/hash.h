/* The functions that can hash tuples, and strs and bytes. A configuration picks one of each. */
#pragma once

#include <oc/linkage.h>

#include <stddef.h>
#include <stdint.h>

OC_BEGIN_DECLS

/* Whether someone who chooses the keys, but does not know the hash's key, can make them collide. */
typedef enum oc_hash_protection {
    OC_PROTECTION_UNKNOWN,
    OC_PROTECTION_NONE,
    /* Designed as a keyed pseudorandom function. That protects only with a secret key. */
    OC_PROTECTION_KEYED,
} oc_hash_protection;

/* Both functions must depend on their arguments alone. The core turns a result of -1 into -2. */
typedef struct oc_hash_function {
    /* The value of the setting tuple_hash or str_hash; shorter than OC_CONFIG_VALUE_BYTES. */
    const char *name;
    const char *summary;
    /* NULL if it does not hash tuples. */
    int64_t (*tuple)(const int64_t *item_hashes, size_t count);
    /* NULL if it does not hash strs and bytes. `size` is never 0: what is empty hashes to 0. */
    int64_t (*bytes)(const void *data, size_t size, const uint64_t key[2]);
    oc_hash_protection protection;
} oc_hash_function;

/* The built-in ones, ending with a NULL name. The first of each kind is CPython 3.14's. */
extern const oc_hash_function oc_hash_functions[];

OC_END_DECLS
