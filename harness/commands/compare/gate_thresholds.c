#include "gate_thresholds.h"

#include "errors.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

static gate_metric_kind kind_of(const metric_facts *facts) {
    if (facts->unit == UNIT_NS_PER_OP)
        return strcmp(facts->pattern, METRIC_WALL_TIME) == 0 ? KIND_WALL_TIME : KIND_TIME;
    if (facts->is_resident)
        return strcmp(facts->pattern, METRIC_SETTLED_RSS) == 0 ? KIND_SETTLED_RSS : KIND_RSS;
    return strcmp(facts->pattern, METRIC_INSTRUCTIONS) == 0 ? KIND_INSTRUCTIONS : KIND_COUNT;
}

static gate_metric *add_metric(gate_thresholds *self, const char *name, const char *key,
                               gate_metric_kind kind) {
    static const double usual[] = {
        [KIND_INSTRUCTIONS] = 0.01, [KIND_SETTLED_RSS] = 0.03, [KIND_RSS] = 0.03,
        [KIND_WALL_TIME] = 0.10,    [KIND_TIME] = 0.10,        [KIND_COUNTER] = NAN};
    gate_metric *added = g_new(gate_metric, 1);
    *added = (gate_metric){g_strdup(name), g_strdup(key), kind, .threshold = usual[kind]};
    g_ptr_array_add(self->metrics, added);
    return added;
}

static void add_our_metrics(gate_thresholds *self) {
    for (gate_metric_kind kind = KIND_TIME; kind > KIND_CHECKSUM; kind--) {
        const metric_facts *facts;
        for (unsigned i = 0; (facts = metric_declared_at(i)) != NULL; i++) {
            if (facts->judged_as == NULL || kind_of(facts) != kind)
                continue;
            gate_metric *added = add_metric(self, facts->judged_as, facts->pattern, kind);
            added->higher_is_better = facts->direction == HIGHER_IS_BETTER;
            added->is_optional = facts->is_optional;
        }
    }
    add_metric(self, "checksum", "checksum", KIND_CHECKSUM);
}

static void metric_free(gpointer data) {
    gate_metric *self = data;
    g_free(self->name);
    g_free(self->key);
    g_free(self);
}

static void rule_free(gpointer data) {
    gate_rule *self = data;
    g_free(self->spec);
    g_free(self->metric);
    g_free(self->globs);
    g_free(self);
}

static bool names_metric(const char *name, bool is_counter, const gate_metric *metric) {
    if (is_counter || metric->kind == KIND_COUNTER)
        return is_counter && metric->kind == KIND_COUNTER && strcmp(name, metric->name) == 0;
    return strcmp(name, metric->name) == 0 || strcmp(name, metric->key) == 0 ||
           (strcmp(name, "rss") == 0 && gate_metric_is_rss(metric)) ||
           (strcmp(name, "counts") == 0 && metric->kind == KIND_COUNT);
}

const gate_metric *gate_metric_named(const gate_thresholds *self, const char *name,
                                     bool is_counter) {
    for (guint i = 0; i < self->metrics->len; i++)
        if (names_metric(name, is_counter, self->metrics->pdata[i]))
            return self->metrics->pdata[i];
    return NULL;
}

const gate_metric *gate_add_counter(gate_thresholds *self, const char *name,
                                    bool higher_is_better) {
    const gate_metric *known = gate_metric_named(self, name, true);
    if (known != NULL)
        return known;
    g_autofree char *key = g_strconcat(COUNTER_PREFIX, name, NULL);
    gate_metric *added = add_metric(self, name, key, KIND_COUNTER);
    added->higher_is_better = higher_is_better;
    return added;
}

static bool refuse_metric(const gate_thresholds *self, const char *name, GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; i < self->metrics->len; i++)
        g_string_append_printf(known, "%s, ", ((const gate_metric *)self->metrics->pdata[i])->name);
    return fail_input(error,
                      "there is no metric '%s'; choose from %srss and counts. For a counter, say "
                      "which way is better, as in %s=5:lower or %s=5:higher",
                      name, known->str, name, name);
}

/* `direction` is NULL if the rule gives none. */
static bool find_metric(gate_thresholds *all, gate_rule *self, const char *direction,
                        GError **error) {
    self->is_counter = direction != NULL || gate_metric_named(all, self->metric, true) != NULL;
    if (direction == NULL)
        return gate_metric_named(all, self->metric, self->is_counter) != NULL ||
               refuse_metric(all, self->metric, error);
    bool higher = strcmp(direction, "higher") == 0;
    if (!higher && strcmp(direction, "lower") != 0)
        return fail_input(error, "what is better is 'lower' or 'higher', not '%s'", direction);
    return gate_add_counter(all, self->metric, higher)->higher_is_better == higher ||
           fail_input(error, "an earlier threshold gives %s the other direction", self->metric);
}

