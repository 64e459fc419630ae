/* What an allocator gives the harness. A program links exactly one backend, as `oc_backend`. */
#pragma once

#include <oc/allocator.h>
#include <oc/config.h>

#include <stdbool.h>
#include <stddef.h>

OC_BEGIN_DECLS

/* A failed call explains itself here. */
typedef struct oc_backend_error {
    char text[256];
} oc_backend_error;

typedef struct oc_backend_setting {
    const char *name;
    const char *help;
} oc_backend_setting;

/* What the harness may know of the setting `name`. Any other string may be NULL. */
typedef struct oc_setting_facts {
    const char *name;
    const char *default_value;
    /* The values that a sweep tries, separated by commas. */
    const char *sweep;
    /* A sentence that goes with every result that has this setting. */
    const char *caveat;
    /* Of oc_setting_flag. */
    unsigned flags;
} oc_setting_facts;

typedef enum oc_backend_trait {
    /* It gives memory back after a delay, or is not known not to. */
    OC_BACKEND_PURGES_ON_A_TIMER = 1 << 0,
    /* `purge` reaches all that the process's allocators hold. */
    OC_BACKEND_CAN_PURGE = 1 << 1,
    /* Small blocks come from pymalloc's arenas. */
    OC_BACKEND_HAS_ARENAS = 1 << 2,
    /* It passes blocks on to the process's malloc. That malloc's timer is not its own. */
    OC_BACKEND_OVER_MALLOC = 1 << 3,
} oc_backend_trait;

/* A further arm: the backend under fixed settings, written "name=value:name=value". */
typedef struct oc_backend_preset {
    const char *name;
    const char *settings;
} oc_backend_preset;

/* The allocator's own account of its resident memory, in bytes. SIZE_MAX: it cannot tell. */
typedef struct oc_backend_usage {
    /* Blocks in use, at their size class's size. */
    size_t allocated;
    /* Free space in pools or pages that also hold blocks in use. */
    size_t pinned;
    /* Wholly free, resident, and not yet given back to the system. */
    size_t awaiting_purge;
    size_t metadata;
    /* awaiting_purge counts untouched pages too, so it may exceed what is resident. */
    bool awaiting_purge_is_ceiling;
} oc_backend_usage;

/* Only name, version, open and prove are required. */
typedef struct oc_backend_ops {
    const char *name;
    const char *(*version)(void);
    /* Each list ends with a NULL name. */
    const oc_backend_setting *settings;
    const oc_backend_preset *presets;

    /* For settings that an allocator reads as the process starts: adds this one to the
     * environment, with setenv. The harness starts the measured process with the result. */
    bool (*export_setting)(const char *name, const char *value, oc_backend_error *error);
    /* Applies a setting before the first open, and fails unless it reads back as set. */
    bool (*apply_setting)(const char *name, const char *value, oc_backend_error *error);

    /* Fills in an allocator for one runtime, and so for one thread at a time. */
    bool (*open)(oc_allocator *allocator);
    void (*close)(oc_allocator *allocator);

    /* Shows on real blocks that this allocator serves them, and that it owns malloc. `library`,
     * if not NULL, is the shared object that the harness preloaded to own malloc. */
    bool (*prove)(const oc_allocator *allocator, const char *library, oc_backend_error *error);
    /* Gives every free page back to the system now. */
    void (*purge)(const oc_allocator *allocator);
    bool (*usage)(const oc_allocator *allocator, oc_backend_usage *usage);
    /* The size that a live block was rounded up to. */
    size_t (*usable_size)(const oc_allocator *allocator, void *block);

    /* Ends with a NULL name. */
    const oc_setting_facts *facts;
    /* oc_backend_trait bits, under the settings applied so far. Without it a timer is assumed. */
    unsigned (*traits)(void);
    /* A sentence that goes with every result of this backend. */
    const char *caveat;
    /* The arena of a live block: memory that goes back only whole. False if it lies in none. */
    bool (*arena_of)(const oc_allocator *allocator, const void *block, char **start, size_t *size);
    /* Whether the release that is loaded has one of `settings`. Without it, it has them all. */
    bool (*has_setting)(const char *name);
    /* For a preloaded library: the backend of which it is a release, if any. */
    const char *recognised_as;
} oc_backend_ops;

extern const oc_backend_ops oc_backend;

OC_END_DECLS
