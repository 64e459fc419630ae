/* The two ends of a runner's life, for a caller that has things to do in between. */
#pragma once

#include "child.h"
#include "pass.h"

/* An array that owns its pass_sample. */
GPtrArray *pass_samples_new(void);
pass_sample *pass_samples_add(GPtrArray *samples, const job *work);
void pass_sample_set(pass_sample *sample, const char *metric, double value);

GStrv runner_command(pass_kind kind, const arm *self, const job *const *jobs, guint count,
                     const pass_options *options);
GStrv runner_environment(pass_kind kind, const arm *self, const pass_options *options);
/* How long a runner may work on this job; 0 for ever. */
double runner_timeout_s(const job *work, const pass_options *options);

/* `samples` has one for each of `jobs` that was done before this process started. Adds those that
 * it printed, and a failed one for the job that a crash or a hang hit. */
void runner_collect(const child_result *result, const job *const *jobs, guint count,
                    GPtrArray *samples);
