/* How a workload says why it returns false. Each call returns false, to be passed on. */
#pragma once

#include "workload.h"

__attribute__((cold, format(printf, 2, 3))) bool wl_fail(wl_context *context, const char *format,
                                                         ...);

/* The same when the user's input is to blame. */
__attribute__((cold, format(printf, 2, 3))) bool wl_reject_input(wl_context *context,
                                                                 const char *format, ...);
