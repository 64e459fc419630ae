/* What Python code can see of a step, for comparing CPython with a design that it does not have. */
#pragma once

#include "model.h"

/* What the design is allowed to change. oracle.py has the same names, in this order. */
typedef enum {
    ALLOWS_SET_ORDER = 1 << 0,
    ALLOWS_FROZENSET_HASH = 1 << 1,
    ALLOWS_TABLE_BYTES = 1 << 2,
    ALLOWS_COLLECTION_TIMES = 1 << 3,
    /* Among keys with the same hash, which only a comparison with side effects can tell. */
    ALLOWS_COMPARISON_ORDER = 1 << 4,
} allowance;

/* Whether the step's outcome may differ, so that neither model may take it. */
bool visible_may_differ(const instruction *step, unsigned allowed);

/* Appends the step's outcome and the values of its operands. */
void visible_describe(GString *out, const instruction *step, const outcome *result,
                      void *const *registers, unsigned allowed);
