#include "arms.h"

#include "child.h"
#include "errors.h"
#include "user_allocators.h"

#include <string.h>
#include <unistd.h>

#define NO_FREELIST "-nofreelist"
enum { CHECK_TIMEOUT_S = 60 };

void arm_free(arm *self) {
    if (self == NULL)
        return;
    g_free(self->name);
    g_free(self->family);
    g_free(self->version);
    g_ptr_array_unref(self->settings);
    g_ptr_array_unref(self->core_settings);
    g_free(self->library);
    if (self->library_fd >= 0)
        close(self->library_fd);
    g_strfreev(self->environment);
    g_free(self->checksum_class);
    g_free(self);
}

void arm_add_arguments(const arm *self, const char *mode, GStrvBuilder *argv) {
    g_strv_builder_addv(argv, (const char **)self->runner->argv);
    g_strv_builder_add_many(argv, "--mode", mode, NULL);
    for (guint i = 0; i < self->settings->len; i++)
        g_strv_builder_add_many(argv, "--set", self->settings->pdata[i], NULL);
    if (self->library != NULL)
        g_strv_builder_add_many(argv, "--library", self->library, NULL);
}

char *allocator_library(const installation *install, const char *name,
                        const char *const *allocators, GError **error) {
    g_autoptr(GPtrArray) own = user_allocators_parse(install, allocators, error);
    if (own == NULL)
        return NULL;
    const named_text *user = named_texts_find(own, name);
    if (user != NULL)
        return g_strdup(user->text);
    const runner_info *runner = installation_runner(install, name);
    const runner_info *glibc = installation_runner(install, "glibc");
    if (runner != NULL && runner->missing != NULL)
        (void)fail_input(error, "%s is missing: %s", name, runner->missing);
    else if (runner == NULL ||
             (runner != glibc && g_strcmp0(runner->malloc_library, glibc->malloc_library) == 0))
        (void)fail_input(error, "'%s' is not a malloc; name a backend or an --allocator", name);
    else
        return g_strdup(runner->malloc_library);
    return NULL;
}

static gboolean add_setting(arm *self, const char *text, const char *const *allocators,
                            GError **error) {
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    if (g_strv_length(parts) != 2 || *g_strstrip(parts[0]) == '\0' || *g_strstrip(parts[1]) == '\0')
        return fail_input(error, "write a setting as name=value, not '%s'", text);
    const char *name = parts[0], *value = parts[1];

    if (strcmp(name, "beneath") == 0 && strcmp(self->runner->backend, "pymalloc") == 0) {
        g_clear_pointer(&self->library, g_free);
        if (strcmp(value, "glibc") == 0)
            return TRUE;
        self->library = allocator_library(self->install, value, allocators, error);
        return self->library != NULL;
    }
    g_ptr_array_add(self->settings, g_strconcat(name, "=", value, NULL));
    if (named_texts_find(self->runner->settings, name) == NULL)
        g_ptr_array_add(self->core_settings, g_strconcat(name, "=", value, NULL));
    if (strcmp(name, "freelists") == 0)
        self->freelists = strcmp(value, "off") != 0;
    return TRUE;
}

static gboolean add_settings(arm *self, const char *list, const char *const *allocators,
                             GError **error) {
    g_auto(GStrv) settings = g_strsplit(list, ":", -1);
    for (char **text = settings; *text != NULL; text++)
        if (!add_setting(self, *text, allocators, error))
            return FALSE;
    return TRUE;
}

/* Finds the runner for a backend, a preset or a user's allocator. */
static gboolean choose_runner(arm *self, const char *base, const char *const *allocators,
                              GError **error) {
    g_autoptr(GPtrArray) own = user_allocators_parse(self->install, allocators, error);
    if (own == NULL)
        return FALSE;
    const named_text *user = named_texts_find(own, base);
    if (user != NULL) {
        self->runner = installation_runner(self->install, "preload");
        if (self->runner == NULL || self->runner->missing != NULL)
            return fail_input(error, "this build cannot preload an allocator");
        self->library = g_strdup(user->text);
        self->family = g_strdup(base);
        return TRUE;
    }
    for (guint i = 0; i < self->install->runners->len; i++) {
        const runner_info *runner = self->install->runners->pdata[i];
        if (strcmp(runner->backend, "preload") == 0)
            continue;
        /* A missing runner cannot list its presets, but they carry its name. */
        if (runner->missing != NULL && g_str_has_prefix(base, runner->backend))
            return fail_input(error, "%s", runner->missing);
        const named_text *preset = named_texts_find(runner->presets, base);
        if (preset != NULL || strcmp(runner->backend, base) == 0) {
            self->runner = runner;
            self->family = g_strdup(runner->backend);
            return preset == NULL || add_settings(self, preset->text, allocators, error);
        }
    }
    return fail_input(error, "there is no such arm; 'objbench list' shows them");
}

