#include "sweep_page.h"

#include "cures.h"
#include "estimate.h"
#include "metric.h"
#include "plot.h"
#include "prediction.h"
#include "ratio_cell.h"
#include "sweep_outcome.h"

#include <math.h>
#include <string.h>

#define MIB (1024.0 * 1024.0)
/* More lines than this cannot be told apart in a figure. */
#define SWEEP_MOST_SERIES 8

static const char *base_name(const sweep_outcome *outcome, guint base) {
    return outcome->bases->pdata[base];
}

static char *variant_name(const sweep_outcome *outcome, guint base, guint value) {
    return sweep_variant_name(base_name(outcome, base), outcome->setting,
                              outcome->values->pdata[value]);
}

static const results_row *sweep_row(const sweep_outcome *outcome, const char *workload, guint base,
                                    guint value) {
    g_autofree char *variant = variant_name(outcome, base, value);
    return results_find_row(outcome->run, workload, variant);
}

/* The groups of the run, in order. A mean over unlike ones would hold for nothing. */
static GPtrArray *groups_of(const results_run *run) {
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);
    for (guint w = 0; w < run->workloads->len; w++) {
        g_autofree char *group = results_group_of(results_workload_at(run, w)->name);
        if (!g_ptr_array_find_with_equal_func(groups, group, g_str_equal, NULL))
            g_ptr_array_insert(groups, results_workload_at(run, w)->is_program ? 0 : -1,
                               g_steal_pointer(&group));
    }
    return groups;
}

static GPtrArray *workloads_of(const results_run *run, const char *group) {
    GPtrArray *names = g_ptr_array_new();
    for (guint w = 0; w < run->workloads->len; w++) {
        g_autofree char *own = results_group_of(results_workload_at(run, w)->name);
        if (g_str_equal(own, group))
            g_ptr_array_add(names, results_workload_at(run, w)->name);
    }
    return names;
}

static stats_estimate time_ratio(const sweep_outcome *outcome, const GPtrArray *names, guint base,
                                 guint value) {
    g_autofree char *variant = variant_name(outcome, base, value);
    return estimate_mean_ratio(outcome->run, names, variant, base_name(outcome, base), METRIC_TIME);
}

static bool has_metric(const results_run *run, const char *metric) {
    for (guint i = 0; i < run->rows->len; i++)
        if (results_find_series(results_row_at(run, i), metric) != NULL)
            return true;
    return false;
}

static bool is_range(const sweep_outcome *outcome) {
    return outcome->values->len > 2 && g_ascii_isdigit(*(const char *)outcome->values->pdata[0]);
}

static plot *sweep_plot_new(const sweep_outcome *outcome, plot_options options) {
    if (!is_range(outcome)) {
        options.x_label = options.y_label;
        options.log_x = options.log_y;
        return plot_new(PLOT_DOTS, options);
    }
    options.x_label = outcome->sizings != NULL ? "Capacity (objects)" : outcome->setting;
    options.markers = true;
    plot *figure = plot_new(PLOT_LINES, options);
    for (guint i = 0; i < outcome->values->len; i++)
        plot_x_tick(figure, i, outcome->values->pdata[i]);
    return figure;
}

static void sweep_plot_add(plot *figure, const sweep_outcome *outcome, guint value,
                           stats_estimate estimate) {
    if (is_range(outcome))
        plot_point(figure, value, estimate.value, estimate.low, estimate.high);
    else
        plot_value(figure, outcome->values->pdata[value], estimate.value, estimate.low,
                   estimate.high);
}

