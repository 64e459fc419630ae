/* The real equivalent of an arm: the environment variables that give it to an unchanged program.
 * The program is measured under the very variables that its deployment line sets. */
#pragma once

#include "arms.h"
#include "live_witness.h"

#define LIVE_CURRENT_ARM "current"

/* The user's environment, sorted into what tunes an allocator and what does not. */
typedef struct live_setting {
    /* Borrowed. */
    const installation *install;
    const arm_extras *extras;
    /* The entries of LD_PRELOAD that are no allocator, and stay in every arm. */
    GPtrArray *preloads;
    /* The names of the variables that tune an allocator. If there are any, `current` is an arm. */
    GPtrArray *tuned;
    /* The allocator that LD_PRELOAD gives, or NULL. */
    char *library;
} live_setting;

/* `witness_file` is a path to use meanwhile. Clear the setting even after a failure. */
bool live_setting_read(live_setting *self, const installation *install, const arm_extras *extras,
                       const char *witness_file, GError **error);
void live_setting_clear(live_setting *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(live_setting, live_setting_clear)

typedef struct live_arm {
    char *name;
    const live_setting *setting;
    /* NULL for `current`. */
    arm *base;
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
} live_arm;

void live_arm_free(live_arm *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(live_arm, live_arm_free)

/* The user's environment as it is. */
live_arm *live_arm_current(const live_setting *setting);

/* Checks --arms, which may be NULL, before anything runs. Returns an array of live_arm, which are
 * of no use until live_arms_choose has fitted them to the program. */
GPtrArray *live_arms_read(const live_setting *setting, const char *list, GError **error);
/* Makes those the arms for the program that gave this testimony, with its default first.
 * `add_usual` adds all that are worth trying. */
bool live_arms_choose(GPtrArray *arms, const live_setting *setting, const testimony *program,
                      bool add_usual, GError **error);

/* Loads the plug-in into each CPython that starts in this environment. */
bool live_add_probe(GStrv *environment, const live_setting *setting, GError **error);

/* What to put before a command in a POSIX shell; empty for the default. */
char *live_arm_deployment(const live_arm *self);
/* Shell commands to run once beforehand, a line each, or NULL. */
char *live_arm_preparation(const live_arm *self);
/* The one command for one library, with its newline; NULL if none is needed. */
char *live_library_preparation(const char *library);

/* Why the process that gave this testimony is not running the arm, or NULL if it is. */
char *live_arm_refute(const live_arm *self, const testimony *told);
/* The same for a whole run. `missed` gets a sentence on the processes that matter and are beyond
 * the arm's reach, or NULL. If they are most of the program, that refutes the run. */
char *live_arm_refute_run(const live_arm *self, const live_census *census, char **missed);
