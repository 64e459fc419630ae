#include "sweep.h"

#include "errors.h"
#include "model.h"
#include "trace_format.h"
#include "user_hashes.h"

#include <oc/config.h>
#include <string.h>

void sweep_free(sweep *self) {
    g_free(self->setting);
    g_ptr_array_unref(self->values);
    g_ptr_array_unref(self->arms);
    g_free(self);
}

void sweep_append_setting(GString *text, const char *setting, const char *value) {
    if (!g_str_equal(setting, SWEEP_ALL_FREELISTS)) {
        g_string_append_printf(text, ":%s=%s", setting, value);
        return;
    }
    /* A trace knows every list of the core, and more. Neighbours may share a setting. */
    g_string_append_printf(text, ":freelist.tuple=%s", value);
    for (trace_list list = TRACE_LIST_INT; list < TRACE_LISTS; list++)
        if (!g_str_equal(trace_lists[list].name, trace_lists[list - 1].name))
            g_string_append_printf(text, ":freelist.%s=%s", trace_lists[list].name, value);
}

/* The runner that lists the setting as its own, or NULL for a setting of the core. */
static const runner_info *owner_of(const sweep *self) {
    for (guint i = 0; i < self->install->runners->len; i++) {
        const runner_info *runner = self->install->runners->pdata[i];
        if (runner->missing == NULL && named_texts_find(runner->settings, self->setting) != NULL)
            return runner;
    }
    return NULL;
}

/* All lists together, and the tuples of one length, are described by another entry. NULL for a
 * variable, and for what is unknown. */
static const setting_info *facts_of(const char *setting, const arm *base) {
    const char *name = g_str_equal(setting, SWEEP_ALL_FREELISTS) ? "freelist.tuple" : setting;
    const oc_config_setting *entry = oc_config_find(name);
    return arm_setting(base, entry != NULL ? entry->name : name);
}

const char *sweep_own_workloads(const sweep *self) {
    return self->facts != NULL ? self->facts->workloads : NULL;
}

void sweep_keep_jobs(const sweep *self, GPtrArray *jobs) {
    for (guint j = jobs->len; j-- > 0;) {
        bool is_varied = false;
        for (guint base = 0; base < sweep_base_count(self); base++)
            for (guint value = 0; value < self->values->len; value++)
                is_varied |= arm_runs(sweep_arm(self, base, value), jobs->pdata[j]);
        if (!is_varied)
            g_ptr_array_remove_index(jobs, j);
    }
}

static gint by_number(gconstpointer left, gconstpointer right) {
    guint64 a = g_ascii_strtoull(*(char *const *)left, NULL, 10);
    guint64 b = g_ascii_strtoull(*(char *const *)right, NULL, 10);
    return (a > b) - (a < b);
}

static bool read_values(sweep *self, const char *list, GError **error) {
    g_auto(GStrv) values = g_strsplit(list, ",", -1);
    for (char **value = values; *value != NULL; value++) {
        if (*g_strstrip(*value) == '\0' ||
            g_ptr_array_find_with_equal_func(self->values, *value, g_str_equal, NULL))
            continue;
        if (strpbrk(*value, ":=") != NULL)
            return fail_input(error, "a sweep varies one setting; give fixed ones in --arms, as in "
                                     "--arms pymalloc:hash_cache=off");
        if (self->values->len == SWEEP_MAX_VALUES)
            return fail_input(error, "a sweep takes at most %d values", SWEEP_MAX_VALUES);
        g_ptr_array_add(self->values, g_strdup(*value));
    }
    if (self->is_capacity)
        g_ptr_array_sort(self->values, by_number);
    return self->values->len > 0 ||
           fail_input(error, "give the values to try, as in %s=V1,V2", self->setting);
}

/* The backends that could lie beneath the arm. */
static char *mallocs_of(const sweep *self) {
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < self->install->runners->len; i++) {
        const runner_info *runner = self->install->runners->pdata[i];
        g_autofree char *library = arm_malloc_library(self->install, runner->backend, NULL, NULL);
        if (library != NULL && !runner->is_interpreter)
            g_string_append_printf(list, "%s,", runner->backend);
    }
    return g_string_free(list, false);
}

