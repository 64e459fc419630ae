/* The freelists of CPython 3.14 (pycore_freelist_state.h), and the texts that traces share. */
#include "trace_format.h"

#include <stdarg.h>
#include <stdio.h>

#define TUPLES(n)                                                                                  \
    { "tuple." #n, "tuple", TRACE_TUPLE_BASE_BYTES + 8 * (n), 2000 }

// clang-format off
const trace_list_info trace_lists[TRACE_LISTS] = {
    TUPLES(1), TUPLES(2), TUPLES(3), TUPLES(4), TUPLES(5), TUPLES(6), TUPLES(7),
    TUPLES(8), TUPLES(9), TUPLES(10), TUPLES(11), TUPLES(12), TUPLES(13), TUPLES(14),
    TUPLES(15), TUPLES(16), TUPLES(17), TUPLES(18), TUPLES(19), TUPLES(20),
    [TRACE_LIST_INT] = {"int", "int", 32, 100},
    [TRACE_LIST_INT2] = {"int2", "int", 32, 0},
    [TRACE_LIST_FLOAT] = {"float", "float", 24, 100},
    [TRACE_LIST_SET] = {"set", "set", 216, 0},
    [TRACE_LIST_FROZENSET] = {"set", "frozenset", 216, 0},
    [TRACE_LIST_LIST] = {"list", "list", 56, 80},
    [TRACE_LIST_LIST_ITER] = {"list_iter", "list_iterator", 48, 10},
    [TRACE_LIST_TUPLE_ITER] = {"tuple_iter", "tuple_iterator", 48, 10},
    [TRACE_LIST_DICT] = {"dict", "dict", 64, 80},
    [TRACE_LIST_DICT_KEYS] = {"dict_keys", NULL, 120, 80},
    [TRACE_LIST_SLICE] = {"slice", "slice", 56, 1},
    [TRACE_LIST_RANGE] = {"range", "range", 48, 6},
    [TRACE_LIST_RANGE_ITER] = {"range_iter", "range_iterator", 40, 6},
    [TRACE_LIST_CONTEXT] = {"context", "_contextvars.Context", 64, 255},
    [TRACE_LIST_ASYNC_GEN_VALUE] = {"async_gen_value", "async_generator_wrapped_value", 40, 80},
    [TRACE_LIST_ASYNC_GEN_SEND] = {"async_gen_send", "async_generator_asend", 56, 80},
    [TRACE_LIST_FUTURE_ITER] = {"future_iter", "_asyncio.FutureIter", 40, 255},
    [TRACE_LIST_STR_WRITER] = {"str_writer", NULL, 56, 1},
    [TRACE_LIST_BUILTIN_FUNCTION] = {"builtin_function", "builtin_function_or_method", 72, 16},
    [TRACE_LIST_BUILTIN_METHOD] = {"builtin_method", "builtin_method", 80, 16},
    [TRACE_LIST_METHOD] = {"method", "method", 64, 20},
};
// clang-format on

bool trace_fail(trace_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

const char *trace_ending_warning(trace_ending ending) {
    switch (ending) {
    case TRACE_ENDED_NORMALLY:
        break;
    case TRACE_ENDED_ABRUPTLY:
        return "the trace is cut short: the program left without shutting Python down, as with "
               "os._exit or exec";
    case TRACE_ENDED_BY_SIGNAL:
        return "the trace is cut short: a signal killed the program";
    case TRACE_ENDED_AT_SIZE_LIMIT:
        return "the trace is cut short: it reached --max-size";
    case TRACE_ENDED_WITHOUT_TRACER:
        return "the trace is cut short: tracemalloc or another tool took the interpreter's one "
               "object tracer";
    case TRACE_ENDED_BY_EXEC:
        return "the trace is cut short: the program called exec, and what it became is not in it";
    case TRACE_ENDED_WITH_COMMAND:
        return "the trace is cut short: the process was still running when the command ended";
    case TRACE_ENDED_WITH_FILE:
        return "the trace is cut short: the file is truncated, as after a kill or a full disk, so "
               "only its complete chunks count";
    }
    return NULL;
}
