/* JUnit XML: a test case per benchmark and metric. What does not fail but was not judged either
 * is skipped, so that it never shows as a pass. */
#include "verdict_report.h"
#include "verdict_text.h"

typedef enum { PASSED, FAILURE, ERROR, SKIPPED, OUTCOME_COUNT } outcome;

static outcome outcome_of(const comparison *verdicts, verdict kind) {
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
                               verdict_name(row->verdict), message, message, elements[result]);
    g_string_append(xml, "</testcase>\n");
}

char *verdict_junit(const verdict_report *report) {
    const comparison *verdicts = report->verdicts;
    guint tally[OUTCOME_COUNT] = {0};
    for (verdict kind = 0; kind < VERDICT_COUNT; kind++)
        tally[outcome_of(verdicts, kind)] += verdicts->tally[kind];
    g_autofree char *totals =
        g_strdup_printf("name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"%u\"", report->title,
                        verdicts->rows->len, tally[FAILURE], tally[ERROR]);
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    g_string_append_printf(xml, "<testsuites %s>\n  <testsuite %s skipped=\"%u\">\n", totals,
                           totals, tally[SKIPPED]);
    for (guint i = 0; i < verdicts->rows->len; i++)
        append_case(xml, verdicts, comparison_row_at(verdicts, i));
    g_string_append(xml, "  </testsuite>\n</testsuites>\n");
    return g_string_free(xml, false);
}
