#include "arms.h"

#include "child.h"
#include "deployment_collector.h"
#include "errors.h"
#include "json_file.h"
#include "user_allocators.h"
#include "user_hashes.h"

#include <string.h>

enum { CHECK_TIMEOUT_S = 60 };

void arm_free(arm *self) {
    if (self == NULL)
        return;
    g_free(self->name);
    arm_spec_clear(&self->spec);
    g_free(self->family);
    g_free(self->version);
    g_ptr_array_unref(self->settings);
    g_ptr_array_unref(self->core_settings);
    g_ptr_array_unref(self->beneath_settings);
    g_free(self->library);
    g_ptr_array_unref(self->tuning);
    g_strfreev(self->environment);
    g_free(self->checksum_class);
    user_hashes_free(self->hashes);
    g_free(self);
}

static void add_runner(const runner_info *runner, const GPtrArray *settings, const char *mode,
                       GStrvBuilder *argv) {
    g_strv_builder_addv(argv, (const char **)runner->argv);
    g_strv_builder_add_many(argv, "--mode", mode, NULL);
    for (guint i = 0; i < settings->len; i++)
        g_strv_builder_add_many(argv, "--set", settings->pdata[i], NULL);
}

void arm_add_arguments(const arm *self, const char *mode, GStrvBuilder *argv) {
    add_runner(self->runner, self->settings, mode, argv);
    user_hashes_add_arguments(self->hashes, &self->spec, argv);
    if (self->library != NULL)
        g_strv_builder_add_many(argv, "--library", self->library, NULL);
}

char *arm_malloc_library(const installation *install, const char *name, const arm_extras *extras,
                         GError **error) {
    g_autoptr(GPtrArray) own =
        user_allocators_parse(install, extras != NULL ? extras->allocators : NULL, error);
    if (own == NULL)
        return NULL;
    const named_text *user = named_texts_find(own, name);
    if (user != NULL)
        return g_strdup(user->text);
    const runner_info *runner = installation_runner(install, name);
    const runner_info *glibc = installation_runner(install, "glibc");
    if (runner != NULL && runner->missing != NULL)
        (void)fail_input(error, "%s is missing: %s", name, runner->missing);
    else if (runner == NULL || runner->is_interpreter ||
             (runner != glibc && g_strcmp0(runner->malloc_library, glibc->malloc_library) == 0))
        (void)fail_input(error, "'%s' is not a malloc; name a backend or an --allocator", name);
    else
        return g_strdup(runner->malloc_library);
    return NULL;
}

/* Finds the runner for a backend, a preset or a user's allocator. */
static bool choose_runner(arm *self, const arm_extras *extras, GError **error) {
    const char *base = self->spec.base;
    g_autoptr(GPtrArray) own =
        user_allocators_parse(self->install, extras != NULL ? extras->allocators : NULL, error);
    if (own == NULL)
        return false;
    const named_text *user = named_texts_find(own, base);
    if (user != NULL) {
        self->runner = installation_runner_over(self->install, user->text);
        if (self->runner->missing != NULL)
            return fail_input(error, "%s", self->runner->missing);
        self->library = g_strdup(user->text);
        self->family = g_strdup(base);
        return true;
    }
    const char *missing = "there is no such arm; 'objbench list' shows them";
    for (guint i = 0; i < self->install->runners->len; i++) {
        const runner_info *runner = self->install->runners->pdata[i];
        if (strcmp(runner->backend, "preload") == 0)
            continue;
        const named_text *preset = named_texts_find(runner->presets, base);
        /* A missing runner cannot list its presets, but they carry its name. */
        if (runner->missing != NULL && g_str_has_prefix(base, runner->backend)) {
            missing = runner->missing;
        } else if (preset != NULL || strcmp(runner->backend, base) == 0) {
            self->runner = runner;
            self->family = g_strdup(runner->backend);
            return preset == NULL || arm_spec_add_preset(&self->spec, preset->text, error);
        }
    }
    return fail_input(error, "%s", missing);
}

