/* verdicts.json, as docs/gate.md describes it. */
#include "foreign_results.h"
#include "group_means.h"
#include "json_file.h"
#include "metric.h"
#include "results_json.h"
#include "verdict_report.h"

#include <math.h>
#include <string.h>

#define COUNTER_UNIT "counter"

static json_object *row_to_json(const comparison_row *row) {
    json_object *entry = json_object_new_object();
    json_add_text(entry, "workload", row->workload);
    json_add_text(entry, "arm", comparison_shows_arm(row->arm) ? row->arm : NULL);
    json_add_text(entry, "metric", row->metric != NULL ? row->metric->name : NULL);
    json_add_text(entry, "verdict", verdict_stored_name(row->verdict));
    json_add_text(entry, "reason", row->reason);
    if (row->metric == NULL || row->metric->kind == KIND_CHECKSUM)
        return entry;
    bool counter = row->metric->kind == KIND_COUNTER;
    json_add_text(entry, "unit",
                  counter ? COUNTER_UNIT : metric_unit_name(metric_unit_of(row->metric->key)));
    json_add_text(entry, "better", row->metric->higher_is_better ? "higher" : "lower");
    json_add_number(entry, "old", row->old);
    json_add_number(entry, "new", row->new);
    json_add_number(entry, "change", row->change);
    json_add_number(entry, "change_percent", 100 * row->change / fabs(row->old));
    json_add_number(entry, "low", row->low);
    json_add_number(entry, "high", row->high);
    json_add_number(entry, "threshold", row->limit);
    json_add_number(entry, "detectable", row->detectable);
    json_add_number(entry, "control_change", row->control_change);
    json_add_number(entry, "samples", row->samples > 0 ? (double)row->samples : NAN);
    json_add_flag(entry, "measured_again", row->rechecked);
    json_add_flag(entry, "absolute", row->absolute);
    json_add_flag(entry, "control_failed", row->control_failed);
    json_add_flag(entry, "few_samples", row->few_samples);
    return entry;
}

static json_object *groups_to_json(const comparison *verdicts) {
    g_autoptr(GArray) means = group_means_of(verdicts);
    json_object *groups = json_object_new_array();
    for (guint i = 0; i < means->len; i++) {
        const group_mean *mean = &g_array_index(means, group_mean, i);
        json_object *entry = json_object_new_object();
        json_add_text(entry, "group", mean->group);
        json_add_text(entry, "arm", comparison_shows_arm(mean->arm) ? mean->arm : NULL);
        json_add_number(entry, "workloads", mean->workloads);
        json_add_number(entry, "ratio", mean->ratio);
        json_add_number(entry, "low", mean->low);
        json_add_number(entry, "high", mean->high);
        json_object_array_add(groups, entry);
    }
    return groups;
}

json_object *verdict_json(const verdict_report *report) {
    const comparison *verdicts = report->verdicts;
    json_object *rows = json_object_new_array(), *facts = json_object_new_array();
    for (guint i = 0; i < verdicts->rows->len; i++)
        json_object_array_add(rows, row_to_json(comparison_row_at(verdicts, i)));
    for (guint i = 0; i < verdicts->facts->len; i++) {
        const comparison_fact *fact = &g_array_index(verdicts->facts, comparison_fact, i);
        json_object *entry = json_object_new_object();
        json_add_text(entry, "key", fact->key);
        json_add_text(entry, "old", fact->old);
        json_add_text(entry, "new", fact->new);
        json_object_array_add(facts, entry);
    }
    json_object *root = json_object_new_object();
    json_add_text(root, "format", VERDICTS_FORMAT);
    json_add_number(root, "version", VERDICTS_VERSION);
    json_add_text(root, "kind", report->kind);
    json_object_object_add(root, "old", json_text_new(report->old_name));
    json_object_object_add(root, "new", json_text_new(report->new_name));
    json_add_number(root, "exit_status", comparison_status(verdicts));
    if (verdicts->not_judged != NULL)
        json_object_object_add(root, "not_judged", json_text_new(verdicts->not_judged));
    json_add_flag(root, "strict", verdicts->strict);
    json_add_flag(root, "exact", verdicts->exact);
    json_add_text(root, "clock", verdicts->clock);
    json_object_object_add(root, "warnings", json_texts_new(verdicts->warnings));
    json_object_object_add(root, "notes", json_texts_new(verdicts->notes));
    json_object_object_add(root, "facts", facts);
    json_object_object_add(root, "rows", rows);
    if (verdicts->has_groups)
        json_object_object_add(root, "groups", groups_to_json(verdicts));
    return root;
}

