/* A command and every process that descends from it, watched from outside through /proc. None
 * outlives the tree, or objbench, whatever session it moves to. */
#pragma once

#include "child.h"

#include <math.h>

/* A process as it was last seen. One that lives for only a few milliseconds may never be. */
typedef struct tree_process {
    /* `parent` is the one that it was first seen with. */
    pid_t pid, parent;
    /* As secrets_process gives it. */
    char command[96];
    /* Its AT_RANDOM, which tells one program that it has executed from the next. 0 if unknown. */
    guint64 image;
    bool has_ended, changed_user;
    /* Its own, without its children's. */
    double cpu_ns;
    double rss_bytes, peak_rss_bytes, pss_bytes, peak_pss_bytes;
    /* Of files and shared memory. Its RSS less this is surely the tree's, and counted once. */
    double most_mapped_data_bytes;
    /* When it was found and when its memory was last read, on the steady clock, and the rest of
     * the tree's PSS then. */
    double found_s, read_s, others_pss_bytes;
} tree_process;

typedef struct tree_memory {
    /* Sums over the processes. NAN before the first sample. */
    double peak_pss_bytes, mean_pss_bytes, last_pss_bytes;
    /* The anonymous huge pages in the reading nearest to the peak. */
    double peak_huge_bytes;
    /* Why they are NAN though there were samples, as a warning for the report; else NULL. */
    const char *missing;
} tree_memory;

static inline tree_memory tree_memory_none(const char *why) {
    return (tree_memory){NAN, NAN, NAN, NAN, why};
}

typedef struct tree_ending {
    /* Of the command itself. */
    int wait_status;
    double wall_ns;
    /* Of every process, waited for or not. `system_ns` is the kernel's part of `cpu_ns`. */
    double cpu_ns, system_ns, minor_faults, sleeps;
    /* Why `cpu_ns` is NAN, as a warning for the report; else NULL. */
    const char *cpu_missing;
    /* What the tree surely held at some time, seen or not: the kernel's high-water mark of its
     * largest process. */
    double sure_peak_bytes;
    bool had_stopped_process;
    /* What watching cost us. */
    double sampling_cpu_ns;
    /* Of tree_process, in the order first seen, and of results_point. The caller owns both. */
    GArray *processes, *timeline;
} tree_ending;

typedef struct process_tree process_tree;

/* Uses the request's argv, environment, directory and its streams, which must be descriptors or -1.
 * argv[0] is looked up on the command's own PATH. It gets a session without a terminal. */
process_tree *process_tree_start(const child_request *request, GError **error);

/* Each returns early when a signal comes, or when the command or its last process ends. The first
 * takes the samples that are due, which for a few processes costs under 2% of the time. */
void process_tree_watch(process_tree *self, double seconds);
void process_tree_wait(process_tree *self, double seconds);
/* Reads every process's PSS now, whatever that costs. */
void process_tree_sample(process_tree *self);

/* `wait_status` may be NULL. */
bool process_tree_command_ended(const process_tree *self, int *wait_status);
bool process_tree_is_empty(const process_tree *self);
/* Whether a process has run, or has been ready to, since the last call. */
bool process_tree_is_busy(process_tree *self);
/* A process that is still there, or NULL. Borrowed until the next call on the tree. */
const tree_process *process_tree_survivor(process_tree *self);
/* A copy of the list of processes so far, as an array of tree_process. */
GArray *process_tree_list(const process_tree *self);

tree_memory process_tree_memory(const process_tree *self);
/* Leaves the time so far out of the mean. */
void process_tree_restart_mean(process_tree *self);

/* Signals every process, parents first. SIGSTOP also reaches those that are born meanwhile. */
void process_tree_signal(process_tree *self, int signal_number);
/* Kills what is left, waits until it is gone, and frees the tree. `ending` may be NULL. */
void process_tree_finish(process_tree *self, tree_ending *ending);
