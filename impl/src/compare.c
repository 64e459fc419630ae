/* Comparing any two objects, and tuples and lists item by item. */
#include "containers.h"
#include "equality.h"
#include "memory.h"
#include "recursion.h"

#include <oc/list.h>
#include <oc/tuple.h>

/* A pair of items that are equal, and so leave the verdict to what follows them. */
enum { TIE = 2 };

static oc_status ask_type(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                          bool *result) {
    if (self->type->compare == NULL)
        return OC_NOT_IMPLEMENTED;
    return self->type->compare(rt, self, other, op, result);
}

/* As do_richcompare: each operand gets a turn, a subtype on the right first. */
static OC_NOINLINE oc_verdict compare_by_type(oc_runtime *rt, oc_object *left, oc_object *right,
                                              oc_compare_op op) {
    static const oc_compare_op reflected[] = {[OC_LT] = OC_GT, [OC_LE] = OC_GE, [OC_EQ] = OC_EQ,
                                              [OC_NE] = OC_NE, [OC_GT] = OC_LT, [OC_GE] = OC_LE};
    if (!oc_recursion_enter(rt))
        return OC_RECURSION_ERROR;
    bool result = false;
    bool right_first = left->type != right->type && oc_type_is_subtype(right->type, left->type);
    oc_status status = OC_NOT_IMPLEMENTED;
    if (right_first)
        status = ask_type(rt, right, left, reflected[op], &result);
    if (status == OC_NOT_IMPLEMENTED)
        status = ask_type(rt, left, right, op, &result);
    if (status == OC_NOT_IMPLEMENTED && !right_first)
        status = ask_type(rt, right, left, reflected[op], &result);
    oc_recursion_leave(rt);
    if (status != OC_NOT_IMPLEMENTED)
        return status == OC_OK ? result : status;
    if (op == OC_EQ || op == OC_NE)
        return (left == right) == (op == OC_EQ);
    return OC_TYPE_ERROR;
}

OC_INLINE oc_verdict verdict_of_order(int64_t order, oc_compare_op op) {
    return order == 0 ? TIE : oc_order_satisfies(order, op);
}

OC_INLINE oc_verdict break_tie(oc_verdict verdict, oc_compare_op op) {
    return verdict == TIE ? oc_order_satisfies(0, op) : verdict;
}

OC_INLINE bool both_compact_ints(const oc_object *left, const oc_object *right) {
    return left->type == &oc_int_type && right->type == &oc_int_type &&
           oc_int_both_compact(left, right);
}

OC_INLINE int64_t compact_order(const oc_object *left, const oc_object *right) {
    return oc_int_compact_value(left) - oc_int_compact_value(right);
}

OC_INLINE oc_verdict decide_floats(double left, double right, oc_compare_op op) {
    if (__builtin_isunordered(left, right))
        return op == OC_NE;
    return verdict_of_order((left > right) - (left < right), op);
}

OC_INLINE oc_verdict decide_strs(const oc_object *left, const oc_object *right, oc_compare_op op) {
    if (op == OC_EQ || op == OC_NE)
        return oc_str_equal(left, right) ? TIE : op == OC_NE;
    return verdict_of_order(oc_str_order(left, right), op);
}

static OC_NOINLINE oc_verdict decide_by_type(oc_runtime *rt, oc_object *left, oc_object *right,
                                             oc_compare_op op) {
    oc_verdict equal = compare_by_type(rt, left, right, OC_EQ);
    if (equal != 0)
        return equal < 0 ? equal : TIE;
    return op == OC_EQ || op == OC_NE ? op == OC_NE : compare_by_type(rt, left, right, op);
}

static bool surely_equal_tuples(const oc_tuple *left, const oc_tuple *right, int levels);

OC_INLINE bool surely_equal(const oc_object *left, const oc_object *right, int levels) {
    if (left->type == &oc_tuple_type && right->type == &oc_tuple_type)
        return surely_equal_tuples((const oc_tuple *)left, (const oc_tuple *)right, levels);
    return oc_scalars_equal(left, right) == 1;
}

static bool surely_equal_tuples(const oc_tuple *left, const oc_tuple *right, int levels) {
    if (left->length != right->length || levels == 0)
        return false;
    for (size_t i = 0; i < left->length; i++)
        if (left->items[i] != right->items[i] &&
            !surely_equal(left->items[i], right->items[i], levels - 1))
            return false;
    return true;
}

bool oc_surely_equal(const oc_object *left, const oc_object *right) {
    enum { MOST_LEVELS = 4 };
    return surely_equal(left, right, MOST_LEVELS);
}

static oc_verdict decide_tuples(oc_runtime *rt, const oc_tuple *left, const oc_tuple *right,
                                oc_compare_op op, size_t index);

