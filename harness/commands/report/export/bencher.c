/* Bencher Metric Format: benchmark -> measure -> the median and its interval. */
#include "writer.h"

#include <string.h>

/* The format has no field for a unit or a direction, so the name carries both. `latency` is
 * Bencher's own measure, in nanoseconds. */
static char *measure_name(const char *metric) {
    if (strcmp(metric, METRIC_TIME) == 0)
        return g_strdup("latency");
    const char *unit = metric_unit_of(metric) == UNIT_COUNT ? " count" : "";
    return g_strdelimit(g_strconcat(metric, unit, " ", export_direction(metric), NULL), "_. ", '-');
}

static json_object *measures_of(const export_row *row) {
    json_object *measures = json_object_new_object();
    for (guint i = 0; i < row->series->len; i++) {
        const char *metric = ((const results_series *)row->series->pdata[i])->metric;
        stats_estimate estimate = estimate_metric(row->row, metric);
        json_object *measure = json_object_new_object();
        json_add_number(measure, "value", estimate.value);
        json_add_number(measure, "lower_value", estimate.low);
        json_add_number(measure, "upper_value", estimate.high);
        g_autofree char *name = measure_name(metric);
        json_object_object_add(measures, name, measure);
    }
    return measures;
}

json_object *export_bencher(export_job *job) {
    json_object *root = json_object_new_object();
    for (guint i = 0; i < job->rows->len; i++) {
        const export_row *row = job->rows->pdata[i];
        if (row->series->len == 0)
            continue;
        json_object_object_add(root, row->name, measures_of(row));
        job->written++;
    }
    return root;
}
