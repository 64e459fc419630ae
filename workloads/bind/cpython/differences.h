/* Where this release of CPython cannot run a workload, or runs it with another meaning. */
#pragma once

#include "cpython.h"

#include "workload.h"

static inline bool wl_binding_runs(const wl_workload *workload) {
    return CPYTHON_FREE_THREADED || !(workload->flags & WL_THREADED);
}

static inline const char *wl_binding_difference(const wl_workload *workload) {
    if ((workload->flags & WL_NEEDS_TUPLE_HASH_CACHE) && !CPYTHON_HAS_TUPLE_HASH_CACHE)
        return "its tuples have no hash cache, so every hash is computed";
    if ((workload->flags & WL_NEEDS_COLLECTOR) && !CPYTHON_IS_THE_CORES_RELEASE)
        return "its collector need not run when that of 3.14.8 does";
    return NULL;
}
