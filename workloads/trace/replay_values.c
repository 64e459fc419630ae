/* Nothing built here is ever released: a reset drops the runtimes along with their objects. */
#include "replay_values.h"

#include "support/off_heap.h"

#include <string.h>

enum {
    /* Small enough to stay in the cache, as the program's operands mostly were. */
    BATCH_BYTES = 192 << 10,
    /* The rest holds the largest event twice: 2048 frozensets, at two bytes each in the trace. */
    ARENA_BYTES = 2 << 20,
};

static void *arena_alloc(void *context, size_t bytes) {
    replay_values *values = context;
    if (bytes > ARENA_BYTES - values->used)
        return NULL;
    void *block = values->arena + values->used;
    values->used += (bytes + 15) & ~(size_t)15;
    return block;
}

static void *arena_zalloc(void *context, size_t bytes) {
    void *block = arena_alloc(context, bytes);
    return block == NULL ? NULL : memset(block, 0, bytes);
}

/* The old block lies lower in the arena, so reading past its end is harmless. */
static void *arena_resize(void *context, void *old_block, size_t bytes) {
    void *block = arena_alloc(context, bytes);
    return block == NULL || old_block == NULL ? block : memmove(block, old_block, bytes);
}

static void arena_release(void *context, void *block) {
    (void)context;
    (void)block;
}

bool replay_values_open(replay_values *values, const trace_header *header) {
    *values = (replay_values){.arena = off_heap_map(ARENA_BYTES, true)};
    memcpy(values->hash_key, header->hash_key, sizeof values->hash_key);
    return values->arena != NULL;
}

void replay_values_close(replay_values *values) {
    off_heap_unmap(values->arena, ARENA_BYTES);
}

static oc_runtime *new_runtime(replay_values *values, const oc_config *config) {
    oc_allocator arena = {"arena", values, arena_alloc, arena_zalloc, arena_resize, arena_release};
    oc_runtime *rt = oc_runtime_new(&arena, config);
    /* A program's key is usually random, and so follows from no seed. */
    memcpy(rt->hash_key, values->hash_key, sizeof rt->hash_key);
    return rt;
}

void replay_values_reset(replay_values *values, const oc_config *config) {
    oc_config own = oc_config_default();
    own.freelists = false;
    values->used = 0;
    bool hashes_as_cpython = oc_config_tuple_hash(config) == oc_config_tuple_hash(&own) &&
                             oc_config_str_hash(config) == oc_config_str_hash(&own) &&
                             !config->mixed_frozenset_hash;
    values->reference = hashes_as_cpython ? NULL : new_runtime(values, &own);
    own.tuple_hash = config->tuple_hash;
    own.custom_tuple_hash = config->custom_tuple_hash;
    own.str_hash = config->str_hash;
    own.extra_hashes = config->extra_hashes;
    own.mixed_frozenset_hash = config->mixed_frozenset_hash;
    own.hash_cache = config->hash_cache;
    values->rt = new_runtime(values, &own);
}

bool replay_values_are_full(const replay_values *values) {
    return values->used > BATCH_BYTES;
}

static oc_object *build(oc_runtime *rt, trace_cursor *cursor, int depth);

static oc_object *build_tuple(oc_runtime *rt, trace_cursor *cursor, size_t length, int depth) {
    oc_object *tuple = oc_tuple_alloc(rt, length);
    for (size_t i = 0; i < length && tuple != NULL; i++) {
        int64_t integer;
        oc_object *item = depth < TRACE_MAX_VALUE_DEPTH && trace_value_read_int(cursor, &integer)
                              ? oc_int_from_i64(rt, integer)
                              : build(rt, cursor, depth + 1);
        if (item == NULL || cursor->overrun)
            return NULL;
        oc_tuple_set_item(tuple, i, item);
    }
    return tuple;
}

