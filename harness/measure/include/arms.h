/* Turns what a user typed, NAME[:setting=value...], into a runner, its settings and environment. */
#pragma once

#include "environment.h"
#include "installation.h"

typedef struct arm {
    /* As typed. */
    char *name;
    /* The allocator, for colours: "jemalloc" for jemalloc-nofreelist:dirty_decay_ms=0. */
    char *family;
    char *version;
    /* Both borrowed. */
    const installation *install;
    const runner_info *runner;
    /* "name=value", those of a preset first. `core_settings` are the ones that change counts. */
    GPtrArray *settings, *core_settings;
    /* The library preloaded to provide malloc, or NULL. */
    char *library;
    /* Keeps the library reachable when LD_PRELOAD cannot spell its path; else -1. */
    int library_fd;
    /* The whole environment of its processes. */
    GStrv environment;
    gboolean is_cpython, freelists;
    /* Arms of one class must agree on checksums. Another tuple hash makes another class. */
    char *checksum_class;
} arm;

void arm_free(arm *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(arm, arm_free)

/* Resolves one arm, and has its runner check the settings and prove the allocator. `allocators`
 * holds users' NAME=LIB.so and may be NULL. */
arm *arm_resolve(const installation *install, const char *spec, const char *const *allocators,
                 GError **error);

/* Adds to `argv` the runner's arguments for this arm, in a mode such as "time". */
void arm_add_arguments(const arm *self, const char *mode, GStrvBuilder *argv);

/* The shared object behind a backend's name or one of `allocators`, as an absolute path. */
char *allocator_library(const installation *install, const char *name,
                        const char *const *allocators, GError **error);

/* Every arm that needs no settings, as named_text: `text` is why it is missing, or NULL. */
GPtrArray *arms_catalogue(const installation *install, const char *const *allocators,
                          GError **error);

/* Resolves a comma-separated list, or with NULL every available arm. A user's allocator that the
 * list does not mention is added to it. Returns an array of arm. */
GPtrArray *arms_resolve(const installation *install, const char *list,
                        const char *const *allocators, GError **error);
