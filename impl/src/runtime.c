/* A runtime's life, and its freelists as a whole. */
#include "dict_table.h"
#include "hash_functions.h"
#include "memory.h"
#include "small_ints.h"

#include <oc/version.h>

#include <string.h>

const char *oc_version(void) {
    return OC_VERSION;
}

static bool holds_collected_objects(oc_freelist_id id) {
    return id != OC_FREELIST_INT && id != OC_FREELIST_INT2 && id != OC_FREELIST_FLOAT &&
           id != OC_FREELIST_DICT_KEYS && id < OC_FREELIST_SIZE;
}

static uint32_t object_bytes(const oc_runtime *rt, oc_freelist_id id) {
    if (id >= OC_FREELIST_SIZE)
        return (id - OC_FREELIST_SIZE + 1) * OC_SIZE_CLASS_BYTES;
    switch (id) {
    case OC_FREELIST_INT:
    case OC_FREELIST_INT2:
        return sizeof(oc_int);
    case OC_FREELIST_FLOAT:
        return sizeof(oc_float);
    case OC_FREELIST_LIST:
        return sizeof(oc_list);
    case OC_FREELIST_TUPLE_ITER:
    case OC_FREELIST_LIST_ITER:
        return sizeof(oc_sequence_iterator);
    case OC_FREELIST_SET:
        return sizeof(oc_set);
    case OC_FREELIST_DICT:
        return sizeof(oc_dict);
    case OC_FREELIST_DICT_KEYS:
        return OC_DICT_RECYCLED_BYTES + (rt->config.tagged_dict_index ? OC_TAGS_A_GROUP : 0);
    default:
        return sizeof(oc_tuple) + (id - OC_FREELIST_TUPLE + 1) * sizeof(oc_object *);
    }
}

static bool is_replaced(const oc_runtime *rt, oc_freelist_id id) {
    return (id >= OC_FREELIST_SIZE) != rt->config.freelists_by_size;
}

static uint32_t capacity(const oc_runtime *rt, oc_freelist_id id) {
    return rt->config.freelists && !is_replaced(rt, id) ? rt->config.freelist_capacity[id] : 0;
}

static void open_freelists(oc_runtime *rt) {
    rt->config.freelists_by_size &= rt->config.freelists;
    for (int id = 0; id < OC_FREELIST_COUNT; id++) {
        rt->freelists[id] =
            (oc_freelist){.room = capacity(rt, id), .object_bytes = object_bytes(rt, id)};
#ifdef OC_COUNTING
        rt->freelists[id].is_replaced = is_replaced(rt, id);
#endif
    }
}

static void cache_small_ints(oc_runtime *rt) {
    uint32_t most = rt->config.small_ints;
    most = most < OC_SMALL_INT_MAX     ? OC_SMALL_INT_MAX
           : most > OC_SMALL_INT_LIMIT ? OC_SMALL_INT_LIMIT
                                       : most;
    rt->small_ints = oc_small_ints_up_to(most);
    rt->small_int_count = most - OC_SMALL_INT_MIN + 1;
}

oc_runtime *oc_runtime_new(const oc_allocator *allocator, const oc_config *config) {
    if (allocator == NULL)
        allocator = &oc_libc_allocator;
    oc_runtime *rt = allocator->zalloc(allocator->ctx, sizeof *rt);
    if (rt == NULL)
        return NULL;
    rt->allocator = *allocator;
    rt->config = config != NULL ? *config : oc_config_default();
    rt->config.str_hash = oc_config_str_hash(&rt->config);
    rt->siphash13_above =
        rt->config.str_hash == &oc_hash_functions[OC_SIPHASH13_INDEX] ? 1 : SIZE_MAX;
    oc_hash_key_from_seed(rt->config.hash_seed, rt->hash_key);
    open_freelists(rt);
    cache_small_ints(rt);
    for (int i = 0; i < OC_GC_GENERATIONS; i++) {
        oc_gc_head *sentinel = &rt->gc.generations[i].objects;
        sentinel->next = sentinel->prev = sentinel;
    }
    oc_gc_set_thresholds(rt, rt->config.gc_threshold, 10, 10);
    oc_gc_set_enabled(rt, true);
    return rt;
}

void oc_runtime_free(oc_runtime *rt) {
    if (rt == NULL)
        return;
    oc_gc_collect(rt, OC_GC_GENERATIONS - 1);
    oc_memory_release(rt, rt);
}

void oc_runtime_set_hash_key(oc_runtime *rt, uint64_t k0, uint64_t k1) {
    rt->hash_key[0] = k0;
    rt->hash_key[1] = k1;
    memset(rt->one_byte_hashes, 0, sizeof rt->one_byte_hashes);
}

size_t oc_freelist_length(const oc_runtime *rt, oc_freelist_id id) {
    return capacity(rt, id) - rt->freelists[id].room;
}

size_t oc_freelist_bytes(const oc_runtime *rt, oc_freelist_id id) {
    size_t header = holds_collected_objects(id) ? sizeof(oc_gc_head) : 0;
    return oc_freelist_length(rt, id) * (header + rt->freelists[id].object_bytes);
}

static void clear_freelist(oc_runtime *rt, oc_freelist_id id) {
    /* Popping from a copy keeps these from counting as hits. */
    oc_freelist emptied = rt->freelists[id];
    while (emptied.top != NULL) {
        oc_object *dead = oc_freelist_pop(&emptied);
        oc_memory_release(rt, holds_collected_objects(id) ? oc_gc_object_end(rt, dead) : dead);
    }
    rt->freelists[id].top = NULL;
    rt->freelists[id].room = emptied.room;
}

/* In the order of _PyObject_ClearFreeLists, which the allocator sees. */
void oc_freelists_clear(oc_runtime *rt) {
    static const oc_freelist_id after_tuples[] = {
        OC_FREELIST_LIST,      OC_FREELIST_LIST_ITER, OC_FREELIST_TUPLE_ITER, OC_FREELIST_DICT,
        OC_FREELIST_DICT_KEYS, OC_FREELIST_INT,       OC_FREELIST_SET,        OC_FREELIST_INT2};
    enum { AFTER_TUPLES = sizeof after_tuples / sizeof *after_tuples };
    _Static_assert(1 + OC_TUPLE_FREELISTS + AFTER_TUPLES == OC_FREELIST_SIZE, "one is left out");
    clear_freelist(rt, OC_FREELIST_FLOAT);
    for (int i = 0; i < OC_TUPLE_FREELISTS; i++)
        clear_freelist(rt, OC_FREELIST_TUPLE + i);
    for (int i = 0; i < AFTER_TUPLES; i++)
        clear_freelist(rt, after_tuples[i]);
    for (int id = OC_FREELIST_SIZE; id < OC_FREELIST_COUNT; id++)
        clear_freelist(rt, id);
}

#ifdef OC_COUNTING
void oc_counters_reset(oc_runtime *rt) {
    rt->counters = (oc_counters){0};
    for (int id = 0; id < OC_FREELIST_COUNT; id++)
        rt->freelists[id].counters = (oc_freelist_counters){0};
}
#endif
