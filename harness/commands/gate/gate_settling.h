/* The RSS that an allocator keeps once its timers have had a while to give memory back. */
#pragma once

#include "pass.h"

/* Long enough for jemalloc, the slowest, to give back a good part of what it will. */
#define GATE_SETTLE_MS 3000

/* One fresh process. */
typedef struct {
    const arm *arm;
    const job *job;
    /* What comes of it: NAN and the reason, to free, if it failed. */
    double settled_bytes;
    char *error;
} settling;

/* They mostly wait, so as many run at once as the memory holds, if each takes `footprint_bytes`. */
bool gate_settle(settling *all, guint count, const pass_options *options, double footprint_bytes,
                 GError **error);
