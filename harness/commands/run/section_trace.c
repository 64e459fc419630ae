/* What each recorded program does, and what its replay predicts for it. */
#include "json_file.h"
#include "prediction.h"
#include "section.h"

#include <math.h>
#include <string.h>

typedef struct traced {
    document *doc;
    const results_run *run;
    const char *name;
    json_object *summary;
    /* The row that others are held against; NULL if no arm replayed the trace. */
    const results_row *reference;
} traced;

static double figure(const traced *trace, const char *group, const char *key) {
    return json_member_number(json_member(trace->summary, group, json_type_object), key);
}

static const results_row *replayed_row(const traced *trace, const char *arm) {
    const results_row *row = results_find_row(trace->run, trace->name, arm);
    return row != NULL && row->error == NULL ? row : NULL;
}

static const results_row *find_reference(const traced *trace) {
    const results_row *row = replayed_row(trace, RESULTS_REFERENCE_ARM);
    for (guint i = 0; row == NULL && i < trace->run->arms->len; i++)
        row = replayed_row(trace, results_arm_at(trace->run, i)->name);
    return row;
}

static void describe_sources(const traced *trace) {
    double threads = json_member_number(trace->summary, "threads");
    if (threads > 1)
        document_item(trace->doc,
                      "Its threads, up to %s at once, are each replayed on one of their own.",
                      format_count(threads).text);
    if (figure(trace, "events", "inherited") > 0)
        document_item(
            trace->doc,
            "It is a forked process. The first %s events are its parent's, and rebuild the "
            "heap that it inherited; they count in its times, but not in its peak.",
            format_count(figure(trace, "events", "inherited")).text);
    if (figure(trace, "events", "native_allocations") > 0)
        document_item(trace->doc,
                      "C libraries took %s of the blocks straight from malloc, %s at the peak.",
                      format_count(figure(trace, "events", "native_allocations")).text,
                      format_bytes(figure(trace, "memory", "peak_native_bytes")).text);
    json_object *modelled = json_member(trace->summary, "has_freelists", json_type_boolean);
    const char *python = json_member_text(trace->summary, "python");
    if (modelled != NULL && !json_object_get_boolean(modelled) && python != NULL)
        document_item(trace->doc,
                      "It ran on CPython %s, whose freelists are not modelled: the trace has the "
                      "blocks that passed them, so no freelist setting changes its replay.",
                      python);
}

static void describe_events(const traced *trace) {
    document_paragraph(
        trace->doc,
        "In %s of recorded CPU time, the program made %s blocks and held at most %s in "
        "them. The collector ran %s times, %s of them in full.",
        format_ns(json_member_number(trace->summary, "cpu_ns")).text,
        format_count(figure(trace, "events", "allocations")).text,
        format_bytes(figure(trace, "memory", "peak_live_bytes")).text,
        format_count(figure(trace, "events", "collections")).text,
        format_count(figure(trace, "events", "full_collections")).text);
    describe_sources(trace);
    if (!json_object_get_boolean(json_member(trace->summary, "has_values", json_type_boolean))) {
        document_item(
            trace->doc,
            "It holds no values, so no hash or comparison is replayed; `record --values` stores them.");
        return;
    }
    double opaque = figure(trace, "events", "opaque_hashes");
    document_item(trace->doc,
                  "The trace has the values of %s hashes and %s comparisons; a replay fails unless "
                  "objcore gives CPython's result for each. Another %s hashes were of values that "
                  "a trace does not store. The hashes include those of %s set adds and %s set "
                  "lookups.",
                  format_count(figure(trace, "events", "hashes") - opaque).text,
                  format_count(figure(trace, "events", "comparisons")).text,
                  format_count(opaque).text, format_count(figure(trace, "events", "set_adds")).text,
                  format_count(figure(trace, "events", "set_lookups")).text);
    double hashes = figure(trace, "hash_cache", "tuple_hashes");
    double cached = figure(trace, "hash_cache", "tuple_hashes_cached");
    if (hashes > 0)
        document_item(trace->doc,
                      "The tuple hash cache answered %s of %s tuple hashes (%s). At the peak its 8 "
                      "bytes a tuple cost %s, after rounding to 16-byte size classes.",
                      format_count(cached).text, format_count(hashes).text,
                      format_percent(cached / hashes).text,
                      format_bytes(figure(trace, "hash_cache", "peak_rounded_bytes")).text);
}

