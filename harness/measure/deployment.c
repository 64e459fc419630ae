#include "deployment.h"

#include "attach.h"
#include "attach_environment.h"
#include "deployment_collector.h"
#include "errors.h"
#include "keeper_protocol.h"
#include "shell_text.h"

#include <string.h>

#define ARENAS_LIBRARY "objbench_arenas.so"
#define TUNABLES "GLIBC_TUNABLES"
#define OUR_PREFIX "objbench: "
/* Where a library goes if LD_PRELOAD cannot spell its path. */
#define PLAIN_FOLDER "/usr/local/lib/"

/* The releases of CPython 3 that have a bundled mimalloc, or that our libraries serve. */
enum {
    FIRST_WITH_ARENAS = 12,
    FIRST_WITH_MIMALLOC = 13,
    FIRST_WITH_FREELISTS = 14,
    LAST_KNOWN = 15
};

/* The user's environment */

/* Only the loader knows which file an entry means, so it is tried on a program that does nothing.
 * `library` stays NULL if the entry leaves malloc to glibc. */
static bool try_preload(const deployment_site *self, const char *entry, const char *witness_file,
                        char **library, GError **error) {
    g_autofree char *idle = g_build_filename(self->install->libexec, KEEPER_PROGRAM, NULL);
    g_auto(GStrv) environment = witness_environment(
        g_environ_setenv(environment_without_tuning(), "LD_PRELOAD", entry, true),
        self->install->libexec, witness_file);
    g_auto(child_result) result = {0};
    g_autofree char *said = NULL;
    gsize length = 0;
    if (!g_file_set_contents(witness_file, "", 0, error) ||
        !child_run(&(child_request){.argv = (const char *[]){idle, NULL},
                                    .environment = (const char *const *)environment,
                                    .timeout_s = 60},
                   &result, error) ||
        !g_file_get_contents(witness_file, &said, &length, error))
        return false;
    const testimony *told = (const testimony *)said;
    if (length >= sizeof *told && !told->malloc_is_glibc)
        *library = g_strdup(told->malloc_library);
    return true;
}

/* Returns whether any of the variable tunes an allocator. */
static bool sort_variable(deployment_site *self, const char *name, const char *value) {
    if (g_str_equal(name, "LD_AUDIT")) {
        named_texts_add(self->kept, name, value);
        return false;
    }
    if (!g_str_equal(name, TUNABLES))
        return true;
    g_auto(GStrv) items = g_strsplit(value, ":", -1);
    g_autoptr(GString) others = g_string_new(NULL);
    bool tunes = false;
    for (char **item = items; *item != NULL; item++) {
        if (g_str_has_prefix(*item, "glibc.malloc."))
            tunes = true;
        else if (**item != '\0')
            g_string_append_printf(others, ":%s", *item);
    }
    if (others->len > 0)
        named_texts_add(self->kept, name, others->str + 1);
    return tunes;
}

bool deployment_site_read(deployment_site *self, const installation *install,
                          const arm_extras *extras, const char *witness_file, GError **error) {
    *self = (deployment_site){.install = install,
                              .extras = extras,
                              .kept = named_texts_new(),
                              .preloads = g_ptr_array_new_with_free_func(g_free),
                              .tuned = g_ptr_array_new_with_free_func(g_free)};
    const char *list = g_getenv("LD_PRELOAD");
    g_auto(GStrv) entries = g_strsplit_set(list != NULL ? list : "", ": ", -1);
    bool preloads_allocator = false;
    for (char **entry = entries; *entry != NULL; entry++) {
        g_autofree char *library = NULL;
        if (**entry == '\0')
            continue;
        if (!try_preload(self, *entry, witness_file, &library, error))
            return false;
        if (library == NULL && !g_str_has_suffix(*entry, ARENAS_LIBRARY) &&
            !g_str_has_suffix(*entry, ATTACH_LIBRARY))
            g_ptr_array_add(self->preloads, g_strdup(*entry));
        else
            preloads_allocator = true;
        if (self->library == NULL)
            self->library = g_steal_pointer(&library);
    }
    g_auto(GStrv) tuning = environment_dropped_tuning();
    for (char **entry = tuning; *entry != NULL; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        if (g_str_equal(parts[0], "LD_PRELOAD") ? preloads_allocator
                                                : sort_variable(self, parts[0], parts[1]))
            g_ptr_array_add(self->tuned, g_strdup(parts[0]));
    }
    return true;
}

void deployment_site_clear(deployment_site *self) {
    g_clear_pointer(&self->preloads, g_ptr_array_unref);
    g_clear_pointer(&self->tuned, g_ptr_array_unref);
    g_clear_pointer(&self->kept, g_ptr_array_unref);
    g_free(self->library);
}

/* One arm */

