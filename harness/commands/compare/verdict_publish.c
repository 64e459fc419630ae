/* A comparison for CI: JUnit XML with a test case per row, a summary, and the files of both. */
#include "context.h"
#include "json_file.h"
#include "verdict_report.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

#define VERDICTS_SECTION "verdicts"

/* GitHub drops the whole summary of a step that writes more than 1 MiB. */
enum { SUMMARY_BYTES = 1000 * 1000, SUMMARY_ROWS = 1000, TERMINAL_ROWS = 50 };

typedef enum { PASSED, FAILURE, ERROR, SKIPPED, OUTCOME_COUNT } outcome;

/* What does not fail but was not judged either is skipped, so that it never shows as a pass. */
static outcome outcome_of(const comparison *verdicts, verdict kind) {
    if (comparison_status(verdicts) == EXIT_NOT_JUDGED)
        return SKIPPED;
    if (comparison_fails_on(verdicts, kind))
        return kind == VERDICT_FAILED ? ERROR : FAILURE;
    return kind == VERDICT_UNCHANGED || kind == VERDICT_IMPROVED ? PASSED : SKIPPED;
}

/* XML 1.0 has no way to write most control characters, not even as references. */
static char *escaped(const char *text) {
    g_autoptr(GString) legal = g_string_new(NULL);
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool illegal =
            (c < ' ' && !g_unichar_isspace(c)) || c == '\f' || c == 0xfffe || c == 0xffff;
        g_string_append_unichar(legal, illegal ? 0xfffd : c);
    }
    return g_markup_escape_text(legal->str, -1);
}

static void append_case(GString *xml, const comparison *verdicts, const comparison_row *row) {
    static const char *const elements[] = {
        [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};
    g_autofree char *subject = verdict_subject(row);
    g_autofree char *sentence = verdict_sentence(row);
    g_autofree char *name = escaped(subject);
    g_autofree char *message = escaped(sentence);
    g_string_append_printf(xml, "    <testcase classname=\"%s\" name=\"%s\">",
                           row->metric != NULL ? row->metric->name : "benchmark", name);
    outcome result = outcome_of(verdicts, row->verdict);
    if (result == PASSED)
        g_string_append_printf(xml, "<system-out>%s</system-out>", message);
    else if (result == SKIPPED)
        g_string_append_printf(xml, "<skipped message=\"%s\"/>", message);
    else
        g_string_append_printf(xml, "<%s type=\"%s\" message=\"%s\">%s</%s>", elements[result],
                               verdict_stored_name(row->verdict), message, message,
                               elements[result]);
    g_string_append(xml, "</testcase>\n");
}

char *verdict_junit(const verdict_report *report) {
    const comparison *verdicts = report->verdicts;
    guint tally[OUTCOME_COUNT] = {0};
    for (verdict kind = 0; kind < VERDICT_COUNT; kind++)
        tally[outcome_of(verdicts, kind)] += verdicts->tally[kind];
    /* It fails as a whole, though no row does. */
    bool in_vain = comparison_status(verdicts) == EXIT_NOT_JUDGED;
    g_autofree char *totals = g_strdup_printf(
        "name=\"objbench %s\" tests=\"%u\" failures=\"%u\" errors=\"%u\"", report->kind,
        verdicts->rows->len + in_vain, tally[FAILURE] + in_vain, tally[ERROR]);
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    g_string_append_printf(xml, "<testsuites %s>\n  <testsuite %s skipped=\"%u\">\n", totals,
                           totals, tally[SKIPPED]);
    for (guint i = 0; i < verdicts->rows->len; i++)
        append_case(xml, verdicts, comparison_row_at(verdicts, i));
    g_autofree char *why = in_vain ? escaped(verdicts->not_judged) : NULL;
    if (in_vain)
        g_string_append_printf(xml,
                               "    <testcase classname=\"benchmark\" name=\"all\"><failure "
                               "type=\"not judged\" message=\"%s\"/></testcase>\n",
                               why);
    g_string_append(xml, "  </testsuite>\n</testsuites>\n");
    return g_string_free(xml, false);
}

char *verdict_summary(const verdict_report *report, gsize most_bytes) {
    for (guint rows = SUMMARY_ROWS; rows > 0; rows /= 2) {
        g_autoptr(document) doc = verdict_document(report, rows);
        g_autofree char *text = document_to_markdown(doc, false);
        if (strlen(text) < most_bytes)
            return g_steal_pointer(&text);
    }
    return NULL;
}

/* Other commands of the step share the file, so this appends, in the room that they left. */
static void add_to_step_summary(const verdict_report *report, const char *path) {
    GStatBuf present = {0};
    g_stat(path, &present);
    g_autofree char *text = verdict_summary(report, (gsize)MAX(0, SUMMARY_BYTES - present.st_size));
    if (text == NULL) {
        g_printerr("objbench: GITHUB_STEP_SUMMARY is full, so nothing was added to it\n");
        return;
    }
    FILE *file = fopen(path, "a");
    bool written = file != NULL && fprintf(file, "%s\n", text) > 0;
    if ((file != NULL && fclose(file) != 0) || !written)
        g_printerr("objbench: cannot add to GITHUB_STEP_SUMMARY, '%s': %s\n", path,
                   g_strerror(errno));
}

bool verdict_draw(const results_run *run, publication *into, GError **error) {
    json_object *stored = results_section(run, VERDICTS_SECTION);
    verdict_report report;
    g_autoptr(comparison) verdicts = verdict_from_json(stored, &report, error);
    if (verdicts == NULL)
        return false;
    report.kind = strcmp(results_kind(run), "gate") == 0 ? "gate" : "compare";
    into->page = verdict_document(&report, VERDICT_ALL_ROWS);
    into->brief = verdict_document(&report, TERMINAL_ROWS);
    into->last_line = verdict_headline(verdicts);
    char *summary = verdict_summary(&report, SUMMARY_BYTES);
    publication_add_text(into, "summary.md", summary != NULL ? summary : g_strdup(""));
    publication_add_text(into, "junit.xml", verdict_junit(&report));
    publication_add_json(into, VERDICTS_FILE, json_object_get(stored));
    return true;
}

/* Takes the reference to `verdicts`. */
static results_run *results_holding(json_object *verdicts, const char *kind) {
    results_run *run = results_run_new();
    results_set_kind(run, kind);
    results_set_section(run, VERDICTS_SECTION, verdicts);
    run->complete = true;
    return run;
}

results_run *verdict_adopt(const char *kind, json_object *root, const char *path, GError **error) {
    if (g_strcmp0(json_member_text(root, "format"), VERDICTS_FORMAT) != 0 ||
        g_strcmp0(json_member_text(root, "kind"), kind) != 0)
        return NULL;
    verdict_report report;
    g_autoptr(comparison) verdicts = verdict_from_json(root, &report, error);
    if (verdicts != NULL)
        return results_holding(json_object_get(root), kind);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

exit_status verdict_publish(const verdict_report *report, output_folder *out, GError **error) {
    if (report->verdicts->rows->len == 0) {
        (void)fail_unjudged(
            error,
            "nothing is left to judge: each metric is off or could not be measured; check --workloads, --arms and --threshold");
        return EXIT_NOT_JUDGED;
    }
    const char *step_summary = g_getenv("GITHUB_STEP_SUMMARY");
    if (step_summary != NULL && *step_summary != '\0')
        add_to_step_summary(report, step_summary);
    g_autoptr(results_run) run = results_holding(verdict_json(report), report->kind);
    return publish_results(out, run, NULL, error) ? comparison_status(report->verdicts)
                                                  : EXIT_RUN_FAILED;
}
