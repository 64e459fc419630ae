/* Judges every metric of every benchmark in two runs. Stored results, a baseline and a gate that
 * has just measured all get their verdicts here. */
#pragma once

#include "errors.h"
#include "gate_thresholds.h"
#include "gate_verdict.h"
#include "model.h"

typedef struct {
    const gate_thresholds *thresholds;
    /* Comma-separated globs of what to judge; NULL for all. */
    const char *workloads, *arms;
    /* Inconclusive rows and missing metrics fail too. */
    bool strict;
    /* Whatever is not unchanged fails: the old side is a baseline, which must be kept current. */
    bool exact;

    /* Set when the sides were measured in turns: the old side once more, in the same rounds. */
    const results_run *control;
    /* With `control`: samples from this round on were taken to settle a doubt, and are judged
     * without those that raised it. They were looked at up to `rechecks` times. */
    unsigned recheck_round, rechecks;
    /* A row of the new run -> why it has no instruction count. May be NULL. */
    GHashTable *uncounted;
} compare_options;

/* Numbers are in the metric's unit, and NAN where there is none. */
typedef struct {
    /* Borrowed from the runs. */
    const char *workload, *arm;
    /* NULL when the verdict is on the whole benchmark. */
    const gate_metric *metric;
    verdict verdict;
    /* May be NULL. */
    char *reason;
    double old, new;
    /* new - old, and its 95% interval. */
    double change, low, high;
    double limit, detectable;
    double control_change;
    /* On the side with fewer. */
    size_t samples;
    /* The limit is no share of the old value, so percentages would mislead. */
    bool absolute;
    bool rechecked, control_failed;
} comparison_row;

typedef struct {
    const results_run *old, *new;
    compare_options options;
    /* of comparison_row, in the order of the runs. */
    GArray *rows;
    guint tally[VERDICT_COUNT];
    /* of char *. */
    GPtrArray *warnings, *notes;
} comparison;

/* Borrows the runs and whatever the options point to. */
comparison *compare_runs(const results_run *old, const results_run *new,
                         const compare_options *options);
void comparison_free(comparison *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)

/* Whether a row with this verdict keeps the comparison from passing. */
bool comparison_fails_on(const comparison *self, verdict kind);
exit_status comparison_status(const comparison *self);

static inline comparison_row *comparison_row_at(const comparison *self, guint index) {
    return &g_array_index(self->rows, comparison_row, index);
}
