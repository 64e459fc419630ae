/* Picks what to measure: workloads by glob, each with the input that it reads. */
#pragma once

#include "installation.h"
#include "model.h"

typedef struct job {
    /* The row's name: the workload's own, or trace/<file stem>, or program/<file stem>. */
    char *name;
    /* Borrowed from the installation. A program's is its own. */
    const workload_info *workload;
    /* The keys file, trace or script, or NULL. */
    char *input;
    /* NULL unless it is a whole program. */
    struct script *script;
} job;

bool job_is_users_program(const job *work);
/* 0 if it has no input. */
goffset job_input_bytes(const job *work);

/* Any of these may be NULL. */
typedef struct job_request {
    /* Comma-separated. Without them the choice is everything or, given any of the three below, just
     * those. */
    const char *globs;
    /* These replace the bundled inputs. */
    const char *keys;
    const char *const *traces;
    /* Each is SCRIPT [ARGS], and is added to whatever the globs pick. */
    const char *const *programs;
} job_request;

/* Returns an array of job, in report order. A glob that matches nothing, and a bad input file, are
 * errors. Without an interpreter, the traces stand in for the bundled programs. */
GPtrArray *jobs_choose(const installation *install, const job_request *request, GError **error);

/* The same, among the workloads of the runners alone: no program is picked. */
GPtrArray *jobs_select(const installation *install, const char *globs, const char *keys,
                       const char *const *traces, GError **error);

/* Whether any arm of this installation could run a program. */
bool jobs_have_interpreter(const installation *install);

/* Stores what each workload declares of itself. */
void jobs_describe(const GPtrArray *jobs, results_run *run);
