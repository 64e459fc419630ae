/* Runs whole commands for an executor of the scheduler: alone, in slices, or as a server under a
 * load. Every figure covers all of a command's processes, and none of those is left afterwards. */
#pragma once

#include "model.h"
#include "output_likeness.h"
#include "process_tree.h"

typedef struct program {
    const char *const *argv;
    /* NULL inherits ours. */
    const char *const *environment;
    const char *directory;
    /* A descriptor for its standard input, which stays the caller's. 0 gives it none. */
    int input;
    /* Files to replace with its two streams. With NULL, only their end is kept. */
    const char *output_path, *errors_path;
    /* NULL, or a file that its processes append to, which is emptied if the run is repeated. */
    const char *notes_path;
    /* 0 waits for ever. In slices, only its own slices count. */
    double timeout_s;
    /* What a good run ends with. As in a shell, death by signal N is 128 + N. */
    int good_status;
    /* In slices: preloads a clock for its allocator, which stands still while it is stopped. */
    bool stills_allocator_clock;
    /* In slices: the core that they share, as for resources_pin. The first program's counts. */
    guint lane;
} program;

/* How to drive a program that does not end by itself. Both commands get our own environment. */
typedef struct program_service {
    /* Each may be NULL. `ready` is run until it succeeds, and then `load` once. */
    const char *const *ready, *const *load;
    /* The least time from being ready to the last reading. */
    double duration_s;
    int stop_signal;
    double grace_s;
} program_service;

typedef struct program_outcome {
    /* NULL after a good run; else "exited with status 1", "was never ready ...". */
    char *failure;
    /* The last lines of what it printed, without secrets. Never NULL. */
    char *last_words;
    /* Of both its streams. */
    output_sketch printed;
    /* As `good_status`; -1 if we ended it. */
    int exit_status;
    /* Wall time and memory are NAN in slices. A server's mean starts when it is ready, and its last
     * reading precedes the stop signal. */
    double cpu_ns, wall_ns, minor_faults, sampling_cpu_ns;
    /* The kernel's part of `cpu_ns`. */
    double system_ns;
    /* Why `cpu_ns` is NAN, or NULL. See also `memory.missing`. */
    const char *cpu_missing;
    /* How often its threads went to sleep. */
    double sleeps;
    /* Unless in slices: it stopped one of its own processes. */
    bool had_stopped_process;
    tree_memory memory;
    /* NAN without a load. */
    double load_wall_ns;
    /* Of tree_process and of results_point. A server's processes are as at its last reading. */
    GArray *processes, *timeline;
    /* A process that outlived the command and was killed, or NULL, and whether any still worked. */
    char *leftover;
    bool was_cut_short;
} program_outcome;

/* Processes that outlive their command may go on for this long, while any of them works. */
#define PROGRAM_LINGER_S 5.0

/* Each fails only if a command cannot be started or we are interrupted. Outcomes must be cleared
 * either way. A run during which we were suspended is repeated. */
bool program_run(const program *which, program_outcome *outcome, GError **error);
bool program_serve(const program *which, const program_service *service, program_outcome *outcome,
                   GError **error);
/* Runs all at once on one core, in turns; see slices.h for `expected`, which may be NULL. */
bool programs_run_sliced(const program *programs, guint count, const double *expected,
                         program_outcome *outcomes, GError **error);

/* Warns, once, of each figure that is missing from it. */
void program_outcome_warn(const program_outcome *outcome, results_run *run);
void program_outcome_clear(program_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(program_outcome, program_outcome_clear)

/* Splits the value of `option` into words as a shell would. Refuses pipes, redirections and
 * expansions, which only a shell could carry out. */
GStrv program_words(const char *option, const char *text, GError **error);
