#include "compare.h"

#include "compare_caveats.h"
#include "compare_evidence.h"
#include "context.h"
#include "estimate.h"
#include "metric.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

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
    const results_run *old, *new;
    const compare_options *options;
    GArray *pending;
    double rss_floor_bytes;
    guint noisy_tests;
    /* The rules that were in force somewhere, and those of them that found a metric to judge. */
    GHashTable *rules_in_force, *rules_met;
    /* The optional metrics that one side lacks. */
    GHashTable *one_sided;
    /* The metrics of which some row shows a change, or rules out a regression. */
    GHashTable *weighed;
} judging;

const char *comparison_keep(comparison *self, const char *text) {
    return text != NULL ? g_string_chunk_insert_const(self->texts, text) : NULL;
}

comparison_row *comparison_add_row(comparison *self, const char *workload, const char *arm,
                                   const gate_metric *metric, verdict kind, char *reason) {
    comparison_row row = {.workload = comparison_keep(self, workload),
                          .arm = comparison_keep(self, arm),
                          .metric = metric,
                          .verdict = kind};
    row.reason = reason;
    row.old = row.new = row.change = row.low = row.high = NAN;
    row.limit = row.detectable = row.control_change = NAN;
    g_array_append_val(self->rows, row);
    return comparison_row_at(self, self->rows->len - 1);
}

static comparison_row *add_row(comparison *self, const results_row *of, const gate_metric *metric,
                               verdict kind, char *reason) {
    return comparison_add_row(self, of->workload, of->arm, metric, kind, reason);
}

static void set_verdict(comparison_row *row, verdict kind, const char *reason) {
    row->verdict = kind;
    g_free(row->reason);
    row->reason = g_strdup(reason);
}

static void judge_checksum(comparison *self, const results_row *old, const results_row *new,
                           const gate_metric *metric, bool should_agree) {
    if (old->checksum == NULL || new->checksum == NULL ||
        (!should_agree && strcmp(old->checksum, new->checksum) != 0))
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

/* Such a row was not timed, and the other arm's row has the verdict. */
static bool stands_for_another(const results_row *old, const results_row *new) {
    return old->same_as != NULL || new->same_as != NULL;
}

/* Why the sides' figures cannot be set side by side, or NULL. */
static const char *reason_lost(const judging *work, const gate_metric *metric) {
    if (strcmp(metric->key, METRIC_TREE_PEAK_PSS) == 0 &&
        g_strcmp0(results_context(work->old, "pss_shared_with"),
                  results_context(work->new, "pss_shared_with")) != 0)
        return "one side left out the share of libraries that other programs had; measure it again";
    return work->options->lost != NULL ? g_hash_table_lookup(work->options->lost, metric->key)
                                       : NULL;
}

static void gather_metric(judging *work, const results_row *old, const results_row *new,
                          const gate_metric *metric, double threshold, bool asked_for) {
    comparison *self = work->result;
    evidence found = evidence_gather(old, new, metric, work->options);
    const char *why_lost = reason_lost(work, metric);
    const char *why_absent = metric->kind == KIND_INSTRUCTIONS && work->options->uncounted != NULL
                                 ? g_hash_table_lookup(work->options->uncounted, new)
                                 : why_lost;
    if (why_lost != NULL)
        found.old = found.new = NAN;
    if (isnan(found.old) && isnan(found.new) && why_absent == NULL)
        return;
    if (stands_for_another(old, new) && isnan(found.old) != isnan(found.new))
        return;
    if (metric->is_optional && !asked_for && isnan(found.old) != isnan(found.new)) {
        g_hash_table_add(work->one_sided, (gpointer)metric);
        return;
    }
    comparison_row *row = add_row(self, new, metric, VERDICT_UNRESOLVED, NULL);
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
        bool unsteady = gate_metric_is_rss(metric) && found.change.bounded &&
                        (evidence_rss_wanders(work->old, old, metric, found.change.value) ||
                         evidence_rss_wanders(work->new, new, metric, found.change.value));
        pending waiting = {self->rows->len - 1, found, threshold, isnan(calls) ? 0 : calls,
                           unsteady};
        g_array_append_val(work->pending, waiting);
        work->noisy_tests += !found.change.bounded;
    }
}

static bool has_failed(const results_row *row) {
    return row != NULL && row->error != NULL;
}

