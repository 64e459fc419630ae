#include "live_arm.h"

#include "attach.h"
#include "attach_environment.h"
#include "errors.h"
#include "model.h"
#include "shell_text.h"
#include "user_allocators.h"

#include <string.h>
#include <unistd.h>

#define ARENAS_LIBRARY "objbench_arenas.so"
#define TUNED_ARM "pymalloc-tuned"
/* Where a library goes if LD_PRELOAD cannot spell its path. */
#define PLAIN_FOLDER "/usr/local/lib/"

static gboolean is_backend(const runner_info *runner, const char *name) {
    return strcmp(runner->backend, name) == 0;
}

static void add_default_arms(const installation *install, const GPtrArray *own, GString *list) {
    g_autofree char *arenas = g_build_filename(install->libexec, ARENAS_LIBRARY, NULL);
    if (g_file_test(arenas, G_FILE_TEST_EXISTS))
        g_string_append(list, "," TUNED_ARM);
    g_string_append(list, ",pymalloc-nofreelist,cpython-mimalloc,glibc");
    for (guint i = 0; i < install->runners->len; i++) {
        const runner_info *runner = install->runners->pdata[i];
        g_autofree char *library = allocator_library(install, runner->backend, NULL, NULL);
        if (library != NULL && !is_backend(runner, "glibc") && !is_backend(runner, "cpython"))
            g_string_append_printf(list, ",%s,pymalloc:beneath=%s", runner->backend,
                                   runner->backend);
    }
    for (guint i = 0; i < own->len; i++) {
        const char *name = ((const named_text *)own->pdata[i])->name;
        g_string_append_printf(list, ",%s,pymalloc:beneath=%s", name, name);
    }
}

GPtrArray *live_arms_choose(const installation *install, const char *list,
                            const char *const *allocators, GError **error) {
    const char *no_python = installation_runner(install, "cpython")->missing;
    if (no_python != NULL) {
        (void)fail_input(error, "live needs CPython: %s", no_python);
        return NULL;
    }
    g_autoptr(GPtrArray) own = user_allocators_parse(install, allocators, error);
    if (own == NULL)
        return NULL;
    g_autoptr(GString) names = g_string_new(RESULTS_REFERENCE_ARM);
    if (list == NULL)
        add_default_arms(install, own, names);
    else if (list[strspn(list, ", ")] != '\0')
        g_string_append_printf(names, ",%s", list);
    else
        g_string_truncate(names, 0);
    return arms_resolve(install, names->str, allocators, error);
}

static void preload_own(live_arm *self, const char *file) {
    g_ptr_array_add(self->preloads, g_build_filename(self->base->install->libexec, file, NULL));
}

/* The runner has exported the allocator's settings, and read them back. */
static void add_exported(live_arm *self) {
    g_auto(GStrv) plain = environment_for_runner();
    for (char **entry = self->base->environment; *entry != NULL; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        if (g_strv_contains((const char *const *)plain, *entry) || g_strv_length(parts) != 2 ||
            strcmp(parts[0], "LD_PRELOAD") == 0)
            continue;
        named_texts_add(self->variables, parts[0], parts[1]);
    }
}

/* The preset goes by name, since the library knows which parts of it a real interpreter takes. */
static void add_arena_policy(live_arm *self) {
    g_auto(GStrv) typed = g_strsplit(self->base->name, ":", -1);
    g_autoptr(GString) policy = g_string_new(g_str_has_prefix(*typed, TUNED_ARM) ? "tuned" : "");
    for (char **setting = typed + 1; *setting != NULL; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (named_texts_find(self->base->runner->settings, g_strstrip(parts[0])) != NULL &&
            strcmp(parts[0], "beneath") != 0)
            g_string_append_printf(policy, "%s%s=%s", policy->len > 0 ? ":" : "", parts[0],
                                   g_strstrip(parts[1]));
    }
    self->sets_arenas = policy->len > 0;
    if (self->sets_arenas) {
        named_texts_add(self->variables, "OBJBENCH_ARENAS", policy->str);
        preload_own(self, ARENAS_LIBRARY);
    }
}

static void choose_variables(live_arm *self) {
    const arm *base = self->base;
    gboolean is_pymalloc = is_backend(base->runner, "pymalloc");
    gboolean is_malloc = !is_pymalloc && !base->is_cpython;
    self->library = base->library;
    if (self->library == NULL && is_malloc && !is_backend(base->runner, "glibc"))
        self->library = base->runner->malloc_library;
    if (is_malloc)
        named_texts_add(self->variables, "PYTHONMALLOC", "malloc");
    if (self->library != NULL)
        g_ptr_array_add(self->preloads, g_strdup(self->library));
    add_exported(self);
    if (is_pymalloc)
        add_arena_policy(self);
    if (!base->freelists)
        named_texts_add(self->variables, PROBE_FREELISTS_VARIABLE, "off");
    const named_text *objects = named_texts_find(self->variables, "PYTHONMALLOC");
    self->objects = objects != NULL ? objects->text : "pymalloc";
}

