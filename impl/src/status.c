/* The names of failures. */
#include <oc/status.h>

const char *oc_status_name(oc_status status) {
    switch (status) {
    case OC_OK:
        return "OK";
    case OC_NO_MEMORY:
        return "MemoryError";
    case OC_TYPE_ERROR:
        return "TypeError";
    case OC_VALUE_ERROR:
        return "ValueError";
    case OC_INDEX_ERROR:
        return "IndexError";
    case OC_KEY_ERROR:
        return "KeyError";
    case OC_OVERFLOW_ERROR:
        return "OverflowError";
    case OC_ZERO_DIVISION_ERROR:
        return "ZeroDivisionError";
    case OC_RECURSION_ERROR:
        return "RecursionError";
    case OC_RUNTIME_ERROR:
        return "RuntimeError";
    case OC_NOT_IMPLEMENTED:
        return "NotImplemented";
    }
    return "unknown status";
}
