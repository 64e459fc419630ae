/* Equality inside containers, deciding the common cases with no call. */
#pragma once

#include <oc/float.h>
#include <oc/int.h>
#include <oc/str.h>

#include <string.h>

/* A verdict that the objects' types have to give. */
enum { OC_UNDECIDED = 2 };

OC_INLINE oc_verdict oc_verdict_negate(oc_verdict verdict) {
    return verdict < 0 ? verdict : !verdict;
}

/* `condition ? yes : no`, in a form that compilers keep free of branches. */
OC_INLINE uintptr_t oc_select(bool condition, uintptr_t yes, uintptr_t no) {
    __asm__("" : "+r"(yes), "+r"(no));
    return __builtin_expect_with_probability(condition, true, 0.5) ? yes : no;
}

OC_INLINE bool oc_exact_ints_equal(const oc_object *left, const oc_object *right) {
    const oc_int *a = (const oc_int *)left, *b = (const oc_int *)right;
    if (a->digits[0] != b->digits[0] || ((a->tag ^ b->tag) & ~(uintptr_t)OC_INT_CACHED) != 0)
        return false;
    return a->tag < OC_INT_COMPACT_LIMIT || oc_int_order(left, right) == 0;
}

/* For two distinct objects. Runs no code of a caller's, so nothing can change meanwhile. */
OC_INLINE oc_verdict oc_scalars_equal(const oc_object *left, const oc_object *right) {
    const oc_type *type = left->type;
    if (type != right->type)
        return OC_UNDECIDED;
    if (OC_LIKELY(type == &oc_int_type))
        return oc_exact_ints_equal(left, right);
    if (type == &oc_str_type)
        return oc_str_equal(left, right);
    if (type == &oc_float_type)
        return oc_float_value(left) == oc_float_value(right);
    return OC_UNDECIDED;
}

OC_INLINE bool oc_same_compact_int(const oc_object *left, const oc_object *right) {
    const oc_int *a = (const oc_int *)left, *b = (const oc_int *)right;
    return OC_LIKELY(left->type == &oc_int_type && right->type == &oc_int_type &&
                     a->tag == b->tag && a->tag < OC_INT_COMPACT_LIMIT &&
                     a->digits[0] == b->digits[0]);
}

OC_INLINE uint64_t oc_words_differ(const char *left, const char *right) {
    uint64_t a, b;
    memcpy(&a, left, sizeof a);
    memcpy(&b, right, sizeof b);
    return a ^ b;
}

/* For two strs: true if they are the same short ASCII text. False proves nothing. The last word of
 * a very short one begins in its header, and those bytes are shifted out. */
OC_INLINE bool oc_same_ascii(const oc_object *left, const oc_object *right) {
    const oc_str *a = (const oc_str *)left, *b = (const oc_str *)right;
    size_t length = a->length;
    if (length != b->length || !(a->state & b->state & OC_STR_ASCII) || length - 1 >= 16)
        return false;
    const char *x = (const char *)(a + 1), *y = (const char *)(b + 1);
    uint64_t last = oc_words_differ(x + length - 8, y + length - 8);
    return (length < 8 ? last >> (64 - 8 * length) : last | oc_words_differ(x, y)) == 0;
}

/* True for equal compact ints, and for tuples whose items are such or identical. False proves
 * nothing. */
OC_INLINE bool oc_plainly_equal(const oc_object *left, const oc_object *right) {
    if (left->type != &oc_tuple_type)
        return oc_same_compact_int(left, right);
    const oc_tuple *a = (const oc_tuple *)left, *b = (const oc_tuple *)right;
    if (right->type != &oc_tuple_type || a->length != b->length)
        return false;
    for (size_t i = a->length; i-- > 0;)
        if (a->items[i] != b->items[i] && !oc_same_compact_int(a->items[i], b->items[i]))
            return false;
    return true;
}

/* What a caller knows of a key, and so which comparisons are worth inlining. */
typedef enum oc_key_type { OC_KEY_ANY, OC_KEY_INT, OC_KEY_STR } oc_key_type;

OC_INLINE bool oc_plainly_equal_to(const oc_object *stored, const oc_object *key,
                                   oc_key_type type) {
    if (type == OC_KEY_STR)
        return oc_is_str(stored) && oc_same_ascii(stored, key);
    return type == OC_KEY_INT ? oc_same_compact_int(stored, key) : oc_plainly_equal(stored, key);
}

/* The same for any ints, floats and strs, in tuples nested a few levels deep. */
bool oc_surely_equal(const oc_object *left, const oc_object *right);

/* As PyObject_RichCompareBool with Py_EQ. Both must stay alive throughout. */
OC_INLINE oc_verdict oc_items_equal(oc_runtime *rt, oc_object *left, oc_object *right) {
    if (left == right)
        return 1;
    oc_verdict equal = oc_scalars_equal(left, right);
    return equal != OC_UNDECIDED ? equal : oc_object_compare_slow(rt, left, right, OC_EQ);
}
