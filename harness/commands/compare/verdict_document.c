#include "verdict_report.h"
#include "verdict_text.h"

#include <math.h>

/* A table this short is shown even when nothing in it changed. */
enum { OPEN_ROWS = 30, NAME_CHARACTERS = 200, TEXT_CHARACTERS = 500 };

static double size_of(const comparison_row *row) {
    double size = fabs(row->change / row->old);
    return isnan(size) || (row->absolute && row->verdict == VERDICT_UNCHANGED) ? 0 : size;
}

static gint by_gravity(gconstpointer left, gconstpointer right) {
    const comparison_row *a = *(comparison_row *const *)left, *b = *(comparison_row *const *)right;
    if (a->verdict != b->verdict)
        return a->verdict < b->verdict ? -1 : 1;
    return (size_of(a) < size_of(b)) - (size_of(a) > size_of(b));
}

GPtrArray *verdict_rows(const comparison *verdicts, unsigned mask) {
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < verdicts->rows->len; i++)
        if (mask & 1U << comparison_row_at(verdicts, i)->verdict)
            g_ptr_array_add(rows, comparison_row_at(verdicts, i));
    g_ptr_array_sort(rows, by_gravity);
    return rows;
}

static cell_style style_of(verdict kind) {
    static const cell_style styles[VERDICT_COUNT] = {
        [VERDICT_FAILED] = CELL_VERY_BAD,      [VERDICT_REGRESSED] = CELL_VERY_BAD,
        [VERDICT_INCONCLUSIVE] = CELL_WARNING, [VERDICT_MISSING] = CELL_WARNING,
        [VERDICT_IMPROVED] = CELL_GOOD,        [VERDICT_UNCHANGED] = CELL_MUTED,
    };
    return styles[kind];
}

static void add_clipped(document_table *table, const char *text, glong limit) {
    g_autofree char *clipped = verdict_clip(text != NULL ? text : "", limit);
    table_cell(table, CELL_PLAIN, "%s", clipped);
}

typedef struct {
    bool numbers, control, reasons;
} columns;

static void add_row(document_table *table, const comparison_row *row, columns shown) {
    const char *key = row->metric != NULL ? row->metric->key : "";
    g_autofree char *subject = verdict_subject(row);
    table_row(table);
    add_clipped(table, subject, NAME_CHARACTERS);
    table_cell(table, CELL_PLAIN, "%s", row->metric != NULL ? row->metric->name : "all");
    table_cell(table, style_of(row->verdict), "%s", verdict_name(row->verdict));
    if (shown.numbers) {
        table_cell(table, CELL_PLAIN, "%s", format_metric(key, row->old).text);
        table_cell(table, CELL_PLAIN, "%s", format_metric(key, row->new).text);
        table_cell(table, CELL_PLAIN, "%s", verdict_amount(row, row->change, true).text);
        table_cell(table, CELL_MUTED, "%s", verdict_interval(row).text);
        table_cell(table, CELL_MUTED, "%s", verdict_amount(row, row->limit, false).text);
        table_cell(table, CELL_MUTED, "%s", verdict_amount(row, row->detectable, false).text);
    }
    if (shown.control)
        table_cell(table, row->control_failed ? CELL_WARNING : CELL_MUTED, "%s",
                   verdict_amount(row, row->control_change, true).text);
    if (shown.reasons)
        add_clipped(table, row->reason, TEXT_CHARACTERS);
}

