/* "What freelists buy": each arm against its twin without them. */
#include "lead.h"
#include "parts.h"

#include <math.h>

/* The arms that have a twin; both lists each of them followed by its twin. */
typedef struct {
    const survey *facts;
    GPtrArray *with, *both;
} twins;

static void twins_clear(twins *self) {
    g_ptr_array_unref(self->with);
    g_ptr_array_unref(self->both);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(twins, twins_clear)

static twins find_twins(const survey *facts, const GPtrArray *arms) {
    twins found = {facts, g_ptr_array_new(), g_ptr_array_new()};
    for (guint a = 0; a < arms->len; a++) {
        const char *without = survey_without_freelists(facts, name_at(arms, a));
        if (without == NULL)
            continue;
        g_ptr_array_add(found.with, arms->pdata[a]);
        g_ptr_array_add(found.both, arms->pdata[a]);
        g_ptr_array_add(found.both, (void *)without);
    }
    return found;
}

/* Real CPython runs fewer workloads, so its twins lead only when our core has none. */
static twins leading_twins(const survey *facts) {
    twins core = find_twins(facts, facts->core_arms);
    if (core.with->len > 0)
        return core;
    twins_clear(&core);
    return find_twins(facts, facts->cpython_arms);
}

/* With freelists over without, for each arm that has a twin. Free with g_free. */
static stats_estimate *ratios_of(const twins *pairs, const GPtrArray *workloads,
                                 const char *metric) {
    g_autoptr(GPtrArray) arms = NULL, common = NULL;
    ranking_choose(pairs->facts, pairs->both, workloads, metric, &arms, &common);
    stats_estimate *ratios = g_new(stats_estimate, pairs->with->len);
    for (guint i = 0; i < pairs->with->len; i++)
        ratios[i] = estimate_mean_ratio(pairs->facts->run, common, name_at(pairs->both, 2 * i),
                                        name_at(pairs->both, 2 * i + 1), metric);
    return ratios;
}

/* Appends "creating objects takes 25% less time", for the first arm that has a twin. */
static void append_effect(GString *text, const twins *pairs, const survey_group *group,
                          const char *subject) {
    if (group == NULL)
        return;
    const char *with = name_at(pairs->both, 0), *without = name_at(pairs->both, 1);
    stats_estimate ratio =
        estimate_mean_ratio(pairs->facts->run, group->workloads, with, without, METRIC_TIME);
    if (ratio.count == 0)
        return;
    stats_verdict verdict = survey_judge(pairs->facts, ratio, group->workloads, with, 1);
    g_string_append_printf(text, "%s%s takes %s%s", text->len > 0 ? ", and " : "", subject,
                           format_gap(ratio.value, "time").text,
                           verdict == STATS_UNRESOLVED ? " (unresolved)"
                           : verdict == STATS_UNKNOWN  ? " (in one round)"
                                                       : "");
}

void finding_freelists(document *doc, const survey *facts) {
    g_auto(twins) pairs = leading_twins(facts);
    if (pairs.with->len == 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    append_effect(text, &pairs, survey_find_group(facts, "program"), "a Python program");
    append_effect(text, &pairs, survey_find_group(facts, "create"), "creating objects");
    for (guint g = 0; g < facts->groups->len && text->len == 0; g++) {
        g_autofree char *name = g_strdup_printf("`%s`", survey_group_at(facts, g)->name);
        append_effect(text, &pairs, survey_group_at(facts, g), name);
    }
    if (text->len > 0)
        document_finding(doc, "Freelists", "With them, on `%s`, %s.", name_at(pairs.with, 0),
                         text->str);
}

static void add_speed_row(document_table *table, const twins *pairs, const char *title,
                          const GPtrArray *workloads) {
    g_autofree stats_estimate *ratios = ratios_of(pairs, workloads, METRIC_TIME);
    table_row(table);
    table_cell(table, CELL_PLAIN, "%s", title);
    for (guint i = 0; i < pairs->with->len; i++)
        table_speedup_cell(table, ratios[i]);
}

/* A few objects on a freelist can keep whole arenas resident. */
static void add_after_free_row(document_table *table, const twins *pairs, const GPtrArray *large) {
    const char *metric = METRIC_AFTER_FREE_RSS;
    g_autoptr(GPtrArray) arms = NULL, common = NULL;
    ranking_choose(pairs->facts, pairs->both, large, metric, &arms, &common);
    table_row(table);
    table_cell(table, CELL_PLAIN, "RSS after free, summed");
    for (guint i = 0; i < pairs->with->len; i++) {
        double with = survey_total(pairs->facts, common, name_at(pairs->both, 2 * i), metric);
        double without =
            survey_total(pairs->facts, common, name_at(pairs->both, 2 * i + 1), metric);
        double ratio = with > 0 && without > 0 ? with / without : NAN;
        table_memory_ratio_cell(table, (stats_estimate){ratio, NAN, NAN, common->len});
    }
}

static void add_cost_rows(document_table *table, const twins *pairs) {
    g_autoptr(GPtrArray) freed =
        survey_measured(pairs->facts, pairs->facts->workloads, METRIC_AFTER_FREE_RSS);
    g_autoptr(GPtrArray) large = survey_large(pairs->facts, freed);
    if (large->len == 0)
        return;
    g_autofree stats_estimate *ratios = ratios_of(pairs, large, METRIC_PEAK_RSS);
    table_group(table, "Memory with freelists, as a multiple of without");
    table_row(table);
    table_cell(table, CELL_PLAIN, "peak RSS");
    for (guint i = 0; i < pairs->with->len; i++)
        table_memory_ratio_cell(table, ratios[i]);
    add_after_free_row(table, pairs, large);
}

static void add_plot(document *doc, const twins *pairs) {
    const survey *facts = pairs->facts;
    guint count = MIN(facts->groups->len, MAX_PLOTTED_GROUPS);
    g_autoptr(GPtrArray) ratios = g_ptr_array_new_with_free_func(g_free);
    for (guint g = 0; g < count; g++)
        g_ptr_array_add(ratios,
                        ratios_of(pairs, survey_group_at(facts, g)->workloads, METRIC_TIME));
    plot *figure = plot_new(PLOT_DOTS, (plot_options){.x_label = "× as fast with freelists",
                                                      .has_reference = true,
                                                      .reference = 1,
                                                      .log_x = true,
                                                      .panels = true,
                                                      .shared_scale = true});
    for (guint i = 0; i < pairs->with->len; i++) {
        plot_series(figure, name_at(pairs->with, i), plot_arm_style(name_at(pairs->with, i)));
        for (guint g = 0; g < count; g++) {
            stats_estimate speedup = stats_invert(((stats_estimate *)ratios->pdata[g])[i]);
            plot_value(figure, survey_group_at(facts, g)->name, speedup.value, speedup.low,
                       speedup.high);
        }
    }
    document_plot(doc, "freelists",
                  "Geometric means with 95% intervals. Right of the dashed line, freelists help.",
                  figure);
}

/* Whether our core's arm draws on the same allocators as the interpreter's, with nothing tuned. */
static bool is_counterpart(const survey *facts, const char *core, const char *real) {
    const arm_spec *ours = &results_find_arm(facts->run, core)->spec;
    const arm_spec *theirs = &results_find_arm(facts->run, real)->spec;
    return ours->settings->len == 0 && g_strcmp0(ours->allocator, theirs->allocator) == 0;
}

/* Each interpreter that has a twin, after the arm of our core that it answers to. */
static GPtrArray *counterparts(const twins *core, const twins *real) {
    GPtrArray *arms = g_ptr_array_new();
    for (guint c = 0; c < core->with->len; c++) {
        guint start = arms->len;
        for (guint r = 0; r < real->with->len; r++)
            if (is_counterpart(core->facts, name_at(core->with, c), name_at(real->with, r)))
                g_ptr_array_add(arms, real->with->pdata[r]);
        if (arms->len > start)
            g_ptr_array_insert(arms, (int)start, core->with->pdata[c]);
    }
    for (guint r = 0; r < real->with->len; r++)
        if (!names_hold(arms, name_at(real->with, r)))
            g_ptr_array_add(arms, real->with->pdata[r]);
    return arms;
}

static void add_speeds(document_table *table, const twins *pairs, bool like_for_like) {
    const survey *facts = pairs->facts;
    table_column(table, "Workloads", ALIGN_LEFT);
    for (guint i = 0; i < pairs->with->len; i++)
        table_column(table, name_at(pairs->with, i), ALIGN_RIGHT);
    table_group(table, "Times as fast with freelists");
    for (guint g = 0; g < facts->groups->len; g++) {
        const survey_group *group = survey_group_at(facts, g);
        g_autoptr(GPtrArray) alike = survey_like_for_like(facts, group->workloads);
        if (!like_for_like || alike->len > 0)
            add_speed_row(table, pairs, group->name, like_for_like ? alike : group->workloads);
    }
}

static void add_carry_over(document *doc, const survey *facts) {
    g_auto(twins) core = find_twins(facts, facts->core_arms);
    g_auto(twins) real = find_twins(facts, facts->cpython_arms);
    if (core.with->len == 0 || real.with->len == 0)
        return;
    g_autoptr(GPtrArray) arms = counterparts(&core, &real);
    g_auto(twins) pairs = find_twins(facts, arms);
    document_heading(doc, 2, "On our core and on real CPython");
    document_paragraph(
        doc,
        "Each arm of our core is followed by the interpreters on its allocator, over the workloads in which both make the same calls. The closer they are, the better a result on our core carries over.");
    add_speeds(document_add_table(doc), &pairs, true);
}

void part_freelists(document *doc, const survey *facts) {
    g_auto(twins) pairs = leading_twins(facts);
    if (pairs.with->len == 0)
        return;
    document_heading(doc, 1, "What freelists buy");
    document_paragraph(doc, "Each allocator with freelists, against itself without them. A "
                            "workload that allocates nothing cannot gain.");
    add_plot(doc, &pairs);
    document_table *table = document_add_table(doc);
    add_speeds(table, &pairs, false);
    add_cost_rows(table, &pairs);
    add_carry_over(doc, facts);
}
