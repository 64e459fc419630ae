/* Turns what a user typed, NAME[:setting=value...], into a runner, its settings and environment. */
#pragma once

#include "environment.h"
#include "installation.h"
#include "model.h"

/* What users add on the command line. Any list may be NULL, and so may a pointer to this. */
typedef struct arm_extras {
    /* NAME=LIB.so, NAME=PATH and NAME=LIB.so. */
    const char *const *allocators, *const *pythons, *const *hashes;
} arm_extras;

/* For a command that takes few arms by default: the user's pythons as a list, if there are any. */
char *arm_extras_pythons_or(const arm_extras *extras, const char *otherwise);

typedef struct arm {
    /* As typed. */
    char *name;
    arm_spec spec;
    /* The allocator, for colours: "jemalloc" for jemalloc-nofreelist:dirty_decay_ms=0. */
    char *family;
    char *version;
    /* All borrowed. `beneath` is the backend that owns malloc under an ARM_OVER_MALLOC, or NULL. */
    const installation *install;
    const runner_info *runner, *beneath;
    /* "name=value": those for the runner, those of them that belong to the objects and so change
     * counts, and those for the backend beneath. */
    GPtrArray *settings, *core_settings, *beneath_settings;
    /* The library preloaded into its runner to provide malloc, or NULL. */
    char *library;
    /* The library that gives any program this arm's malloc; NULL for glibc's. Borrowed. */
    const char *malloc_library;
    /* named_text: the variables that its settings and its env.NAME come to. */
    GPtrArray *tuning;
    /* The whole environment of its runner. */
    GStrv environment;
    bool is_cpython, freelists;
    /* Nobody named it, so it is not timed where it cannot differ from another. */
    bool is_unasked;
    /* Arms of one class must agree on checksums. Another hash makes another class. */
    char *checksum_class;
    struct user_hashes *hashes;
} arm;

void arm_free(arm *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(arm, arm_free)

/* Works out one arm and its environment. Nothing is read back or proven, and the traits are the
 * worst that its settings may give. */
arm *arm_parse(const installation *install, const char *text, const arm_extras *extras,
               GError **error);
/* The same, and then its runner reads the settings back, proves the allocator and gives traits. */
arm *arm_prepare(const installation *install, const char *text, const arm_extras *extras,
                 GError **error);

/* The facts of a setting of this arm, or of the allocator beneath it; NULL if it has none such. */
const setting_info *arm_setting(const arm *self, const char *name);

/* Adds to `argv` the runner's arguments for this arm, in a mode such as "time". */
void arm_add_arguments(const arm *self, const char *mode, GStrvBuilder *argv);

/* Adds the arm to a run, whole, with a note for each caveat of its settings. */
results_arm *arm_store(const arm *self, results_run *run);
/* Warns of the inherited variables that the arms do not get, and records those that they do. */
void arms_store_environment(const GPtrArray *arms, results_run *run);

/* Says where an interpreter differs from the release that the core follows, and what it leaves out
 * of `jobs`. */
void arms_store_differences(const GPtrArray *arms, const GPtrArray *jobs, results_run *run);

/* The shared object behind a backend's name or a user's allocator, as an absolute path. */
char *arm_malloc_library(const installation *install, const char *name, const arm_extras *extras,
                         GError **error);

/* Every arm that needs no settings, as named_text: `text` is why it is missing, or NULL. */
GPtrArray *arms_offered(const installation *install, const arm_extras *extras, GError **error);

/* Prepares a comma-separated list, or with NULL all that are offered. A user's allocator or
 * python that the list does not mention is added to it. Returns an array of arm. An arm that nobody
 * named and that cannot run goes into `left_out`, as named_text with the reason; if that is NULL,
 * it is fatal. */
GPtrArray *arms_prepare(const installation *install, const char *list, const arm_extras *extras,
                        GPtrArray *left_out, GError **error);