deployment *deployment_new(const deployment_site *site, const char *name, arm *base) {
    deployment *self = g_new(deployment, 1);
    *self = (deployment){.name = g_strdup(name),
                         .site = site,
                         .base = base,
                         .freelists = base == NULL || base->freelists,
                         .variables = named_texts_new(),
                         .preloads = g_ptr_array_new_with_free_func(g_free)};
    if (base != NULL)
        arm_spec_copy(&self->spec, &base->spec);
    else
        (void)arm_spec_parse(&self->spec, "", NULL);
    return self;
}

void deployment_free(deployment *self) {
    g_free(self->name);
    arm_free(self->base);
    arm_spec_clear(&self->spec);
    g_free(self->left_out);
    g_ptr_array_unref(self->variables);
    g_ptr_array_unref(self->preloads);
    g_strfreev(self->environment);
    g_free(self);
}

/* Takes over `environment`. The seed makes the two sides of a pair do the same work. */
static GStrv with_own_variables(const deployment *self, GStrv environment) {
    for (guint i = 0; i < self->variables->len; i++) {
        const named_text *variable = named_text_at(self->variables, i);
        environment = g_environ_setenv(environment, variable->name, variable->text, true);
    }
    environment = collector_environment(&self->spec, environment);
    return g_environ_setenv(environment, "PYTHONHASHSEED", "0", false);
}

deployment *deployment_current(const deployment_site *site) {
    return deployment_over_current(site, DEPLOYMENT_CURRENT, NULL);
}

deployment *deployment_over_current(const deployment_site *site, const char *name, GError **error) {
    g_autoptr(deployment) self = deployment_new(site, name, NULL);
    bool is_valid =
        arm_spec_parse(&self->spec, name, error) && collector_check_settings(&self->spec, error);
    for (guint i = 0; is_valid && i < self->spec.settings->len; i++) {
        const char *setting = named_text_at(self->spec.settings, i)->name;
        is_valid = g_str_equal(setting, ARM_GC_THRESHOLD) || g_str_equal(setting, ARM_GC_FREEZE) ||
                   fail_input(error, "it takes only the collector's settings and env.NAME");
    }
    if (!is_valid) {
        g_prefix_error(error, "arm '%s': ", name);
        return NULL;
    }
    for (guint i = 0; i < self->spec.variables->len; i++)
        named_texts_add(self->variables, named_text_at(self->spec.variables, i)->name,
                        named_text_at(self->spec.variables, i)->text);
    self->library = site->library;
    self->environment = with_own_variables(self, g_get_environ());
    return g_steal_pointer(&self);
}

bool deployment_add_probe(GStrv *environment, const deployment_site *site, GError **error) {
    *environment = g_environ_setenv(*environment, ATTACH_FOLLOW_VARIABLE, "1", true);
    return attach_environment(environment, site->install->libexec, PROBE_PLUGIN, error);
}

static bool is_over_malloc(const arm *base) {
    return base->spec.is_interpreter || (base->spec.traits & ARM_OVER_MALLOC) != 0;
}

static void preload_own(deployment *self, const char *file) {
    g_ptr_array_add(self->preloads, g_build_filename(self->site->install->libexec, file, NULL));
}

/* The preset goes by name, since the library knows which parts of it a real interpreter takes. */
static void add_arena_policy(deployment *self) {
    g_auto(arm_spec) typed = {0};
    if (self->base->spec.is_interpreter || !is_over_malloc(self->base) ||
        !arm_spec_parse(&typed, self->name, NULL))
        return;
    g_autoptr(GString) policy =
        g_string_new(g_str_equal(typed.base, DEPLOYMENT_TUNED) ? "tuned" : "");
    for (guint i = 0; i < typed.settings->len; i++) {
        const named_text *setting = named_text_at(typed.settings, i);
        if (named_texts_find(self->base->runner->settings, setting->name) != NULL &&
            strcmp(setting->name, ARM_BENEATH) != 0)
            g_string_append_printf(policy, "%s%s=%s", policy->len > 0 ? ":" : "", setting->name,
                                   setting->text);
    }
    self->sets_arenas = policy->len > 0;
    if (self->sets_arenas) {
        named_texts_add(self->variables, "OBJBENCH_ARENAS", policy->str);
        preload_own(self, ARENAS_LIBRARY);
    }
}

bool deployment_has_pymalloc(const testimony *program) {
    return program->runtime == RUNTIME_CPYTHON && !program->is_free_threaded;
}

bool deployment_brings_malloc(const deployment_site *site, const testimony *program) {
    return !program->malloc_is_glibc && (site->library == NULL || *program->malloc_library == '\0');
}

