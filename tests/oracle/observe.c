#include "observe.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_FIELDS = 8, DIGEST_DEPTH = 2, PRINT_BUDGET = 3000, PRINT_DEPTH = 50, SHORT_TEXT = 80 };

/* An object, cut into its plain fields, its bytes and its references. */
typedef struct {
    int64_t fields[MAX_FIELDS];
    size_t field_count;
    const void *data;
    size_t size;
    /* Each slot is a reference, followed in a set by its hash. */
    const void *slots;
    size_t slot_count, slot_size;
    /* The slots come in twos instead, each two after their hash. */
    bool is_general_dict;
} anatomy;

static int64_t word_at(const void *base, ptrdiff_t offset) {
    int64_t word;
    memcpy(&word, (const char *)base + offset, sizeof word);
    return word;
}

static const void *pointer_at(const void *base, ptrdiff_t offset) {
    return (const void *)word_at(base, offset);
}

static int32_t int32_at(const void *base, ptrdiff_t offset) {
    int32_t value;
    memcpy(&value, (const char *)base + offset, sizeof value);
    return value;
}

/* -1 for an immortal object. */
static int32_t reference_count(const void *object) {
    return MAX(int32_at(object, 0), -1);
}

/* Left out for immortals: the interpreter hashes its own, and runtimes share objcore's. */
static int64_t cached_hash(const void *object) {
    return reference_count(object) < 0 ? -1 : word_at(object, 24);
}

static anatomy dissect_str(const char *str) {
    int32_t state = int32_at(str, 32), width = state >> 2 & 7, ascii = state >> 6 & 1;
    return (anatomy){{word_at(str, 16), cached_hash(str), width, ascii},
                     4,
                     .data = str + (ascii ? 40 : 56),
                     .size = (word_at(str, 16) + 1) * width};
}

/* Takes in every slot and entry, the unused ones too. */
static anatomy dissect_dict(const char *dict) {
    const unsigned char *keys = pointer_at(dict, 32);
    size_t index_bytes = (size_t)1 << keys[9];
    return (anatomy){{word_at(dict, 16), keys[8], keys[10], word_at(keys, 16), word_at(keys, 24),
                      MAX(word_at(keys, 0), -1), int32_at(keys, 12),
                      word_at(dict, 24) | word_at(dict, 40)},
                     8,
                     .data = keys + 32,
                     .size = index_bytes,
                     .slots = keys + 32 + index_bytes,
                     .slot_count = ((size_t)2 << keys[8]) / 3 * 2,
                     .slot_size = 8,
                     .is_general_dict = keys[10] == 0};
}

static anatomy dissect(const void *object) {
    const char *base = object;
    switch (model_kind(object)) {
    case KIND_BOOL:
    case KIND_INT:
        return (anatomy){{word_at(base, 16), int32_at(base, 24)},
                         2,
                         .data = base + 28,
                         .size = 4 * (MAX(observe_length(base), 1) - 1)};
    case KIND_FLOAT:
    case KIND_TRAP:
        return (anatomy){{word_at(base, 16)}, .field_count = 1};
    case KIND_STR:
        return dissect_str(base);
    case KIND_BYTES:
        return (anatomy){{word_at(base, 16), cached_hash(base)},
                         2,
                         .data = base + 32,
                         .size = word_at(base, 16) + 1};
    case KIND_TUPLE:
    case KIND_SUBTUPLE:
        return (anatomy){{word_at(base, 16), cached_hash(base)},
                         2,
                         .slots = base + 32,
                         .slot_count = word_at(base, 16),
                         .slot_size = 8};
    case KIND_LIST:
        return (anatomy){{word_at(base, 16), word_at(base, 32)},
                         2,
                         .slots = pointer_at(base, 24),
                         .slot_count = word_at(base, 16),
                         .slot_size = 8};
    case KIND_SET:
    case KIND_FROZENSET:
        return (anatomy){{word_at(base, 24), word_at(base, 16), word_at(base, 32),
                          word_at(base, 48), word_at(base, 56)},
                         5,
                         .slots = pointer_at(base, 40),
                         .slot_count = word_at(base, 32) + 1,
                         .slot_size = 16};
    case KIND_TUPLE_ITERATOR:
    case KIND_LIST_ITERATOR:
        /* The index means nothing once the sequence is gone. */
        return (anatomy){{word_at(base, 24) ? word_at(base, 16) : -1},
                         1,
                         .slots = base + 24,
                         .slot_count = 1,
                         .slot_size = 8};
    case KIND_DICT:
        return dissect_dict(base);
    case KIND_KEY_ITERATOR:
    case KIND_VALUE_ITERATOR:
    case KIND_ITEM_ITERATOR:
    case KIND_REVERSE_KEY_ITERATOR:
    case KIND_REVERSE_VALUE_ITERATOR:
    case KIND_REVERSE_ITEM_ITERATOR:
        return (anatomy){{word_at(base, 24), word_at(base, 32), word_at(base, 48)},
                         3,
                         .slots = base + 16,
                         .slot_count = 2,
                         .slot_size = 24};
    case KIND_DICT_KEYS:
    case KIND_DICT_ITEMS:
    case KIND_DICT_VALUES:
    case KIND_SET_ITERATOR:
        return (anatomy){.slots = base + 16, .slot_count = 1, .slot_size = 8};
    default:
        return (anatomy){0};
    }
}