static bool was_skipped(const results_row *row) {
    return row != NULL && row->error == NULL && row->series->len == 0 && row->checksum == NULL &&
           row->same_as == NULL;
}

static unsigned revision_in(const results_run *run, const results_row *row) {
    return results_find_workload(run, row->workload)->revision;
}

/* Gives the verdict on a benchmark whose metrics cannot be compared. False if they can. */
static bool judge_whole(judging *work, const results_row *old, const results_row *new) {
    comparison *self = work->result;
    const results_row *either = new != NULL ? new : old;
    const results_arm *new_arm = results_find_arm(work->new, either->arm);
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
        kind = ran_before ? VERDICT_FAILED : VERDICT_UNRESOLVED;
        reason = g_strdup(ran_before ? "skipped in NEW, but not in OLD" : "skipped, so never run");
    } else if (old == NULL || was_skipped(old)) {
        kind = VERDICT_ADDED;
        reason = g_strdup(old == NULL ? "only in NEW" : "skipped in OLD");
    } else if (revision_in(work->old, either) != revision_in(work->new, either)) {
        kind = VERDICT_UNRESOLVED;
        reason =
            g_strdup_printf("the workload was redefined: OLD ran revision %u, and NEW revision %u",
                            revision_in(work->old, either), revision_in(work->new, either));
    } else if (!context_same_work(work->old, work->new, either->workload)) {
        kind = VERDICT_UNRESOLVED;
        reason = g_strdup("the runs did different work");
    } else {
        return false;
    }
    add_row(self, either, NULL, kind, reason);
    return true;
}

static bool has_own_wall_time(const compare_options *options, const results_row *row) {
    return options->judges_wall_time &&
           gate_globs_pick(options->wall_time_workloads, row->workload);
}

static void gather_metrics(judging *work, const results_row *old, const results_row *new) {
    comparison *self = work->result;
    guint first_row = self->rows->len;
    bool switched_off = false;
    for (guint i = 0; i < self->metrics->len; i++) {
        const gate_metric *metric = self->metrics->pdata[i];
        const gate_rule *rule = gate_rule_for(work->options->thresholds, metric, new->workload);
        double threshold = rule != NULL ? rule->threshold : metric->threshold;
        bool asked_for = gate_rule_names(rule, metric);
        switched_off |= rule != NULL && isnan(rule->threshold);
        if (isnan(threshold) ||
            (metric->kind == KIND_WALL_TIME && !asked_for && work->options->control == NULL &&
             evidence_has_one_clock(old, new)))
            continue;
        guint rows = self->rows->len;
        if (metric->kind == KIND_CHECKSUM)
            judge_checksum(self, old, new, metric,
                           evidence_checksums_compare(results_find_arm(work->old, old->arm),
                                                      results_find_arm(work->new, new->arm)));
        else if (metric->kind != KIND_WALL_TIME || has_own_wall_time(work->options, new))
            gather_metric(work, old, new, metric, threshold, asked_for);
        g_hash_table_add(work->rules_in_force, (gpointer)rule);
        if (self->rows->len > rows)
            g_hash_table_add(work->rules_met, (gpointer)rule);
    }
    if (self->rows->len == first_row && !switched_off && !stands_for_another(old, new))
        add_row(self, new, NULL, VERDICT_UNRESOLVED,
                g_strdup("it has no metric that is judged; --threshold can name a counter"));
}

static void gather_benchmark(judging *work, const results_row *old, const results_row *new) {
    const results_row *either = new != NULL ? new : old;
    if (gate_globs_pick(work->options->workloads, either->workload) &&
        gate_globs_pick(work->options->arms, either->arm) && !judge_whole(work, old, new)) {
        g_assert(old != NULL && new != NULL);
        gather_metrics(work, old, new);
    }
}

static double to_units(const evidence *found, double change) {
    return found->logarithmic ? found->old * expm1(change) : change;
}

/* Positive if it is for the worse. */
static shift worsening_of(const pending *waiting, const gate_metric *metric) {
    shift worsening = waiting->found.change;
    if (!metric->higher_is_better)
        return worsening;
    /* Freelist hits are good in place of allocator calls, but they also rise and fall with the
     * number of objects made. So a change in them is for the worse only if calls went up, or if
     * hits did without saving a call. */
    if (metric->kind == KIND_COUNTER)
        worsening.value = -worsening.value;
    else if (waiting->added_calls != 0)
        worsening.value = copysign(worsening.value, waiting->added_calls);
    return worsening;
}