static void describe_coverage(const traced *trace) {
    if (trace->reference == NULL)
        return;
    double real = figure(trace, "memory", "recorded_peak_bytes");
    double outside = figure(trace, "memory", "outside_bytes");
    double replayed = estimate_median(trace->reference, "peak_rss_bytes");
    double mapped = fmax(figure(trace, "memory", "peak_mmap_bytes"), 0);
    double rest = 1 - (replayed + outside + mapped) / real;
    g_autofree char *mappings =
        mapped > real / 1000
            ? g_strdup_printf(", and anonymous mmap, which is not replayed, %s (%s)",
                              format_percent(mapped / real).text, format_bytes(mapped).text)
            : g_strdup("");
    if (isfinite(rest))
        document_item(trace->doc,
                      "The trace explains %s of the program's peak RSS of %s, replayed on `%s`. "
                      "Start-up and mapped files are another %s%s. %s %s%s",
                      format_percent(replayed / real).text, format_bytes(real).text,
                      trace->reference->arm, format_percent(outside / real).text, mappings,
                      rest < 0 ? "Together they overshoot by" : "The remaining",
                      format_percent(fabs(rest)).text,
                      rest < 0
                          ? "."
                          : " is stacks, what else the trace does not show, the replay's error, "
                            "and any difference from the allocator that it was recorded on.");
    double calls = estimate_median(trace->reference, "allocator_calls");
    if (isfinite(calls))
        document_item(trace->doc,
                      "The program called its allocator %s times, and the replay on "
                      "`%s` %s times.",
                      format_count(json_member_number(trace->summary, "allocator_calls")).text,
                      trace->reference->arm, format_count(calls).text);
}

static void add_time_cell(document_table *table, const traced *trace, const results_row *row) {
    stats_estimate ratio =
        predict_cpu_ratio(row, trace->reference, json_member_number(trace->summary, "cpu_ns"));
    double gap = ratio.value - 1;
    if (row == trace->reference) {
        table_cell(table, CELL_MUTED, "reference");
    } else if (!isfinite(gap)) {
        table_cell(table, CELL_MUTED, FORMAT_ABSENT);
    } else if (fabs(gap) < PREDICTION_CLOSE_GAP || !(ratio.low > 1 || ratio.high < 1)) {
        table_cell(table, CELL_MUTED, "unresolved");
        table_detail(table, "%s", format_change(1 + gap).text);
    } else {
        table_cell(table, gap < 0 ? CELL_GOOD : CELL_BAD, "%s", format_change(1 + gap).text);
    }
}

static void add_predictions(const traced *trace) {
    if (trace->reference == NULL)
        return;
    document_table *table = document_add_table(trace->doc);
    table_column(table, "Predicted for the program", ALIGN_LEFT);
    table_column(table, "Peak RSS", ALIGN_RIGHT);
    table_column(table, "RSS at its end", ALIGN_RIGHT);
    table_column(table, "CPU time", ALIGN_RIGHT);
    for (guint i = 0; i < trace->run->arms->len; i++) {
        const results_row *row = replayed_row(trace, results_arm_at(trace->run, i)->name);
        if (row == NULL)
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", row->arm);
        table_cell(
            table, CELL_PLAIN, "%s",
            format_bytes(predict_rss_bytes(trace->run, row, trace->reference, METRIC_PEAK_RSS))
                .text);
        table_cell(table, CELL_PLAIN, "%s",
                   format_bytes(
                       predict_rss_bytes(trace->run, row, trace->reference, METRIC_AFTER_FREE_RSS))
                       .text);
        add_time_cell(table, trace, row);
    }
}

