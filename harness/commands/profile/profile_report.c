#include "profile_report.h"

#include "estimate.h"
#include "flame_graph.h"
#include "format.h"
#include "output_file.h"
#include "plot.h"
#include "profile_tables.h"

#include <math.h>

/* With fewer, a share of a half is uncertain by over 5 points. */
enum { FEW_SAMPLES = 400 };
enum { LONGEST_FILE_STEM = 200 };

static void add_what_is_missing(document *doc, const profile_tools *tools) {
    if (tools->sees_kernel && tools->has_counters && tools->no_strace == NULL)
        return;
    document_heading(doc, 1, "What is missing");
    if (!tools->sees_kernel)
        document_item(doc, "Kernel functions: perf may sample only user mode for this user. The "
                           "kernel's time is estimated as the CPU time that no sample covers, and "
                           "the stacks leave it out. To see it, run as root or after "
                           "`sudo sysctl kernel.perf_event_paranoid=1`.");
    if (!tools->has_counters)
        document_item(doc, "Hardware counters: this machine offers none, as is usual in a virtual "
                           "one, so there are no cycles, instructions or misses.");
    if (tools->no_strace != NULL)
        document_item(doc,
                      "System calls: counting them needs strace, and leave to use ptrace (%s).",
                      tools->no_strace);
}

/* FALSE if there is nothing to show. */
static gboolean check_samples(document *doc, const arm_profile *self) {
    double taken = (double)self->stacks->total, lost = (double)self->quality.lost;
    const char *name = self->arm->name;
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
    return taken > 0;
}

static void add_largest_part(document *doc, const arm_profile *self) {
    profile_part most = 0;
    for (profile_part part = 1; part < PART_COUNT; part++)
        if (profile_mean(self, profile_part_metric(part)) >
            profile_mean(self, profile_part_metric(most)))
            most = part;
    double all = profile_mean(self, PROFILE_TIME);
    document_finding(doc, self->arm->name,
                     "%s per operation under perf. The largest part is the %s, at %s (%s samples).",
                     format_ns(all).text, part_name(most),
                     format_percent(profile_mean(self, profile_part_metric(most)) / all).text,
                     format_count((double)self->stacks->total).text);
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
        stats_is_tie(verdict)
            ? g_strdup(", which is inside the noise; more `--rounds` narrow that")
            : g_strdup_printf(". The %s explains the most: %s %s per operation", part_name(most),
                              format_ns(largest).text, direction > 0 ? "more" : "less");
    document_finding(doc, "Difference", "%s takes %s the time of %s (%s)%s.",
                     profile->arms[1].arm->name, format_ratio(ratio.value).text,
                     profile->arms[0].arm->name, format_interval(ratio).text, reason);
}

static void plot_parts(document *doc, const job_profile *profile) {
    g_autofree char *title = g_strconcat("Where the time goes in ", profile->job->name, NULL);
    plot *figure = plot_new(PLOT_STACKED_BARS,
                            (plot_options){.title = title, .x_label = "CPU time (ns/operation)"});
    for (profile_part part = 0; part < PART_COUNT; part++) {
        const char *metric = profile_part_metric(part);
        const arm_profile *last = &profile->arms[profile->arm_count - 1];
        if (profile_mean(&profile->arms[0], metric) + profile_mean(last, metric) == 0)
            continue;
        plot_series(figure, part_name(part), (plot_style){.colour = flame_part_colour(part)});
        for (const arm_profile *each = profile->arms; each <= last; each++)
            plot_value(figure, each->arm->name, profile_mean(each, metric), NAN, NAN);
    }
    g_autofree char *name = g_strconcat(profile->job->name, "-parts", NULL);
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
        g_strconcat(workload, " on ", self->arm->name, baseline != NULL ? ", against " : NULL,
                    baseline != NULL ? baseline->arm->name : NULL, NULL);
    g_autofree char *svg =
        flame_graph_svg(title, tree_of(self), baseline != NULL ? &other : NULL, script);
    g_autofree char *name =
        g_strjoin("-", workload, self->arm->name, baseline != NULL ? "difference" : "flame", NULL);
    document_figure(doc, name, NULL, svg);
}

static void add_job(document *doc, const job_profile *profile, gboolean sees_kernel,
                    const char *script) {
    const arm_profile *first = profile->arms, *end = first + profile->arm_count;
    document_heading(doc, 1, "%s", profile->job->name);
    gboolean has_samples = TRUE;
    for (const arm_profile *each = first; each < end; each++)
        has_samples &= check_samples(doc, each);
    if (!has_samples) {
        profile_table_of_events(doc, profile);
        return;
    }
    for (const arm_profile *each = first; each < end; each++)
        add_largest_part(doc, each);
    if (profile->arm_count > 1)
        add_difference(doc, profile);
    plot_parts(doc, profile);
    profile_table_of_parts(doc, profile, sees_kernel);
    profile_table_of_events(doc, profile);
    for (const arm_profile *each = first; each < end; each++) {
        document_heading(doc, 2, "Top functions on %s", each->arm->name);
        add_flame_graph(doc, each, NULL, script);
        profile_table_of_functions(doc, each);
    }
    if (profile->arm_count == 1)
        return;
    document_heading(doc, 2, "What differs");
    profile_table_of_changes(doc, profile);
    /* A graph cannot show stacks that only the other arm has, so it draws the dearer one. */
    gboolean swap = profile_mean(first, PROFILE_TIME) > profile_mean(first + 1, PROFILE_TIME);
    add_flame_graph(doc, &first[!swap], &first[swap], script);
}

document *profile_to_document(const GPtrArray *profiles, const profile_tools *tools,
                              const char *script) {
    document *doc = document_new("Profile");
    for (guint i = 0; i < profiles->len; i++)
        add_job(doc, profiles->pdata[i], tools->sees_kernel, script);
    document_note(doc, "Only the measured region is sampled. Sampling slows it, so take times from "
                       "`objbench run`. Intervals are 95%%, from paired rounds.");
    add_what_is_missing(doc, tools);
    return doc;
}

gboolean profile_write_folded(const GPtrArray *profiles, const char *folder, GError **error) {
    g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < profiles->len; i++) {
        const job_profile *profile = profiles->pdata[i];
        for (guint side = 0; side < profile->arm_count; side++) {
            const arm_profile *self = &profile->arms[side];
            g_autofree char *stem = g_strjoin("-", profile->job->name, self->arm->name, NULL);
            g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.", '-');
            char *name = g_strdup_printf("%.*s.folded", LONGEST_FILE_STEM, stem);
            for (guint copy = 2; g_hash_table_contains(used, name); copy++) {
                g_free(name);
                name = g_strdup_printf("%.*s-%u.folded", LONGEST_FILE_STEM, stem, copy);
            }
            g_hash_table_add(used, name);
            g_autofree char *lines = call_tree_folded(self->stacks);
            if (!output_write_in(folder, name, lines, error))
                return FALSE;
        }
    }
    return TRUE;
}
