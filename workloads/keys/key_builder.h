/* Makes objects from a parsed key, through either binding. */
#pragma once

#include "objects.h"

#include "keys_file.h"

/* Filling a frozenset takes time quadratic in the members that share a hash. */
#define KEYS_MAX_COLLIDING_MEMBERS 1000
#define KEYS_CROWDED_FORMAT                                                                        \
    "%s:%u:1: a frozenset here is past the limit of %d members with one hash; to study them, "     \
    "write one member a line"

typedef struct key_builder {
    wl_env *env;
    /* Room for the file's stack_values. */
    wl_object **stack;
    /* Enforces the limit above. Timed code leaves it off, after a pass that had it on. */
    bool guarded;
    /* Set when a key was refused for being past that limit. */
    bool crowded;
    /* Optional. Sees each object as it is made, borrowed. Returning false fails the key. */
    bool (*observe)(void *observer, const key_step *step, wl_object *object);
    void *observer;
} key_builder;

/* A new reference to the key at `index`, or NULL if it is crowded or a call failed. */
wl_object *key_build(key_builder *builder, const keys_file *file, size_t index);