static int64_t slot_hash(const anatomy *parts, size_t index) {
    if (parts->is_general_dict)
        return word_at(parts->slots, index / 2 * 24);
    return parts->slot_size == 16 ? word_at(parts->slots, index * 16 + 8) : 0;
}

/* NULL for an empty slot or a dummy. */
static const void *slot_object(const anatomy *parts, size_t index) {
    if (parts->is_general_dict)
        return pointer_at(parts->slots, index / 2 * 24 + 8 + index % 2 * 8);
    return slot_hash(parts, index) == -1 ? NULL
                                         : pointer_at(parts->slots, index * parts->slot_size);
}

size_t observe_length(const void *object) {
    kind type = model_kind(object);
    if (type == KIND_INT || type == KIND_BOOL)
        return word_at(object, 16) >> 3;
    return dissect(object).fields[0];
}

bool observe_holds(const void *container, kind wanted) {
    anatomy parts = dissect(container);
    for (size_t i = 0; i < parts.slot_count; i++) {
        if (slot_object(&parts, i) != NULL && model_kind(slot_object(&parts, i)) == wanted)
            return true;
    }
    return false;
}

static bool fits_budget(const void **path, size_t depth, int *budget) {
    if (--*budget < 0 || depth + 1 == PRINT_DEPTH)
        return false;
    for (size_t i = 0; i < depth; i++) {
        if (path[i] == path[depth])
            return true;
    }
    anatomy parts = dissect(path[depth]);
    for (size_t i = 0; i < parts.slot_count; i++) {
        path[depth + 1] = slot_object(&parts, i);
        if (path[depth + 1] != NULL && !fits_budget(path, depth + 1, budget))
            return false;
    }
    return true;
}

bool observe_is_printable(const void *object) {
    const void *path[PRINT_DEPTH] = {object};
    int budget = PRINT_BUDGET;
    return fits_budget(path, 0, &budget);
}

