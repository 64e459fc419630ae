/* The switches by name. */
#include "hash_functions.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define CAPACITIES "0..1000000000"

const oc_config_setting oc_config_settings[] = {
    {"freelists", "on|off", "off empties every freelist, whatever its capacity"},
    {"freelist.tuple", CAPACITIES, "dead tuples kept for each length from 1 to 20"},
    {"freelist.tuple.N", CAPACITIES, "dead tuples kept of length N, from 1 to 20"},
    {"freelist.int", CAPACITIES, "dead one-digit ints kept"},
    {"freelist.float", CAPACITIES, "dead floats kept"},
    {"freelist.list", CAPACITIES, "dead lists kept, without their item arrays"},
    {"freelist.dict", CAPACITIES, "dead dicts kept, without their tables"},
    {"freelist.dict_keys", CAPACITIES, "dead dict tables kept, of 8 slots and str keys"},
    {"freelist.tuple_iter", CAPACITIES, "dead tuple iterators kept"},
    {"freelist.list_iter", CAPACITIES, "dead list iterators kept"},
    {"freelist.set", CAPACITIES, "dead sets and frozensets kept; CPython 3.14 keeps none"},
    {"freelist.int2", CAPACITIES, "dead two-digit ints kept; CPython 3.14 keeps none"},
    {"tuple_hash", "xxhash|legacy", "legacy is the tuple hash of CPython before 3.8"},
    {"str_hash", OC_STR_HASH_NAMES, "the hash of strs and bytes; CPython 3.14 uses siphash13"},
    {"hash_cache", "on|off", "whether a tuple remembers its hash"},
    {"hash_seed", "0..4294967295", "as PYTHONHASHSEED, for strs and bytes"},
    {NULL, NULL, NULL},
};

static const char freelist_prefix[] = "freelist.";
static const char *const switch_words[2] = {"off", "on"};

const char *oc_freelist_name(oc_freelist_id id) {
    static const char *const names[OC_FREELIST_COUNT] = {
        "tuple.1",   "tuple.2",  "tuple.3",  "tuple.4",  "tuple.5",  "tuple.6",
        "tuple.7",   "tuple.8",  "tuple.9",  "tuple.10", "tuple.11", "tuple.12",
        "tuple.13",  "tuple.14", "tuple.15", "tuple.16", "tuple.17", "tuple.18",
        "tuple.19",  "tuple.20", "int",      "float",    "list",     "tuple_iter",
        "list_iter", "set",      "int2",     "dict",     "dict_keys"};
    return names[id];
}

oc_config oc_config_default(void) {
    /* The capacities of CPython's pycore_freelist_state.h. */
    oc_config config = {
        .freelists = true,
        .freelist_capacity = {[OC_FREELIST_INT] = 100,
                              [OC_FREELIST_FLOAT] = 100,
                              [OC_FREELIST_LIST] = 80,
                              [OC_FREELIST_DICT] = 80,
                              [OC_FREELIST_DICT_KEYS] = 80,
                              [OC_FREELIST_TUPLE_ITER] = 10,
                              [OC_FREELIST_LIST_ITER] = 10},
        .tuple_hash = OC_TUPLE_HASH_XXHASH,
        .hash_cache = true,
    };
    for (int i = 0; i < OC_TUPLE_FREELISTS; i++)
        config.freelist_capacity[OC_FREELIST_TUPLE + i] = 2000;
    return config;
}

const oc_hash_function *oc_config_tuple_hash(const oc_config *config) {
    return config->tuple_hash == OC_TUPLE_HASH_CUSTOM ? config->custom_tuple_hash
                                                      : &oc_hash_functions[config->tuple_hash];
}

const oc_hash_function *oc_config_str_hash(const oc_config *config) {
    return config->str_hash != NULL ? config->str_hash : &oc_hash_functions[OC_SIPHASH13_INDEX];
}

const oc_hash_function *oc_config_hash_at(const oc_config *config, size_t index) {
    const oc_hash_function *const lists[] = {oc_hash_functions, config->extra_hashes};
    for (size_t i = 0; i < 2 && lists[i] != NULL; i++)
        for (const oc_hash_function *hash = lists[i]; hash->name != NULL; hash++)
            if (index-- == 0)
                return hash;
    return NULL;
}

static oc_status set_tuple_hash(oc_config *config, const char *name) {
    const oc_hash_function *hash;
    for (size_t i = 0; (hash = oc_config_hash_at(config, i)) != NULL; i++) {
        if (hash->tuple != NULL && strcmp(hash->name, name) == 0) {
            bool custom = i > OC_TUPLE_HASH_LEGACY;
            config->tuple_hash = custom ? OC_TUPLE_HASH_CUSTOM : (oc_tuple_hash_kind)i;
            config->custom_tuple_hash = custom ? hash : NULL;
            return OC_OK;
        }
    }
    return OC_VALUE_ERROR;
}

