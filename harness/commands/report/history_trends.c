/* The table and plots of one metric over the runs of a track. */
#include "estimate.h"
#include "history_track.h"
#include "metric.h"
#include "plot.h"
#include "ratio_cell.h"

#include <math.h>
#include <string.h>

/* Below this, RSS moves by whole pages and a ratio says nothing. */
#define SMALLEST_RSS_BYTES (1 << 20)
#define BYTES_PER_MIB 1048576.0
#define MAX_TICKS 10
#define MAX_PANELS 24

typedef struct {
    document *doc;
    const history_track *track;
    const char *metric;
    guint run_count;
} trends;

/* One arm on one group. The same workloads stand behind each run's mean. */
typedef struct {
    GPtrArray *workloads; /* of const char * */
    double *means;        /* geometric, per run; NAN for a run without the group */
    guint first, last;    /* the oldest and newest run with a mean */
} group_trend;

static void group_trend_clear(group_trend *trend) {
    g_ptr_array_unref(trend->workloads);
    g_free(trend->means);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(group_trend, group_trend_clear)

static guint number_of(const trends *self, guint run) {
    return g_array_index(self->track->numbers, guint, run);
}

static formatted title_of(const char *metric) {
    formatted title;
    g_strlcpy(title.text, metric_label(metric), sizeof title.text);
    if (metric_facts_of(metric)->label != NULL)
        title.text[0] = g_ascii_toupper(title.text[0]);
    return title;
}

static bool is_rss(const char *metric) {
    return metric_facts_of(metric)->is_resident;
}

static bool is_shown(const trends *self, const history_line *line) {
    for (guint i = 0; i < self->run_count; i++) {
        double value = estimate_median(line->rows[i], self->metric);
        if (is_rss(self->metric) ? value >= SMALLEST_RSS_BYTES : !isnan(value))
            return true;
    }
    return false;
}

static bool has_value(const trends *self, const history_line *line, guint run) {
    return results_find_series(line->rows[run], self->metric) != NULL;
}

static group_trend trend_of(const trends *self, const history_group *group, const char *arm) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_autofree bool *present = g_new0(bool, self->run_count);
    for (guint i = 0; i < group->lines->len; i++) {
        history_line *line = group->lines->pdata[i];
        if (strcmp(line->arm, arm) != 0 || !is_shown(self, line))
            continue;
        g_ptr_array_add(lines, line);
        for (guint r = 0; r < self->run_count; r++)
            present[r] = present[r] || has_value(self, line, r);
    }
    group_trend trend = {g_ptr_array_new(), g_new0(double, self->run_count), G_MAXUINT, 0};
    for (guint i = 0; i < lines->len; i++) {
        const history_line *line = lines->pdata[i];
        bool in_all = true;
        for (guint r = 0; in_all && r < self->run_count; r++)
            in_all = !present[r] || estimate_median(line->rows[r], self->metric) > 0;
        if (!in_all)
            continue;
        g_ptr_array_add(trend.workloads, (char *)line->workload);
        for (guint r = 0; r < self->run_count; r++)
            trend.means[r] += log(estimate_median(line->rows[r], self->metric));
    }
    for (guint r = 0; r < self->run_count; r++) {
        bool has_mean = present[r] && trend.workloads->len > 0;
        trend.means[r] = has_mean ? exp(trend.means[r] / trend.workloads->len) : NAN;
        trend.first = has_mean ? MIN(trend.first, r) : trend.first;
        trend.last = has_mean ? r : trend.last;
    }
    return trend;
}

static bool spans_runs(const group_trend *trend) {
    return trend->first < trend->last;
}

static bool group_has_trend(const trends *self, const history_group *group) {
    for (guint a = 0; a < self->track->arms->len; a++) {
        g_auto(group_trend) trend = trend_of(self, group, self->track->arms->pdata[a]);
        if (spans_runs(&trend))
            return true;
    }
    return false;
}

