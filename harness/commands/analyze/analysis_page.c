#include "analysis_page.h"

#include "analysis_json.h"
#include "format.h"
#include "json_file.h"
#include "plot.h"
#include "prediction.h"

#include <math.h>
#include <string.h>

enum { BRIEF_ROWS = 5, PAGE_ROWS = 15 };
/* A line with less of a finding's bytes is not blamed for it. */
#define LEAST_BLAMED_SHARE 0.01

typedef struct page {
    document *doc;
    json_object *root;
    /* The most rows of a table. */
    guint rows;
} page;

/* One way to rank lines or types. */
typedef struct ranking {
    const char *member, *title;
    /* The count that goes beside it; may be NULL. */
    const char *count_member, *count_title;
} ranking;

static const ranking by_growth = {"grown_bytes", "Piled up", "live_blocks", "Blocks alive"};
static const ranking by_pinned = {"pinned_bytes", "Pins", "live_blocks", "Survivors"};
static const ranking by_peak = {"peak_bytes", "At the peak", NULL, NULL};
static const ranking by_end = {"live_bytes", "At the end", "live_blocks", "Blocks"};
static const ranking by_churn = {"allocated_bytes", "Allocated", "allocated_blocks", "Blocks"};

static json_object *part(const page *self, const char *name) {
    return json_member(self->root, name, json_type_object);
}

static double figure(const page *self, const char *group, const char *key) {
    return json_member_number(part(self, group), key);
}

static formatted bytes_of(json_object *object, const char *key) {
    return format_bytes(json_member_number(object, key));
}

static const char *text_of(json_object *object, const char *key) {
    const char *text = json_member_text(object, key);
    return text != NULL ? text : "?";
}

static bool trace_has(const page *self, const char *what) {
    return json_object_get_boolean(json_member(part(self, "trace"), what, json_type_boolean));
}

static GPtrArray *rows_of(const page *self, const char *name) {
    json_object *array = json_member(self->root, name, json_type_array);
    GPtrArray *rows = g_ptr_array_new();
    for (size_t i = 0; array != NULL && i < json_object_array_length(array); i++)
        g_ptr_array_add(rows, json_object_array_get_idx(array, i));
    return rows;
}

static int most_first(gconstpointer left, gconstpointer right, gpointer member) {
    double a = fmax(0, json_member_number(*(json_object *const *)left, member));
    double b = fmax(0, json_member_number(*(json_object *const *)right, member));
    return (a < b) - (a > b);
}

/* A trace without lines has types to blame. */
static const char *blamed_list(const page *self) {
    return trace_has(self, "has_lines") ? "sites" : "types";
}

/* The leading rows that have more than `least` bytes. */
static GPtrArray *ranked(const page *self, const char *list, const ranking *by, double least) {
    GPtrArray *rows = rows_of(self, list);
    g_ptr_array_sort_with_data(rows, most_first, (gpointer)by->member);
    guint count = 0;
    while (count < MIN(rows->len, self->rows) &&
           json_member_number(rows->pdata[count], by->member) > least)
        count++;
    g_ptr_array_set_size(rows, (gint)count);
    return rows;
}

/* A long path keeps its last two parts. The JSON has all of it. */
static char *place_of(json_object *row) {
    enum { LONGEST_PATH = 32 };
    const char *file = json_member_text(row, "file");
    if (file == NULL)
        return g_strdup(text_of(row, "type"));
    const char *shown = file;
    for (const char *slash = strchr(file, '/');
         strlen(shown) > LONGEST_PATH && slash != NULL && strchr(slash + 1, '/') != NULL;
         slash = strchr(slash + 1, '/'))
        shown = slash + 1;
    double line = json_member_number(row, "line");
    return line > 0 ? g_strdup_printf("%s%s:%.0f", shown != file ? "…/" : "", shown, line)
                    : g_strdup(file);
}

static bool any_has_caller(const GPtrArray *rows) {
    for (guint i = 0; i < rows->len; i++)
        if (json_member(rows->pdata[i], "caller", json_type_object) != NULL)
            return true;
    return false;
}