static void add_table(document *doc, const GPtrArray *rows, guint most_rows) {
    guint count = MIN(rows->len, most_rows);
    columns shown = {0};
    for (guint i = 0; i < count; i++) {
        const comparison_row *row = rows->pdata[i];
        shown.numbers |= isfinite(row->old) || isfinite(row->new);
        shown.control |= isfinite(row->control_change);
        shown.reasons |= row->reason != NULL;
    }
    document_table *table = document_add_table(doc);
    const char *const texts[] = {"Benchmark", "Metric", "Verdict"};
    const char *const numbers[] = {"Old", "New", "Change", "Interval", "Threshold", "Detectable"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        table_column(table, texts[i], ALIGN_LEFT);
    for (size_t i = 0; shown.numbers && i < G_N_ELEMENTS(numbers); i++)
        table_column(table, numbers[i], ALIGN_RIGHT);
    if (shown.control)
        table_column(table, "A/A", ALIGN_RIGHT);
    if (shown.reasons)
        table_column(table, "Why", ALIGN_LEFT);
    for (guint i = 0; i < count; i++)
        add_row(table, rows->pdata[i], shown);
    if (count < rows->len)
        document_note(doc, "%u more are in the full report, which `--out` writes.",
                      rows->len - count);
}

static void add_section(document *doc, const comparison *verdicts, verdict kind, guint most_rows) {
    g_autoptr(GPtrArray) rows = verdict_rows(verdicts, 1U << kind);
    if (rows->len == 0)
        return;
    const char *name = verdict_name(kind);
    g_autofree char *title =
        g_strdup_printf("%c%s (%u)", g_ascii_toupper(name[0]), name + 1, rows->len);
    bool folded = rows->len > OPEN_ROWS && (kind == VERDICT_UNCHANGED || kind == VERDICT_MISSING);
    if (folded)
        document_begin_fold(doc, "%s", title);
    else
        document_heading(doc, 1, "%s", title);
    add_table(doc, rows, most_rows);
    if (folded)
        document_end_fold(doc);
}

static void warn_of_gaps(document *doc, const comparison *verdicts) {
    guint control_failures = 0, too_few = 0;
    for (guint i = 0; i < verdicts->rows->len; i++) {
        const comparison_row *row = comparison_row_at(verdicts, i);
        control_failures += row->control_failed;
        too_few += isfinite(row->change) && isnan(row->detectable);
    }
    guint unsure = verdicts->tally[VERDICT_INCONCLUSIVE];
    if (unsure > 0)
        document_warning(doc, "%u inconclusive: a regression could hide there. %s", unsure,
                         verdicts->options.strict ? "`--strict` makes that a failure."
                                                  : "That fails only under `--strict`.");
    if (too_few > 0)
        document_warning(doc,
                         "Too few samples to judge %u row%s. Run each side with at least %d "
                         "rounds or `--benchmark_repetitions`; 10 are better.",
                         too_few, format_plural(too_few), GATE_FEWEST_SAMPLES);
    if (control_failures > 0)
        document_warning(doc,
                         "The A/A control failed on %u row%s: the old side differed from "
                         "itself, and that much was allowed for.",
                         control_failures, format_plural(control_failures));
    g_autoptr(GPtrArray) missing = verdict_rows(verdicts, 1U << VERDICT_MISSING);
    if (missing->len > 0) {
        const comparison_row *first = missing->pdata[0];
        g_autofree char *reason = verdict_clip(first->reason, TEXT_CHARACTERS);
        document_warning(doc, "%u missing and not judged, such as %s: %s.", missing->len,
                         first->metric->name, reason);
    }
    if (verdicts->options.exact && comparison_status(verdicts) != EXIT_FINE)
        document_warning(doc, "The counts differ from the baseline. If that is meant, run this "
                              "again with `--update` and commit the file.");
}

static void add_tally(document *doc, const comparison *verdicts) {
    guint tally[GATE_METRIC_COUNT][VERDICT_COUNT] = {0}, totals[GATE_METRIC_COUNT] = {0};
    guint metrics = 0;
    for (guint i = 0; i < verdicts->rows->len; i++) {
        const comparison_row *row = comparison_row_at(verdicts, i);
        if (row->metric != NULL) {
            tally[row->metric - gate_metrics][row->verdict]++;
            metrics += totals[row->metric - gate_metrics]++ == 0;
        }
    }
    if (metrics < 2)
        return;
    const verdict shown[] = {VERDICT_REGRESSED, VERDICT_INCONCLUSIVE, VERDICT_MISSING,
                             VERDICT_IMPROVED, VERDICT_UNCHANGED};
    /* A verdict that no row has gets no column, so a clean report never says "regressed". */
    document_table *table = document_add_table(doc);
    table_column(table, "Metric", ALIGN_LEFT);
    for (size_t v = 0; v < G_N_ELEMENTS(shown); v++)
        if (verdicts->tally[shown[v]] > 0)
            table_column(table, verdict_name(shown[v]), ALIGN_RIGHT);
    for (size_t m = 0; m < GATE_METRIC_COUNT; m++) {
        if (totals[m] == 0)
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", gate_metrics[m].name);
        for (size_t v = 0; v < G_N_ELEMENTS(shown); v++) {
            guint count = tally[m][shown[v]];
            if (verdicts->tally[shown[v]] > 0)
                table_cell(table, count > 0 ? style_of(shown[v]) : CELL_MUTED, "%u", count);
        }
    }
}

static void add_fact(document_table *table, const char *key, const char *old, const char *new) {
    table_row(table);
    add_clipped(table, key, NAME_CHARACTERS);
    add_clipped(table, old != NULL ? old : FORMAT_ABSENT, TEXT_CHARACTERS);
    add_clipped(table, new != NULL ? new : FORMAT_ABSENT, TEXT_CHARACTERS);
}

static void add_context(document *doc, const results_run *old, const results_run *new, guint most) {
    if (old->context->len + new->context->len == 0)
        return;
    document_begin_fold(doc, "Machines and versions");
    document_table *table = document_add_table(doc);
    const char *const titles[] = {"Fact", "Old", "New"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        table_column(table, titles[i], ALIGN_LEFT);
    for (guint i = 0; i < MIN(old->context->len, most); i++) {
        const results_fact *fact = old->context->pdata[i];
        add_fact(table, fact->key, fact->value, results_context(new, fact->key));
    }
    for (guint i = 0; i < MIN(new->context->len, most); i++) {
        const results_fact *fact = new->context->pdata[i];
        if (results_context(old, fact->key) == NULL)
            add_fact(table, fact->key, NULL, fact->value);
    }
    for (guint i = 0; i < MIN(new->arms->len, most); i++) {
        const results_arm *after = results_arm_at(new, i);
        const results_arm *before = results_find_arm(old, after->name);
        if (before != NULL && after->version != NULL)
            add_fact(table, after->name, before->version, after->version);
    }
    document_end_fold(doc);
}

document *verdict_document(const verdict_report *report, guint most_rows) {
    const comparison *verdicts = report->verdicts;
    g_autofree char *headline = verdict_headline(verdicts);
    document *doc = document_new(report->title);
    document_subtitle(doc, "OLD is %s; NEW is %s", report->old_name, report->new_name);
    document_heading(doc, 1, "%s", headline);
    warn_of_gaps(doc, verdicts);
    for (guint i = 0; i < MIN(verdicts->warnings->len, most_rows); i++) {
        g_autofree char *text = verdict_clip(verdicts->warnings->pdata[i], TEXT_CHARACTERS);
        document_warning(doc, "%s", text);
    }
    add_tally(doc, verdicts);
    for (verdict kind = 0; kind < VERDICT_UNCHANGED; kind++)
        add_section(doc, verdicts, kind, most_rows);
    if (most_rows == VERDICT_ALL_ROWS)
        verdict_add_plots(doc, verdicts);
    add_section(doc, verdicts, VERDICT_UNCHANGED, most_rows);
    add_context(doc, verdicts->old, verdicts->new, most_rows);

    if (!verdicts->options.exact)
        document_note(doc,
                      "An interval holds 95%%, or for a metric that repeats is the range seen. "
                      "Detectable is the smallest change that would have counted. Lower is "
                      "better, except for freelist hits that save allocator calls.");
    for (guint i = 0; i < MIN(verdicts->notes->len, most_rows); i++) {
        g_autofree char *text = verdict_clip(verdicts->notes->pdata[i], TEXT_CHARACTERS);
        document_note(doc, "%s", text);
    }
    return doc;
}