/* A variable that the line replaces or unsets must get back what was no tuning. */
static void add_variables(deployment *self) {
    const deployment_site *site = self->site;
    const char *kept = site->kept != NULL ? named_texts_last(site->kept, TUNABLES) : NULL;
    for (guint i = 0; i < self->base->tuning->len; i++) {
        const named_text *variable = named_text_at(self->base->tuning, i);
        g_auto(GStrv) paths = g_strsplit_set(variable->text, ": ", -1);
        g_autofree char *value = kept != NULL && g_str_equal(variable->name, TUNABLES)
                                     ? g_strjoin(":", kept, variable->text, NULL)
                                     : g_strdup(variable->text);
        if (strcmp(variable->name, "LD_PRELOAD") != 0)
            named_texts_add(self->variables, variable->name, value);
        else
            for (char **path = paths; *path != NULL; path++)
                g_ptr_array_add(self->preloads, g_strdup(*path));
    }
    if (kept != NULL && named_texts_find(self->variables, TUNABLES) == NULL &&
        g_ptr_array_find_with_equal_func(site->tuned, TUNABLES, g_str_equal, NULL))
        named_texts_add(self->variables, TUNABLES, kept);
}

static void choose_variables(deployment *self, const testimony *program) {
    const arm *base = self->base;
    self->library = base->malloc_library;
    if (deployment_has_pymalloc(program) && !is_over_malloc(base))
        named_texts_add(self->variables, "PYTHONMALLOC", "malloc");
    if (self->library != NULL)
        g_ptr_array_add(self->preloads, g_strdup(self->library));
    add_variables(self);
    add_arena_policy(self);
    if (!self->freelists) {
        g_autofree char *plugin = g_build_filename(base->install->libexec, PROBE_PLUGIN, NULL);
        named_texts_add(self->variables, PROBE_FREELISTS_VARIABLE, "off");
        named_texts_add(self->variables, ATTACH_PLUGIN_VARIABLE, plugin);
        named_texts_add(self->variables, ATTACH_FOLLOW_VARIABLE, "1");
        preload_own(self, ATTACH_LIBRARY);
    }
    const char *objects = named_texts_last(self->variables, "PYTHONMALLOC");
    if (deployment_has_pymalloc(program))
        self->objects = objects != NULL ? objects : "pymalloc";
}

static void build_environment(deployment *self) {
    GStrv environment = g_environ_unsetenv(environment_without_tuning(), PROBE_FREELISTS_VARIABLE);
    for (guint i = 0; self->site->kept != NULL && i < self->site->kept->len; i++) {
        const named_text *variable = named_text_at(self->site->kept, i);
        environment = g_environ_setenv(environment, variable->name, variable->text, true);
    }
    /* The user's entries go as they were written, for the loader to expand. */
    g_autoptr(GString) kept = g_string_new(NULL);
    for (guint i = 0; i < self->site->preloads->len; i++)
        g_string_append_printf(kept, "%s%s", i > 0 ? ":" : "",
                               (const char *)self->site->preloads->pdata[i]);
    if (kept->len > 0)
        environment = g_environ_setenv(environment, "LD_PRELOAD", kept->str, true);
    for (guint i = self->preloads->len; i-- > 0;)
        environment = environment_preload(environment, self->preloads->pdata[i]);
    self->environment = with_own_variables(self, environment);
}

static char *why_left_out(const deployment *self, const testimony *program) {
    const char *dot = strchr(program->python_version, '.');
    long minor = dot != NULL ? strtol(dot + 1, NULL, 10) : 0;
    if (!deployment_has_pymalloc(program) && (is_over_malloc(self->base) || !self->freelists))
        return g_strdup_printf(
            "it needs the internals of a CPython with pymalloc, and this program is %s",
            program->is_free_threaded          ? "a free-threaded build"
            : program->runtime == RUNTIME_PYPY ? "PyPy"
                                               : "not Python");
    long first = !self->freelists ? FIRST_WITH_FREELISTS : FIRST_WITH_ARENAS;
    if ((!self->freelists || self->sets_arenas) && (minor < first || minor > LAST_KNOWN))
        return g_strdup_printf("it needs the internals of CPython 3.%ld to 3.%d, and this is %s",
                               first, LAST_KNOWN, program->python_version);
    if (g_strcmp0(self->objects, "mimalloc") == 0 && minor < FIRST_WITH_MIMALLOC)
        return g_strdup_printf("CPython %s has no mimalloc of its own", program->python_version);
    if (program->ignores_environment && !self->is_named &&
        named_texts_find(self->variables, "PYTHONMALLOC") != NULL)
        return g_strdup("Python ignores PYTHONMALLOC under -E and -I");
    if (deployment_brings_malloc(self->site, program) && *program->malloc_library == '\0')
        return g_strdup("the program has a malloc in its executable, which no library can replace");
    if (deployment_brings_malloc(self->site, program) && self->library == NULL)
        return g_strdup_printf("it is for glibc's malloc, and the program is linked to %s",
                               program->malloc_library);
    return NULL;
}