static void add_place_cell(document_table *table, json_object *row) {
    g_autofree char *place = row != NULL ? place_of(row) : g_strdup("");
    table_cell(table, CELL_PLAIN, "%s", place);
    if (json_member_text(row, "function") != NULL)
        table_detail(table, "%s", json_member_text(row, "function"));
}

static document_table *begin_table(const page *self, const char *title, bool callers) {
    document_table *table = document_add_table(self->doc);
    table_column(table, title, ALIGN_LEFT);
    if (callers)
        table_column(table, "Called from", ALIGN_LEFT);
    return table;
}

static void begin_row(document_table *table, json_object *row, bool callers) {
    table_row(table);
    add_place_cell(table, row);
    if (callers)
        add_place_cell(table, json_member(row, "caller", json_type_object));
}

static void add_ranking(const page *self, const char *list, const ranking *by, double least_share) {
    double total = figure(self, "total", by->member);
    g_autoptr(GPtrArray) rows = ranked(self, list, by, least_share * total);
    if (rows->len == 0)
        return;
    bool callers = any_has_caller(rows);
    document_table *table =
        begin_table(self, g_str_equal(list, "sites") ? "Line" : "Type", callers);
    table_column(table, by->title, ALIGN_RIGHT);
    if (by->count_member != NULL)
        table_column(table, by->count_title, ALIGN_RIGHT);
    if (by != &by_end)
        table_column(table, "Live at the end", ALIGN_RIGHT);
    for (guint i = 0; i < rows->len; i++) {
        json_object *row = rows->pdata[i];
        begin_row(table, row, callers);
        table_cell(table, CELL_STRONG, "%s", bytes_of(row, by->member).text);
        /* One line's growth may be offset by another's fall. */
        if (by != &by_growth)
            table_detail(table, "%s",
                         format_percent(json_member_number(row, by->member) / total).text);
        if (by->count_member != NULL)
            table_cell(table, CELL_PLAIN, "%s",
                       format_count(json_member_number(row, by->count_member)).text);
        if (by != &by_end)
            table_cell(table, CELL_PLAIN, "%s", bytes_of(row, "live_bytes").text);
    }
}

static void say_growth(const page *self) {
    json_object *total = part(self, "total");
    document_finding(self->doc, "Growth",
                     "Live bytes keep rising: by %s after the first quarter of the run, to %s. "
                     "That is a leak, unless the program means to keep what piles up here.",
                     bytes_of(total, "grown_bytes").text, bytes_of(total, "live_bytes").text);
    add_ranking(self, blamed_list(self), &by_growth, LEAST_BLAMED_SHARE);
}

static void say_fragmentation(const page *self) {
    json_object *end = part(self, "end");
    document_finding(self->doc, "Fragmentation",
                     "Scattered survivors keep %s of free memory resident, in an RSS of %s. They "
                     "were made among objects that have since died. Make or copy them after the "
                     "others are freed, or do that work in a process that ends.",
                     bytes_of(end, "pinned_bytes").text, bytes_of(end, "recorded_bytes").text);
    add_ranking(self, blamed_list(self), &by_pinned, LEAST_BLAMED_SHARE);
}

static void say_retained(const page *self) {
    json_object *end = part(self, "end"), *peak = part(self, "peak");
    if (g_str_equal(text_of(self->root, "judged_at"), "peak")) {
        document_finding(self->doc, "Retained",
                         "The allocator keeps %s that the program has freed. The RSS peaked at %s, "
                         "though no more than %s was ever live.",
                         bytes_of(peak, "excess_bytes").text, bytes_of(peak, "recorded_bytes").text,
                         bytes_of(part(self, "total"), "peak_bytes").text);
        return;
    }
    document_finding(self->doc, "Retained",
                     "The allocator keeps %s that the program has freed, in an RSS of %s.",
                     bytes_of(end, "retained_bytes").text, bytes_of(end, "recorded_bytes").text);
}