static oc_status set_str_hash(oc_config *config, const char *name) {
    const oc_hash_function *hash;
    for (size_t i = 0; (hash = oc_config_hash_at(config, i)) != NULL; i++) {
        if (hash->bytes != NULL && strcmp(hash->name, name) == 0) {
            config->str_hash = hash;
            return OC_OK;
        }
    }
    return OC_VALUE_ERROR;
}

typedef struct freelist_range {
    int first, count;
} freelist_range;

/* The freelists whose capacity a setting is; none if it is some other name. */
static freelist_range freelists_named(const char *name) {
    if (strncmp(name, freelist_prefix, strlen(freelist_prefix)) != 0)
        return (freelist_range){0, 0};
    name += strlen(freelist_prefix);
    if (strcmp(name, "tuple") == 0)
        return (freelist_range){OC_FREELIST_TUPLE, OC_TUPLE_FREELISTS};
    for (int id = 0; id < OC_FREELIST_COUNT; id++)
        if (strcmp(name, oc_freelist_name(id)) == 0)
            return (freelist_range){id, 1};
    return (freelist_range){0, 0};
}

const oc_config_setting *oc_config_find(const char *name) {
    static const char one_length[] = "freelist.tuple.N";
    if (strcmp(name, one_length) == 0)
        return NULL;
    freelist_range lists = freelists_named(name);
    if (lists.count == 1 && lists.first < OC_FREELIST_TUPLE + OC_TUPLE_FREELISTS)
        name = one_length;
    for (const oc_config_setting *setting = oc_config_settings; setting->name != NULL; setting++)
        if (strcmp(name, setting->name) == 0)
            return setting;
    return NULL;
}

static oc_status parse_number(const char *text, uint32_t limit, uint32_t *number) {
    uint64_t value = 0;
    do {
        if (*text < '0' || *text > '9')
            return OC_VALUE_ERROR;
        value = value * 10 + (uint64_t)(*text - '0');
        if (value > limit)
            return OC_VALUE_ERROR;
    } while (*++text != '\0');
    *number = (uint32_t)value;
    return OC_OK;
}

static oc_status parse_choice(const char *text, const char *const words[2], bool *second) {
    if (strcmp(text, words[0]) != 0 && strcmp(text, words[1]) != 0)
        return OC_VALUE_ERROR;
    *second = strcmp(text, words[1]) == 0;
    return OC_OK;
}

oc_status oc_config_set(oc_config *config, const char *name, const char *value) {
    if (strcmp(name, "freelists") == 0)
        return parse_choice(value, switch_words, &config->freelists);
    if (strcmp(name, "hash_cache") == 0)
        return parse_choice(value, switch_words, &config->hash_cache);
    if (strcmp(name, "hash_seed") == 0)
        return parse_number(value, UINT32_MAX, &config->hash_seed);
    if (strcmp(name, "tuple_hash") == 0)
        return set_tuple_hash(config, value);
    if (strcmp(name, "str_hash") == 0)
        return set_str_hash(config, value);
    freelist_range lists = freelists_named(name);
    if (lists.count == 0)
        return OC_KEY_ERROR;
    uint32_t capacity;
    if (parse_number(value, OC_FREELIST_MAX_CAPACITY, &capacity) != OC_OK)
        return OC_VALUE_ERROR;
    for (int i = 0; i < lists.count; i++)
        config->freelist_capacity[lists.first + i] = capacity;
    return OC_OK;
}

static oc_status write_word(char *value, const char *word) {
    snprintf(value, OC_CONFIG_VALUE_BYTES, "%s", word);
    return OC_OK;
}

static oc_status write_number(char *value, uint32_t number) {
    snprintf(value, OC_CONFIG_VALUE_BYTES, "%" PRIu32, number);
    return OC_OK;
}

oc_status oc_config_get(const oc_config *config, const char *name,
                        char value[OC_CONFIG_VALUE_BYTES]) {
    if (strcmp(name, "freelists") == 0)
        return write_word(value, switch_words[config->freelists]);
    if (strcmp(name, "hash_cache") == 0)
        return write_word(value, switch_words[config->hash_cache]);
    if (strcmp(name, "hash_seed") == 0)
        return write_number(value, config->hash_seed);
    if (strcmp(name, "tuple_hash") == 0)
        return write_word(value, oc_config_tuple_hash(config)->name);
    if (strcmp(name, "str_hash") == 0)
        return write_word(value, oc_config_str_hash(config)->name);
    freelist_range lists = freelists_named(name);
    if (lists.count == 0)
        return OC_KEY_ERROR;
    const uint32_t *capacities = &config->freelist_capacity[lists.first];
    for (int i = 1; i < lists.count; i++)
        if (capacities[i] != capacities[0])
            return write_word(value, "mixed");
    return write_number(value, capacities[0]);
}
