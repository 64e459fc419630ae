/* The float type. */
#include "float_text.h"
#include "scalar.h"

#include <oc/float.h>
#include <oc/int.h>

#include <math.h>

/* Matches _Py_HashDouble. 2^61 is 1 modulo the prime, so only the exponent modulo 61 matters. */
oc_hash oc_float_hash(const oc_object *number) {
    enum { INFINITY_HASH = 314159, MAKE_POSITIVE = 18 * OC_HASH_BITS };
    double value = oc_float_value(number);
    if (OC_UNLIKELY(!isfinite(value)))
        return isnan(value) ? oc_hash_address(number) : oc_residue_hash(INFINITY_HASH, value < 0);
    oc_float_parts parts = oc_float_split(value);
    unsigned bits = (unsigned)(parts.exponent + MAKE_POSITIVE) % OC_HASH_BITS;
    return oc_residue_hash(oc_residue_shift(parts.mantissa, bits), value < 0);
}

static oc_status float_hash(oc_runtime *rt, oc_object *self, oc_hash *hash) {
    (void)rt;
    *hash = oc_float_hash(self);
    return OC_OK;
}

static oc_status float_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                               bool *result) {
    (void)rt;
    double left = oc_float_value(self);
    if (oc_is_float(other)) {
        double right = oc_float_value(other);
        *result = isunordered(left, right)
                      ? op == OC_NE
                      : oc_order_satisfies((left > right) - (left < right), op);
    } else if (oc_is_int(other)) {
        *result =
            isnan(left) ? op == OC_NE : oc_order_satisfies(-oc_int_order_double(other, left), op);
    } else {
        return OC_NOT_IMPLEMENTED;
    }
    return OC_OK;
}

static oc_status float_repr(oc_runtime *rt, oc_object *self, oc_text *text) {
    char digits[FLOAT_TEXT_SIZE];
    return oc_text_append(rt, text, digits, oc_float_text(oc_float_value(self), digits));
}

static size_t float_size_of(const oc_object *self) {
    (void)self;
    return sizeof(oc_float);
}

/* No `dealloc`: oc_decref puts a float on its freelist. */
const oc_type oc_float_type = {
    .name = "float",
    .hash = float_hash,
    .compare = float_compare,
    .repr = float_repr,
    .size_of = float_size_of,
};
