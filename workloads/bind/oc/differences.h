/* Where a binding cannot run a workload, or runs it with another meaning. Our core is the measure.
 */
#pragma once

#include "workload.h"

static inline bool wl_binding_runs(const wl_workload *workload) {
    (void)workload;
    return true;
}

static inline const char *wl_binding_difference(const wl_workload *workload) {
    (void)workload;
    return NULL;
}
