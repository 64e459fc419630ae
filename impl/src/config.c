/* The settings by name: the one table of what they are, and how they read and write a config. */
#include "hash_functions.h"

#include <assert.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HASHES = OC_SETTING_CHANGES_CHECKSUMS };

#define HASHING "hash,keys,trace"
#define AS_RECORDED "a trace holds the tables that CPython made, so its replay cannot show this."
#define CAPACITY(list, default_value, help)                                                        \
    {                                                                                              \
        "freelist." list, "0..1000000000", help, default_value,                                    \
            "0,1,4,16,100,400,2000,10000,100000", "trace", OC_SETTING_IS_CAPACITY, NULL            \
    }

/* The default capacities are those of CPython's pycore_freelist_state.h. */
const oc_config_setting oc_config_settings[] = {
    {"freelists", "on|off|by_size",
     "off empties every freelist; by_size has one for each size class, shared among types", "on",
     "on,off,by_size", "trace", 0, NULL},
    CAPACITY("tuple", "2000", "dead tuples kept for each length from 1 to 20"),
    CAPACITY("tuple.N", "2000", "dead tuples kept of length N, from 1 to 20"),
    CAPACITY("int", "100", "dead one-digit ints kept"),
    CAPACITY("float", "100", "dead floats kept"),
    CAPACITY("list", "80", "dead lists kept, without their item arrays"),
    CAPACITY("dict", "80", "dead dicts kept, without their tables"),
    CAPACITY("dict_keys", "80", "dead dict tables kept, of 8 slots and str keys"),
    CAPACITY("tuple_iter", "10", "dead tuple iterators kept"),
    CAPACITY("list_iter", "10", "dead list iterators kept"),
    CAPACITY("set", "0", "dead sets and frozensets kept; CPython 3.14 keeps none"),
    CAPACITY("int2", "0", "dead two-digit ints kept; CPython 3.14 keeps none"),
    CAPACITY("size", "500", "dead blocks kept in each size class, under freelists=by_size"),
    {"tuple_hash", "xxhash|legacy", "legacy is the tuple hash of CPython before 3.8", "xxhash",
     "xxhash,legacy", HASHING, HASHES, NULL},
    {"str_hash", OC_STR_HASH_NAMES("|"), "the hash of strs and bytes; CPython 3.14 uses siphash13",
     "siphash13", OC_STR_HASH_NAMES(","), HASHING, HASHES, NULL},
    {"hash_cache", "on|off", "whether a tuple remembers its hash", "on", "on,off", HASHING, 0,
     "a tuple keeps the 8 bytes of its cached hash when this is off, so RSS does not show what "
     "they cost. With size classes of 16 bytes, that is 16 bytes for every other length."},
    {"hash_seed", "0..4294967295", "as PYTHONHASHSEED, for strs and bytes", "0", "0,1,2,3", HASHING,
     HASHES, NULL},
    {"gc.threshold", "0..1000000000",
     "net allocations of containers that start a collection; 0 is off", "2000",
     "0,700,2000,10000,50000", "gc,program", 0, NULL},
    {"small_ints", "256..65536", "the largest cached int, at 32 bytes each; 1024 in CPython 3.15",
     "256", "256,1024,8192,65536", "create/int/*,create/burst/int", 0,
     "a trace does not hold the values of the ints that it makes, so its replay cannot show this."},
    {"set_presize", "on|off", "on sizes a set from the length of the list or tuple that fills it",
     "off", "off,on", "set/from_list/*", HASHES, AS_RECORDED},
    {"dict_index", "plain|tagged", "tagged finds a dict's keys by groups of 16 one-byte tags",
     "plain", "plain,tagged", "dict", 0, "a probe is then a group of 16 slots; " AS_RECORDED},
    {"frozenset_hash", "plain|mixed", "mixed lets the high bits of keys' hashes reach the low ones",
     "plain", "plain,mixed", "hash/frozenset/*,keys", HASHES, NULL},
    {0},
};

static const char freelist_prefix[] = "freelist.";
static const char one_tuple_length[] = "freelist.tuple.N";

const char *oc_freelist_name(oc_freelist_id id) {
    static const char *const names[OC_FREELIST_COUNT] = {
        "tuple.1",   "tuple.2",  "tuple.3",    "tuple.4",   "tuple.5",  "tuple.6",  "tuple.7",
        "tuple.8",   "tuple.9",  "tuple.10",   "tuple.11",  "tuple.12", "tuple.13", "tuple.14",
        "tuple.15",  "tuple.16", "tuple.17",   "tuple.18",  "tuple.19", "tuple.20", "int",
        "float",     "list",     "tuple_iter", "list_iter", "set",      "int2",     "dict",
        "dict_keys", "size.16",  "size.32",    "size.48",   "size.64",  "size.80",  "size.96",
        "size.112",  "size.128", "size.144",   "size.160",  "size.176", "size.192", "size.208",
        "size.224",  "size.240", "size.256",   "size.272",  "size.288", "size.304", "size.320",
        "size.336",  "size.352", "size.368",   "size.384",  "size.400", "size.416", "size.432",
        "size.448",  "size.464", "size.480",   "size.496",  "size.512"};
    return names[id];
}

static oc_config defaults;

static void read_defaults(void) {
    for (const oc_config_setting *setting = oc_config_settings; setting->name != NULL; setting++) {
        oc_status status = oc_config_set(&defaults, setting->name, setting->default_value);
        assert(status == OC_OK || strcmp(setting->name, one_tuple_length) == 0);
        (void)status;
    }
}