/* With no interval, only a change that no ordinary noise makes can count. */
static void judge_by_size(comparison_row *row, double factor, bool worse) {
    bool grew = row->new > row->old;
    double size = fabs(row->old);
    double enough = fmax(row->limit, grew ? size * (factor - 1) : size * (1 - 1 / factor));
    row->few_samples = true;
    row->detectable =
        fmax(row->limit, size * (row->metric->higher_is_better ? 1 - 1 / factor : factor - 1));
    if (fabs(row->change) <= enough * (1 + 1e-9))
        return;
    g_autofree char *reason =
        g_strdup_printf("too few samples for an interval, but over %g times", factor);
    set_verdict(row, worse ? VERDICT_REGRESSED : VERDICT_IMPROVED, reason);
}

static void decide(const judging *work, const pending *waiting) {
    const compare_options *options = work->options;
    const evidence *found = &waiting->found;
    comparison_row *row = comparison_row_at(work->result, waiting->index);

    double share = waiting->threshold * fabs(found->old);
    double floor = gate_metric_is_rss(row->metric) ? work->rss_floor_bytes : 0;
    /* The small addition keeps a change of exactly the threshold from turning on rounding. */
    double limit = found->logarithmic ? log1p(waiting->threshold) + 1e-12 : fmax(share, floor);
    shift worsening = worsening_of(waiting, row->metric);
    /* The floor is itself an allowance for error, so ruling it out needs no more for the looks. */
    unsigned tests = MAX(work->noisy_tests, 1), looks = options->rechecks + 1;
    bool at_floor = floor > share;
    gate_decision decision =
        gate_decide(worsening, found->has_control ? &found->control : NULL, limit,
                    at_floor ? tests * looks : tests, at_floor ? 1 : looks);

    /* One bad stretch of the machine must not be enough. */
    bool seen_again = options->control == NULL || row->metric->kind == KIND_COUNT ||
                      found->later_change * copysign(1, found->change.value) > limit / 2;
    if (decision.verdict == VERDICT_REGRESSED && !seen_again &&
        worsening.value - decision.margin <= limit) {
        decision.verdict = VERDICT_UNRESOLVED;
        decision.doubt = found->rechecked ? "suspected, but not seen again"
                                          : "suspected, but not measured again";
    }
    if (waiting->unsteady && decision.verdict != VERDICT_UNCHANGED)
        decision = (gate_decision){
            VERDICT_UNRESOLVED,
            "too few readings, as chance moves this one; 'objbench gate' takes more", .margin = NAN,
            .detectable = NAN};
    row->in_doubt = decision.verdict == VERDICT_UNRESOLVED ||
                    (decision.verdict == VERDICT_REGRESSED && !(decision.is_sure && seen_again));
    if (decision.is_cleared)
        g_hash_table_add(work->weighed, (gpointer)row->metric);
    set_verdict(row, decision.verdict, decision.doubt);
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
    if (isnan(decision.margin) && options->control == NULL && !waiting->unsteady)
        judge_by_size(row, options->thresholds->few_samples_limit, worsening.value > 0);
}

static bool has_changed(const comparison_row *row) {
    return row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_IMPROVED;
}

/* The other figures of RSS are growth from the end of start-up. An allocator that takes its memory
 * early grows less, and has saved nothing. */
static void offset_by_startup(comparison *self) {
    const comparison_row *startup = NULL;
    for (guint i = 0; i < self->rows->len; i++) {
        comparison_row *row = comparison_row_at(self, i);
        if (row->metric == NULL || !gate_metric_is_rss(row->metric) || !has_changed(row))
            continue;
        if (strcmp(row->metric->key, METRIC_STARTUP_RSS) == 0)
            startup = row;
        else if (startup != NULL && startup->workload == row->workload &&
                 startup->arm == row->arm && startup->verdict != row->verdict &&
                 fabs(row->change) <= fabs(startup->change) + row->limit)
            set_verdict(row, VERDICT_UNCHANGED,
                        row->change < 0 ? "the memory is now taken at start-up"
                                        : "the memory used to be taken at start-up");
    }
}

