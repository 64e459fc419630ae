#include "live_arm.h"

#include "attach.h"
#include "attach_environment.h"
#include "errors.h"
#include "keeper_protocol.h"
#include "model.h"
#include "shell_text.h"
#include "user_allocators.h"

#include <string.h>

#define ARENAS_LIBRARY "objbench_arenas.so"
#define TUNED_PRESET "pymalloc-tuned"
#define PLAIN_ARM "glibc"
/* Where a library goes if LD_PRELOAD cannot spell its path. */
#define PLAIN_FOLDER "/usr/local/lib/"

enum { MOST_ARMS = 64 };

/* The releases of CPython 3 that have a bundled mimalloc, or that our libraries serve. */
enum {
    FIRST_WITH_ARENAS = 12,
    FIRST_WITH_MIMALLOC = 13,
    FIRST_WITH_FREELISTS = 14,
    LAST_KNOWN = 15
};

/* The settings that people cure their memory with. */
static const struct {
    const char *allocator, *settings;
} cures[] = {
    {"glibc", "arena_max=1"},
    {"glibc", "arena_max=2"},
    /* Its defaults, which it raises as a program runs unless they are set. */
    {"glibc", "trim_threshold=131072:mmap_threshold=131072"},
    {"jemalloc", "background_thread=on"},
    {"jemalloc", "dirty_decay_ms=0"},
    {"mimalloc", "purge_delay=0"},
};

/* The user's environment */

/* Only the loader knows which file an entry means, so it is tried on a program that does nothing.
 * `library` stays NULL if the entry leaves malloc to glibc. */
