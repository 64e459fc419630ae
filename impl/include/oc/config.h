/* Every switch of the core. The defaults are CPython 3.14's behaviour under PYTHONHASHSEED=0. */
#pragma once

#include <oc/freelist.h>

typedef enum oc_tuple_hash_kind {
    OC_TUPLE_HASH_XXHASH,
    /* The hash that CPython used before 3.8. */
    OC_TUPLE_HASH_LEGACY,
} oc_tuple_hash_kind;

enum { OC_FREELIST_MAX_CAPACITY = 1000000000, OC_CONFIG_VALUE_BYTES = 16 };

typedef struct oc_config {
    /* False overrides every capacity with 0. */
    bool freelists;
    uint32_t freelist_capacity[OC_FREELIST_COUNT];
    oc_tuple_hash_kind tuple_hash;
    /* Whether a tuple remembers its hash. */
    bool hash_cache;
    /* As PYTHONHASHSEED. */
    uint32_t hash_seed;
} oc_config;

typedef struct oc_config_setting {
    const char *name;
    /* The values it takes, such as "on|off" or "0..1000000000". */
    const char *values;
    const char *help;
} oc_config_setting;

/* Ends with a NULL name. The entry "freelist.tuple.N" stands for N from 1 to 20. */
extern const oc_config_setting oc_config_settings[];

oc_config oc_config_default(void);

/* The entry that describes `name`, or NULL if there is no such setting. */
const oc_config_setting *oc_config_find(const char *name);

/* Fails with OC_KEY_ERROR for an unknown name, OC_VALUE_ERROR for a value that it does not take. */
OC_CHECKED oc_status oc_config_set(oc_config *config, const char *name, const char *value);

/* Writes the value as oc_config_set reads it; "freelist.tuple" gives "mixed" if the lengths differ.
 * Fails with OC_KEY_ERROR for an unknown name. */
OC_CHECKED oc_status oc_config_get(const oc_config *config, const char *name,
                                   char value[OC_CONFIG_VALUE_BYTES]);
