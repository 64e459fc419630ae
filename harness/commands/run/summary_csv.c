/* summary.csv: a line per workload and arm. What was not measured is empty, never 0. */
#include "plain_text.h"
#include "report.h"
#include "survey.h"

#include <string.h>

/* Columns that hold the median of the metric of the same name. */
static const char *const median_columns[] = {
    METRIC_PEAK_RSS,     METRIC_AFTER_FREE_RSS, METRIC_AFTER_PURGE_RSS,
    METRIC_CALLS_PER_OP, METRIC_SETTLED_RSS,    METRIC_WALL_TIME,
};
#define COLUMNS_BEFORE_CHECKSUM 4
static const char *const cause_columns[] = {
    METRIC_MINOR_FAULTS, METRIC_KERNEL_SHARE,     METRIC_HUGE_PAGES,      METRIC_GC_COLLECTIONS,
    METRIC_GC_SHARE,     METRIC_GC_LONGEST_PAUSE, METRIC_GC_MOST_GARBAGE,
};

/* A spreadsheet would run a field that starts like a formula, so it gets a leading apostrophe. */
static void append_text(GString *csv, const char *raw) {
    if (raw == NULL || raw[0] == '\0')
        return;
    g_autofree char *plain = plain_text(raw, "");
    const char *text = plain;
    bool quoted = strpbrk(text, ",\"") != NULL;
    g_string_append(csv, quoted ? "\"" : "");
    g_string_append(csv, strchr("=+-@\t\r", raw[0]) != NULL ? "'" : "");
    for (; *text != '\0'; text++) {
        if (*text == '"')
            g_string_append_c(csv, '"');
        g_string_append_c(csv, *text);
    }
    g_string_append(csv, quoted ? "\"" : "");
}

static void append_number(GString *csv, double value) {
    g_string_append_printf(csv, ",%s", format_exact(value).text);
}

static void append_row(GString *csv, const survey *facts, const results_row *row) {
    append_text(csv, row->workload);
    g_string_append_c(csv, ',');
    append_text(csv, row->arm);
    stats_estimate time = estimate_metric(row, METRIC_TIME);
    append_number(csv, time.value);
    append_number(csv, time.low);
    append_number(csv, time.high);
    for (size_t i = 0; i < G_N_ELEMENTS(median_columns); i++) {
        if (i == COLUMNS_BEFORE_CHECKSUM) {
            g_string_append_c(csv, ',');
            append_text(csv, row->checksum);
        }
        append_number(csv, estimate_median(row, median_columns[i]));
    }
    g_string_append_c(csv, ',');
    if (time.count > 0)
        g_string_append_printf(csv, "%zu", time.count);
    g_string_append_c(csv, ',');
    append_text(csv, row->error);
    stats_estimate ratio = estimate_ratio(
        row,
        facts->reference != NULL ? results_find_row(facts->run, row->workload, facts->reference)
                                 : NULL,
        METRIC_TIME);
    append_number(csv, ratio.value);
    append_number(csv, ratio.low);
    append_number(csv, ratio.high);
    append_number(csv, estimate_median(row, METRIC_STARTUP_RSS));
    append_number(csv, estimate_median(row, METRIC_KEYS_LEFT_OUT));
    g_string_append_c(csv, ',');
    append_text(csv, row->same_as);
    for (size_t i = 0; i < G_N_ELEMENTS(cause_columns); i++)
        append_number(csv, estimate_median(row, cause_columns[i]));
    g_string_append_c(csv, '\n');
}

char *report_summary_csv(const results_run *run) {
    GString *csv = g_string_new("workload,arm,ns_per_op,ns_low,ns_high");
    for (size_t i = 0; i < G_N_ELEMENTS(median_columns); i++)
        g_string_append_printf(csv, "%s,%s", i == COLUMNS_BEFORE_CHECKSUM ? ",checksum" : "",
                               median_columns[i]);
    g_string_append(csv,
                    ",rounds,error,time_ratio,time_ratio_low,time_ratio_high," METRIC_STARTUP_RSS
                    "," METRIC_KEYS_LEFT_OUT ",same_as");
    for (size_t i = 0; i < G_N_ELEMENTS(cause_columns); i++)
        g_string_append_printf(csv, ",%s", cause_columns[i]);
    g_string_append_c(csv, '\n');
    g_autoptr(survey) facts = survey_new(run);
    for (guint w = 0; w < run->workloads->len; w++)
        for (guint a = 0; a < run->arms->len; a++) {
            const results_row *row = results_find_row(run, results_workload_at(run, w)->name,
                                                      results_arm_at(run, a)->name);
            if (row != NULL)
                append_row(csv, facts, row);
        }
    return g_string_free(csv, false);
}
