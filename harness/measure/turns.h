/* Times several arms on the same jobs as if at once. All are alive on one core and take short turns
 * in shuffled order, so that the machine's slow stretches hit them alike. docs/method.md has the
 * reasons. */
#pragma once

#include "pass.h"

/* One arm's part in a round. */
typedef struct turn_arm {
    const arm *arm;
    /* Of job: some of the round's, in the same order. */
    GPtrArray *jobs;
    /* What a pass of its first job took in an earlier round; 0 if unknown. */
    double expected_ns;
    /* Set by turns_run: a pass_sample for each of its jobs. */
    GPtrArray *samples;
    double peak_rss_bytes;
} turn_arm;

typedef struct turns_round {
    turn_arm *arms;
    guint count;
    const job *const *jobs;
    guint job_count;
    const pass_options *options;
    guint lane;
    /* What one runner takes; with 0, each arm's `peak_rss_bytes` is read. */
    double footprint_bytes;
} turns_round;

/* A crash or a hang fails the sample that it hit, and that arm goes on in a new process. Fails only
 * if interrupted. Either way the caller frees each arm's `samples`. */
bool turns_run(const turns_round *round, GError **error);
