/* The report's frame, and what the real program did. */
#include "live_report.h"

#include "estimate.h"
#include "live_advice.h"
#include "metric.h"
#include "plot.h"
#include "ratio_cell.h"
#include "report.h"

#include <math.h>
#include <string.h>

#define MIB (1024.0 * 1024.0)

enum {
    MOST_LINES_IN_A_PANEL = 5,
    BRIEF_PROCESSES = 6,
    /* With these, a terminal's tables fit 100 columns. */
    BRIEF_ARM_WIDTH = 45,
    BRIEF_PROCESS_WIDTH = 40,
};

typedef struct column {
    const char *title, *metric;
    /* GOAL_COUNT if advice does not go by it. */
    live_goal goal;
} column;

typedef struct columns {
    /* The list ends with an empty column. */
    column each[GOAL_COUNT + 1];
} columns;

static columns columns_of(const results_run *run) {
    bool is_tree = g_str_equal(live_peak_metric(run), METRIC_TREE_PEAK_PSS);
    columns all = {{{"CPU time", live_cpu_metric(run), GOAL_SPEED},
                    {"Wall time", METRIC_WALL_TIME, live_is_server(run) ? GOAL_COUNT : GOAL_WALL},
                    {"Peak PSS", METRIC_TREE_PEAK_PSS, GOAL_PEAK},
                    {"Mean PSS", METRIC_TREE_MEAN_PSS, GOAL_HELD},
                    {"End PSS", METRIC_TREE_END_PSS, GOAL_END}}};
    if (live_has_metric(run, METRIC_LOAD_TIME))
        all.each[GOAL_WALL] = (column){"Load's time", METRIC_LOAD_TIME, GOAL_WALL};
    if (!is_tree) {
        all.each[GOAL_PEAK] = (column){"Peak RSS", METRIC_PROCESS_PEAK, GOAL_PEAK};
        all.each[GOAL_HELD] = (column){"RSS at exit", METRIC_PROCESS_END, GOAL_COUNT};
        all.each[GOAL_END] = (column){0};
    }
    return all;
}

static stats_estimate ratio_in(const results_run *run, const char *arm, const column *c) {
    return c->goal == GOAL_COUNT ? live_ratio(run, arm, c->metric)
                                 : live_judged_ratio(run, arm, c->goal);
}

void live_start_row(document_table *table, cell_style style, const char *arm, bool brief) {
    bool needs_own_line = brief && g_utf8_strlen(arm, -1) > BRIEF_ARM_WIDTH;
    if (needs_own_line)
        table_group(table, arm);
    table_row(table);
    table_cell(table, style, "%s", needs_own_line ? "" : arm);
}

static bool is_default(const results_run *run, const char *arm) {
    return g_str_equal(arm, live_default(run));
}

static bool is_finalist(const results_run *run, const char *arm) {
    return live_has_samples(run, arm) && !live_is(run, arm, "screened_out");
}

static formatted format_figure(const char *metric, double value) {
    return metric_unit_of(metric) == UNIT_BYTES ? format_bytes(value) : format_ns(value);
}

static bool is_left_out_for(const results_run *run, guint index, const char *reason) {
    const char *arm = results_arm_at(run, index)->name;
    return live_is(run, arm, "left_out") && g_strcmp0(live_failure(run, arm), reason) == 0;
}

/* Arms that share a reason are named together, at the first of them. NULL at the others. */
static char *say_left_out(const results_run *run, guint first, const char *reason) {
    g_autoptr(GString) names = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < run->arms->len; i++) {
        if (!is_left_out_for(run, i, reason))
            continue;
        if (i < first)
            return NULL;
        g_string_append_printf(names, "%s`%s`", count++ > 0 ? ", " : "",
                               results_arm_at(run, i)->name);
    }
    return g_strdup_printf("%s %s left out: %s", names->str, count > 1 ? "are" : "is", reason);
}

static char *warn_of_arm(const results_run *run, guint index) {
    const char *arm = results_arm_at(run, index)->name, *failure = live_failure(run, arm);
    const char *objection = live_fact(run, arm, "not_advised");
    if (failure == NULL)
        return objection != NULL ? g_strdup_printf("`%s` is not advised: %s.", arm, objection)
                                 : NULL;
    return live_is(run, arm, "left_out") ? say_left_out(run, index, failure)
                                         : g_strdup_printf("`%s` has no figures: %s", arm, failure);
}

GPtrArray *live_warnings(const results_run *run) {
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < run->warnings->len; i++)
        g_ptr_array_add(warnings, g_strdup(run->warnings->pdata[i]));
    for (guint i = 0; i < run->arms->len; i++) {
        char *warning = warn_of_arm(run, i);
        if (warning != NULL)
            g_ptr_array_add(warnings, warning);
    }
    live_add_accuracy_warnings(warnings, run);
    return warnings;
}

