#include "analysis_page.h"

#include "analysis_findings.h"
#include "analysis_json.h"
#include "errors.h"
#include "json_file.h"
#include "plot.h"

#include <math.h>

enum { BRIEF_ROWS = 5, PAGE_ROWS = 15, BRIEF_PROCESSES = 12 };

static void say_limits(const page *self, const results_run *run) {
    g_autoptr(GPtrArray) processes = rows_of(self->root, "processes");
    if (processes->len == 0)
        g_ptr_array_add(processes, self->root);
    for (guint i = 0, said = 0; i < processes->len && said < self->rows; i++) {
        json_object *trace = part_of(processes->pdata[i], "trace");
        if (json_member_text(trace, "warning") != NULL && ++said > 0)
            document_warning(self->doc, "%s: %s.", text_of(trace, "path"),
                             text_of(trace, "warning"));
    }
    for (guint i = 0; i < run->warnings->len; i++)
        document_warning(self->doc, "%s", (const char *)run->warnings->pdata[i]);
    if (!page_trace_has(self, "has_lines"))
        document_warning(self->doc, "This is a version 1 trace, which has no lines and no lookups. "
                                    "Types stand in for lines. Record it again to get both.");
    else if (!page_trace_has(self, "has_lookups"))
        document_warning(self->doc, "Lookups were not counted, which takes CPython 3.13 or later.");
}

static void add_processes(const page *self, guint most) {
    static const char *const columns[][3] = {{"Peak RSS", "peak", "recorded_bytes"},
                                             {"Piled up", "total", "grown_bytes"},
                                             {"Dead cycles", "total", "waiting_bytes"},
                                             {"Free at the end", "end", "free_bytes"}};
    g_autoptr(GPtrArray) processes = rows_of(self->root, "processes");
    if (processes->len == 0)
        return;
    document_table *table = page_begin_table(self, "Process", false);
    table_column(table, "Verdict", ALIGN_LEFT);
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
        table_column(table, columns[c][0], ALIGN_RIGHT);
    for (guint i = 0; i < MIN(processes->len, most); i++) {
        json_object *each = processes->pdata[i];
        g_autofree char *name = g_path_get_basename(text_of(part_of(each, "trace"), "path"));
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", name);
        table_cell(table, CELL_STRONG, "%s", text_of(each, "verdict"));
        for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
            table_cell(table, CELL_PLAIN, "%s",
                       format_bytes(figure_of(each, columns[c][1], columns[c][2])).text);
    }
    if (processes->len > most)
        document_note(self->doc, "The JSON has %u more.", processes->len - most);
}

static document *new_summary(page *self, const results_run *run) {
    g_autofree char *title = g_strconcat("Memory verdict: ", text_of(self->root, "verdict"), NULL);
    self->doc = document_new(title);
    g_autoptr(GPtrArray) processes = rows_of(self->root, "processes");
    if (processes->len == 0)
        document_subtitle(self->doc, "%s", text_of(part_of(self->root, "trace"), "path"));
    else
        document_subtitle(self->doc, "%s and %u more",
                          text_of(part_of(processes->pdata[0], "trace"), "path"),
                          processes->len - 1);
    say_limits(self, run);
    findings_say(self);
    return self->doc;
}

static void plot_timeline(const page *self) {
    static const char *const series[][2] = {{"RSS", "rss_bytes"}, {"Live bytes", "live_bytes"}};
    g_autoptr(GPtrArray) points = rows_of(self->root, "timeline");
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
    json_object *end = part_of(self->root, "end");
    double rest = json_member_number(end, "recorded_bytes");
    document_table *table = page_begin_table(self, "The RSS at the end", false);
    table_column(table, "Bytes", ALIGN_RIGHT);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (isnan(json_member_number(end, parts[i][1])))
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", parts[i][0]);
        table_cell(table, CELL_PLAIN, "%s", bytes_of(end, parts[i][1]).text);
        rest -= json_member_number(end, parts[i][1]);
    }
    table_row(table);
    table_cell(table, CELL_MUTED, "%s",
               isnan(json_member_number(end, "pinned_bytes"))
                   ? "Free, or not in the trace"
                   : "Not in the trace, and the replay's error");
    table_cell(table, CELL_MUTED, "%s", format_bytes(rest).text);
    table_row(table);
    table_cell(table, CELL_STRONG, "Recorded");
    table_cell(table, CELL_STRONG, "%s", bytes_of(end, "recorded_bytes").text);
}

static void add_settings(const page *self) {
    static const char *const columns[][2] = {{"Returns", "returned_bytes"},
                                             {"RSS at the end", "end_rss_bytes"},
                                             {"Peak RSS", "peak_rss_bytes"}};
    g_autoptr(GPtrArray) tried = rows_of(self->root, "settings_tried");
    if (tried->len == 0)
        return;
    document_heading(self->doc, 1, "Settings replayed");
    document_table *table = page_begin_table(self, "Arm", false);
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
    if (json_member(self->root, "processes", json_type_array) != NULL)
        document_paragraph(
            self->doc,
            "The plot and the RSS are those of %s. The lines and types below are summed over all processes.",
            text_of(part_of(self->root, "trace"), "path"));
    plot_timeline(self);
    add_account(self);
    const struct {
        const char *heading;
        const ranking *by;
    } lists[] = {{"At the peak", &by_peak}, {"At the end", &by_end}, {"Churn", &by_churn}};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        document_heading(self->doc, 1, "%s", lists[i].heading);
        page_add_ranking(self, page_blamed_list(self), lists[i].by, 0);
        if (!page_trace_has(self, "has_lines") || !page_trace_has(self, "has_types"))
            continue;
        document_begin_fold(self->doc, "By type");
        page_add_ranking(self, "types", lists[i].by, 0);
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
    double version = json_member_number(root, "version");
    if (!(version >= 1 && version <= ANALYSIS_VERSION))
        return fail_input(error, "this objbench reads version 1 to %d of an analysis, and not %g",
                          ANALYSIS_VERSION, version);
    page brief = {.root = root, .rows = BRIEF_ROWS, .is_narrow = true};
    page whole = {.root = root, .rows = PAGE_ROWS};
    into->brief = new_summary(&brief, run);
    if (g_str_equal(text_of(root, "verdict"), memory_verdict_name(VERDICT_FINE)))
        page_add_ranking(&brief, page_blamed_list(&brief), &by_peak, LEAST_BLAMED_SHARE);
    add_processes(&brief, BRIEF_PROCESSES);
    into->page = new_summary(&whole, run);
    add_processes(&whole, G_MAXUINT);
    add_details(&whole, run);
    publication_add_json(into, ANALYSIS_FILE, json_object_get(root));
    return true;
}
