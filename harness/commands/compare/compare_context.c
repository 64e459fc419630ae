#include "compare_context.h"

#include <string.h>

/* Our own keys and Google Benchmark's. */
static const struct {
    const char *key, *subject;
} watched[] = {
    {"cpu", "machines"},
    {"host", "machines"},
    {"cores", "machines"},
    {"cpu_scaling_enabled", "machines"},
    {"kernel", "systems"},
    {"os", "systems"},
    {"huge_pages", "huge-page modes"},
    {"compiler", "compilers"},
    {"build_type", "builds"},
    {"library_build_type", "builds"},
    {"objbench_version", "versions"},
    {"library_version", "versions"},
};

static const char *const work_keys[] = {"scale", "seed", "hash_seed"};

static bool differ(const char *before, const char *after) {
    return before != NULL && after != NULL && strcmp(before, after) != 0;
}

bool compare_work_differs(const results_run *old, const results_run *new) {
    for (size_t i = 0; i < G_N_ELEMENTS(work_keys); i++)
        if (differ(results_context(old, work_keys[i]), results_context(new, work_keys[i])))
            return true;
    return false;
}

static void warn_if_different(comparison *self, const char *subject, const char *name,
                              const char *old, const char *new) {
    if (differ(old, new))
        g_ptr_array_add(self->warnings,
                        g_strdup_printf("The %s differ: %s is %s in OLD and %s in NEW.", subject,
                                        name, old, new));
}

static void warn_of_key(comparison *self, const char *subject, const char *key) {
    warn_if_different(self, subject, key, results_context(self->old, key),
                      results_context(self->new, key));
}

/* The clock rate is read as a run starts, and wanders on one machine. */
static void warn_of_clock_rate(comparison *self) {
    const char *old = results_context(self->old, "mhz_per_cpu");
    const char *new = results_context(self->new, "mhz_per_cpu");
    double ratio = differ(old, new) ? g_ascii_strtod(new, NULL) / g_ascii_strtod(old, NULL) : 1;
    if (ratio < 0.95 || ratio > 1.05)
        warn_if_different(self, "machines", "mhz_per_cpu", old, new);
}

static void warn_of_arms(comparison *self) {
    for (guint i = 0; i < self->old->arms->len; i++) {
        const results_arm *old = results_arm_at(self->old, i);
        const results_arm *new = results_find_arm(self->new, old->name);
        if (new != NULL && gate_globs_pick(self->options.arms, old->name)) {
            warn_if_different(self, "versions", old->name, old->version, new->version);
            warn_if_different(self, "settings", old->name, old->settings, new->settings);
        }
    }
}

static void add_own_caveats(comparison *self, const results_run *run, const char *side) {
    if (!run->complete)
        g_ptr_array_add(self->warnings, g_strdup_printf("%s is not a complete run.", side));
    if (run->context->len == 0 && !self->options.exact)
        g_ptr_array_add(self->warnings,
                        g_strdup_printf("%s has no context, so its machine is unknown.", side));
    for (guint i = 0; i < run->warnings->len; i++)
        g_ptr_array_add(self->warnings,
                        g_strdup_printf("%s: %s", side, (char *)run->warnings->pdata[i]));
    for (guint i = 0; i < run->notes->len; i++)
        g_ptr_array_add(self->notes, g_strdup_printf("%s: %s", side, (char *)run->notes->pdata[i]));
}

static void warn_of_unused_thresholds(comparison *self) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < self->new->workloads->len; i++)
        g_ptr_array_add(names, results_workload_at(self->new, i)->name);
    g_autoptr(GPtrArray) unused = gate_thresholds_unused(self->options.thresholds, names);
    for (guint i = 0; i < unused->len; i++)
        g_ptr_array_add(self->warnings, g_strdup_printf("The threshold %s matches no workload.",
                                                        (char *)unused->pdata[i]));
}

void compare_add_caveats(comparison *self) {
    for (size_t i = 0; i < G_N_ELEMENTS(work_keys); i++)
        warn_of_key(self, "workloads' inputs", work_keys[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
        warn_of_key(self, watched[i].subject, watched[i].key);
    warn_of_clock_rate(self);
    add_own_caveats(self, self->old, "OLD");
    add_own_caveats(self, self->new, "NEW");
    warn_of_unused_thresholds(self);
    if (self->options.control != NULL || self->options.exact)
        return;
    warn_of_arms(self);
    g_ptr_array_add(self->notes,
                    g_strdup("Stored runs were not measured in turns and have no A/A control, so a "
                             "machine that slowed down between them looks like a regression."));
}
