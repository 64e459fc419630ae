#include "compare_caveats.h"

#include "compare_evidence.h"
#include "context.h"
#include "foreign_results.h"
#include "format.h"

#include <math.h>
#include <string.h>

static void warn_if_different(comparison *self, const char *subject, const char *name,
                              const char *old, const char *new) {
    if (old != NULL && new != NULL && strcmp(old, new) != 0)
        g_ptr_array_add(self->warnings,
                        g_strdup_printf("The %s differ: %s is %s in OLD and %s in NEW.", subject,
                                        name, old, new));
}

static void warn_of_context(comparison *self, const results_run *old, const results_run *new,
                            unsigned roles) {
    g_autoptr(GArray) found = context_differences(old, new, roles);
    for (guint i = 0; i < found->len; i++) {
        const context_difference *each = &g_array_index(found, context_difference, i);
        warn_if_different(self, each->subject, each->key, each->first, each->second);
    }
}

static void warn_of_arms(comparison *self, const results_run *old, const results_run *new,
                         const char *globs) {
    for (guint i = 0; i < old->arms->len; i++) {
        const results_arm *before = results_arm_at(old, i);
        const results_arm *after = results_find_arm(new, before->name);
        if (after != NULL && gate_globs_pick(globs, before->name)) {
            warn_if_different(self, "versions", before->name, before->version, after->version);
            warn_if_different(self, "settings", before->name, before->settings, after->settings);
        }
    }
}

/* The change in CPU time where wall time was judged, as a ratio, if it is clearly past the
 * threshold. */
static double unjudged_slowdown(const results_row *old, const results_row *new,
                                const comparison_row *judged, guint rows) {
    gate_metric clock = *judged->metric;
    clock.key = METRIC_UNJUDGED_CPU_TIME;
    shift change = evidence_gather(old, new, &clock, &(compare_options){0}).change;
    double limit = log1p(judged->limit / judged->old);
    gate_decision decision = gate_decide(change, NULL, limit, rows, 1);
    bool slower = isnan(decision.margin) ? change.value > limit && isfinite(change.value)
                                         : decision.verdict == VERDICT_REGRESSED;
    return slower && change.value - log(judged->new / judged->old) > limit ? exp(change.value) : 0;
}

/* A change that adds threads may cost no wall time. */
static void warn_of_cpu_time(comparison *self, const results_run *old, const results_run *new) {
    const char *worst = NULL;
    double worst_ratio = 0;
    guint slower = 0;
    for (guint i = 0; i < self->rows->len; i++) {
        const comparison_row *row = comparison_row_at(self, i);
        if (row->metric == NULL || row->metric->kind != KIND_TIME || !isfinite(row->change) ||
            row->verdict == VERDICT_REGRESSED)
            continue;
        double ratio =
            unjudged_slowdown(results_find_row(old, row->workload, row->arm),
                              results_find_row(new, row->workload, row->arm), row, self->rows->len);
        slower += ratio > 0;
        worst = ratio > worst_ratio ? row->workload : worst;
        worst_ratio = fmax(worst_ratio, ratio);
    }
    if (slower > 0)
        g_ptr_array_add(
            self->warnings,
            g_strdup_printf(
                "CPU time (`cpu_time`), which is not judged, rose past the threshold on %u benchmark%s: %s on %.200s.",
                slower, format_plural(slower), format_ratio(worst_ratio).text, worst));
}

static bool has_text(const GPtrArray *texts, const char *text) {
    return g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

/* What both sides say is said once. */
static void add_sides_texts(GPtrArray *into, const GPtrArray *old, const GPtrArray *new) {
    for (guint i = 0; i < old->len; i++)
        g_ptr_array_add(into, g_strconcat(has_text(new, old->pdata[i]) ? "" : "OLD: ",
                                          (char *)old->pdata[i], NULL));
    for (guint i = 0; i < new->len; i++)
        if (!has_text(old, new->pdata[i]))
            g_ptr_array_add(into, g_strconcat("NEW: ", (char *)new->pdata[i], NULL));
}

static void warn_of_side(comparison *self, const results_run *run, const char *side) {
    if (!run->complete)
        g_ptr_array_add(self->warnings, g_strdup_printf("%s is not a complete run.", side));
    if (run->context->len == 0 && !self->exact)
        g_ptr_array_add(self->warnings,
                        g_strdup_printf("%s has no context, so its machine is unknown.", side));
}

static void add_fact(comparison *self, const char *key, const char *old, const char *new) {
    comparison_fact fact = {comparison_keep(self, key), comparison_keep(self, old),
                            comparison_keep(self, new)};
    g_array_append_val(self->facts, fact);
}

static void add_facts(comparison *self, const results_run *old, const results_run *new) {
    for (guint i = 0; i < old->context->len; i++) {
        const results_fact *fact = old->context->pdata[i];
        add_fact(self, fact->key, fact->value, results_context(new, fact->key));
    }
    for (guint i = 0; i < new->context->len; i++) {
        const results_fact *fact = new->context->pdata[i];
        if (results_context(old, fact->key) == NULL)
            add_fact(self, fact->key, NULL, fact->value);
    }
    for (guint i = 0; i < new->arms->len; i++) {
        const results_arm *after = results_arm_at(new, i);
        const results_arm *before = results_find_arm(old, after->name);
        if (before != NULL && after->version != NULL)
            add_fact(self, after->name, before->version, after->version);
    }
}

void compare_add_caveats(comparison *self, const results_run *old, const results_run *new,
                         const compare_options *options) {
    add_facts(self, old, new);
    warn_of_context(self, old, new, CONTEXT_WORK);
    warn_of_cpu_time(self, old, new);
    warn_of_context(self, old, new, CONTEXT_METHOD | CONTEXT_MACHINE);
    for (guint i = 0; i < old->arms->len; i++) {
        const results_arm *before = results_arm_at(old, i),
                          *after = results_find_arm(new, before->name);
        if (after != NULL && !evidence_checksums_compare(before, after))
            g_ptr_array_add(
                self->notes,
                g_strdup_printf(
                    "The sides hash or order differently (`%s` and `%s`), so their checksums need not agree.",
                    before->checksum_class, after->checksum_class));
    }
    warn_of_side(self, old, "OLD");
    warn_of_side(self, new, "NEW");
    add_sides_texts(self->warnings, old->warnings, new->warnings);
    add_sides_texts(self->notes, old->notes, new->notes);
    if (options->control != NULL || options->exact)
        return;
    warn_of_arms(self, old, new, options->arms);
    g_ptr_array_add(self->notes,
                    g_strdup("Stored runs were not measured in turns and have no A/A control, so a "
                             "machine that slowed down between them looks like a regression."));
}