static bool has_weighed_some(const judging *work, const gate_rule *rule) {
    const GPtrArray *metrics = work->result->metrics;
    for (guint i = 0; i < metrics->len; i++)
        if (gate_rule_covers(rule, metrics->pdata[i]) &&
            g_hash_table_contains(work->weighed, metrics->pdata[i]))
            return true;
    return false;
}

/* A row of time, or of a metric or family that the user named, of which none could be weighed. */
static const comparison_row *find_blind_spot(const judging *work) {
    for (guint i = 0; i < work->result->rows->len; i++) {
        const comparison_row *row = comparison_row_at(work->result, i);
        if (row->metric == NULL || g_hash_table_contains(work->weighed, row->metric))
            continue;
        const gate_rule *rule =
            gate_rule_for(work->options->thresholds, row->metric, row->workload);
        if (row->metric->kind == KIND_TIME ||
            (gate_rule_covers(rule, row->metric) && !has_weighed_some(work, rule)))
            return row;
    }
    return NULL;
}

static char *why_not_judged(const judging *work) {
    const comparison *self = work->result;
    const comparison_row *unseen = find_blind_spot(work);
    if (work->options->no_verdict != NULL)
        return g_strdup(work->options->no_verdict);
    if (work->options->same_sides != NULL)
        return g_strconcat(work->options->same_sides, " Nothing was compared but noise.", NULL);
    if (!context_same_work(work->old, work->new, NULL))
        return g_strdup("The runs did different work, so nothing was compared.");
    if (self->unmet_threshold != NULL)
        return g_strdup_printf("Neither side has the metric of `--threshold %s`.",
                               self->unmet_threshold);
    if (unseen != NULL && unseen->verdict == VERDICT_MISSING)
        return g_strdup_printf("Not one row of %s could be judged: %s.", unseen->metric->name,
                               unseen->reason);
    if (unseen != NULL)
        return g_strdup_printf(
            "Not one row of %s could be judged. If noise is why, measure for longer or raise its `--threshold`.",
            unseen->metric->name);
    for (guint i = 0; i < self->rows->len; i++)
        if (has_changed(comparison_row_at(self, i)) ||
            comparison_row_at(self, i)->verdict == VERDICT_UNCHANGED)
            return NULL;
    return g_strdup("No benchmark could be judged on both sides.");
}

static void withhold_verdicts(comparison *self) {
    for (guint i = 0; i < self->rows->len; i++) {
        comparison_row *row = comparison_row_at(self, i);
        if (row->verdict != VERDICT_FAILED)
            set_verdict(row, VERDICT_UNRESOLVED, "not judged");
    }
}

static void conclude(const judging *work) {
    comparison *self = work->result;
    const GPtrArray *rules = work->options->thresholds->rules;
    for (guint i = 0; i < rules->len; i++)
        if (g_hash_table_contains(work->rules_in_force, rules->pdata[i]) &&
            !g_hash_table_contains(work->rules_met, rules->pdata[i]))
            self->unmet_threshold = comparison_keep(self, ((gate_rule *)rules->pdata[i])->spec);
    for (guint i = 0; i < self->metrics->len; i++)
        if (g_hash_table_contains(work->one_sided, self->metrics->pdata[i]))
            g_ptr_array_add(self->warnings,
                            g_strdup_printf("Only one side measured %s, so it is not judged.",
                                            ((gate_metric *)self->metrics->pdata[i])->name));
    if (work->options->no_verdict != NULL)
        withhold_verdicts(self);
    for (guint i = 0; i < self->rows->len; i++)
        if (has_changed(comparison_row_at(self, i)) ||
            comparison_row_at(self, i)->verdict == VERDICT_UNCHANGED)
            g_hash_table_add(work->weighed, (gpointer)comparison_row_at(self, i)->metric);
    g_autofree char *why = why_not_judged(work);
    self->not_judged = comparison_keep(self, why);
    comparison_count(self);
}

static double rss_floor_of(const results_run *run) {
    const char *cores = results_context(run, "cores");
    double cpus = cores != NULL ? g_ascii_strtod(cores, NULL) : 0;
    return gate_rss_floor(cpus > 0 && cpus < 1e5 ? cpus : 0, getpagesize());
}