static void add_change_cell(const trends *self, document_table *table, const history_group *group,
                            const group_trend *trend) {
    if (!spans_runs(trend)) {
        table_cell(table, CELL_MUTED, FORMAT_ABSENT);
        return;
    }
    table_cell(table, CELL_PLAIN, "%s",
               format_change(trend->means[trend->last] / trend->means[trend->first]).text);
    g_autoptr(GString) limits = g_string_new(NULL);
    if (trend->workloads->len < group->workloads->len)
        g_string_printf(limits, "%u of %u", trend->workloads->len, group->workloads->len);
    if (trend->first > 0 || trend->last + 1 < self->run_count)
        g_string_append_printf(limits, "%sruns %u–%u", limits->len > 0 ? ", " : "",
                               number_of(self, trend->first), number_of(self, trend->last));
    if (limits->len > 0)
        table_detail(table, "%s", limits->str);
}

static void add_changes(const trends *self, const GPtrArray *groups) {
    document_paragraph(self->doc,
                       "Change from run %u to run %u, as the geometric mean over each group's "
                       "workloads, or as many as every run has; %s is better.",
                       number_of(self, 0), number_of(self, self->run_count - 1),
                       metric_direction_of(self->metric) == LOWER_IS_BETTER ? "lower" : "higher");
    document_table *table = document_add_table(self->doc);
    table_column(table, "Arm", ALIGN_LEFT);
    for (guint g = 0; g < groups->len; g++)
        table_column(table, ((history_group *)groups->pdata[g])->name, ALIGN_RIGHT);
    for (guint a = 0; a < self->track->arms->len; a++) {
        const char *arm = self->track->arms->pdata[a];
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", arm);
        for (guint g = 0; g < groups->len; g++) {
            g_auto(group_trend) trend = trend_of(self, groups->pdata[g], arm);
            add_change_cell(self, table, groups->pdata[g], &trend);
        }
    }
}

static plot *new_figure(const trends *self, const char *y_label, bool is_ratio) {
    plot *figure = plot_new(PLOT_LINES, (plot_options){.x_label = "Run, oldest commit first",
                                                       .y_label = y_label,
                                                       .has_reference = is_ratio,
                                                       .reference = 1,
                                                       .markers = true,
                                                       .shared_scale = is_ratio});
    guint step = self->run_count / MAX_TICKS + 1;
    for (guint r = (self->run_count - 1) % step; r < self->run_count; r += step)
        plot_x_tick(figure, number_of(self, r), format_count(number_of(self, r)).text);
    return figure;
}

static void add_figure(const trends *self, const char *kind, const char *caption, plot *figure) {
    g_autofree char *name = g_strdup_printf("history-%s-%s", self->metric, kind);
    document_plot(self->doc, g_strdelimit(name, "_", '-'), caption, figure);
}

static void plot_against_first(const trends *self, const GPtrArray *groups) {
    plot *figure = new_figure(self, "Ratio to the first run (×)", true);
    for (guint g = 0; g < groups->len; g++) {
        plot_panel(figure, ((history_group *)groups->pdata[g])->name);
        for (guint a = 0; a < self->track->arms->len; a++) {
            const char *arm = self->track->arms->pdata[a];
            g_auto(group_trend) trend = trend_of(self, groups->pdata[g], arm);
            if (!spans_runs(&trend))
                continue;
            plot_series(figure, arm, plot_arm_style(arm));
            for (guint r = 0; r < self->run_count; r++)
                plot_point(figure, number_of(self, r), trend.means[r] / trend.means[trend.first],
                           NAN, NAN);
        }
    }
    add_figure(self, "drift",
               "Each arm against its own first run. A line uses only the workloads that all of its "
               "runs have.",
               figure);
}

