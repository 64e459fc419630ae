#include "profile_tables.h"

#include "format.h"
#include "strace_output.h"

#include <math.h>
#include <string.h>

enum { TOP_FUNCTIONS = 12 };

stats_estimate profile_difference(const job_profile *profile, const char *metric) {
    const results_series *first = results_find_series(profile->arms[0].row, metric);
    const results_series *second = results_find_series(profile->arms[1].row, metric);
    g_autofree double *gaps = g_new(double, first->samples->len);
    size_t count = 0;
    for (guint a = 0; a < first->samples->len; a++)
        for (guint b = 0; b < second->samples->len; b++)
            if (results_sample_at(first, a).round == results_sample_at(second, b).round)
                gaps[count++] =
                    results_sample_at(second, b).value - results_sample_at(first, a).value;
    return stats_mean_estimate(gaps, count, STATS_CONFIDENCE);
}

static formatted signed_ns(double ns) {
    formatted result;
    g_snprintf(result.text, sizeof result.text, "%s%s",
               ns > 0   ? "+"
               : ns < 0 ? "−"
                        : "",
               format_ns(fabs(ns)).text);
    return result;
}

static document_table *table_by_arm(document *doc, const job_profile *profile, const char *title) {
    document_table *table = document_add_table(doc);
    table_column(table, title, ALIGN_LEFT);
    for (guint i = 0; i < profile->arm_count; i++)
        table_column(table, profile->arms[i].arm->name, ALIGN_RIGHT);
    return table;
}

static void add_part(document_table *table, const job_profile *profile, const char *name,
                     const char *metric, cell_style style) {
    table_row(table);
    table_cell(table, style, "%s", name);
    for (guint i = 0; i < profile->arm_count; i++) {
        double ns = profile_mean(&profile->arms[i], metric);
        table_cell(table, style, "%s", format_ns(ns).text);
        table_detail(table, "%s",
                     format_percent(ns / profile_mean(&profile->arms[i], PROFILE_TIME)).text);
    }
    if (profile->arm_count == 1)
        return;
    stats_estimate gap = profile_difference(profile, metric);
    table_cell(table,
               gap.low > 0    ? CELL_BAD
               : gap.high < 0 ? CELL_GOOD
                              : CELL_MUTED,
               "%s", signed_ns(gap.value).text);
    if (gap.high > gap.low)
        table_detail(table, "± %s", format_ns(gap.high - gap.value).text);
}

void profile_table_of_parts(document *doc, const job_profile *profile, gboolean sees_kernel) {
    document_table *table = table_by_arm(doc, profile, "Time per operation");
    if (profile->arm_count > 1)
        table_column(table, "Difference", ALIGN_RIGHT);
    for (profile_part part = 0; part < PART_COUNT; part++) {
        const char *metric = profile_part_metric(part);
        gboolean is_shown = part != PART_UNKNOWN;
        for (guint i = 0; i < profile->arm_count; i++)
            is_shown |= profile_mean(&profile->arms[i], metric) > 0;
        if (is_shown)
            add_part(table, profile,
                     part == PART_KERNEL && !sees_kernel ? "kernel (estimate)" : part_name(part),
                     metric, CELL_PLAIN);
    }
    add_part(table, profile, "total", PROFILE_TIME, CELL_STRONG);
}

static void add_events(document_table *table, const job_profile *profile, const char *group,
                       const char *const *names, double operations) {
    for (; *names != NULL; names++) {
        const char *metric = profile_event_metric(*names);
        if (isnan(profile_mean(&profile->arms[0], metric)))
            continue;
        if (group != NULL)
            table_group(table, g_steal_pointer(&group));
        table_row(table);
        g_autofree char *title = g_strdelimit(g_strdup(*names), "_", ' ');
        table_cell(table, CELL_PLAIN, "%s", title);
        for (guint i = 0; i < profile->arm_count; i++) {
            double count = profile_mean(&profile->arms[i], metric) * operations;
            table_cell(table, count == 0 ? CELL_MUTED : CELL_PLAIN, "%s",
                       format_number(count).text);
        }
    }
}

