/* The machine's operations on objcore. */
#include "ledger.h"
#include "model.h"
#include "replay.h"

#include <oc/oc.h>

#include <stdlib.h>
#include <string.h>

typedef struct {
    oc_object head;
    oc_hash hash;
    trap_action action;
} trap;

static oc_runtime *rt;
static oc_type subtuple_type;
static void *const *victim_register;

static void *noted_resize(void *ctx, void *old, size_t size) {
    (void)ctx;
    /* A fresh block each time, so that the old address is still good for the ledger. */
    void *block = malloc(size);
    size_t old_size = ledger_note(old, block, size);
    if (old != NULL)
        memcpy(block, old, MIN(size, old_size));
    free(old);
    return block;
}

static void *noted_alloc(void *ctx, size_t size) {
    return noted_resize(ctx, NULL, size);
}

static void *noted_zalloc(void *ctx, size_t size) {
    return memset(noted_alloc(ctx, size), 0, size);
}

static void noted_release(void *ctx, void *block) {
    (void)ctx;
    ledger_note(block, NULL, 0);
    free(block);
}

static oc_status trap_hash(oc_runtime *runtime, oc_object *self, oc_hash *hash) {
    (void)runtime;
    *hash = ((trap *)self)->hash;
    return OC_OK;
}

static oc_status trap_compare(oc_runtime *runtime, oc_object *self, oc_object *other,
                              oc_compare_op op, bool *result) {
    (void)other;
    trap_action action = ((trap *)self)->action;
    oc_object *victim = *victim_register, *popped = NULL;
    oc_status status = action == TRAP_FAILS ? OC_VALUE_ERROR : OC_OK;
    if (action == TRAP_CLEARS && victim->type == &oc_set_type)
        status = oc_set_clear(runtime, victim);
    if (action == TRAP_POPS && victim->type == &oc_set_type && oc_set_length(victim) > 0)
        status = oc_set_pop(runtime, victim, &popped);
    if (action == TRAP_CLEARS && oc_is_dict(victim))
        oc_dict_clear(runtime, victim);
    if (action == TRAP_POPS && oc_is_dict(victim) && oc_dict_length(victim) > 0)
        status = oc_dict_pop_item(runtime, victim, &popped);
    if (action == TRAP_STORES && oc_is_dict(victim))
        status = oc_dict_set(runtime, victim,
                             oc_int_from_i64(runtime, stored_by_trap(oc_dict_length(victim))),
                             oc_none());
    oc_xdecref(runtime, popped);
    *result = op == (action == TRAP_EQUALS_ALL ? OC_EQ : OC_NE);
    return status;
}

static oc_status trap_repr(oc_runtime *runtime, oc_object *self, oc_text *text) {
    (void)self;
    return oc_text_append_string(runtime, text, "trap");
}

static size_t trap_size_of(const oc_object *self) {
    (void)self;
    return sizeof(trap);
}

static const oc_type trap_type = {.name = "trap",
                                  .hash = trap_hash,
                                  .compare = trap_compare,
                                  .repr = trap_repr,
                                  .size_of = trap_size_of};

static oc_config *chosen_config(void) {
    static oc_config config;
    static bool is_ready;
    if (!is_ready)
        config = oc_config_default();
    is_ready = true;
    return &config;
}

bool model_apply_setting(const char *name, const char *value) {
    return oc_config_set(chosen_config(), name, value) == OC_OK;
}

void model_open(uint32_t hash_seed, void *const *victim) {
    static const oc_allocator allocator = {"ledger",     NULL,         noted_alloc,
                                           noted_zalloc, noted_resize, noted_release};
    oc_config config = *chosen_config();
    config.hash_seed = hash_seed;
    rt = oc_runtime_new(&allocator, &config);
    subtuple_type = oc_tuple_subtype("Subtuple");
    victim_register = victim;
}

void model_close(void) {
    oc_runtime_free(rt);
}

void model_release(void *object) {
    oc_decref(rt, object);
}

