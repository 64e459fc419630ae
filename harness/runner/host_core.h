/* What the host of our core offers beyond host.h: a way to watch the allocator's calls. */
#pragma once

#include "host.h"

/* Returns the allocator that a runtime will use in place of `backend`, which stays valid until
 * its environment is closed. */
typedef oc_allocator host_wrapper(const oc_allocator *backend);

/* `wrap` applies to every environment opened from here on, and `closing` is told of each just
 * before its runtime is freed. Either may be NULL. */
void host_watch(host_wrapper *wrap, void (*closing)(wl_env *env));

/* The backend's own allocator under an open environment, for oc_backend's functions. */
const oc_allocator *host_backend_allocator(wl_env *env);