/* What a pair of items makes of `op` between their sequences. CPython tests them for equality and
 * then orders them; built-in types give both answers at once, so nested tuples take linear time. */
OC_INLINE oc_verdict decide_items(oc_runtime *rt, oc_object *left, oc_object *right,
                                  oc_compare_op op) {
    const oc_type *type = left->type;
    if (type != right->type)
        return decide_by_type(rt, left, right, op);
    if (type == &oc_int_type)
        return verdict_of_order(oc_int_both_compact(left, right) ? compact_order(left, right)
                                                                 : oc_int_order(left, right),
                                op);
    if (type == &oc_str_type)
        return decide_strs(left, right, op);
    if (type == &oc_float_type)
        return decide_floats(oc_float_value(left), oc_float_value(right), op);
    if (type != &oc_tuple_type)
        return decide_by_type(rt, left, right, op);
    if (!oc_recursion_enter(rt))
        return OC_RECURSION_ERROR;
    oc_verdict verdict = decide_tuples(rt, (oc_tuple *)left, (oc_tuple *)right, op, 0);
    oc_recursion_leave(rt);
    return verdict;
}

static oc_verdict decide_tuples(oc_runtime *rt, const oc_tuple *left, const oc_tuple *right,
                                oc_compare_op op, size_t index) {
    for (; index < left->length && index < right->length; index++) {
        if (left->items[index] == right->items[index])
            continue;
        oc_verdict verdict = decide_items(rt, left->items[index], right->items[index], op);
        if (verdict != TIE)
            return verdict;
    }
    return verdict_of_order((int64_t)(left->length - right->length), op);
}

static OC_NOINLINE oc_verdict compare_tuples_from(oc_runtime *rt, const oc_tuple *left,
                                                  const oc_tuple *right, oc_compare_op op,
                                                  size_t index) {
    return break_tie(decide_tuples(rt, left, right, op, index), op);
}

/* As tuple_richcompare. Needs no stack frame for as long as the items are identical or small. */
OC_INLINE oc_verdict compare_tuples(oc_runtime *rt, const oc_tuple *left, const oc_tuple *right,
                                    oc_compare_op op) {
    size_t shared = left->length < right->length ? left->length : right->length;
    for (size_t i = 0; i < shared; i++) {
        const oc_object *a = left->items[i], *b = right->items[i];
        if (a == b)
            continue;
        if (OC_UNLIKELY(!both_compact_ints(a, b)))
            return compare_tuples_from(rt, left, right, op, i);
        int64_t order = compact_order(a, b);
        if (order != 0)
            return oc_order_satisfies(order, op);
    }
    return oc_order_satisfies((int64_t)(left->length - right->length), op);
}

static OC_NOINLINE oc_verdict compare_others(oc_runtime *rt, oc_object *left, oc_object *right,
                                             oc_compare_op op) {
    const oc_type *type = left->type;
    if (type == right->type &&
        (type == &oc_int_type || type == &oc_str_type || type == &oc_float_type))
        return break_tie(decide_items(rt, left, right, op), op);
    return compare_by_type(rt, left, right, op);
}

oc_verdict oc_object_compare_slow(oc_runtime *rt, oc_object *left, oc_object *right,
                                  oc_compare_op op) {
    if (left->type == &oc_tuple_type && right->type == &oc_tuple_type)
        return compare_tuples(rt, (oc_tuple *)left, (oc_tuple *)right, op);
    if (both_compact_ints(left, right))
        return oc_order_satisfies(compact_order(left, right), op);
    return compare_others(rt, left, right, op);
}

oc_status oc_tuple_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                           bool *result) {
    if (!oc_is_tuple(other))
        return OC_NOT_IMPLEMENTED;
    return oc_verdict_split(compare_tuples_from(rt, (oc_tuple *)self, (oc_tuple *)other, op, 0),
                            result);
}

/* As list_richcompare. A comparison can change either list, so nothing is kept across one. */
oc_status oc_list_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                          bool *result) {
    if (!oc_is_list(other))
        return OC_NOT_IMPLEMENTED;
    const oc_list *left = (oc_list *)self, *right = (oc_list *)other;
    bool lengths_decide = (op == OC_EQ || op == OC_NE) && left->length != right->length;
    for (size_t i = 0; !lengths_decide && i < left->length && i < right->length; i++) {
        if (left->items[i] == right->items[i])
            continue;
        oc_object *a = oc_incref(left->items[i]), *b = oc_incref(right->items[i]);
        oc_verdict verdict = decide_items(rt, a, b, op);
        oc_decref(rt, a);
        oc_decref(rt, b);
        if (verdict != TIE)
            return oc_verdict_split(verdict, result);
    }
    *result = oc_order_satisfies((int64_t)(left->length - right->length), op);
    return OC_OK;
}