kind model_kind(const void *object) {
    static const oc_type *const types[KIND_COUNT] = {&oc_none_type,
                                                     &oc_bool_type,
                                                     &oc_int_type,
                                                     &oc_float_type,
                                                     &oc_str_type,
                                                     &oc_bytes_type,
                                                     &trap_type,
                                                     &oc_tuple_type,
                                                     &subtuple_type,
                                                     &oc_list_type,
                                                     &oc_set_type,
                                                     &oc_frozenset_type,
                                                     &oc_dict_type,
                                                     &oc_dict_keys_type,
                                                     &oc_dict_items_type,
                                                     &oc_dict_values_type,
                                                     &oc_tuple_iterator_type,
                                                     &oc_list_iterator_type,
                                                     &oc_set_iterator_type,
                                                     &oc_dict_key_iterator_type,
                                                     &oc_dict_value_iterator_type,
                                                     &oc_dict_item_iterator_type,
                                                     &oc_dict_reverse_key_iterator_type,
                                                     &oc_dict_reverse_value_iterator_type,
                                                     &oc_dict_reverse_item_iterator_type};
    kind found = 0;
    while (types[found] != ((const oc_object *)object)->type)
        found++;
    return found;
}

heap_state model_heap(void) {
    heap_state heap = {.ints = oc_freelist_length(rt, OC_FREELIST_INT),
                       .floats = oc_freelist_length(rt, OC_FREELIST_FLOAT),
                       .lists = oc_freelist_length(rt, OC_FREELIST_LIST),
                       .dicts = oc_freelist_length(rt, OC_FREELIST_DICT),
                       .dict_tables = oc_freelist_length(rt, OC_FREELIST_DICT_KEYS),
                       .tuple_iterators = oc_freelist_length(rt, OC_FREELIST_TUPLE_ITER),
                       .list_iterators = oc_freelist_length(rt, OC_FREELIST_LIST_ITER)};
    for (int i = 0; i < TUPLE_FREELISTS; i++)
        heap.tuples[i] = oc_freelist_length(rt, OC_FREELIST_TUPLE + i);
    for (int i = 0; i < OC_GC_GENERATIONS; i++) {
        heap.collector_counts[i] = rt->gc.generations[i].count;
        heap.generations[i] = &rt->gc.generations[i].objects;
    }
    return heap;
}

void model_poll(void) {
    oc_gc_poll(rt);
}

void model_settle(void) {
    oc_gc_collect(rt, 2);
}

/* An instruction's arguments and results, in objcore's types. */
typedef struct {
    const instruction *step;
    oc_object *operands[MAX_OPERANDS], *a, *b, *made;
    const int64_t *n;
    bool flag;
    outcome *result;
} call;

static oc_status give(call *c, oc_object *object) {
    c->made = object;
    return object != NULL ? OC_OK : OC_NO_MEMORY;
}

/* For calls that leave a borrowed reference in `made`. */
static oc_status keep(call *c, oc_status status) {
    return status == OC_OK ? give(c, oc_incref(c->made)) : status;
}

static oc_status make_trap(call *c) {
    trap *key = (trap *)oc_object_new(rt, &trap_type, sizeof *key);
    key->hash = c->n[0];
    key->action = (trap_action)c->n[1];
    return give(c, &key->head);
}

static oc_status make_tuple(call *c, oc_object *const *items, size_t count) {
    oc_object *tuple = oc_tuple_new(rt, count);
    for (size_t i = 0; i < count; i++)
        oc_tuple_set_item(tuple, i, oc_incref(items[i]));
    return give(c, tuple);
}

static oc_status repr(call *c) {
    oc_text text = {0};
    oc_status status = oc_object_repr(rt, c->a, &text);
    if (status == OC_OK)
        g_string_append_len(c->result->text, text.data, text.length);
    oc_text_release(rt, &text);
    return status;
}

static oc_status divmod(call *c) {
    oc_object *parts[2];
    oc_status status = oc_int_divmod(rt, c->a, c->b, &parts[0], &parts[1]);
    if (status == OC_OK) {
        status = make_tuple(c, parts, 2);
        oc_decref(rt, parts[0]);
        oc_decref(rt, parts[1]);
    }
    return status;
}