static gboolean build_environment(live_arm *self, GError **error) {
    GStrv environment = environment_without_tuning();
    environment = g_environ_unsetenv(environment, PROBE_FREELISTS_VARIABLE);
    /* The two sides of a pair should do the same work. */
    environment = g_environ_setenv(environment, "PYTHONHASHSEED", "0", FALSE);
    for (guint i = 0; i < self->variables->len; i++) {
        const named_text *variable = self->variables->pdata[i];
        environment = g_environ_setenv(environment, variable->name, variable->text, TRUE);
    }
    g_autoptr(GString) preloads = g_string_new(NULL);
    for (guint i = 0; i < self->preloads->len; i++) {
        int descriptor;
        g_autofree char *text = environment_preload_text(self->preloads->pdata[i], &descriptor);
        g_string_append_printf(preloads, "%s%s", i > 0 ? ":" : "", text);
        if (descriptor >= 0)
            g_array_append_val(self->descriptors, descriptor);
    }
    if (preloads->len > 0)
        environment = g_environ_setenv(environment, "LD_PRELOAD", preloads->str, TRUE);
    self->environment = environment;
    return attach_environment(&self->environment, self->base->install->libexec, PROBE_PLUGIN,
                              error);
}

static gboolean check_settings(const arm *base, GError **error) {
    for (guint i = 0; i < base->core_settings->len; i++) {
        const char *setting = base->core_settings->pdata[i];
        if (!g_str_has_prefix(setting, "freelists="))
            return fail_input(error,
                              "arm '%s': a stock CPython has no switch for %s; try it on a "
                              "recording, with 'objbench run --trace'",
                              base->name, setting);
    }
    return TRUE;
}

live_arm *live_arm_new(const arm *base, GError **error) {
    if (!check_settings(base, error))
        return NULL;
    g_autoptr(live_arm) self = g_new(live_arm, 1);
    *self = (live_arm){.base = base,
                       .variables = named_texts_new(),
                       .preloads = g_ptr_array_new_with_free_func(g_free),
                       .descriptors = g_array_new(FALSE, FALSE, sizeof(int))};
    choose_variables(self);
    if (!build_environment(self, error))
        return NULL;
    /* Every arm is measured with the probe, but only these need it once deployed. */
    if (!base->freelists) {
        g_autofree char *plugin = g_build_filename(base->install->libexec, PROBE_PLUGIN, NULL);
        named_texts_add(self->variables, ATTACH_PLUGIN_VARIABLE, plugin);
        preload_own(self, ATTACH_LIBRARY);
    }
    return g_steal_pointer(&self);
}

void live_arm_free(live_arm *self) {
    for (guint i = 0; i < self->descriptors->len; i++)
        close(g_array_index(self->descriptors, int, i));
    g_array_unref(self->descriptors);
    g_ptr_array_unref(self->variables);
    g_ptr_array_unref(self->preloads);
    g_strfreev(self->environment);
    g_free(self);
}

/* The loader splits LD_PRELOAD at spaces and colons, expands dollars, and has no quoting. */
static char *deployed_path(const char *library) {
    if (strpbrk(library, " :$") == NULL)
        return g_strdup(library);
    g_autofree char *name = g_path_get_basename(library);
    return g_strconcat(PLAIN_FOLDER, g_strdelimit(name, " :$", '_'), NULL);
}

static void append_assignment(GString *line, const char *name, const char *value) {
    g_autofree char *word = shell_word(value);
    g_string_append_printf(line, "%s%s=%s", line->len > 0 ? " " : "", name, word);
}

char *live_arm_deployment(const live_arm *self) {
    GString *line = g_string_new(NULL);
    for (guint i = 0; i < self->variables->len; i++) {
        const named_text *variable = self->variables->pdata[i];
        append_assignment(line, variable->name, variable->text);
    }
    g_autoptr(GString) preloads = g_string_new(NULL);
    for (guint i = 0; i < self->preloads->len; i++) {
        g_autofree char *path = deployed_path(self->preloads->pdata[i]);
        g_string_append_printf(preloads, "%s%s", i > 0 ? ":" : "", path);
    }
    if (preloads->len > 0)
        append_assignment(line, "LD_PRELOAD", preloads->str);
    return g_string_free(line, FALSE);
}

char *live_arm_preparation(const live_arm *self) {
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < self->preloads->len; i++) {
        const char *library = self->preloads->pdata[i];
        g_autofree char *path = deployed_path(library);
        if (strcmp(path, library) == 0)
            continue;
        g_autofree char *copy = shell_command((const char *[]){"cp", library, path, NULL});
        g_string_append_printf(lines, "%s\n", copy);
    }
    return g_string_free(lines, lines->len == 0);
}