static bool choose_beneath(arm *self, const arm_extras *extras, GError **error) {
    const char *name = arm_spec_setting(&self->spec, ARM_BENEATH);
    if (!(self->spec.traits & ARM_OVER_MALLOC))
        return name == NULL || fail_input(error,
                                          "%s serves every block itself, so nothing lies "
                                          "beneath it",
                                          self->spec.base);
    if (name != NULL && strcmp(name, "glibc") != 0 &&
        (self->library = arm_malloc_library(self->install, name, extras, error)) == NULL)
        return false;
    const runner_info *beneath = installation_runner(self->install, name != NULL ? name : "glibc");
    if (beneath == NULL)
        beneath = installation_runner_over(self->install, self->library);
    self->beneath = beneath->missing == NULL ? beneath : NULL;
    return true;
}

const setting_info *arm_setting(const arm *self, const char *name) {
    const setting_info *own = runner_setting(self->runner, name);
    if (own != NULL || self->beneath == NULL)
        return own;
    return (const setting_info *)named_texts_find(self->beneath->settings, name);
}

/* The runner gets what nobody lists, such as freelist.tuple.3, and refuses what it does not know.
 */
static void share_out_settings(arm *self) {
    for (guint i = 0; i < self->spec.settings->len; i++) {
        const named_text *setting = named_text_at(self->spec.settings, i);
        if (strcmp(setting->name, ARM_BENEATH) == 0 || strcmp(setting->name, ARM_GC_FREEZE) == 0)
            continue;
        char *text = g_strconcat(setting->name, "=", setting->text, NULL);
        bool goes_beneath = runner_setting(self->runner, setting->name) == NULL &&
                            arm_setting(self, setting->name) != NULL;
        g_ptr_array_add(goes_beneath ? self->beneath_settings : self->settings, text);
        if (!goes_beneath && named_texts_find(self->runner->settings, setting->name) == NULL)
            g_ptr_array_add(self->core_settings, g_strdup(text));
    }
}