static oc_object *build_frozenset(oc_runtime *rt, trace_cursor *cursor, size_t length, int depth) {
    oc_object *set = oc_frozenset_new(rt);
    for (size_t i = 0; i < length && set != NULL; i++) {
        oc_object *key = build(rt, cursor, depth + 1);
        if (key == NULL || oc_set_add(rt, set, key) != OC_OK)
            return NULL;
    }
    return set;
}

/* The trace's units are unaligned. Not inlined, to keep the copy out of the recursion's frames. */
__attribute__((noinline)) static oc_object *build_from_units(oc_runtime *rt,
                                                             const trace_value *value) {
    uint32_t units[TRACE_MAX_VALUE_BYTES / sizeof(uint32_t)];
    memcpy(units, value->units, value->length * value->width);
    oc_object *object;
    oc_status status = value->kind == TRACE_VALUE_STR
                           ? oc_str_from_units(rt, value->width, units, value->length, &object)
                           : oc_int_from_digits(rt, value->negative, units, value->length, &object);
    return status == OC_OK ? object : NULL;
}

static oc_object *build_uncached(oc_runtime *rt, trace_cursor *cursor, const trace_value *value,
                                 int depth) {
    switch (value->kind) {
    case TRACE_VALUE_NONE:
        return oc_none();
    case TRACE_VALUE_FALSE:
    case TRACE_VALUE_TRUE:
        return oc_bool(value->kind == TRACE_VALUE_TRUE);
    case TRACE_VALUE_INT:
        return oc_int_from_i64(rt, value->integer);
    case TRACE_VALUE_FLOAT:
        return oc_float_new(rt, value->real);
    case TRACE_VALUE_BIG_INT:
    case TRACE_VALUE_STR:
        return build_from_units(rt, value);
    case TRACE_VALUE_BYTES:
        return oc_bytes_new(rt, value->units, value->length);
    case TRACE_VALUE_TUPLE:
        return build_tuple(rt, cursor, value->length, depth);
    case TRACE_VALUE_FROZENSET:
        return build_frozenset(rt, cursor, value->length, depth);
    case TRACE_VALUE_OPAQUE:
    case TRACE_VALUE_OPAQUE_TUPLE:
        break;
    }
    return NULL;
}

/* NULL if the value is malformed. */
static oc_object *build(oc_runtime *rt, trace_cursor *cursor, int depth) {
    trace_value value;
    if (depth > TRACE_MAX_VALUE_DEPTH || !trace_value_read(cursor, &value))
        return NULL;
    oc_object *object = build_uncached(rt, cursor, &value, depth);
    oc_hash hash;
    if (object != NULL && value.cached && oc_object_hash(rt, object, &hash) != OC_OK)
        return NULL;
    return object;
}

static bool reference_agrees(oc_runtime *rt, trace_cursor cursor, oc_hash expected) {
    oc_object *object = build(rt, &cursor, 1);
    oc_hash hash;
    return object != NULL && oc_object_hash(rt, object, &hash) == OC_OK && hash == expected;
}

replay_check_status replay_values_prepare(replay_values *values, const trace_event *event,
                                          replay_check *check) {
    const trace_cursor start = {.at = event->data, .end = event->data + event->data_bytes};
    trace_cursor cursor = start;
    *check = (replay_check){.left = build(values->rt, &cursor, 1)};
    if (check->left == NULL)
        return event->data_bytes == 1 && trace_values_are_valid(event) ? CHECK_OPAQUE
                                                                       : CHECK_MALFORMED;
    if (event->kind == TRACE_COMPARE) {
        check->right = build(values->rt, &cursor, 1);
        check->comparison = event->comparison;
        check->expected = event->outcome;
        return check->right == NULL ? CHECK_MALFORMED : CHECK_READY;
    }
    check->expected = event->hash;
    return values->reference == NULL || reference_agrees(values->reference, start, event->hash)
               ? CHECK_READY
               : CHECK_MISMATCH;
}
