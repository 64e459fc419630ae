/* The custom JSON of github-action-benchmark. Its `tool` input gives one direction to a whole
 * file, so each direction has a file of its own. */
#include "format.h"
#include "writer.h"

#include <math.h>
#include <string.h>

static json_object *entry_of(const char *name, const char *unit, stats_estimate estimate,
                             const char *direction) {
    json_object *entry = json_object_new_object();
    json_add_text(entry, "name", name);
    json_add_text(entry, "unit", unit);
    json_add_number(entry, "value", estimate.value);
    g_autofree char *range = g_strdup_printf("%s to %s", format_number(estimate.low).text,
                                             format_number(estimate.high).text);
    if (isfinite(estimate.low) && isfinite(estimate.high))
        json_add_text(entry, "range", range);
    g_autofree char *extra = g_strdup_printf("%s; median of %zu sample%s", direction,
                                             estimate.count, format_plural(estimate.count));
    json_add_text(entry, "extra", extra);
    return entry;
}

/* NULL if there is no rate. */
static json_object *rate_entry(const char *name, stats_estimate ns) {
    stats_estimate rate = {1e9 / ns.value, 1e9 / ns.high, 1e9 / ns.low, ns.count};
    return isfinite(rate.value) ? entry_of(name, "ops/s", rate, "higher is better") : NULL;
}

static void add_row(export_job *job, json_object *entries, const export_row *row,
                    metric_direction wanted) {
    for (guint i = 0; i < row->series->len; i++) {
        const char *metric = ((const results_series *)row->series->pdata[i])->metric;
        bool as_rate = wanted == HIGHER_IS_BETTER && strcmp(metric, METRIC_TIME) == 0;
        if (metric_direction_of(metric) != wanted && !as_rate)
            continue;
        g_autofree char *name = export_entry_name(row, metric);
        stats_estimate estimate = estimate_metric(row->row, metric);
        json_object *entry = as_rate ? rate_entry(name, estimate)
                                     : entry_of(name, metric_unit_name(metric_unit_of(metric)),
                                                estimate, export_direction(metric));
        if (entry == NULL) {
            job->left_out++;
            continue;
        }
        json_object_array_add(entries, entry);
        job->written++;
    }
}

static json_object *entries_of(export_job *job, metric_direction wanted) {
    json_object *entries = json_object_new_array();
    for (guint i = 0; i < job->rows->len; i++)
        add_row(job, entries, job->rows->pdata[i], wanted);
    return entries;
}

json_object *export_github_smaller(export_job *job) {
    return entries_of(job, LOWER_IS_BETTER);
}

json_object *export_github_bigger(export_job *job) {
    return entries_of(job, HIGHER_IS_BETTER);
}