static void read_numbers(comparison_row *row, json_object *entry) {
    row->old = json_member_number(entry, "old");
    row->new = json_member_number(entry, "new");
    row->change = json_member_number(entry, "change");
    row->low = json_member_number(entry, "low");
    row->high = json_member_number(entry, "high");
    row->limit = json_member_number(entry, "threshold");
    row->detectable = json_member_number(entry, "detectable");
    row->control_change = json_member_number(entry, "control_change");
    row->samples = (size_t)fmin(fmax(json_member_number(entry, "samples"), 0), G_MAXINT);
    row->rechecked = json_member_flag(entry, "measured_again");
    row->control_failed = json_member_flag(entry, "control_failed");
    row->absolute = json_member_flag(entry, "absolute");
    row->few_samples = json_member_flag(entry, "few_samples");
}

static bool read_row(comparison *self, gate_thresholds *known, json_object *entry, GError **error) {
    const char *workload = json_member_text(entry, "workload");
    const char *arm = json_member_text(entry, "arm"), *name = json_member_text(entry, "metric");
    verdict kind = 0;
    while (kind < VERDICT_COUNT &&
           g_strcmp0(json_member_text(entry, "verdict"), verdict_stored_name(kind)) != 0)
        kind++;
    const gate_metric *metric = NULL;
    if (name != NULL && g_strcmp0(json_member_text(entry, "unit"), COUNTER_UNIT) == 0 &&
        known->metrics->len < RESULTS_MAX_METRICS)
        metric = gate_add_counter(known, name,
                                  g_strcmp0(json_member_text(entry, "better"), "higher") == 0);
    else if (name != NULL)
        metric = gate_metric_named(known, name, false);
    const char *reason = json_member_text(entry, "reason");
    if (workload == NULL || kind == VERDICT_COUNT || (name != NULL && metric == NULL) ||
        (kind == VERDICT_MISSING && (metric == NULL || reason == NULL)))
        return fail_input(error, "it needs a workload, and a verdict and a metric that we know");
    comparison_row *row = comparison_add_row(self, workload, arm != NULL ? arm : FOREIGN_ARM,
                                             metric, kind, g_strdup(reason));
    if (metric != NULL && kind != VERDICT_FAILED && kind != VERDICT_ADDED)
        read_numbers(row, entry);
    return true;
}

static void read_texts(json_object *list, GPtrArray *into) {
    for (size_t i = 0; i < json_length(list); i++)
        if (json_object_is_type(json_object_array_get_idx(list, i), json_type_string))
            g_ptr_array_add(into,
                            g_strdup(json_object_get_string(json_object_array_get_idx(list, i))));
}

static const char *kept_text(comparison *self, json_object *object, const char *key) {
    return comparison_keep(self, json_member_text(object, key));
}

comparison *verdict_from_json(json_object *root, verdict_report *report, GError **error) {
    g_autoptr(gate_thresholds) known = gate_thresholds_parse(NULL, NULL);
    g_autoptr(comparison) self = comparison_new(known);
    json_object *rows = json_member(root, "rows", json_type_array);
    *report = (verdict_report){self, kept_text(self, root, "kind"), kept_text(self, root, "old"),
                               kept_text(self, root, "new")};
    if (json_member_number(root, "version") != VERDICTS_VERSION || json_length(rows) == 0 ||
        report->old_name == NULL || report->new_name == NULL) {
        (void)fail_input(error, "this is not version %d of the verdicts, with two sides and rows",
                         VERDICTS_VERSION);
        return NULL;
    }
    for (size_t i = 0; i < json_length(rows); i++) {
        if (!read_row(self, known, json_object_array_get_idx(rows, i), error)) {
            g_prefix_error(error, "rows[%zu]: ", i);
            return NULL;
        }
    }
    comparison_count(self);
    json_object *facts = json_member(root, "facts", json_type_array);
    for (size_t i = 0; i < json_length(facts); i++) {
        json_object *entry = json_object_array_get_idx(facts, i);
        comparison_fact fact = {kept_text(self, entry, "key"), kept_text(self, entry, "old"),
                                kept_text(self, entry, "new")};
        g_array_append_val(self->facts, fact);
    }
    read_texts(json_member(root, "warnings", json_type_array), self->warnings);
    read_texts(json_member(root, "notes", json_type_array), self->notes);
    self->has_groups = json_member(root, "groups", json_type_array) != NULL;
    self->clock = kept_text(self, root, "clock");
    self->not_judged = kept_text(self, root, "not_judged");
    self->exact = json_member_flag(root, "exact");
    self->strict = json_member_flag(root, "strict");
    return g_steal_pointer(&self);
}
