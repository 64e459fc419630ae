/* A comparison in each of its formats. */
#pragma once

#include "compare.h"
#include "publication.h"

#define VERDICTS_FORMAT "objbench-verdicts"
#define VERDICTS_VERSION 1
#define VERDICT_ALL_ROWS G_MAXUINT
/* The new side of a check against a baseline. */
#define VERDICT_THIS_BUILD "this build"

typedef struct {
    const comparison *verdicts;
    /* The command: "compare" or "gate". */
    const char *kind;
    /* The sides, as the user named them. */
    const char *old_name, *new_name;
} verdict_report;

/* No table gets more than `most_rows` rows; the largest changes come first. Only the full report,
 * with VERDICT_ALL_ROWS, has plots. */
document *verdict_document(const verdict_report *report, guint most_rows);

/* "heap/live on pymalloc". Free these with g_free. */
char *verdict_subject(const comparison_row *row);
/* "time regressed: 1.80 ns to 2.20 ns, +22.2% (+21.0% to +23.5%), threshold 10.0%". */
char *verdict_sentence(const comparison_row *row);
/* "Failed: 2 regressed, 1 inconclusive, 40 unchanged." */
char *verdict_headline(const comparison *verdicts);

/* Free each with g_free. */
char *verdict_junit(const verdict_report *report);
/* Markdown of fewer than `most_bytes`, or NULL if not even its headline would fit. */
char *verdict_summary(const verdict_report *report, gsize most_bytes);

json_object *verdict_json(const verdict_report *report);
/* Reads what verdict_json wrote, in any release. The report's names are the comparison's. NULL with
 * a usage error. */
comparison *verdict_from_json(json_object *root, verdict_report *report, GError **error);

/* The members of a result_kind for the commands that judge. Their results have no rows, only the
 * verdicts. `verdict_adopt` takes a verdicts.json if the command `kind` wrote it. */
#define VERDICTS_FILE "verdicts.json"
bool verdict_draw(const results_run *run, publication *into, GError **error);
results_run *verdict_adopt(const char *kind, json_object *root, const char *path, GError **error);

/* Publishes the report, and adds its summary to the file that GITHUB_STEP_SUMMARY names, if it
 * names one. Returns the exit status. */
exit_status verdict_publish(const verdict_report *report, output_folder *out, GError **error);
