/* The real equivalent of an arm: the environment variables that give it in a stock interpreter.
 * The program is measured under the very variables that its deployment line sets. */
#pragma once

#include "arms.h"
#include "probe_report.h"

typedef struct live_arm {
    /* Borrowed. */
    const arm *base;
    /* The PYTHONMALLOC in force: pymalloc, malloc or mimalloc. Borrowed. */
    const char *objects;
    /* What must provide malloc; NULL for glibc. Borrowed. */
    const char *library;
    gboolean sets_arenas;
    /* named_text, all but LD_PRELOAD, whose paths are in `preloads`. */
    GPtrArray *variables, *preloads;
    /* Ours without any tuning, with the variables and the probe added. */
    GStrv environment;
    /* Keep open the preloads whose paths LD_PRELOAD cannot spell. */
    GArray *descriptors;
} live_arm;

/* Resolves --arms, or with NULL the arms worth trying on any program. Returns an array of arm
 * that opens with the default, pymalloc. */
GPtrArray *live_arms_choose(const installation *install, const char *list,
                            const char *const *allocators, GError **error);

/* Fails if the arm has a setting that only a rebuilt CPython could follow. */
live_arm *live_arm_new(const arm *base, GError **error);
void live_arm_free(live_arm *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(live_arm, live_arm_free)

/* Assignments to put before a command in a POSIX shell; empty for the default. */
char *live_arm_deployment(const live_arm *self);
/* Shell commands to run once beforehand, a line each, or NULL. */
char *live_arm_preparation(const live_arm *self);

/* Why the process that gave this proof is not running the arm, or NULL if it is. */
char *live_arm_refute(const live_arm *self, const probe_proof *proof);
