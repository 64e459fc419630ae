/* Sampled stacks, merged by their common callers, and the views that reports take of them. */
#pragma once

#include "attribution.h"

#include <glib.h>
#include <json.h>
#include <stdbool.h>

typedef struct call_node {
    char *name;
    profile_part part;
    /* Samples that ended here, and those that ended here or in a callee. */
    guint64 self, total;
    /* Name to call_node, in alphabetical order. */
    GTree *callees;
} call_node;

/* The root of an empty tree. */
call_node *call_tree_new(void);
void call_tree_free(call_node *root);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(call_node, call_tree_free)

/* Adds one sample. `frames` run from the innermost outwards, and the outermost is taken to be
 * called from `outside`. */
void call_tree_add(call_node *root, const stack_frame *frames, size_t count, profile_part outside,
                   const char *malloc_library);

/* Adds each part's samples to `samples`. */
void call_tree_parts(const call_node *root, guint64 samples[PART_COUNT]);

/* A line "outer;inner COUNT" per distinct stack, as flame graph tools read them. */
char *call_tree_folded(const call_node *root);

/* An array with [depth, name, part, own samples] for each frame, callers before their callees. */
json_object *call_tree_to_json(const call_node *root);
/* Adds such frames, which may be NULL, to a tree, up to the first that is damaged. */
void call_tree_read(call_node *root, json_object *frames);

typedef struct function_cost {
    /* Borrowed from the tree. */
    const char *name;
    profile_part part;
    guint64 self, total;
} function_cost;

/* An array of function_cost, by falling `self`. A function that serves two parts has an entry
 * in each, and recursion is counted once. */
GArray *call_tree_functions(const call_node *root);
