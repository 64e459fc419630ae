/* What workloads with several threads need, on a free-threaded CPython. bind/oc/sharing.h says what
 * each call does. */
#pragma once

#include "objects.h"

/* Any object may be shared as it is, at the price of atomic reference counts. */
typedef struct wl_sharing wl_sharing;

static inline bool wl_share(wl_env *env, wl_object *object, wl_sharing **sharing) {
    (void)env, (void)object;
    *sharing = NULL;
    return true;
}

static inline void wl_unshare(wl_env *env, wl_sharing *sharing) {
    (void)env, (void)sharing;
}

/* A new thread may have to stop all the others, and would wait for ever on one that is attached. */
#define WL_WHILE_WAITING(statement)                                                                \
    do {                                                                                           \
        PyThreadState *waiting = PyEval_SaveThread();                                              \
        statement;                                                                                 \
        PyEval_RestoreThread(waiting);                                                             \
    } while (0)