static bool choose_values(sweep *self, const arm *base, GError **error) {
    if (g_str_equal(self->setting, ARM_BENEATH)) {
        g_autofree char *mallocs = mallocs_of(self);
        return read_values(self, mallocs, error);
    }
    if (g_str_equal(self->setting, ARM_GC_FREEZE))
        return read_values(self, "exit", error);
    g_autofree char *hashes = user_hashes_values(base->hashes, self->setting, ",");
    if (*hashes != '\0')
        return read_values(self, hashes, error);
    const setting_info *facts = self->facts;
    if (facts == NULL && !g_str_has_prefix(self->setting, ARM_VARIABLE_PREFIX))
        return fail_input(error, "%s has no setting '%s'; 'objbench list --settings' shows them",
                          base->name, self->setting);
    return read_values(
        self, facts != NULL && facts->sweep_values != NULL ? facts->sweep_values : "", error);
}

static arm *resolve_with(const sweep *self, const arm *base, const char *settings, GError **error) {
    g_autofree char *spec = g_strconcat(base->name, settings, NULL);
    return arm_prepare(self->install, spec, self->extras, error);
}

arm *sweep_resolve_variant(const sweep *self, const char *settings, GError **error) {
    return resolve_with(self, sweep_base(self, 0), settings, error);
}

static bool add_arms(sweep *self, const arm *base, GError **error) {
    if (self->is_capacity && !base->freelists)
        return fail_input(error, "%s has its freelists off, so no capacity would change anything",
                          base->name);
    for (guint i = 0; i < self->values->len; i++) {
        g_autoptr(GString) settings = g_string_new(NULL);
        sweep_append_setting(settings, self->setting, self->values->pdata[i]);
        arm *variant = resolve_with(self, base, settings->str, error);
        if (variant == NULL)
            return false;
        /* Spelled out, all the freelists would make a name of several lines. */
        g_free(variant->name);
        variant->name = sweep_variant_name(base->name, self->setting, self->values->pdata[i]);
        g_ptr_array_add(self->arms, variant);
    }
    return true;
}

static bool names_are_unique(const GPtrArray *arms, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < arms->len; i++) {
        const arm *each = arms->pdata[i];
        if (!g_hash_table_add(seen, each->name))
            return fail_input(error, "the sweep itself makes the arm %s; drop it from --arms",
                              each->name);
    }
    return true;
}

sweep *sweep_new(const installation *install, const char *request, const char *base_arms,
                 const arm_extras *extras, GError **error) {
    const char *equals = strchr(request, '=');
    g_autoptr(sweep) self = g_new(sweep, 1);
    *self = (sweep){.setting = g_strstrip(g_strndup(request, strcspn(request, "="))),
                    .values = g_ptr_array_new_with_free_func(g_free),
                    .arms = g_ptr_array_new_with_free_func((GDestroyNotify)arm_free),
                    .install = install,
                    .extras = extras};
    g_autofree char *usual = arm_extras_pythons_or(
        extras, owner_of(self) != NULL ? owner_of(self)->backend : RESULTS_REFERENCE_ARM);
    if (base_arms == NULL)
        base_arms = usual;

    g_autoptr(GPtrArray) bases = arms_prepare(install, base_arms, extras, NULL, error);
    if (bases == NULL)
        return NULL;
    self->facts = facts_of(self->setting, bases->pdata[0]);
    self->is_capacity = self->facts != NULL && self->facts->is_capacity;
    if (!(equals != NULL ? read_values(self, equals + 1, error)
                         : choose_values(self, bases->pdata[0], error)))
        return NULL;
    while (bases->len > 0) {
        arm *base = g_ptr_array_steal_index(bases, 0);
        g_ptr_array_add(self->arms, base);
        if (!add_arms(self, base, error))
            return NULL;
    }
    return names_are_unique(self->arms, error) ? g_steal_pointer(&self) : NULL;
}
