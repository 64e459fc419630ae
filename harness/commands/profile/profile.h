/* Profiles one job on one or two arms, which take turns in fresh processes. */
#pragma once

#include "model.h"
#include "perf_output.h"
#include "profile_tools.h"

#define PROFILE_MAX_ARMS 2

/* A row has a sample of these for each round. perf's own work is in them, so they are not the
 * benchmark's time and do not bear its name. */
#define PROFILE_TIME "profile.total.ns_per_op"
/* "profile.allocator.ns_per_op" and so on. Static. */
const char *profile_part_metric(profile_part part);
/* "profile.NAME_per_op", for "minor_faults", "major_faults", a system call or a hardware event. */
const char *profile_event_metric(const char *name);

typedef struct profile_plan {
    const profile_tools *tools;
    const GPtrArray *arms;
    /* `seconds` is the time to sample on each arm, over all rounds. */
    pass_options options;
    guint rounds;
} profile_plan;

typedef struct arm_profile {
    const arm *arm;
    /* Borrowed from the run. */
    results_row *row;
    call_node *stacks;
    stack_quality quality;
    /* Summed over the rounds that were sampled. */
    double cpu_ns, sampled_ns_per_op;
    guint rounds;
} arm_profile;

typedef struct job_profile {
    const job *job;
    arm_profile arms[PROFILE_MAX_ARMS];
    guint arm_count;
} job_profile;

/* Adds a row per arm to `run`. */
job_profile *profile_job(const profile_plan *plan, const job *work, results_run *run,
                         GError **error);
void job_profile_free(job_profile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(job_profile, job_profile_free)

/* The mean over rounds; NAN if it was not measured. */
double profile_mean(const arm_profile *self, const char *metric);
/* What one sample stands for, in nanoseconds per operation. */
double profile_sample_weight(const arm_profile *self);
