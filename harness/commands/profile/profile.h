/* What a profile found, as it is stored in results and drawn from them. */
#pragma once

#include "model.h"
#include "perf_output.h"

#define PROFILE_MAX_ARMS 2

/* A row has a sample of these for each round. perf's own work is in them, so they are not the
 * benchmark's time and do not bear its name. */
#define PROFILE_TIME "profile.total.ns_per_op"
/* "profile.allocator.ns_per_op" and so on. Static. */
const char *profile_part_metric(profile_part part);
/* "profile.NAME_per_op", for "minor_faults", "major_faults", a system call or a hardware event. */
const char *profile_event_metric(const char *name);

typedef struct arm_profile {
    /* Borrowed from the run. */
    results_row *row;
    /* Empty in results that were stored without their stacks. */
    call_node *stacks;
    stack_quality quality;
    /* Summed over the rounds that were sampled. */
    double cpu_ns, sampled_ns_per_op;
    guint rounds;
} arm_profile;

typedef struct job_profile {
    const char *workload;
    arm_profile arms[PROFILE_MAX_ARMS];
    guint arm_count;
} job_profile;

/* An array of job_profile: one for each workload that has rows, with any stored stacks. */
GArray *profiles_of(const results_run *run);
/* Stores their stacks in the section "profile". */
void profiles_store(const GArray *profiles, results_run *run);

/* The mean over rounds; NAN if it was not measured. */
double profile_mean(const arm_profile *self, const char *metric);
/* What one sample stands for, in nanoseconds per operation. */
double profile_sample_weight(const arm_profile *self);