static void say_fine(const page *self) {
    json_object *end = part(self, "end");
    document_finding(self->doc, "Fine",
                     "Memory shows no steady growth, and not enough is free to matter. The RSS "
                     "peaked at %s and ended at %s.",
                     bytes_of(part(self, "peak"), "recorded_bytes").text,
                     bytes_of(end, "recorded_bytes").text);
}

static double gained_bytes(const page *self, const char *when) {
    return figure(self, when, "recorded_bytes") - figure(self, when, "outside_bytes");
}

static void say_unexplained(const page *self) {
    bool at_end =
        prediction_explains(gained_bytes(self, "peak"), figure(self, "peak", "replayed_bytes"));
    json_object *account = part(self, at_end ? "end" : "peak");
    double gained = gained_bytes(self, at_end ? "end" : "peak");
    double explained = json_member_number(account, "explained");
    double missing = gained * (1 - explained);
    double mapped = fmin(missing, json_member_number(account, "mmap_bytes"));
    if (!isfinite(explained)) {
        document_finding(self->doc, "Unexplained",
                         "The trace has no RSS of the real program to hold a replay against.");
    } else {
        document_finding(
            self->doc, "Unexplained",
            "The trace explains only %s of the %s that the program had gained at its %s, "
            "so it gets no other verdict. %s is missing:",
            format_percent(fmax(0, explained)).text, format_bytes(gained).text,
            at_end ? "end" : "peak", format_bytes(missing).text);
        if (mapped > LEAST_BLAMED_SHARE * gained)
            document_item(self->doc, "%s that the program mapped for itself with `mmap`.",
                          format_bytes(mapped).text);
        if (missing - mapped > LEAST_BLAMED_SHARE * gained)
            document_item(self->doc, "%s in %s, or kept by an allocator other than the default.",
                          format_bytes(missing - mapped).text,
                          trace_has(self, "has_lines")
                              ? "stacks or shared memory"
                              : "C libraries, `mmap` or threads' heaps, which version 1 lacks");
    }
    document_paragraph(self->doc, "`objbench live -- COMMAND` measures the real program.");
}

static void say_setting(const page *self) {
    json_object *setting = part(self, "setting");
    g_autoptr(GPtrArray) tried = rows_of(self, "settings_tried");
    if (setting == NULL) {
        if (tried->len > 0)
            document_paragraph(self->doc,
                               "None of the %u allocator settings that were replayed "
                               "returns half of the free memory.",
                               tried->len);
        return;
    }
    document_finding(self->doc, "Setting",
                     "A replay on `%s` returns %s: it peaks at %s and ends at %s. It may cost CPU "
                     "time, which `objbench live --arms %s -- COMMAND` measures. To use it, set:",
                     text_of(setting, "arm"), bytes_of(setting, "returned_bytes").text,
                     bytes_of(setting, "peak_rss_bytes").text,
                     bytes_of(setting, "end_rss_bytes").text, text_of(setting, "arm"));
    document_code(self->doc, text_of(setting, "environment"));
}

static void say_slow_lookups(const page *self) {
    g_autoptr(GPtrArray) rows = rows_of(self, "slow_lookups");
    if (rows->len == 0) {
        if (trace_has(self, "has_lookups"))
            document_paragraph(self->doc,
                               "No set or dict lookup is slowed by keys that share a hash.");
        return;
    }
    document_finding(self->doc, "Slow lookups",
                     "Many unequal keys share a hash, so each set or dict lookup compares them one "
                     "by one. In a class of your own, have `__hash__` hash a tuple of the fields "
                     "that `__eq__` compares. "
                     "`objbench keys --hashes` examines the keys of one collection.");
    guint left_out = rows->len - MIN(rows->len, self->rows);
    g_ptr_array_set_size(rows, (gint)(rows->len - left_out));
    bool callers = any_has_caller(rows);
    document_table *table = begin_table(self, "Line", callers);
    table_column(table, "Keys", ALIGN_LEFT);
    table_column(table, "Lookups", ALIGN_RIGHT);
    table_column(table, "Unequal comparisons", ALIGN_RIGHT);
    for (guint i = 0; i < rows->len; i++) {
        double lookups = json_member_number(rows->pdata[i], "lookups");
        double unequal = json_member_number(rows->pdata[i], "unequal_comparisons");
        begin_row(table, rows->pdata[i], callers);
        table_cell(table, CELL_PLAIN, "%s", text_of(rows->pdata[i], "type"));
        table_cell(table, CELL_PLAIN, "%s", format_count(lookups).text);
        table_cell(table, CELL_BAD, "%s", format_count(unequal).text);
        table_detail(table, "%s each", format_number(unequal / lookups).text);
    }
    if (left_out > 0)
        document_note(self->doc, "The JSON has %u more.", left_out);
}