static document_table *add_table_of_arms(document *doc, const results_run *run) {
    const columns all = columns_of(run);
    document_table *table = document_add_table(doc);
    table_column(table, "Arm", ALIGN_LEFT);
    for (const column *c = all.each; c->title != NULL; c++)
        table_column(table, c->title, ALIGN_RIGHT);
    return table;
}

/* Only what advice would take for a gain or a cost looks like one. */
static void add_ratio(document_table *table, const results_run *run, const char *arm,
                      const column *c, bool brief) {
    stats_estimate ratio = ratio_in(run, arm, c);
    bool is_noted =
        live_is_worth_noting(run, arm, c->metric) && live_fact(run, arm, "not_advised") == NULL;
    table_cell(table, is_noted ? ratio_style(ratio) : CELL_MUTED, "%s%s", ratio_mark(ratio),
               format_ratio(ratio.value).text);
    if (!brief && !isnan(ratio.low))
        table_detail(table, "%s", format_interval(ratio).text);
}

static void add_ratios(document *doc, const results_run *run, bool brief) {
    const columns all = columns_of(run);
    document_table *table = add_table_of_arms(doc, run);
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!is_finalist(run, arm))
            continue;
        const char *remark = i == 0                                       ? " (default)"
                             : live_fact(run, arm, "not_advised") != NULL ? " (not advised)"
                                                                          : "";
        g_autofree char *label = g_strconcat(arm, remark, NULL);
        live_start_row(table, i == 0 ? CELL_STRONG : CELL_PLAIN, label, brief);
        for (const column *c = all.each; c->title != NULL; c++) {
            if (i == 0)
                table_cell(table, CELL_STRONG, "%s",
                           format_figure(c->metric, live_usual(run, c->metric)).text);
            else
                add_ratio(table, run, arm, c, brief);
        }
    }
    document_note(
        doc,
        "Ratios to the default, from paired rounds; lower is better. " RATIO_LEGEND
        ", allowing for the number of arms.%s",
        live_is_interleaved(run)
            ? " Ratios of CPU time are from copies that ran at once, in turns on one core; all else is from runs alone."
            : "");
}

static void add_collector(document *doc, const results_run *run, bool brief) {
    if (!live_has_metric(run, METRIC_GC_TIME))
        return;
    document_heading(doc, 1, "The collector");
    document_table *table = document_add_table(doc);
    table_column(table, "Arm", ALIGN_LEFT);
    table_column(table, "Share", ALIGN_RIGHT);
    table_column(table, "CPU time", ALIGN_RIGHT);
    table_column(table, "Longest pause", ALIGN_RIGHT);
    table_column(table, "Collections", ALIGN_RIGHT);
    const char *metrics[] = {METRIC_GC_SHARE, METRIC_GC_TIME, METRIC_GC_LONGEST_PAUSE};
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (i > 0 && (live_fact(run, arm, "python") == NULL || !live_has_samples(run, arm)))
            continue;
        g_autofree char *label = g_strconcat(arm, is_finalist(run, arm) ? "" : " (one run)", NULL);
        live_start_row(table, i == 0 ? CELL_STRONG : CELL_PLAIN, label, brief);
        for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++)
            table_cell(table, CELL_PLAIN, "%s",
                       format_metric(metrics[m], live_median(run, arm, metrics[m])).text);
        table_cell(table, CELL_PLAIN, "%s",
                   format_count(live_median(run, arm, METRIC_GC_COLLECTIONS)).text);
    }
    document_note(doc, "Over all processes. %s",
                  live_is_server(run)
                      ? "Shutdown is left out."
                      : "The times include the collections of shutdown, and the count does not.");
}

static void add_screening(document *doc, const results_run *run, bool brief) {
    const columns all = columns_of(run);
    guint count = 0;
    for (guint i = 0; i < run->arms->len; i++)
        count += live_is(run, results_arm_at(run, i)->name, "screened_out");
    if (count > 0 && brief)
        document_note(doc, "%u more arms promised less in a first round; the report has them.",
                      count);
    if (count == 0 || brief)
        return;
    document_begin_fold(doc, "%u arms that a first round screened out", count);
    document_table *table = add_table_of_arms(doc, run);
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!live_is(run, arm, "screened_out"))
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", arm);
        for (const column *c = all.each; c->title != NULL; c++)
            table_cell(table, CELL_MUTED, "%s",
                       format_ratio(live_ratio(run, arm, c->metric).value).text);
    }
    document_note(doc,
                  "One run each, so the times are rough. Name an arm in `--arms` to judge it.");
    document_end_fold(doc);
}

