/* The parts of a run's report. A finding_ adds one entry to the panel that leads the report, and a
 * part_ adds a section. Each adds nothing if the run lacks its data. */
#pragma once

#include "ranking.h"

/* Past these, figures stop and tables alone go on, so that drawing takes a bounded time. */
#define MAX_PLOTTED_GROUPS 15
#define MAX_PLOTTED_WORKLOADS 12

/* In a cell that was not timed, as it cannot differ from another arm's. */
#define SAME_AS_MARK "="

void part_alerts(document *doc, const survey *facts);
void part_failures(document *doc, const survey *facts);

/* findings.c: the at most six sentences that open the report, and one for each group. */
void findings_answer(document *doc, const survey *facts);
void findings_by_group(document *doc, const survey *facts);
/* The groups, as survey_group, that the opening speaks of. */
GPtrArray *findings_leading_groups(const survey *facts);
void finding_freelists(document *doc, const survey *facts);

/* overview.c: a row for each arm but the twins without freelists, with a column for each of the
 * groups. */
typedef struct {
    const GPtrArray *groups; /* of survey_group */
    const char *metric;
    bool is_brief; /* without intervals */
} overview_layout;
void overview_table(document *doc, const survey *facts, overview_layout layout);
/* Time against memory, on the first of the leading groups that has both. */
void overview_plot(document *doc, const survey *facts);

/* tables.c: a row for each of the workloads and a column for each arm. */
void table_of_time_ratios(document *doc, const survey *facts, bool with_groups);
void table_of_medians(document *doc, const survey *facts, const GPtrArray *workloads,
                      const char *metric);
/* The same, with a second metric in small print. */
void table_of_two_medians(document *doc, const survey *facts, const GPtrArray *workloads,
                          const char *metric, const char *detail);
/* A cell for a ratio of RSS, which is judged without an interval. */
void table_memory_ratio_cell(document_table *table, stats_estimate ratio);
/* A cell for a row's median, which says so if the row failed. */
void table_median_cell(document_table *table, const results_row *row, const char *metric);
/* "1.23× (1.19–1.27)", or without an interval, "1.23×". */
formatted format_ratio_with_interval(stats_estimate ratio);

void part_groups(document *doc, const survey *facts);
void part_kernel(document *doc, const survey *facts);
void part_collector(document *doc, const survey *facts);
void part_time(document *doc, const survey *facts);
void part_memory(document *doc, const survey *facts);
void part_freelists(document *doc, const survey *facts);
void part_threads(document *doc, const survey *facts);
void part_cpython(document *doc, const survey *facts);
void part_pairs(document *doc, const survey *facts);
void part_limits(document *doc, const survey *facts);