static size_t row_count(json_object *rows) {
    return rows == NULL ? 0 : json_object_array_length(rows);
}

static const char *row_name(json_object *row) {
    const char *name = json_member_text(row, "name");
    return name == NULL ? "?" : name;
}

static void add_types(const traced *trace) {
    json_object *rows = json_member(trace->summary, "types", json_type_array);
    document_table *table = document_add_table(trace->doc);
    table_column(table, "Type", ALIGN_LEFT);
    table_column(table, "Made", ALIGN_RIGHT);
    table_column(table, "Mean size", ALIGN_RIGHT);
    table_column(table, "Alive at the peak", ALIGN_RIGHT);
    table_column(table, "Bytes at the peak", ALIGN_RIGHT);
    for (size_t i = 0; i < row_count(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        double count = json_member_number(row, "count");
        double peak_bytes = json_member_number(row, "peak_bytes");
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", row_name(row));
        table_cell(table, CELL_PLAIN, "%s", format_count(count).text);
        table_detail(table, "%s",
                     format_percent(count / figure(trace, "events", "allocations")).text);
        table_cell(table, CELL_PLAIN, "%s",
                   format_bytes(round(json_member_number(row, "bytes") / count)).text);
        table_cell(table, CELL_PLAIN, "%s",
                   format_count(json_member_number(row, "peak_count")).text);
        table_cell(table, CELL_PLAIN, "%s", format_bytes(peak_bytes).text);
        table_detail(table, "%s",
                     format_percent(peak_bytes / figure(trace, "memory", "peak_live_bytes")).text);
    }
}

static double list_metric(const results_row *row, const char *list, const char *what) {
    g_autofree char *metric = g_strdup_printf("freelist.%s.%s", list, what);
    return estimate_median(row, metric);
}

static double list_requests(const results_row *row, const char *list) {
    return list_metric(row, list, "hits") + list_metric(row, list, "misses");
}

static int busiest_first(gconstpointer left, gconstpointer right, gpointer row) {
    double a = list_requests(row, *(char *const *)left),
           b = list_requests(row, *(char *const *)right);
    return (a < b) - (a > b);
}

static GPtrArray *counted_lists(const results_row *row) {
    static const char prefix[] = "freelist.", suffix[] = ".hits";
    GPtrArray *lists = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; row != NULL && i < row->series->len; i++) {
        const char *metric = ((const results_series *)row->series->pdata[i])->metric;
        if (g_str_has_prefix(metric, prefix) && g_str_has_suffix(metric + strlen(prefix), suffix))
            g_ptr_array_add(lists, g_strndup(metric + strlen(prefix),
                                             strlen(metric) - strlen(prefix) - strlen(suffix)));
    }
    g_ptr_array_sort_with_data(lists, busiest_first, (gpointer)row);
    return lists;
}

static void add_freelists(const traced *trace) {
    const results_row *row = trace->reference;
    g_autoptr(GPtrArray) lists = counted_lists(row);
    if (lists->len == 0)
        return;
    g_autofree char *title = g_strdup_printf("Freelist, on %s", row->arm);
    document_table *table = document_add_table(trace->doc);
    table_column(table, title, ALIGN_LEFT);
    table_column(table, "Requests", ALIGN_RIGHT);
    table_column(table, "Hit rate", ALIGN_RIGHT);
    table_column(table, "Most held", ALIGN_RIGHT);
    for (guint i = 0; i < lists->len; i++) {
        const char *list = lists->pdata[i];
        double requests = list_requests(row, list);
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", list);
        table_cell(table, CELL_PLAIN, "%s", format_count(requests).text);
        table_cell(table, CELL_PLAIN, "%s",
                   format_percent(list_metric(row, list, "hits") / requests).text);
        table_cell(table, CELL_PLAIN, "%s",
                   format_bytes(list_metric(row, list, "peak_pinned_bytes")).text);
    }
}