static void plot_time(document *doc, const sweep_outcome *outcome, guint base) {
    const results_run *run = outcome->run;
    const char *reference = base_name(outcome, base);
    g_autofree char *title = g_strdup_printf("Time on %s by %s", reference, outcome->setting);
    plot *figure = sweep_plot_new(outcome, (plot_options){.title = title,
                                                          .y_label = "Time (× the default's)",
                                                          .has_reference = true,
                                                          .reference = 1});
    g_autoptr(GPtrArray) groups = groups_of(run);
    bool by_group = run->workloads->len > SWEEP_MOST_SERIES;
    for (guint s = 0; s < (by_group ? groups : run->workloads)->len; s++) {
        char *name = by_group ? groups->pdata[s] : results_workload_at(run, s)->name;
        g_autoptr(GPtrArray) names = by_group ? workloads_of(run, name) : g_ptr_array_new();
        if (!by_group)
            g_ptr_array_add(names, name);
        plot_series(figure, name, (plot_style){0});
        for (guint i = 0; i < outcome->values->len; i++)
            sweep_plot_add(figure, outcome, i, time_ratio(outcome, names, base, i));
    }
    document_plot(doc, "sweep-time", "Lower is faster. Intervals are 95%, from paired rounds.",
                  figure);
}

static double peak_of(const results_run *run, const char *workload, const char *reference) {
    double peak = estimate_median(results_find_row(run, workload, reference), METRIC_PEAK_RSS);
    return isnan(peak) ? 0 : peak;
}

static void plot_memory(document *doc, const sweep_outcome *outcome, guint base, const char *metric,
                        const char *what) {
    const results_run *run = outcome->run;
    const char *reference = base_name(outcome, base);
    if (!has_metric(run, metric))
        return;
    g_autofree char *title = g_strdup_printf("%s on %s by %s", what, reference, outcome->setting);
    plot *figure = sweep_plot_new(outcome, (plot_options){.title = title, .y_label = "RSS (MiB)"});
    for (guint w = 0; w < run->workloads->len; w++) {
        const char *name = results_workload_at(run, w)->name;
        double own = peak_of(run, name, reference);
        guint ahead = 0;
        for (guint other = 0; other < run->workloads->len; other++) {
            double peak = peak_of(run, results_workload_at(run, other)->name, reference);
            ahead += peak > own || (peak == own && other < w);
        }
        if (ahead >= SWEEP_MOST_SERIES)
            continue;
        plot_series(figure, name, (plot_style){0});
        for (guint i = 0; i < outcome->values->len; i++) {
            double bytes = estimate_median(sweep_row(outcome, name, base, i), metric);
            sweep_plot_add(figure, outcome, i, (stats_estimate){bytes / MIB, NAN, NAN, 1});
        }
    }
    g_autofree char *name = g_strconcat("sweep-", metric, NULL);
    document_plot(doc, name,
                  run->workloads->len > SWEEP_MOST_SERIES ? "The workloads with the largest heaps."
                                                          : NULL,
                  figure);
}

static void add_metric_cell(document_table *table, const results_row *row, const char *metric) {
    table_cell(table, CELL_PLAIN, "%s", format_metric(metric, estimate_median(row, metric)).text);
}

/* Each is shown if any row has it. */
static const struct {
    const char *metric, *title;
} figures[] = {{METRIC_PEAK_RSS, "Peak RSS"},
               {METRIC_AFTER_FREE_RSS, "After free"},
               {METRIC_GC_SHARE, "Collector"},
               {METRIC_GC_LONGEST_PAUSE, "Longest pause"}};

static void add_row(document_table *table, const sweep_outcome *outcome, const char *value,
                    const results_row *row, const results_row *reference) {
    table_row(table);
    table_cell(table, row == reference ? CELL_STRONG : CELL_PLAIN, "%s", value);
    add_metric_cell(table, row, METRIC_TIME);
    if (row != NULL && row->error != NULL)
        table_cell(table, CELL_WARNING, "failed");
    else if (row == reference)
        table_cell(table, CELL_MUTED, "%s", "");
    else
        table_ratio_cell(table, estimate_ratio(row, reference, METRIC_TIME));
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (has_metric(outcome->run, figures[i].metric))
            add_metric_cell(table, row, figures[i].metric);
    if (outcome->sizings != NULL) {
        freelist_counts counts = freelist_counts_of(row, outcome->setting);
        table_cell(table, CELL_PLAIN, "%s", format_percent(counts.hits / counts.requests).text);
        table_cell(table, CELL_PLAIN, "%s", format_bytes(counts.pinned_bytes).text);
    }
}

