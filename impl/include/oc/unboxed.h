/* Tuples of known length and item types as plain C values. They are passed and returned by value
 * with no allocation, and become objects only where they are boxed. */
#pragma once

#include <oc/object.h>

OC_BEGIN_DECLS

/* Pairs have types of their own, since these travel in registers. */
typedef struct oc_int_pair {
    int64_t first, second;
} oc_int_pair;

/* Compile callers with -fno-tree-slp-vectorize. Otherwise gcc 12 joins the two registers into a
 * vector by way of the stack, which makes a call ten times slower. */
typedef struct oc_float_pair {
    double first, second;
} oc_float_pair;

/* An item of any other shape. A shape has a letter for each item: 'i' for int, 'f' for float. */
typedef union oc_scalar {
    int64_t as_int;
    double as_float;
} oc_scalar;

/* The value type of a length: typedef OC_UNBOXED_TUPLE(3) triple; */
#define OC_UNBOXED_TUPLE(length)                                                                   \
    struct {                                                                                       \
        oc_scalar items[length];                                                                   \
    }

/* Fails with OC_VALUE_ERROR for an unknown letter in the shape, or OC_NO_MEMORY. */
OC_CHECKED oc_status oc_tuple_box(oc_runtime *rt, const char *shape, const oc_scalar *items,
                                  oc_object **tuple);

/* Converts nothing: an int is no float, though a bool is an int. Fails with OC_TYPE_ERROR unless
 * the object is a tuple of that shape, OC_OVERFLOW_ERROR for an int beyond 64 bits, or
 * OC_VALUE_ERROR for an unknown letter. */
OC_CHECKED oc_status oc_tuple_unbox(const oc_object *object, const char *shape, oc_scalar *items);

/* Each returns NULL when out of memory. */
OC_CHECKED oc_object *oc_int_pair_box(oc_runtime *rt, oc_int_pair pair);
OC_CHECKED oc_object *oc_float_pair_box(oc_runtime *rt, oc_float_pair pair);

/* Each fails as oc_tuple_unbox does. */
OC_CHECKED oc_status oc_int_pair_unbox(const oc_object *object, oc_int_pair *pair);
OC_CHECKED oc_status oc_float_pair_unbox(const oc_object *object, oc_float_pair *pair);

/* divmod(dividend, divisor), rounding down. Fails with OC_ZERO_DIVISION_ERROR, or with
 * OC_OVERFLOW_ERROR for the one quotient that 64 bits cannot hold. */
OC_CHECKED OC_INLINE oc_status oc_int_pair_divmod(int64_t dividend, int64_t divisor,
                                                  oc_int_pair *pair) {
    if (OC_UNLIKELY(divisor == 0))
        return OC_ZERO_DIVISION_ERROR;
    /* Most operands are small and positive. They need no rounding, and many processors divide 32
     * bits several times as fast as 64. */
    if (OC_LIKELY(((uint64_t)dividend | (uint64_t)divisor) >> 32 == 0)) {
        pair->first = (uint32_t)dividend / (uint32_t)divisor;
        pair->second = (uint32_t)dividend % (uint32_t)divisor;
        return OC_OK;
    }
    if (OC_UNLIKELY(divisor == -1 && dividend == INT64_MIN))
        return OC_OVERFLOW_ERROR;
    int64_t quotient = dividend / divisor, remainder = dividend % divisor;
    if (remainder != 0 && (remainder < 0) != (divisor < 0)) {
        quotient--;
        remainder += divisor;
    }
    pair->first = quotient;
    pair->second = remainder;
    return OC_OK;
}

OC_END_DECLS
