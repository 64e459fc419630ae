/* A comparison in each of its formats. */
#pragma once

#include "compare.h"
#include "document.h"

#define VERDICTS_FORMAT "objbench-verdicts"
#define VERDICTS_VERSION 1
#define VERDICT_ALL_ROWS G_MAXUINT

typedef struct {
    const comparison *verdicts;
    const char *title;
    /* The sides, as the user named them. */
    const char *old_name, *new_name;
} verdict_report;

/* No table gets more than `most_rows` rows; the largest changes come first. Only the full report,
 * with VERDICT_ALL_ROWS, has plots. */
document *verdict_document(const verdict_report *report, guint most_rows);
/* Adds a plot of the changes in each metric that has any to show. */
void verdict_add_plots(document *doc, const comparison *verdicts);

/* Free each with g_free. */
char *verdict_junit(const verdict_report *report);
/* Markdown of fewer than `most_bytes`, or NULL if not even its headline would fit. */
char *verdict_summary(const verdict_report *report, gsize most_bytes);

json_object *verdict_json(const verdict_report *report);

/* Rows with any of the verdicts in a mask of 1 << verdict: the gravest verdict first, and within
 * one, the largest change. The array borrows the rows. */
GPtrArray *verdict_rows(const comparison *verdicts, unsigned mask);

/* Prints the report. Writes its files into `folder` unless that is NULL, and adds the summary to
 * the file that GITHUB_STEP_SUMMARY names, if it names one. */
bool verdict_publish(const verdict_report *report, const char *folder, GError **error);
