/* The history page: which runs there are, and what keeps them from being alike. */
#include "history.h"

#include "context.h"
#include "errors.h"
#include "format.h"
#include "gate_thresholds.h"
#include "history_order.h"
#include "history_track.h"
#include "merge.h"
#include "metric.h"

#include <string.h>

#define USUAL_METRICS METRIC_TIME "," METRIC_PEAK_RSS
#define MAX_LISTED 8

static const stored_run *stored_at(const GPtrArray *runs, guint index) {
    return g_ptr_array_index(runs, index);
}

static const char *or_absent(const char *text) {
    return text != NULL ? text : FORMAT_ABSENT;
}

static char *date_of(const stored_run *stored) {
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(stored->started / G_TIME_SPAN_SECOND);
    return date != NULL ? g_date_time_format(date, "%Y-%m-%d %H:%M") : g_strdup(FORMAT_ABSENT);
}

typedef const char *run_fact(const results_run *run, const char *subject);

static const char *arm_version(const results_run *run, const char *name) {
    const results_arm *arm = results_find_arm(run, name);
    return arm != NULL ? arm->version : NULL;
}

/* " `cpu` is A from run 1, B from run 4.", or nothing if the fact never changes. */
static void append_changes(GString *text, const GPtrArray *runs, run_fact *ask,
                           const char *subject) {
    g_autoptr(GString) list = g_string_new(NULL);
    const char *last = NULL;
    guint values = 0;
    for (guint i = 0; i < runs->len; i++) {
        const char *value = ask(stored_at(runs, i)->run, subject);
        if (value == NULL || g_strcmp0(value, last) == 0)
            continue;
        last = value;
        if (++values <= MAX_LISTED)
            g_string_append_printf(list, "%s%s from run %u", values > 1 ? ", " : "", value, i + 1);
    }
    if (values > MAX_LISTED)
        g_string_append_printf(list, ", and changes %u more times", values - MAX_LISTED);
    if (values > 1)
        g_string_append_printf(text, " `%s` is %s.", subject, list->str);
}

static const char *context_value(const results_run *run, const char *key) {
    const char *value = results_context(run, key);
    return value != NULL ? value : context_when_absent(key);
}

static void warn_of_context(document *doc, const GPtrArray *runs) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 1; i < runs->len; i++) {
        g_autoptr(GArray) found = context_differences(
            stored_at(runs, i - 1)->run, stored_at(runs, i)->run, CONTEXT_MACHINE | CONTEXT_METHOD);
        for (guint d = 0; d < found->len; d++) {
            context_difference each = g_array_index(found, context_difference, d);
            if (!g_hash_table_add(seen, (void *)each.key))
                continue;
            g_autoptr(GString) text = g_string_new(NULL);
            append_changes(text, runs, context_value, each.key);
            document_warning(doc, "The %s differ.%s", each.subject, text->str);
        }
    }
}

static void warn_of_differences(document *doc, const GPtrArray *runs, const selection *picked) {
    warn_of_context(doc, runs);
    g_autoptr(GString) text = g_string_new(NULL);
    const results_run *newest = stored_at(runs, runs->len - 1)->run;
    for (guint i = 0; i < newest->arms->len; i++)
        if (gate_globs_pick(picked->arms, results_arm_at(newest, i)->name))
            append_changes(text, runs, arm_version, results_arm_at(newest, i)->name);
    if (text->len > 0)
        document_warning(doc, "The versions differ.%s", text->str);
}

static void add_state(document_table *table, const stored_run *stored) {
    const results_run *run = stored->run;
    guint failed = 0;
    for (guint i = 0; i < run->rows->len; i++)
        failed += results_row_at(run, i)->error != NULL;
    g_autoptr(GString) text = g_string_new(format_count(run->rows->len).text);
    if (failed > 0)
        g_string_append_printf(text, ", %u failed", failed);
    if (!run->complete)
        g_string_append(text, ", incomplete");
    table_cell(table, failed > 0 || !run->complete ? CELL_WARNING : CELL_PLAIN, "%s", text->str);
}