static void say_limits(const page *self, const results_run *run) {
    const char *warning = json_member_text(part(self, "trace"), "warning");
    if (warning != NULL)
        document_warning(self->doc, "%s: %s.", text_of(part(self, "trace"), "path"), warning);
    for (guint i = 0; i < run->warnings->len; i++)
        document_warning(self->doc, "%s", (const char *)run->warnings->pdata[i]);
    if (!trace_has(self, "has_lines"))
        document_warning(self->doc, "This is a version 1 trace, which has no lines and no lookups. "
                                    "Types stand in for lines. Record it again to get both.");
    else if (!trace_has(self, "has_lookups"))
        document_warning(self->doc, "Lookups were not counted, which takes CPython 3.13 or later.");
    double excess = figure(self, "end", "replayed_bytes") - gained_bytes(self, "end");
    if (!prediction_explains(figure(self, "end", "replayed_bytes"), gained_bytes(self, "end")))
        document_warning(
            self->doc,
            "The replay ends %s above the real RSS, so its pinned and retained bytes are "
            "too high. The program may have run on another allocator, or trimmed its "
            "heap.",
            format_bytes(excess).text);
}

static void say_verdict(const page *self, const char *name) {
    static void (*const say[VERDICT_COUNT])(const page *) = {
        say_growth, say_fragmentation, say_retained, say_fine, say_unexplained};
    for (memory_verdict each = 0; each < VERDICT_COUNT; each++)
        if (g_strcmp0(name, memory_verdict_name(each)) == 0)
            say[each](self);
}

static document *new_summary(page *self, const results_run *run) {
    const char *verdict = text_of(self->root, "verdict");
    g_autofree char *title = g_strconcat("Memory verdict: ", verdict, NULL);
    self->doc = document_new(title);
    document_subtitle(self->doc, "%s", text_of(part(self, "trace"), "path"));
    say_limits(self, run);
    say_verdict(self, verdict);
    g_autoptr(GPtrArray) findings = rows_of(self, "findings");
    for (guint i = 0; i < MIN(findings->len, VERDICT_COUNT); i++)
        if (g_strcmp0(json_object_get_string(findings->pdata[i]), verdict) != 0)
            say_verdict(self, json_object_get_string(findings->pdata[i]));
    say_setting(self);
    say_slow_lookups(self);
    return self->doc;
}

static void plot_timeline(const page *self) {
    static const char *const series[][2] = {{"RSS", "rss_bytes"}, {"Live bytes", "live_bytes"}};
    g_autoptr(GPtrArray) points = rows_of(self, "timeline");
    plot *lines = plot_new(PLOT_LINES, (plot_options){.title = "Live bytes against RSS",
                                                      .x_label = "Time while recording (s)",
                                                      .y_label = "MiB"});
    for (size_t s = 0; s < G_N_ELEMENTS(series); s++) {
        plot_series(lines, series[s][0], (plot_style){0});
        for (guint i = 0; i < points->len; i++)
            plot_point(lines, json_member_number(points->pdata[i], "time_ms") / 1e3,
                       json_member_number(points->pdata[i], series[s][1]) / (1 << 20), NAN, NAN);
    }
    document_plot(self->doc, "live-and-rss",
                  "When both rise, objects pile up. When the live bytes fall and the RSS does not, "
                  "free memory is pinned or retained.",
                  lines);
}