static bool ask(const arm *self, const runner_info *runner, const char *mode, child_result *result,
                GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (runner == self->runner)
        arm_add_arguments(self, mode, builder);
    else
        add_runner(runner, self->beneath_settings, mode, builder);
    if (runner != self->runner && self->library != NULL)
        g_strv_builder_add_many(builder, "--library", self->library, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    child_request request = {.argv = (const char *const *)argv,
                             .environment = (const char *const *)self->environment,
                             .timeout_s = CHECK_TIMEOUT_S};
    if (!child_run(&request, result, error))
        return false;
    if (result->failure == NULL)
        return true;
    g_autofree char *complaint = child_complaint(result);
    bool has_variables = self->spec.variables->len > 0;
    if (result->exit_status == EXIT_BAD_INPUT && has_variables)
        return fail_input(error,
                          "%s (if that is part of a variable's value, write env.NAME=\"VALUE\")",
                          complaint);
    bool users_fault =
        result->exit_status == EXIT_BAD_INPUT || self->library != NULL || has_variables;
    return users_fault ? fail_input(error, "%s", complaint) : fail_run(error, "%s", complaint);
}

/* Has a backend turn the settings that are read at start-up into variables. */
static bool export_settings(arm *self, const runner_info *runner, GError **error) {
    g_auto(child_result) result = {0};
    if (!ask(self, runner, "export", &result, error))
        return false;
    g_autoptr(GStrvBuilder) exported = g_strv_builder_new();
    const GString *entries = result.output;
    for (gsize at = 0; at < entries->len; at += strlen(entries->str + at) + 1)
        g_strv_builder_add(exported, entries->str + at);
    g_strfreev(self->environment);
    self->environment = g_strv_builder_end(exported);
    return true;
}

/* A setting may add an item to a list that the user began, but not replace the user's value. */
static bool check_variable_stands(const arm *self, const char *name, GError **error) {
    const char *wanted = named_texts_last(self->spec.variables, name);
    const char *found = g_environ_getenv(self->environment, name);
    if (*wanted == '\0' || (found != NULL && g_str_has_prefix(found, wanted) &&
                            strchr(":,", found[strlen(wanted)]) != NULL))
        return true;
    return fail_input(error, "a setting and env.%s both set that variable; keep one", name);
}

static bool build_environment(arm *self, GError **error) {
    const GPtrArray *variables = self->spec.variables;
    g_auto(GStrv) plain = runner_plain_environment(self->runner);
    self->environment = g_strdupv(plain);
    for (guint i = 0; i < variables->len; i++)
        self->environment = g_environ_setenv(self->environment, named_text_at(variables, i)->name,
                                             named_text_at(variables, i)->text, true);
    /* How a setting is spelt depends on the release that is loaded. */
    if (self->library != NULL)
        self->environment = environment_preload(self->environment, self->library);
    if ((self->settings->len > self->core_settings->len &&
         !export_settings(self, self->runner, error)) ||
        (self->beneath_settings->len > 0 && !export_settings(self, self->beneath, error)))
        return false;
    const char *preloads = named_texts_last(variables, "LD_PRELOAD");
    self->environment = preloads != NULL
                            ? g_environ_setenv(self->environment, "LD_PRELOAD", preloads, true)
                            : g_environ_unsetenv(self->environment, "LD_PRELOAD");
    for (guint i = 0; i < variables->len; i++)
        if (!check_variable_stands(self, named_text_at(variables, i)->name, error))
            return false;
    for (char **entry = self->environment; *entry != NULL; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        /* An interpreter that starts in the C locale sets LC_CTYPE for itself. */
        if (g_strv_length(parts) == 2 && (named_texts_find(variables, parts[0]) != NULL ||
                                          (!g_strv_contains((const char *const *)plain, *entry) &&
                                           strcmp(parts[0], "LC_CTYPE") != 0)))
            named_texts_add(self->tuning, parts[0], parts[1]);
    }
    if (self->library != NULL)
        self->environment = environment_preload(self->environment, self->library);
    return true;
}

/* The settings that change checksums. Stored classes always start with the tuple hash. */
static char *checksum_class(const arm *self) {
    const char *tuple_hash = arm_spec_setting(&self->spec, "tuple_hash");
    GString *text = g_string_new("tuple_hash=");
    g_string_append(text, tuple_hash != NULL ? tuple_hash : "xxhash");
    for (guint i = 0; i < self->runner->core_settings->len; i++) {
        const setting_info *setting = self->runner->core_settings->pdata[i];
        const char *value = arm_spec_setting(&self->spec, setting->label.name);
        if (setting->changes_checksums && value != NULL && value != tuple_hash &&
            g_strcmp0(value, setting->default_value) != 0)
            g_string_append_printf(text, ":%s=%s", setting->label.name, value);
    }
    user_hashes_add_to_class(self->hashes, &self->spec, text);
    return g_string_free(text, false);
}

static char *describe_version(const arm *self) {
    if (self->library == NULL)
        return g_strdup(self->runner->version);
    bool is_beneath = self->spec.traits & ARM_OVER_MALLOC;
    const runner_info *owner = is_beneath ? self->beneath : self->runner;
    g_autofree char *library = owner != NULL && owner->recognised_as != NULL
                                   ? g_strconcat(owner->version, " in ", self->library, NULL)
                                   : g_strdup(self->library);
    return is_beneath ? g_strconcat(self->runner->version, ", over ", library, NULL)
                      : g_steal_pointer(&library);
}

static bool work_out(arm *self, const arm_extras *extras, GError **error) {
    arm_spec *spec = &self->spec;
    if (!installation_add_pythons(self->install, extras != NULL ? extras->pythons : NULL, error) ||
        !arm_spec_parse(spec, self->name, error) || !choose_runner(self, extras, error))
        return false;
    spec->backend = g_strdup(self->runner->backend);
    spec->is_interpreter = self->is_cpython = self->runner->is_interpreter;
    spec->traits = self->runner->traits;
    self->freelists = arm_spec_has_freelists(spec);
    if (!self->freelists && runner_setting(self->runner, "freelists") == NULL)
        return fail_input(error,
                          "CPython %s keeps its freelists here; switching them off needs 3.14 or "
                          "later, with its headers and a C compiler",
                          self->runner->version);
    if (!choose_beneath(self, extras, error) || !collector_check_settings(spec, error))
        return false;
    arm_spec_name_allocators(spec);
    share_out_settings(self);
    if ((spec->traits & ARM_OVER_MALLOC) &&
        (self->library != NULL || self->settings->len > self->core_settings->len))
        spec->traits |= ARM_PURGES_ON_A_TIMER;
    self->malloc_library = self->library;
    if (self->library == NULL && strcmp(spec->malloc, "glibc") != 0)
        self->malloc_library = self->runner->malloc_library;
    self->checksum_class = checksum_class(self);
    self->version = describe_version(self);
    return build_environment(self, error);
}

/* `traits` stay as they are if the runner declares none. */
static bool check_runner(const arm *self, const runner_info *runner, unsigned *traits,
                         GError **error) {
    g_auto(child_result) result = {0};
    if (!ask(self, runner, "check", &result, error))
        return false;
    g_autoptr(json_object) answer = json_tokener_parse(result.output->str);
    (void)arm_traits_from_json(answer, traits);
    return true;
}

static bool check(arm *self, GError **error) {
    if (named_texts_find(self->spec.variables, "PYTHONHASHSEED") != NULL)
        return fail_input(error, "use --hash-seed, or the setting hash_seed, for PYTHONHASHSEED");
    if (!check_runner(self, self->runner, &self->spec.traits, error))
        return false;
    if (!(self->spec.traits & ARM_OVER_MALLOC) ||
        (self->library == NULL && self->beneath_settings->len == 0))
        return true;
    /* Its own runner reads back the settings of the allocator beneath, in the same environment. */
    unsigned beneath = self->library != NULL ? ARM_PURGES_ON_A_TIMER : 0;
    if (self->beneath != NULL && !check_runner(self, self->beneath, &beneath, error))
        return false;
    self->spec.traits |= beneath & ARM_PURGES_ON_A_TIMER;
    return true;
}

static arm *arm_new(const installation *install, const char *text, const arm_extras *extras,
                    bool checked, GError **error) {
    g_autoptr(arm) self = g_new0(arm, 1);
    *self = (arm){.name = g_strdup(text),
                  .install = install,
                  .settings = g_ptr_array_new_with_free_func(g_free),
                  .core_settings = g_ptr_array_new_with_free_func(g_free),
                  .beneath_settings = g_ptr_array_new_with_free_func(g_free),
                  .tuning = named_texts_new()};
    self->hashes = user_hashes_load(extras != NULL ? extras->hashes : NULL, error);
    if (self->hashes == NULL)
        return NULL;
    if (work_out(self, extras, error) && (!checked || check(self, error)))
        return g_steal_pointer(&self);
    g_prefix_error(error, "arm '%s': ", text);
    return NULL;
}

arm *arm_parse(const installation *install, const char *text, const arm_extras *extras,
               GError **error) {
    return arm_new(install, text, extras, false, error);
}

arm *arm_prepare(const installation *install, const char *text, const arm_extras *extras,
                 GError **error) {
    return arm_new(install, text, extras, true, error);
}

results_arm *arm_store(const arm *self, results_run *run) {
    g_autofree char *settings = arm_spec_settings_text(&self->spec);
    results_arm *entry = results_add_arm(run, self->name);
    results_set_text(&entry->family, self->family);
    results_set_text(&entry->version, self->version);
    results_set_text(&entry->settings, settings);
    results_set_text(&entry->checksum_class, self->checksum_class);
    if (self->runner->python != NULL) {
        results_set_text(&entry->python, self->runner->python->path);
        results_set_text(&entry->build, self->runner->python->build);
    }
    entry->freelists = self->freelists;
    arm_spec_copy(&entry->spec, &self->spec);
    user_hashes_store(self->hashes, &self->spec, run);
    if (self->runner->caveat != NULL)
        results_add_note(run, "`%s`: %s", self->runner->backend, self->runner->caveat);
    for (guint i = 0; i < self->spec.settings->len; i++) {
        const setting_info *facts = arm_setting(self, named_text_at(self->spec.settings, i)->name);
        if (facts != NULL && facts->caveat != NULL)
            results_add_note(run, "`%s`: %s", facts->label.name, facts->caveat);
    }
    return entry;
}