static void add_table(document *doc, const sweep_outcome *outcome, guint base) {
    document_table *table = document_add_table(doc);
    table_column(table, outcome->setting, ALIGN_LEFT);
    table_column(table, "Time/op", ALIGN_RIGHT);
    table_column(table, "× default", ALIGN_RIGHT);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (has_metric(outcome->run, figures[i].metric))
            table_column(table, figures[i].title, ALIGN_RIGHT);
    if (outcome->sizings != NULL) {
        table_column(table, "Hit rate", ALIGN_RIGHT);
        table_column(table, "Pinned", ALIGN_RIGHT);
    }
    for (guint w = 0; w < outcome->run->workloads->len; w++) {
        const char *name = results_workload_at(outcome->run, w)->name;
        const results_row *reference =
            results_find_row(outcome->run, name, base_name(outcome, base));
        table_group(table, name);
        add_row(table, outcome, "default", reference, reference);
        for (guint i = 0; i < outcome->values->len; i++)
            add_row(table, outcome, outcome->values->pdata[i], sweep_row(outcome, name, base, i),
                    reference);
    }
}

static void add_problems(document *doc, const results_run *run) {
    if (!run->complete)
        document_warning(doc, "The sweep was interrupted, so it has fewer rounds than planned.");
    for (guint i = 0; i < run->warnings->len; i++)
        document_warning(doc, "%s", (const char *)run->warnings->pdata[i]);
    for (guint i = 0; i < run->rows->len; i++) {
        const results_row *row = results_row_at(run, i);
        if (row->error != NULL)
            document_warning(doc, "%s failed on %s: %s", row->workload, row->arm, row->error);
    }
    for (guint i = 0; i < run->workloads->len; i++) {
        const char *workload = results_workload_at(run, i)->name;
        g_autofree char *obstacle = prediction_obstacle(run, workload);
        if (obstacle != NULL)
            document_warning(doc, "%s: %s.", workload, obstacle);
    }
}

static void append_value(GString *text, const char *value, stats_estimate ratio) {
    g_string_append_printf(text, "%s`%s` (%s, %s)", text->len > 0 ? ", " : "", value,
                           format_ratio(ratio.value).text, format_interval(ratio).text);
}

static void add_time_finding(document *doc, const sweep_outcome *outcome, guint base,
                             const char *group) {
    static const struct {
        stats_verdict verdict;
        const char *opening;
    } kinds[] = {{STATS_LOWER, "Faster than"},
                 {STATS_HIGHER, "Slower than"},
                 {STATS_SAME, "The same in time as"},
                 {STATS_UNRESOLVED, "Unresolved against"}};
    const results_run *run = outcome->run;
    const char *name = base_name(outcome, base);
    g_autoptr(GPtrArray) names = workloads_of(run, group);
    g_autofree char *scope = g_strdup_printf(", %s `%s`", names->len > 1 ? "over the group" : "in",
                                             names->len > 1 ? group : (char *)names->pdata[0]);
    size_t rounds =
        estimate_metric(results_find_row(run, names->pdata[0], name), METRIC_TIME).count;
    bool said = false;
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        g_autoptr(GString) values = g_string_new(NULL);
        for (guint i = 0; i < outcome->values->len; i++) {
            stats_estimate ratio = time_ratio(outcome, names, base, i);
            stats_estimate cautious =
                stats_widen(ratio, rounds, (size_t)outcome->values->len * outcome->bases->len);
            if (stats_judge_ratio(cautious) == kinds[k].verdict)
                append_value(values, outcome->values->pdata[i], ratio);
        }
        if (values->len > 0)
            document_item(doc, "%s the default on %s%s: %s.", kinds[k].opening, name, scope,
                          values->str);
        said |= values->len > 0;
    }
    if (!said)
        document_item(doc, "There are too few rounds to compare times on %s%s.", name, scope);
}

