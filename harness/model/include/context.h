/* The table of context keys, which alone says whether two runs did the same work on the same
 * machine. Merging, history and comparison all ask it. */
#pragma once

#include "model.h"

/* Followed by a workload's name, or by a group's if all of it reads one file. The value is a digest
 * of the content, so that a renamed file is the same input and an edited one is not. */
#define CONTEXT_INPUT_PREFIX "input."

typedef enum {
    /* Shown, and never compared: every key that is not in the table. */
    CONTEXT_INFORMATIVE = 0,
    /* What was computed. Figures of different work do not compare. */
    CONTEXT_WORK = 1 << 0,
    /* How it was measured. Figures compare, with a warning. */
    CONTEXT_METHOD = 1 << 1,
    /* Where it ran, and with what tools. Figures compare, with a warning. */
    CONTEXT_MACHINE = 1 << 2,
    /* Which source was built. Comparisons expect it to differ; shards must share it. */
    CONTEXT_SOURCE = 1 << 3,
    /* Which command the shards are parts of. */
    CONTEXT_PLAN = 1 << 4,
} context_role;

/* Files are shards of one run only if they agree in these roles. */
#define SHARED_BY_SHARDS (CONTEXT_WORK | CONTEXT_METHOD | CONTEXT_SOURCE | CONTEXT_PLAN)

typedef struct context_difference {
    context_role role;
    /* What differs, as a plural for "The %s differ". */
    const char *subject;
    /* All three are borrowed from the runs or the table. */
    const char *key, *first, *second;
} context_difference;

/* An array of context_difference, for the keys whose role is in the mask `roles`. A key that one
 * run lacks differs only if its absence has a meaning, as that of "paced" has. */
GArray *context_differences(const results_run *first, const results_run *second, unsigned roles);
bool context_agrees(const results_run *first, const results_run *second, unsigned roles);

/* Whether both runs gave this workload the same work; another workload's input does not count.
 * With NULL, no input counts. */
bool context_same_work(const results_run *first, const results_run *second, const char *workload);

context_role context_role_of(const char *key);
/* What a run without the key had, or NULL if that is unknown. */
const char *context_when_absent(const char *key);

/* The command that made the results: "run", "live"... */
const char *results_kind(const results_run *run);
void results_set_kind(results_run *run, const char *kind);
