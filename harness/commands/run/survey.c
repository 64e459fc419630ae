#include "survey.h"

#include <math.h>

#define FEW_LINES 6

bool names_hold(const GPtrArray *names, const char *name) {
    return g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, NULL);
}

char *names_joined(const GPtrArray *names, guint most) {
    guint shown = names->len <= most ? names->len : most - 1;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < shown; i++) {
        const char *separator = i + 1 == names->len ? " and " : ", ";
        g_string_append_printf(text, "%s`%s`", i > 0 ? separator : "", name_at(names, i));
    }
    if (shown < names->len)
        g_string_append_printf(text, " and %u more", names->len - shown);
    return g_string_free(text, false);
}

static void free_group(void *data) {
    survey_group *group = data;
    g_free(group->name);
    g_ptr_array_unref(group->workloads);
    g_free(group);
}

static void list_arms(survey *self, GHashTable *measured) {
    for (guint i = 0; i < self->run->arms->len; i++) {
        const results_arm *arm = results_arm_at(self->run, i);
        if (!g_hash_table_contains(measured, arm->name))
            continue;
        bool is_cpython = arm->spec.is_interpreter;
        g_ptr_array_add(self->arms, arm->name);
        g_ptr_array_add(is_cpython ? self->cpython_arms : self->core_arms, arm->name);
        if (self->reference == NULL || g_str_equal(arm->name, RESULTS_REFERENCE_ARM))
            self->reference = arm->name;
    }
    self->ranked_arms = self->core_arms->len > 1      ? self->core_arms
                        : self->cpython_arms->len > 1 ? self->cpython_arms
                                                      : self->arms;
}

static void list_workloads(survey *self, GHashTable *measured) {
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < self->run->workloads->len; i++) {
        char *workload = results_workload_at(self->run, i)->name;
        if (!g_hash_table_contains(measured, workload))
            continue;
        g_autofree char *name = results_group_of(workload);
        survey_group *group = g_hash_table_lookup(groups, name);
        if (group == NULL) {
            group = g_new(survey_group, 1);
            *group = (survey_group){g_steal_pointer(&name), g_ptr_array_new()};
            g_ptr_array_add(self->groups, group);
            g_hash_table_insert(groups, group->name, group);
        }
        g_ptr_array_add(group->workloads, workload);
        g_ptr_array_add(self->workloads, workload);
    }
}

survey *survey_new(const results_run *run) {
    survey *self = g_new(survey, 1);
    *self = (survey){
        .run = run,
        .arms = g_ptr_array_new(),
        .core_arms = g_ptr_array_new(),
        .cpython_arms = g_ptr_array_new(),
        .workloads = g_ptr_array_new(),
        .groups = g_ptr_array_new_with_free_func(free_group),
    };
    g_autoptr(GHashTable) arms = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) workloads = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < run->rows->len; i++) {
        const results_row *row = results_row_at(run, i);
        if (row->error == NULL && row->series->len > 0) {
            g_hash_table_add(arms, row->arm);
            g_hash_table_add(workloads, row->workload);
        }
    }
    list_arms(self, arms);
    list_workloads(self, workloads);
    return self;
}

void survey_free(survey *self) {
    g_ptr_array_unref(self->arms);
    g_ptr_array_unref(self->core_arms);
    g_ptr_array_unref(self->cpython_arms);
    g_ptr_array_unref(self->workloads);
    g_ptr_array_unref(self->groups);
    g_free(self);
}

const survey_group *survey_find_group(const survey *self, const char *name) {
    for (guint i = 0; i < self->groups->len; i++)
        if (g_str_equal(survey_group_at(self, i)->name, name))
            return survey_group_at(self, i);
    return NULL;
}

double survey_median(const survey *self, const char *workload, const char *arm,
                     const char *metric) {
    return estimate_median(results_standing_row(self->run, workload, arm, metric), metric);
}

/* The reference's figure, or failing that the first that there is. */
static double typical(const survey *self, const char *workload, const char *metric) {
    double value = survey_median(self, workload, self->reference, metric);
    for (guint a = 0; isnan(value) && a < self->arms->len; a++)
        value = survey_median(self, workload, name_at(self->arms, a), metric);
    return value;
}

stats_estimate survey_time(const survey *self, const char *workload, const char *arm) {
    const results_row *row = results_standing_row(self->run, workload, arm, METRIC_TIME);
    const results_row *reference = results_find_row(self->run, workload, self->reference);
    stats_estimate ratio = estimate_ratio(row, reference, METRIC_TIME);
    if (ratio.count == 0 || self->arms->len == 1)
        return estimate_metric(row, METRIC_TIME);
    double level = estimate_median(reference, METRIC_TIME);
    return (stats_estimate){level * ratio.value, level * ratio.low, level * ratio.high,
                            ratio.count};
}