static uint64_t mix(uint64_t digest, uint64_t value) {
    digest = (digest + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 29;
}

static uint64_t mix_bytes(uint64_t digest, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        digest = mix(digest, ((const unsigned char *)data)[i]);
    return digest;
}

static bool is_tracked(const void *object) {
    return model_kind(object) >= KIND_TUPLE && word_at(object, -16) != 0;
}

static uint64_t mix_object(uint64_t digest, const void *object, int depth) {
    if (object == NULL)
        return mix(digest, KIND_COUNT);
    anatomy parts = dissect(object);
    digest = mix(mix(mix(digest, model_kind(object)), reference_count(object)), is_tracked(object));
    for (size_t i = 0; i < parts.field_count; i++)
        digest = mix(digest, parts.fields[i]);
    for (size_t i = 0; depth > 0 && i < parts.slot_count; i++)
        digest = mix_object(mix(digest, slot_hash(&parts, i)), slot_object(&parts, i), depth - 1);
    return mix_bytes(digest, parts.data, parts.size);
}

static void append_digest(GString *out, uint64_t digest) {
    g_string_append_printf(out, "#%08" PRIx32, (uint32_t)(digest >> 32));
}

void observe_object(GString *out, const void *object) {
    static const char *const names[KIND_COUNT] = {"None",
                                                  "bool",
                                                  "int",
                                                  "float",
                                                  "str",
                                                  "bytes",
                                                  "trap",
                                                  "tuple",
                                                  "subtuple",
                                                  "list",
                                                  "set",
                                                  "frozenset",
                                                  "dict",
                                                  "keys",
                                                  "items",
                                                  "values",
                                                  "tuple_iterator",
                                                  "list_iterator",
                                                  "set_iterator",
                                                  "key_iterator",
                                                  "value_iterator",
                                                  "item_iterator",
                                                  "reverse_key_iterator",
                                                  "reverse_value_iterator",
                                                  "reverse_item_iterator"};
    g_string_append_printf(out, " %s*%d%s", names[model_kind(object)], reference_count(object),
                           is_tracked(object) ? "t" : "");
    anatomy parts = dissect(object);
    for (size_t i = 0; i < parts.field_count; i++)
        g_string_append_printf(out, ",%" PRId64, parts.fields[i]);
    if (parts.size + parts.slot_count > 0)
        append_digest(out, mix_object(0, object, DIGEST_DEPTH));
}

static uint64_t value_digest(const void *object, bool any_order, int depth) {
    enum { CACHED_FLAG = 4 };
    kind type = model_kind(object);
    if (type >= KIND_TUPLE_ITERATOR)
        return type;
    anatomy parts = dissect(object);
    uint64_t digest = mix(type, parts.fields[0]), items = 0;
    if (type == KIND_INT)
        digest = mix(mix(type, parts.fields[0] & ~CACHED_FLAG), parts.fields[1]);
    for (size_t i = 0; depth > 0 && i < parts.slot_count; i++) {
        if (slot_object(&parts, i) == NULL)
            continue;
        uint64_t item = value_digest(slot_object(&parts, i), any_order, depth - 1);
        bool is_unordered = any_order && (type == KIND_SET || type == KIND_FROZENSET);
        items = is_unordered ? items + item : mix(items, item);
    }
    return mix_bytes(mix(digest, items), parts.data, type == KIND_DICT ? 0 : parts.size);
}

void observe_value(GString *out, const void *object, bool sets_in_any_order) {
    append_digest(out, value_digest(object, sets_in_any_order, DIGEST_DEPTH));
}

static bool tuples_lead_to_frozenset(const void *object) {
    kind type = model_kind(object);
    anatomy parts = dissect(object);
    for (size_t i = 0; (type == KIND_TUPLE || type == KIND_SUBTUPLE) && i < parts.slot_count; i++)
        if (tuples_lead_to_frozenset(slot_object(&parts, i)))
            return true;
    return type == KIND_FROZENSET;
}

bool observe_may_hash_frozenset(const void *object) {
    return !observe_is_printable(object) || tuples_lead_to_frozenset(object);
}

void observe_text(GString *out, const GString *text) {
    size_t shown = MIN(text->len, SHORT_TEXT);
    while (shown < text->len && (text->str[shown] & 0xc0) == 0x80)
        shown--;
    g_string_append_len(out, text->str, shown);
    if (shown < text->len)
        append_digest(out, mix_bytes(0, text->str, text->len));
}

/* The order of a generation decides which tuples its next collection untracks. */
static uint64_t mix_last_tracked(uint64_t digest, const void *generation) {
    enum { LAST_OBJECTS = 32, HEADER_SIZE = 16, LINK_FLAGS = 3 };
    const char *header = generation;
    for (int i = 0; i < LAST_OBJECTS; i++) {
        header = (const char *)(word_at(header, 8) & ~LINK_FLAGS);
        if (header == generation)
            break;
        const void *object = header + HEADER_SIZE;
        digest = mix(mix(digest, model_kind(object)), reference_count(object));
        digest = mix(digest, dissect(object).fields[0]);
    }
    return mix(digest, KIND_COUNT);
}

void observe_heap(GString *out, heap_state heap) {
    size_t tuples = 0;
    for (size_t i = 0; i < TUPLE_FREELISTS; i++)
        tuples += heap.tuples[i];
    g_string_append_printf(out, " gc=%zu,%zu,%zu", heap.collector_counts[0],
                           heap.collector_counts[1], heap.collector_counts[2]);
    uint64_t order = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(heap.generations); i++)
        order = mix_last_tracked(order, heap.generations[i]);
    append_digest(out, order);
    g_string_append_printf(out, " free=%zu,%zu,%zu,%zu,%zu,%zu,%zu,%zu", heap.ints, heap.floats,
                           heap.lists, heap.tuple_iterators, heap.list_iterators, heap.dicts,
                           heap.dict_tables, tuples);
    if (tuples > 0)
        append_digest(out, mix_bytes(0, heap.tuples, sizeof heap.tuples));
}
