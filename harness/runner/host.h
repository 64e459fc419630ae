/* Where a runner's objects live: host_core.c for our core on a backend, host_cpython.c for the
 * real interpreter. A runner links one of them. */
#pragma once

#include "backend.h"
#include "sample.h"

/* The host's name, version, settings and presets. Only the fields up to apply_setting are used. */
const oc_backend_ops *host_backend(void);

/* The settings that belong to the objects and not to the allocator. NULL name past the last. */
oc_config_setting host_core_setting(size_t index);
bool host_is_core_setting(const char *name);
bool host_apply_core_setting(const char *name, const char *value, oc_backend_error *error);

/* Call it once the settings are applied. Shows that the right allocator serves the objects. */
bool host_prove(const runner_options *options, oc_backend_error *error);

/* Safe on any thread of our core. NULL when out of memory. With `as_started`, the heap is not
 * empty, like that of an interpreter that has started. */
wl_env *host_open(bool as_started);
void host_close(wl_env *env);

/* Allocates and frees one block, past the freelists. */
void *host_alloc(wl_env *env, size_t size);
void host_release(wl_env *env, void *block);

/* Empties the freelists and has the allocator give back what it can. False if it cannot be asked.
 */
bool host_purge(wl_env *env);

/* The rest exists in the runners that count. This makes the environments to come countable. */
void host_enable_counting(void);
/* Counting covers `env`, and the environments closed between these two calls. */
void host_count_start(wl_env *env);
void host_count_stop(wl_env *env, sample *into);
