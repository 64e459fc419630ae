/* Joins what the witness said in a run to what was seen from outside, process by process. */
#pragma once

#include "programs.h"
#include "witness.h"

typedef struct live_process {
    /* All zeros but the number, for one that was gone before it could be seen. */
    tree_process seen;
    /* For the program that it spent most time in; NULL if the witness was not in that. */
    const testimony *told;
    double cpu_ns;
    /* Of the run's CPU time or of its peak memory, whichever is more. */
    double share;
} live_process;

typedef struct live_census {
    /* Of live_process, in the order of birth. */
    GArray *processes;
    /* The one that stands for the program: the first ancestor, running the same executable, of
     * those that did the work. Interpreters come before others. NULL if none was witnessed. */
    const live_process *main;
    double cpu_ns;
    GMappedFile *file;
} live_census;

/* Below this share, a process's allocator does not matter. */
#define LIVE_LEAST_SHARE 0.05

void live_census_take(live_census *self, const char *witness_file, const program_outcome *outcome);
void live_census_clear(live_census *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(live_census, live_census_clear)

static inline const live_process *live_process_at(const live_census *self, guint index) {
    return &g_array_index(self->processes, live_process, index);
}

/* The tree's PSS as the main process ended. */
double live_census_end_pss_bytes(const live_census *self);

/* Its command line or executable, in UTF-8. Free with g_free. */
char *live_process_name(const live_process *self);

/* Adds the witness to an environment, which it takes over. */
GStrv live_witness_environment(GStrv environment, const char *libexec, const char *witness_file);

/* Refuses a command that cannot be found, or that no library can be preloaded into. */
bool live_check_preloadable(const char *command, GError **error);
