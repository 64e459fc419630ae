/* Tables with a row for each workload and a column for each arm, and cells that parts share. */
#include "parts.h"

#include <math.h>

formatted format_ratio_with_interval(stats_estimate ratio) {
    formatted result = format_ratio(ratio.value);
    if (ratio.high > ratio.low) {
        g_strlcat(result.text, " (", sizeof result.text);
        g_strlcat(result.text, format_interval(ratio).text, sizeof result.text);
        g_strlcat(result.text, ")", sizeof result.text);
    }
    return result;
}

void table_memory_ratio_cell(document_table *table, stats_estimate ratio) {
    /* RSS is read once, since it repeats to within a few pages: a lone reading is exact. */
    stats_estimate exact = ratio;
    if (isnan(exact.low))
        exact.low = exact.high = exact.value;
    table_cell(table, ratio_style(exact), "%s%s", ratio_mark(exact),
               format_ratio(ratio.value).text);
}

static bool has_failed(const results_row *row) {
    return row != NULL && row->error != NULL;
}

void table_median_cell(document_table *table, const results_row *row, const char *metric) {
    double value = estimate_median(row, metric);
    if (has_failed(row))
        table_cell(table, CELL_WARNING, "failed");
    else if (isnan(value) && row != NULL && row->same_as != NULL)
        table_cell(table, CELL_MUTED, SAME_AS_MARK);
    else
        table_cell(table, isnan(value) ? CELL_MUTED : CELL_PLAIN, "%s",
                   format_metric(metric, value).text);
}

static void add_ratio_row(document_table *table, const survey *facts, const char *workload) {
    const results_row *reference = results_find_row(facts->run, workload, facts->reference);
    table_row(table);
    double left_out = estimate_median(reference, METRIC_KEYS_LEFT_OUT);
    table_cell(table, left_out > 0 ? CELL_WARNING : CELL_PLAIN, "%s", workload);
    if (left_out > 0)
        table_detail(table, "%s keys left out", format_count(left_out).text);
    table_median_cell(table, reference, METRIC_TIME);
    for (guint a = 0; a < facts->arms->len; a++) {
        if (name_at(facts->arms, a) == facts->reference)
            continue;
        const results_row *row = results_find_row(facts->run, workload, name_at(facts->arms, a));
        stats_estimate ratio = estimate_ratio(row, reference, METRIC_TIME);
        if (ratio.count > 0)
            table_ratio_cell(table, ratio);
        else
            table_median_cell(table, row, METRIC_TIME);
    }
}

void table_of_time_ratios(document *doc, const survey *facts, bool with_groups) {
    document_table *table = document_add_table(doc);
    table_column(table, "Workload", ALIGN_LEFT);
    table_column(table, facts->reference, ALIGN_RIGHT);
    for (guint a = 0; a < facts->arms->len; a++)
        if (name_at(facts->arms, a) != facts->reference)
            table_column(table, name_at(facts->arms, a), ALIGN_RIGHT);
    for (guint g = 0; g < facts->groups->len; g++) {
        const survey_group *group = survey_group_at(facts, g);
        g_autoptr(GPtrArray) timed = survey_measured(facts, group->workloads, METRIC_TIME);
        if (with_groups && timed->len > 0)
            table_group(table, group->name);
        for (guint w = 0; w < timed->len; w++)
            add_ratio_row(table, facts, name_at(timed, w));
    }
}

void table_of_medians(document *doc, const survey *facts, const GPtrArray *workloads,
                      const char *metric) {
    table_of_two_medians(doc, facts, workloads, metric, NULL);
}

void table_of_two_medians(document *doc, const survey *facts, const GPtrArray *workloads,
                          const char *metric, const char *detail) {
    document_table *table = document_add_table(doc);
    table_column(table, "Workload", ALIGN_LEFT);
    for (guint a = 0; a < facts->arms->len; a++)
        table_column(table, name_at(facts->arms, a), ALIGN_RIGHT);
    for (guint w = 0; w < workloads->len; w++) {
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", name_at(workloads, w));
        for (guint a = 0; a < facts->arms->len; a++) {
            const results_row *row =
                results_find_row(facts->run, name_at(workloads, w), name_at(facts->arms, a));
            table_median_cell(table, row, metric);
            double below = detail != NULL ? estimate_median(row, detail) : NAN;
            if (!isnan(below))
                table_detail(table, "%s", format_metric(detail, below).text);
        }
    }
}
