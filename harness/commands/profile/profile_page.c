#include "profile_page.h"

#include "estimate.h"
#include "flame_graph.h"
#include "format.h"
#include "installation.h"
#include "plot.h"
#include "profile.h"
#include "profile_tools.h"
#include "strace_output.h"

#include <math.h>
#include <string.h>

/* With fewer, a share of a half is uncertain by over 5 points. */
enum { FEW_SAMPLES = 400 };
enum { TOP_FUNCTIONS = 12, LONGEST_FILE_STEM = 200 };

/* The second arm's time less the first's, from paired rounds. */
static stats_estimate profile_difference(const job_profile *profile, const char *metric) {
    g_autoptr(GArray) pairs = estimate_pairs(profile->arms[1].row, profile->arms[0].row, metric);
    g_autofree double *gaps = g_new(double, pairs->len);
    for (guint i = 0; i < pairs->len; i++) {
        estimate_pair pair = g_array_index(pairs, estimate_pair, i);
        gaps[i] = pair.value - pair.reference;
    }
    return stats_mean_estimate(gaps, pairs->len, STATS_CONFIDENCE);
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
        table_column(table, profile->arms[i].row->arm, ALIGN_RIGHT);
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

static void add_table_of_parts(document *doc, const job_profile *profile, bool sees_kernel) {
    document_table *table = table_by_arm(doc, profile, "Time per operation");
    if (profile->arm_count > 1)
        table_column(table, "Difference", ALIGN_RIGHT);
    for (profile_part part = 0; part < PART_COUNT; part++) {
        const char *metric = profile_part_metric(part);
        bool is_shown = part != PART_UNKNOWN;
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

static void add_table_of_events(document *doc, const job_profile *profile) {
    static const char *const faults[] = {"minor_faults", "major_faults", NULL};
    double pass = (double)profile->arms[0].row->operations;
    document_table *table = table_by_arm(doc, profile, "Event");
    add_events(table, profile, "Page faults per pass", faults, pass);
    add_events(table, profile, "System calls per pass", memory_calls, pass);
    add_events(table, profile, "Hardware events per operation, in user mode", hardware_events, 1);
    document_note(doc, "A pass is %s operations.", format_count(pass).text);
}

static void add_table_of_functions(document *doc, const arm_profile *self) {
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

static void add_table_of_changes(document *doc, const job_profile *profile) {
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

static void check_samples(document *doc, const arm_profile *self) {
    double taken = (double)self->stacks->total, lost = (double)self->quality.lost;
    const char *name = self->row->arm;
    if (taken < FEW_SAMPLES)
        document_warning(doc,
                         "%s has too few samples (%s) for a reliable split. Raise `--seconds`, or "
                         "`--rounds` for a workload that runs once a process.",
                         name, format_count(taken).text);
    if (lost > 0.02 * taken)
        document_warning(doc, "perf lost %s of the samples on %s. Try again on a quieter machine.",
                         format_percent(lost / (taken + lost)).text, name);
    if (taken > 0 && self->quality.with_source == 0)
        document_warning(doc,
                         "perf found no source lines for %s, so inlined code counts for its "
                         "caller. Install binutils, and do not strip the runners.",
                         name);
}

static void add_largest_part(document *doc, const arm_profile *self) {
    profile_part most = 0;
    for (profile_part part = 1; part < PART_COUNT; part++)
        if (profile_mean(self, profile_part_metric(part)) >
            profile_mean(self, profile_part_metric(most)))
            most = part;
    double all = profile_mean(self, PROFILE_TIME);
    g_autofree char *samples =
        g_strdup_printf(" (%s samples)", format_count((double)self->stacks->total).text);
    document_finding(doc, self->row->arm,
                     "%s per operation under perf. The largest part is the %s, at %s%s.",
                     format_ns(all).text, part_name(most),
                     format_percent(profile_mean(self, profile_part_metric(most)) / all).text,
                     self->stacks->total > 0 ? samples : "");
}

static void add_difference(document *doc, const job_profile *profile) {
    stats_estimate ratio = estimate_ratio(profile->arms[1].row, profile->arms[0].row, PROFILE_TIME);
    stats_verdict verdict = stats_judge_ratio(ratio);
    if (verdict == STATS_UNKNOWN) {
        document_finding(doc, "Difference", "There are too few rounds to compare the arms.");
        return;
    }
    profile_part most = 0;
    double largest = 0, direction = ratio.value > 1 ? 1 : -1;
    for (profile_part part = 0; part < PART_COUNT; part++) {
        double gap = direction * profile_difference(profile, profile_part_metric(part)).value;
        most = gap > largest ? part : most;
        largest = MAX(largest, gap);
    }
    g_autofree char *reason =
        verdict == STATS_SAME ? g_strdup(", which is the same")
        : verdict == STATS_UNRESOLVED
            ? g_strdup(", which is unresolved; more `--rounds` narrow that")
            : g_strdup_printf(". The %s explains the most: %s %s per operation", part_name(most),
                              format_ns(largest).text, direction > 0 ? "more" : "less");
    document_finding(doc, "Difference", "%s takes %s the time of %s (%s)%s.",
                     profile->arms[1].row->arm, format_ratio(ratio.value).text,
                     profile->arms[0].row->arm, format_interval(ratio).text, reason);
}

static void plot_parts(document *doc, const job_profile *profile) {
    g_autofree char *title = g_strconcat("Where the time goes in ", profile->workload, NULL);
    plot *figure = plot_new(PLOT_STACKED_BARS,
                            (plot_options){.title = title, .x_label = "CPU time (ns/operation)"});
    for (profile_part part = 0; part < PART_COUNT; part++) {
        const char *metric = profile_part_metric(part);
        const arm_profile *last = &profile->arms[profile->arm_count - 1];
        if (profile_mean(&profile->arms[0], metric) + profile_mean(last, metric) == 0)
            continue;
        plot_series(figure, part_name(part), (plot_style){.colour = flame_part_colour(part)});
        for (const arm_profile *each = profile->arms; each <= last; each++)
            plot_value(figure, each->row->arm, profile_mean(each, metric), NAN, NAN);
    }
    g_autofree char *name = g_strconcat(profile->workload, "-parts", NULL);
    document_plot(doc, name, NULL, figure);
}

static flame_tree tree_of(const arm_profile *self) {
    return (flame_tree){self->stacks, profile_sample_weight(self)};
}

static void add_flame_graph(document *doc, const arm_profile *self, const arm_profile *baseline,
                            const char *script) {
    const char *workload = self->row->workload;
    flame_tree other = tree_of(baseline != NULL ? baseline : self);
    g_autofree char *title =
        g_strconcat(workload, " on ", self->row->arm, baseline != NULL ? ", against " : NULL,
                    baseline != NULL ? baseline->row->arm : NULL, NULL);
    g_autofree char *svg =
        flame_graph_svg(title, tree_of(self), baseline != NULL ? &other : NULL, script);
    g_autofree char *name =
        g_strjoin("-", workload, self->row->arm, baseline != NULL ? "difference" : "flame", NULL);
    document_figure(doc, name, NULL, svg);
}

static void add_job(document *doc, const job_profile *profile, bool kept_stacks, bool sees_kernel,
                    const char *script) {
    const arm_profile *first = profile->arms, *end = first + profile->arm_count;
    document_heading(doc, 1, "%s", profile->workload);
    bool has_times = true, has_stacks = true;
    for (const arm_profile *each = first; each < end; each++) {
        if (each->row->error != NULL) {
            document_warning(doc, "It failed on %s: %s", each->row->arm, each->row->error);
            return;
        }
        if (kept_stacks)
            check_samples(doc, each);
        has_times &= !isnan(profile_mean(each, PROFILE_TIME));
        has_stacks &= each->stacks->total > 0;
    }
    if (!has_times) {
        add_table_of_events(doc, profile);
        return;
    }
    for (const arm_profile *each = first; each < end; each++)
        add_largest_part(doc, each);
    if (profile->arm_count > 1)
        add_difference(doc, profile);
    plot_parts(doc, profile);
    add_table_of_parts(doc, profile, sees_kernel);
    add_table_of_events(doc, profile);
    if (!has_stacks)
        return;
    for (const arm_profile *each = first; each < end; each++) {
        document_heading(doc, 2, "Top functions on %s", each->row->arm);
        add_flame_graph(doc, each, NULL, script);
        add_table_of_functions(doc, each);
    }
    if (profile->arm_count == 1)
        return;
    document_heading(doc, 2, "What differs");
    add_table_of_changes(doc, profile);
    /* A graph cannot show stacks that only the other arm has, so it draws the dearer one. */
    bool swap = profile_mean(first, PROFILE_TIME) > profile_mean(first + 1, PROFILE_TIME);
    add_flame_graph(doc, &first[!swap], &first[swap], script);
}

static void add_folded(publication *into, const arm_profile *self) {
    g_autofree char *stem = g_strjoin("-", self->row->workload, self->row->arm, NULL);
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.", '-');
    g_autofree char *name = g_strdup_printf("%.*s.folded", LONGEST_FILE_STEM, stem);
    for (guint copy = 2; g_hash_table_contains(into->files, name); copy++) {
        g_free(name);
        name = g_strdup_printf("%.*s-%u.folded", LONGEST_FILE_STEM, stem, copy);
    }
    publication_add_text(into, name, call_tree_folded(self->stacks));
}

bool profile_draw(const results_run *run, publication *into, GError **error) {
    g_autofree char *script = NULL;
    g_autofree char *path = g_build_filename(installation_own_prefix(), OBJBENCH_SHARE, "profile",
                                             "flame_graph.js", NULL);
    if (!g_file_get_contents(path, &script, NULL, error))
        return false;
    document *doc = into->page = document_new("Profile");
    if (!run->complete)
        document_warning(doc, "The profile stopped early, so it has fewer rounds than planned.");
    for (guint i = 0; i < run->warnings->len; i++)
        document_warning(doc, "%s", (const char *)run->warnings->pdata[i]);
    bool kept_stacks = results_section(run, "profile") != NULL;
    bool sees_kernel = g_strcmp0(results_context(run, "perf_sampled"), "user") != 0;
    g_autoptr(GArray) profiles = profiles_of(run);
    for (guint i = 0; i < profiles->len; i++) {
        const job_profile *profile = &g_array_index(profiles, job_profile, i);
        add_job(doc, profile, kept_stacks, sees_kernel, script);
        for (guint side = 0; kept_stacks && side < profile->arm_count; side++)
            add_folded(into, &profile->arms[side]);
    }
    document_note(doc, "Only the measured region is sampled. Sampling slows it, so take times from "
                       "`objbench run`. Intervals are 95%%, from paired rounds.");
    if (!kept_stacks || run->notes->len > 0)
        document_heading(doc, 1, "What is missing");
    if (!kept_stacks)
        document_item(doc, "Functions and flame graphs: these results were stored without stacks.");
    for (guint i = 0; i < run->notes->len; i++)
        document_item(doc, "%s", (const char *)run->notes->pdata[i]);
    return true;
}