/* Workloads may have had different numbers of rounds, so the typical one stands for them. */
stats_verdict survey_judge(const survey *self, stats_estimate ratio, const GPtrArray *workloads,
                           const char *arm, guint comparisons) {
    g_autofree double *rounds = g_new(double, workloads->len + 1);
    size_t count = 0;
    for (guint w = 0; w < workloads->len; w++) {
        const results_series *series = results_find_series(
            results_standing_row(self->run, name_at(workloads, w), arm, METRIC_TIME), METRIC_TIME);
        if (series != NULL)
            rounds[count++] = series->samples->len;
    }
    if (count == 0 || isnan(ratio.low))
        return STATS_UNKNOWN;
    return stats_judge_ratio(stats_widen(ratio, (size_t)stats_median(rounds, count), comparisons));
}

double survey_total(const survey *self, const GPtrArray *workloads, const char *arm,
                    const char *metric) {
    double total = workloads->len > 0 ? 0 : NAN;
    for (guint w = 0; w < workloads->len; w++)
        total += survey_median(self, name_at(workloads, w), arm, metric);
    return total;
}

static GPtrArray *reaching(const survey *self, const GPtrArray *workloads, const char *metric,
                           double least) {
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < workloads->len; i++)
        if (typical(self, name_at(workloads, i), metric) >= least)
            g_ptr_array_add(chosen, workloads->pdata[i]);
    return chosen;
}

GPtrArray *survey_measured(const survey *self, const GPtrArray *workloads, const char *metric) {
    return reaching(self, workloads, metric, -INFINITY);
}

GPtrArray *survey_large(const survey *self, const GPtrArray *workloads) {
    return reaching(self, workloads, METRIC_PEAK_RSS, LARGE_PEAK_BYTES);
}

GPtrArray *survey_like_for_like(const survey *self, const GPtrArray *workloads) {
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < workloads->len; i++)
        if (results_find_workload(self->run, name_at(workloads, i))->headline)
            g_ptr_array_add(chosen, workloads->pdata[i]);
    return chosen;
}

GPtrArray *survey_telling(const survey *self, const survey_group *group) {
    g_autoptr(GPtrArray) allocating =
        reaching(self, group->workloads, METRIC_CALLS_PER_OP, FEWEST_CALLS_PER_OP);
    const GPtrArray *among = allocating->len > 0 ? allocating : group->workloads;
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < among->len; i++)
        if (!results_find_workload(self->run, name_at(among, i))->regrows)
            g_ptr_array_add(chosen, among->pdata[i]);
    if (chosen->len == 0)
        g_ptr_array_extend(chosen, (GPtrArray *)among, NULL, NULL);
    return chosen;
}

bool survey_is_scaled_down(const survey *self) {
    const char *scale = results_context(self->run, "scale");
    return scale != NULL && g_ascii_strtod(scale, NULL) < 1;
}

bool survey_is_program(const survey *self, const char *workload) {
    return results_find_workload(self->run, workload)->is_program;
}

static bool was_run_itself(const survey *self, const GPtrArray *workloads, const char *arm) {
    for (guint w = 0; w < workloads->len; w++) {
        const results_row *row = results_find_row(self->run, name_at(workloads, w), arm);
        if (row != NULL && row->same_as == NULL)
            return true;
    }
    return false;
}

GPtrArray *survey_allocators(const survey *self, const GPtrArray *workloads) {
    bool are_programs = survey_is_program(self, name_at(workloads, 0));
    const GPtrArray *among = are_programs ? self->arms : self->ranked_arms;
    GPtrArray *arms = g_ptr_array_new();
    for (guint a = 0; a < among->len; a++)
        if (!survey_is_twin(self, name_at(among, a)) &&
            (!are_programs || was_run_itself(self, workloads, name_at(among, a))))
            g_ptr_array_add(arms, among->pdata[a]);
    return arms;
}

static const arm_spec *spec_of(const survey *self, const char *arm) {
    return &results_find_arm(self->run, arm)->spec;
}

const char *survey_without_freelists(const survey *self, const char *arm) {
    const arm_spec *with = spec_of(self, arm);
    for (guint i = 0; arm_spec_has_freelists(with) && i < self->arms->len; i++) {
        const arm_spec *other = spec_of(self, name_at(self->arms, i));
        if (!arm_spec_has_freelists(other) && arm_spec_same_but(with, other, "freelists"))
            return name_at(self->arms, i);
    }
    return NULL;
}

bool survey_is_twin(const survey *self, const char *arm) {
    for (guint i = 0; !arm_spec_has_freelists(spec_of(self, arm)) && i < self->arms->len; i++)
        if (g_strcmp0(survey_without_freelists(self, name_at(self->arms, i)), arm) == 0)
            return true;
    return false;
}

bool survey_is_plain_interpreter(const survey *self, const char *arm) {
    const arm_spec *spec = spec_of(self, arm);
    return spec->is_interpreter && spec->settings->len == 0 && spec->variables->len == 0;
}

GPtrArray *survey_arms_for_lines(const survey *self) {
    GPtrArray *arms = g_ptr_array_copy(self->arms, NULL, NULL);
    for (guint i = 0; self->arms->len > FEW_LINES && i < self->arms->len; i++)
        g_ptr_array_remove(arms, (void *)survey_without_freelists(self, name_at(self->arms, i)));
    return arms;
}
