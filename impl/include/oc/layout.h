/* The objects in memory. Every size and offset is CPython 3.14's, in a 64-bit build with the GIL.
 * They are public so that fast paths can be inlined; use the functions in each type's header. */
#pragma once

#include <oc/linkage.h>

#ifndef __cplusplus
#include <stdatomic.h>
#endif
#include <stddef.h>
#include <stdint.h>

OC_BEGIN_DECLS

OC_STATIC_ASSERT(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                 "objcore models a 64-bit little-endian CPython");

typedef struct oc_runtime oc_runtime;
typedef struct oc_type oc_type;

/* Never -1, which marks a cache that is not filled. */
typedef int64_t oc_hash;
#define OC_HASH_UNSET ((oc_hash)-1)

/* Threads that race to fill a cache all store the same value, so relaxed order is enough. */
#ifdef __cplusplus
typedef oc_hash oc_hash_cache;

static inline oc_hash oc_hash_cache_load(const oc_hash_cache *cache) {
    return __atomic_load_n(cache, __ATOMIC_RELAXED);
}

static inline void oc_hash_cache_store(oc_hash_cache *cache, oc_hash hash) {
    __atomic_store_n(cache, hash, __ATOMIC_RELAXED);
}
#else
typedef _Atomic oc_hash oc_hash_cache;

static inline oc_hash oc_hash_cache_load(const oc_hash_cache *cache) {
    return atomic_load_explicit((oc_hash_cache *)cache, memory_order_relaxed);
}

static inline void oc_hash_cache_store(oc_hash_cache *cache, oc_hash hash) {
    atomic_store_explicit(cache, hash, memory_order_relaxed);
}
#endif

typedef struct oc_object {
    union {
        /* The count with its flags, to set both in one store. */
        uint64_t word;
        /* Immortal from 2^31 up. */
        uint32_t refcount;
        /* While the object is dead, on a freelist. */
        struct oc_object *next_free;
    };
    const oc_type *type;
} oc_object;

#define OC_IMMORTAL_REFCOUNT UINT32_C(0xC0000000)
/* Initialises the header of an immortal object in static storage. */
#define OC_STATIC_HEAD(type_pointer)                                                               \
    { {UINT64_C(0x00050000C0000000)}, (type_pointer) }

/* Sits just before an object whose type has OC_TYPE_GC. Untracked when `next` is NULL. */
typedef struct oc_gc_head {
    struct oc_gc_head *next;
    union {
        struct oc_gc_head *prev;
        /* What the collector keeps here while it marks. */
        uintptr_t marks;
    };
} oc_gc_head;

typedef uint32_t oc_digit;
enum {
    OC_DIGIT_BITS = 30,
    /* The tag is the digit count << 3, the cached flag, and the sign. */
    OC_INT_POSITIVE = 0,
    OC_INT_ZERO = 1,
    OC_INT_NEGATIVE = 2,
    OC_INT_SIGN_MASK = 3,
    OC_INT_CACHED = 4,
    OC_INT_COUNT_SHIFT = 3,
    /* Tags below this have at most one digit. */
    OC_INT_COMPACT_LIMIT = 2 << OC_INT_COUNT_SHIFT,
};

/* The digits, lowest first, run on past the struct. Zero has a digit too, which is 0. */
typedef struct oc_int {
    oc_object head;
    uintptr_t tag;
    oc_digit digits[1];
} oc_int;

typedef struct oc_float {
    oc_object head;
    double value;
} oc_float;

/* What every str starts with. str.h describes the rest. */
typedef struct oc_str {
    oc_object head;
    size_t length;
    oc_hash_cache hash;
    uint32_t state;
} oc_str;

/* C++ has flexible arrays as an extension. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
typedef struct oc_bytes {
    oc_object head;
    size_t length;
    oc_hash_cache hash;
    unsigned char data[];
} oc_bytes;

typedef struct oc_tuple {
    oc_object head;
    size_t length;
    oc_hash_cache hash;
    oc_object *items[];
} oc_tuple;
#pragma GCC diagnostic pop

typedef struct oc_list {
    oc_object head;
    size_t length;
    oc_object **items;
    size_t capacity;
} oc_list;

/* Marks the slot of a removed key. It is no object, and no key has a lower address. */
#define OC_SET_DUMMY ((oc_object *)1)

/* Empty: no key and hash 0. A dummy: OC_SET_DUMMY and hash -1. */
typedef struct oc_set_entry {
    oc_object *key;
    oc_hash hash;
} oc_set_entry;

enum { OC_SET_INLINE_SLOTS = 8 };

typedef struct oc_set {
    oc_object head;
    /* Live entries and dummies. */
    size_t fill;
    size_t used;
    size_t mask;
    oc_set_entry *table;
    oc_hash_cache hash;
    /* Where pop resumes. */
    size_t finger;
    oc_set_entry inline_table[OC_SET_INLINE_SLOTS];
    /* Unused; it keeps the size CPython's. */
    void *weak_references;
} oc_set;

/* A unicode table has only strs as keys, and uses the hashes that they cache. */
typedef enum oc_dict_kind { OC_DICT_GENERAL, OC_DICT_UNICODE } oc_dict_kind;

enum { OC_DICT_NOT_PLAIN = UINT8_MAX };

/* An entry of a unicode table. Both are NULL once it is deleted. */
typedef struct oc_dict_item {
    oc_object *key, *value;
} oc_dict_item;

/* An entry of a general table. */
typedef struct oc_dict_entry {
    oc_hash hash;
    oc_dict_item item;
} oc_dict_entry;

/* A dict's table. The slots follow, each a signed entry number, and then the entries. */
typedef struct oc_dict_keys {
    int64_t refcount;
    uint8_t log2_slots, log2_index_bytes, kind;
    /* Padding in CPython. It repeats log2_slots, or is OC_DICT_NOT_PLAIN under dict_index=tagged,
     * so that the test of a table's size also tells the two apart. */
    uint8_t plain_log2_slots;
    uint32_t version;
    /* How many more entries can be added. */
    size_t usable;
    /* Deleted ones included. */
    size_t entry_count;
} oc_dict_keys;

typedef struct oc_dict {
    oc_object head;
    size_t used;
    /* This and `split_values` are unused; they keep the size CPython's. */
    uint64_t watcher_tag;
    oc_dict_keys *keys;
    void *split_values;
} oc_dict;

/* Walks a tuple or a list. `sequence` is NULL once it is exhausted. */
typedef struct oc_sequence_iterator {
    oc_object head;
    size_t index;
    oc_object *sequence;
} oc_sequence_iterator;

OC_END_DECLS
