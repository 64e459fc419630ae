/* The harness's one error domain. An error's code is the exit status that it leads to. */
#pragma once

#include <glib.h>

typedef enum {
    EXIT_FINE = 0,
    EXIT_REGRESSION = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_RUN_FAILED = 3,
    /* Nothing was judged, or not what was meant. */
    EXIT_NOT_JUDGED = 4,
} exit_status;

#define OBJBENCH_ERROR g_quark_from_static_string("objbench-error")

/* Each sets the error from a printf format and gives FALSE, for `return fail_input(error, ...)`.
 * An error from another domain, such as GLib's for a file, counts as bad input. */
#define fail_input(error, ...)                                                                     \
    (g_set_error(error, OBJBENCH_ERROR, EXIT_BAD_INPUT, __VA_ARGS__), FALSE)
#define fail_unjudged(error, ...)                                                                  \
    (g_set_error(error, OBJBENCH_ERROR, EXIT_NOT_JUDGED, __VA_ARGS__), FALSE)
#define fail_run(error, ...)                                                                       \
    (g_set_error(error, OBJBENCH_ERROR, EXIT_RUN_FAILED, __VA_ARGS__), FALSE)
