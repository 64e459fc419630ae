/* "Threads": how throughput grows along each series of workloads. */
#include "parts.h"

#include <math.h>

typedef struct {
    const char *workload;
    double threads;
} step;

typedef struct {
    const char *name;
    GArray *steps; /* by thread count */
} family;

static void free_family(void *data) {
    family *self = data;
    g_array_unref(self->steps);
    g_free(self);
}

static int compare_steps(const void *left, const void *right) {
    double a = ((const step *)left)->threads, b = ((const step *)right)->threads;
    return (a > b) - (a < b);
}

static step step_at(const family *self, guint index) {
    return g_array_index(self->steps, step, index);
}

/* Only those with two counts or more. */
static GPtrArray *find_families(const results_run *run, const GPtrArray *workloads) {
    GPtrArray *families = g_ptr_array_new_with_free_func(free_family);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint w = 0; w < workloads->len; w++) {
        const results_workload *workload = results_find_workload(run, name_at(workloads, w));
        if (workload->series == NULL || !(workload->threads >= 1))
            continue;
        family *found = g_hash_table_lookup(by_name, workload->series);
        if (found == NULL && families->len == MAX_PLOTTED_WORKLOADS)
            continue;
        if (found == NULL) {
            found = g_new(family, 1);
            *found = (family){workload->series, g_array_new(false, false, sizeof(step))};
            g_ptr_array_add(families, found);
            g_hash_table_insert(by_name, workload->series, found);
        }
        step next = {workload->name, workload->threads};
        g_array_append_val(found->steps, next);
    }
    for (guint i = families->len; i-- > 0;) {
        family *each = families->pdata[i];
        g_array_sort(each->steps, compare_steps);
        if (each->steps->len < 2)
            g_ptr_array_remove_index(families, i);
    }
    return families;
}

static void add_plot(document *doc, const survey *facts, const GPtrArray *families) {
    g_autoptr(GPtrArray) arms = survey_arms_for_lines(facts);
    plot *figure = plot_new(PLOT_LINES, (plot_options){.x_label = "threads",
                                                       .y_label = "million ops/s, all threads",
                                                       .markers = true});
    for (guint f = 0; f < families->len; f++) {
        const family *each = families->pdata[f];
        plot_panel(figure, each->name);
        for (guint a = 0; a < arms->len; a++) {
            plot_series(figure, name_at(arms, a), plot_arm_style(name_at(arms, a)));
            for (guint s = 0; s < each->steps->len; s++) {
                step at = step_at(each, s);
                stats_estimate time = survey_time(facts, at.workload, name_at(arms, a));
                plot_point(figure, at.threads, 1e3 / time.value, 1e3 / time.high, 1e3 / time.low);
            }
        }
    }
    document_plot(doc, "threads",
                  "Each arm by its paired ratio to the reference, with 95% intervals.", figure);
}

/* The time per operation on the most threads, over that on the fewest. */
static stats_estimate scaling_of(const survey *facts, const family *each, const char *arm) {
    return estimate_ratio(
        results_find_row(facts->run, step_at(each, each->steps->len - 1).workload, arm),
        results_find_row(facts->run, step_at(each, 0).workload, arm), METRIC_TIME);
}

static void add_table(document *doc, const survey *facts, const GPtrArray *families) {
    document_table *table = document_add_table(doc);
    table_column(table, "Times as fast", ALIGN_LEFT);
    for (guint f = 0; f < families->len; f++) {
        const family *each = families->pdata[f];
        g_autofree char *title =
            g_strdup_printf("%s, %g threads against %g", each->name,
                            step_at(each, each->steps->len - 1).threads, step_at(each, 0).threads);
        table_column(table, title, ALIGN_RIGHT);
    }
    for (guint a = 0; a < facts->arms->len; a++) {
        bool ran = false;
        for (guint f = 0; f < families->len; f++)
            ran = ran || scaling_of(facts, families->pdata[f], name_at(facts->arms, a)).count > 0;
        if (!ran)
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", name_at(facts->arms, a));
        for (guint f = 0; f < families->len; f++)
            table_speedup_cell(table,
                               scaling_of(facts, families->pdata[f], name_at(facts->arms, a)));
    }
}

void part_threads(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) timed = survey_measured(facts, facts->workloads, METRIC_TIME);
    g_autoptr(GPtrArray) families = find_families(facts->run, timed);
    if (families->len == 0)
        return;
    document_heading(doc, 1, "Threads");
    document_paragraph(doc, "Each thread adds the same work, so "
                            "perfect scaling doubles the throughput when the threads double. This "
                            "is wall-clock time: other load on the machine lowers it.");
    add_plot(doc, facts, families);
    document_begin_fold(doc, "The scaling of every arm");
    add_table(doc, facts, families);
    document_end_fold(doc);
}
