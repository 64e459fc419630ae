/* A comparison in words, tables and plots. */
#include "format.h"
#include "group_means.h"
#include "plot.h"
#include "verdict_report.h"

#include <math.h>
#include <string.h>

/* A table this short is shown even when nothing in it changed. */
enum { OPEN_ROWS = 30, NAME_CHARACTERS = 200, TEXT_CHARACTERS = 500 };
enum { MOST_PLOTTED = 40 };

static formatted in_unit(const comparison_row *row, double value) {
    bool plain = row->metric == NULL || row->metric->kind == KIND_COUNTER;
    return plain ? format_number(value) : format_metric(row->metric->key, value);
}

/* A change in the row's unit: a percentage of the old value or, where that would mislead, an
 * amount. With `is_signed`, growth gets a plus. */
static formatted verdict_amount(const comparison_row *row, double amount, bool is_signed) {
    if (row->metric == NULL || !isfinite(amount))
        return format_number(NAN);
    formatted size = row->absolute
                         ? in_unit(row, row->metric->kind == KIND_COUNTER ? amount : round(amount))
                         : format_percent(amount / fabs(row->old));
    formatted result;
    bool plus = is_signed && size.text[0] != '-' && amount != 0;
    g_snprintf(result.text, sizeof result.text, "%s%s", plus ? "+" : "", size.text);
    return result;
}

static formatted verdict_interval(const comparison_row *row) {
    formatted result = format_number(NAN);
    if (row->low == row->high &&
        (row->metric->kind == KIND_COUNT || row->metric->kind == KIND_COUNTER))
        g_strlcpy(result.text, "exact", sizeof result.text);
    else if (isfinite(row->low) && isfinite(row->high))
        g_snprintf(result.text, sizeof result.text, "%.28s to %.28s",
                   verdict_amount(row, row->low, true).text,
                   verdict_amount(row, row->high, true).text);
    return result;
}

char *verdict_subject(const comparison_row *row) {
    return g_strconcat(row->workload, comparison_shows_arm(row->arm) ? " on " : NULL, row->arm,
                       NULL);
}

char *verdict_sentence(const comparison_row *row) {
    GString *text = g_string_new(NULL);
    if (row->metric != NULL)
        g_string_append_printf(text, "%s ", row->metric->name);
    g_string_append(text, verdict_name(row->verdict));
    if (row->metric != NULL && isfinite(row->change))
        g_string_append_printf(text, ": %s to %s, %s (%s), threshold %s, smallest detectable %s",
                               in_unit(row, row->old).text, in_unit(row, row->new).text,
                               verdict_amount(row, row->change, true).text,
                               verdict_interval(row).text,
                               verdict_amount(row, row->limit, false).text,
                               verdict_amount(row, row->detectable, false).text);
    if (row->reason != NULL)
        g_string_append_printf(text, ": %s", row->reason);
    return g_string_free(text, false);
}

static const char *outcome_of(const comparison *verdicts) {
    const guint *tally = verdicts->tally;
    exit_status status = comparison_status(verdicts);
    if (status != EXIT_FINE)
        return status == EXIT_NOT_JUDGED ? "Not judged" : "Failed";
    return tally[VERDICT_UNRESOLVED] + tally[VERDICT_MISSING] > 0 ? "Passed, with gaps" : "Passed";
}

char *verdict_headline(const comparison *verdicts) {
    GString *text = g_string_new(outcome_of(verdicts));
    const char *separator = ": ";
    for (verdict kind = 0; kind < VERDICT_COUNT; kind++) {
        if (verdicts->tally[kind] == 0)
            continue;
        g_string_append_printf(text, "%s%u %s", separator, verdicts->tally[kind],
                               verdict_name(kind));
        separator = ", ";
    }
    g_string_append_c(text, '.');
    return g_string_free(text, false);
}

/* At most `limit` characters of a text that came from a user. */
static char *verdict_clip(const char *text, glong limit) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (g_utf8_strlen(valid, -1) <= limit)
        return g_steal_pointer(&valid);
    g_autofree char *start = g_utf8_substring(valid, 0, limit - 1);
    return g_strconcat(start, "…", NULL);
}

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