static void add_medians(document *doc, const results_run *run) {
    const columns all = columns_of(run);
    document_begin_fold(doc, "Medians with their intervals, and page faults");
    document_table *table = add_table_of_arms(doc, run);
    table_column(table, "Page faults", ALIGN_RIGHT);
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!is_finalist(run, arm))
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", arm);
        for (const column *c = all.each; c->title != NULL; c++) {
            stats_estimate median = estimate_metric(live_row(run, arm), c->metric);
            table_cell(table, CELL_PLAIN, "%s", format_figure(c->metric, median.value).text);
            if (median.count > 1)
                table_detail(table, "%s to %s", format_figure(c->metric, median.low).text,
                             format_figure(c->metric, median.high).text);
        }
        table_cell(table, CELL_PLAIN, "%s",
                   format_count(live_median(run, arm, METRIC_MINOR_FAULTS)).text);
    }
    document_end_fold(doc);
}

static json_object *processes_of(const results_run *run, const char *arm) {
    return json_member(live_facts(run, arm), "processes", json_type_array);
}

/* The end of a path says most. */
static void add_clipped_cell(document_table *table, cell_style style, const char *text, int width) {
    glong excess = g_utf8_strlen(text, -1) - width;
    table_cell(table, style, "%s%s", excess > 0 ? "…" : "",
               g_utf8_offset_to_pointer(text, excess > 0 ? excess + 1 : 0));
}

static void add_process(document_table *table, json_object *process, bool is_server, bool brief) {
    const char *command = json_member_text(process, "command");
    const char *owner = json_member_text(process, "malloc");
    table_row(table);
    add_clipped_cell(table, CELL_PLAIN, command != NULL ? command : FORMAT_ABSENT,
                     brief ? BRIEF_PROCESS_WIDTH : G_MAXINT);
    table_cell(table, CELL_PLAIN, "%s", format_ns(json_member_number(process, "cpu_ns")).text);
    table_cell(table, CELL_PLAIN, "%s",
               format_bytes(json_member_number(process, "peak_pss_bytes")).text);
    table_cell(
        table, CELL_PLAIN, "%s",
        format_bytes(json_member_number(process, is_server ? "end_pss_bytes" : "peak_rss_bytes"))
            .text);
    add_clipped_cell(table, owner != NULL ? CELL_PLAIN : CELL_WARNING,
                     owner != NULL ? owner : "unknown", brief ? BRIEF_PROCESS_WIDTH / 2 : G_MAXINT);
}

static bool is_recommended(const live_advice *advice, const char *arm) {
    for (guint i = 0; i < advice->choice_count; i++)
        if (advice->choices[i].arm == arm)
            return true;
    return false;
}

static void add_processes(document *doc, const results_run *run, bool brief) {
    json_object *usual = processes_of(run, live_default(run));
    if (usual == NULL || (brief && json_object_array_length(usual) < 2))
        return;
    live_advice advice = live_advise(run);
    document_heading(doc, 1, "By process");
    document_table *table = document_add_table(doc);
    table_column(table, "Process", ALIGN_LEFT);
    table_column(table, "CPU time", ALIGN_RIGHT);
    table_column(table, "Peak PSS", ALIGN_RIGHT);
    table_column(table, live_is_server(run) ? "End PSS" : "Peak RSS", ALIGN_RIGHT);
    table_column(table, "malloc", ALIGN_LEFT);
    for (guint i = 0; i < (brief ? 1 : run->arms->len); i++) {
        const char *arm = results_arm_at(run, i)->name;
        json_object *list = processes_of(run, arm);
        if (list == NULL || (i > 0 && !is_recommended(&advice, arm)))
            continue;
        table_group(table, arm);
        for (size_t p = 0; p < json_object_array_length(list) && (!brief || p < BRIEF_PROCESSES);
             p++)
            add_process(table, json_object_array_get_idx(list, p), live_is_server(run), brief);
    }
    document_note(doc, "The largest processes of one run. Their peaks need not fall together.");
}

static void plot_changes(document *doc, const results_run *run) {
    const columns all = columns_of(run);
    plot *figure = plot_new(PLOT_DOTS, (plot_options){.title = "Change from the default",
                                                      .x_label = "Change (%); lower is better",
                                                      .has_reference = true});
    for (const column *c = all.each; c->title != NULL; c++) {
        if (c->goal != GOAL_SPEED && c->goal != GOAL_PEAK && c->goal != GOAL_HELD)
            continue;
        plot_series(figure, c->title, (plot_style){0});
        for (guint i = 0; i < run->arms->len; i++) {
            const char *arm = results_arm_at(run, i)->name;
            stats_estimate ratio = ratio_in(run, arm, c);
            if (!is_default(run, arm) && is_finalist(run, arm) && ratio.count > 0)
                plot_value(figure, arm, 100 * (ratio.value - 1), 100 * (ratio.low - 1),
                           100 * (ratio.high - 1));
        }
    }
    document_plot(doc, "live-changes", "Each line is the interval in the table.", figure);
}

