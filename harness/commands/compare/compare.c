#include "compare.h"

#include "compare_context.h"
#include "compare_evidence.h"
#include "estimate.h"
#include "metric.h"

#include <math.h>
#include <string.h>

/* A row whose verdict waits until it is known how many tests there are. */
typedef struct {
    guint index;
    evidence found;
    double threshold;
    double added_calls;
    /* A reading of RSS that timing can move, and too few to show by how much. */
    bool unsteady;
} pending;

typedef struct {
    comparison *result;
    GArray *pending;
    bool work_differs;
    guint noisy_tests, rechecked_tests;
} judging;

/* Takes `reason`. */
static comparison_row *add_row(comparison *self, const results_row *of, const gate_metric *metric,
                               verdict kind, char *reason) {
    comparison_row row = {.workload = of->workload, .arm = of->arm, .metric = metric};
    row.verdict = kind;
    row.reason = reason;
    row.old = row.new = row.change = row.low = row.high = NAN;
    row.limit = row.detectable = row.control_change = NAN;
    g_array_append_val(self->rows, row);
    return comparison_row_at(self, self->rows->len - 1);
}

static void judge_checksum(comparison *self, const results_row *old, const results_row *new,
                           const gate_metric *metric) {
    if (old->checksum == NULL || new->checksum == NULL)
        return;
    char *reason = NULL;
    if (strcmp(old->checksum, new->checksum) != 0)
        reason = g_strdup_printf("it computes something else: %s became %s", old->checksum,
                                 new->checksum);
    else if (old->operations != new->operations)
        reason = g_strdup_printf("a pass had %" G_GUINT64_FORMAT " operations, and now has "
                                 "%" G_GUINT64_FORMAT,
                                 old->operations, new->operations);
    add_row(self, new, metric, reason != NULL ? VERDICT_REGRESSED : VERDICT_UNCHANGED, reason);
}

static void gather_metric(judging *work, const results_row *old, const results_row *new,
                          const gate_metric *metric, double threshold) {
    comparison *self = work->result;
    evidence found = evidence_gather(old, new, metric, &self->options);
    const char *why_absent = metric->kind == KIND_INSTRUCTIONS && self->options.uncounted != NULL
                                 ? g_hash_table_lookup(self->options.uncounted, new)
                                 : NULL;
    if (isnan(found.old) && isnan(found.new) && why_absent == NULL)
        return;
    comparison_row *row = add_row(self, new, metric, VERDICT_INCONCLUSIVE, NULL);
    row->old = found.old;
    row->new = found.new;
    if (isnan(found.old) || isnan(found.new)) {
        row->verdict = VERDICT_MISSING;
        row->reason = why_absent != NULL
                          ? g_strdup(why_absent)
                          : g_strdup_printf("not measured in %s", isnan(found.old) ? "OLD" : "NEW");
    } else if (!isfinite(found.change.value)) {
        row->reason = g_strdup("a time of 0 gives no ratio; was the work optimised away?");
    } else {
        double calls = estimate_median(new, METRIC_CALLS) - estimate_median(old, METRIC_CALLS);
        bool unsteady = metric->kind == KIND_RSS && found.change.bounded &&
                        (evidence_rss_wanders(self->old, old, metric, found.change.value) ||
                         evidence_rss_wanders(self->new, new, metric, found.change.value));
        pending waiting = {self->rows->len - 1, found, threshold, isnan(calls) ? 0 : calls,
                           unsteady};
        g_array_append_val(work->pending, waiting);
        work->noisy_tests += !found.change.bounded;
        work->rechecked_tests += !found.change.bounded && found.rechecked;
    }
}

static bool has_failed(const results_row *row) {
    return row != NULL && row->error != NULL;
}

static bool was_skipped(const results_row *row) {
    return row != NULL && row->error == NULL && row->series->len == 0 && row->checksum == NULL;
}

/* Gives the verdict on a benchmark whose metrics cannot be compared. False if they can. */
static bool judge_whole(judging *work, const results_row *old, const results_row *new) {
    comparison *self = work->result;
    const results_row *either = new != NULL ? new : old;
    const results_arm *new_arm = results_find_arm(self->new, either->arm);
    verdict kind = VERDICT_FAILED;
    char *reason = NULL;
    if (has_failed(new)) {
        reason = g_strconcat("NEW failed: ", new->error, NULL);
    } else if (has_failed(old)) {
        reason = g_strconcat("OLD failed: ", old->error, NULL);
    } else if (new == NULL) {
        const char *why = new_arm != NULL ? new_arm->missing : NULL;
        reason = g_strconcat("missing from NEW", why != NULL ? ": " : NULL, why, NULL);
    } else if (was_skipped(new)) {
        bool ran_before = old != NULL && !was_skipped(old);
        kind = ran_before ? VERDICT_FAILED : VERDICT_INCONCLUSIVE;
        reason = g_strdup(ran_before ? "skipped in NEW, but not in OLD" : "skipped, so never run");
    } else if (old == NULL || was_skipped(old)) {
        kind = VERDICT_ADDED;
        reason = g_strdup(old == NULL ? "only in NEW" : "skipped in OLD");
    } else if (work->work_differs) {
        kind = VERDICT_INCONCLUSIVE;
        reason = g_strdup("the runs differ in scale or seed, so they did different work");
    } else {
        return false;
    }
    add_row(self, either, NULL, kind, reason);
    return true;
}