void deployment_fit(deployment *self, const testimony *program) {
    if (self->base != NULL) {
        choose_variables(self, program);
        build_environment(self);
        self->left_out = why_left_out(self, program);
    }
    if (self->left_out == NULL && collector_is_tuned(&self->spec) &&
        program->runtime != RUNTIME_CPYTHON)
        self->left_out = g_strdup("it tunes CPython's collector, and this program is not CPython");
}

bool deployment_check_settings(const arm *base, GError **error) {
    for (guint i = 0; i < base->core_settings->len; i++) {
        const char *setting = base->core_settings->pdata[i];
        if (!g_str_equal(setting, "freelists=on") && !g_str_equal(setting, "freelists=off") &&
            !g_str_has_prefix(setting, ARM_GC_THRESHOLD "="))
            return fail_input(error,
                              "arm '%s': a stock CPython has no switch for %s; try it on a "
                              "recording, with 'objbench run --trace'",
                              base->name, setting);
    }
    return true;
}

bool deployment_try_internals(deployment *self, const testimony *program, GError **error) {
    if (self->left_out != NULL || (self->freelists && !self->sets_arenas) ||
        strcasestr(basename(program->executable), "python") == NULL)
        return true;
    g_auto(child_result) result = {0};
    if (!child_run(&(child_request){.argv = (const char *[]){program->executable, "-Sc", "", NULL},
                                    .environment = (const char *const *)self->environment},
                   &result, error))
        return false;
    const char *said = g_strchomp(result.errors->str);
    if (!g_str_has_prefix(said, OUR_PREFIX))
        return true;
    if (self->is_named && result.exit_status == ATTACH_REFUSED_STATUS)
        return fail_input(error, "arm '%s': %s", self->name, said + strlen(OUR_PREFIX));
    self->left_out = g_strdup(said + strlen(OUR_PREFIX));
    return true;
}

/* The line to deploy */

/* The loader splits LD_PRELOAD at spaces and colons, expands dollars, and has no quoting. */
static char *deployed_path(const char *library) {
    if (strpbrk(library, " :$") == NULL)
        return g_strdup(library);
    g_autofree char *name = g_path_get_basename(library);
    return g_strconcat(PLAIN_FOLDER, g_strdelimit(name, " :$", '_'), NULL);
}

static void append_word(GString *line, const char *before, const char *value) {
    g_autofree char *word = shell_word(value);
    g_string_append_printf(line, "%s%s%s", line->len > 0 ? " " : "", before, word);
}

char *deployment_line(const deployment *self) {
    const deployment_site *site = self->site;
    GString *line = g_string_new(NULL);
    bool replaces_preloads = self->preloads->len > 0;
    for (guint i = 0; self->base != NULL && i < site->tuned->len; i++) {
        if (named_texts_find(self->variables, site->tuned->pdata[i]) == NULL)
            append_word(line, line->len == 0 ? "env -u " : "-u ", site->tuned->pdata[i]);
        replaces_preloads |= g_str_equal(site->tuned->pdata[i], "LD_PRELOAD");
    }
    for (guint i = 0; i < self->variables->len; i++) {
        g_autofree char *before = g_strconcat(named_text_at(self->variables, i)->name, "=", NULL);
        append_word(line, before, named_text_at(self->variables, i)->text);
    }
    g_autoptr(GString) preloads = g_string_new(NULL);
    for (guint i = 0; i < self->preloads->len; i++) {
        g_autofree char *path = deployed_path(self->preloads->pdata[i]);
        g_string_append_printf(preloads, ":%s", path);
    }
    for (guint i = 0; replaces_preloads && i < site->preloads->len; i++)
        g_string_append_printf(preloads, ":%s", (const char *)site->preloads->pdata[i]);
    if (preloads->len > 0)
        append_word(line, "LD_PRELOAD=", preloads->str + 1);
    return g_string_free(line, false);
}

char *deployment_line_of(const arm *base) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const deployment_site site = {.install = base->install, .preloads = none, .tuned = none};
    g_autoptr(deployment) self = deployment_new(&site, base->name, (arm *)base);
    choose_variables(self, &(testimony){.runtime = RUNTIME_CPYTHON});
    self->base = NULL; /* borrowed */
    return deployment_line(self);
}

static char *library_preparation(const char *library) {
    g_autofree char *path = deployed_path(library);
    g_autofree char *copy = shell_command((const char *[]){"cp", library, path, NULL});
    return g_str_equal(path, library) ? NULL : g_strconcat(copy, "\n", NULL);
}

char *deployment_preparation(const deployment *self) {
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < self->preloads->len; i++) {
        g_autofree char *line = library_preparation(self->preloads->pdata[i]);
        g_string_append(lines, line != NULL ? line : "");
    }
    return g_string_free(lines, lines->len == 0);
}
