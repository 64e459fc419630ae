#include "visible.h"

#include "observe.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_set(const void *object) {
    return model_kind(object) == KIND_SET || model_kind(object) == KIND_FROZENSET;
}

static bool shows_set_order(const instruction *step) {
    if (step->operand_count == 0)
        return false;
    const void *last = step->operands[step->operand_count - 1];
    switch (step->op) {
    case OP_SET_POP:
    case OP_ITER:
    case OP_TUPLE_CALL:
    case OP_TUPLE_SUBTYPE:
    case OP_DICT_FROM_KEYS:
        return is_set(step->operands[0]);
    case OP_DICT_CALL:
    case OP_DICT_UPDATE:
        return is_set(last) || observe_holds(last, KIND_SET) || observe_holds(last, KIND_FROZENSET);
    default:
        return false;
    }
}

bool visible_may_differ(const instruction *step, unsigned allowed) {
    const void *first = step->operands[0];
    switch (step->op) {
    case OP_HASH:
        return (allowed & ALLOWS_FROZENSET_HASH) && observe_may_hash_frozenset(first);
    case OP_SIZEOF:
        return (allowed & ALLOWS_TABLE_BYTES) && (is_set(first) || model_kind(first) == KIND_DICT);
    case OP_GC_COLLECT:
        return allowed & ALLOWS_COLLECTION_TIMES;
    case OP_TRAP:
        return allowed & ALLOWS_COMPARISON_ORDER;
    default:
        return (allowed & ALLOWS_SET_ORDER) && shows_set_order(step);
    }
}

static int by_byte(const void *left, const void *right) {
    return *(const unsigned char *)left - *(const unsigned char *)right;
}

void visible_describe(GString *out, const instruction *step, const outcome *result,
                      void *const *registers, unsigned allowed) {
    bool any_order = allowed & ALLOWS_SET_ORDER;
    if (result->error != NULL) {
        g_string_append(out, result->error);
    } else if (step->op == OP_REPR) {
        if (any_order)
            qsort(result->text->str, result->text->len, 1, by_byte);
        g_string_append_printf(out, "%08x", g_string_hash(result->text));
    } else if (result->object != NULL) {
        observe_value(g_string_append_c(out, '='), result->object, any_order);
    } else {
        g_string_append_printf(out, "%" PRId64, result->number);
    }
    g_string_append(out, " |");
    for (size_t i = 0; i < MIN(step->operand_count, 2); i++)
        observe_value(out, registers[step->sources[i]], any_order);
    /* Traps act on it. */
    observe_value(out, registers[0], any_order);
}
