/* Lists of arms: all that there are, and those that a user asked for. */
#include "arms.h"
#include "errors.h"
#include "user_allocators.h"

#include <string.h>

static GPtrArray *allocators_of(const installation *install, const arm_extras *extras,
                                GError **error) {
    return user_allocators_parse(install, extras != NULL ? extras->allocators : NULL, error);
}

static void add_pair(GPtrArray *catalogue, const char *name, const char *missing) {
    g_autofree char *without = g_strconcat(name, ARM_NO_FREELIST, NULL);
    named_texts_add(catalogue, name, missing);
    named_texts_add(catalogue, without, missing);
}

static void add_presets(GPtrArray *catalogue, const runner_info *runner) {
    for (guint i = 0; i < runner->presets->len; i++)
        named_texts_add(catalogue, named_text_at(runner->presets, i)->name, NULL);
}

GPtrArray *arms_offered(const installation *install, const arm_extras *extras, GError **error) {
    g_autoptr(GPtrArray) own = allocators_of(install, extras, error);
    if (own == NULL)
        return NULL;
    GPtrArray *catalogue = named_texts_new();
    for (guint i = 0; i < install->runners->len; i++) {
        const runner_info *runner = install->runners->pdata[i];
        if (!runner->is_interpreter && strcmp(runner->backend, "preload") != 0) {
            add_pair(catalogue, runner->backend, runner->missing);
            add_presets(catalogue, runner);
        }
    }
    for (guint i = 0; i < own->len; i++)
        add_pair(catalogue, named_text_at(own, i)->name, NULL);
    const runner_info *cpython = installation_runner(install, "cpython");
    const char *real[] = {"cpython", "cpython-malloc", "cpython-mimalloc"};
    for (size_t i = 0; i < G_N_ELEMENTS(real); i++)
        named_texts_add(catalogue, real[i], cpython->missing);
    return catalogue;
}

/* By name, by its -nofreelist form, or as what lies beneath. */
static bool uses(const char *text, const char *allocator) {
    g_auto(arm_spec) spec = {0};
    (void)arm_spec_parse(&spec, text, NULL);
    return strcmp(spec.base, allocator) == 0 ||
           g_strcmp0(arm_spec_setting(&spec, ARM_BENEATH), allocator) == 0;
}

static GPtrArray *listed_names(const char *list, const GPtrArray *own, GError **error) {
    g_autoptr(GPtrArray) names = named_texts_new();
    g_auto(GStrv) texts = arm_list_split(list);
    for (char **text = texts; *text != NULL; text++)
        if (named_texts_find(names, *text) == NULL)
            named_texts_add(names, *text, NULL);
    if (names->len == 0) {
        (void)fail_input(error, "--arms names no arm; 'objbench list' shows them");
        return NULL;
    }
    for (guint i = 0; i < own->len; i++) {
        bool mentioned = false;
        for (char **text = texts; *text != NULL; text++)
            mentioned |= uses(*text, named_text_at(own, i)->name);
        if (!mentioned)
            add_pair(names, named_text_at(own, i)->name, NULL);
    }
    return g_steal_pointer(&names);
}

static bool is_users(const char *text, const GPtrArray *own) {
    for (guint i = 0; i < own->len; i++)
        if (uses(text, named_text_at(own, i)->name))
            return true;
    return false;
}

GPtrArray *arms_prepare(const installation *install, const char *list, const arm_extras *extras,
                        GPtrArray *left_out, GError **error) {
    g_autoptr(GPtrArray) own = allocators_of(install, extras, error);
    if (own == NULL)
        return NULL;
    g_autoptr(GPtrArray) names =
        list != NULL ? listed_names(list, own, error) : arms_offered(install, extras, error);
    if (names == NULL)
        return NULL;
    g_autoptr(GPtrArray) arms = g_ptr_array_new_with_free_func((GDestroyNotify)arm_free);
    g_autoptr(GError) problem = NULL;
    for (guint i = 0; i < names->len; i++) {
        const named_text *entry = names->pdata[i];
        if (entry->text != NULL) {
            if (left_out != NULL)
                named_texts_add(left_out, entry->name, entry->text);
            continue;
        }
        g_clear_error(&problem);
        arm *prepared = arm_prepare(install, entry->name, extras, &problem);
        if (prepared != NULL) {
            g_ptr_array_add(arms, prepared);
        } else if (list != NULL || left_out == NULL || is_users(entry->name, own)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return NULL;
        } else {
            named_texts_add(left_out, entry->name, problem->message);
        }
    }
    if (arms->len > 0)
        return g_steal_pointer(&arms);
    (void)fail_run(error, "no arm can run; 'objbench list' says why");
    return NULL;
}

void arms_store_environment(const GPtrArray *arms, results_run *run) {
    g_auto(GStrv) dropped = environment_dropped_tuning();
    for (char **entry = dropped; *entry != NULL; entry++)
        results_add_warning(run,
                            "`%s` is in the environment, but no arm inherits it. To measure it, "
                            "write %s.",
                            *entry,
                            g_str_has_prefix(*entry, "LD_PRELOAD=") ? "`--allocator NAME=LIB.so`"
                                                                    : "`ARM:env.NAME=VALUE`");
    g_autoptr(GPtrArray) libraries = g_ptr_array_new();
    for (guint i = 0; i < arms->len; i++)
        if (((const arm *)arms->pdata[i])->library != NULL)
            g_ptr_array_add(libraries, ((const arm *)arms->pdata[i])->library);
    g_auto(GStrv) inherited = environment_inherited_tuning(libraries);
    g_autofree char *text = g_strjoinv(" ", inherited);
    results_set_context(run, "environment", *text != '\0' ? text : NULL);
}