static void add_runs(document *doc, const GPtrArray *runs) {
    document_heading(doc, 1, "Runs");
    document_table *table = document_add_table(doc);
    const char *const titles[] = {"Run", "Date (UTC)", "Commit", "Host", "Scale", "Rows", "File"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        table_column(table, titles[i], i == 0 ? ALIGN_RIGHT : ALIGN_LEFT);
    for (guint i = 0; i < runs->len; i++) {
        const stored_run *stored = stored_at(runs, i);
        g_autofree char *date = date_of(stored);
        table_row(table);
        table_cell(table, CELL_STRONG, "%u", i + 1);
        table_cell(table, CELL_PLAIN, "%s", date);
        table_cell(table, CELL_PLAIN, "%s", or_absent(results_context(stored->run, "commit")));
        table_cell(table, CELL_PLAIN, "%s", or_absent(results_context(stored->run, "host")));
        table_cell(table, CELL_PLAIN, "%s", or_absent(results_context(stored->run, "scale")));
        add_state(table, stored);
        table_cell(table, CELL_PLAIN, "%s", (char *)stored->paths->pdata[0]);
        if (stored->paths->len > 1)
            table_detail(table, "and %u more", stored->paths->len - 1);
    }
    for (guint i = 0; i < runs->len; i++) {
        const GPtrArray *warnings = stored_at(runs, i)->run->warnings;
        for (guint w = 0; w < warnings->len; w++)
            document_item(doc, "Run %u: %s", i + 1, (char *)warnings->pdata[w]);
    }
    document_note(
        doc,
        "Runs are in the order of their commits, or by date where those are unknown. They were not measured in turns, so a machine that slowed down between two "
        "looks like a regression. `objbench gate` measures two commits side by side.");
}

/* Runs that did different work share no plot. A changed input file parts only its own workloads. */
static bool same_work(const results_run *a, const results_run *b) {
    return g_str_equal(results_kind(a), results_kind(b)) && context_same_work(a, b, NULL);
}

static GPtrArray *split_by_work(const GPtrArray *runs) {
    GPtrArray *tracks = g_ptr_array_new_with_free_func((GDestroyNotify)history_track_free);
    for (guint number = 1; number <= runs->len; number++) {
        results_run *run = stored_at(runs, number - 1)->run;
        guint at = 0;
        while (at < tracks->len &&
               !same_work(((history_track *)tracks->pdata[at])->runs->pdata[0], run))
            at++;
        if (at == tracks->len)
            g_ptr_array_add(tracks, history_track_new());
        history_track *track = tracks->pdata[at];
        g_ptr_array_add(track->runs, run);
        g_array_append_val(track->numbers, number);
    }
    return tracks;
}

/* "run, scale 0.1, seed 1, hash_seed 0" */
static char *describe_work(const history_track *track) {
    const results_run *run = track->runs->pdata[0];
    GString *text = g_string_new(results_kind(run));
    for (guint i = 0; i < run->context->len; i++) {
        const results_fact *fact = run->context->pdata[i];
        if (context_role_of(fact->key) == CONTEXT_WORK &&
            !g_str_has_prefix(fact->key, CONTEXT_INPUT_PREFIX))
            g_string_append_printf(text, ", %s %s", fact->key, fact->value);
    }
    return g_string_free(text, false);
}

static void warn_of_work(document *doc, const history_track *track) {
    g_autofree char *work = describe_work(track);
    if (track->runs->len == 1)
        document_warning(doc, "Run %u is not drawn: no other run did the same work (%s).",
                         g_array_index(track->numbers, guint, 0), work);
    if (track->changed->len == 0)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(track->changed->len, MAX_LISTED); i++)
        g_string_append_printf(names, "%s`%s`", i > 0 ? ", " : "",
                               (char *)track->changed->pdata[i]);
    if (track->changed->len > MAX_LISTED)
        g_string_append_printf(names, " and %u more", track->changed->len - MAX_LISTED);
    document_warning(
        doc,
        "The definition, input or checksum of %s changed, so the work did too. Only runs with the newest are drawn.",
        names->str);
}

/* Borrowed names, time first. Stops at one past the limit. */
static GPtrArray *picked_metrics(const GPtrArray *runs, const selection *picked) {
    GPtrArray *metrics = g_ptr_array_new();
    for (guint r = 0; r < runs->len; r++) {
        g_autoptr(GPtrArray) rows = selection_rows(picked, stored_at(runs, r)->run);
        for (guint i = 0; i < rows->len; i++) {
            const GPtrArray *series = ((const results_row *)rows->pdata[i])->series;
            for (guint s = 0; s < series->len && metrics->len <= HISTORY_MAX_METRICS; s++) {
                char *metric = ((results_series *)series->pdata[s])->metric;
                if (!g_ptr_array_find_with_equal_func(metrics, metric, g_str_equal, NULL) &&
                    selection_has_metric(picked, USUAL_METRICS, metric))
                    g_ptr_array_insert(metrics, strcmp(metric, METRIC_TIME) == 0 ? 0 : -1, metric);
            }
        }
    }
    return metrics;
}

static bool check_request(const GPtrArray *runs, const GPtrArray *metrics, GError **error) {
    for (guint i = 0; i < runs->len; i++)
        if (stored_at(runs, i)->started == 0)
            return fail_input(error,
                              "%s: a history needs a \"date\" in the context, such as "
                              "2025-10-07T12:00:00Z",
                              (char *)stored_at(runs, i)->paths->pdata[0]);
    if (metrics->len == 0)
        return fail_input(error, "no picked row has a metric to draw; name one with --metrics");
    return metrics->len <= HISTORY_MAX_METRICS ||
           fail_input(error, "--metrics: a history draws at most %d metrics", HISTORY_MAX_METRICS);
}

document *history_document(const GPtrArray *by_date, const selection *picked, GError **error) {
    g_autoptr(GPtrArray) runs = history_order(by_date);
    g_autoptr(GPtrArray) metrics = picked_metrics(runs, picked);
    if (!check_request(runs, metrics, error))
        return NULL;
    document *doc = document_new("objbench history");
    g_autofree char *from = date_of(stored_at(by_date, 0));
    g_autofree char *to = date_of(stored_at(by_date, by_date->len - 1));
    document_subtitle(doc, "%u runs, from %s to %s UTC", runs->len, from, to);
    warn_of_differences(doc, runs, picked);
    g_autoptr(GPtrArray) tracks = split_by_work(runs);
    for (guint t = 0; t < tracks->len; t++) {
        history_track_line_up(tracks->pdata[t], picked);
        warn_of_work(doc, tracks->pdata[t]);
    }
    add_runs(doc, runs);
    for (guint t = 0; t < tracks->len; t++) {
        const history_track *track = tracks->pdata[t];
        g_autofree char *work = describe_work(track);
        g_autofree char *suffix = tracks->len > 1 ? g_strdup_printf(" (%s)", work) : g_strdup("");
        for (guint m = 0; track->runs->len > 1 && m < metrics->len; m++)
            history_add_trends(doc, track, metrics->pdata[m], suffix);
    }
    return doc;
}