/* Rows with any of the verdicts in a mask of 1 << verdict: the gravest verdict first, and within
 * one, the largest change. The array borrows the rows. */
static GPtrArray *verdict_rows(const comparison *verdicts, unsigned mask) {
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < verdicts->rows->len; i++)
        if (mask & 1U << comparison_row_at(verdicts, i)->verdict)
            g_ptr_array_add(rows, comparison_row_at(verdicts, i));
    g_ptr_array_sort(rows, by_gravity);
    return rows;
}

static cell_style style_of(verdict kind) {
    static const cell_style styles[VERDICT_COUNT] = {
        [VERDICT_FAILED] = CELL_VERY_BAD,    [VERDICT_REGRESSED] = CELL_VERY_BAD,
        [VERDICT_UNRESOLVED] = CELL_WARNING, [VERDICT_MISSING] = CELL_WARNING,
        [VERDICT_IMPROVED] = CELL_GOOD,      [VERDICT_UNCHANGED] = CELL_MUTED,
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
    g_autofree char *subject = verdict_subject(row);
    table_row(table);
    add_clipped(table, subject, NAME_CHARACTERS);
    table_cell(table, CELL_PLAIN, "%s", row->metric != NULL ? row->metric->name : "all");
    table_cell(table, style_of(row->verdict), "%s", verdict_name(row->verdict));
    if (shown.numbers) {
        table_cell(table, CELL_PLAIN, "%s", in_unit(row, row->old).text);
        table_cell(table, CELL_PLAIN, "%s", in_unit(row, row->new).text);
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
        too_few += row->few_samples && row->verdict == VERDICT_UNRESOLVED;
    }
    if (verdicts->not_judged != NULL && verdicts->tally[VERDICT_FAILED] == 0)
        document_warning(doc, "%s", verdicts->not_judged);
    guint unsure = verdicts->tally[VERDICT_UNRESOLVED];
    if (unsure > 0 && verdicts->not_judged == NULL && !verdicts->exact)
        document_warning(doc, "%u unresolved: a change could hide there. %s", unsure,
                         verdicts->strict ? "`--strict` makes that a failure."
                                          : "That fails only under `--strict`.");
    if (too_few > 0)
        document_warning(doc,
                         "Too few samples to judge %u row%s: only a change past "
                         "`--few-samples-limit` would have counted. Run each side with at least %d "
                         "rounds, processes or `--benchmark_repetitions`; 10 are better.",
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
    if (verdicts->exact && comparison_status(verdicts) != EXIT_FINE)
        document_warning(doc, "The counts differ from the baseline. If that is meant, run this "
                              "again with `--update` and commit the file.");
}

static void add_tally(document *doc, const comparison *verdicts) {
    typedef struct {
        guint of[VERDICT_COUNT], total;
    } counts;
    g_autofree counts *tally = g_new0(counts, verdicts->metrics->len);
    guint metrics = 0;
    for (guint i = 0, m; i < verdicts->rows->len; i++) {
        const comparison_row *row = comparison_row_at(verdicts, i);
        if (g_ptr_array_find(verdicts->metrics, row->metric, &m)) {
            tally[m].of[row->verdict]++;
            metrics += tally[m].total++ == 0;
        }
    }
    if (metrics < 2)
        return;
    const verdict shown[] = {VERDICT_REGRESSED, VERDICT_UNRESOLVED, VERDICT_MISSING,
                             VERDICT_IMPROVED, VERDICT_UNCHANGED};
    /* A verdict that no row has gets no column, so a clean report never says "regressed". */
    document_table *table = document_add_table(doc);
    table_column(table, "Metric", ALIGN_LEFT);
    for (size_t v = 0; v < G_N_ELEMENTS(shown); v++)
        if (verdicts->tally[shown[v]] > 0)
            table_column(table, verdict_name(shown[v]), ALIGN_RIGHT);
    for (guint m = 0; m < verdicts->metrics->len; m++) {
        if (tally[m].total == 0)
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s",
                   ((const gate_metric *)verdicts->metrics->pdata[m])->name);
        for (size_t v = 0; v < G_N_ELEMENTS(shown); v++) {
            guint count = tally[m].of[shown[v]];
            if (verdicts->tally[shown[v]] > 0)
                table_cell(table, count > 0 ? style_of(shown[v]) : CELL_MUTED, "%u", count);
        }
    }
}

static void add_facts(document *doc, const GArray *facts, guint most) {
    if (facts->len == 0)
        return;
    document_begin_fold(doc, "Machines and versions");
    document_table *table = document_add_table(doc);
    const char *const titles[] = {"Fact", "Old", "New"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        table_column(table, titles[i], ALIGN_LEFT);
    for (guint i = 0; i < MIN(facts->len, most); i++) {
        const comparison_fact *fact = &g_array_index(facts, comparison_fact, i);
        table_row(table);
        add_clipped(table, fact->key, NAME_CHARACTERS);
        add_clipped(table, fact->old != NULL ? fact->old : FORMAT_ABSENT, TEXT_CHARACTERS);
        add_clipped(table, fact->new != NULL ? fact->new : FORMAT_ABSENT, TEXT_CHARACTERS);
    }
    document_end_fold(doc);
}

/* Colours that stay apart under colour blindness; the markers differ as well. */
static const plot_style plot_styles[VERDICT_COUNT] = {
    [VERDICT_REGRESSED] = {"#d55e00", 0, false},
    [VERDICT_UNRESOLVED] = {"#e69f00", 0, true},
    [VERDICT_IMPROVED] = {"#0072b2", 0, false},
    [VERDICT_UNCHANGED] = {"#888888", 0, false},
};

static bool is_worth_plotting(const comparison_row *row, const gate_metric *metric) {
    if (row->metric != metric || !isfinite(row->change) || !(row->old > 0))
        return false;
    if (row->verdict != VERDICT_UNCHANGED || gate_metric_is_a_time(metric))
        return true;
    return !row->absolute && row->change != 0;
}

static double position(const comparison_row *row, double change, bool as_ratio) {
    return as_ratio ? 1 + change / row->old : 100 * change / row->old;
}

static void add_plot(document *doc, const GPtrArray *rows, const gate_metric *metric) {
    guint count = MIN(rows->len, MOST_PLOTTED);
    /* Times can differ a hundredfold, which would flatten every other row. */
    bool as_ratio = false;
    for (guint i = 0; gate_metric_is_a_time(metric) && i < count; i++) {
        const comparison_row *row = rows->pdata[i];
        as_ratio |= position(row, fmax(row->change, row->high), false) > 300;
    }
    /* An axis that reaches the threshold keeps noise from looking like a change. */
    double least_limit = INFINITY;
    for (guint i = 0; i < count; i++) {
        const comparison_row *row = rows->pdata[i];
        least_limit = fmin(least_limit, position(row, row->limit, false));
    }
    bool shows_limit = !as_ratio && least_limit > 0 && least_limit < 100;
    g_autofree char *title = g_strdup_printf("Change in %s", metric->name);
    plot *figure = plot_new(
        PLOT_DOTS, (plot_options){.title = title,
                                  .x_label = as_ratio ? "NEW / OLD (ratio)" : "change from OLD (%)",
                                  .log_x = as_ratio,
                                  .has_reference = true,
                                  .reference = as_ratio ? 1 : 0,
                                  .least_reach = shows_limit ? least_limit : 0});
    verdict series = VERDICT_COUNT;
    for (guint i = 0; i < count; i++) {
        const comparison_row *row = rows->pdata[i];
        if (row->verdict != series)
            plot_series(figure, verdict_name(row->verdict), plot_styles[row->verdict]);
        series = row->verdict;
        g_autofree char *subject = verdict_subject(row);
        plot_value(figure, subject, position(row, row->change, as_ratio),
                   position(row, row->low, as_ratio), position(row, row->high, as_ratio));
    }
    g_autofree char *name = g_strconcat("changes-", metric->name, NULL);
    g_autofree char *shown = count < rows->len
                                 ? g_strdup_printf("The %u gravest of %u changes", count, rows->len)
                                 : g_strdup("The changes");
    g_autofree char *limit = g_strdup_printf(" The lowest threshold among them is %s.",
                                             format_percent(least_limit / 100).text);
    g_autofree char *caption =
        g_strconcat(shown, ", with intervals. A very wide one is cut short; see the table.",
                    shows_limit ? limit : "", NULL);
    document_plot(doc, name, caption, figure);
}

static void add_plots(document *doc, const comparison *verdicts) {
    g_autoptr(GPtrArray) all = verdict_rows(verdicts, ~0U);
    bool headed = false;
    for (guint m = 0; m < verdicts->metrics->len; m++) {
        g_autoptr(GPtrArray) rows = g_ptr_array_new();
        for (guint i = 0; i < all->len; i++)
            if (is_worth_plotting(all->pdata[i], verdicts->metrics->pdata[m]))
                g_ptr_array_add(rows, all->pdata[i]);
        if (rows->len == 0)
            continue;
        if (!headed)
            document_heading(doc, 1, "Plots");
        headed = true;
        add_plot(doc, rows, verdicts->metrics->pdata[m]);
    }
}

static void add_group_means(document *doc, const comparison *verdicts) {
    g_autoptr(GArray) means = group_means_of(verdicts);
    if (means->len == 0)
        return;
    document_heading(doc, 1, "Time of each group");
    document_table *table = document_add_table(doc);
    const char *const titles[] = {"Group", "Workloads", "Geometric mean", "Interval"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        table_column(table, titles[i], i == 0 ? ALIGN_LEFT : ALIGN_RIGHT);
    for (guint i = 0; i < means->len; i++) {
        const group_mean *mean = &g_array_index(means, group_mean, i);
        g_autofree char *subject =
            verdict_subject(&(comparison_row){.workload = mean->group, .arm = mean->arm});
        table_row(table);
        add_clipped(table, subject, NAME_CHARACTERS);
        table_cell(table, CELL_PLAIN, "%u", mean->workloads);
        table_cell(table, CELL_STRONG, "%s", format_change(mean->ratio).text);
        if (isfinite(mean->low))
            table_cell(table, CELL_MUTED, "%s to %s", format_change(mean->low).text,
                       format_change(mean->high).text);
        else
            table_cell(table, CELL_MUTED, FORMAT_ABSENT);
    }
}

static bool has_higher_is_better(const comparison *verdicts) {
    for (guint i = 0; i < verdicts->rows->len; i++) {
        const gate_metric *metric = comparison_row_at(verdicts, i)->metric;
        if (metric != NULL && metric->higher_is_better)
            return true;
    }
    return false;
}

document *verdict_document(const verdict_report *report, guint most_rows) {
    const comparison *verdicts = report->verdicts;
    g_autofree char *headline = verdict_headline(verdicts);
    g_autofree char *title = g_strconcat("objbench ", report->kind, NULL);
    document *doc = document_new(title);
    document_subtitle(doc, "OLD is %s; NEW is %s", report->old_name, report->new_name);
    document_heading(doc, 1, "%s", headline);
    if (verdicts->clock != NULL)
        document_paragraph(doc, "%s", verdicts->clock);
    warn_of_gaps(doc, verdicts);
    for (guint i = 0; i < MIN(verdicts->warnings->len, most_rows); i++) {
        g_autofree char *text = verdict_clip(verdicts->warnings->pdata[i], TEXT_CHARACTERS);
        document_warning(doc, "%s", text);
    }
    add_tally(doc, verdicts);
    for (verdict kind = 0; kind < VERDICT_UNCHANGED; kind++)
        add_section(doc, verdicts, kind, most_rows);
    if (most_rows == VERDICT_ALL_ROWS)
        add_plots(doc, verdicts);
    add_section(doc, verdicts, VERDICT_UNCHANGED, most_rows);
    add_facts(doc, verdicts->facts, most_rows);

    if (!verdicts->exact)
        document_note(
            doc,
            "An interval holds 95%%, or for a metric that repeats is the range seen. "
            "Detectable is the smallest change that would have counted. Lower is better%s.",
            has_higher_is_better(verdicts)
                ? ", except for freelist hits that save allocator calls, and for a counter whose threshold says otherwise"
                : "");
    for (guint i = 0; i < MIN(verdicts->notes->len, most_rows); i++) {
        g_autofree char *text = verdict_clip(verdicts->notes->pdata[i], TEXT_CHARACTERS);
        document_note(doc, "%s", text);
    }
    add_group_means(doc, verdicts);
    return doc;
}
