/* Joins what the witness said in a run to what was seen from outside, process by process. */
#pragma once

#include "programs.h"
#include "witness.h"

typedef struct witnessed_process {
    /* All zeros but the number, for one that was gone before it could be seen. */
    tree_process seen;
    /* For the program that it spent most time in; NULL if the witness was not in that. */
    const testimony *told;
    /* That of its last image to keep one, with the collections of all. */
    witness_ledger ledger;
    double cpu_ns;
    /* Of the run's CPU time or of its peak memory, whichever is more. */
    double share;
} witnessed_process;

typedef struct witnessed_run {
    /* Of witnessed_process, in the order of birth. */
    GArray *processes;
    /* The one that stands for the program: the first ancestor, running the same executable, of
     * those that did the work. Interpreters come before others. NULL if none was witnessed. */
    const witnessed_process *main;
    double cpu_ns;
    GMappedFile *file;
} witnessed_run;

/* Below this share, a process's allocator does not matter. */
#define WITNESSED_LEAST_SHARE 0.05

void witnessed_run_take(witnessed_run *self, const char *witness_file,
                        const program_outcome *outcome);
void witnessed_run_clear(witnessed_run *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(witnessed_run, witnessed_run_clear)

static inline const witnessed_process *witnessed_process_at(const witnessed_run *self,
                                                            guint index) {
    return &g_array_index(self->processes, witnessed_process, index);
}

/* Warns, once, of what the figures of a run with the witness lack. */
void witness_warn(const program_outcome *outcome, results_run *run);

/* The tree's PSS as the main process ended. */
double witnessed_run_end_pss_bytes(const witnessed_run *self);

/* What a server's processes spent after its last reading, which is no part of serving. */
double witnessed_run_shutdown_cpu_ns(const witnessed_run *self);
/* Over all processes, and for a server without its shutdown. NAN if no CPython took part, or if the
 * collections of one that matters are not all known. Its two counts leave out every shutdown. */
collector_tally witnessed_run_collector(const witnessed_run *self, bool is_server);

/* Its command line or executable, in UTF-8. Free with g_free. */
char *witnessed_process_name(const witnessed_process *self);

/* Adds the witness to an environment, which it takes over. */
GStrv witness_environment(GStrv environment, const char *libexec, const char *witness_file);

/* One copy of a command with the witness inside it, and its files. */
typedef struct witnessed_copy {
    /* Ready for programs.h. An `input` set here is closed with the copy. */
    program command;
    GStrv environment;
    char *witness_path, *output_path, *errors_path;
} witnessed_copy;

/* Copies that run at once need different numbers. Clear the copy even after a failure. */
bool witnessed_copy_prepare(witnessed_copy *self, const program *command, GStrv environment,
                            const char *libexec, const char *scratch, guint number, GError **error);
void witnessed_copy_clear(witnessed_copy *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(witnessed_copy, witnessed_copy_clear)
/* Where a copy leaves its "stdout" or "stderr". */
char *witnessed_copy_path(const char *scratch, const char *name, guint number);

/* Refuses a command that cannot be found, or that no library can be preloaded into. */
bool witness_check_preloadable(const char *command, GError **error);