static void gather_benchmark(judging *work, const results_row *old, const results_row *new) {
    const compare_options *options = &work->result->options;
    const results_row *either = new != NULL ? new : old;
    if (!gate_globs_pick(options->workloads, either->workload) ||
        !gate_globs_pick(options->arms, either->arm) || judge_whole(work, old, new))
        return;
    g_assert(old != NULL && new != NULL);
    for (const gate_metric *metric = gate_metrics; metric < gate_metrics + GATE_METRIC_COUNT;
         metric++) {
        double threshold = gate_threshold(options->thresholds, metric, new->workload);
        if (isnan(threshold))
            continue;
        if (metric->kind == KIND_CHECKSUM)
            judge_checksum(work->result, old, new, metric);
        else
            gather_metric(work, old, new, metric, threshold);
    }
}

static double to_units(const evidence *found, double change) {
    return found->logarithmic ? found->old * expm1(change) : change;
}

static void decide(const judging *work, const pending *waiting) {
    const compare_options *options = &work->result->options;
    const evidence *found = &waiting->found;
    comparison_row *row = comparison_row_at(work->result, waiting->index);

    double share = waiting->threshold * fabs(found->old);
    double floor = row->metric->kind == KIND_RSS ? options->thresholds->rss_floor_bytes : 0;
    /* The small addition keeps a change of exactly the threshold from turning on rounding. */
    double limit = found->logarithmic ? log1p(waiting->threshold) + 1e-12 : fmax(share, floor);
    /* Freelist hits are good in place of allocator calls, but they also rise and fall with the
     * number of objects made. So a change in them is for the worse only if calls went up, or if
     * hits did without saving a call. */
    shift worsening = found->change;
    if (metric_direction_of(row->metric->key) == HIGHER_IS_BETTER && waiting->added_calls != 0)
        worsening.value = copysign(worsening.value, waiting->added_calls);
    double chances =
        found->rechecked ? work->rechecked_tests * options->rechecks : work->noisy_tests;
    gate_decision decision = gate_decide(worsening, found->has_control ? &found->control : NULL,
                                         limit, fmax(chances, 1));

    if (decision.verdict == VERDICT_REGRESSED && options->control != NULL && !found->rechecked &&
        row->metric->kind != KIND_COUNT) {
        decision.verdict = VERDICT_INCONCLUSIVE;
        decision.doubt = "suspected, but not measured again";
    }
    if (waiting->unsteady && decision.verdict != VERDICT_UNCHANGED) {
        decision.verdict = VERDICT_INCONCLUSIVE;
        decision.doubt = "too few readings, as chance moves this one; 'objbench gate' takes more";
    }
    row->verdict = decision.verdict;
    row->reason = g_strdup(decision.doubt);
    row->change = to_units(found, found->change.value);
    row->low = to_units(found, found->change.value - decision.margin);
    row->high = to_units(found, found->change.value + decision.margin);
    row->limit = to_units(found, limit);
    row->detectable = to_units(found, decision.detectable);
    row->control_change = found->has_control ? to_units(found, found->control.value) : NAN;
    row->samples = found->change.count;
    row->absolute = !found->logarithmic && share <= floor;
    row->rechecked = found->rechecked;
    row->control_failed = decision.control_failed;
}

static void clear_row(gpointer row) {
    g_free(((comparison_row *)row)->reason);
}

comparison *compare_runs(const results_run *old, const results_run *new,
                         const compare_options *options) {
    comparison *self = g_new(comparison, 1);
    *self = (comparison){.old = old,
                         .new = new,
                         .options = *options,
                         .rows = g_array_new(false, false, sizeof(comparison_row)),
                         .warnings = g_ptr_array_new_with_free_func(g_free),
                         .notes = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(self->rows, clear_row);
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(pending));
    judging work = {.result = self, .pending = waiting};
    work.work_differs = compare_work_differs(old, new);

    for (guint i = 0; i < old->rows->len; i++) {
        const results_row *row = results_row_at(old, i);
        gather_benchmark(&work, row, results_find_row(new, row->workload, row->arm));
    }
    for (guint i = 0; i < new->rows->len; i++) {
        const results_row *row = results_row_at(new, i);
        if (results_find_row(old, row->workload, row->arm) == NULL)
            gather_benchmark(&work, NULL, row);
    }
    for (guint i = 0; i < waiting->len; i++)
        decide(&work, &g_array_index(waiting, pending, i));
    for (guint i = 0; i < self->rows->len; i++)
        self->tally[comparison_row_at(self, i)->verdict]++;
    compare_add_caveats(self);
    return self;
}

void comparison_free(comparison *self) {
    if (self == NULL)
        return;
    g_array_unref(self->rows);
    g_ptr_array_unref(self->warnings);
    g_ptr_array_unref(self->notes);
    g_free(self);
}

bool comparison_fails_on(const comparison *self, verdict kind) {
    if (self->options.exact)
        return kind != VERDICT_UNCHANGED;
    if (kind == VERDICT_INCONCLUSIVE || kind == VERDICT_MISSING)
        return self->options.strict;
    return kind == VERDICT_FAILED || kind == VERDICT_REGRESSED;
}

exit_status comparison_status(const comparison *self) {
    if (self->tally[VERDICT_FAILED] > 0 && self->tally[VERDICT_REGRESSED] == 0)
        return EXIT_RUN_FAILED;
    for (verdict kind = 0; kind < VERDICT_COUNT; kind++)
        if (self->tally[kind] > 0 && comparison_fails_on(self, kind))
            return EXIT_REGRESSION;
    return EXIT_FINE;
}