/* The largest change that any value makes, if it is more than a few pages could explain. */
static void add_memory_finding(document *doc, const sweep_outcome *outcome, guint base,
                               const char *metric, const char *what) {
    const char *name = base_name(outcome, base), *workload = NULL, *value = NULL;
    double from = 0, change = 0;
    for (guint w = 0; w < outcome->run->workloads->len; w++) {
        const char *each = results_workload_at(outcome->run, w)->name;
        double usual = estimate_median(results_find_row(outcome->run, each, name), metric);
        for (guint i = 0; i < outcome->values->len; i++) {
            double gap = estimate_median(sweep_row(outcome, each, base, i), metric) - usual;
            if (fabs(gap) > fabs(change) && fabs(gap) > MAX(0.02 * usual, 256 << 10)) {
                workload = each;
                value = outcome->values->pdata[i];
                from = usual;
                change = gap;
            }
        }
    }
    if (workload != NULL)
        document_item(doc, "%s on %s moves most at `%s`, in %s: from %s to %s.", what, name, value,
                      workload, format_bytes(from).text, format_bytes(from + change).text);
}

/* The list that the setting names or, when it names them all, the tuples. */
static void add_capacity_findings(document *doc, const sweep_outcome *outcome) {
    const char *setting = outcome->setting;
    setting = g_str_equal(setting, SWEEP_ALL_FREELISTS) ? "freelist.tuple" : setting;
    if (outcome->sizings->len == 0)
        document_item(doc, "No chosen workload asks this freelist for an object.");
    for (guint i = 0, said = 0; i < outcome->sizings->len && said < SWEEP_MOST_SERIES; i++) {
        const list_sizing *list = &g_array_index(outcome->sizings, list_sizing, i);
        if (!g_str_equal(list->setting, setting))
            continue;
        said++;
        if (list->unlimited.hits == 0)
            document_item(doc, "In %s, `%s` gets no hits at any capacity.", list->workload,
                          setting);
        else
            document_item(
                doc,
                "In %s, `%s=%u` is the smallest capacity that gets %d%% of the attainable "
                "hits, and pins %s. The default gets %s of them and pins %s.",
                list->workload, setting, list->enough, ENOUGH_HITS_PERCENT,
                format_bytes(list->at_enough.pinned_bytes).text,
                format_percent(list->at_default.hits / list->unlimited.hits).text,
                format_bytes(list->at_default.pinned_bytes).text);
    }
}

/* A list with a small part of the traffic is not worth a sentence, whatever it misses. */
static void add_shortfalls(document *doc, const GArray *sizings) {
    enum { LEAST_MISSED_HITS = 1000 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0, said = 0; i < sizings->len && said < SWEEP_MOST_SERIES; i++) {
        const list_sizing *list = &g_array_index(sizings, list_sizing, i);
        double hits = list->at_default.hits, best = list->unlimited.hits;
        if (hits * 100 < best * ENOUGH_HITS_PERCENT && best - hits >= LEAST_MISSED_HITS)
            g_string_append_printf(text, "%s`%s=%u` (the default gets %s, and misses %s)",
                                   text->len > 0 ? ", " : "", list->setting, list->enough,
                                   format_percent(hits / best).text,
                                   format_count(best - hits).text);
        const list_sizing *next = i + 1 < sizings->len ? list + 1 : NULL;
        if (text->len == 0 || (next != NULL && g_str_equal(next->workload, list->workload)))
            continue;
        document_item(doc, "In %s, %d%% of the attainable hits takes more than the default: %s.",
                      list->workload, ENOUGH_HITS_PERCENT, text->str);
        g_string_truncate(text, 0);
        said++;
    }
}

