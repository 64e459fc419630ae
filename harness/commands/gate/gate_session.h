/* The course of a two-sided gate: measure everything once, then measure more of what is in doubt
 * until it is settled. It knows nothing of what the sides are. */
#pragma once

#include "compare.h"

/* The control is the old side under another name. */
typedef enum { SIDE_OLD, SIDE_NEW, SIDE_CONTROL, SIDE_COUNT } side_index;

/* "OLD", "NEW" or "control". */
const char *side_name(side_index side);

typedef struct {
    gate_metric_kind kind;
    const char *arm;
    /* Names, in the order of the runs. Never empty. */
    const GPtrArray *workloads;
    guint first_round, rounds;
    /* It adds to an earlier step, to settle a doubt. */
    bool again;
    /* What is left of the budget; may be negative. */
    double seconds_left;
} gate_step;

/* What is gated. */
typedef struct {
    /* They name the same arms and workloads, and grow as more is measured. */
    results_run *runs[SIDE_COUNT];
    /* A row of the new run -> why it has no instruction count. */
    GHashTable *uncounted;
    /* As in compare_options. */
    GHashTable *lost;
    /* What it can measure, in order. */
    gate_metric_kind kinds[5];
    guint kind_count;
    /* Its METRIC_WALL_TIME is judged, paired by round and with a control. The samples come from the
     * steps of KIND_WALL_TIME or, if `kinds` lacks that, of KIND_TIME. */
    bool has_wall_time;
    /* Unless NULL: only the workloads that these globs pick have it, from the steps of KIND_RSS. */
    char *wall_time_workloads;
    /* Set by gate_subject_withhold. */
    char *no_verdict;
    void *self;
    /* Adds samples to the runs; the control is only timed. A workload that fails is recorded in
     * its row and not run again. Returns false, with the error, to end the gate. */
    bool (*measure)(void *self, const gate_step *step, GError **error);
} gate_subject;

void gate_subject_clear(gate_subject *subject);

/* Says that the samples are not of what was meant: why, and the remedy, as sentences. Nothing more
 * is measured, and the gate reports "Not judged". The first reason stays. */
void gate_subject_withhold(gate_subject *subject, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef struct {
    /* Timed rounds in the first look. Each later one adds half of those so far. */
    guint rounds;
    /* Past this, only what looks like a regression is measured again. */
    double budget_s;
    /* All but what the subject supplies. */
    compare_options judging;
    bool silent;
} gate_session;

/* NULL if the subject ended the gate. */
comparison *gate_session_run(const gate_session *plan, const gate_subject *subject, GError **error);
