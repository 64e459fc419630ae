/* Picks what to measure: workloads by glob, each with the input that it reads. */
#pragma once

#include "installation.h"

typedef struct job {
    /* The row's name: the workload's own, or trace/<file stem>. */
    char *name;
    /* Borrowed from the installation. */
    const workload_info *workload;
    /* The keys file or trace, or NULL. */
    char *input;
} job;

/* 0 if it has no input. */
goffset job_input_bytes(const job *work);

/* Returns an array of job, in report order. `globs` is comma-separated. When it is NULL the
 * choice is everything or, given `keys` or `traces`, just those inputs. Without them the bundled
 * inputs serve. A glob that matches nothing, and a bad input file, are errors. */
GPtrArray *jobs_select(const installation *install, const char *globs, const char *keys,
                       const char *const *traces, GError **error);
