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

enum { MOST_LINES_IN_A_PANEL = 5, BRIEF_PROCESSES = 6 };

typedef struct column {
    const char *title, *metric;
} column;

/* The list ends with an empty column. */
static const column *columns_of(const results_run *run) {
    static const column first_release[] = {{"CPU time", METRIC_TIME},
                                           {"Wall time", METRIC_WALL_TIME},
                                           {"Peak RSS", METRIC_PROCESS_PEAK},
                                           {"RSS at exit", METRIC_PROCESS_END},
                                           {0}};
    static const column plain[] = {
        {"CPU time", METRIC_TIME},          {"Wall time", METRIC_WALL_TIME},
        {"Peak PSS", METRIC_TREE_PEAK_PSS}, {"Mean PSS", METRIC_TREE_MEAN_PSS},
        {"End PSS", METRIC_TREE_END_PSS},   {0}};
    static const column loaded[] = {
        {"CPU time", METRIC_TIME},          {"Load's time", METRIC_LOAD_TIME},
        {"Peak PSS", METRIC_TREE_PEAK_PSS}, {"Mean PSS", METRIC_TREE_MEAN_PSS},
        {"End PSS", METRIC_TREE_END_PSS},   {0}};
    return live_has_metric(run, METRIC_LOAD_TIME)       ? loaded
           : live_has_metric(run, METRIC_TREE_PEAK_PSS) ? plain
                                                        : first_release;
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

GPtrArray *live_warnings(const results_run *run) {
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < run->warnings->len; i++)
        g_ptr_array_add(warnings, g_strdup(run->warnings->pdata[i]));
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name, *failure = live_failure(run, arm);
        if (failure != NULL)
            g_ptr_array_add(
                warnings,
                g_strdup_printf("`%s` %s: %s", arm,
                                live_is(run, arm, "left_out") ? "is left out" : "has no figures",
                                failure));
    }
    live_add_accuracy_warnings(warnings, run);
    return warnings;
}

static document_table *add_table_of_arms(document *doc, const results_run *run) {
    document_table *table = document_add_table(doc);
    table_column(table, "Arm", ALIGN_LEFT);
    for (const column *c = columns_of(run); c->title != NULL; c++)
        table_column(table, c->title, ALIGN_RIGHT);
    return table;
}

static void add_ratios(document *doc, const results_run *run) {
    document_table *table = add_table_of_arms(doc, run);
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!is_finalist(run, arm))
            continue;
        table_row(table);
        table_cell(table, i == 0 ? CELL_STRONG : CELL_PLAIN, "%s%s", arm,
                   i == 0 ? " (default)" : "");
        for (const column *c = columns_of(run); c->title != NULL; c++) {
            if (i == 0)
                table_cell(table, CELL_STRONG, "%s",
                           format_figure(c->metric, live_median(run, arm, c->metric)).text);
            else
                table_ratio_cell(table, live_ratio(run, arm, c->metric));
        }
    }
    document_note(
        doc, "Ratios to the default, from paired rounds; lower is better. " RATIO_LEGEND ".%s",
        live_is_interleaved(run)
            ? " CPU times are from copies that ran at once, in turns on one core; all else is from runs alone."
            : "");
}

static void add_screening(document *doc, const results_run *run, bool brief) {
    guint count = 0;
    for (guint i = 0; i < run->arms->len; i++)
        count += live_is(run, results_arm_at(run, i)->name, "screened_out");
    if (count > 0 && brief)
        document_note(doc, "%u more arms did no better in a first round; the report has them.",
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
        for (const column *c = columns_of(run); c->title != NULL; c++)
            table_cell(table, CELL_MUTED, "%s",
                       format_ratio(live_ratio(run, arm, c->metric).value).text);
    }
    document_note(doc,
                  "One run each, so the times are rough. Name an arm in `--arms` to judge it.");
    document_end_fold(doc);
}

static void add_medians(document *doc, const results_run *run) {
    document_begin_fold(doc, "Medians with their intervals, and page faults");
    document_table *table = add_table_of_arms(doc, run);
    table_column(table, "Page faults", ALIGN_RIGHT);
    for (guint i = 0; i < run->arms->len; i++) {
        const char *arm = results_arm_at(run, i)->name;
        if (!is_finalist(run, arm))
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", arm);
        for (const column *c = columns_of(run); c->title != NULL; c++) {
            stats_estimate median = estimate_metric(live_row(run, arm), c->metric);
            table_cell(table, CELL_PLAIN, "%s", format_figure(c->metric, median.value).text);
            if (median.count > 1)
                table_detail(table, "%s to %s", format_figure(c->metric, median.low).text,
                             format_figure(c->metric, median.high).text);
        }
        table_cell(table, CELL_PLAIN, "%s",
                   format_count(live_median(run, arm, METRIC_PAGE_FAULTS)).text);
    }
    document_end_fold(doc);
}

static json_object *processes_of(const results_run *run, const char *arm) {
    return json_member(live_facts(run, arm), "processes", json_type_array);
}

