/* Draws a call tree as an SVG that needs no other file. */
#pragma once

#include "call_tree.h"

typedef struct flame_tree {
    const call_node *root;
    /* What one sample stands for. */
    double ns_per_op;
} flame_tree;

/* "#rrggbb" */
const char *flame_part_colour(profile_part part);

/* Frames are coloured by part or, given a `baseline`, by how much more or less time they take than
 * the same stack does there. `script` is the text of flame_graph.js. */
char *flame_graph_svg(const char *title, flame_tree tree, const flame_tree *baseline,
                      const char *script);