static bool parse_rule(gate_thresholds *all, gate_rule *self, GError **error) {
    /* A benchmark's name may hold both ':' and '='. */
    const char *equals = strrchr(self->spec, '=');
    if (equals == NULL || equals[1] == '\0')
        return fail_input(error, "write METRIC[:GLOB]=PERCENT, as in time=5 or rss:heap/*=10");
    g_autofree char *target = g_strndup(self->spec, (gsize)(equals - self->spec));
    const char *colon = strchr(target, ':');
    self->metric = g_strstrip(g_strndup(target, strcspn(target, ":")));
    self->globs = colon != NULL ? g_strdup(colon + 1) : NULL;
    g_auto(GStrv) parts = g_strsplit(equals + 1, ":", 2);
    if (!find_metric(all, self, parts[1] != NULL ? g_strstrip(parts[1]) : NULL, error))
        return false;

    const char *value = g_strstrip(parts[0]);
    bool off = strcmp(value, "off") == 0;
    if (!off && !self->is_counter && strcmp(self->metric, "checksum") == 0)
        return fail_input(error, "a checksum is equal or not; it can only be switched off");
    if (!off && !g_regex_match_simple("^(\\d{1,6}\\.?\\d*|\\.\\d+) *%?\\z", value, G_REGEX_RAW, 0))
        return fail_input(error, "'%s' is not a percentage such as 2.5, nor 'off'", value);
    self->threshold = off ? NAN : g_ascii_strtod(value, NULL) / 100;
    return true;
}

gate_thresholds *gate_thresholds_parse(const char *const *specs, GError **error) {
    g_autoptr(gate_thresholds) self = g_new(gate_thresholds, 1);
    *self = (gate_thresholds){.metrics = g_ptr_array_new_with_free_func(metric_free),
                              .rules = g_ptr_array_new_with_free_func(rule_free),
                              .rss_floor_bytes = NAN,
                              .few_samples_limit = GATE_FEW_SAMPLES_LIMIT};
    add_our_metrics(self);
    for (; specs != NULL && *specs != NULL; specs++) {
        gate_rule *added = g_new0(gate_rule, 1);
        added->spec = g_strdup(*specs);
        g_ptr_array_add(self->rules, added);
        if (!parse_rule(self, added, error)) {
            g_prefix_error(error, "--threshold %s: ", *specs);
            return NULL;
        }
    }
    return g_steal_pointer(&self);
}

void gate_thresholds_free(gate_thresholds *self) {
    g_ptr_array_unref(self->metrics);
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

static bool picks_any(const char *glob, const GPtrArray *names) {
    for (guint i = 0; i < names->len; i++)
        if (gate_globs_pick(glob, names->pdata[i]))
            return true;
    return false;
}

bool gate_globs_check(const char *option, const char *globs, const GPtrArray *names,
                      GError **error) {
    if (globs == NULL || (*globs != '\0' && g_ptr_array_find_with_equal_func(
                                                (GPtrArray *)names, globs, g_str_equal, NULL)))
        return true;
    g_auto(GStrv) list = g_strsplit(globs, ",", -1);
    bool named = false;
    for (char **glob = list; *glob != NULL; glob++) {
        if (*g_strstrip(*glob) == '\0')
            continue;
        if (!picks_any(*glob, names))
            return fail_input(error, "%s: nothing matches '%s'", option, *glob);
        named = true;
    }
    return named || fail_input(error, "%s needs a name or a glob", option);
}

const gate_rule *gate_rule_for(const gate_thresholds *self, const gate_metric *metric,
                               const char *workload) {
    for (guint i = self->rules->len; i-- > 0;) {
        const gate_rule *each = self->rules->pdata[i];
        if (names_metric(each->metric, each->is_counter, metric) &&
            gate_globs_pick(each->globs, workload))
            return each;
    }
    if (metric->kind != KIND_WALL_TIME)
        return NULL;
    const gate_rule *of_time =
        gate_rule_for(self, gate_metric_named(self, "time", false), workload);
    return of_time != NULL && of_time->threshold < metric->threshold ? NULL : of_time;
}

bool gate_rule_names(const gate_rule *rule, const gate_metric *metric) {
    return rule != NULL &&
           (strcmp(rule->metric, metric->name) == 0 || strcmp(rule->metric, metric->key) == 0);
}

bool gate_rule_covers(const gate_rule *rule, const gate_metric *metric) {
    return rule != NULL && names_metric(rule->metric, rule->is_counter, metric);
}

double gate_threshold(const gate_thresholds *self, const gate_metric *metric,
                      const char *workload) {
    const gate_rule *rule = gate_rule_for(self, metric, workload);
    return rule != NULL ? rule->threshold : metric->threshold;
}

bool gate_judges(const gate_thresholds *self, gate_metric_kind kind, const char *workload) {
    for (guint i = 0; i < self->metrics->len; i++) {
        const gate_metric *metric = self->metrics->pdata[i];
        if (metric->kind == kind && !isnan(gate_threshold(self, metric, workload)))
            return true;
    }
    return false;
}

bool gate_thresholds_check(const gate_thresholds *self, const GPtrArray *workloads,
                           GError **error) {
    for (guint i = 0; i < self->rules->len; i++) {
        const gate_rule *each = self->rules->pdata[i];
        g_autofree char *option = g_strconcat("--threshold ", each->spec, NULL);
        if (!gate_globs_check(option, each->globs, workloads, error))
            return false;
    }
    return true;
}

/* Since Linux 6.2 each CPU holds back a batch of pages from the count. A process of ours runs on
 * few of a large machine's CPUs, and a floor for all of them would hide real growth. */
double gate_rss_floor(double cpus, double page_bytes) {
    enum { LEAST_BATCH_PAGES = 32, FEWEST_CPUS = 2, MOST_CPUS_VISITED = 8 };
    return fmax(LEAST_BATCH_PAGES, 2 * cpus) * page_bytes *
           fmin(fmax(cpus, FEWEST_CPUS), MOST_CPUS_VISITED);
}