static bool try_preload(const live_setting *self, const char *entry, const char *witness_file,
                        char **library, GError **error) {
    g_autofree char *idle = g_build_filename(self->install->libexec, KEEPER_PROGRAM, NULL);
    g_auto(GStrv) environment = live_witness_environment(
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

bool live_setting_read(live_setting *self, const installation *install, const arm_extras *extras,
                       const char *witness_file, GError **error) {
    *self = (live_setting){.install = install,
                           .extras = extras,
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
    for (char **entry = tuning; *entry != NULL; entry++)
        if (preloads_allocator || !g_str_has_prefix(*entry, "LD_PRELOAD="))
            g_ptr_array_add(self->tuned, g_strndup(*entry, strcspn(*entry, "=")));
    return true;
}

void live_setting_clear(live_setting *self) {
    g_clear_pointer(&self->preloads, g_ptr_array_unref);
    g_clear_pointer(&self->tuned, g_ptr_array_unref);
    g_free(self->library);
}

/* One arm */

static live_arm *new_arm(const live_setting *setting, const char *name, arm *base) {
    live_arm *self = g_new(live_arm, 1);
    *self = (live_arm){.name = g_strdup(name),
                       .setting = setting,
                       .base = base,
                       .freelists = base == NULL || base->freelists,
                       .variables = named_texts_new(),
                       .preloads = g_ptr_array_new_with_free_func(g_free)};
    return self;
}

void live_arm_free(live_arm *self) {
    g_free(self->name);
    arm_free(self->base);
    g_free(self->left_out);
    g_ptr_array_unref(self->variables);
    g_ptr_array_unref(self->preloads);
    g_strfreev(self->environment);
    g_free(self);
}

/* The two sides of a pair should do the same work. */
static GStrv with_hash_seed(GStrv environment) {
    return g_environ_setenv(environment, "PYTHONHASHSEED", "0", false);
}

live_arm *live_arm_current(const live_setting *setting) {
    live_arm *self = new_arm(setting, LIVE_CURRENT_ARM, NULL);
    self->library = setting->library;
    self->environment = with_hash_seed(g_get_environ());
    return self;
}

bool live_add_probe(GStrv *environment, const live_setting *setting, GError **error) {
    *environment = g_environ_setenv(*environment, ATTACH_FOLLOW_VARIABLE, "1", true);
    return attach_environment(environment, setting->install->libexec, PROBE_PLUGIN, error);
}

static bool is_over_malloc(const arm *base) {
    return base->spec.is_interpreter || (base->spec.traits & ARM_OVER_MALLOC) != 0;
}

static void preload_own(live_arm *self, const char *file) {
    g_ptr_array_add(self->preloads, g_build_filename(self->setting->install->libexec, file, NULL));
}

/* The preset goes by name, since the library knows which parts of it a real interpreter takes. */
static void add_arena_policy(live_arm *self) {
    g_auto(arm_spec) typed = {0};
    if (self->base->spec.is_interpreter || !is_over_malloc(self->base) ||
        !arm_spec_parse(&typed, self->name, NULL))
        return;
    g_autoptr(GString) policy = g_string_new(g_str_equal(typed.base, TUNED_PRESET) ? "tuned" : "");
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

static bool has_pymalloc(const testimony *program) {
    return program->runtime == RUNTIME_CPYTHON && !program->is_free_threaded;
}

static bool brings_malloc(const live_setting *setting, const testimony *program) {
    return !program->malloc_is_glibc &&
           (setting->library == NULL || *program->malloc_library == '\0');
}

static void choose_variables(live_arm *self, const testimony *program) {
    const arm *base = self->base;
    self->library = base->malloc_library;
    if (has_pymalloc(program) && !is_over_malloc(base))
        named_texts_add(self->variables, "PYTHONMALLOC", "malloc");
    if (self->library != NULL)
        g_ptr_array_add(self->preloads, g_strdup(self->library));
    for (guint i = 0; i < base->tuning->len; i++) {
        const named_text *variable = named_text_at(base->tuning, i);
        g_auto(GStrv) paths = g_strsplit_set(variable->text, ": ", -1);
        if (strcmp(variable->name, "LD_PRELOAD") != 0)
            named_texts_add(self->variables, variable->name, variable->text);
        else
            for (char **path = paths; *path != NULL; path++)
                g_ptr_array_add(self->preloads, g_strdup(*path));
    }
    add_arena_policy(self);
    if (!self->freelists) {
        g_autofree char *plugin = g_build_filename(base->install->libexec, PROBE_PLUGIN, NULL);
        named_texts_add(self->variables, PROBE_FREELISTS_VARIABLE, "off");
        named_texts_add(self->variables, ATTACH_PLUGIN_VARIABLE, plugin);
        named_texts_add(self->variables, ATTACH_FOLLOW_VARIABLE, "1");
        preload_own(self, ATTACH_LIBRARY);
    }
    const char *objects = named_texts_last(self->variables, "PYTHONMALLOC");
    if (has_pymalloc(program))
        self->objects = objects != NULL ? objects : "pymalloc";
}

static void build_environment(live_arm *self) {
    GStrv environment = g_environ_unsetenv(environment_without_tuning(), PROBE_FREELISTS_VARIABLE);
    for (guint i = 0; i < self->variables->len; i++) {
        const named_text *variable = named_text_at(self->variables, i);
        environment = g_environ_setenv(environment, variable->name, variable->text, true);
    }
    /* The user's entries go as they were written, for the loader to expand. */
    g_autoptr(GString) kept = g_string_new(NULL);
    for (guint i = 0; i < self->setting->preloads->len; i++)
        g_string_append_printf(kept, "%s%s", i > 0 ? ":" : "",
                               (const char *)self->setting->preloads->pdata[i]);
    if (kept->len > 0)
        environment = g_environ_setenv(environment, "LD_PRELOAD", kept->str, true);
    for (guint i = self->preloads->len; i-- > 0;)
        environment = environment_preload(environment, self->preloads->pdata[i]);
    self->environment = with_hash_seed(environment);
}

static char *why_left_out(const live_arm *self, const testimony *program) {
    const char *dot = strchr(program->python_version, '.');
    long minor = dot != NULL ? strtol(dot + 1, NULL, 10) : 0;
    if (!has_pymalloc(program) && (is_over_malloc(self->base) || !self->freelists))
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
    if (brings_malloc(self->setting, program) && *program->malloc_library == '\0')
        return g_strdup("the program has a malloc in its executable, which no library can replace");
    if (brings_malloc(self->setting, program) && self->library == NULL)
        return g_strdup_printf("it is for glibc's malloc, and the program is linked to %s",
                               program->malloc_library);
    return NULL;
}

/* Lists of arms */

static bool has_arm(const GPtrArray *arms, const char *name, guint *index) {
    for (*index = 0; *index < arms->len; ++*index)
        if (g_str_equal(((const live_arm *)arms->pdata[*index])->name, name))
            return true;
    return false;
}

static bool check_settings(const arm *base, GError **error) {
    for (guint i = 0; i < base->core_settings->len; i++) {
        const char *setting = base->core_settings->pdata[i];
        if (!g_str_has_prefix(setting, "freelists="))
            return fail_input(error,
                              "arm '%s': a stock CPython has no switch for %s; try it on a "
                              "recording, with 'objbench run --trace'",
                              base->name, setting);
    }
    return true;
}

static bool add_arm(GPtrArray *arms, const live_setting *setting, const char *name, bool is_named,
                    GError **error) {
    guint index;
    if (has_arm(arms, name, &index))
        return true;
    if (g_str_equal(name, LIVE_CURRENT_ARM)) {
        g_ptr_array_add(arms, live_arm_current(setting));
        return true;
    }
    g_autoptr(GError) cause = NULL;
    live_arm *self = new_arm(setting, name, NULL);
    self->base = arm_prepare(setting->install, name, setting->extras, is_named ? error : &cause);
    self->freelists = self->base == NULL || self->base->freelists;
    self->is_named = is_named;
    self->left_out = cause != NULL ? g_strdup(cause->message) : NULL;
    g_ptr_array_add(arms, self);
    return !is_named || (self->base != NULL && check_settings(self->base, error));
}

static bool is_used(const GPtrArray *arms, const char *library) {
    for (guint i = 0; i < arms->len; i++) {
        const arm *base = ((const live_arm *)arms->pdata[i])->base;
        if (base != NULL && g_strcmp0(base->malloc_library, library) == 0)
            return true;
    }
    return false;
}

GPtrArray *live_arms_read(const live_setting *setting, const char *list, GError **error) {
    g_autoptr(GPtrArray) arms = g_ptr_array_new_with_free_func((GDestroyNotify)live_arm_free);
    g_autoptr(GPtrArray) own =
        user_allocators_parse(setting->install, setting->extras->allocators, error);
    g_auto(GStrv) names = arm_list_split(list != NULL ? list : "");
    if (own == NULL)
        return NULL;
    if (list != NULL && (*names == NULL || g_strv_length(names) > MOST_ARMS)) {
        (void)fail_input(error, "--arms must name 1 to %d arms", MOST_ARMS);
        return NULL;
    }
    for (char **name = names; *name != NULL; name++)
        if (!add_arm(arms, setting, *name, true, error))
            return NULL;
    for (guint i = 0; i < own->len; i++)
        if (!is_used(arms, named_text_at(own, i)->text) &&
            !add_arm(arms, setting, named_text_at(own, i)->name, true, error))
            return NULL;
    return g_steal_pointer(&arms);
}

/* glibc's settings mostly cure large blocks, so under Python they are tried beneath pymalloc. */
static void add_allocator(GPtrArray *arms, const live_setting *setting, const char *allocator,
                          const char *settings, bool beneath_too) {
    bool is_glibc = g_str_equal(allocator, PLAIN_ARM);
    g_autofree char *alone = g_strjoin(":", allocator, settings, NULL);
    g_autofree char *beneath = g_strconcat(RESULTS_REFERENCE_ARM ":" ARM_BENEATH "=", alone, NULL);
    if (!is_glibc || settings == NULL || !beneath_too)
        (void)add_arm(arms, setting, alone, false, NULL);
    if (beneath_too && (!is_glibc || settings != NULL))
        (void)add_arm(arms, setting, beneath, false, NULL);
}

static void add_usual_arms(GPtrArray *arms, const live_setting *setting, const testimony *program) {
    static const char *const for_python[] = {TUNED_PRESET, RESULTS_REFERENCE_ARM ARM_NO_FREELIST,
                                             "cpython-mimalloc"};
    const installation *install = setting->install;
    bool beneath_too = has_pymalloc(program);
    for (size_t i = 0; program->runtime != RUNTIME_OTHER && i < G_N_ELEMENTS(for_python); i++)
        (void)add_arm(arms, setting, for_python[i], false, NULL);
    /* Its objects come from a mimalloc of its own, which reads the same variables. */
    if (program->is_free_threaded)
        (void)add_arm(arms, setting, PLAIN_ARM ":env.MIMALLOC_PURGE_DELAY=0", false, NULL);
    for (guint i = 0; i < install->runners->len; i++) {
        const char *backend = ((const runner_info *)install->runners->pdata[i])->backend;
        g_autofree char *library = arm_malloc_library(install, backend, NULL, NULL);
        if (library == NULL)
            continue;
        add_allocator(arms, setting, backend, NULL, beneath_too);
        for (size_t c = 0; c < G_N_ELEMENTS(cures); c++)
            if (g_str_equal(cures[c].allocator, backend))
                add_allocator(arms, setting, backend, cures[c].settings, beneath_too);
    }
    g_autoptr(GPtrArray) own = user_allocators_parse(install, setting->extras->allocators, NULL);
    for (guint i = 0; i < own->len; i++)
        add_allocator(arms, setting, named_text_at(own, i)->name, NULL, beneath_too);
}

static bool put_first(GPtrArray *arms, const live_setting *setting, const char *name,
                      GError **error) {
    guint index;
    if (!add_arm(arms, setting, name, true, error) || !has_arm(arms, name, &index))
        return false;
    g_ptr_array_insert(arms, 0, g_ptr_array_steal_index(arms, index));
    return true;
}

bool live_arms_choose(GPtrArray *arms, const live_setting *setting, const testimony *program,
                      bool add_usual, GError **error) {
    if (add_usual)
        add_usual_arms(arms, setting, program);
    bool is_special = brings_malloc(setting, program);
    if (!is_special &&
        !put_first(arms, setting, has_pymalloc(program) ? RESULTS_REFERENCE_ARM : PLAIN_ARM, error))
        return false;
    if ((is_special || setting->tuned->len > 0) &&
        !put_first(arms, setting, LIVE_CURRENT_ARM, error))
        return false;
    for (guint i = 0; i < arms->len; i++) {
        live_arm *self = arms->pdata[i];
        if (self->base == NULL)
            continue;
        choose_variables(self, program);
        build_environment(self);
        self->left_out = why_left_out(self, program);
    }
    return true;
}

/* Deployment */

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

char *live_arm_deployment(const live_arm *self) {
    const live_setting *setting = self->setting;
    GString *line = g_string_new(self->base != NULL && setting->tuned->len > 0 ? "env" : "");
    if (self->base == NULL)
        return g_string_free(line, false);
    bool replaces_preloads = self->preloads->len > 0;
    for (guint i = 0; i < setting->tuned->len; i++) {
        append_word(line, "-u ", setting->tuned->pdata[i]);
        replaces_preloads |= g_str_equal(setting->tuned->pdata[i], "LD_PRELOAD");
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
    for (guint i = 0; replaces_preloads && i < setting->preloads->len; i++)
        g_string_append_printf(preloads, ":%s", (const char *)setting->preloads->pdata[i]);
    if (preloads->len > 0)
        append_word(line, "LD_PRELOAD=", preloads->str + 1);
    return g_string_free(line, false);
}

char *live_library_preparation(const char *library) {
    g_autofree char *path = deployed_path(library);
    g_autofree char *copy = shell_command((const char *[]){"cp", library, path, NULL});
    return g_str_equal(path, library) ? NULL : g_strconcat(copy, "\n", NULL);
}

char *live_arm_preparation(const live_arm *self) {
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < self->preloads->len; i++) {
        g_autofree char *line = live_library_preparation(self->preloads->pdata[i]);
        g_string_append(lines, line != NULL ? line : "");
    }
    return g_string_free(lines, lines->len == 0);
}
