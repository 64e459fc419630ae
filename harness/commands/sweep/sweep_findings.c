/* What a sweep shows, in sentences. */
#include "sweep_report.h"

#include "estimate.h"
#include "metric.h"
#include "plot.h"
#include "ratio_cell.h"

#include <math.h>

static void append_value(GString *text, const char *value, stats_estimate ratio) {
    g_string_append_printf(text, "%s`%s` (%s, %s)", text->len > 0 ? ", " : "", value,
                           format_ratio(ratio.value).text, format_interval(ratio).text);
}

static stats_estimate time_ratio(const sweep_outcome *outcome, guint base, guint value) {
    const results_run *run = outcome->run;
    const char *variant = sweep_arm(outcome->sweep, base, value)->name;
    const char *reference = sweep_base(outcome->sweep, base)->name;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint w = 0; w < run->workloads->len; w++)
        g_ptr_array_add(names, results_workload_at(run, w)->name);
    return estimate_mean_ratio(run, names, variant, reference, METRIC_TIME);
}

static void add_time_finding(document *doc, const sweep_outcome *outcome, guint base) {
    const sweep *self = outcome->sweep;
    g_autoptr(GString) faster = g_string_new(NULL);
    g_autoptr(GString) slower = g_string_new(NULL);
    guint ties = 0;
    for (guint i = 0; i < self->values->len; i++) {
        stats_estimate ratio = time_ratio(outcome, base, i);
        stats_verdict verdict = stats_judge_ratio(ratio);
        ties += stats_is_tie(verdict);
        if (verdict == STATS_LOWER || verdict == STATS_HIGHER)
            append_value(verdict == STATS_LOWER ? faster : slower, self->values->pdata[i], ratio);
    }
    const char *name = sweep_base(self, base)->name;
    const char *scope = outcome->run->workloads->len > 1 ? ", over all the workloads" : "";
    if (faster->len > 0)
        document_item(doc, "Faster than the default on %s%s: %s.", name, scope, faster->str);
    if (slower->len > 0)
        document_item(doc, "Slower than the default on %s%s: %s.", name, scope, slower->str);
    if (faster->len + slower->len == 0)
        document_item(doc,
                      ties > 0
                          ? "No value differs from the default in time beyond the noise on %s%s."
                          : "There are too few rounds to compare times on %s%s.",
                      name, scope);
}

/* The largest change that any value makes, if it is more than a few pages could explain. */
static void add_memory_finding(document *doc, const sweep_outcome *outcome, guint base,
                               const char *metric, const char *what) {
    const sweep *self = outcome->sweep;
    const char *name = sweep_base(self, base)->name, *workload = NULL, *value = NULL;
    double from = 0, change = 0;
    for (guint w = 0; w < outcome->run->workloads->len; w++) {
        const char *each = results_workload_at(outcome->run, w)->name;
        double usual = estimate_median(results_find_row(outcome->run, each, name), metric);
        for (guint i = 0; i < self->values->len; i++) {
            double gap = estimate_median(sweep_row(outcome, each, base, i), metric) - usual;
            if (fabs(gap) > fabs(change) && fabs(gap) > MAX(0.02 * usual, 256 << 10)) {
                workload = each;
                value = self->values->pdata[i];
                from = usual;
                change = gap;
            }
        }
    }
    if (workload != NULL)
        document_item(doc, "%s on %s moves most at `%s`, in %s: from %s to %s.", what, name, value,
                      workload, format_bytes(from).text, format_bytes(from + change).text);
}

/* The list that the setting names or, when it names them all, the tuples. */
static void add_capacity_findings(document *doc, const sweep_outcome *outcome) {
    const char *setting = outcome->sweep->setting;
    setting = g_str_equal(setting, SWEEP_ALL_FREELISTS) ? "freelist.tuple" : setting;
    if (outcome->sizings->len == 0)
        document_item(doc, "No chosen workload asks this freelist for an object.");
    for (guint i = 0, said = 0; i < outcome->sizings->len && said < SWEEP_MOST_SERIES; i++) {
        const list_sizing *list = &g_array_index(outcome->sizings, list_sizing, i);
        if (!g_str_equal(list->setting, setting))
            continue;
        said++;
        if (list->unlimited.hits == 0)
            document_item(doc, "In %s, `%s` gets no hits at any capacity.", list->workload,
                          setting);
        else
            document_item(
                doc,
                "In %s, `%s=%u` is the smallest capacity that gets %d%% of the attainable "
                "hits, and pins %s. The default gets %s of them and pins %s.",
                list->workload, setting, list->enough, ENOUGH_HITS_PERCENT,
                format_bytes(list->at_enough.pinned_bytes).text,
                format_percent(list->at_default.hits / list->unlimited.hits).text,
                format_bytes(list->at_default.pinned_bytes).text);
    }
}

/* A list with a small part of the traffic is not worth a sentence, whatever it misses. */
static void add_shortfalls(document *doc, const GArray *sizings) {
    enum { LEAST_MISSED_HITS = 1000 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0, said = 0; i < sizings->len && said < SWEEP_MOST_SERIES; i++) {
        const list_sizing *list = &g_array_index(sizings, list_sizing, i);
        double hits = list->at_default.hits, best = list->unlimited.hits;
        if (hits * 100 < best * ENOUGH_HITS_PERCENT && best - hits >= LEAST_MISSED_HITS)
            g_string_append_printf(text, "%s`%s=%u` (the default gets %s, and misses %s)",
                                   text->len > 0 ? ", " : "", list->setting, list->enough,
                                   format_percent(hits / best).text,
                                   format_count(best - hits).text);
        const list_sizing *next = i + 1 < sizings->len ? list + 1 : NULL;
        if (text->len == 0 || (next != NULL && g_str_equal(next->workload, list->workload)))
            continue;
        document_item(doc, "In %s, %d%% of the attainable hits takes more than the default: %s.",
                      list->workload, ENOUGH_HITS_PERCENT, text->str);
        g_string_truncate(text, 0);
        said++;
    }
}

void sweep_add_findings(document *doc, const sweep_outcome *outcome) {
    document_heading(doc, 1, "Findings");
    if (outcome->sizings != NULL)
        add_capacity_findings(doc, outcome);
    /* For a single list, that has said it all. */
    if (outcome->sizings != NULL && outcome->sizings->len > outcome->run->workloads->len)
        add_shortfalls(doc, outcome->sizings);
    for (guint base = 0; base < sweep_base_count(outcome->sweep); base++) {
        add_time_finding(doc, outcome, base);
        add_memory_finding(doc, outcome, base, METRIC_PEAK_RSS, "Peak RSS");
        add_memory_finding(doc, outcome, base, METRIC_AFTER_FREE_RSS, "RSS after freeing");
    }
    document_note(doc, "Times are for object traffic alone, which is a few percent of a typical "
                       "program. One interval in twenty misses by chance, so repeat a sweep before "
                       "trusting a lone win.");
}