static void add_process(document_table *table, json_object *process, bool is_server) {
    const char *command = json_member_text(process, "command");
    const char *owner = json_member_text(process, "malloc");
    table_row(table);
    table_cell(table, CELL_PLAIN, "%s", command != NULL ? command : FORMAT_ABSENT);
    table_cell(table, CELL_PLAIN, "%s", format_ns(json_member_number(process, "cpu_ns")).text);
    table_cell(table, CELL_PLAIN, "%s",
               format_bytes(json_member_number(process, "peak_pss_bytes")).text);
    table_cell(
        table, CELL_PLAIN, "%s",
        format_bytes(json_member_number(process, is_server ? "end_pss_bytes" : "peak_rss_bytes"))
            .text);
    table_cell(table, owner != NULL ? CELL_PLAIN : CELL_WARNING, "%s",
               owner != NULL ? owner : "unknown");
}

static bool is_recommended(const live_advice *advice, const char *arm) {
    for (guint i = 0; i < advice->pick_count; i++)
        if (advice->picks[i].arm == arm)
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
            add_process(table, json_object_array_get_idx(list, p), live_is_server(run));
    }
    document_note(doc, "The largest processes of one run. Their peaks need not fall together.");
}

static bool is_goal(const results_run *run, const char *metric) {
    for (live_goal goal = 0; goal <= GOAL_HELD; goal++)
        if (g_str_equal(live_goal_metric(run, goal), metric))
            return true;
    return false;
}

static void plot_changes(document *doc, const results_run *run) {
    plot *figure = plot_new(PLOT_DOTS, (plot_options){.title = "Change from the default",
                                                      .x_label = "Change (%); lower is better",
                                                      .has_reference = true});
    for (const column *c = columns_of(run); c->title != NULL; c++) {
        if (!is_goal(run, c->metric))
            continue;
        plot_series(figure, c->title, (plot_style){0});
        for (guint i = 0; i < run->arms->len; i++) {
            const char *arm = results_arm_at(run, i)->name;
            stats_estimate ratio = live_ratio(run, arm, c->metric);
            if (!is_default(run, arm) && is_finalist(run, arm) && ratio.count > 0)
                plot_value(figure, arm, 100 * (ratio.value - 1), 100 * (ratio.low - 1),
                           100 * (ratio.high - 1));
        }
    }
    document_plot(doc, "live-changes", "Each line is a 95% interval.", figure);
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
    bool is_tree = live_has_metric(run, METRIC_TREE_PEAK_PSS);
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
    document_plot(doc, "live-timeline",
                  "Sampled from outside. A short spike can fall between samples; the peak in the "
                  "table also uses the kernel's own record.",
                  figure);
}

static void add_limits(document *doc, const results_run *run) {
    document_heading(doc, 1, "What this cannot show");
    document_item(doc, "The figures hold for this command, input and machine. A service that runs "
                       "for days can fragment in ways that a short run does not.");
    if (!live_has_metric(run, METRIC_TREE_PEAK_PSS))
        document_item(doc, "Time covers the whole process, start-up included, and the subprocesses "
                           "that it waits for. RSS covers the first interpreter alone.");
    else
        document_item(doc, "CPU time and PSS cover every process that the command starts, start-up "
                           "included. PSS divides a shared page among all that map it, so other "
                           "programs that use the same libraries lower it a little.");
    if (live_is_server(run))
        document_item(doc, "The mean starts when the server is ready, and the end is read before "
                           "the stop signal. The load's own CPU time and memory are not counted.");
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
    /* The default is in the screening round too. */
    size_t rounds = run->arms->len == 1 ? live_rounds(run, live_default(run)) : 0;
    for (guint i = 1; i < run->arms->len; i++)
        rounds = MAX(rounds, live_rounds(run, results_arm_at(run, i)->name));
    document_subtitle(doc, "%s · %s · %zu round%s", program != NULL ? program : FORMAT_ABSENT,
                      runtime != NULL ? runtime : FORMAT_ABSENT, rounds, format_plural(rounds));
}

document *live_document(const results_run *run, bool brief) {
    document *doc = document_new("The real program under each allocator");
    add_subtitle(doc, run);
    g_autoptr(GPtrArray) warnings = live_warnings(run);
    for (guint i = 0; i < warnings->len; i++)
        document_warning(doc, "%s", (const char *)warnings->pdata[i]);
    if (!brief)
        live_add_advice(doc, run);
    document_heading(doc, 1, "Time and memory");
    add_ratios(doc, run);
    add_screening(doc, run, brief);
    if (!brief) {
        add_medians(doc, run);
        plot_changes(doc, run);
        plot_timelines(doc, run);
    }
    add_processes(doc, run, brief);
    live_add_accuracy(doc, run, brief);
    if (brief) {
        live_add_advice(doc, run);
    } else {
        add_limits(doc, run);
        report_add_machine(doc, run);
    }
    return doc;
}
