#include "gate_thresholds.h"

#include "errors.h"
#include "metric.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

const gate_metric gate_metrics[GATE_METRIC_COUNT] = {
    {"time", METRIC_TIME, KIND_TIME, 0.10},
    {"instructions", METRIC_INSTRUCTIONS, KIND_INSTRUCTIONS, 0.01},
    {"peak_rss", METRIC_PEAK_RSS, KIND_RSS, 0.03},
    {"after_free_rss", METRIC_AFTER_FREE_RSS, KIND_RSS, 0.03},
    {"allocator_calls", METRIC_CALLS, KIND_COUNT, 0},
    {"bytes_requested", "bytes_requested", KIND_COUNT, 0},
    {"freelist_hits", "freelist_hits", KIND_COUNT, 0},
    {"probes", "probes", KIND_COUNT, 0},
    {"comparisons", "comparisons", KIND_COUNT, 0},
    {"checksum", "checksum", KIND_CHECKSUM, 0},
};

typedef struct {
    char *spec, *metric, *globs;
    double threshold;
} rule;

static void rule_free(gpointer data) {
    rule *self = data;
    g_free(self->spec);
    g_free(self->metric);
    g_free(self->globs);
    g_free(self);
}

static bool names_metric(const char *name, const gate_metric *metric) {
    return strcmp(name, metric->name) == 0 || strcmp(name, metric->key) == 0 ||
           (strcmp(name, "rss") == 0 && metric->kind == KIND_RSS) ||
           (strcmp(name, "counts") == 0 && metric->kind == KIND_COUNT);
}

static bool check_metric(const char *name, GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < GATE_METRIC_COUNT; i++) {
        if (names_metric(name, &gate_metrics[i]))
            return true;
        g_string_append_printf(known, "%s, ", gate_metrics[i].name);
    }
    return fail_input(error, "there is no metric '%s'; choose from %srss and counts", name,
                      known->str);
}

static bool parse_rule(rule *self, GError **error) {
    /* A benchmark's name may hold both ':' and '='. */
    const char *equals = strrchr(self->spec, '=');
    if (equals == NULL)
        return fail_input(error, "write METRIC[:GLOB]=PERCENT, as in time=5 or rss:heap/*=10");
    g_autofree char *target = g_strndup(self->spec, (gsize)(equals - self->spec));
    const char *colon = strchr(target, ':');
    self->metric = g_strstrip(g_strndup(target, strcspn(target, ":")));
    self->globs = colon != NULL ? g_strdup(colon + 1) : NULL;
    if (!check_metric(self->metric, error))
        return false;

    g_autofree char *value = g_strstrip(g_strdup(equals + 1));
    bool off = strcmp(value, "off") == 0;
    if (!off && strcmp(self->metric, "checksum") == 0)
        return fail_input(error, "a checksum is equal or not; it can only be switched off");
    if (!off && !g_regex_match_simple("^(\\d{1,6}\\.?\\d*|\\.\\d+) *%?\\z", value, G_REGEX_RAW, 0))
        return fail_input(error, "'%s' is not a percentage such as 2.5, nor 'off'", value);
    self->threshold = off ? NAN : g_ascii_strtod(value, NULL) / 100;
    return true;
}

gate_thresholds *gate_thresholds_parse(const char *const *specs, GError **error) {
    g_autoptr(gate_thresholds) self = g_new(gate_thresholds, 1);
    self->rules = g_ptr_array_new_with_free_func(rule_free);
    self->rss_floor_bytes = GATE_RSS_FLOOR_KIB * 1024;
    for (; specs != NULL && *specs != NULL; specs++) {
        rule *added = g_new0(rule, 1);
        added->spec = g_strdup(*specs);
        g_ptr_array_add(self->rules, added);
        if (!parse_rule(added, error)) {
            g_prefix_error(error, "--threshold %s: ", *specs);
            return NULL;
        }
    }
    return g_steal_pointer(&self);
}

void gate_thresholds_free(gate_thresholds *self) {
    g_ptr_array_unref(self->rules);
    g_free(self);
}

bool gate_globs_pick(const char *globs, const char *name) {
    /* Other projects' names may hold commas and brackets themselves. */
    if (globs == NULL || strcmp(globs, name) == 0)
        return true;
    g_auto(GStrv) list = g_strsplit(globs, ",", -1);
    for (char **glob = list; *glob != NULL; glob++) {
        size_t length = strlen(g_strstrip(*glob));
        bool names_group = length == strcspn(name, "/") && strncmp(*glob, name, length) == 0;
        if (names_group || strcmp(*glob, name) == 0 || fnmatch(*glob, name, 0) == 0)
            return true;
    }
    return false;
}

double gate_threshold(const gate_thresholds *self, const gate_metric *metric,
                      const char *workload) {
    for (guint i = self->rules->len; i-- > 0;) {
        const rule *each = self->rules->pdata[i];
        if (names_metric(each->metric, metric) && gate_globs_pick(each->globs, workload))
            return each->threshold;
    }
    return metric->threshold;
}

bool gate_judges(const gate_thresholds *self, gate_metric_kind kind, const char *workload) {
    for (size_t i = 0; i < GATE_METRIC_COUNT; i++)
        if (gate_metrics[i].kind == kind &&
            !isnan(gate_threshold(self, &gate_metrics[i], workload)))
            return true;
    return false;
}

GPtrArray *gate_thresholds_unused(const gate_thresholds *self, const GPtrArray *workloads) {
    GPtrArray *unused = g_ptr_array_new();
    for (guint i = 0; i < self->rules->len; i++) {
        const rule *each = self->rules->pdata[i];
        bool used = false;
        for (guint w = 0; !used && w < workloads->len; w++)
            used = gate_globs_pick(each->globs, workloads->pdata[w]);
        if (!used)
            g_ptr_array_add(unused, each->spec);
    }
    return unused;
}
