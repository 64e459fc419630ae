/* verdicts.json, as docs/gate.md describes it. */
#include "json_file.h"
#include "metric.h"
#include "verdict_report.h"

#include <math.h>

static json_object *row_to_json(const comparison_row *row) {
    json_object *entry = json_object_new_object();
    json_add_text(entry, "workload", row->workload);
    json_add_text(entry, "arm", *row->arm != '\0' ? row->arm : NULL);
    json_add_text(entry, "metric", row->metric != NULL ? row->metric->name : NULL);
    json_add_text(entry, "verdict", verdict_name(row->verdict));
    json_add_text(entry, "reason", row->reason);
    if (row->metric == NULL || row->metric->kind == KIND_CHECKSUM)
        return entry;
    bool lower = metric_direction_of(row->metric->key) == LOWER_IS_BETTER;
    json_add_text(entry, "unit", metric_unit_name(metric_unit_of(row->metric->key)));
    json_add_text(entry, "better", lower ? "lower" : "higher");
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
    json_object_object_add(entry, "measured_again", json_object_new_boolean(row->rechecked));
    return entry;
}

json_object *verdict_json(const verdict_report *report) {
    const comparison *verdicts = report->verdicts;
    json_object *warnings = json_object_new_array(), *rows = json_object_new_array();
    for (guint i = 0; i < verdicts->warnings->len; i++)
        json_object_array_add(warnings, json_object_new_string(verdicts->warnings->pdata[i]));
    for (guint i = 0; i < verdicts->rows->len; i++)
        json_object_array_add(rows, row_to_json(comparison_row_at(verdicts, i)));
    g_autofree char *old = g_utf8_make_valid(report->old_name, -1);
    g_autofree char *new = g_utf8_make_valid(report->new_name, -1);

    json_object *root = json_object_new_object();
    json_add_text(root, "format", VERDICTS_FORMAT);
    json_add_number(root, "version", VERDICTS_VERSION);
    json_add_text(root, "old", old);
    json_add_text(root, "new", new);
    json_add_number(root, "exit_status", comparison_status(verdicts));
    json_object_object_add(root, "warnings", warnings);
    json_object_object_add(root, "rows", rows);
    return root;
}
