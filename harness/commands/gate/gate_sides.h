/* The two sides of a gate on our own workloads, from what the user typed to arms that are ready to
 * run. */
#pragma once

#include "arms.h"
#include "checkout.h"
#include "gate_session.h"
#include "jobs.h"

typedef struct {
    /* Exactly one of these says what it is; `prefix` is filled in for a source once it is built. */
    checkout_source source;
    char *prefix, *library, *python, *arm;
    installation *install;
} gate_side;

typedef struct {
    gate_side sides[SIDE_CONTROL];
    /* The arms as the user names them, and for each side an array of arm in that order. */
    GStrv arm_names;
    GPtrArray *arms[SIDE_COUNT];
    const char *const *hashes;
    /* A temporary folder, which goes when this does. */
    char *scratch;
    /* As checkout_check_sides gives them. */
    char *same;
    GPtrArray *warnings;
} gate_sides;

/* Whether both are executables, and so are Pythons and no commits or folders of a project. */
bool gate_sides_name_pythons(const char *old, const char *new);
/* Finds out what each side is, without building anything. `arms` may be NULL. */
gate_sides *gate_sides_identify(const char *old, const char *new, const char *arms, GError **error);
/* Builds what needs building, and resolves the arms. `hashes` are users' NAME=LIB.so, or NULL. */
bool gate_sides_prepare(gate_sides *self, const char *const *hashes, bool runs_programs,
                        GError **error);
void gate_sides_free(gate_sides *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate_sides, gate_sides_free)

/* Whether a side is an allocator's library, which cannot change the exact counts. */
bool gate_sides_have_a_library(const gate_sides *self);
/* Whether both sides are builds of objbench, between which workloads may come and go. */
bool gate_sides_are_builds(const gate_sides *self);
/* Why these jobs would run the same code on both sides, as a sentence; NULL if they would not. */
const char *gate_sides_sameness(const gate_sides *self, const GPtrArray *jobs);

/* The jobs that either side can run, in one array that borrows from `owners`. See jobs_choose. */
GPtrArray *gate_sides_jobs(const gate_sides *self, const job_request *request, GPtrArray *owners,
                           GError **error);
