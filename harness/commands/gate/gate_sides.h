/* The two sides of a gate, from what the user typed to arms that are ready to run. */
#pragma once

#include "arms.h"

#include <stdbool.h>

/* The control is the old side under another name. */
typedef enum { SIDE_OLD, SIDE_NEW, SIDE_CONTROL, SIDE_COUNT } side_index;

typedef struct {
    /* Exactly one of these four says what it is; `prefix` is filled in for all once it is built. */
    char *prefix, *source, *commit, *library;
    installation *install;
} gate_side;

typedef struct {
    gate_side sides[SIDE_CONTROL];
    /* The arms as the user names them, and for each side an array of arm in that order. */
    GStrv arm_names;
    GPtrArray *arms[SIDE_COUNT];
    /* A temporary folder, which goes when this does. */
    char *scratch;
} gate_sides;

/* Finds out what each side is, without building anything. `arms` may be NULL. */
gate_sides *gate_sides_identify(const char *old, const char *new, const char *arms, GError **error);
/* Builds what needs building, and resolves the arms. */
bool gate_sides_prepare(gate_sides *self, GError **error);
void gate_sides_free(gate_sides *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate_sides, gate_sides_free)

/* The jobs that either side has, in one array that borrows from `owners`. See jobs_select. */
GPtrArray *gate_sides_jobs(const gate_sides *self, const char *globs, const char *keys,
                           const char *const *traces, GPtrArray *owners, GError **error);