void profile_table_of_events(document *doc, const job_profile *profile) {
    static const char *const faults[] = {"minor_faults", "major_faults", NULL};
    double pass = (double)profile->arms[0].row->operations;
    document_table *table = table_by_arm(doc, profile, "Event");
    add_events(table, profile, "Page faults per pass", faults, pass);
    add_events(table, profile, "System calls per pass", memory_calls, pass);
    add_events(table, profile, "Hardware events per operation, in user mode", hardware_events, 1);
    document_note(doc, "A pass is %s operations.", format_count(pass).text);
}

void profile_table_of_functions(document *doc, const arm_profile *self) {
    static const char *const amounts[] = {"Own time", "Share", "With callees"};
    document_table *table = document_add_table(doc);
    table_column(table, "Function", ALIGN_LEFT);
    table_column(table, "Part", ALIGN_LEFT);
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
        table_column(table, amounts[i], ALIGN_RIGHT);
    double weight = profile_sample_weight(self), all = profile_mean(self, PROFILE_TIME);
    g_autoptr(GArray) costs = call_tree_functions(self->stacks);
    for (guint i = 0; i < MIN(costs->len, TOP_FUNCTIONS); i++) {
        const function_cost *cost = &g_array_index(costs, function_cost, i);
        if (cost->self == 0)
            break;
        double own = (double)cost->self * weight, whole = (double)cost->total * weight;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", cost->name);
        table_cell(table, CELL_MUTED, "%s", part_name(cost->part));
        table_cell(table, CELL_PLAIN, "%s", format_ns(own).text);
        table_cell(table, CELL_STRONG, "%s", format_percent(own / all).text);
        table_cell(table, CELL_PLAIN, "%s", format_percent(whole / all).text);
    }
}

typedef struct change {
    const char *name;
    profile_part part;
    double ns[PROFILE_MAX_ARMS];
} change;

static gint larger_first(gconstpointer first, gconstpointer second) {
    const change *a = first, *b = second;
    double gap = fabs(b->ns[1] - b->ns[0]) - fabs(a->ns[1] - a->ns[0]);
    return gap != 0 ? (gap > 0) - (gap < 0) : strcmp(a->name, b->name);
}

static GList *changes_by_size(const job_profile *profile, GHashTable *owner) {
    for (guint side = 0; side < profile->arm_count; side++) {
        g_autoptr(GArray) costs = call_tree_functions(profile->arms[side].stacks);
        for (guint i = 0; i < costs->len && g_array_index(costs, function_cost, i).self > 0; i++) {
            const function_cost *cost = &g_array_index(costs, function_cost, i);
            g_autofree char *key = g_strdup_printf("%d %s", cost->part, cost->name);
            change *entry = g_hash_table_lookup(owner, key);
            if (entry == NULL) {
                entry = g_memdup2(&(change){.name = cost->name, .part = cost->part}, sizeof *entry);
                g_hash_table_insert(owner, g_steal_pointer(&key), entry);
            }
            entry->ns[side] = (double)cost->self * profile_sample_weight(&profile->arms[side]);
        }
    }
    return g_list_sort(g_hash_table_get_values(owner), larger_first);
}

void profile_table_of_changes(document *doc, const job_profile *profile) {
    document_table *table = table_by_arm(doc, profile, "Own time per operation");
    table_column(table, "Difference", ALIGN_RIGHT);
    table_column(table, "Part", ALIGN_LEFT);
    g_autoptr(GHashTable) owner = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GList) changes = changes_by_size(profile, owner);
    guint shown = 0;
    for (const GList *at = changes; at != NULL && shown++ < TOP_FUNCTIONS; at = at->next) {
        const change *entry = at->data;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", entry->name);
        for (guint i = 0; i < profile->arm_count; i++)
            table_cell(table, entry->ns[i] > 0 ? CELL_PLAIN : CELL_MUTED, "%s",
                       format_ns(entry->ns[i]).text);
        table_cell(table, CELL_STRONG, "%s", signed_ns(entry->ns[1] - entry->ns[0]).text);
        table_cell(table, CELL_MUTED, "%s", part_name(entry->part));
    }
}