static oc_status search_tuple(call *c) {
    size_t found;
    oc_status status = c->step->op == OP_TUPLE_COUNT
                           ? oc_tuple_count(rt, c->a, c->b, &found)
                           : oc_tuple_index(rt, c->a, c->b, c->n[0], c->n[1], &found);
    return status == OC_OK ? oc_int_box(rt, (int64_t)found, &c->made) : status;
}

static oc_status contains_batch(call *c) {
    bool found[64];
    size_t count = oc_tuple_length(c->b);
    oc_status status = oc_set_contains_batch(rt, c->a, oc_tuple_items(c->b), count, found);
    for (size_t i = 0; status == OC_OK && i < count; i++)
        c->result->number |= (int64_t)found[i] << i;
    return status;
}

static oc_status display(call *c) {
    oc_object *keys[MAX_OPERANDS / 2], *values[MAX_OPERANDS / 2];
    size_t count = c->step->operand_count / 2;
    for (size_t i = 0; i < count; i++) {
        keys[i] = c->operands[2 * i];
        values[i] = c->operands[2 * i + 1];
    }
    return oc_dict_from_items(rt, keys, values, count, &c->made);
}

/* For calls that leave NULL in `made` if a key is absent. */
static oc_status or_else(call *c, oc_status status, oc_object *fallback) {
    return status == OC_OK && c->made == NULL ? give(c, oc_incref(fallback)) : status;
}

