#include "capacity_search.h"

#include "progress.h"

#include <math.h>
#include <oc/config.h>

#define ALL_TUPLES "freelist.tuple"

typedef struct {
    const sweep *sweep;
    const measure_plan *plan;
    const results_run *run;
    const job *work;
} search;

/* One counting pass under these settings, as a run with a single row. */
static results_run *count_with(const search *self, const char *settings, GError **error) {
    g_autoptr(arm) variant = sweep_resolve_variant(self->sweep, settings, error);
    if (variant == NULL)
        return NULL;
    g_autoptr(GPtrArray) arms = g_ptr_array_new();
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_ptr_array_add(arms, variant);
    g_ptr_array_add(jobs, (gpointer)self->work);
    measure_plan plan = *self->plan;
    plan.arms = arms;
    plan.jobs = jobs;
    plan.kinds = PASS_COUNT;
    plan.silent = true;
    g_autoptr(results_run) counted = results_run_new();
    return measure_run(&plan, counted, error) ? g_steal_pointer(&counted) : NULL;
}

static void narrow(list_sizing *list, guint capacity, const results_row *row) {
    freelist_counts counts = freelist_counts_of(row, list->setting);
    if (counts.hits * 100 < list->unlimited.hits * ENOUGH_HITS_PERCENT) {
        list->lowest = MAX(list->lowest, capacity + 1);
    } else if (counts.hits >= 0 && capacity <= list->enough) {
        list->enough = capacity;
        list->at_enough = counts;
    }
}

/* What the sweep has counted already brackets the answer. */
static void add_list(const search *self, GArray *lists, const char *setting,
                     const results_row *unlimited) {
    const sweep *swept = self->sweep;
    const char *workload = self->work->name;
    const results_row *usual = results_find_row(self->run, workload, sweep_base(swept, 0)->name);
    list_sizing list = {.workload = g_strdup(workload),
                        .setting = g_strdup(setting),
                        .unlimited = freelist_counts_of(unlimited, setting),
                        .at_default = freelist_counts_of(usual, setting),
                        .at_enough.hits = NAN};
    /* A list with room for as many objects as it ever hands out cannot be too small. */
    list.enough = (guint)MIN(list.unlimited.hits, OC_FREELIST_MAX_CAPACITY);
    for (guint i = 0; i < swept->values->len; i++)
        narrow(&list, (guint)g_ascii_strtoull(swept->values->pdata[i], NULL, 10),
               results_find_row(self->run, workload, sweep_arm(swept, 0, i)->name));
    g_array_append_val(lists, list);
}

static bool is_settled(const list_sizing *list) {
    return list->lowest >= list->enough && !isnan(list->at_enough.hits);
}

/* Most answers are small, so a wide range is halved by its logarithm. */
static guint next_guess(const list_sizing *list) {
    if (list->lowest >= list->enough)
        return list->enough;
    double low = list->lowest, high = list->enough;
    return (guint)(high > 4 * (low + 1) ? sqrt((low + 1) * high) : (low + high) / 2);
}

static bool bisect(const search *self, list_sizing *lists, guint count, GError **error) {
    for (;;) {
        g_autoptr(GString) settings = g_string_new(NULL);
        for (guint i = 0; i < count; i++)
            if (!is_settled(&lists[i]))
                g_string_append_printf(settings, ":%s=%u", lists[i].setting, next_guess(&lists[i]));
        if (settings->len == 0)
            return true;
        g_autoptr(results_run) counted = count_with(self, settings->str, error);
        if (counted == NULL)
            return false;
        for (list_sizing *list = lists; list < lists + count; list++) {
            if (is_settled(list))
                continue;
            guint guess = next_guess(list);
            narrow(list, guess, results_row_at(counted, 0));
            /* A capacity shifts when the collector runs, which empties the lists, so on a workload
             * that collects, hits can dip as capacity rises. Then only no limit is sure to do. */
            if (guess == list->enough && isnan(list->at_enough.hits)) {
                list->enough = OC_FREELIST_MAX_CAPACITY;
                list->at_enough = list->unlimited;
            }
        }
    }
}

static bool search_workload(const search *self, GArray *lists, GError **error) {
    const char *setting = self->sweep->setting;
    g_autoptr(GString) no_limit = g_string_new(NULL);
    g_autofree char *most = g_strdup_printf("%d", OC_FREELIST_MAX_CAPACITY);
    sweep_append_setting(no_limit, setting, most);
    g_autoptr(results_run) counted = count_with(self, no_limit->str, error);
    if (counted == NULL)
        return false;
    const results_row *unlimited = results_row_at(counted, 0);

    bool covers_tuples =
        g_str_equal(setting, ALL_TUPLES) || g_str_equal(setting, SWEEP_ALL_FREELISTS);
    if (covers_tuples && freelist_counts_of(unlimited, ALL_TUPLES).requests > 0) {
        add_list(self, lists, ALL_TUPLES, unlimited);
        if (!bisect(self, &g_array_index(lists, list_sizing, lists->len - 1), 1, error))
            return false;
    }
    guint first = lists->len;
    g_autoptr(GPtrArray) in_use = freelists_in_use(unlimited, setting);
    for (guint i = 0; i < in_use->len; i++)
        add_list(self, lists, in_use->pdata[i], unlimited);
    return in_use->len == 0 ||
           bisect(self, &g_array_index(lists, list_sizing, first), in_use->len, error);
}

GArray *capacity_search(const sweep *self, const measure_plan *plan, const results_run *run,
                        GError **error) {
    g_autoptr(GArray) lists = list_sizings_new();
    g_autoptr(progress) bar = progress_new();
    for (guint i = 0; i < plan->jobs->len; i++) {
        search now = {self, plan, run, plan->jobs->pdata[i]};
        g_autofree char *label = g_strconcat("finding capacities for ", now.work->name, NULL);
        progress_update(bar, (double)i / plan->jobs->len, label);
        if (!search_workload(&now, lists, error))
            return NULL;
    }
    return g_steal_pointer(&lists);
}