static void plot_against_reference(const trends *self, const GPtrArray *groups) {
    plot *figure = new_figure(self, "Time ÷ that of " RESULTS_REFERENCE_ARM " (×)", true);
    for (guint g = 0; g < groups->len; g++) {
        plot_panel(figure, ((history_group *)groups->pdata[g])->name);
        for (guint a = 0; a < self->track->arms->len; a++) {
            const char *arm = self->track->arms->pdata[a];
            g_auto(group_trend) trend = trend_of(self, groups->pdata[g], arm);
            if (!spans_runs(&trend) || strcmp(arm, RESULTS_REFERENCE_ARM) == 0)
                continue;
            plot_series(figure, arm, plot_arm_style(arm));
            for (guint r = 0; r < self->run_count; r++) {
                stats_estimate ratio =
                    estimate_mean_ratio(self->track->runs->pdata[r], trend.workloads, arm,
                                        RESULTS_REFERENCE_ARM, self->metric);
                if (!isnan(trend.means[r]) && ratio.count == trend.workloads->len)
                    plot_point(figure, number_of(self, r), ratio.value, ratio.low, ratio.high);
            }
        }
    }
    add_figure(self, "paired",
               "Each arm against " RESULTS_REFERENCE_ARM " in the same run, with 95% intervals. "
               "These rounds are paired, so a machine that slowed down moves them far less.",
               figure);
}

/* Returns whether the workload got a panel. */
static bool plot_workload(const trends *self, plot *figure, const history_group *group,
                          const char *workload) {
    double unit = is_rss(self->metric) ? BYTES_PER_MIB : 1;
    bool has_panel = false;
    for (guint i = 0; i < group->lines->len; i++) {
        const history_line *line = group->lines->pdata[i];
        if (strcmp(line->workload, workload) != 0 || !is_shown(self, line))
            continue;
        if (!has_panel)
            plot_panel(figure, workload);
        has_panel = true;
        plot_series(figure, line->arm, plot_arm_style(line->arm));
        for (guint r = 0; r < self->run_count; r++) {
            stats_estimate at = estimate_metric(line->rows[r], self->metric);
            plot_point(figure, number_of(self, r), at.value / unit, at.low / unit, at.high / unit);
        }
    }
    return has_panel;
}

static void plot_workloads(const trends *self, const history_group *group) {
    const char *unit =
        is_rss(self->metric) ? "MiB" : metric_unit_name(metric_unit_of(self->metric));
    g_autofree char *y_label = g_strdup_printf("%s (%s)", title_of(self->metric).text, unit);
    document_begin_fold(self->doc, "%s: each workload", group->name);
    for (guint next = 0; next < group->workloads->len;) {
        plot *figure = new_figure(self, y_label, false);
        for (guint panels = 0; panels < MAX_PANELS && next < group->workloads->len; next++)
            panels += plot_workload(self, figure, group, group->workloads->pdata[next]);
        add_figure(self, group->name, "The median of each run's rounds, with its interval.",
                   figure);
    }
    document_end_fold(self->doc);
}

static bool group_is_shown(const trends *self, const history_group *group) {
    for (guint i = 0; i < group->lines->len; i++)
        if (is_shown(self, group->lines->pdata[i]))
            return true;
    return false;
}

void history_add_trends(document *doc, const history_track *track, const char *metric,
                        const char *suffix) {
    trends self = {doc, track, metric, track->runs->len};
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (guint g = 0; g < track->groups->len; g++)
        if (group_has_trend(&self, track->groups->pdata[g]))
            g_ptr_array_add(groups, track->groups->pdata[g]);

    document_heading(doc, 1, "%s%s", title_of(metric).text, suffix);
    if (groups->len > 0) {
        add_changes(&self, groups);
        plot_against_first(&self, groups);
        if (strcmp(metric, METRIC_TIME) == 0)
            plot_against_reference(&self, groups);
    } else {
        document_paragraph(doc, "No group has a value to follow from one run to the next.");
    }
    if (is_rss(metric))
        document_note(doc, "Rows that stay under 1 MiB are left out.");
    for (guint g = 0; g < track->groups->len; g++)
        if (group_is_shown(&self, track->groups->pdata[g]))
            plot_workloads(&self, track->groups->pdata[g]);
}
