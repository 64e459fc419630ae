/* Every switch of the core. The defaults are CPython 3.14's behaviour under PYTHONHASHSEED=0. */
#pragma once

#include <oc/freelist.h>
#include <oc/hash.h>

OC_BEGIN_DECLS

typedef enum oc_tuple_hash_kind {
    OC_TUPLE_HASH_XXHASH,
    /* The hash that CPython used before 3.8. */
    OC_TUPLE_HASH_LEGACY,
    /* The configuration's custom_tuple_hash. */
    OC_TUPLE_HASH_CUSTOM,
} oc_tuple_hash_kind;

enum { OC_FREELIST_MAX_CAPACITY = 1000000000, OC_CONFIG_VALUE_BYTES = 64 };

typedef struct oc_config {
    /* False overrides every capacity with 0. */
    bool freelists;
    uint32_t freelist_capacity[OC_FREELIST_COUNT];
    oc_tuple_hash_kind tuple_hash;
    /* Whether a tuple remembers its hash. */
    bool hash_cache;
    /* As PYTHONHASHSEED. */
    uint32_t hash_seed;
    /* The next three are borrowed for as long as any runtime has this configuration. */
    const oc_hash_function *custom_tuple_hash;
    /* For strs and bytes. NULL means SipHash-1-3. */
    const oc_hash_function *str_hash;
    /* What oc_config_set knows by name besides oc_hash_functions: NULL, or a list like it. */
    const oc_hash_function *extra_hashes;
    /* The young generation's, as the first argument of gc.set_threshold. */
    uint32_t gc_threshold;

    /* Designs that CPython does not have. The first needs `freelists`. */
    bool freelists_by_size, set_presize, tagged_dict_index, mixed_frozenset_hash;
    /* The largest cached int. A runtime keeps it within OC_SMALL_INT_MAX and OC_SMALL_INT_LIMIT. */
    uint32_t small_ints;
} oc_config;

typedef enum oc_setting_flag {
    /* It changes hashes or the order of a set, and so what a program computes. */
    OC_SETTING_CHANGES_CHECKSUMS = 1 << 0,
    /* It is how many dead objects a freelist keeps. */
    OC_SETTING_IS_CAPACITY = 1 << 1,
} oc_setting_flag;

typedef struct oc_config_setting {
    const char *name;
    /* The values it takes, such as "on|off" or "0..1000000000". */
    const char *values;
    const char *help;
    const char *default_value;
    /* Values worth trying, and the workloads of objbench that show them; both with commas. */
    const char *sweep, *workloads;
    /* Of oc_setting_flag. */
    unsigned flags;
    /* NULL, or a sentence that belongs with any measurement of it. */
    const char *caveat;
} oc_config_setting;

/* Ends with a NULL name. The entry "freelist.tuple.N" stands for N from 1 to 20, and
 * "freelist.size" also for single classes, such as "freelist.size.32". */
extern const oc_config_setting oc_config_settings[];

oc_config oc_config_default(void);

/* The functions in use. */
const oc_hash_function *oc_config_tuple_hash(const oc_config *config);
const oc_hash_function *oc_config_str_hash(const oc_config *config);

/* Each function that oc_config_set knows, the built-in ones first; NULL past the last. */
const oc_hash_function *oc_config_hash_at(const oc_config *config, size_t index);

/* The entry that describes `name`, or NULL if there is no such setting. */
const oc_config_setting *oc_config_find(const char *name);

/* Fails with OC_KEY_ERROR for an unknown name, OC_VALUE_ERROR for a value that it does not take. */
OC_CHECKED oc_status oc_config_set(oc_config *config, const char *name, const char *value);

/* Writes the value as oc_config_set reads it; "freelist.tuple" gives "mixed" if the lengths differ.
 * Fails with OC_KEY_ERROR for an unknown name. */
OC_CHECKED oc_status oc_config_get(const oc_config *config, const char *name,
                                   char value[OC_CONFIG_VALUE_BYTES]);

OC_END_DECLS