static void add_outlook(traced *trace) {
    trace->reference = find_reference(trace);
    document_heading(trace->doc, 2, "%s", trace->name);
    const char *warning = json_member_text(trace->summary, "warning");
    if (warning != NULL)
        document_warning(trace->doc, "%s: %s.", trace->name, warning);
    describe_events(trace);
    g_autofree char *obstacle = prediction_obstacle(trace->run, trace->name);
    if (obstacle != NULL) {
        document_warning(trace->doc, "%s: %s.", trace->name, obstacle);
    } else {
        describe_coverage(trace);
        add_predictions(trace);
    }
}

static void add_trace(traced *trace) {
    add_outlook(trace);
    document_begin_fold(trace->doc, "Objects by type, and freelist hit rates");
    add_types(trace);
    add_freelists(trace);
    document_end_fold(trace->doc);
}

/* Each program is a series of shares, so that programs of any length compare. */
static void plot_distribution(document *doc, json_object *traces, const char *key,
                              const char *title, const char *x_label) {
    plot *figure = plot_new(PLOT_BARS, (plot_options){.title = title, .x_label = x_label});
    json_object_object_foreach (traces, name, summary) {
        json_object *rows = json_member(summary, key, json_type_array);
        double total = 0;
        for (size_t i = 0; i < row_count(rows); i++)
            total += json_member_number(json_object_array_get_idx(rows, i), "count");
        plot_series(figure, name, (plot_style){0});
        for (size_t i = 0; i < row_count(rows); i++) {
            json_object *row = json_object_array_get_idx(rows, i);
            plot_value(figure, row_name(row), 100 * json_member_number(row, "count") / total, NAN,
                       NAN);
        }
    }
    g_autofree char *file = g_strdelimit(g_strconcat("trace-", key, NULL), "_", '-');
    document_plot(doc, file, NULL, figure);
}

void section_trace(document *doc, const results_run *run) {
    json_object *traces = results_section(run, "traces");
    if (!json_object_is_type(traces, json_type_object) || json_object_object_length(traces) == 0)
        return;
    document_heading(doc, 1, "Recorded programs");
    document_paragraph(
        doc,
        "A predicted RSS is the replay's, plus the real program's start-up memory, mapped "
        "files and anonymous mmap, and what the arm takes at start-up beyond the reference. A predicted CPU time is the change in replay time as a share of the recorded CPU "
        "time. "
        "The replay leaves out the program's later use of its objects, so real gaps tend to be "
        "larger, and one under %.0f%% is unresolved. For jemalloc and mimalloc, which purge "
        "on a timer, the RSS at the end needs `--paced`. `objbench live` measures the real thing.",
        100 * PREDICTION_CLOSE_GAP);
    json_object_object_foreach (traces, name, summary)
        add_trace(&(traced){.doc = doc, .run = run, .name = name, .summary = summary});
    document_heading(doc, 2, "Sizes, tuple lengths and lifetimes");
    plot_distribution(doc, traces, "sizes", "Block sizes", "Share of blocks made (%)");
    plot_distribution(doc, traces, "tuple_lengths", "Tuple lengths", "Share of tuples made (%)");
    plot_distribution(doc, traces, "lifetimes", "Lifetimes, in blocks made meanwhile",
                      "Share of blocks made (%)");
}

void section_trace_brief(document *doc, const results_run *run) {
    json_object *traces = results_section(run, "traces");
    if (!json_object_is_type(traces, json_type_object))
        return;
    json_object_object_foreach (traces, name, summary)
        add_outlook(&(traced){.doc = doc, .run = run, .name = name, .summary = summary});
}
