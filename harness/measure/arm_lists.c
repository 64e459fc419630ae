/* Lists of arms: all that there are, and those that a user asked for. */
#include "arms.h"
#include "errors.h"
#include "jobs.h"
#include "user_allocators.h"

#include <string.h>

/* The pythons come first, so that no allocator takes the name of one. */
static GPtrArray *allocators_of(const installation *install, const arm_extras *extras,
                                GError **error) {
    if (!installation_add_pythons(install, extras != NULL ? extras->pythons : NULL, error))
        return NULL;
    return user_allocators_parse(install, extras != NULL ? extras->allocators : NULL, error);
}

char *arm_extras_pythons_or(const arm_extras *extras, const char *otherwise) {
    const char *const *python = extras != NULL ? extras->pythons : NULL;
    GString *names = g_string_new(python == NULL ? otherwise : "");
    for (; python != NULL && *python != NULL; python++)
        g_string_append_printf(names, "%.*s,", (int)strcspn(*python, "="), *python);
    return g_string_free(names, false);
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

static void add_interpreter(GPtrArray *catalogue, const runner_info *runner) {
    if (runner->missing != NULL || runner_setting(runner, "freelists") != NULL)
        add_pair(catalogue, runner->backend, runner->missing);
    else
        named_texts_add(catalogue, runner->backend, NULL);
    if (runner->missing == NULL) {
        add_presets(catalogue, runner);
        return;
    }
    named_texts_add(catalogue, "cpython-malloc", runner->missing);
    named_texts_add(catalogue, "cpython-mimalloc", runner->missing);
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
    for (guint i = 0; i < install->runners->len; i++)
        if (((const runner_info *)install->runners->pdata[i])->is_interpreter)
            add_interpreter(catalogue, install->runners->pdata[i]);
    return catalogue;
}

/* By name, by its -nofreelist form, or as what lies beneath. */
static bool uses(const char *text, const char *allocator) {
    g_auto(arm_spec) spec = {0};
    (void)arm_spec_parse(&spec, text, NULL);
    return strcmp(spec.base, allocator) == 0 ||
           g_strcmp0(arm_spec_setting(&spec, ARM_BENEATH), allocator) == 0;
}

static bool uses_users_python(const char *text, const runner_info *runner) {
    bool used = uses(text, runner->backend);
    for (guint i = 0; i < runner->presets->len; i++)
        used |= uses(text, named_text_at(runner->presets, i)->name);
    return used && runner->added_as != NULL;
}

static GPtrArray *listed_names(const installation *install, const char *list, const GPtrArray *own,
                               GError **error) {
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
    for (guint i = 0; i < install->runners->len; i++) {
        const runner_info *runner = install->runners->pdata[i];
        bool mentioned = runner->added_as == NULL || strcmp(runner->backend, "cpython") == 0;
        for (char **text = texts; *text != NULL; text++)
            mentioned |= uses_users_python(*text, runner);
        if (!mentioned)
            add_interpreter(names, runner);
    }
    return g_steal_pointer(&names);
}

static bool is_users(const installation *install, const char *text, const GPtrArray *own) {
    for (guint i = 0; i < install->runners->len; i++)
        if (uses_users_python(text, install->runners->pdata[i]))
            return true;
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
    g_autoptr(GPtrArray) names = list != NULL ? listed_names(install, list, own, error)
                                              : arms_offered(install, extras, error);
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
            prepared->is_unasked = list == NULL && !is_users(install, entry->name, own);
            g_ptr_array_add(arms, prepared);
        } else if (list != NULL || left_out == NULL || is_users(install, entry->name, own)) {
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

static void store_workload_differences(const runner_info *runner, bool says_left_out,
                                       const GPtrArray *jobs, results_run *run) {
    g_autoptr(GString) left_out = g_string_new(NULL);
    for (guint i = 0; i < jobs->len; i++) {
        const job *work = jobs->pdata[i];
        const workload_info *own = runner_workload(runner, work->workload->name);
        if (work->workload->is_program)
            continue;
        if (own == NULL)
            g_string_append_printf(left_out, "%s`%s`", left_out->len > 0 ? ", " : "", work->name);
        else if (own->difference != NULL)
            results_add_note(run, "`%s` differs on `%s`: %s.", work->name, runner->backend,
                             own->difference);
    }
    if (says_left_out && left_out->len > 0)
        results_add_note(run, "`%s` cannot run, and so leaves out, %s.", runner->backend,
                         left_out->str);
}

void arms_store_differences(const GPtrArray *arms, const GPtrArray *jobs, results_run *run) {
    bool has_core = false;
    for (guint i = 0; i < arms->len; i++)
        has_core |= !((const arm *)arms->pdata[i])->is_cpython;
    for (guint i = 0; i < arms->len; i++) {
        const runner_info *runner = ((const arm *)arms->pdata[i])->runner;
        const interpreter *python = runner->python;
        if (python == NULL)
            continue;
        bool is_followed = strcmp(python->version, "3.14.8") == 0 && !python->free_threaded;
        if (!is_followed && has_core)
            results_add_warning(run,
                                "`%s` is CPython %s%s, and the core follows 3.14.8 with the GIL, "
                                "so a gap between them may be one between releases.",
                                runner->backend, python->version,
                                python->free_threaded ? " free-threaded" : "");
        if (python->debug)
            results_add_warning(run,
                                "`%s` is a debug build, whose times and sizes are not those "
                                "of a release.",
                                runner->backend);
        store_workload_differences(runner, runner->added_as != NULL || !is_followed, jobs, run);
    }
}