static gboolean ask(const arm *self, const char *mode, child_result *result, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    arm_add_arguments(self, mode, builder);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    child_request request = {.argv = (const char *const *)argv,
                             .environment = (const char *const *)self->environment,
                             .timeout_s = CHECK_TIMEOUT_S};
    if (!child_run(&request, result, error))
        return FALSE;
    if (result->failure == NULL)
        return TRUE;
    g_autofree char *complaint = child_complaint(result);
    gboolean users_fault = result->exit_status == EXIT_BAD_INPUT || self->library != NULL;
    return users_fault ? fail_input(error, "%s", complaint) : fail_run(error, "%s", complaint);
}

static gboolean build_environment(arm *self, GError **error) {
    self->environment = environment_for_runner();
    if (self->settings->len > self->core_settings->len) {
        g_auto(child_result) result = {0};
        if (!ask(self, "export", &result, error))
            return FALSE;
        g_autoptr(GStrvBuilder) exported = g_strv_builder_new();
        const GString *entries = result.output;
        for (gsize at = 0; at < entries->len; at += strlen(entries->str + at) + 1)
            g_strv_builder_add(exported, entries->str + at);
        g_strfreev(self->environment);
        self->environment = g_strv_builder_end(exported);
    }
    if (self->library != NULL) {
        g_autofree char *preload = environment_preload_text(self->library, &self->library_fd);
        self->environment = g_environ_setenv(self->environment, "LD_PRELOAD", preload, TRUE);
    }
    return TRUE;
}

/* The settings that change hashes, and so checksums, unless they are left at their defaults. */
static char *checksum_class(const arm *self) {
    const char *tuple_hash = "tuple_hash=xxhash", *seed = "";
    for (guint i = 0; i < self->core_settings->len; i++) {
        const char *setting = self->core_settings->pdata[i];
        if (g_str_has_prefix(setting, "tuple_hash="))
            tuple_hash = setting;
        if (g_str_has_prefix(setting, "hash_seed="))
            seed = setting;
    }
    return g_strconcat(tuple_hash, *seed != '\0' ? ":" : "", seed, NULL);
}

static char *describe_version(const arm *self) {
    if (self->library == NULL)
        return g_strdup(self->runner->version);
    if (strcmp(self->runner->backend, "preload") == 0)
        return g_strdup(self->library);
    return g_strconcat(self->runner->version, ", over ", self->library, NULL);
}

static gboolean resolve(arm *self, const char *const *allocators, GError **error) {
    const char *colon = strchr(self->name, ':');
    g_autofree char *base = g_strndup(self->name, strcspn(self->name, ":"));
    gboolean without_freelists = g_str_has_suffix(base, NO_FREELIST);
    if (without_freelists)
        base[strlen(base) - strlen(NO_FREELIST)] = '\0';
    if (!choose_runner(self, base, allocators, error))
        return FALSE;
    self->is_cpython = strcmp(self->runner->backend, "cpython") == 0;
    if (without_freelists && self->is_cpython)
        return fail_input(error, "real CPython keeps its freelists here; see 'objbench live'");
    if ((without_freelists && !add_setting(self, "freelists=off", allocators, error)) ||
        (colon != NULL && !add_settings(self, colon + 1, allocators, error)))
        return FALSE;
    self->checksum_class = checksum_class(self);
    self->version = describe_version(self);
    g_auto(child_result) result = {0};
    return build_environment(self, error) && ask(self, "check", &result, error);
}

arm *arm_resolve(const installation *install, const char *spec, const char *const *allocators,
                 GError **error) {
    g_autoptr(arm) self = g_new0(arm, 1);
    *self = (arm){.name = g_strdup(spec),
                  .install = install,
                  .settings = g_ptr_array_new_with_free_func(g_free),
                  .core_settings = g_ptr_array_new_with_free_func(g_free),
                  .library_fd = -1,
                  .freelists = TRUE};
    if (resolve(self, allocators, error))
        return g_steal_pointer(&self);
    g_prefix_error(error, "arm '%s': ", spec);
    return NULL;
}
