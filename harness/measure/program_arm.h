/* An arm as whole programs meet it: an interpreter, and the deployment that `live` would give it.
 */
#pragma once

#include "deployment.h"
#include "pass.h"

typedef struct program_arm {
    const arm *arm;
    const interpreter *python;
    deployment_site site;
    /* Its `left_out` says why no program can run on this arm. */
    deployment *deployed;
} program_arm;

/* Its own interpreter, or that of the cpython arms of its installation. NULL if there is none. */
const interpreter *arm_interpreter(const arm *self);

/* An array of program_arm, one for each of `arms`, which it borrows. */
GPtrArray *program_arms_new(const GPtrArray *arms, const pass_options *options, const char *scratch,
                            GError **error);

/* Whether a program could not tell them apart. */
bool program_arms_alike(const program_arm *a, const program_arm *b);

GStrv program_arm_command(const program_arm *self, const job *work);
GStrv program_arm_environment(const program_arm *self, const job *work);
