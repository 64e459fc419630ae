/* Judges every metric of every benchmark in two runs. Stored results, a baseline and a gate that
 * has just measured all get their verdicts here. */
#pragma once

#include "errors.h"
#include "gate_thresholds.h"
#include "gate_verdict.h"
#include "model.h"

/* The one arm of a gated command. */
#define COMMAND_ARM "(command)"
/* The one arm where each side is an arm itself. */
#define SIDE_ARM "(side)"

/* Whether a reader needs this arm's name. The one arm of another tool's results has none. */
static inline bool comparison_shows_arm(const char *arm) {
    return *arm != '\0' && !g_str_equal(arm, COMMAND_ARM) && !g_str_equal(arm, SIDE_ARM);
}

typedef struct {
    const gate_thresholds *thresholds;
    /* Comma-separated globs of what to judge; NULL for all. */
    const char *workloads, *arms;
    /* Unresolved rows and missing metrics fail too. */
    bool strict;
    /* Whatever is not unchanged fails: the old side is a baseline, which must be kept current. */
    bool exact;
    /* Which clock the times are on, as a sentence. May be NULL. */
    const char *clock;
    /* Whether wall time is the subject's own: a runner's includes the wait for its turns. */
    bool judges_wall_time;
    /* Unless NULL: that holds only for the workloads that these globs pick. */
    const char *wall_time_workloads;
    /* The workloads are ours, so each group of them gets a mean. */
    bool has_groups;
    /* Memory is not the kernel's lagging count, so it needs no floor. */
    bool has_exact_bytes;
    /* Why the two sides are one and the same, as a sentence; NULL if they are not. */
    const char *same_sides;
    /* Why the samples are not of what was meant, and the remedy, as sentences. No row then gets a
     * verdict, unless it failed. May be NULL. */
    const char *no_verdict;

    /* Set when the sides were measured in turns: the old side once more, in the same rounds. */
    const results_run *control;
    /* With `control`: samples from this round on were taken to settle a doubt. A regression is
     * not settled without them, and a row may be judged up to `rechecks` times as they come in. */
    unsigned recheck_round, rechecks;
    /* A row of the new run -> why it has no instruction count. May be NULL. */
    GHashTable *uncounted;
    /* A metric's key -> why none of its samples can be trusted, which makes it missing. May be
     * NULL. */
    GHashTable *lost;
} compare_options;

/* Numbers are in the metric's unit, and NAN where there is none. */
typedef struct {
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
    bool rechecked, control_failed, few_samples;
    /* More samples could change the verdict, so a gate takes them while it may. */
    bool in_doubt;
} comparison_row;

/* What each side says of its machine or its build. Either value may be NULL. */
typedef struct {
    const char *key, *old, *new;
} comparison_fact;

/* Owns all that it points to. */
typedef struct {
    /* As in the options. */
    bool strict, exact, has_groups;
    const char *clock;
    /* of gate_metric, in the order of a benchmark's rows. */
    GPtrArray *metrics;
    /* of comparison_row, in the order of the runs. */
    GArray *rows;
    guint tally[VERDICT_COUNT];
    /* Why this cannot be called a pass whatever the rows say, as a sentence; else NULL. */
    const char *not_judged;
    /* A --threshold for a metric that neither side has; else NULL. */
    const char *unmet_threshold;
    GArray *facts;
    /* of char *. */
    GPtrArray *warnings, *notes;
    GStringChunk *texts;
} comparison;

/* A usage error unless every glob among the options picks something in one of the runs. */
bool compare_check_names(const results_run *old, const results_run *new,
                         const compare_options *options, GError **error);

comparison *compare_runs(const results_run *old, const results_run *new,
                         const compare_options *options);
/* With no rows. */
comparison *comparison_new(const gate_thresholds *thresholds);
void comparison_free(comparison *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)

/* A copy of `text`, which may be NULL, that lasts as long as the comparison. */
const char *comparison_keep(comparison *self, const char *text);
/* Appends a row with no numbers. Takes `reason`. */
comparison_row *comparison_add_row(comparison *self, const char *workload, const char *arm,
                                   const gate_metric *metric, verdict kind, char *reason);
/* Counts the verdicts, once they are final. */
void comparison_count(comparison *self);

/* Whether a row with this verdict keeps the comparison from passing. */
bool comparison_fails_on(const comparison *self, verdict kind);
exit_status comparison_status(const comparison *self);

static inline comparison_row *comparison_row_at(const comparison *self, guint index) {
    return &g_array_index(self->rows, comparison_row, index);
}