/* Arms that differ only in a setting would share their allocator's colour. */
static void add_timeline(plot *figure, const results_run *run, const char *arm, const char *name,
                         guint colour) {
    plot_series(figure, name, (plot_style){.colour = plot_palette(colour)});
    const GArray *timeline = live_row(run, arm)->timeline;
    for (guint i = 0; i < timeline->len; i++) {
        results_point point = g_array_index(timeline, results_point, i);
        plot_point(figure, point.time_ms / 1e3, point.rss_bytes / MIB, NAN, NAN);
    }
}

/* Many arms get a panel each, beside the default. */
static void plot_timelines(document *doc, const results_run *run) {
    bool is_tree = results_context(run, "watched") == NULL;
    plot *figure = plot_new(
        PLOT_LINES, (plot_options){.title = is_tree ? "Memory of all processes through one run"
                                                    : "RSS through one run",
                                   .x_label = "Wall time (s)",
                                   .y_label = is_tree ? "PSS (MiB)" : "RSS (MiB)",
                                   .shared_scale = true});
    guint count = 0, drawn = 0;
    for (guint i = 0; i < run->arms->len; i++)
        count += is_finalist(run, results_arm_at(run, i)->name);
    bool panels = count > MOST_LINES_IN_A_PANEL;
    for (guint i = panels; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!is_finalist(run, arm))
            continue;
        if (panels)
            plot_panel(figure, arm);
        if (panels && live_has_samples(run, live_default(run)))
            add_timeline(figure, run, live_default(run), live_default(run), 0);
        add_timeline(figure, run, arm, panels ? "the panel's arm" : arm, panels ? 1 : drawn++);
    }
    document_plot(
        doc, "live-timeline",
        "Each arm's run with the median memory, sampled from outside. A short spike can fall between samples; the peak in the "
        "table also uses the kernel's own record.",
        figure);
}

static void add_limits(document *doc, const results_run *run) {
    document_heading(doc, 1, "What this cannot show");
    document_item(doc, "The figures hold for this command, input and machine. A service that runs "
                       "for days can fragment in ways that a short run does not.");
    if (results_context(run, "watched") != NULL)
        document_item(doc,
                      "Time covers the whole process, start-up included, and the subprocesses "
                      "that it waits for. RSS covers %s alone.",
                      results_context(run, "watched"));
    else
        document_item(doc, "CPU time and PSS cover every process that the command starts, start-up "
                           "included. PSS divides a shared page among all that map it, so other "
                           "programs that use the same libraries lower it a little.");
    if (live_is_server(run))
        document_item(
            doc, "The mean starts when the server is ready. CPU time and memory end "
                 "before the stop signal. The load's own CPU time and memory are not counted.");
    else
        document_item(doc, "The end is read as the main process exits: in CPython, after its "
                           "`atexit` functions and before its modules are torn down.");
    for (guint i = 0; i < run->notes->len; i++)
        document_item(doc, "%s", (const char *)run->notes->pdata[i]);
}

static void add_subtitle(document *doc, const results_run *run) {
    const char *program = results_context(run, "program"), *python = results_context(run, "python");
    const char *runtime = results_context(run, "runtime");
    g_autofree char *released = python != NULL ? g_strconcat("CPython ", python, NULL) : NULL;
    runtime = runtime != NULL ? runtime : released;
    size_t rounds = 0;
    for (guint i = 0; i < run->arms->len; i++)
        rounds = MAX(rounds, live_rounds(run, results_arm_at(run, i)->name));
    document_subtitle(doc, "%s · %s · %zu round%s", program != NULL ? program : FORMAT_ABSENT,
                      runtime != NULL ? runtime : FORMAT_ABSENT, rounds, format_plural(rounds));
}

document *live_document(const results_run *run, bool brief) {
    document *doc = document_new("The real program under each arm");
    add_subtitle(doc, run);
    g_autoptr(GPtrArray) warnings = live_warnings(run);
    for (guint i = 0; i < warnings->len; i++)
        document_warning(doc, "%s", (const char *)warnings->pdata[i]);
    live_add_advice(doc, run);
    document_heading(doc, 1, "Time and memory");
    add_ratios(doc, run, brief);
    add_screening(doc, run, brief);
    if (!brief) {
        add_medians(doc, run);
        plot_changes(doc, run);
        plot_timelines(doc, run);
    }
    add_collector(doc, run, brief);
    add_processes(doc, run, brief);
    live_add_accuracy(doc, run, brief);
    if (!brief) {
        add_limits(doc, run);
        report_add_machine(doc, run);
    }
    return doc;
}