oc_config oc_config_default(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_defaults);
    return defaults;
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
    if (strcmp(name, "size") == 0)
        return (freelist_range){OC_FREELIST_SIZE, OC_SIZE_LISTS};
    for (int id = 0; id < OC_FREELIST_COUNT; id++)
        if (strcmp(name, oc_freelist_name(id)) == 0)
            return (freelist_range){id, 1};
    return (freelist_range){0, 0};
}

const oc_config_setting *oc_config_find(const char *name) {
    if (strcmp(name, one_tuple_length) == 0)
        return NULL;
    freelist_range lists = freelists_named(name);
    if (lists.count == 1 && lists.first < OC_FREELIST_TUPLE + OC_TUPLE_FREELISTS)
        name = one_tuple_length;
    else if (lists.first >= OC_FREELIST_SIZE)
        name = "freelist.size";
    for (const oc_config_setting *setting = oc_config_settings; setting->name != NULL; setting++)
        if (strcmp(name, setting->name) == 0)
            return setting;
    return NULL;
}

/* The field of a setting that has two values: `words` are those for false and for true. */
typedef struct switch_field {
    bool *value;
    const char *words[2];
} switch_field;

static switch_field switch_named(oc_config *config, const char *name) {
    if (strcmp(name, "hash_cache") == 0)
        return (switch_field){&config->hash_cache, {"off", "on"}};
    if (strcmp(name, "set_presize") == 0)
        return (switch_field){&config->set_presize, {"off", "on"}};
    if (strcmp(name, "dict_index") == 0)
        return (switch_field){&config->tagged_dict_index, {"plain", "tagged"}};
    if (strcmp(name, "frozenset_hash") == 0)
        return (switch_field){&config->mixed_frozenset_hash, {"plain", "mixed"}};
    return (switch_field){0};
}

/* The fields of a setting that is a number. Some capacities have several. */
typedef struct number_fields {
    uint32_t *values;
    int count;
} number_fields;

static number_fields numbers_named(oc_config *config, const char *name) {
    if (strcmp(name, "hash_seed") == 0)
        return (number_fields){&config->hash_seed, 1};
    if (strcmp(name, "gc.threshold") == 0)
        return (number_fields){&config->gc_threshold, 1};
    if (strcmp(name, "small_ints") == 0)
        return (number_fields){&config->small_ints, 1};
    freelist_range lists = freelists_named(name);
    return (number_fields){&config->freelist_capacity[lists.first], lists.count};
}

static oc_status set_switch(switch_field field, const char *word) {
    if (strcmp(word, field.words[0]) != 0 && strcmp(word, field.words[1]) != 0)
        return OC_VALUE_ERROR;
    *field.value = strcmp(word, field.words[1]) == 0;
    return OC_OK;
}

static oc_status set_freelists(oc_config *config, const char *word) {
    bool by_size = strcmp(word, "by_size") == 0;
    if (set_switch((switch_field){&config->freelists, {"off", by_size ? word : "on"}}, word) !=
        OC_OK)
        return OC_VALUE_ERROR;
    config->freelists_by_size = by_size;
    return OC_OK;
}

/* `range` reads "LEAST..MOST". */
static oc_status set_numbers(number_fields fields, const char *range, const char *text) {
    char *dots;
    uint64_t least = strtoull(range, &dots, 10), most = strtoull(dots + 2, NULL, 10), number = 0;
    do {
        if (*text < '0' || *text > '9')
            return OC_VALUE_ERROR;
        number = number * 10 + (uint64_t)(*text - '0');
        if (number > most)
            return OC_VALUE_ERROR;
    } while (*++text != '\0');
    if (number < least)
        return OC_VALUE_ERROR;
    for (int i = 0; i < fields.count; i++)
        fields.values[i] = (uint32_t)number;
    return OC_OK;
}

oc_status oc_config_set(oc_config *config, const char *name, const char *value) {
    const oc_config_setting *setting = oc_config_find(name);
    if (setting == NULL)
        return OC_KEY_ERROR;
    if (strcmp(name, "freelists") == 0)
        return set_freelists(config, value);
    if (strcmp(name, "tuple_hash") == 0)
        return set_tuple_hash(config, value);
    if (strcmp(name, "str_hash") == 0)
        return set_str_hash(config, value);
    switch_field field = switch_named(config, name);
    return field.value != NULL ? set_switch(field, value)
                               : set_numbers(numbers_named(config, name), setting->values, value);
}

static oc_status write_word(char *value, const char *word) {
    snprintf(value, OC_CONFIG_VALUE_BYTES, "%s", word);
    return OC_OK;
}

static oc_status write_numbers(char *value, number_fields fields) {
    for (int i = 1; i < fields.count; i++)
        if (fields.values[i] != fields.values[0])
            return write_word(value, "mixed");
    snprintf(value, OC_CONFIG_VALUE_BYTES, "%" PRIu32, fields.values[0]);
    return OC_OK;
}

oc_status oc_config_get(const oc_config *config, const char *name,
                        char value[OC_CONFIG_VALUE_BYTES]) {
    if (oc_config_find(name) == NULL)
        return OC_KEY_ERROR;
    if (strcmp(name, "freelists") == 0)
        return write_word(value, !config->freelists          ? "off"
                                 : config->freelists_by_size ? "by_size"
                                                             : "on");
    if (strcmp(name, "tuple_hash") == 0)
        return write_word(value, oc_config_tuple_hash(config)->name);
    if (strcmp(name, "str_hash") == 0)
        return write_word(value, oc_config_str_hash(config)->name);
    oc_config copy = *config;
    switch_field field = switch_named(&copy, name);
    return field.value != NULL ? write_word(value, field.words[*field.value])
                               : write_numbers(value, numbers_named(&copy, name));
}
