/* What an arm is. The one parser of NAME[:setting=value...] is here: all else asks the struct. */
#pragma once

#include "named_text.h"

#include <json.h>
#include <stdbool.h>

#define ARM_NO_FREELIST "-nofreelist"
#define ARM_BENEATH "beneath"
#define ARM_GC_THRESHOLD "gc.threshold"
/* It means something to whole programs alone, so no runner hears of it. */
#define ARM_GC_FREEZE "gc.freeze"
#define ARM_VARIABLE_PREFIX "env."

typedef enum {
    /* It gives memory back after a delay, or is not known not to. */
    ARM_PURGES_ON_A_TIMER = 1 << 0,
    /* It can be asked to give back all that is free. */
    ARM_CAN_PURGE = 1 << 1,
    /* Small blocks come from pymalloc's arenas, of which one more or less may stay by chance. */
    ARM_HAS_ARENAS = 1 << 2,
    /* It passes blocks on to the process's malloc, which `beneath` chooses. */
    ARM_OVER_MALLOC = 1 << 3,
} arm_trait;

/* The worst case, for a backend that declares none. */
#define ARM_UNKNOWN_TRAITS ARM_PURGES_ON_A_TIMER

typedef struct arm_spec {
    /* The name without -nofreelist and settings: a backend, a preset, or a user's NAME. */
    char *base;
    /* What runs it: "pymalloc" for pymalloc-tuned, "preload" for a user's allocator. */
    char *backend;
    /* What serves small objects, and what owns malloc. For pymalloc:beneath=jemalloc they are
     * "pymalloc" and "jemalloc"; for cpython-malloc both are "glibc". */
    char *allocator, *malloc;
    /* named_text in order, a preset's first, with `beneath` and the freelists=off of -nofreelist.
     * The last of a name counts. */
    GPtrArray *settings;
    /* named_text: each env.NAME=VALUE, without the prefix. */
    GPtrArray *variables;
    bool is_interpreter;
    /* arm_trait bits. */
    unsigned traits;
} arm_spec;

/* Each function that fills a spec takes one that is zeroed or filled, and replaces it. */
void arm_spec_clear(arm_spec *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(arm_spec, arm_spec_clear)
void arm_spec_copy(arm_spec *self, const arm_spec *from);

/* Splits a list of arms at the commas that are not in a variable's value. No item is empty. */
GStrv arm_list_split(const char *list);

/* Fills in what the text alone says: base, settings and variables. */
bool arm_spec_parse(arm_spec *self, const char *text, GError **error);
/* Puts a preset's "name=value:name=value" before the settings. */
bool arm_spec_add_preset(arm_spec *self, const char *settings, GError **error);
/* Sets `allocator` and `malloc` from the rest. */
void arm_spec_name_allocators(arm_spec *self);
/* What is safe to say of an arm of which only the name is known. */
void arm_spec_of_name(arm_spec *self, const char *name);

/* NULL if the setting was left alone. */
const char *arm_spec_setting(const arm_spec *self, const char *name);
bool arm_spec_has_freelists(const arm_spec *self);
/* Whether the two are the same arm, if the setting `apart` is disregarded. */
bool arm_spec_same_but(const arm_spec *a, const arm_spec *b, const char *apart);
/* The settings and variables as a user writes them; NULL if there are none. Free with g_free. */
char *arm_spec_settings_text(const arm_spec *self);
/* The name of the arm `name` with one more setting, quoted if need be. Free with g_free. */
char *arm_name_with(const char *name, const char *setting, const char *value);

/* Adds the member "spec" to an arm's JSON, or reads it. */
void arm_spec_to_json(const arm_spec *self, json_object *arm);
bool arm_spec_from_json(arm_spec *self, json_object *arm, GError **error);
/* Reads the member "traits"; false if there is none. */
bool arm_traits_from_json(json_object *object, unsigned *traits);