static oc_status dispatch(call *c) {
    const instruction *step = c->step;
    oc_object *a = c->a, *b = c->b, **made = &c->made;
    const int64_t *n = c->n;
    int64_t *number = &c->result->number;
    switch (step->op) {
    case OP_CONSTANT:
        return give(c, n[0] == NUMBER_OMITTED ? oc_none() : oc_bool(n[0]));
    case OP_MOVE:
        return give(c, oc_incref(a));
    case OP_HASH:
        return oc_object_hash(rt, a, number);
    case OP_COMPARE:
        return oc_object_compare(rt, a, b, (oc_compare_op)n[0], &c->flag);
    case OP_REPR:
        return repr(c);
    case OP_SIZEOF:
        *number = (int64_t)oc_object_sizeof(a);
        return OC_OK;
    case OP_ITER:
        return oc_object_iter(rt, a, made);
    case OP_NEXT:
        return oc_iterator_next(rt, a, made);
    case OP_TRAP:
        return make_trap(c);

    case OP_INT_FROM_I64:
        return give(c, oc_int_from_i64(rt, n[0]));
    case OP_INT_FROM_U64:
        return give(c, oc_int_from_u64(rt, (uint64_t)n[0]));
    case OP_INT_FROM_TEXT:
        return oc_int_from_text(rt, step->data, step->size, made);
    case OP_INT_FROM_DIGITS:
        return oc_int_from_digits(rt, n[0], (const oc_digit *)step->data, step->size / 4, made);
    case OP_INT_TO_I64:
        return oc_int_to_i64(a, number);
    case OP_INT_TO_U64:
        return oc_int_to_u64(a, (uint64_t *)number);
    case OP_INT_SHAPE:
        *number = 4 * oc_int_sign(a) + 2 * oc_int_is_compact(a) + oc_int_is_nonnegative_compact(a);
        return OC_OK;
    case OP_INT_ADD:
        return oc_int_add(rt, a, b, made);
    case OP_INT_SUBTRACT:
        return oc_int_subtract(rt, a, b, made);
    case OP_INT_MULTIPLY:
        return oc_int_multiply(rt, a, b, made);
    case OP_INT_DIVMOD:
        return divmod(c);
    case OP_INT_NEGATE:
        return give(c, oc_int_negate(rt, a));
    case OP_INT_COPY:
        return give(c, oc_int_copy(rt, a));
    case OP_FLOAT_FROM_BITS:
        return give(c, oc_float_new(rt, double_from_bits(n[0])));
    case OP_STR_FROM_UNITS:
        return oc_str_from_units(rt, n[0], step->data, step->size / n[0], made);
    case OP_STR_FROM_UTF8:
        return oc_str_from_utf8(rt, step->data, step->size, made);
    case OP_BYTES_NEW:
        return give(c, oc_bytes_new(rt, step->data, step->size));

    case OP_TUPLE_PACK:
        return give(c, oc_tuple_from_array(rt, c->operands, step->operand_count));
    case OP_TUPLE_NEW:
        return make_tuple(c, c->operands, step->operand_count);
    case OP_TUPLE_CALL:
        return oc_tuple_call(rt, &oc_tuple_type, &a, 1, made);
    case OP_TUPLE_SUBTYPE:
        return oc_tuple_call(rt, &subtuple_type, &a, 1, made);
    case OP_TUPLE_GET:
        return keep(c, oc_tuple_get(a, n[0], made));
    case OP_TUPLE_SLICE:
        return oc_tuple_slice(rt, a, n[0], n[1], n[2], made);
    case OP_TUPLE_GET_SLICE:
        return give(c, oc_tuple_get_slice(rt, a, n[0], n[1]));
    case OP_TUPLE_CONCAT:
        return give(c, oc_tuple_concat(rt, a, b));
    case OP_TUPLE_REPEAT:
        return give(c, oc_tuple_repeat(rt, a, n[0]));
    case OP_TUPLE_CONTAINS:
        return oc_tuple_contains(rt, a, b, &c->flag);
    case OP_TUPLE_COUNT:
    case OP_TUPLE_INDEX:
        return search_tuple(c);

    case OP_LIST_NEW:
        return give(c, oc_list_from_array(rt, c->operands, step->operand_count));
    case OP_LIST_APPEND:
        return oc_list_append(rt, a, b);
    case OP_LIST_GET:
        return keep(c, oc_list_get(a, n[0], made));
    case OP_LIST_SET:
        return oc_list_set(rt, a, n[0], b);
    case OP_LIST_POP:
        return oc_list_pop(rt, a, n[0], made);
    case OP_LIST_CLEAR:
        oc_list_clear(rt, a);
        return OC_OK;
    case OP_LIST_SORT:
        return oc_list_sort(rt, a);

    case OP_SET_NEW:
        return oc_set_from_iterable(rt, a, made);
    case OP_FROZENSET_NEW:
        return oc_frozenset_from_iterable(rt, a, made);
    case OP_SET_COPY:
        return give(c, oc_set_copy(rt, a));
    case OP_SET_ADD:
        return oc_set_add(rt, a, b);
    case OP_SET_ADD_BATCH:
        return oc_set_add_batch(rt, a, oc_tuple_items(b), oc_tuple_length(b));
    case OP_SET_CONTAINS:
        return oc_set_contains(rt, a, b, &c->flag);
    case OP_SET_CONTAINS_BATCH:
        return contains_batch(c);
    case OP_SET_DISCARD:
        return oc_set_discard(rt, a, b, NULL);
    case OP_SET_REMOVE:
        return oc_set_remove(rt, a, b);
    case OP_SET_POP:
        return oc_set_pop(rt, a, made);
    case OP_SET_CLEAR:
        return oc_set_clear(rt, a);
    case OP_SET_UNION:
        return oc_set_union(rt, a, b, made);
    case OP_SET_INTERSECTION:
        return oc_set_intersection(rt, a, b, made);
    case OP_SET_DIFFERENCE:
        return oc_set_difference(rt, a, b, made);
    case OP_SET_SYMMETRIC_DIFFERENCE:
        return oc_set_symmetric_difference(rt, a, b, made);
    case OP_SET_UPDATE:
        return oc_set_update(rt, a, b);
    case OP_SET_INTERSECTION_UPDATE:
        return oc_set_intersection_update(rt, a, b);
    case OP_SET_DIFFERENCE_UPDATE:
        return oc_set_difference_update(rt, a, b);
    case OP_SET_SYMMETRIC_DIFFERENCE_UPDATE:
        return oc_set_symmetric_difference_update(rt, a, b);
    case OP_SET_IS_SUBSET:
        return oc_set_is_subset(rt, a, b, &c->flag);
    case OP_SET_IS_SUPERSET:
        return oc_set_is_superset(rt, a, b, &c->flag);
    case OP_SET_IS_DISJOINT:
        return oc_set_is_disjoint(rt, a, b, &c->flag);

    case OP_DICT_NEW:
        return give(c, oc_dict_new(rt));
    case OP_DICT_PRESIZED:
        return give(c, oc_dict_new_presized(rt, n[0]));
    case OP_DICT_DISPLAY:
        return display(c);
    case OP_DICT_CALL:
        return oc_dict_from_iterable(rt, a, made);
    case OP_DICT_FROM_KEYS:
        return oc_dict_from_keys(rt, a, b, made);
    case OP_DICT_COPY:
        return oc_dict_copy(rt, a, made);
    case OP_DICT_GET:
        return keep(c, or_else(c, oc_dict_get(rt, a, b, made), oc_none()));
    case OP_DICT_CONTAINS:
        return oc_dict_contains(rt, a, b, &c->flag);
    case OP_DICT_SET:
        return oc_dict_set(rt, a, b, c->operands[2]);
    case OP_DICT_SET_DEFAULT:
        return keep(c, oc_dict_set_default(rt, a, b, c->operands[2], made));
    case OP_DICT_DELETE:
        return oc_dict_delete(rt, a, b);
    case OP_DICT_POP:
        return or_else(c, oc_dict_pop(rt, a, b, made), c->operands[2]);
    case OP_DICT_POP_ITEM:
        return oc_dict_pop_item(rt, a, made);
    case OP_DICT_CLEAR:
        oc_dict_clear(rt, a);
        return OC_OK;
    case OP_DICT_MERGE:
        return oc_dict_merge(rt, a, b, n[0]);
    case OP_DICT_UPDATE:
        return oc_dict_update(rt, a, b);
    case OP_DICT_UNION:
        return oc_dict_union(rt, a, b, made);
    case OP_DICT_KEYS:
        return give(c, oc_dict_keys_view(rt, a));
    case OP_DICT_VALUES:
        return give(c, oc_dict_values_view(rt, a));
    case OP_DICT_ITEMS:
        return give(c, oc_dict_items_view(rt, a));
    case OP_DICT_REVERSED:
        return oc_dict_reversed(rt, a, made);
    case OP_VIEW_LENGTH:
        *number = (int64_t)oc_dict_view_length(a);
        return OC_OK;
    case OP_VIEW_CONTAINS:
        return oc_dict_view_contains(rt, a, b, &c->flag);
    case OP_VIEW_UNION:
        return oc_dict_view_union(rt, a, b, made);
    case OP_VIEW_INTERSECTION:
        return oc_dict_view_intersection(rt, a, b, made);
    case OP_VIEW_DIFFERENCE:
        return oc_dict_view_difference(rt, a, b, made);
    case OP_VIEW_SYMMETRIC_DIFFERENCE:
        return oc_dict_view_symmetric_difference(rt, a, b, made);
    case OP_VIEW_IS_DISJOINT:
        return oc_dict_view_is_disjoint(rt, a, b, &c->flag);

    case OP_GC_COLLECT:
        return oc_int_box(rt, (int64_t)oc_gc_collect(rt, (int)n[0]), made);
    case OP_GC_THRESHOLDS:
        oc_gc_set_thresholds(rt, n[0], n[1], n[2]);
        return OC_OK;
    case OP_GC_ENABLE:
        c->flag = oc_gc_set_enabled(rt, n[0]);
        return OC_OK;
    default:
        g_assert_not_reached();
    }
}

void model_execute(const instruction *step, outcome *result) {
    call c = {.step = step,
              .a = step->operands[0],
              .b = step->operands[1],
              .n = step->numbers,
              .result = result};
    for (size_t i = 0; i < step->operand_count; i++)
        c.operands[i] = step->operands[i];
    oc_status status = dispatch(&c);
    result->error = status == OC_OK ? NULL : oc_status_name(status);
    result->object = c.made;
    result->number |= c.flag;
}
