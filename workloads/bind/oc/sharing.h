/* What workloads with several threads need, on our core. Each thread has a runtime of its own. */
#pragma once

#include "objects.h"

typedef oc_sharing wl_sharing;

/* Lets every thread use the object and all that it holds, until wl_unshare. */
static inline bool wl_share(wl_env *env, wl_object *object, wl_sharing **sharing) {
    return oc_share(wl_runtime(env), object, sharing) == OC_OK;
}

static inline void wl_unshare(wl_env *env, wl_sharing *sharing) {
    oc_unshare(wl_runtime(env), sharing);
}

/* Goes around a wait for another thread, in which this one uses no object. */
#define WL_WHILE_WAITING(statement) statement
