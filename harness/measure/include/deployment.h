/* The real equivalent of an arm: the environment variables that give it to an unchanged program.
 * The program is measured under the very variables that its deployment line sets. The collector's
 * settings are a line of Python; see deployment_collector.h. */
#pragma once

#include "arms.h"
#include "deployment_witness.h"

#define DEPLOYMENT_CURRENT "current"
#define DEPLOYMENT_TUNED "pymalloc-tuned"

/* The user's environment, sorted into what tunes an allocator and what does not. */
typedef struct deployment_site {
    /* Borrowed. */
    const installation *install;
    const arm_extras *extras;
    /* The entries of LD_PRELOAD that are no allocator, and stay in every arm. */
    GPtrArray *preloads;
    /* The names of the variables that tune an allocator. If there are any, `current` is an arm. */
    GPtrArray *tuned;
    /* named_text: what is no tuning of an allocator in the variables that may be, such as the
     * loader's part of GLIBC_TUNABLES. It stays in every arm. May be NULL. */
    GPtrArray *kept;
    /* The allocator that LD_PRELOAD gives, or NULL. */
    char *library;
} deployment_site;

/* `witness_file` is a path to use meanwhile. Clear the site even after a failure. */
bool deployment_site_read(deployment_site *self, const installation *install,
                          const arm_extras *extras, const char *witness_file, GError **error);
void deployment_site_clear(deployment_site *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(deployment_site, deployment_site_clear)

typedef struct deployment {
    char *name;
    const deployment_site *site;
    /* NULL for `current`. */
    arm *base;
    /* That of `base`, or for `current` what was added to it. */
    arm_spec spec;
    /* Why it does not apply to this program, or NULL. */
    char *left_out;
    /* The user asked for it, so its failure is the command's. */
    bool is_named;
    /* The PYTHONMALLOC in force, or NULL if that is not the arm's business. Borrowed. */
    const char *objects;
    /* What must provide malloc; NULL for glibc, or in `current` for any. Borrowed. */
    const char *library;
    bool sets_arenas, freelists;
    /* named_text, all but LD_PRELOAD, whose paths are in `preloads`. */
    GPtrArray *variables, *preloads;
    /* Without the witness. */
    GStrv environment;
} deployment;

void deployment_free(deployment *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(deployment, deployment_free)

/* The user's environment as it is. */
deployment *deployment_current(const deployment_site *site);
/* The same for a name such as current:gc.freeze=exit, which may add variables and the collector's
 * settings. */
deployment *deployment_over_current(const deployment_site *site, const char *name, GError **error);

/* Takes over `base`, which is NULL for an arm that could not be prepared. */
deployment *deployment_new(const deployment_site *site, const char *name, arm *base);
/* Refuses an arm with a setting that no stock CPython has. */
bool deployment_check_settings(const arm *base, GError **error);
/* Works out the environment for the program that gave this testimony, or why the arm is left out.
 * Call it once, before any use. */
void deployment_fit(deployment *self, const testimony *program);
/* Starts the bare interpreter under the arm. Our libraries refuse at once what it cannot take, and
 * a plug-in is compiled on its first use, which must not be a measured one. A refusal leaves the
 * arm out, or fails if the arm is named. */
bool deployment_try_internals(deployment *self, const testimony *program, GError **error);

bool deployment_has_pymalloc(const testimony *program);
/* Whether the program has a malloc that is neither glibc's nor the one that the user preloads. */
bool deployment_brings_malloc(const deployment_site *site, const testimony *program);

/* Loads the plug-in into each CPython that starts in this environment. */
bool deployment_add_probe(GStrv *environment, const deployment_site *site, GError **error);

/* What to put before a command in a POSIX shell; empty for the default. */
char *deployment_line(const deployment *self);
/* The same for an arm on a stock CPython, in an environment that tunes nothing. */
char *deployment_line_of(const arm *base);
/* Shell commands to run once beforehand, a line each, or NULL. */
char *deployment_preparation(const deployment *self);

/* Why the process that gave this testimony is not running the arm, or NULL if it is. */
char *deployment_refute(const deployment *self, const testimony *told);
/* The same for a whole run. `missed` gets a sentence on the processes that matter and are beyond
 * the arm's reach, or NULL. If they are most of the program, that refutes the run. */
char *deployment_refute_run(const deployment *self, const witnessed_run *run, char **missed);