static void add_account(const page *self) {
    static const char *const parts[][2] = {
        {"Live blocks", "held_bytes"},
        {"Free, and pinned by them", "pinned_bytes"},
        {"Free, and retained by the allocator", "retained_bytes"},
        {"Start-up and mapped files", "outside_bytes"},
        {"The program's own mmap", "mmap_bytes"}};
    json_object *end = part(self, "end");
    double rest = json_member_number(end, "recorded_bytes");
    document_table *table = begin_table(self, "The RSS at the end", false);
    table_column(table, "Bytes", ALIGN_RIGHT);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", parts[i][0]);
        table_cell(table, CELL_PLAIN, "%s", bytes_of(end, parts[i][1]).text);
        rest -= json_member_number(end, parts[i][1]);
    }
    table_row(table);
    table_cell(table, CELL_MUTED, "Not in the trace, and the replay's error");
    table_cell(table, CELL_MUTED, "%s", format_bytes(rest).text);
    table_row(table);
    table_cell(table, CELL_STRONG, "Recorded");
    table_cell(table, CELL_STRONG, "%s", bytes_of(end, "recorded_bytes").text);
}

static void add_settings(const page *self) {
    static const char *const columns[][2] = {{"Returns", "returned_bytes"},
                                             {"RSS at the end", "end_rss_bytes"},
                                             {"Peak RSS", "peak_rss_bytes"}};
    g_autoptr(GPtrArray) tried = rows_of(self, "settings_tried");
    if (tried->len == 0)
        return;
    document_heading(self->doc, 1, "Settings replayed");
    document_table *table = begin_table(self, "Arm", false);
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
        table_column(table, columns[c][0], ALIGN_RIGHT);
    for (guint i = 0; i < tried->len; i++) {
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", text_of(tried->pdata[i], "arm"));
        for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
            table_cell(table, CELL_PLAIN, "%s", bytes_of(tried->pdata[i], columns[c][1]).text);
    }
}

static void add_details(const page *self, const results_run *run) {
    document_heading(self->doc, 1, "Where the memory is");
    plot_timeline(self);
    add_account(self);
    const struct {
        const char *heading;
        const ranking *by;
    } lists[] = {{"At the peak", &by_peak}, {"At the end", &by_end}, {"Churn", &by_churn}};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        document_heading(self->doc, 1, "%s", lists[i].heading);
        add_ranking(self, blamed_list(self), lists[i].by, 0);
        if (!trace_has(self, "has_lines") || !trace_has(self, "has_types"))
            continue;
        document_begin_fold(self->doc, "By type");
        add_ranking(self, "types", lists[i].by, 0);
        document_end_fold(self->doc);
    }
    add_settings(self);
    for (guint i = 0; i < run->notes->len; i++)
        document_note(self->doc, "%s", (const char *)run->notes->pdata[i]);
}

bool analysis_draw(const results_run *run, publication *into, GError **error) {
    json_object *root = results_section(run, ANALYSIS_SECTION);
    if (json_member_text(root, "verdict") == NULL)
        return fail_input(error, "these results hold no analysis");
    if (json_member_number(root, "version") != ANALYSIS_VERSION)
        return fail_input(error, "this objbench reads version %d of an analysis, and not %g",
                          ANALYSIS_VERSION, json_member_number(root, "version"));
    page brief = {.root = root, .rows = BRIEF_ROWS}, whole = {.root = root, .rows = PAGE_ROWS};
    into->brief = new_summary(&brief, run);
    if (g_str_equal(text_of(root, "verdict"), memory_verdict_name(VERDICT_FINE)))
        add_ranking(&brief, blamed_list(&brief), &by_peak, LEAST_BLAMED_SHARE);
    into->page = new_summary(&whole, run);
    add_details(&whole, run);
    publication_add_json(into, ANALYSIS_FILE, json_object_get(root));
    return true;
}