static void sweep_add_findings(document *doc, const sweep_outcome *outcome) {
    g_autoptr(GPtrArray) groups = groups_of(outcome->run);
    document_heading(doc, 1, "Findings");
    if (outcome->sizings != NULL)
        add_capacity_findings(doc, outcome);
    /* For a single list, that has said it all. */
    if (outcome->sizings != NULL && outcome->sizings->len > outcome->run->workloads->len)
        add_shortfalls(doc, outcome->sizings);
    for (guint base = 0; base < outcome->bases->len; base++) {
        for (guint i = 0; i < groups->len; i++)
            add_time_finding(doc, outcome, base, groups->pdata[i]);
        add_memory_finding(doc, outcome, base, METRIC_PEAK_RSS, "Peak RSS");
        add_memory_finding(doc, outcome, base, METRIC_AFTER_FREE_RSS, "RSS after freeing");
    }
    for (guint i = 0; i < outcome->run->notes->len; i++)
        document_item(doc, "%s", (const char *)outcome->run->notes->pdata[i]);
    if (g_str_equal(outcome->setting, ARM_GC_THRESHOLD) ||
        g_str_equal(outcome->setting, ARM_GC_FREEZE))
        document_item(doc, CURE_COLLECTOR_CAVEAT);
    double resolution = estimate_resolution(outcome->run, NULL);
    if (isfinite(resolution))
        document_item(doc, "On one workload, gaps in time under %s are beyond this run.",
                      format_percent(resolution).text);
    document_note(
        doc,
        "Outside the group `program`, times are for object traffic alone, which is a few percent of a typical program. The findings allow for the number of values that were tried.");
}

#define PREFIX "freelist."
#define LENGTH_PREFIX "freelist.tuple."

/* The sizings of one workload. */
typedef struct {
    const sweep_outcome *outcome;
    const list_sizing *first, *end;
} workload_lists;

typedef enum { HIT_RATE, PINNED } quantity;

static const char *const titles[] = {"Hit rate", "Pinned memory"};
static const char *const labels[] = {"Requests served by the freelist (%)", "Pinned (KiB)"};
static const char *const file_names[] = {"hit-rate", "pinned"};

static const char *short_name(const list_sizing *list) {
    return list->setting + strlen(PREFIX);
}

static double amount(const workload_lists *self, const list_sizing *list, guint value,
                     quantity what) {
    freelist_counts counts =
        freelist_counts_of(sweep_row(self->outcome, list->workload, 0, value), list->setting);
    return what == HIT_RATE ? 100 * counts.hits / counts.requests : counts.pinned_bytes / 1024;
}

/* A length counts as a type when it is all that was self->outcome. */
static bool is_type(const workload_lists *self, const list_sizing *list) {
    return !g_str_has_prefix(list->setting, LENGTH_PREFIX) || self->end - self->first == 1;
}

static bool is_among_busiest(const workload_lists *self, const list_sizing *list) {
    guint ahead = 0;
    for (const list_sizing *other = self->first; other < self->end; other++)
        ahead += is_type(self, other) && other->unlimited.requests > list->unlimited.requests;
    return ahead < SWEEP_MOST_SERIES;
}

static void add_figure(document *doc, const workload_lists *self, quantity what, const char *by,
                       const char *caption, plot *figure) {
    g_autofree char *name = g_strjoin("-", self->first->workload, file_names[what], by, NULL);
    document_plot(doc, name, caption, figure);
}

static void plot_types(document *doc, const workload_lists *self, quantity what) {
    g_autofree char *title = g_strdup_printf("%s in %s", titles[what], self->first->workload);
    plot *figure = sweep_plot_new(
        self->outcome,
        (plot_options){.title = title, .y_label = labels[what], .log_y = what == PINNED});
    bool left_out = false;
    for (const list_sizing *list = self->first; list < self->end; list++) {
        left_out |= is_type(self, list) && !is_among_busiest(self, list);
        if (!is_type(self, list) || !is_among_busiest(self, list))
            continue;
        plot_series(figure, short_name(list), (plot_style){0});
        for (guint i = 0; i < self->outcome->values->len; i++) {
            double value = amount(self, list, i, what);
            if (what == HIT_RATE || value > 0)
                sweep_plot_add(figure, self->outcome, i, (stats_estimate){value, NAN, NAN, 1});
        }
    }
    add_figure(doc, self, what, "by-type", left_out ? "The busiest lists." : NULL, figure);
}

