/* The part of a sweep's report on each freelist: its best capacity, hit rate and pinned memory. */
#include "sweep_report.h"

#include "format.h"

#include <math.h>
#include <string.h>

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

/* A length counts as a type when it is all that was swept. */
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
    const sweep *swept = self->outcome->sweep;
    g_autofree char *title = g_strdup_printf("%s in %s", titles[what], self->first->workload);
    plot *figure = sweep_plot_new(
        swept, (plot_options){.title = title, .y_label = labels[what], .log_y = what == PINNED});
    bool left_out = false;
    for (const list_sizing *list = self->first; list < self->end; list++) {
        left_out |= is_type(self, list) && !is_among_busiest(self, list);
        if (!is_type(self, list) || !is_among_busiest(self, list))
            continue;
        plot_series(figure, short_name(list), (plot_style){0});
        for (guint i = 0; i < swept->values->len; i++) {
            double value = amount(self, list, i, what);
            if (what == HIT_RATE || value > 0)
                sweep_plot_add(figure, swept, i, (stats_estimate){value, NAN, NAN, 1});
        }
    }
    add_figure(doc, self, what, "by-type", left_out ? "The busiest lists." : NULL, figure);
}

static void plot_lengths(document *doc, const workload_lists *self, quantity what) {
    const GPtrArray *values = self->outcome->sweep->values;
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

static void add_table(document *doc, const workload_lists *self) {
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

void sweep_add_freelists(document *doc, const sweep_outcome *outcome) {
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
        add_table(doc, &self);
        for (quantity what = HIT_RATE; what <= PINNED && shown < SWEEP_MOST_SERIES; what++) {
            plot_types(doc, &self, what);
            plot_lengths(doc, &self, what);
        }
    }
}