static void clear_row(gpointer row) {
    g_free(((comparison_row *)row)->reason);
}

comparison *comparison_new(const gate_thresholds *thresholds) {
    comparison *self = g_new(comparison, 1);
    *self = (comparison){.metrics = g_ptr_array_ref(thresholds->metrics),
                         .rows = g_array_new(false, false, sizeof(comparison_row)),
                         .facts = g_array_new(false, false, sizeof(comparison_fact)),
                         .warnings = g_ptr_array_new_with_free_func(g_free),
                         .notes = g_ptr_array_new_with_free_func(g_free),
                         .texts = g_string_chunk_new(1 << 12)};
    g_array_set_clear_func(self->rows, clear_row);
    return self;
}

void comparison_count(comparison *self) {
    for (guint i = 0; i < self->rows->len; i++)
        self->tally[comparison_row_at(self, i)->verdict]++;
}

bool compare_check_names(const results_run *old, const results_run *new,
                         const compare_options *options, GError **error) {
    g_autoptr(GPtrArray) workloads = g_ptr_array_new(), arms = g_ptr_array_new();
    g_autoptr(GPtrArray) on_those_arms = g_ptr_array_new();
    const results_run *runs[] = {old, new};
    for (size_t r = 0; r < G_N_ELEMENTS(runs); r++) {
        for (guint i = 0; i < runs[r]->rows->len; i++) {
            const results_row *row = results_row_at(runs[r], i);
            g_ptr_array_add(workloads, row->workload);
            g_ptr_array_add(arms, row->arm);
            if (gate_globs_pick(options->arms, row->arm))
                g_ptr_array_add(on_those_arms, row->workload);
        }
    }
    return gate_globs_check("--arms", options->arms, arms, error) &&
           gate_globs_check("--workloads", options->workloads, on_those_arms, error) &&
           gate_thresholds_check(options->thresholds, workloads, error);
}

comparison *compare_runs(const results_run *old, const results_run *new,
                         const compare_options *options) {
    comparison *self = comparison_new(options->thresholds);
    self->strict = options->strict;
    self->exact = options->exact;
    self->has_groups = options->has_groups;
    self->clock = comparison_keep(self, options->clock);
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(pending));
    g_autoptr(GHashTable) in_force = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) one_sided = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) weighed = g_hash_table_new(NULL, NULL);
    judging work = {.result = self,
                    .old = old,
                    .new = new,
                    .options = options,
                    .pending = waiting,
                    .rss_floor_bytes = options->thresholds->rss_floor_bytes,
                    .rules_in_force = in_force,
                    .rules_met = met,
                    .one_sided = one_sided,
                    .weighed = weighed};
    if (isnan(work.rss_floor_bytes))
        work.rss_floor_bytes =
            options->has_exact_bytes ? 0 : fmax(rss_floor_of(old), rss_floor_of(new));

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
    offset_by_startup(self);
    compare_add_caveats(self, old, new, options);
    conclude(&work);
    return self;
}

void comparison_free(comparison *self) {
    if (self == NULL)
        return;
    g_ptr_array_unref(self->metrics);
    g_array_unref(self->rows);
    g_array_unref(self->facts);
    g_ptr_array_unref(self->warnings);
    g_ptr_array_unref(self->notes);
    g_string_chunk_free(self->texts);
    g_free(self);
}

bool comparison_fails_on(const comparison *self, verdict kind) {
    if (self->exact)
        return kind != VERDICT_UNCHANGED;
    if (kind == VERDICT_UNRESOLVED || kind == VERDICT_MISSING)
        return self->strict;
    return kind == VERDICT_FAILED || kind == VERDICT_REGRESSED;
}

exit_status comparison_status(const comparison *self) {
    if (self->tally[VERDICT_FAILED] > 0 && self->tally[VERDICT_REGRESSED] == 0)
        return EXIT_RUN_FAILED;
    if (self->not_judged != NULL && self->tally[VERDICT_REGRESSED] == 0 && !self->exact)
        return EXIT_NOT_JUDGED;
    for (verdict kind = 0; kind < VERDICT_COUNT; kind++)
        if (self->tally[kind] > 0 && comparison_fails_on(self, kind))
            return EXIT_REGRESSION;
    return self->not_judged != NULL ? EXIT_NOT_JUDGED : EXIT_FINE;
}
