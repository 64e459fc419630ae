/* The processes that descend from a keeper: finding them, and following each until it ends. */
#pragma once

#include "process_reading.h"
#include "process_tree.h"

typedef struct member {
    tree_process seen;
    char *folder;
    /* Its arguments may be secrets, so they never leave this module. */
    GStrv words;
    process_counters now, before;
    guint samples;
    bool has_run;

    /* For tree_sampler.c: what the last walk found, and what held at that time. */
    process_pages pages;
    process_counters at_walk;
    double faults, faults_at_walk, cpu_ns_at_walk;
    bool was_walked, is_forbidden;
} member;

typedef struct tree_members {
    pid_t keeper;
    /* Of member, parents first. `all` owns them. */
    GPtrArray *all, *living;
    /* The members that are alive and the processes that are none of ours, by number. */
    GHashTable *by_pid, *strangers;
    long newest_pid;
    guint samples_since_search, searches_owed;
    /* The caller adds the time for which they have run since the last refresh. */
    double unwatched_s;
    /* The kernel drops the CPU time of children whose parent ignores SIGCHLD. This is what we saw
     * of it, and how much more they may have taken between that and their end. */
    double dropped_cpu_ns, unseen_cpu_ns;
    bool has_seen_one_stopped;
} tree_members;

/* Whatever runs already is a stranger. Set `keeper` next. */
void tree_members_init(tree_members *self);
void tree_members_clear(tree_members *self);

/* Looks through all of /proc, or does so only if a process may have been born. */
void tree_members_search(tree_members *self);
void tree_members_search_if_any_was_born(tree_members *self);
/* Takes in the newborn, reads the counters of those that have run, and drops those that ended. */
void tree_members_refresh(tree_members *self);
/* Reads again which program it runs. */
void member_identify(member *self);
/* Its public face, with its name filled in. */
const tree_process *member_shown(member *self);

/* NULL unless it is a living member. */
static inline member *tree_member_of(const tree_members *self, pid_t pid) {
    return g_hash_table_lookup(self->by_pid, GINT_TO_POINTER(pid));
}