static void plot_lengths(document *doc, const workload_lists *self, quantity what) {
    const GPtrArray *values = self->outcome->values;
    g_autofree char *title =
        g_strdup_printf("%s by tuple length in %s", labels[what], self->first->workload);
    plot *figure =
        plot_new(PLOT_HEAT_MAP, (plot_options){.title = title, .x_label = "Capacity (objects)"});
    for (guint i = 0; i < values->len; i++) {
        plot_series(figure, values->pdata[i], (plot_style){0});
        for (const list_sizing *list = self->first; list < self->end; list++)
            if (!is_type(self, list))
                plot_value(figure, short_name(list), amount(self, list, i, what), NAN, NAN);
    }
    add_figure(doc, self, what, "by-length", NULL, figure);
}

static void add_lists_table(document *doc, const workload_lists *self) {
    static const char *const columns[] = {"Requests", "Best hit rate", "Default's share",
                                          "Pinned",   "99% capacity",  "Pinned there"};
    document_table *table = document_add_table(doc);
    table_column(table, "List", ALIGN_LEFT);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        table_column(table, columns[i], ALIGN_RIGHT);
    for (const list_sizing *list = self->first; list < self->end; list++) {
        const freelist_counts *best = &list->unlimited;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", short_name(list));
        table_cell(table, CELL_PLAIN, "%s", format_count(best->requests).text);
        table_cell(table, CELL_PLAIN, "%s", format_percent(best->hits / best->requests).text);
        table_cell(table, CELL_PLAIN, "%s",
                   format_percent(list->at_default.hits / best->hits).text);
        table_cell(table, CELL_PLAIN, "%s", format_bytes(list->at_default.pinned_bytes).text);
        table_cell(table, CELL_STRONG, "%s", format_count(list->enough).text);
        table_cell(table, CELL_PLAIN, "%s", format_bytes(list->at_enough.pinned_bytes).text);
    }
}

static void sweep_add_freelists(document *doc, const sweep_outcome *outcome) {
    if (outcome->sizings == NULL || outcome->sizings->len == 0)
        return;
    document_heading(doc, 1, "Freelists");
    document_note(
        doc,
        "The best hit rate is that with no limit, and the default's share is how many of "
        "those hits the default capacity gets. The %d%% capacity is the smallest that gets "
        "that many of them. Pinned memory is the most that a list held during a trace, and "
        "what it held after a pass of any other workload. All are exact counts, the same "
        "on every allocator.",
        ENOUGH_HITS_PERCENT);
    const list_sizing *all = &g_array_index(outcome->sizings, list_sizing, 0);
    const list_sizing *last = all + outcome->sizings->len;
    workload_lists self = {.outcome = outcome, .end = all};
    for (guint shown = 0; self.end < last; shown++) {
        self.first = self.end;
        while (self.end < last && g_str_equal(self.end->workload, self.first->workload))
            self.end++;
        document_heading(doc, 2, "%s", self.first->workload);
        add_lists_table(doc, &self);
        for (quantity what = HIT_RATE; what <= PINNED && shown < SWEEP_MOST_SERIES; what++) {
            plot_types(doc, &self, what);
            plot_lengths(doc, &self, what);
        }
    }
}

bool sweep_draw(const results_run *run, publication *into, GError **error) {
    g_autoptr(GPtrArray) rows = prediction_rows_to_rank(run);
    results_run ranked = *run;
    ranked.rows = rows;
    g_auto(sweep_outcome) outcome = {0};
    if (!sweep_outcome_read(&ranked, &outcome, error))
        return false;
    g_autofree char *title = g_strconcat("Sweep of ", outcome.setting, NULL);
    document *doc = into->page = document_new(title);
    add_problems(doc, run);
    if (rows->len > 0)
        sweep_add_findings(doc, &outcome);
    for (guint base = 0; rows->len > 0 && base < outcome.bases->len; base++) {
        document_heading(doc, 1, "Time and memory on %s", base_name(&outcome, base));
        add_table(doc, &outcome, base);
        plot_time(doc, &outcome, base);
        plot_memory(doc, &outcome, base, METRIC_PEAK_RSS, "Peak RSS");
        plot_memory(doc, &outcome, base, METRIC_AFTER_FREE_RSS, "RSS after freeing");
    }
    sweep_add_freelists(doc, &outcome);
    return true;
}
