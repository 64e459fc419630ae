/* A workload's own arrays: off the heap, and counted so that a breakdown can name them. */
#pragma once

#include "workload.h"

/* `count` zeroed items, aligned to a cache line and already resident, so that a timed pass takes
 * no page fault on them. Adds to context->scratch_bytes. NULL, with the error set, on failure. */
void *wl_scratch_new(wl_context *context, size_t count, size_t item_size);

/* A NULL array is ignored. */
void wl_scratch_free(wl_context *context, void *items);

/* `count` times the context's scale, and at least 1. */
size_t wl_scaled(const wl_context *context, size_t count);
