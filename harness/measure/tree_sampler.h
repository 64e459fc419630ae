/* The memory of a tree of processes over time. */
#pragma once

#include "tree_members.h"

typedef struct tree_sampler {
    tree_members *members;
    double started_s, next_sample_s;
    /* What sampling has cost us, and the walks of page tables within that. */
    double cpu_s, walking_cpu_s, last_walk_cpu_s, last_walk_s;
    /* How many times its cost must pass between two walks that doubt asks for. */
    double patience;
    bool has_put_off_walk;

    double peak_bytes, last_bytes, last_sample_s, mean_from_s, byte_seconds;
    /* The peak if those that we may not read shared all that they can. */
    double least_peak_bytes, last_unread_bytes;
    double highest_walk_bytes, peak_huge_bytes;
    /* Of results_point. */
    GArray *timeline;
    double point_interval_ms, point_from_ms;
} tree_sampler;

/* The caller frees `timeline`. */
void tree_sampler_init(tree_sampler *self, tree_members *members, double started_s);
/* Takes a sample and sets `next_sample_s`. */
void tree_sampler_take(tree_sampler *self, bool must_walk);
tree_memory tree_sampler_memory(const tree_sampler *self);
