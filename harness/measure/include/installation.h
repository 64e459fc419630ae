/* A build folder or install prefix of objbench: where its parts are, and what its runners offer. */
#pragma once

#include "arm_spec.h"
#include "interpreters.h"

typedef struct setting_info {
    /* Its name and help. It comes first, so named_texts_find searches a list of settings. */
    named_text label;
    /* Each may be NULL. The values are separated by commas. */
    char *default_value, *sweep_values, *caveat;
    /* The globs of the workloads that it bears on, or NULL. */
    char *workloads;
    bool changes_checksums;
    /* It is the capacity of a freelist. */
    bool is_capacity;
} setting_info;

typedef struct workload_info {
    char *name;
    char *summary;
    /* How it means something else on this runner than on our core, or NULL. */
    char *difference;
    /* As in results_workload. */
    char *series, *unboxes;
    unsigned revision;
    double threads;
    gboolean own_process, cold, threaded, reads_keys, reads_trace, hidden, explains_memory;
    bool no_headline, regrows;
    /* A whole Python program, which no runner has: see jobs.h. */
    bool is_program;
} workload_info;

/* One runner, as it describes itself. */
typedef struct runner_info {
    char *backend;
    /* What starts it: an executable, or an interpreter and its arguments. */
    GStrv argv;
    /* Why it cannot be used, with the remedy. When set, the fields below are empty. */
    char *missing;
    char *version;
    /* The shared object that provides its malloc. */
    char *malloc_library;
    /* For a user's allocator: the backend of which it is a release, or NULL. */
    char *recognised_as;
    /* A sentence for every result of it, or NULL. */
    char *caveat;
    bool is_interpreter;
    /* The interpreter, if it is one and was found. */
    interpreter *python;
    /* What a user wrote to add it, or NULL. */
    char *added_as;
    /* Its arm_trait bits under default settings. */
    unsigned traits;
    /* setting_info. The first are the allocator's, the others the objects'. */
    GPtrArray *settings, *core_settings;
    /* named_text: an arm and its settings. */
    GPtrArray *presets;
    GPtrArray *workloads;
} runner_info;

typedef struct installation {
    char *libexec, *share;
    char *version, *commit, *compiler, *build_type;
    /* Empty outside git. */
    char *commit_date, *commit_depth;
    /* The CPython to use, or NULL; then the runner "cpython" says why. */
    char *python;
    /* runner_info: one per backend, "preload" among them, then "cpython", then users' pythons. */
    GPtrArray *runners;
    /* A library -> runner_info, filled by installation_runner_over. */
    GHashTable *preloaded;
} installation;

/* The prefix that this executable belongs to. Static. */
const char *installation_own_prefix(void);

/* Asks each runner under `prefix` to describe itself. NULL means our own prefix. */
installation *installation_open(const char *prefix, GError **error);
/* Our own prefix, with this executable behind the cpython arms. Its module is built like that of
 * any other interpreter opened so. */
installation *installation_open_on_python(const char *python, GError **error);
/* Adds a runner for each NAME=PATH that it has not seen. What it had stays valid. */
bool installation_add_pythons(const installation *install, const char *const *pythons,
                              GError **error);
/* Whether a user may give this name to an allocator or an interpreter. */
bool installation_check_new_name(const installation *install, const char *name, GError **error);
void installation_free(installation *install);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(installation, installation_free)

/* NULL if there is no such backend. */
const runner_info *installation_runner(const installation *install, const char *backend);
/* The runner "preload", as it describes itself with this library for its malloc. */
const runner_info *installation_runner_over(const installation *install, const char *library);
/* What it is started with, before any setting. */
GStrv runner_plain_environment(const runner_info *runner);
/* One of the allocator's or of the objects'; NULL if absent. */
const setting_info *runner_setting(const runner_info *runner, const char *name);
const workload_info *runner_workload(const runner_info *runner, const char *name);
