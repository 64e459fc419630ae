/* How a call reports failure. A failed call leaks nothing and, unless its comment says otherwise,
 * changes nothing. Output parameters are written only on success. */
#pragma once

#include <oc/linkage.h>

#include <stdbool.h>

OC_BEGIN_DECLS

/* Failures are negative, and named after the exception that CPython raises. */
typedef enum oc_status {
    OC_OK = 0,
    OC_NO_MEMORY = -1,
    OC_TYPE_ERROR = -2,
    OC_VALUE_ERROR = -3,
    OC_INDEX_ERROR = -4,
    OC_KEY_ERROR = -5,
    OC_OVERFLOW_ERROR = -6,
    OC_ZERO_DIVISION_ERROR = -7,
    OC_RECURSION_ERROR = -8,
    OC_RUNTIME_ERROR = -9,
    /* Only from a type's compare function: it does not know the other operand. */
    OC_NOT_IMPLEMENTED = -10,
} oc_status;

/* The exception's name, such as "MemoryError", in static storage. */
const char *oc_status_name(oc_status status);

#define OC_CHECKED __attribute__((warn_unused_result))
#define OC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define OC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* For fast paths whose point is to vanish into the caller. */
#define OC_INLINE static inline __attribute__((always_inline))

/* 1 for yes, 0 for no, or a failing oc_status: an answer that travels in one register. */
typedef int oc_verdict;

OC_INTERNAL OC_INLINE oc_status oc_verdict_split(oc_verdict verdict, bool *answer) {
    if (OC_UNLIKELY(verdict < 0))
        return (oc_status)verdict;
    *answer = verdict != 0;
    return OC_OK;
}

OC_END_DECLS
